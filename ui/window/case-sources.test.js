import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { find } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { placeSuite, scratchProfile, startRun } from "./steps.js";

test("a spreadsheet's rows are run, and one of their conversations becomes a case", async (t) => {
  const server = await scriptedServer({ bot: () => "Nine to five." });
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  const path = placeSuite(home, `name: Shop\ntarget: { model: openai:bot, base_url: "${server.url}" }\ncases_from: questions.csv # from sales\n`);
  const rows = "Question;Question 2;Contains\nHello;When do you open?;Monday\n";
  writeFileSync(join(home, "questions.csv"), `${rows}a;b;c;d\n`);
  const desktop = await launch();

  await desktop.press("Shop");
  await desktop.see("questions.csv, row 3: this row has more cells", find.region("Cases from a file"));
  writeFileSync(join(home, "questions.csv"), rows);
  await startRun(desktop, "Shop");
  await desktop.see("0 of 1 passed", find.region("Summary"));

  await desktop.press("Make a case");
  await desktop.see("contains: Monday", find.dialog);
  await desktop.press("Add the case");
  await desktop.see("Added “When do you open?”", find.dialog);
  assert.match(readFileSync(path, "utf8"), /# from sales.*history:.*Nine to five.*input: When do you open\?/s);
  await desktop.press("Open the suite");
  await desktop.see("history, then 1 message", find.region("Cases"));
});
