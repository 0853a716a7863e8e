// Steps that several journeys share.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { COMMAND_LINE, Desktop, find } from "./desktop.js";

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

/** Saves what the window shows, if REHEARSAL_SCREENSHOTS names a folder. */
export async function photograph(desktop, name) {
  if (process.env.REHEARSAL_SCREENSHOTS) await desktop.screenshot(join(process.env.REHEARSAL_SCREENSHOTS, `${name}.png`));
}

/** A folder of the user's own, apart from the app's data. */
export function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "rehearsal-files-"));
  t.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Runs the command line with `home` as its data folder. A failure is a result too, with its `code`. */
export function commandLine(home, words, { cwd, env } = {}) {
  return new Promise((done) => {
    execFile(COMMAND_LINE, words, { cwd, env: { ...process.env, REHEARSAL_HOME: home, ...env } }, (error, stdout, stderr) => done({ code: error ? error.code : 0, stdout, stderr }));
  });
}

/** Saves a connection to one model of a scripted server, whose key is in the environment's `variable`. */
export async function addConnection(desktop, url, variable, model) {
  await goTo(desktop, "Models");
  // The local models move the button when they arrive.
  for (const text of ["smollm2-135m", "of memory, "]) await desktop.see(text);
  await desktop.press("Add a connection");
  await desktop.type("Base URL", url);
  await desktop.press("Use a variable");
  await desktop.type("Variable name", variable);
  await desktop.type("Model", model, find.dialog);
  await desktop.press("Save");
  await desktop.see(`openai:${model}`, find.region("Hosted connections"));
}
