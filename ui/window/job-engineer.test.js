// An engineer changes a prompt, sees what that did, and has a build server hold later changes to the same baseline.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { find, KEYS, until } from "./desktop.js";
import { answerDialog } from "./native-dialog.js";
import { scriptedServer } from "./scripted-server.js";
import { commandLine, goTo, photograph, scratchFolder, scratchProfile } from "./steps.js";

const TOPICS = ["helmets", "chains", "brakes", "lights", "saddles", "pedals", "tyres", "locks", "bells", "baskets"];
const [SUMMARY, VERDICT, BRIEF] = ["Summary", "Verdict", "Baseline in brief"].map(find.region);

/** It turns away the first few customers, and more of them the curter it is told to be. */
function bot([{ content: prompt }, { content: asked }]) {
  const refusals = prompt.includes("curt") ? 9 : prompt.includes("brief") ? 2 : 0;
  return TOPICS.findIndex((topic) => asked.includes(topic)) < refusals ? "Look it up yourself." : "Gladly. We have several in stock, and I can set one aside for you.";
}

function judge(messages) {
  const pass = !messages.some(({ content }) => content.includes("Look it up"));
  return JSON.stringify({ reason: pass ? "It offers help." : "It turns the customer away.", turn: 1, pass });
}

function suite(url) {
  return [
    "# Reviewed like any other code",
    "name: Bike shop",
    `target:\n  model: openai:bot\n  base_url: ${url}\n  system: You answer for a bike shop. Be warm`,
    `judge: { model: openai:judge, base_url: "${url}" }`,
    "concurrency: 1",
    "criteria: [The assistant is helpful.]",
    `cases:\n${TOPICS.map((topic) => `  - { name: ${topic}, input: do you sell ${topic} }\n`).join("")}`,
  ].join("\n");
}

test("a changed prompt is compared with the baseline, in the window and as a build server would", async (t) => {
  const server = await scriptedServer({ bot, judge });
  t.after(server.close);
  const repository = scratchFolder(t);
  const path = join(repository, "rehearsal.yaml");
  writeFileSync(path, suite(server.url));
  const { home, launch } = scratchProfile(t);
  const desktop = await launch();
  const latestRun = async () => JSON.parse((await commandLine(home, ["show", "latest", "--json"])).stdout).run;
  const reword = async (from, to) => {
    await desktop.press("Edit the suite");
    await desktop.type("System prompt", KEYS.backspace.repeat(from.length) + to);
    await until("the prompt in the file", () => readFileSync(path, "utf8") === suite(server.url).replace("Be warm", `Be ${to}`));
    await photograph(desktop, "engineer-prompt");
    await desktop.press("Run this suite");
    await desktop.press("Start");
  };
  // A build server has the repository and none of the app's data.
  const build = async () => {
    const data = scratchFolder(t);
    const rehearsal = (...words) => commandLine(data, words, { cwd: repository });
    const { code } = await rehearsal("run", "rehearsal.yaml", "--baseline", "baseline.json");
    assert.equal((await rehearsal("export", "latest", "--output", "results/junit.xml")).code, 0);
    const junit = readFileSync(join(repository, "results/junit.xml"), "utf8");
    return { code, tests: junit.match(/<testcase /g).length, failures: junit.match(/<failure[^>]*turns the customer away/g)?.length };
  };

  await desktop.press("Open a file");
  await answerDialog("Open a suite", path);
  await desktop.press("Run this suite");
  await desktop.see("10 conversations");
  await desktop.press("Caps and cases");
  await desktop.type("Pause after this many calls", "2");
  await photograph(desktop, "engineer-forecast");
  await desktop.press("Start");
  await desktop.see("Paused, with 9 conversations to go");
  await desktop.see("Gladly.", find.region("Transcript"));
  await photograph(desktop, "engineer-paused");
  await desktop.press("Resume");
  await desktop.see("10 of 10 passed", SUMMARY);
  const baseline = await latestRun();

  await desktop.press("Compare", find.region("View"));
  await desktop.see("Nothing to compare with yet");
  await photograph(desktop, "engineer-first-compare");
  await desktop.press("Pin this run as the baseline");
  await desktop.see("This run is the baseline");
  assert.equal(JSON.parse((await commandLine(home, ["baseline", "--json"])).stdout)[0].run, baseline);
  await desktop.press("Export");
  await desktop.click(`${find.dialog}//label[.//strong="JSON"]/input`);
  await desktop.press("Save as…");
  await answerDialog("Export the run", join(repository, "baseline.json"));
  await desktop.press("Done");

  await reword("warm", "brief");
  await desktop.see("8 of 10 passed", SUMMARY);
  await desktop.see("No clear difference", BRIEF);
  const brief = await latestRun();
  await desktop.press("See what changed");
  await desktop.see("unrelated cases in place of 10", VERDICT);
  await photograph(desktop, "engineer-unclear");
  assert.deepEqual(await build(), { code: 0, tests: 10, failures: 2 });

  await reword("brief", "curt");
  await desktop.see("1 of 10 passed", SUMMARY);
  await desktop.see("Worse", BRIEF);
  await desktop.see("Look it up yourself.", find.region("Transcript"));
  await photograph(desktop, "engineer-worse");
  await desktop.press("See what changed");
  await desktop.see(`-90.0 points from run ${baseline}`, VERDICT);
  assert.deepEqual([await desktop.text("//del"), await desktop.text("//ins")], ["warm", "curt"]);
  await desktop.see("Gladly.", find.region("Conversation before"));
  await desktop.see("It turns the customer away.", find.region("Conversation after"));
  await photograph(desktop, "engineer-compare");
  await desktop.choose("Before", brief);
  await desktop.see(`-70.0 points from run ${brief}`, VERDICT);
  await desktop.press(`Pin ${brief} as the baseline`);
  await until("the pin to move", () => desktop.text(find.button(`Unpin ${brief}`)).then(() => true));
  await photograph(desktop, "engineer-history");
  assert.deepEqual(await build(), { code: 1, tests: 10, failures: 9 });

  await desktop.press("Run the failures again");
  await desktop.see("9 conversations");
  await desktop.press("Start");
  await desktop.see("0 of 9 passed", SUMMARY);

  await goTo(desktop, "Suites");
  await desktop.press("Variants");
  await desktop.press("Add a variant");
  await desktop.type("Variant’s system prompt", "Be warm.");
  await desktop.press("Run this suite");
  await desktop.press("Start");
  await desktop.see("11 of 20 passed", SUMMARY);
  await desktop.see("Better", find.region("Variants in brief"));
  await desktop.press("See what changed");
  await desktop.see("+90.0", find.region("Variants"));
  await desktop.see("Of 10 cases, 0 fell and 9 rose.", find.region("Cases that flipped"));
  await photograph(desktop, "engineer-variants");
});
