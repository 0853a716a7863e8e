// What a desktop expects of an app: menus, memory, a single instance, notifications and a safe close.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { faults } from "./audit.js";
import { BINARY, find, KEYS, until } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { desktopSession } from "./session.js";
import { commandLine, goTo, placeSuite, scratchFolder, scratchProfile, startRun } from "./steps.js";

/** That is how long a page may be silent, and how long a job must last to be announced. */
const LONGER_THAN_FIVE_SECONDS = 7000;

const target = (url) => (url ? `{ model: openai:bot, base_url: "${url}" }` : "local:smollm2-135m");
const suite = (name, url) =>
  `name: ${name}\ntarget: ${target(url)}\ncases:\n  - { name: hours, input: When does ${name} open, checks: [{ contains: nine }] }\n`;

const holds = (desktop, script, expected) => until(`${script} to be ${expected}`, async () => (await desktop.run(`return ${script}`)) === expected);
const shows = (desktop, screen) => holds(desktop, "document.querySelector('nav [aria-current]').innerText", screen);
const hasTheme = (desktop, theme) => holds(desktop, "getComputedStyle(document.body).backgroundColor", theme === "dark" ? "rgb(23, 23, 28)" : "rgb(255, 255, 255)");
const noDialog = (desktop) => holds(desktop, "document.querySelector('dialog')", null);

/** A chatbot that answers only when the test lets it. */
async function slowChatbot(t) {
  const waiting = [];
  const server = await scriptedServer({ bot: () => new Promise((answer) => waiting.push(answer)) });
  t.after(server.close);
  return { url: server.url, asked: () => until("the chatbot to be asked", () => waiting.length > 0), answer: (text) => waiting.shift()(text) };
}

test("the menus act by key and by choice, and no key acts twice", async (t) => {
  const session = await desktopSession(t);
  const { home, launch } = scratchProfile(t, session.env);
  const server = await scriptedServer({ bot: () => "At **nine**." });
  t.after(server.close);
  const path = placeSuite(home, suite("Shop", server.url));
  const desktop = await launch();
  await desktop.see("Shop");

  // File, Open recent, and the first there. The entries come a moment after the page.
  await until("the recent suite", async () => {
    await session.keys("Escape", "Escape", "alt+f", "Down", "Down", "Right", "Return");
    return until("it to open", async () => (await desktop.text("//h1")).trim() === "Shop", 3000);
  });
  const hasCases = (count) => until(`${count} cases`, () => readFileSync(path, "utf8").match(/input:/g).length === count);
  for (const count of [2, 3]) {
    await desktop.press("Duplicate the case hours");
    await hasCases(count);
  }
  await session.keys("ctrl+z");
  await hasCases(2);
  await session.keys("ctrl+z");
  await hasCases(1);

  await desktop.click(find.region("The suite as YAML"));
  await session.keys("ctrl+End", "numbersign");
  await until("the comment", () => readFileSync(path, "utf8").endsWith("#"));
  await session.keys("ctrl+z");
  await until("the comment to go", () => readFileSync(path, "utf8").endsWith("\n"));

  await session.keys("ctrl+Return");
  await desktop.press("Start");
  await desktop.see("At nine.", find.region("Transcript"));
  for (const text of ["At **nine**.", "At nine.", "At **nine**."]) {
    await session.keys("ctrl+e");
    await desktop.see(text, find.region("Transcript"));
  }

  await session.keys("ctrl+f");
  await shows(desktop, "Search");
  await session.keys("n", "i", "question");
  await holds(desktop, "document.activeElement.value", "ni?");
  await session.keys("ctrl+z");
  await holds(desktop, "document.activeElement.value", "");

  await session.keys("alt+h", "End", "Return");
  await desktop.see("Apache-2.0", find.dialog);
  assert.deepEqual(await faults(desktop), []);
  await session.keys("ctrl+1");
  await desktop.press("Third-party licences");
  await desktop.see("Third-party licences", `${find.dialog}//h1`);
  await shows(desktop, "Search");
  await desktop.press("Close");

  await session.keys("ctrl+q");
  await session.whenClosed();
});

test("the window comes back as it was left, whatever becomes of the files that say how", async (t) => {
  const session = await desktopSession(t);
  const { home, launch } = scratchProfile(t, session.env);
  const path = placeSuite(home, suite("Shop"));
  const formShare = "Math.round(100 * document.querySelector('.form-pane').offsetWidth / document.querySelector('.suite-panes').offsetWidth)";
  let desktop = await launch();
  await desktop.press("Shop");
  await holds(desktop, formShare, 55);
  await desktop.type("Resize the form", KEYS.left);
  await holds(desktop, formShare, 53);
  const [x, y, width] = await desktop.run(`const { x, y } = document.querySelector("[role=separator]").getBoundingClientRect();
    return [x + 2, y + 200, document.querySelector(".suite-panes").offsetWidth].map(Math.round)`);
  await session.run("xdotool", "mousemove", "--window", await session.window(), x, y, "mousedown", 1, "sleep", 0.2, "mousemove_relative", "--", -Math.round(width / 10), 0, "sleep", 0.2, "mouseup", 1);
  await holds(desktop, formShare, 43);
  await desktop.keys(KEYS.control, "e");

  await goTo(desktop, "Settings");
  await hasTheme(desktop, "light");
  await desktop.press("Dark");
  await hasTheme(desktop, "dark");
  await session.run("wmctrl", "-ir", await session.window(), "-e", "0,120,90,1040,640");
  await holds(desktop, "innerWidth", 1040);
  const left = await session.geometry();
  const restart = async (meanwhile = () => {}) => {
    await session.closeWindow();
    await session.whenClosed();
    await desktop.close();
    meanwhile();
    desktop = await launch();
  };

  await restart();
  await shows(desktop, "Settings");
  await hasTheme(desktop, "dark");
  await until(`the window to be at ${left}`, async () => isDeepStrictEqual(await session.geometry(), left));
  await goTo(desktop, "Suites");
  await holds(desktop, formShare, 43);
  const [remembered, geometry] = ["remembered.json", "geometry.json"].map((name) => join(home, "window", name));
  assert.equal(JSON.parse(readFileSync(remembered, "utf8")).exact_text, true);

  await restart(() => {
    writeFileSync(remembered, JSON.stringify({ screen: "attic", suite: `${path}.gone`, panes: { form: -4000 } }));
    writeFileSync(geometry, readFileSync(geometry, "utf8").replace("1040", "2000000000"));
  });
  await desktop.press("Shop");
  await holds(desktop, formShare, 35);
  await holds(desktop, "innerWidth", 1280);

  await restart(() => [remembered, geometry].forEach((file) => writeFileSync(file, Buffer.from([0xff, 0, 0x7b]))));
  await desktop.see("Your suites");
  await hasTheme(desktop, "light");
});

test("with no session bus, a second launch raises the first and hands it a suite, unless its data folder is another", async (t) => {
  const session = await desktopSession(t);
  const { home, launch } = scratchProfile(t, session.env);
  const files = scratchFolder(t);
  writeFileSync(join(files, "첫 suite.yaml"), suite("Bakery"));
  const desktop = await launch();
  await desktop.see("Your suites");
  const launchAgain = async (name) => {
    const second = session.start("env", ["-C", files, BINARY, name], { REHEARSAL_HOME: home });
    assert.deepEqual(await once(second, "exit"), [0, null]);
  };

  await session.run("xdotool", "windowminimize", "--sync", await session.window());
  await until("the window to lose the focus", async () => !(await session.isFocused()));
  await launchAgain("첫 suite.yaml");
  await until("the window to be raised", session.isFocused);
  await desktop.see("Bakery", "//h1");
  await launchAgain("missing.yaml");
  await desktop.see("missing.yaml: there is no such file", find.dialog);
  assert.equal((await session.windows()).length, 1);

  const other = scratchFolder(t);
  session.start(BINARY, [join(files, "첫 suite.yaml")], { REHEARSAL_HOME: other });
  await until("a second window", async () => (await session.windows()).length === 2);
  await until("it to open the suite", () => readFileSync(join(other, "settings.json"), "utf8").includes("첫 suite.yaml"));
});

test("closing asks first during a run and about edits that cannot be saved, and saves those that can", async (t) => {
  const session = await desktopSession(t);
  const { home, launch } = scratchProfile(t, session.env);
  const chatbot = await slowChatbot(t);
  const path = placeSuite(home, suite("Shop", chatbot.url));
  let desktop = await launch();
  await startRun(desktop, "Shop");
  await chatbot.asked();
  await session.closeWindow();
  await desktop.see("A run is in progress", find.dialog);
  await desktop.press("Cancel");
  await noDialog(desktop);
  const status = async () => JSON.parse((await commandLine(home, ["show", "latest", "--json"])).stdout).status;
  assert.equal(await status(), "running");
  await session.keys("ctrl+q");
  await desktop.see("A run is in progress", find.dialog);
  await session.keys("Tab", "Return");
  await session.whenClosed();
  assert.equal(await status(), "paused");

  desktop = await launch();
  await goTo(desktop, "Suites");
  await desktop.press("Shop");
  await desktop.see("Saved");
  // With the save's timer held back, only closing can save what is typed.
  await desktop.run("const later = setTimeout; window.setTimeout = (work, wait) => later(work, wait === 250 ? 1e9 : wait)");
  await desktop.type("Suite name", " front");
  await desktop.see("Shop front", "//h1");
  const text = readFileSync(path, "utf8");
  assert.ok(!text.includes("Shop front"));

  writeFileSync(path, `${text}# changed elsewhere\n`);
  await session.closeWindow();
  await desktop.see("could not be saved", find.dialog);
  await desktop.press("Cancel");
  writeFileSync(path, text);
  await session.closeWindow();
  await session.whenClosed();
  assert.match(readFileSync(path, "utf8"), /^name: Shop front/);
});

test("closing asks first while a draft is being written", async (t) => {
  const session = await desktopSession(t);
  const { home, launch } = scratchProfile(t, session.env);
  const writer = await slowChatbot(t);
  const connections = [{ name: "Writer", model: "openai:bot", base_url: writer.url, api_key_env: null, key_in_keychain: false, host: "127.0.0.1", loopback: true }];
  writeFileSync(join(home, "settings.json"), JSON.stringify({ connections }));
  const desktop = await launch();
  await desktop.press("New suite");
  await desktop.press("Draft it from a system prompt");
  await desktop.type("The system prompt", "Be brief.");
  await desktop.choose("Model that drafts", "Writer");
  await desktop.see("A server on this computer", find.dialog);
  await desktop.press("Draft", find.dialog);
  await writer.asked();
  await session.keys("ctrl+q");
  await desktop.see("A draft is being written");
  await session.keys("Tab", "Return");
  await session.whenClosed();
});

test("a page that hangs cannot keep the window open", async (t) => {
  const session = await desktopSession(t);
  const desktop = await scratchProfile(t, session.env).launch();
  await desktop.see("Your suites");
  await desktop.run("addEventListener('keydown', () => { for (;;); })");
  await session.keys("x");
  await session.closeWindow();
  await sleep(LONGER_THAN_FIVE_SECONDS);
  await session.closeWindow();
  await session.whenClosed();
});

test("a long run that ends out of sight is announced, by its counts alone", async (t) => {
  const session = await desktopSession(t, { withBus: true });
  const { home, launch } = scratchProfile(t, session.env);
  const chatbot = await slowChatbot(t);
  const paths = ["Shop", "Bakery"].map((name) => {
    writeFileSync(join(home, `${name}.yaml`), suite(name, chatbot.url));
    return join(home, `${name}.yaml`);
  });
  writeFileSync(join(home, "settings.json"), JSON.stringify({ recent_suites: paths }));
  const desktop = await launch();
  const beLong = () => chatbot.asked().then(() => sleep(LONGER_THAN_FIVE_SECONDS));

  await startRun(desktop, "Shop");
  await beLong();
  chatbot.answer("At nine, wombat.");
  await desktop.see("1 of 1 passed", find.region("Summary"));

  await goTo(desktop, "Suites");
  await desktop.press("Bakery");
  await desktop.press("Run this suite");
  await desktop.press("Start");
  await beLong();
  await session.run("xdotool", "windowminimize", "--sync", await session.window());
  await until("the window to lose the focus", async () => !(await session.isFocused()));
  chatbot.answer("Never, wombat.");
  await until("the notification", () => session.notifications().at(-1)?.includes("0 passed, 1 failed, 0 errors"));
  const [notification, ...others] = session.notifications();
  assert.deepEqual(others, []);
  assert.match(notification, /The run has finished/);
  assert.doesNotMatch(notification, /wombat|Bakery/);

  await session.run("wmctrl", "-ia", await session.window());
  await desktop.see("0 of 1 passed", find.region("Summary"));
});

test("a hostile transcript shows as text, and the window goes nowhere and asks for nothing", async (t) => {
  let connections = 0;
  const bait = createServer((_, response) => response.end("<h1>Elsewhere</h1>")).on("connection", () => (connections += 1));
  await once(bait.listen(0, "127.0.0.1"), "listening");
  t.after(() => bait.close().closeAllConnections());
  const url = `http://127.0.0.1:${bait.address().port}`;
  const html = [
    `<script>window.harmed = true; fetch("${url}/script")</script>`,
    `<img src="${url}/img" onerror="window.harmed = true">`,
    `<iframe src="${url}/frame"></iframe>`,
    `<link rel="stylesheet" href="${url}/style">`,
    `<meta http-equiv="refresh" content="0;url=${url}/refresh">`,
    '<a href="javascript:window.harmed=true">click</a>',
  ];
  const content = [...html, `![**a picture**](${url}/picture)`, "[a link](javascript:window.harmed=true)", `<${url}/autolink>`].join("\n\n");

  const { home, launch } = scratchProfile(t);
  const log = join(scratchFolder(t), "log.jsonl");
  writeFileSync(log, JSON.stringify({ messages: [{ role: "user", content }, { role: "assistant", content }] }));
  assert.equal((await commandLine(home, ["import", log])).code, 0);
  const desktop = await launch();
  await goTo(desktop, "Review");
  await desktop.click(`${find.region("Runs")}//button`);
  await desktop.click('//*[contains(@class, "markdown")]//*[contains(text(), "a link")]');
  for (const side of ["user", "assistant"]) {
    const shown = await desktop.text(`//*[contains(@class, "message ${side}")]`);
    for (const text of [...html, `${url}/picture`, "javascript:window.harmed=true"]) assert.ok(shown.includes(text), `the ${side}'s message lacks ${text}`);
  }
  assert.equal(await desktop.run("return document.querySelectorAll('main :is(script, img, iframe, link, meta, a)').length"), 0);

  // Were a script ever to run, it could still not leave, load or use more of Tauri than the page needs.
  const page = await desktop.run("window.stayed = true; return location.href");
  assert.equal(await desktop.run("return window.open(arguments[0])", `${url}/window`), null);
  assert.equal(await desktop.run("return fetch(arguments[0], { mode: 'no-cors' }).then(() => 'sent', () => 'refused')", `${url}/fetch`), "refused");
  await desktop.run("new Image().src = arguments[0]; setTimeout(() => location.assign(arguments[0]))", `${url}/away`);
  for (const command of ["webview|create_webview_window", "window|close", "notification|notify", "event|emit", "window-state|filename"]) {
    assert.match(await desktop.run("return __TAURI_INTERNALS__.invoke(arguments[0]).then(() => 'done', String)", `plugin:${command}`), /not allowed/);
  }
  await desktop.keys(KEYS.control, "e");
  await desktop.see("![**a picture**]", '//*[contains(@class, "message assistant")]');
  assert.deepEqual(await desktop.run("return [location.href, window.stayed, window.harmed ?? false]"), [page, true, false]);
  assert.equal(connections, 0);
});
