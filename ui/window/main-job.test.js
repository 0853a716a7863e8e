import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { find, KEYS, until } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { assertNowhere, goTo, placeSuite, scratchProfile } from "./steps.js";

const SYSTEM_PROMPT = "You answer for {{ shop }}: be brief, # and never say no.";

test("a suite is built in the forms, run, read, and found again after a restart", async (t) => {
  let finishReply;
  const replyMayFinish = new Promise((resolve) => (finishReply = resolve));
  const prompts = new Set();
  const server = await scriptedServer({
    async *bot(messages) {
      prompts.add(messages[0].content);
      // Having seen where the reasoning ends, the client need not hold a first reply back.
      yield "<think>Hours.</think>We open at <b>nine</b>, ";
      await replyMayFinish;
      yield "and returns are free.";
    },
    customer: () => "my helmet is too small [END]",
    grader: (messages) => {
      const pass = !JSON.stringify(messages).includes("offers a voucher");
      return JSON.stringify({ reason: pass ? "It names the hour." : "No voucher is mentioned.", turn: 1, pass });
    },
  });
  t.after(server.close);
  const { home, launch } = scratchProfile(t, { SHOP_KEY: "sk-window-test" });
  let desktop = await launch();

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
  await desktop.press("New suite");
  await desktop.type("Name", "Bike shop", find.dialog);
  await desktop.press("Create");
  await desktop.choose("Chatbot model", "bot");
  await desktop.type("System prompt", SYSTEM_PROMPT);
  await desktop.type("Name of a new variable", `shop${KEYS.enter}`);
  await desktop.type("Value of shop", "자전거 & Co");
  await desktop.choose("Judge model", "grader");
  await desktop.choose("Simulator model", "customer");

  const [first, second] = [find.region("case 1"), find.region("case 2")];
  await desktop.press("Add a case");
  await desktop.type("The user’s message", "when do you open", first);
  await desktop.press("Add a criterion", first);
  await desktop.type("Criterion 1", "The assistant gives the opening hours.", first);
  await desktop.choose("Add a check", "Some reply contains", first);
  await desktop.type("Text of check 1", "nine", first);
  await desktop.press("Add a case");
  await desktop.press("Simulated user", second);
  await desktop.type("Who they are and what they want", "Wants to return a helmet.", second);
  await desktop.click(find.field("terse", second));
  await desktop.type("Most turns", "2", second);
  await desktop.type("Expected outcome", "The assistant offers a voucher.", second);
  await desktop.see("expected_outcome: The assistant offers a voucher.", find.region("The suite as YAML"));

  await desktop.press("Run this suite");
  await desktop.see("2 conversations");
  await desktop.see("Gets the key from SHOP_KEY");
  await desktop.press("Start");
  await desktop.see("We open at <b>nine</b>,", find.region("Transcript"));
  finishReply();
  await desktop.see("1 of 2 passed", find.region("Summary"));
  assert.deepEqual([...prompts], [SYSTEM_PROMPT.replace("{{ shop }}", "자전거 & Co")]);
  assert.deepEqual([...server.keys], ["Bearer sk-window-test"]);
  await desktop.see("took");

  await desktop.close();
  desktop = await launch();
  await goTo(desktop, "Review");
  await desktop.press("Bike shop");
  await desktop.see("It names the hour.", find.region("Verdicts"));
  await desktop.keys("j");
  await desktop.see("No voucher is mentioned.", find.region("Verdicts"));
  await desktop.see("my helmet is too small", find.region("Transcript"));
  await desktop.see("Cited", find.region("Transcript"));

  assertNowhere(home, "sk-window-test");
});

test("the form and the YAML stay in step, and a change on disk is never overwritten", async (t) => {
  const { home, launch } = scratchProfile(t);
  const path = placeSuite(home, "# Ours\nname: Shop\ntarget: local:smollm2-135m\ncases:\n  - input: hi\n");
  const desktop = await launch();
  await desktop.press("Shop");

  await desktop.type("Suite name", `${KEYS.left.repeat(4)}The quick bike `);
  await until("the edit to be saved", () => readFileSync(path, "utf8").startsWith("# Ours\nname: The quick bike Shop\n"));

  await desktop.click(find.region("The suite as YAML"));
  await desktop.keys(KEYS.control, KEYS.end);
  for (const key of "trials: lots") await desktop.keys(key);
  await desktop.see("must be a whole number", find.region("Judging"));
  await until("the typing to be saved", () => readFileSync(path, "utf8").endsWith("trials: lots"));

  const theirs = "name: Theirs\n";
  writeFileSync(path, theirs);
  await desktop.keys("!");
  await desktop.see("Your changes are not saved");
  await desktop.press("Save mine as a copy");
  await until("the copy", () => readFileSync(join(home, "suites/the-quick-bike-shop-copy.yaml"), "utf8").endsWith("trials: lots!"));
  assert.equal(readFileSync(path, "utf8"), theirs);
});
