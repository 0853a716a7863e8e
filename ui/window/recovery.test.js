import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { COMMAND_LINE, find, until } from "./desktop.js";
import { goTo, scratchProfile } from "./steps.js";

const conversation = (words) => JSON.stringify({ messages: [{ role: "user", content: words }, { role: "assistant", content: `You said ${words}` }] });

test("damage found at the start or later is recovered from without a restart", async (t) => {
  const { home, launch } = scratchProfile(t);
  const [log, database] = [join(home, "shop.jsonl"), join(home, "rehearsal.db")];
  writeFileSync(log, ["spoilt", "intact"].map(conversation).join("\n"));
  execFileSync(COMMAND_LINE, ["import", log], { env: { ...process.env, REHEARSAL_HOME: home }, stdio: "ignore" });
  const damaged = readFileSync(database);
  damaged.write("\0", damaged.indexOf("You said spoilt"));
  writeFileSync(database, damaged);
  writeFileSync(join(home, "settings.json"), '{"offline": tr');

  const desktop = await launch();
  await desktop.press("Salvage", find.region("The settings are damaged"));
  await desktop.see("Offline", find.region("Screens"));
  await desktop.press("Not now");

  await goTo(desktop, "Review");
  await desktop.press("shop.jsonl");
  await desktop.press("Recover");
  await desktop.press("Salvage");
  await desktop.see("Salvaged 1 run with 1 conversation");
  await desktop.press("Continue");
  await desktop.press("shop.jsonl");
  await desktop.see("You said intact");
  assert.ok(readFileSync(join(home, "rehearsal.damaged-1.db")).includes("\0ou said spoilt"));
});

test("a database that does not open can be started afresh", async (t) => {
  const { home, launch } = scratchProfile(t);
  writeFileSync(join(home, "rehearsal.db"), "not a database");
  const desktop = await launch();
  await desktop.press("Start afresh");
  await desktop.press("Start afresh", find.dialog);
  await desktop.press("Continue");
  await goTo(desktop, "Settings");
  await desktop.see("0 runs", find.region("Your data"));
  assert.equal(readFileSync(join(home, "rehearsal.damaged-1.db"), "utf8"), "not a database");

  await desktop.press("Delete damaged files");
  await desktop.press("Delete", find.dialog);
  await until("the damaged file to go", () => !existsSync(join(home, "rehearsal.damaged-1.db")));
});
