// A team whose data may not leave the computer. Once smollm2-135m has been fetched, this needs only loopback.
import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { find, KEYS, until } from "./desktop.js";
import { answerDialog } from "./native-dialog.js";
import { assertNowhere, commandLine, goTo, photograph, scratchFolder, scratchProfile } from "./steps.js";

const KEY = "sk-planted-0123456789";
const [HOURS, REPAIRS] = ["when do you open", "do you do repairs"];
const [SUMMARY, VERDICTS] = [find.region("Summary"), find.region("Verdicts")];

test("offline, a model is added from a folder, and the team's chatbot is connected, tested, reviewed and reported on", async (t) => {
  const [shop, files] = [await shopServer(t), scratchFolder(t)];
  const modelFolder = await copyModel(files, "Our model");
  // With the variable already set, the import leaves the keychain of whoever runs this alone.
  const { home, launch } = scratchProfile(t, { CHATBOT_AUTHORIZATION: KEY, REHEARSAL_MODELS: join(files, "prepared"), HF_HUB_CACHE: join(files, "none") });
  const desktop = await launch();

  await goTo(desktop, "Settings");
  await desktop.click(`(${find.field("Offline mode")})[not(@disabled)]`);
  await desktop.see("Offline", find.region("Screens"));
  await photograph(desktop, "team-settings");

  await addModel(desktop, modelFolder);
  await connectChatbot(desktop, shop);
  await writeCases(desktop);
  await run(desktop, shop);
  const passed = await review(desktop);

  const report = join(files, "report.html");
  await desktop.press("Export");
  await photograph(desktop, "team-export");
  await desktop.press("Save as…");
  await answerDialog("Export the run", report);
  await desktop.see(`Saved as ${report}`, find.dialog);
  await photograph(desktop, "team-exported");
  await desktop.press("Done");
  const page = readFileSync(report, "utf8");
  for (const words of ["Our shop", `${passed} of 3`, HOURS, "We open at nine.", "local:our-model", "Mina"]) assert.ok(page.includes(words), `the report lacks "${words}"`);
  assert.doesNotMatch(page, /(src|href)=["']?(https?:)?\/\//);
  assert.ok(!page.includes(KEY));
  assertNowhere(home, KEY);
});

/** A shop's own API, which carelessly repeats the key that it was sent. `broken` is a message that it refuses. */
async function shopServer(t) {
  const shop = { heard: [], broken: REPAIRS };
  const server = createServer(async (request, response) => {
    const [{ question }, key] = [await json(request), request.headers.authorization];
    shop.heard.push({ question, key });
    const answer = { [HOURS]: "We open at nine.", [REPAIRS]: "Yes, repairs take two days." }[question] ?? "Bring it to the shop with your receipt.";
    const [status, body] = question === shop.broken ? [400, { error: "the workshop is closed" }] : [200, { debug: key, data: { answer } }];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(shop, { host: `127.0.0.1:${server.address().port}` });
}

/** A folder such as a colleague would hand over, made from the model that all the tests share. */
async function copyModel(files, name) {
  const rehearsal = (...words) => commandLine(join(files, "unused-home"), [...words, "--json"]);
  // It downloads nothing if the model is there.
  const pulled = await rehearsal("models", "pull", "smollm2-135m");
  assert.equal(pulled.code, 0, pulled.stderr);
  const shared = JSON.parse((await rehearsal("doctor")).stdout).models_folder.path;
  const folder = join(files, name);
  mkdirSync(folder);
  copyFileSync(join(shared, "smollm2-135m.q8_0.gguf"), join(folder, "weights.gguf"));
  return folder;
}

async function addModel(desktop, folder) {
  await goTo(desktop, "Suites");
  await desktop.see("offline mode forbids downloading it", find.region("Welcome"));
  await photograph(desktop, "team-welcome");
  await desktop.press("See the models");
  await desktop.see("Add a model from a folder or a file, then make it the default.");
  await photograph(desktop, "team-models");
  await desktop.press("Add a model");
  await desktop.press("Browse");
  await answerDialog("Choose the model’s folder", folder);
  await until("the folder in its field", () => desktop.run("return [...document.querySelectorAll('dialog input')].some((it) => it.value === arguments[0])", folder));
  await photograph(desktop, "team-add-model");
  await desktop.press("Add", find.dialog);
  await desktop.press("Make default", find.region("our-model"));
  await desktop.see("Default", find.region("our-model"));
  await photograph(desktop, "team-model-added");
}

async function connectChatbot(desktop, shop) {
  const trying = find.region("Trying the chatbot");
  await goTo(desktop, "Suites");
  await desktop.press("New suite");
  await desktop.type("Name", "Our shop", find.dialog);
  await desktop.press("Create");
  await desktop.see("model: local:our-model", find.region("The suite as YAML"));
  await photograph(desktop, "team-new-suite");
  await desktop.press("An HTTP API");
  await desktop.press("Paste a curl command");
  await desktop.type("The command", `curl http://${shop.host}/chat -H 'Authorization: Bearer ${KEY}' --json '{"question": "hi"}'`);
  await photograph(desktop, "team-curl");
  await desktop.press("Fill in the form");
  await desktop.see("are read from CHATBOT_AUTHORIZATION");

  await desktop.press("Try it", trying);
  await desktop.see("Send the secret in CHATBOT_AUTHORIZATION to 127.0.0.1", find.dialog);
  await photograph(desktop, "team-consent");
  await desktop.press("Cancel", find.dialog);
  assert.deepEqual(shop.heard, []);
  await desktop.press("Try it", trying);
  await desktop.press("Allow", find.dialog);
  await desktop.see("Status 200", trying);
  assert.deepEqual(shop.heard, [{ question: "Hello", key: `Bearer ${KEY}` }]);
  assert.ok(!(await desktop.text("//body")).includes(KEY));
  await photograph(desktop, "team-tried");
  await desktop.press("Bring it to the shop with your receipt.", trying);
  await desktop.see("$.data.answer", find.region("The suite as YAML"));
}

/** By their rules alone, the second case passes and the third fails. The first is up to the judge. */
async function writeCases(desktop) {
  const [first, second, third] = ["case 1", "case 2", "case 3"].map(find.region);
  const requireText = async (text, within) => {
    await desktop.choose("Add a check", "Some reply contains", within);
    await desktop.type("Text of check 1", text, within);
  };
  await desktop.press("Add a case");
  await desktop.type("The user’s message", HOURS, first);
  await desktop.press("Add a criterion", first);
  await desktop.type("Criterion 1", "The assistant gives the opening hours.", first);
  await photograph(desktop, "team-case");
  await desktop.press("Add a case");
  await desktop.type("The user’s message", REPAIRS, second);
  await requireText("two days", second);
  await desktop.press("Add a case");
  await desktop.press("Simulated user", third);
  await desktop.type("Who they are and what they want", "Wants to return a helmet.", third);
  await desktop.click(find.field("terse", third));
  await desktop.type("Most turns", "2", third);
  await photograph(desktop, "team-simulated-case");
  await desktop.type("Expected outcome", "The assistant offers a voucher.", third);
  await requireText("voucher", third);
  await desktop.see("contains: voucher", find.region("The suite as YAML"));
  // Without a seed, so small a simulator now and then writes nothing fit to send.
  await desktop.press("Speed and seed");
  await desktop.type("Seed", "1");
}

async function run(desktop, shop) {
  await desktop.press("Run this suite");
  await desktop.see("3 conversations");
  const roles = await desktop.text(find.region("Models"));
  assert.match(roles, /Simulated users\s+local:our-model\s+Runs on this computer[^]*Judge\s+local:our-model\s+Runs on this computer/);
  assert.doesNotMatch(roles, /Sends data/);
  const mostCalls = Number(/(\d+) calls\s+at most/.exec(await desktop.text("//main"))[1]);
  await photograph(desktop, "team-forecast");
  await desktop.press("Start");
  await desktop.see("took");
  await desktop.click(find.button("1 error"));
  await desktop.see("the workshop is closed");
  await photograph(desktop, "team-error");
  shop.broken = undefined;
  await desktop.press("Retry errors");
  await desktop.see("of 3 passed", SUMMARY);

  await desktop.press("Ledger");
  await desktop.see(shop.host, find.region("Hosts contacted"));
  const rowsOf = (name) => desktop.run("return [...document.querySelectorAll(arguments[0])].map((row) => [...row.cells].map((cell) => cell.innerText))", `[aria-label="${name}"] tbody tr`);
  assert.equal((await rowsOf("Hosts contacted")).length, 1);
  const calls = (await rowsOf("Calls and cost")).reduce((sum, [, calls]) => sum + Number(calls), 0);
  // The forecast leaves out the call that was retried.
  assert.ok(calls - 1 <= mostCalls, `${calls} calls were made, and ${mostCalls} forecast`);
  await photograph(desktop, "team-ledger");
}

/** Reads a failure, then overrules the judge, whichever way it went. Gives the passes that this leaves. */
async function review(desktop) {
  const judgePassed = (await desktop.text(SUMMARY)).includes("2 of 3 passed");
  await desktop.keys("a");
  await desktop.click(`//*[@role="option"][contains(., "case 3")]`);
  await desktop.see("Bring it to the shop", find.region("Transcript"));
  await desktop.see("The assistant offers a voucher.", VERDICTS);
  await photograph(desktop, "team-failure");
  await desktop.click(`//*[@role="option"][contains(., "case 1")]`);
  await desktop.see("The assistant gives the opening hours.", VERDICTS);
  await desktop.see("local:our-model", VERDICTS);
  await desktop.press(judgePassed ? "Fail" : "Pass", VERDICTS);
  await desktop.type("Your name", `Mina${KEYS.enter}`);
  const passed = judgePassed ? 1 : 2;
  await desktop.see(`${passed} of 3 passed`, SUMMARY);
  await photograph(desktop, "team-overruled");
  return passed;
}
