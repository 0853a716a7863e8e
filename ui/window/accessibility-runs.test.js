// The places where a run is started, read and labelled.
import { join } from "node:path";
import { test } from "node:test";
import { ARABIC, awkwardModels, CJK, HEBREW, labelledLogs, LONG, shop, TEXTS, WORD } from "./awkward.js";
import { find, KEYS, until } from "./desktop.js";
import { answerDialog } from "./native-dialog.js";
import { commandLine, goTo } from "./steps.js";
import { Tour } from "./tour.js";

/** The first use of the model on a machine downloads it. */
const MODEL_PATIENCE_MS = 20 * 60_000;
const [SUMMARY, TRANSCRIPT, VIEW] = ["Summary", "Transcript", "View"].map(find.region);

test("no place where a run is started or read has a serious fault", async (t) => {
  const models = await awkwardModels(t);
  const tour = new Tour(t);
  const stalling = shop(models, { name: CJK, target: models.role("stalled"), trials: 1, cases: shop(models).cases.slice(1).filter(({ input }) => !input.includes("parcel")) });
  const [path] = tour.prepare({ "shop.yaml": shop(models), "stalling.yaml": stalling });
  await commandLine(tour.home, ["run", path]);
  await commandLine(tour.home, ["baseline", "pin", "latest"]);
  const panel = { panel: ["judge", "lenient", WORD].map(models.role) };
  tour.prepare({
    "shop.yaml": shop(models, { system: `You answer for a bike shop. Be curt. ${ARABIC}` }),
    "stalling.yaml": stalling,
    "variants.yaml": shop(models, { name: HEBREW, judge: panel, trials: 1, variants: [{ name: WORD, system: "Be curt." }] }),
  });
  await tour.walk(forecast, conversations, views, labelling, branch, variants, running);
  await tour.walk(interrupted, search);
});

test("no place where logs are imported or judges compared has a serious fault", async (t) => {
  const models = await awkwardModels(t);
  const tour = new Tour(t);
  tour.prepare({ "shop.yaml": shop(models) }, [models.connection("judge"), models.connection(WORD, "lenient")]);
  await tour.walk(importing, judges, teaching, judgingAFile);
});

async function forecast(tour) {
  const { desktop } = tour;
  await goTo(desktop, "Run");
  await desktop.see(CJK);
  await tour.check("Run");
  await desktop.press(LONG);
  await desktop.see("20 conversations");
  await tour.unfold("main");
  await tour.checkScrolling("Forecast");
  await desktop.press("Start");
  await desktop.see("Run again");
}

async function conversations(tour) {
  const { desktop } = tour;
  await desktop.see("wombat", TRANSCRIPT);
  await tour.checkScreen("Conversations");
  await tour.checkTabbing("Conversations");
  for (const button of ["Judge again", "Export", "Teach a judge", "Make a case", "Branch from turn 1", "Delete this conversation"]) await tour.checkDialog(button);
  await desktop.press("Rescore");
  await tour.checkScreen("Rescoring");
  await desktop.press("Rescore");
  await desktop.click('//*[@role="option"][contains(., "parcel")]');
  await desktop.see("find_order", TRANSCRIPT);
  await tour.check("A tool call");
  await desktop.click('//*[@role="option"][contains(., "hours")]');
  await desktop.see("Monday", TRANSCRIPT);
  await tour.check("A formatted reply");
  await desktop.keys("e");
  await desktop.see("gibberish", TRANSCRIPT);
  await tour.check("A judge's error");
  await desktop.type("Filter conversations", `zebra${KEYS.enter}`);
  await desktop.see("No conversation matches");
  await tour.check("No match");
  await desktop.press("Show all");
}

async function views(tour) {
  const { desktop } = tour;
  for (const view of ["Results", "Compare"]) {
    await desktop.press(view, VIEW);
    await desktop.see(view === "Results" ? "Reliability" : "Cases that flipped");
    await tour.checkScrolling(view);
  }
  await desktop.press("Themes", VIEW);
  await until("the themes", () => desktop.run(`[...document.querySelectorAll("button")].find((it) => it.innerText.startsWith("Download it"))?.click();
    return document.querySelector(".theme") !== null`), MODEL_PATIENCE_MS);
  await tour.check("Themes");
  for (const view of ["Judges", "Ledger", "Realism"]) {
    await desktop.press(view, "//main");
    await tour.check(view);
  }
  await desktop.press("Conversations", VIEW);
}

async function labelling(tour) {
  const { desktop } = tour;
  await desktop.press("Label", "//main");
  await desktop.type("Your name", WORD.slice(0, 80));
  await tour.check("Reviewer");
  await desktop.press("Continue");
  await desktop.see("never rude");
  await tour.checkScreen("Labelling");
  await tour.checkTabbing("Labelling");
  for (const button of ["Criteria", "Share labels"]) await tour.checkDialog(button);
  await desktop.keys("3");
  await tour.check("An empty queue");
  await desktop.press("Back to the run");
  await desktop.press("Pass", find.region("Your label"));
  await desktop.see("Overruled", find.region("Verdicts"));
  await tour.check("An overruled verdict");
  await tour.checkDialog("Note");
}

async function branch(tour) {
  const { desktop } = tour;
  await desktop.press("Branch from turn 1");
  await desktop.type("Message", ` ${HEBREW}`, find.dialog);
  await desktop.press("Play the branch");
  await desktop.see("with another message", find.region("Side by side"));
  await tour.checkScreen("Side by side");
}

async function variants(tour) {
  const { desktop } = tour;
  await tour.command(HEBREW.slice(0, 9));
  await desktop.press("Run this suite");
  await desktop.press("Start");
  await desktop.see("Run again");
  await desktop.see("The panel", find.region("Verdicts"));
  await tour.checkScreen("A panel of judges");
  await desktop.press("See what changed");
  await desktop.see(WORD, find.region("Variants"));
  await tour.check("Variants");
}

async function running(tour) {
  const { desktop } = tour;
  await tour.command(CJK.slice(0, 5));
  await desktop.press("Run this suite");
  await desktop.press("Start");
  await desktop.see("1 of 8 conversations");
  await tour.checkScreen("Running");
  await desktop.keys(KEYS.control, "q");
  await tour.checkOpenDialog("Quit during a run");
  await desktop.press("Stop");
  await desktop.see("Paused, with");
  await tour.checkScreen("Paused");
  await tour.checkDialog("Resume with a new cap");
  await tour.checkDialog("Discard", { place: "Delete a run" });
  await desktop.press("Resume");
  await desktop.see("Running");
}

async function interrupted(tour) {
  const { desktop } = tour;
  await goTo(desktop, "Review");
  await desktop.see("Interrupted", find.region("Runs"));
  await tour.checkScreen("Review");
  await tour.checkDialog("Merge shards");
  await desktop.press(CJK);
  await desktop.see("Interrupted, with");
  await tour.check("Interrupted");
}

async function search(tour) {
  await goTo(tour.desktop, "Search");
  await tour.desktop.type("Words to find", "wombat");
  await tour.desktop.see("Go away", TRANSCRIPT);
  await tour.checkScreen("Search");
  await tour.checkTabbing("Search");
}

async function importing(tour) {
  const { desktop } = tour;
  await goTo(desktop, "Review");
  await desktop.see("No runs yet");
  await desktop.drop([tour.file("broken.jsonl", `${labelledLogs()}\n{"${WORD}`)]);
  await tour.checkOpenDialog("Import refused", "broken line");
  await desktop.drop([tour.file(`${WORD}.jsonl`, labelledLogs())]);
  await desktop.see("Import 12 conversations", find.dialog);
  await tour.checkScreen("Import");
  await desktop.press("Redact personal details");
  await desktop.click(find.field("E-mail addresses"));
  await desktop.press("Import 12 conversations");
  await desktop.see("Imported 12", find.dialog);
  await tour.check("Imported");
  await desktop.press("Open the run");
  await desktop.see("in stock", TRANSCRIPT);
  await tour.checkScreen("Imported run");
  await desktop.press("Learn from these logs");
  await desktop.see("local:", find.dialog);
  await tour.check("Learn from logs");
  await desktop.press("Style only");
  await desktop.press("Learn", find.dialog);
  await desktop.see("Learnt from", find.dialog);
  await tour.check("Learnt from logs");
  await desktop.keys(KEYS.escape);
  await desktop.press("Discard", `(${find.dialog})[2]`);
}

async function judges(tour) {
  const { desktop } = tour;
  await desktop.press("Judge", "//main");
  for (const judge of ["judge at", WORD]) await desktop.click(`${find.dialog}//label[starts-with(normalize-space(), "${judge}")]`);
  await desktop.see("12 conversations to judge", find.dialog);
  await tour.unfold("dialog");
  await tour.checkScreen("Judge");
  await desktop.press("Start judging");
  await desktop.see("of 12 passed", SUMMARY);
  await desktop.press("Judges", VIEW);
  await desktop.see("12 of 12", find.region("Agreement with people"));
  await tour.checkScrolling("Judges with labels");
  await tour.checkDialog("Export the table");
  await desktop.press("Export");
  await desktop.press("Save as…");
  await answerDialog("Export the run", join(tour.home, "report.html"));
  await tour.checkOpenDialog("Exported", "Exported");
}

async function teaching(tour) {
  const { desktop } = tour;
  await desktop.press("Teach a judge");
  await desktop.choose("Model", "smollm2-135m", find.dialog);
  await desktop.see("12 labels to learn from", find.dialog);
  await tour.check("Teaching form");
  await desktop.click(`${find.dialog}//button[@type="submit"][not(@disabled)]`);
  await until("the teaching to begin", async () => /Hide|held out/.test(await desktop.text(find.dialog)));
  await tour.check("Teaching");
  await desktop.see("held out", find.dialog, MODEL_PATIENCE_MS);
  await tour.checkOpenDialog("Taught");
  await goTo(desktop, "Models");
  await desktop.see("of memory, ");
  await tour.checkDialog("Remove smollm2-135m", { place: "Remove a model" });
  await tour.checkDialog("Remove taught:my-judge", { place: "Remove a taught judge" });
  await tour.check("Taught judges");
}

async function judgingAFile(tour) {
  const { desktop } = tour;
  await goTo(desktop, "Review");
  await desktop.keys("h");
  await desktop.press("Judge a file");
  await answerDialog("Judge recorded conversations", tour.file("sheet.csv", `${WORD};${ARABIC};Urteil\n${TEXTS.map((text) => `${text};${CJK};pass\n`).join("")}`));
  await desktop.choose("Each row holds", "A question and its answer");
  await desktop.choose("The user’s message", WORD);
  await desktop.choose("The chatbot’s reply", ARABIC);
  await desktop.see("6 conversations", find.dialog);
  await desktop.press("More columns");
  await desktop.choose("A person’s label", "Urteil");
  await tour.checkOpenDialog("Judge a file", "6 labels");
}
