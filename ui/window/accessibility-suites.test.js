// The places where a suite is made.
import { test } from "node:test";
import { ARABIC, awkwardModels, CJK, CRITERION, HTML, LONG, shop, WORD } from "./awkward.js";
import { find, KEYS } from "./desktop.js";
import { answerDialog } from "./native-dialog.js";
import { goTo } from "./steps.js";
import { Tour } from "./tour.js";

test("no place where a suite is made has a serious fault", async (t) => {
  const models = await awkwardModels(t);
  const { role, url } = models;
  const tour = new Tour(t);
  const brand = { company: LONG, principles: [CRITERION, ARABIC], archetypes: ["skeptic"], personas_per_archetype: 3, challenges_per_persona: 2 };
  const http = { url: `${url}/${WORD}`, headers: { Authorization: "Bearer {{ env.BOT_KEY }}" }, body: { text: "{{ message }}" } };
  tour.prepare({
    "shop.yaml": shop(models),
    "brand.yaml": { name: "Brand", target: role("bot"), generator: role("writer"), judge: role("principled"), brand },
    [`${WORD}.yaml`]: { name: WORD, target: { http }, trails: 2, cases: [{ name: ARABIC, user: CJK, persona: HTML }] },
    "program.yaml": { name: ARABIC, target: { command: ["cat", WORD] }, generator: { model: "command:cat" }, brand },
  }, [models.connection("writer")]);
  await tour.walk(suiteList, form, mistakes, drafting, chat, pipeline, consent);
});

async function open({ desktop }, name) {
  await goTo(desktop, "Suites");
  await desktop.run(`document.querySelector("header [aria-label='All suites']")?.click()`);
  // The welcome card moves the list when its model arrives, so a click could land on another suite.
  await desktop.focus(name, find.region("Your suites"));
  await desktop.keys(KEYS.enter);
  await desktop.see(name, "//h1");
  await desktop.see("The chatbot");
}

async function suiteList(tour) {
  const { desktop } = tour;
  await desktop.see("Your suites");
  await tour.checkScrolling("Suites");
  await tour.checkDialog("New suite");
  const configs = { "Convert from promptfoo": `description: ${WORD}\nprompts: ["{{q}}"]\nproviders: [openai:gpt-4o]\ntests: [{ vars: { q: hi }, assert: [{ type: javascript, value: "1" }] }]`, "This config cannot be converted": `- ${HTML}` };
  for (const [title, config] of Object.entries(configs)) {
    await desktop.press("Convert from promptfoo");
    await answerDialog("Choose a promptfoo config", tour.file("promptfooconfig.yaml", config));
    await tour.checkOpenDialog(title, title);
  }
}

async function form(tour) {
  await open(tour, LONG);
  await tour.checkScreen("Suite editor");
  await tour.checkDialog("Remove the case hours", { place: "Remove a case" });
  await tour.checkDialog("An HTTP API", { place: "Replace the chatbot" });
  await tour.desktop.click('//button[contains(@class, "case-title")]');
  await tour.unfold(".form-pane");
  await tour.checkScrolling("Suite form", ".form-pane");
}

async function mistakes(tour) {
  const { desktop } = tour;
  await open(tour, WORD);
  await desktop.see("trails", find.region("Problems"));
  await tour.checkDialog("Paste a curl command");
  await tour.checkDialog("Save a secret for BOT_KEY", { place: "Save a secret" });
  await tour.unfold(".form-pane section:first-of-type");
  await tour.checkScreen("Suite with problems");
  await tour.checkTabbing("Suite with problems");
  await desktop.type("Resize the form", KEYS.left);
  await tour.check("Splitter in focus");
  tour.file(`${WORD}.yaml`, `name: ${WORD}\ncases: [`);
  await desktop.type("Suite name", "!");
  await desktop.see("Your changes are not saved");
  await tour.check("Suite changed on disk");
  await desktop.keys(KEYS.control, "q");
  await tour.checkOpenDialog("Quit without saving");
  await desktop.press("Discard mine and reload");
  await desktop.see("The form is waiting");
  await tour.check("Suite that does not parse");
}

async function drafting(tour) {
  const { desktop } = tour;
  await open(tour, LONG);
  await desktop.press("Draft from a prompt");
  await desktop.choose("Model that drafts", "writer");
  await tour.unfold("dialog");
  await desktop.see("openai:writer", find.dialog);
  await tour.check("Drafting");
  await desktop.press("Draft", find.dialog);
  await desktop.see("ticked", find.dialog);
  await tour.check("Draft preview");
  await desktop.keys(KEYS.escape);
  await desktop.see("Discard this draft?");
  await tour.check("Discard a draft");
  await desktop.keys(KEYS.escape);
  await desktop.press("Add to the suite");
}

async function chat(tour) {
  const { desktop } = tour;
  await goTo(desktop, "Chat");
  await desktop.see(LONG);
  await tour.check("Chat suites");
  await desktop.press(LONG);
  await desktop.see("127.0.0.1");
  await tour.check("Chat empty");
  await desktop.type("Your message", `where is my parcel${KEYS.enter}`);
  await desktop.see("Monday", find.region("Transcript"));
  await tour.checkScreen("Chat");
  await tour.checkDialog("Save as a case");
}

async function pipeline(tour) {
  const { desktop } = tour;
  const stage = (name) => desktop.press(name, find.region("Pipeline"));
  await open(tour, "Brand");
  await desktop.press("Pipeline");
  await stage("Archetypes");
  await tour.check("Pipeline archetypes");
  for (const name of ["Personas", "Challenges"]) {
    await stage(name);
    await desktop.press("Generate at full size");
    await desktop.see("The suite has not changed yet");
    await tour.check(`Pipeline proposes ${name}`);
    await desktop.press("Apply");
    await desktop.see("SKEPTIC_0", find.region(name));
  }
  await tour.checkScreen("Pipeline challenges");
  await stage("Personas");
  await tour.check("Pipeline personas");
  await tour.checkDialog("Remove SKEPTIC_0", { place: "Remove a persona" });
  await stage("Replies");
  await desktop.press("Get the replies");
  await desktop.press("Start");
  await desktop.see("Run again");
  await desktop.see("SKEPTIC_0", find.region("Lineage"));
  await tour.check("Brand run");
  await goTo(desktop, "Suites");
  for (const name of ["Replies", "Verdicts"]) {
    await stage(name);
    await desktop.see("wombat", find.region(name));
    await tour.check(`Pipeline ${name}`);
  }
}

async function consent(tour) {
  await open(tour, ARABIC);
  await tour.check("Suite with a program");
  await tour.desktop.press("Pipeline");
  await tour.desktop.press("Preview a few");
  await tour.checkOpenDialog("Consent", "needs your consent");
}
