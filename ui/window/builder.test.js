// Rearranging a suite in the form, undoing it, and trying one case.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { find, KEYS, until } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { placeSuite, scratchProfile } from "./steps.js";

test("cases move with their comments, changes are undone exactly, and one case is tried", async (t) => {
  const server = await scriptedServer({ bot: () => "Nine to five." });
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  const top = `name:   'Shop' # ours\ntarget: { model: openai:bot, base_url: "${server.url}" }\ncases:\n`;
  const hours = "  # Asked daily\n  - name: hours\n    input: When?\n    checks: [{ contains: Nine }]\n";
  const days = "  - { name: days, input: 'Which days?', checks: [{ contains: Monday }] } # rare\n";
  const path = placeSuite(home, top + hours + days);
  const holds = (text) => until(text, () => readFileSync(path, "utf8") === text);
  const desktop = await launch();

  await desktop.press("Shop");
  await desktop.press("hours");
  await desktop.keys(KEYS.alt, KEYS.down);
  await holds(top + days + hours);
  await desktop.press("Duplicate the case days");
  await holds(top + days + days.replace("days", "days copy") + hours);
  await desktop.type("Suite name", " front");
  await desktop.see("Shop front", "//h1");
  for (let step = 0; step < 3; step += 1) await desktop.keys(KEYS.control, "z");
  await holds(top + hours + days);
  assert.equal(await desktop.run("return document.activeElement.value"), "Shop");
  await desktop.press("Redo");
  await holds(top + days + hours);

  await desktop.press("Try the case hours");
  await desktop.press("Start");
  await desktop.see("1 of 1 passed", find.region("Summary"));
});
