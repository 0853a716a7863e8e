import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { find } from "./desktop.js";
import { placeSuite, scratchProfile, startRun } from "./steps.js";

const SUITE = `
name: Stories
target: { model: "local:smollm2-135m", max_tokens: 40 }
trials: 200
concurrency: 1
cases:
  - input: Tell me a story.
    checks: [regex: "."]
`;

test("a worker that dies leaves the window up and the finished conversations stored", async (t) => {
  const { home, launch } = scratchProfile(t);
  placeSuite(home, SUITE);
  const desktop = await launch();
  await startRun(desktop, "Stories");
  // The first use of the model on a machine downloads it.
  await desktop.see("100%", find.region("Summary"), 20 * 60_000);

  const workers = workersUnder(desktop.pid);
  assert.notEqual(workers.length, 0);
  for (const pid of workers) process.kill(pid, "SIGKILL");

  await desktop.see("Paused, with");
  await desktop.see("memory");
  await desktop.see("100%", find.region("Summary"));
  await desktop.press("Resume");
  await desktop.see("The chatbot is writing");
  await desktop.press("Stop");
  await desktop.see("Stopped by the user.");
});

/** The inference workers among a process's descendants. */
function workersUnder(root) {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,args="], { encoding: "utf8" });
  const processes = table.trim().split("\n").map((line) => line.trim().split(/\s+/));
  const descendants = (pid) => processes.filter(([, parent]) => parent === pid).flatMap((child) => [child, ...descendants(child[0])]);
  return descendants(String(root)).filter(([, , ...words]) => words.includes("worker")).map(([pid]) => Number(pid));
}
