// Steps that several journeys share.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Desktop, find } from "./desktop.js";

/** A scratch data folder and a way to open the app on it. The test's end closes and removes all. */
export function scratchProfile(t, env = {}) {
  const home = mkdtempSync(join(tmpdir(), "rehearsal-window-"));
  const opened = [];
  t.after(async () => {
    for (const desktop of opened) await desktop.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  const launch = async () => {
    opened.push(await Desktop.launch(home, env));
    return opened.at(-1);
  };
  return { home, launch };
}

/** Writes a suite and puts it on the list of recent ones, as opening the file would. */
export function placeSuite(home, text) {
  const path = join(home, "suite.yaml");
  mkdirSync(home, { recursive: true });
  writeFileSync(path, text);
  writeFileSync(join(home, "settings.json"), JSON.stringify({ recent_suites: [path] }));
  return path;
}

export function assertNowhere(home, secret) {
  for (const file of readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())) {
    assert.ok(!readFileSync(join(file.parentPath, file.name)).includes(secret), `${file.name} holds the key`);
  }
}

export function goTo(desktop, screen) {
  return desktop.press(screen, find.region("Screens"));
}

export async function startRun(desktop, suiteName) {
  await goTo(desktop, "Run");
  await desktop.press(suiteName);
  await desktop.press("Start");
}
