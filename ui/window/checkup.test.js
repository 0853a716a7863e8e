import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { find } from "./desktop.js";
import { goTo, scratchProfile } from "./steps.js";

test("the checkup names the cure for a damaged database and settings, and leaves both alone", async (t) => {
  const { home, launch } = scratchProfile(t);
  const files = ["rehearsal.db", "settings.json"].map((name) => join(home, name));
  const damaged = "not what it should be ".repeat(50);
  for (const file of files) writeFileSync(file, damaged);
  const desktop = await launch();
  await goTo(desktop, "Settings");
  await desktop.press("Check", find.region("Checkup"));
  await desktop.see("rehearsal.db is damaged", find.region("Checkup"));
  await desktop.see("settings.json is damaged", find.region("Checkup"));
  for (const file of files) assert.equal(readFileSync(file, "utf8"), damaged);
});
