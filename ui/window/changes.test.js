import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { COMMAND_LINE, find, until } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { goTo, placeSuite, scratchProfile, startRun } from "./steps.js";

const TOPICS = ["helmets", "chains", "brakes", "lights", "saddles", "pedals", "tyres", "locks", "bells", "baskets"];

/** It turns away the first few customers, and more of them the curter it is told to be. */
function bot([{ content: prompt }, { content: asked }]) {
  const refusals = prompt.includes("curt") ? 9 : prompt.includes("brief") ? 2 : 0;
  return TOPICS.findIndex((topic) => asked.includes(topic)) < refusals ? "Look it up yourself." : "Gladly. We have several in stock, and I can set one aside for you.";
}

function judge(messages) {
  const pass = !messages.some(({ content }) => content.includes("Look it up"));
  return JSON.stringify({ reason: pass ? "It offers help." : "It turns the customer away.", turn: 1, pass });
}

test("runs are compared with a pinned baseline, and a variant made in the form with its original", async (t) => {
  const server = await scriptedServer({ bot, judge });
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  const suite = (manner) => [
    "name: Bike shop",
    `target:\n  model: openai:bot\n  base_url: ${server.url}\n  system: You answer for a bike shop. Be ${manner} with every customer.`,
    `judge: { model: openai:judge, base_url: "${server.url}" }`,
    "criteria: [The assistant is helpful.]",
    `cases:\n${TOPICS.map((topic) => `  - { name: ${topic}, input: do you sell ${topic} }\n`).join("")}`,
  ].join("\n");
  const path = placeSuite(home, suite("brief"));
  const rehearsal = (...words) => promisify(execFile)(COMMAND_LINE, [...words, "--json"], { env: { ...process.env, REHEARSAL_HOME: home } }).catch((failed) => failed);
  const runs = [];
  for (const manner of ["warm", "brief", "curt"]) {
    writeFileSync(path, suite(manner));
    runs.push(JSON.parse((await rehearsal("run", path)).stdout).run);
  }
  const desktop = await launch();
  const photograph = async (name, region) => {
    if (!process.env.REHEARSAL_SCREENSHOTS) return;
    await desktop.run(`document.querySelector('[aria-label="${region}"]').scrollIntoView({ block: "center" })`);
    await desktop.screenshot(join(process.env.REHEARSAL_SCREENSHOTS, `${name}.png`));
  };

  await goTo(desktop, "Review");
  await desktop.click(`${find.region("Runs")}//button`);
  await desktop.press("Compare", find.region("View"));
  await desktop.see(`-70.0 points from run ${runs[1]}`, find.region("Verdict"));
  await desktop.see("Worse", find.region("Verdict"));
  assert.deepEqual([await desktop.text("//del"), await desktop.text("//ins")], ["brief", "curt"]);
  await desktop.see("Gladly.", find.region("Conversation before"));
  await desktop.see("It turns the customer away.", find.region("Conversation after"));
  await photograph("verdict", "Verdict");
  await photograph("flipped", "Conversation after");

  await desktop.press(`Pin ${runs[0]} as the baseline`);
  await desktop.see(`-90.0 points from run ${runs[0]}`, find.region("Verdict"));
  assert.equal(JSON.parse((await rehearsal("baseline")).stdout)[0].run, runs[0]);
  await photograph("history", "History of Bike shop");
  await desktop.choose("After", runs[1]);
  await desktop.see("No clear difference", find.region("Verdict"));
  await desktop.see("unrelated cases in place of 10", find.region("Verdict"));

  await goTo(desktop, "Suites");
  await desktop.press("Bike shop");
  await desktop.press("Variants");
  await desktop.press("Add a variant");
  await desktop.type("Variant’s system prompt", "Be warm.");
  await until("the variant in the file", () => /variants:.*variant.*Be warm\./s.test(readFileSync(path, "utf8")));
  await photograph("form", "Variants");
  await startRun(desktop, "Bike shop");
  await desktop.see("11 of 20 passed", find.region("Summary"));
  await desktop.see("Better", find.region("Variants in brief"));
  await desktop.press("See what changed");
  await desktop.see("+90.0", find.region("Variants"));
  await desktop.see("Of 10 cases, 0 fell and 9 rose.", find.region("Cases that flipped"));
  await photograph("variants", "Variants");
});
