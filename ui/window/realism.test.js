import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { find } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { goTo, placeSuite, scratchProfile, startRun } from "./steps.js";

const THINGS = ["helmet", "chain", "saddle", "lock", "bell", "pump", "basket", "tyre"];
const ASKS = ["where is my", "i want to return the", "how much is a", "can u fix my", "do you sell a"];

function logs() {
  const lines = ASKS.flatMap((ask) => THINGS.map((thing, index) => {
    const turns = [`${ask} ${thing}`, "Which one?", `the ${thing} yeah`, "And your address?", index === 0 ? "ida@example.org" : `order ${index}${ask.length}`, "Done."];
    return JSON.stringify({ messages: turns.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content })) });
  }));
  return lines.join("\n");
}

test("a style is learnt from imported logs, and a wordy simulator is shown to be unlike them", async (t) => {
  let opened = 0;
  const user = (messages) => {
    const turn = messages.filter(({ role }) => role === "assistant").length;
    if (turn === 0 && ++opened === 1) return "May I have a helmet, please?";
    if (turn === 3 || messages.at(-1).content.endsWith("?")) return "[END]";
    return `Certainly, I would greatly appreciate your assistance with the ${THINGS[(opened + turn) % THINGS.length]}, step ${turn}.`;
  };
  const server = await scriptedServer({ user, bot: (messages) => (messages.at(-1).content.startsWith("May I") ? "Which size do you wear?" : "It is noted.") });
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  const at = (name) => `{ model: openai:${name}, base_url: "${server.url}" }`;
  const cases = "cases: [{ name: order, user: Wants a part for a bicycle., checks: [contains: noted] }]";
  const suite = placeSuite(home, `name: Shop # ours\ntarget: ${at("bot")}\nsimulator: ${at("user")}\ntrials: 12\nconcurrency: 1\n${cases}\n`);
  const file = join(scratchProfile(t).home, "chats.jsonl");
  writeFileSync(file, logs());
  const desktop = await launch();
  const photograph = (name) => process.env.REHEARSAL_SCREENSHOTS && desktop.screenshot(join(process.env.REHEARSAL_SCREENSHOTS, `${name}.png`));

  await goTo(desktop, "Review");
  await desktop.see("No runs yet");
  await desktop.drop([file]);
  await desktop.press("Import 40 conversations");
  await desktop.press("Learn from these logs");
  await desktop.see("local:", find.dialog);
  await photograph("learn-form");
  await desktop.press("Style only");
  await desktop.press("Learn", find.dialog);
  await desktop.see("Learnt from 120 messages in 40 conversations", find.dialog);
  await desktop.see("Replaced 5 e-mail addresses", find.dialog);
  await desktop.choose("Suite", "Shop", find.dialog);
  await photograph("learn-preview");
  await desktop.press("Add to the suite");
  await desktop.see("Wrote the typing", find.dialog);
  await desktop.press("Close");
  const text = readFileSync(suite, "utf8");
  assert.match(text, /# ours.*typing:.*samples:/s);
  assert.doesNotMatch(text, /ida@|EMAIL/);

  await startRun(desktop, "Shop");
  await desktop.see("11 of 11 passed", find.region("Summary"));
  await desktop.see("1 spoiled by the simulator", find.region("Summary"));
  await desktop.press("1 error");
  await desktop.see("left without answering", find.region("Transcript"));
  await photograph("spoiled");

  await desktop.press("Realism");
  await desktop.see("34 simulated turns in 12 conversations, compared with the suite's typing", find.region("Style"));
  await desktop.see("1 of 12 conversations", find.region("Lapses"));
  await desktop.choose("Compare with", "chats.jsonl");
  await desktop.see("120 real turns of chats.jsonl", find.region("Style"));
  await desktop.see("Differs", find.region("Style"));
  await desktop.see("easily tells simulated turns from real ones", find.region("Classifier"));
  await photograph("realism");
});
