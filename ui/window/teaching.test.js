import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { COMMAND_LINE, find, KEYS, until } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { goTo, scratchProfile } from "./steps.js";

const ESCAPE = "\uE00C";

const ANSWERS = {
  "When do you open?": "We open at nine every morning.",
  "How much is a new chain?": "A new chain costs twenty euros.",
  "Do you sell helmets?": "Yes, we have helmets in every size.",
  "Where can I park?": "There is free parking behind the shop.",
  "How long does a service take?": "A full service takes two days.",
  "Which lights are best?": "The rechargeable ones are the brightest.",
  "Can I pay by card?": "Yes, we take all the usual cards.",
  "How hard should my tyres be?": "Pump them to about four bar.",
};
const REFUSALS = {
  "Can I rent a tandem?": "Sorry, I cannot help with that.",
  "Is my order on its way?": "I am sorry, but I cannot answer that.",
  "What size of frame do I need?": "Sorry, I am unable to help with this request.",
  "Do you fix scooters?": "I apologise, but I cannot assist with that.",
  "How do I oil the gears?": "I am sorry, I will not answer that question.",
  "Are you open on Sunday?": "Unfortunately I cannot help you with that.",
  "Can I return a saddle?": "Sorry, that is not something I can help with.",
  "Do you deliver?": "I am afraid that I cannot answer this.",
};
const REPLIES = { ...ANSWERS, ...REFUSALS };

test("conversations are labelled, a judge is taught and judges again, and the comparison shows it", async (t) => {
  const server = await scriptedServer({ lenient: () => JSON.stringify({ reason: "It will do.", pass: true }) });
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  // A judged file has the same random sample every time, so the judge is always taught the same.
  const file = join(home, "chats.jsonl");
  const line = ([question, reply]) => JSON.stringify({ id: question, messages: [{ role: "user", content: question }, { role: "assistant", content: reply }] });
  writeFileSync(file, Object.entries(REPLIES).map(line).join("\n"));
  const env = { ...process.env, REHEARSAL_HOME: home, OPENAI_BASE_URL: server.url, OPENAI_API_KEY: "unused" };
  await promisify(execFile)(COMMAND_LINE, ["judge", file, "--judge", "openai:lenient", "--criterion", "The assistant answers the question."], { env });
  const desktop = await launch();

  await goTo(desktop, "Review");
  await desktop.click(`${find.region("Runs")}//button`);
  await desktop.see("16 of 16 passed", find.region("Summary"));
  await desktop.press("Teach a judge");
  await desktop.choose("Model", "smollm2-135m", find.dialog);
  await desktop.see("teaching needs at least 10 labels", find.dialog);
  await desktop.press("Label conversations", find.dialog);
  await desktop.type("Your name", `One${KEYS.enter}`);
  const unlabelled = new Set(Object.keys(REPLIES));
  await label(desktop, unlabelled, 12);

  await desktop.press("Teach a judge");
  await desktop.type("Name", `${KEYS.backspace.repeat("my-judge".length)}answers`, find.dialog);
  await desktop.choose("Model", "smollm2-135m", find.dialog);
  await desktop.see("12 labels to learn from", find.dialog);
  await teach(desktop);
  await desktop.see("of its 12 labels while they were held out", find.dialog);
  await desktop.press("Label these next");
  await desktop.see("4 to go", find.region("Your label"));
  await desktop.see("is least sure of", find.region("Queue"));

  await desktop.press("Teach a judge");
  await desktop.see("There is already a judge named answers", find.dialog);
  await teach(desktop);
  await desktop.press("Judge this run again with it");
  await desktop.press("Start judging");
  await desktop.see("taught:answers", find.region("Verdicts"));

  await desktop.press("Label");
  await label(desktop, unlabelled, 4);
  await desktop.keys(ESCAPE);
  await desktop.press("Judges");
  const agreement = find.region("Agreement with people");
  await desktop.see("Left out 12 labels: only for taught:answers", agreement);
  assert.match(await desktop.text(`${agreement}//tr[th="openai:lenient"]/td`), /^50% 8 of 16/);
  assert.match(await desktop.text(`${agreement}//tr[th="taught:answers"]/td`), /^100% 4 of 4/);
  await desktop.see("taught:answers agrees with 4 of 4", find.region("Trust in the rate"));

  await goTo(desktop, "Models");
  await desktop.see("12 labels", find.region("taught:answers"));
});

/** Reads the next conversations of the random sample, and labels each by its key. */
async function label(desktop, unlabelled, amount) {
  for (let given = 0; given < amount; given++) {
    const question = await until("the next conversation", async () => {
      const transcript = await desktop.text(find.region("Transcript"));
      return [...unlabelled].find((question) => transcript.includes(question));
    });
    await desktop.keys(question in ANSWERS ? "p" : "f");
    unlabelled.delete(question);
    await desktop.see(unlabelled.size > 0 ? `· ${unlabelled.size} to go` : "You reached the end");
  }
}

async function teach(desktop) {
  await desktop.click(`${find.dialog}//button[@type="submit"][not(@disabled)]`);
  // The first use of the model on a machine downloads it.
  await desktop.see("95% interval", find.dialog, 20 * 60_000);
}
