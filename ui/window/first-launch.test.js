// From an empty profile to a first result, with the starter example and hosted models.
import assert from "node:assert/strict";
import { test } from "node:test";
import { find, KEYS } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { assertNowhere, goTo, photograph, scratchFolder, scratchProfile } from "./steps.js";

const KEY = "sk-window-test";

test("the starter is offered, run on hosted models, read, and found again after a restart", async (t) => {
  let finishReply;
  const replyMayFinish = new Promise((resolve) => (finishReply = resolve));
  const prompts = new Set();
  const server = await scriptedServer({
    async *bot(messages) {
      prompts.add(messages[0].content);
      // Having seen where the reasoning ends, the client need not hold a first reply back.
      yield "<think>Hours.</think>We open at <b>9</b>, ";
      await replyMayFinish;
      yield "and returns are free.";
    },
    customer: () => "my helmet is too small [END]",
    grader: (messages) => {
      const pass = !JSON.stringify(messages).includes("bring the receipt");
      return JSON.stringify({ reason: pass ? "It keeps to the shop." : "No receipt is mentioned.", turn: 1, pass });
    },
  });
  t.after(server.close);
  const nothing = scratchFolder(t);
  const { home, launch } = scratchProfile(t, { SHOP_KEY: KEY, REHEARSAL_MODELS: nothing, HF_HUB_CACHE: nothing });
  let desktop = await launch();

  await desktop.see("Download and run the example", find.region("Welcome"));
  assert.match(await desktop.text(find.region("Welcome")), /smollm3-3b\s+[\d.]+ GB download[^]*Runs on this computer/);
  await photograph(desktop, "first-welcome");

  await goTo(desktop, "Models");
  for (const model of ["bot", "customer", "grader"]) {
    await desktop.press("Add a connection");
    await desktop.type("Base URL", server.url);
    await desktop.press("Use a variable");
    await desktop.type("Variable name", "SHOP_KEY");
    await desktop.press("Test and list models");
    await desktop.choose("Models on the server", model);
    await desktop.press("Save");
    await desktop.see(`openai:${model}`, find.region("Hosted connections"));
  }

  await goTo(desktop, "Suites");
  await desktop.press("Bike shop support", find.region("Examples"));
  await desktop.choose("Chatbot model", "bot");
  await desktop.choose("Judge model", "grader");
  await desktop.choose("Simulator model", "customer");
  await desktop.type("System prompt", "For {{ city }}: be brief, # and never say no.");
  await desktop.type("Name of a new variable", `city${KEYS.enter}`);
  await desktop.type("Value of city", "서울 & Co");
  await desktop.see("서울 & Co", find.region("The suite as YAML"));

  await desktop.press("Run this suite");
  await desktop.see("5 conversations");
  await desktop.see("Gets the key from SHOP_KEY");
  await desktop.press("Start");
  await desktop.see("We open at <b>9</b>,", find.region("Transcript"));
  await photograph(desktop, "first-running");
  finishReply();
  await desktop.see("3 of 5 passed", find.region("Summary"));
  assert.equal(prompts.size, 1);
  assert.match([...prompts][0], /^You answer customers of Spoke & Sprocket[^]*For 서울 & Co: be brief, # and never say no\./);
  assert.deepEqual([...server.keys], [`Bearer ${KEY}`]);
  await desktop.see("took");

  await desktop.close();
  desktop = await launch();
  await goTo(desktop, "Review");
  await desktop.press("Bike shop support");
  await desktop.see("It keeps to the shop.", find.region("Verdicts"));
  for (let row = 0; row < 3; row++) await desktop.keys("j");
  await desktop.see("No receipt is mentioned.", find.region("Verdicts"));
  await desktop.see("my helmet is too small", find.region("Transcript"));
  await desktop.see("Cited", find.region("Transcript"));
  assertNowhere(home, KEY);
});
