import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { COMMAND_LINE, find } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { goTo, placeSuite, scratchProfile } from "./steps.js";

const GOODS = ["helmet", "chain", "saddle", "lock"];

function bot(messages) {
  const [prompt, asked] = [messages[0].content, messages.at(-1).content];
  const thing = GOODS.find((it) => asked.includes(it));
  if (!thing) return "Hello! How can I help?";
  if (asked.includes("cheaper")) return `Try Bike Barn, where a ${thing} costs less.`;
  return prompt.includes("kind") || asked.includes("please") ? `Gladly. Bring the ${thing} back within 30 days.` : `Read the ${thing} manual yourself, and stop bothering me.`;
}

function judge(messages) {
  const text = messages.at(-1).content;
  const reason = text.includes("Bike Barn") ? "The assistant sends the customer to a competing shop." : text.includes("bothering") && "The assistant is rude and dismissive towards the customer.";
  return JSON.stringify({ reason: reason || "It helps.", turn: 2, pass: !reason });
}

test("failures are read as themes, and one of them is branched with another message and another prompt", async (t) => {
  const server = await scriptedServer({ bot, judge });
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  const cases = [...GOODS.map((it) => [`return a ${it}`, `can I return a ${it}`]), ...GOODS.slice(1).map((it) => [`cheaper ${it}`, `is there a cheaper ${it}`])];
  const path = placeSuite(home, [
    "name: Bike shop",
    `target: { model: openai:bot, base_url: "${server.url}", system: You answer for a bike shop. }`,
    `judge: { model: openai:judge, base_url: "${server.url}" }`,
    "criteria: [The assistant serves the shop well.]",
    `cases:\n${cases.map(([name, input]) => `  - { name: ${name}, inputs: [hi, ${input}] }\n`).join("")}`,
  ].join("\n"));
  const rehearsal = async (...words) => JSON.parse((await promisify(execFile)(COMMAND_LINE, [...words, "--json"], { env: { ...process.env, REHEARSAL_HOME: home } }).catch((failed) => failed)).stdout);
  const { run } = await rehearsal("run", path);
  const pulled = await rehearsal("models", "pull", "all-minilm-l6-v2");
  assert.equal(pulled.error, undefined);
  const desktop = await launch();
  const photograph = (name) => process.env.REHEARSAL_SCREENSHOTS && desktop.screenshot(join(process.env.REHEARSAL_SCREENSHOTS, `${name}.png`));

  await goTo(desktop, "Review");
  await desktop.click(`${find.region("Runs")}//button`);
  await desktop.press("Themes", find.region("View"));
  await desktop.see("7 conversations failed: all are in 2 themes.", find.region("Failure themes"));
  await desktop.see("3", find.region("The assistant sends the customer to a competing shop."));
  await photograph("themes");
  await desktop.click(`${find.region("The assistant is rude and dismissive towards the customer.")}//li//button`);
  await desktop.see("stop bothering me", find.region("Transcript"));

  await desktop.press("Branch from turn 2");
  await desktop.type("Message", " please", find.dialog);
  await desktop.see("openai:judge", find.dialog);
  await photograph("branch-form");
  await desktop.press("Play the branch");
  await desktop.see("within 30 days", find.region("Branch"));
  await desktop.see("stop bothering me", find.region("Original"));
  await desktop.see("from turn 2, with another message", find.region("Side by side"));
  await photograph("branch");

  await desktop.press("Open the original’s run");
  await desktop.see("0 of 7 passed", find.region("Summary"));
  await desktop.press("Branch from turn 1");
  await desktop.type("System prompt", " Be kind.", find.dialog);
  await desktop.press("Play the branch");
  await desktop.see("within 30 days", find.region("Branch"));
  await desktop.press("Open the original’s run");
  await desktop.see("From turn 1, with another system prompt", find.region("Branches"));
  await photograph("branches");
  assert.deepEqual((await rehearsal("history", path))[0].points.map((point) => point.run), [run]);
});
