// The first launch, hunts, models, settings and recovery, and proof that the audit can fail.
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { COLOUR_RULES, faults, spills } from "./audit.js";
import { ARABIC, awkwardModels, LONG, shop, WORD } from "./awkward.js";
import { find, KEYS, until } from "./desktop.js";
import { answerDialog } from "./native-dialog.js";
import { commandLine, goTo, scratchFolder } from "./steps.js";
import { Tour } from "./tour.js";

test("no empty screen has a serious fault", (t) => new Tour(t, { REHEARSAL_MODELS: scratchFolder(t) }).walk(emptyScreens, help, plantedFaults));

test("no place for hunts, models, settings or recovery has a serious fault", async (t) => {
  const models = await awkwardModels(t);
  const tour = new Tour(t);
  const [path] = tour.prepare({ "shop.yaml": shop(models) }, [models.connection(WORD, WORD), models.connection(ARABIC, "bot")]);
  await commandLine(tour.home, ["run", path]);
  await tour.walk(hunt, modelsScreen, settings, palette);
  await tour.desktop.close();
  for (const file of ["rehearsal.db-wal", "rehearsal.db-shm"]) rmSync(join(tour.home, file), { force: true });
  writeFileSync(join(tour.home, "rehearsal.db"), "not a database");
  writeFileSync(join(tour.home, "settings.json"), '{"offline": tr');
  await tour.walk(recovery);
});

async function emptyScreens(tour) {
  await tour.desktop.see("Download and run the example");
  await tour.checkScreen("First launch");
  for (const screen of ["Run", "Review", "Hunt", "Search", "Chat"]) {
    await goTo(tour.desktop, screen);
    await tour.check(`${screen} with nothing`);
  }
}

async function help(tour) {
  await tour.checkDialog("Keyboard shortcuts");
  await tour.command("About Rehearsal");
  await tour.desktop.see("Version", find.dialog);
  await tour.check("About");
  await tour.desktop.press("Third-party licences");
  await tour.checkOpenDialog("Licences");
}

/** An audit that saw nothing would pass too. */
async function plantedFaults({ desktop }) {
  const kinds = (found) => found.map((fault) => fault.split(":")[0]);
  await desktop.run(`document.querySelector("h1").style.cssText = "color: var(--border); min-width: 200vw"; document.querySelector("nav img").removeAttribute("alt")`);
  assert.deepEqual(kinds(await faults(desktop)), ["color-contrast", "image-alt"]);
  assert.deepEqual(kinds(await spills(desktop)), ["overflow", "overflow"]);
  await desktop.run(`document.querySelector("h1").style.color = "#222"; document.documentElement.dataset.theme = "dark"`);
  assert.deepEqual(kinds(await faults(desktop, COLOUR_RULES)), ["color-contrast"]);
}

async function hunt(tour) {
  const { desktop } = tour;
  await goTo(desktop, "Hunt");
  await desktop.press(LONG);
  await until("the hunt's forecast", () => desktop.text(find.button("Start the hunt")));
  await desktop.type("Budget", `${KEYS.backspace.repeat(2)}20`);
  await desktop.see("in 20 conversations");
  await tour.checkScreen("Hunt budget");
  await desktop.press("Start the hunt");
  await until("the hunt to end", () => desktop.text(find.button("Save as cases")));
  await tour.checkScreen("Hunt finds");
  const views = await desktop.run(`return [...document.querySelectorAll("main .segments button")].map((it) => it.innerText)`);
  for (const view of views.slice(1)) {
    await desktop.press(view, "//main");
    await tour.check(`Hunt ${view}`);
  }
  await tour.checkDialog("Delete this hunt");
  await desktop.press("All hunts");
  await tour.check("Hunt");
}

async function modelsScreen(tour) {
  const { desktop } = tour;
  await goTo(desktop, "Models");
  await desktop.see("of memory, ");
  await tour.checkScrolling("Models");
  await tour.checkTabbing("Models");
  for (const button of ["Add a model", "Hugging Face token", "Add a connection"]) await tour.checkDialog(button);
  await tour.checkDialog("Edit", { place: "Edit a connection" });
  await tour.checkDialog(`Remove ${WORD}`, { place: "Remove a connection" });
  await desktop.press("Add from a file");
  await answerDialog("Add a taught judge", tour.file("judge.json", "{}"));
  await desktop.press("Add", find.dialog);
  await until("the refusal", () => desktop.text(`${find.dialog}//*[@role="alert"]`));
  await tour.checkOpenDialog("Add a taught judge");
}

async function settings(tour) {
  const { desktop } = tour;
  await goTo(desktop, "Settings");
  await desktop.press("Check");
  await desktop.see("Check again");
  await tour.checkScrolling("Settings");
  for (const button of ["Delete everything", "Clear", "Add a price"]) await tour.checkDialog(button);
  const backup = join(tour.home, "backup.zip");
  await commandLine(tour.home, ["backup", backup]);
  await desktop.press("Restore");
  await answerDialog("Choose a backup", backup);
  await tour.checkOpenDialog("Restore a backup", "is sound");
  await desktop.press("Recover from damage");
  await tour.check("Recovery with no damage");
  await desktop.press("Continue");
}

async function palette(tour) {
  await tour.checkDialog("Command palette", { ready: LONG });
  await tour.desktop.keys(KEYS.control, "o");
  await answerDialog("Open a suite", join(tour.home, "missing.yaml"));
  await tour.checkOpenDialog("Could not open the suite");
}

async function recovery(tour) {
  const { desktop } = tour;
  await goTo(desktop, "Settings");
  await desktop.see("Could not load");
  await tour.check("Settings that cannot load");
  await goTo(desktop, "Review");
  await desktop.see("Start afresh");
  await tour.checkScrolling("Recovery");
  await tour.checkDialog("Start afresh");
  await desktop.press("Salvage", find.region("The settings are damaged"));
  await tour.check("Settings recovered");
  await desktop.press("Start afresh");
  await desktop.press("Start afresh", find.dialog);
  await desktop.press("Continue");
  await goTo(desktop, "Settings");
  await tour.checkDialog("Delete damaged files");
}
