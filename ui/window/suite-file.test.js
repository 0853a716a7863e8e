import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { find, KEYS, until } from "./desktop.js";
import { placeSuite, scratchProfile } from "./steps.js";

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
