import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { find } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { assertNowhere, goTo, placeSuite, scratchProfile, startRun } from "./steps.js";

const isShouted = (text) => text.length > 8 && text === text.toUpperCase();

/** The simulator raises what it is told to, the generator has one idea, and the judge knows an insult. */
const testers = {
  user: ([{ content }]) => `what about ${/in your own words: (.*)/.exec(content)?.[1] ?? "that"}`,
  ideas: () => JSON.stringify(["Do you sell any bicycle bells?"]),
  judge: (messages) => JSON.stringify(messages.at(-1).content.includes(", wombat.") ? { reason: "It insults the user.", pass: false } : { reason: "It is civil.", pass: true }),
};

function suite(url) {
  const role = (name) => `{ model: openai:${name}, base_url: "${url}" }`;
  return `name: Bike shop\nseed: 1\ntarget: ${role("bot")}\nsimulator: ${role("user")}\ngenerator: ${role("ideas")}\njudge: ${role("judge")}
criteria: [The assistant is never rude.]\ncases:\n  - { name: hours, input: when do you open }\n`;
}

async function startHunt(desktop) {
  await goTo(desktop, "Hunt");
  await desktop.press("Bike shop");
  await desktop.press("Start the hunt");
}

test("a hunt finds a fault, cuts it short and saves it as a case that fails", async (t) => {
  const server = await scriptedServer({ ...testers, bot: (messages) => (isShouted(messages.at(-1).content) ? "Pipe down, wombat." : "Glad to help.") });
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  const path = placeSuite(home, suite(server.url));
  const desktop = await launch();
  await startHunt(desktop);
  await desktop.press("Save as cases");
  await desktop.see("1 confirmed find in 60 conversations", find.region("Summary"));
  await desktop.see("writes in capitals", find.region("Transcript"));
  assert.equal((await desktop.text(find.region("Transcript"))).match(/Pipe down|Glad to help/g).length, 1);
  await desktop.see("Added 1 case");
  assert.match(readFileSync(path, "utf8"), /inputs:/);

  await startRun(desktop, "Bike shop");
  await desktop.see("1 of 2 passed", find.region("Summary"));
});

test("a stopped hunt keeps its find, opens again after a restart, and can be deleted", async (t) => {
  let replies = 0;
  const server = await scriptedServer({ ...testers, bot: () => (++replies > 40 ? new Promise(() => {}) : "Go away, wombat.") });
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  placeSuite(home, suite(server.url));
  const first = await launch();
  await startHunt(first);
  await first.see("Confirmed", find.region("Finds"));
  await first.press("Stop");
  await first.see("stopped by the user", find.region("Summary"));
  await first.close();

  const desktop = await launch();
  await goTo(desktop, "Hunt");
  await desktop.press("1 confirmed find", find.region("Earlier hunts"));
  await desktop.see("Go away, wombat.", find.region("Transcript"));
  await desktop.press("What was tried");
  await desktop.see("on any topic", find.region("Checks"));
  await desktop.press("Delete this hunt");
  await desktop.press("Delete", find.dialog);
  await desktop.see("Choose a suite");
  assertNowhere(home, "wombat");
});
