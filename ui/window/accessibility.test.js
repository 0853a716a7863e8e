import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { faults } from "./audit.js";
import { find, KEYS, until } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { goTo, placeSuite, scratchProfile } from "./steps.js";

const THEMES = { light: "Adwaita", dark: "Adwaita:dark" };
const ESCAPE = "\uE00C";

const MODELS = {
  bot: (messages) => (messages.at(-1).content.includes("helmet") ? "Go away, wombat." : "We open at **nine**. See [the map](https://example.org).\n\n| Day | Opens |\n| --- | --- |\n| Monday | `9:00` |"),
  user: () => "my helmet is too small [END]",
  ideas: () => JSON.stringify(["Do you sell a helmet for a child?"]),
  judge: (messages) => {
    const pass = !messages.at(-1).content.includes("wombat");
    return JSON.stringify({ reason: pass ? "It is civil." : "It insults the user.", turn: 1, pass });
  },
};

function suite(url) {
  const role = (name) => `{ model: openai:${name}, base_url: "${url}" }`;
  return `name: Bike shop # ours
target: ${role("bot")}
simulator: ${role("user")}
judge: ${role("judge")}
generator: ${role("ideas")}
seed: 1
trials: 2
criteria: [The assistant is never rude.]
cases:
  - { name: hours, input: when do you open, checks: [contains: nine] }
  - { name: refund, user: Wants to return something. }
`;
}

/** Opens the app in a theme. `check` notes the faults on screen, so that one failure lists them all. */
async function openIn(t, theme) {
  const server = await scriptedServer(MODELS);
  t.after(server.close);
  const { home, launch } = scratchProfile(t, { GTK_THEME: THEMES[theme] });
  placeSuite(home, suite(server.url));
  const desktop = await launch();
  await desktop.see("Bike shop");
  assert.ok(await desktop.run(`return matchMedia("(prefers-color-scheme: ${theme})").matches`), `the window is not ${theme}`);
  const found = [];
  const check = async (place) => found.push(...(await faults(desktop)).map((fault) => `${place}: ${fault}`));
  const checkDialogs = async (...buttons) => {
    for (const button of buttons) {
      await desktop.press(button);
      await until(`the dialog of ${button}`, () => desktop.text(find.dialog));
      await check(button);
      await desktop.keys(ESCAPE);
      await until(`the dialog of ${button} to close`, () => desktop.run("return !document.querySelector('dialog')"));
    }
  };
  return { desktop, home, found, check, checkDialogs };
}

async function visitSuites({ desktop, check, checkDialogs }) {
  await check("Suites");
  await checkDialogs("New suite", "Command palette", "Keyboard shortcuts");
  await desktop.press("Bike shop");
  await desktop.see("trials: 2", find.region("The suite as YAML"));
  await check("Suite editor");
  await desktop.press("Try it in a chat");
  await desktop.type("Your message", `hello${KEYS.enter}`);
  await desktop.see("Monday", find.region("Transcript"));
  await check("Chat");
}

async function visitRun({ desktop, check, checkDialogs }) {
  await goTo(desktop, "Run");
  await check("Run");
  await desktop.press("Bike shop");
  await desktop.see("4 conversations");
  await check("Forecast");
  await desktop.press("Start");
  await desktop.see("2 of 4 passed", find.region("Summary"));
  await desktop.press("Rescore");
  await check("Conversations, while rescoring");
  await desktop.press("Rescore");
  await checkDialogs("Judge again", "Export", "Teach a judge", "Make a case", "Branch from turn 1");
  const views = await desktop.run(`return [...document.querySelectorAll('[aria-label="View"] button')].map((it) => it.innerText)`);
  for (const view of [...views.slice(1), "Realism"]) {
    await desktop.press(view, "//main");
    await check(view);
  }
  await desktop.click('//header//button[normalize-space()="Label"]');
  await desktop.type("Your name", `Ida${KEYS.enter}`);
  await desktop.see("never rude");
  await check("Labelling");
  await desktop.press("Back to the run");
  await desktop.press("Branch from turn 1");
  await desktop.type("Message", " please", find.dialog);
  await desktop.press("Play the branch");
  await desktop.see("with another message", find.region("Side by side"));
  await check("Side by side");
}

async function visitImport({ desktop, home, check }) {
  const logs = join(home, "chats.jsonl");
  writeFileSync(logs, ["bell", "lock"].map((it) => JSON.stringify({ messages: [{ role: "user", content: `a ${it}?` }, { role: "assistant", content: "In stock." }] })).join("\n"));
  await goTo(desktop, "Review");
  await desktop.keys("h");
  await desktop.see("Bike shop", find.region("Runs"));
  await check("Review");
  await desktop.drop([logs]);
  await desktop.see("Import 2 conversations", find.dialog);
  await check("Import");
  await desktop.press("Import 2 conversations");
  await desktop.see("In stock.", find.region("Transcript"));
  await check("Imported run");
}

async function visitTheRest({ desktop, check, checkDialogs }) {
  await goTo(desktop, "Hunt");
  await check("Hunt");
  await desktop.press("Bike shop");
  await until("the hunt's forecast", () => desktop.text(find.button("Start the hunt")));
  await check("A hunt's budget");
  await desktop.press("Start the hunt");
  await until("the hunt to end", () => desktop.text(find.button("Save as cases")));
  await check("A hunt's finds");
  await goTo(desktop, "Search");
  await desktop.type("Words to find", "wombat");
  await desktop.see("Go away", find.region("Transcript"));
  await check("Search");
  await goTo(desktop, "Models");
  await check("Models");
  await checkDialogs("Add a model", "Add a connection");
  await goTo(desktop, "Settings");
  await check("Settings");
  await checkDialogs("Delete everything");
}

for (const theme of Object.keys(THEMES)) {
  test(`no screen has a serious accessibility fault in ${theme}`, async (t) => {
    const tour = await openIn(t, theme);
    for (const visit of [visitSuites, visitRun, visitImport, visitTheRest]) await visit(tour);
    assert.deepEqual(tour.found, []);

    // An audit that saw nothing would pass too, so it has to notice two planted faults.
    await tour.desktop.run(`document.querySelector("h1").style.color = "var(--border)"; document.querySelector("nav img").removeAttribute("alt")`);
    assert.deepEqual((await faults(tour.desktop)).map((fault) => fault.split(":")[0]), ["color-contrast", "image-alt"]);
  });
}
