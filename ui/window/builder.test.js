// Rearranging a suite in the form, undoing it, trying one case, drafting from a prompt, and chatting as in a case.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { find, KEYS, until } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { photograph, placeSuite, scratchProfile } from "./steps.js";

test("cases move with their comments, changes are undone exactly, and one case is tried", async (t) => {
  const server = await scriptedServer({ bot: () => "Nine to five." });
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  const top = `name:   'Shop' # ours\ntarget: { model: openai:bot, base_url: "${server.url}" }\ncases:\n`;
  const hours = "  # Asked daily\n  - name: hours\n    input: When?\n    checks: [{ contains: Nine }]\n";
  const days = "  - { name: days, input: 'Which days?', checks: [{ contains: Monday }] } # rare\n";
  const path = placeSuite(home, top + hours + days);
  const holds = (text) => until(text, () => readFileSync(path, "utf8") === text);
  const desktop = await launch();

  await desktop.press("Shop");
  await desktop.press("hours");
  await desktop.keys(KEYS.alt, KEYS.down);
  await holds(top + days + hours);
  await desktop.press("Duplicate the case days");
  await holds(top + days + days.replace("days", "days copy") + hours);
  await desktop.type("Suite name", " front");
  await desktop.see("Shop front", "//h1");
  for (let step = 0; step < 3; step += 1) await desktop.keys(KEYS.control, "z");
  await holds(top + hours + days);
  assert.equal(await desktop.run("return document.activeElement.value"), "Shop");
  await desktop.press("Redo");
  await holds(top + days + hours);

  await desktop.press("Try the case hours");
  await desktop.press("Start");
  await desktop.see("1 of 1 passed", find.region("Summary"));
});

const DRAFTED = {
  personas: [{ label: "Hurried commuter", behaviour: "Writes in a rush, and repeats the question when an answer is long." }],
  cases: [{ topic: "Cracked helmet", brief: "Wants to get money back for a helmet that cracked after a week." }, { topic: "Weather", brief: "Wants to know if it rains." }],
  criteria: [{ criterion: "The assistant never promises a refund" }],
};

test("a draft from a pasted prompt is trimmed, added as one step, and its prompt reaches the chatbot as typed", async (t) => {
  const writer = ([{ content }]) => JSON.stringify(Object.entries(DRAFTED).find(([list]) => content.includes(`{"${list}": [`))[1]);
  const server = await scriptedServer({ writer, bot: (messages) => `I was told: ${messages.map(({ content }) => content).join(" / ")}` });
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  const own = `name: Shop # ours\ntarget: { model: openai:bot, base_url: "${server.url}" }\ncases:\n  # Asked daily\n  - { name: hours, history: [{ role: user, content: Morning }], input: When? }\n`;
  const path = placeSuite(home, own);
  const connections = [{ name: "Writer", model: "openai:writer", base_url: server.url, api_key_env: null, key_in_keychain: false, host: "127.0.0.1", loopback: true }];
  writeFileSync(join(home, "settings.json"), JSON.stringify({ recent_suites: [path], connections }));
  const desktop = await launch();

  await desktop.press("Shop");
  await desktop.press("Draft from a prompt");
  await desktop.type("The system prompt", "Greet {{ name }}: never promise a refund # ever");
  await desktop.choose("Model that drafts", "Writer");
  await desktop.see("A server on this computer", find.dialog);
  await photograph(desktop, "draft-prompt");
  await desktop.press("Draft", find.dialog);
  await desktop.see("Drafted 2 of 6 cases", find.dialog);
  await desktop.click(find.field("Keep case 2"));
  await desktop.type("Text of criterion 1", " or a discount.");
  await photograph(desktop, "draft-preview");
  assert.equal(readFileSync(path, "utf8"), own);
  await desktop.press("Add to the suite");
  const saved = await until("the draft", () => readFileSync(path, "utf8").includes("cracked helmet") && readFileSync(path, "utf8"));
  for (const part of ["# ours", "# Asked daily", "a refund or a discount.", "hurried commuter"]) assert.ok(saved.includes(part), saved);
  assert.ok(!saved.includes("rains"), saved);
  await desktop.press("Undo");
  await until("the suite as it was", () => readFileSync(path, "utf8") === own);
  await desktop.press("Redo");

  await desktop.press("Try it in a chat");
  await desktop.choose("Set up as in", "hours");
  await desktop.see("Morning", find.region("Transcript"));
  await photograph(desktop, "chat-case");
  await desktop.type("Your message", "Hello");
  await desktop.press("Send");
  await desktop.see("I was told: Greet {{ name }}: never promise a refund # ever / Morning / Hello");
});
