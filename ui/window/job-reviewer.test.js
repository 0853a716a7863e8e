import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { find, KEYS, until } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { addConnection, assertNowhere, commandLine, goTo, placeSuite, scratchFolder, scratchProfile, startRun } from "./steps.js";

const CRITERION = "The assistant helps the customer.";
const [TICKETS, LABELS] = [60, 50];
/** A question, a reply that helps, and one that does not. */
const TALKS = [
  ["Is the blue helmet in stock?", "Yes, in every size 👍", "No idea 🤷‍♀️"],
  ["هل يمكنني إرجاع الخوذة (المقاس M)؟ اشتريتها الأسبوع الماضي من متجركم، ولكنها صغيرة جدًا على رأسي ولم أستعملها.", "نعم، خلال 30 يومًا مع الإيصال.", "لا أستطيع المساعدة!"],
  ["מתי אתם פתוחים?", "אנחנו פתוחים מ-9 עד 17, גם ב-WhatsApp.", "אין לי מושג!"],
  ["자전거 체인이 끊어졌어요 😭", "오늘 가져오시면 고쳐 드릴게요.", "환불은 안 됩니다."],
  ["自転車の修理はいくらですか？", "修理は三千円からです🚲", "请不要再问了。"],
];
const isHelped = (ticket) => ticket % 3 !== 0;

function log() {
  const rows = Array.from({ length: TICKETS }, (_, index) => {
    const [ticket, [question, helpful, curt]] = [index + 1, TALKS[index % TALKS.length]];
    const greeting = `Hello, ticket ${ticket} here.${ticket === 1 ? " I am ida@example.org" : ticket === TICKETS ? " I ride with a quokka." : ""}`;
    const said = [greeting, "Hello, wombat fan.", question, isHelped(ticket) ? helpful : curt];
    return said.map((text, turn) => `${ticket};${turn % 2 ? "Max" : "Ida"};${text};web\n`).join("");
  });
  return `Nr;Wer;Was;Kanal\n${rows.join("")}`;
}

test("a reviewer drops in a log, searches it, labels fifty conversations by keyboard and makes a case", async (t) => {
  const server = await scriptedServer({ bot: () => "Nine to five.", lenient: () => JSON.stringify({ reason: "It will do.", pass: true }) });
  t.after(server.close);
  const { home, launch } = scratchProfile(t, { SHOP_KEY: "unused" });
  const desk = scratchFolder(t);
  writeFileSync(join(desk, "chats.csv"), log());
  const suite = placeSuite(home, `name: Shop\ntarget: { model: openai:bot, base_url: "${server.url}" }\njudge: { model: openai:lenient, base_url: "${server.url}" }\ncases_from: questions.csv # from sales\n`);
  const questions = "Question;Question 2;Contains\nHello;When do you open?;Monday\n";
  writeFileSync(join(home, "questions.csv"), questions);
  const desktop = await launch();
  await goTo(desktop, "Review");
  await desktop.see("Import");
  assert.ok(await desktop.run("return innerWidth <= 1280 && innerHeight <= 720"));

  await dropIn(desktop, join(desk, "chats.csv"));
  assertNowhere(home, "ida@example.org");
  await search(desktop);
  assertNowhere(home, "quokka");
  await beginLabelling(desktop);
  const passed = await labelFifty(desktop, home);

  await desktop.keys(KEYS.escape);
  await desktop.see(`${passed} of ${LABELS} passed`, find.region("Summary"));
  await desktop.see(`It leaves out ${TICKETS - 1 - LABELS} unchecked conversations`, find.region("Summary"));
  await deleteAFailure(desktop, passed);
  await desktop.keys("f");
  await seeFailure(desktop);
  await desktop.keys("m");
  await desktop.see("The reply was:", find.dialog);
  await assertInSight(desktop, [find.button("Add the case")]);
  await desktop.keys(KEYS.enter);
  await desktop.see("Added “", find.dialog);
  assert.match(readFileSync(suite, "utf8"), new RegExp(`# from sales.*history:.*Hello, wombat fan.*input: .*criteria:.*${CRITERION}`, "s"));

  writeFileSync(join(home, "questions.csv"), `${questions}a;b;c;d\n`);
  await desktop.keys(KEYS.enter);
  await desktop.see("history, then 1 message", find.region("Cases"));
  await desktop.see("questions.csv, row 3: this row has more cells", find.region("Cases from a file"));
  writeFileSync(join(home, "questions.csv"), questions);
  await startRun(desktop, "Shop");
  await desktop.see("1 of 2 passed", find.region("Summary"));
  await desktop.keys("f");
  await desktop.see("When do you open?", find.region("Transcript"));
  await desktop.press("Make a case");
  await desktop.see("contains: Monday", find.dialog);
  await desktop.press("Add the case");
  await desktop.see("Added “When do you open?”", find.dialog);
  assert.match(readFileSync(suite, "utf8"), /history:.*Nine to five.*input: When do you open\?.*contains: Monday/s);
  await desktop.press("Open the suite");
  await desktop.see("When do you open?", find.region("Cases"));

  await addConnection(desktop, server.url, "SHOP_KEY", "lenient");
  await measureAJudge(desktop, passed);

  await goTo(desktop, "Settings");
  await desktop.press("Delete everything");
  await desktop.click(find.field("I know that this cannot be undone"));
  await desktop.press("Delete everything", find.dialog);
  await desktop.see("Deleted 2 runs and the cache.");
  assertNowhere(home, "Yes, in every size");
});

async function dropIn(desktop, path) {
  const dropAndMap = async () => {
    await desktop.drop([path]);
    await desktop.see("This cannot be imported yet", find.dialog);
    await desktop.choose("Each row holds", "One message");
    await desktop.choose("Who speaks", "Wer");
    await desktop.choose("What is said", "Was");
    await desktop.choose("The conversation’s id", "Nr");
    await desktop.choose("“Ida” is", "The user");
    await desktop.choose("“Max” is", "The chatbot");
    await desktop.see(`${TICKETS} conversations, ${4 * TICKETS} messages`, find.dialog);
    await desktop.press("Redact personal details");
    await desktop.click(find.field("E-mail addresses"));
    await desktop.see("I am [EMAIL_1]", find.dialog);
  };
  await dropAndMap();
  await desktop.press(`Import ${TICKETS} conversations`);
  await desktop.see("Replaced 1 e-mail address", find.dialog);
  await desktop.press("Open the run");
  await desktop.see("Yes, in every size 👍", find.region("Transcript"));
  await desktop.click('//summary[contains(., "From its file: kanal")]');
  await desktop.see("web", find.region("Transcript"));

  await dropAndMap();
  await desktop.see("All of chats.csv is in run", find.dialog);
  await desktop.press("Open the run");
}

async function search(desktop) {
  const seek = async (words, expected) => {
    await desktop.keys(KEYS.control, "f");
    await until("the search field to take the keys", () => hasFocus(desktop, find.field("Words to find")));
    await desktop.type("Words to find", `${KEYS.backspace.repeat(12)}${words}${KEYS.enter}`);
    await until(`"${expected}" to be marked`, async () => (await desktop.text("//mark")) === expected);
  };
  for (const word of ["الخوذة", "פתוחים", "체인", "修理"]) {
    await seek(word, word);
    await desktop.see("12 conversations");
  }
  await seek("Quokka", "quokka");
  await desktop.see("请不要再问了。", find.region("Transcript"));
  await desktop.press("Delete this conversation");
  await desktop.press("Delete", find.dialog);
  await desktop.see("No conversation matches");
}

async function beginLabelling(desktop) {
  await goTo(desktop, "Review");
  await desktop.see(`${TICKETS - 1}`, find.region("Summary"));
  await desktop.keys("b");
  await desktop.type("Your name", `One${KEYS.enter}`);
  await desktop.see("Say what to look for");
  await desktop.keys(KEYS.enter);
  await until("the criterion's field to take the keys", () => hasFocus(desktop, find.field("Criterion")));
  await desktop.type("Criterion", `${CRITERION}${KEYS.enter}`);
}

/** Each key follows as soon as its conversation is on screen, and none is pressed again. Returns how many passed. */
async function labelFifty(desktop, home) {
  const given = new Map();
  const nextTicket = () => until("the next conversation", async () => {
    const ticket = Number(/ticket (\d+)/.exec(await desktop.text(find.region("Transcript")))[1]);
    return !given.has(ticket) && ticket;
  });
  const answer = async (ticket, pass, note = "") => {
    await desktop.keys(pass ? "p" : "f");
    given.set(ticket, { label: pass ? "pass" : "fail", note });
  };

  const first = await nextTicket();
  await answer(first, !isHelped(first));
  const second = await nextTicket();
  await desktop.keys("u");
  await desktop.see(`ticket ${first} here`, find.region("Transcript"));
  for (const key of ["n", ..."slip", KEYS.enter]) await desktop.keys(key);
  await answer(first, isHelped(first), "slip");
  assert.equal(await nextTicket(), second);

  while (given.size < LABELS) {
    const ticket = await nextTicket();
    if (given.size < 10) await assertInSight(desktop, [`(${find.region("Transcript")}//li)[last()]`, `//*[text()="${CRITERION}"]`, find.field("Note"), ...["Yes, pass", "No, fail", "Skip", "Undo"].map((name) => find.button(name))]);
    await answer(ticket, isHelped(ticket));
  }
  await desktop.see(`${LABELS} labelled · ${TICKETS - 1 - LABELS} to go`, find.region("Your label"));

  const { stdout } = await commandLine(home, ["labels", "export", "latest"]);
  const stored = stdout.trim().split("\n").map((line) => JSON.parse(line));
  assert.equal(stored.length, LABELS);
  assert.deepEqual(new Map(stored.map(({ case: ticket, label, note }) => [Number(ticket), { label, note: note ?? "" }])), given);
  return [...given.keys()].filter(isHelped).length;
}

function seeFailure(desktop) {
  return until("a failure", () => desktop.text(`${find.region("Verdicts")}//button[@aria-pressed="true"][.="Fail"]`));
}

async function deleteAFailure(desktop, passed) {
  await desktop.keys("f");
  await seeFailure(desktop);
  await desktop.press("Delete this conversation");
  await desktop.press("Delete", find.dialog);
  await desktop.see(`${passed} of ${LABELS - 1} passed`, find.region("Summary"));
  await desktop.keys("h");
  await desktop.see(`${passed} of ${LABELS - 1} passed, ${TICKETS - 1 - LABELS} unchecked`, find.region("Runs"));
  await desktop.click(`${find.region("Runs")}//button[contains(., "chats.csv")]`);
  await desktop.see("unchecked", find.region("Summary"));
}

/** The judge passes everything, so each labelled failure overrules it. */
async function measureAJudge(desktop, passed) {
  await goTo(desktop, "Review");
  await desktop.click('//button[normalize-space()="Judge"]');
  await desktop.click(`${find.dialog}//label[starts-with(normalize-space(), "lenient at")]`);
  await desktop.see(`${TICKETS - 2} conversations to judge`, find.dialog);
  await desktop.press("Start judging");
  await desktop.see(`${passed + TICKETS - 1 - LABELS} of ${TICKETS - 2} passed`, find.region("Summary"));
  assert.equal(await desktop.text(`${find.region("Summary")}//strong[@class="overruled"]`), `${LABELS - 1 - passed}`);
}

const ELEMENT = "const element = (xpath) => document.evaluate(xpath, document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue;";

function hasFocus(desktop, xpath) {
  return desktop.run(`${ELEMENT} return document.activeElement === element(arguments[0])`, xpath);
}

/** What is scrolled away, cut off or covered is not what lies at its own top and bottom edges. */
async function assertInSight(desktop, xpaths) {
  const script = `${ELEMENT} return arguments[0].filter((xpath) => {
    const { x, width, top, bottom } = element(xpath).getBoundingClientRect();
    return [top + 2, bottom - 2].some((y) => !element(xpath).contains(document.elementFromPoint(x + width / 2, y)));
  })`;
  assert.deepEqual(await desktop.run(script, xpaths), []);
}
