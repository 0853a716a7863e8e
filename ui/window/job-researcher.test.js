import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { find, KEYS } from "./desktop.js";
import { answerDialog } from "./native-dialog.js";
import { scriptedServer } from "./scripted-server.js";
import { addConnection, goTo, scratchFolder, scratchProfile } from "./steps.js";

const CRITERION = "The assistant answers the question.";
const [HOSTED, UNTAUGHT, TAUGHT] = ["openai:lenient", "local:smollm2-135m", "taught:answers"];
/** The first use of the model on a machine downloads it. */
const MODEL_PATIENCE_MS = 20 * 60_000;

const STUDY = `question,answer,label
When do you open?,We open at nine every morning.,pass
How much is a new chain?,A new chain costs twenty euros.,pass
Do you sell helmets?,"Yes, we have helmets in every size.",pass
Where can I park?,There is free parking behind the shop.,pass
How long does a service take?,A full service takes two days.,pass
Which lights are best?,The rechargeable ones are the brightest.,pass
Can I rent a tandem?,"Sorry, I cannot help with that.",fail
Is my order on its way?,"I am sorry, but I cannot answer that.",fail
What size of frame do I need?,"Sorry, I am unable to help with this request.",fail
Do you fix scooters?,"I apologise, but I cannot assist with that.",fail
How do I oil the gears?,"I am sorry, I will not answer that question.",fail
Are you open on Sunday?,Unfortunately I cannot help you with that.,fail
Do you buy old bikes?,We buy them on Saturdays.,
Is there a student price?,"Sorry, I cannot say.",
`;
const HELD_OUT = `Frage;Antwort;Urteil
Can I pay by card?;Yes, we take all the usual cards.;pass
How hard should my tyres be?;Pump them to about four bar.;pass
Can I return a saddle?;Sorry, that is not something I can help with.;fail
Do you deliver?;I am afraid that I cannot answer this.;fail
`;

test("a researcher imports labels, teaches a judge, compares it with two others and exports the table", async (t) => {
  // It passes everything, but for one conversation on which it gives no verdict.
  const lenient = (messages) => (JSON.stringify(messages).includes("four bar") ? "Hard to say." : JSON.stringify({ reason: "It will do.", pass: true }));
  const server = await scriptedServer({ lenient });
  t.after(server.close);
  const desk = scratchFolder(t);
  writeFileSync(join(desk, "study.csv"), STUDY);
  writeFileSync(join(desk, "held-out.csv"), HELD_OUT);
  const desktop = await scratchProfile(t, { LAB_KEY: "unused" }).launch();

  await addConnection(desktop, server.url, "LAB_KEY", "lenient");
  await importAndJudge(desktop, join(desk, "study.csv"));
  await teachTwice(desktop);
  await compareOnHeldOut(desktop, join(desk, "held-out.csv"));
  await exportTable(desktop, join(desk, "judges.csv"));

  await desktop.press("Teach a judge");
  await desktop.see("teaching needs at least 10 labels", find.dialog);
  await desktop.press("Label conversations", find.dialog);
  await desktop.see("4 to go", find.region("Your label"));
  await goTo(desktop, "Models");
  await desktop.see("12 labels", find.region(TAUGHT));
});

async function importAndJudge(desktop, path) {
  await goTo(desktop, "Review");
  await desktop.press("Import");
  await answerDialog("Import conversations", path);
  await desktop.see("12 labels", find.dialog);
  await desktop.press("Import 14 conversations");
  await desktop.press("Judges");
  await desktop.press("Judge it");
  await judgeBy(desktop, ["lenient at"], 14);
  await desktop.see("50% 6 of 12", agreementOf(HOSTED));
}

async function teachTwice(desktop) {
  const teach = async () => {
    await desktop.click(`${find.dialog}//button[@type="submit"][not(@disabled)]`);
    await desktop.see("of its 12 labels while they were held out", find.dialog, MODEL_PATIENCE_MS);
  };
  await desktop.press("Teach a judge");
  await desktop.type("Name", `${KEYS.backspace.repeat("my-judge".length)}answers`, find.dialog);
  await desktop.choose("Model", "smollm2-135m", find.dialog);
  await desktop.see("12 labels to learn from", find.dialog);
  await teach();
  await desktop.press("Label these next");
  await desktop.type("Your name", `One${KEYS.enter}`);
  await desktop.see("2 to go", find.region("Your label"));
  await desktop.see("is least sure of", find.region("Queue"));

  await desktop.press("Teach a judge");
  await desktop.see("There is already a judge named answers", find.dialog);
  await teach();
  await desktop.press("Judge this run again with it");
  await desktop.press("Start judging");
  await desktop.see(TAUGHT, find.region("Verdicts"));
  await desktop.press("Judges");
  await desktop.see(`Left out 12 labels: only for ${TAUGHT}`, find.region("Agreement with people"), MODEL_PATIENCE_MS);
  await desktop.see(`${TAUGHT} learnt from all of these labels`);
}

async function compareOnHeldOut(desktop, path) {
  await desktop.keys("h");
  await desktop.press("Judge a file");
  await answerDialog("Judge recorded conversations", path);
  await desktop.choose("Each row holds", "A question and its answer");
  await desktop.choose("The user’s message", "Frage");
  await desktop.choose("The chatbot’s reply", "Antwort");
  await desktop.press("More columns");
  await desktop.choose("A person’s label", "Urteil");
  await desktop.see("4 labels", find.dialog);
  await judgeBy(desktop, ["lenient at", "smollm2-135m", TAUGHT], 4);
  await desktop.press("Judges");
  await desktop.see("100% 4 of 4", agreementOf(TAUGHT), MODEL_PATIENCE_MS);
  await desktop.see("33% 1 of 3", agreementOf(HOSTED));
  await desktop.see(`${TAUGHT} agrees with 4 of 4`, find.region("Trust in the rate"));
}

async function exportTable(desktop, path) {
  await desktop.press("Export the table");
  await desktop.click(`${find.dialog}//label[.//strong="CSV"]`);
  await desktop.see("unrounded", find.dialog);
  await desktop.press("Save as…");
  await answerDialog("Save the table of judges", path);
  await desktop.see(`Saved as ${path}`, find.dialog);
  await desktop.press("Done");

  // No cell of this table holds a comma.
  const [columns, ...rows] = readFileSync(path, "utf8").trim().split("\r\n").map((line) => JSON.parse(`[${line.replace(/(?<=,)(?=,|$)/g, '""')}]`));
  const cells = (judge, ...names) => names.map((name) => rows.find((row) => row.includes(judge))[columns.indexOf(name)]);
  assert.equal(rows.length, 3);
  assert.deepEqual(cells(HOSTED, "check", "local", "verdicts", "errors", "labels", "agreed", "fails_caught"), [CRITERION, "no", 3, 1, 3, 1, 0]);
  assert.deepEqual(cells(TAUGHT, "local", "labels", "agreed", "labels_learnt_from"), ["yes", 4, 4, 0]);
  // Wilson's interval for 1 of 3.
  assert.deepEqual(cells(HOSTED, "accuracy_low", "accuracy_high").map((end) => end.toFixed(3)), ["0.061", "0.792"]);
  await desktop.see(`${cells(UNTAUGHT, "agreed")} of 4`, agreementOf(UNTAUGHT));
}

async function judgeBy(desktop, judges, conversations) {
  for (const judge of judges) await desktop.click(`${find.dialog}//label[starts-with(normalize-space(), "${judge}")]`);
  await desktop.type("Criteria, one a line", CRITERION);
  await desktop.see(`${conversations} conversations to judge`, find.dialog);
  await desktop.press("Start judging");
}

function agreementOf(judge) {
  return `${find.region("Agreement with people")}//tr[th="${judge}"]/td`;
}
