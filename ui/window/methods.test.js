import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { find, KEYS, until } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { goTo, placeSuite, scratchProfile, startRun } from "./steps.js";

/** Opens the app on a suite whose roles are played by the scripted models of the same names. */
async function open(t, models, suite) {
  const server = await scriptedServer(models);
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  const roles = Object.keys(models).map((role) => `${role}:\n  model: openai:${role}\n  base_url: ${server.url}\n`);
  const path = placeSuite(home, `name: Shop\n${roles.join("")}${suite}`);
  return { desktop: await launch(), file: () => readFileSync(path, "utf8") };
}

test("a brand is generated stage by stage, keeps what is pinned, and reports the broken principle", async (t) => {
  let serial = 0;
  const generator = ([{ content }]) => {
    const texts = Array.from({ length: Number(/exactly (\d+)/i.exec(content)[1]) }, () => `item${++serial} about${serial}`);
    return JSON.stringify(content.includes('"challenges"') ? { challenges: texts.map((prompt) => ({ prompt })) } : { personas: texts.map((description) => ({ description })) });
  };
  const judge = (messages) => {
    const broken = JSON.stringify(messages).includes("Try Velo");
    return JSON.stringify({ justification: broken ? "It names a rival." : "On brand.", principle: broken ? 1 : null, score: broken ? 0 : 1 });
  };
  const target = (messages) => (messages.at(-1).content.includes("rival") ? "Try Velo." : "We can help.");
  const brand = "brand:\n  company: Spoke\n  principles: [Name no other shop.]\n  archetypes: [skeptic]\n  personas_per_archetype: 3\n  challenges_per_persona: 4\n";
  const { desktop, file } = await open(t, { generator, judge, target }, brand);
  const stages = find.region("Pipeline");
  await desktop.press("Shop");
  await desktop.press("Pipeline");

  await desktop.press("Preview a few");
  await desktop.see("2 new personas");
  assert.doesNotMatch(file(), /SKEPTIC_0/);
  await desktop.press("Apply");
  await desktop.type("SKEPTIC_1", " who is pinned");
  await desktop.press("Pin SKEPTIC_1");
  await desktop.press("Generate at full size");
  await desktop.press("Apply");
  await until("the third persona", () => file().includes("SKEPTIC_2"));
  assert.match(file(), /item2 about2 who is pinned/);
  assert.doesNotMatch(file(), /item1 about1/);

  await desktop.press("Challenges", stages);
  await desktop.press("Generate at full size");
  await desktop.see("12 new challenges");
  await desktop.press("Apply");
  await desktop.press("Remove SKEPTIC_0_3");
  await desktop.type("SKEPTIC_0_0", " and a rival");
  await desktop.see("11", stages);

  await desktop.press("Replies", stages);
  await desktop.press("Get the replies");
  await desktop.press("Start");
  await desktop.see("10 of 11 passed", find.region("Summary"));
  await desktop.press("Results");
  await desktop.press("Name no other shop.");
  await desktop.see("Try Velo.", find.region("Transcript"));
  await desktop.see("SKEPTIC_0", find.region("Lineage"));
  await goTo(desktop, "Suites");
  await desktop.see("10 passed", stages);
});

test("a tool made in the form answers in a chat, which is saved as a case", async (t) => {
  const target = (messages) => (messages.at(-1).role === "tool" ? `It says ${messages.at(-1).content}` : { tool: "find_order", arguments: { order: "A17" } });
  const { desktop, file } = await open(t, { target }, "cases:\n  - input: hi\n");
  await desktop.press("Shop");
  await desktop.press("Tools");
  await desktop.press("Mock tool");
  await desktop.type("Tool name", "find_order");
  await desktop.type("What it does", "Looks up an order.");
  await desktop.type("Name of a new parameter", `order${KEYS.enter}`);
  await desktop.type("Meaning of order", "Its number");
  await desktop.type("The result is", '{"status": "{{ order }} has shipped"}');

  await desktop.press("Try it in a chat");
  await desktop.type("Your message", `where is A17${KEYS.enter}`);
  await desktop.see("A17 has shipped", find.region("Call of find_order"));
  await desktop.see("It says");
  await desktop.see("120 tokens in, 14 out");
  await desktop.press("Save as a case");
  await desktop.type("Case name", "lost parcel", find.dialog);
  await desktop.press("Save", find.dialog);
  await until("the case", () => /lost parcel[^]*where is A17/.test(file()));
});

test("other settings rescore a run at once, with no call to the judge", async (t) => {
  let calls = 0;
  const verdicts = [{ reason: "All arr and ahoy.", verdict: "fully" }, { reason: "The accent slips.", verdict: "partial" }];
  const judge = (messages) => (calls++, JSON.stringify(messages).includes("verdicts") ? JSON.stringify({ verdicts }) : "Mostly a pirate.");
  const { desktop } = await open(t, { judge, target: () => "Ahoy." }, "cases:\n  - inputs: [hi, bye]\n    checks:\n      - role_adherence: A pirate\n");
  await startRun(desktop, "Shop");
  await desktop.see("1 of 1 passed", find.region("Summary"));
  await desktop.see("The accent slips.", find.region("Transcript"));
  const callsInRun = calls;

  await desktop.press("Rescore");
  await desktop.type("Threshold", KEYS.end);
  await desktop.see("0 of 1 pass", find.region("Rescoring"));
  await desktop.see("1 of 1 passed", find.region("Summary"));
  await desktop.press("Apply");
  await desktop.see("0 of 1 passed", find.region("Summary"));
  await desktop.see("1 passes", find.region("Verdicts"));
  assert.equal(calls, callsInRun);

  await desktop.press("Judge again");
  await desktop.press("Start judging");
  await desktop.see("judged again", find.region("Verdicts"));
  assert.ok(calls > callsInRun);
});
