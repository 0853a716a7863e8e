// Times the real window on a large data folder. docs/benchmarks.md gives the method. It exits 1 if a target is missed.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { caseName, COMMONEST_WORD, dataFolder, hugeAt } from "./data.js";
import { installProbe } from "./probe.js";
import { mebibytes, processesUnder, startOf } from "./processes.js";

const USAGE = "usage: bench/window/run COMMAND_LINE DESKTOP [--data FOLDER] [--size 100000] [--runs 100]";
const READY_MS = 2000;
const TRANSCRIPT_MS = 100;
const FRAME_GAP_MS = 100;
/** How much higher memory may peak in the second pass through the list than in the first. */
const MOST_GROWTH = 1.1;

const LAUNCHES = 5;
const STEPS = 20;
const LEGS = 5;
/** The window holds this many rows at a time, so a pass in such strides fetches them all. */
const STRIDE = 180;
const MODEL = "smollm2-135m";
const SUITE = `
name: Stories
target: { model: "local:${MODEL}", max_tokens: 100 }
trials: 1000
cases:
  - input: Tell me a long story.
    checks: [regex: "."]
`;

const options = { data: { type: "string" }, size: { type: "string", default: "100000" }, runs: { type: "string", default: "100" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [size, runs] = [Number(values.size), Number(values.runs)];
if (positionals.length !== 2 || !(size >= 1000 && runs >= 0)) {
  console.error(`${USAGE}\nThe size is 1000 or more.`);
  process.exit(2);
}
const commandLine = resolve(positionals[0]);
// The driver reads this as it loads.
process.env.REHEARSAL_DESKTOP = resolve(positionals[1]);
const { Desktop, find, until } = await import("../window/desktop.js");
const { goTo, startRun } = await import("../window/steps.js");

const RUN = `${find.region("Runs")}/li[last()]/button`;
const row = (number) => `//*[@role="option"][.//strong[.="${caseName(number)}"]]`;
const transcript = (number) => `${find.region("Transcript")}[.//h2[.="${caseName(number)}"]]`;
const missed = [];

const scratch = mkdtempSync(join(tmpdir(), "rehearsal-bench-"));
try {
  execFileSync(commandLine, ["models", "pull", MODEL], { env: { ...process.env, REHEARSAL_HOME: scratch }, stdio: ["ignore", "ignore", "inherit"] });
  const home = profile(1);
  await timeLaunches(home, "one run");
  await withWindow(home, async (desktop) => {
    await desktop.click(RUN);
    await timeReading(desktop);
    await timeScrolling(desktop);
    await timeOtherViews(desktop);
    await timeBesideModel(desktop);
  });
  if (runs > 1) await timeLaunches(profile(runs), `${runs} runs`);
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
console.log(missed.length > 0 ? `\nMissed: ${missed.join("; ")}` : "\nEvery target is met.");
process.exitCode = missed.length > 0 ? 1 : 0;

/** A copy of the data, so that labels and runs leave the kept folder as it was. */
function profile(runs) {
  const home = join(scratch, `copy-${runs}`);
  cpSync(dataFolder(commandLine, resolve(values.data ?? scratch), size, runs), home, { recursive: true });
  writeFileSync(join(home, "suite.yaml"), SUITE);
  writeFileSync(join(home, "settings.json"), JSON.stringify({ reviewer: "Bench", recent_suites: [join(home, "suite.yaml")] }));
  execFileSync("sync", ["--file-system", home]);
  return home;
}

async function timeLaunches(home, shape) {
  heading(`${size.toLocaleString("en-GB")} conversations in ${shape}`);
  const [ready, opened] = [[], []];
  // The app opens on the screen where it was left, and Review is the one that needs the most of the data.
  await withWindow(home, async (desktop) => {
    await goTo(desktop, "Review");
    await job(desktop, "whenShown", RUN);
  });
  for (let launch = 0; launch < LAUNCHES; launch++) {
    await withWindow(home, async (desktop) => {
      ready.push((await job(desktop, "whenShown", RUN)) - startOf(processesUnder(desktop.pid)[0]));
      opened.push(await job(desktop, "untilShown", find.region("Transcript"), () => desktop.click(RUN)));
    });
  }
  report("Launch, until the runs show with their rates", ready, READY_MS);
  report("Opening a run, to its first transcript", opened);
}

async function timeReading(desktop) {
  heading("Key press to the next transcript");
  report("At the top of the list", await steps(desktop, 0), TRANSCRIPT_MS);

  const [huge, onto, past] = [hugeAt(size), [], []];
  await open(desktop, huge - 1);
  for (let round = 0; round < STEPS / 4; round++) {
    onto.push(await step(desktop, "j", huge));
    await desktop.see("Show all 5,0", find.region("Transcript"));
    past.push(await step(desktop, "j", huge + 1));
    onto.push(await step(desktop, "k", huge));
    past.push(await step(desktop, "k", huge - 1));
  }
  report("Onto the 5 MB reply", onto, TRANSCRIPT_MS);
  report("Past it", past, TRANSCRIPT_MS);
}

async function timeScrolling(desktop) {
  const [jumps, deep, passes] = [[], [], [[], []]];
  const memory = () => mebibytes(processesUnder(desktop.pid));
  const before = memory();
  const leg = Math.floor(size / LEGS);
  for (const samples of passes) {
    for (let first = 0; first + leg <= size; first += leg) {
      const stops = Array.from({ length: Math.ceil(leg / STRIDE) }, (_, stride) => first + stride * STRIDE);
      jumps.push(...(await job(desktop, "scroll", stops.map((number) => [number, row(number)]))));
      deep.push(...(await steps(desktop, first + leg - STEPS - 1)));
      samples.push(memory());
    }
  }
  report("Throughout the list", deep, TRANSCRIPT_MS);
  heading("Scrolling through the whole list, twice");
  report(`A jump of ${STRIDE} rows, until they show`, jumps);
  console.log(`  PSS in MiB: ${Math.round(before)} before; ${passes.map((samples) => samples.map(Math.round).join(", ")).join("; then ")}`);
  if (Math.max(...passes[1]) > MOST_GROWTH * Math.max(...passes[0])) missed.push("level memory");
}

async function timeOtherViews(desktop) {
  heading("Work on the whole run");
  const once = async (name, xpath, act) => report(name, [await job(desktop, "untilShown", xpath, act)]);
  const overrule = () => desktop.press("Fail", find.region("Your label"));
  const overruled = (count) => `${find.region("Summary")}//button[normalize-space()="${count} overruled"]`;
  await open(desktop, 0);
  await once("A label, until the rate follows", overruled(1), overrule);
  await step(desktop, "j", 1);
  await overrule();
  report("The next transcript meanwhile", await stepsFrom(desktop, 1, STEPS / 4), TRANSCRIPT_MS);
  await job(desktop, "whenShown", overruled(2));

  await once("Only the failures", transcript(0), () => desktop.keys("f"));
  await once("Results", find.region("By case"), () => desktop.keys("r"));
  await once("Compare", find.region("Compare"), () => desktop.keys("d"));
  await once("Judges", find.region("Judges"), () => desktop.keys("c"));
  await once("Beginning to label", `${find.region("Transcript")}//li`, () => desktop.keys("b"));
  await goTo(desktop, "Search");
  await once("A search for the commonest word", find.region("Transcript"), () => desktop.type("Words to find", COMMONEST_WORD));
}

async function timeBesideModel(desktop) {
  heading(`While ${MODEL} writes`);
  await startRun(desktop, "Stories");
  await desktop.see("100%", find.region("Summary"));
  const workerMs = () => processesUnder(desktop.pid).filter(({ words }) => words.includes("worker")).reduce((sum, { cpuMs }) => sum + cpuMs, 0);
  const [began, usedBefore] = [performance.now(), workerMs()];
  report("Between frames, watching its run", await frameGaps(desktop, () => sleep(10_000)), FRAME_GAP_MS);

  await goTo(desktop, "Review");
  await open(desktop, 0);
  const reading = async () => report("Key press to the next transcript", await stepsFrom(desktop, 0, 2 * STEPS), TRANSCRIPT_MS);
  report("Between frames meanwhile", await frameGaps(desktop, reading), FRAME_GAP_MS);
  console.log(`  The model kept ${((workerMs() - usedBefore) / (performance.now() - began)).toFixed(1)} cores busy.`);
  // There is no such button unless the model was at work throughout.
  await goTo(desktop, "Run");
  await desktop.press("Stop");
}

async function withWindow(home, use) {
  const desktop = await Desktop.launch(home);
  try {
    await until("the page", () => desktop.run("return document.getElementById('root') !== null"));
    await desktop.run(`(${installProbe})()`);
    await use(desktop);
  } catch (error) {
    console.error(`The window says:\n${await desktop.text("//body").catch(() => "nothing")}`);
    throw error;
  } finally {
    await desktop.close();
  }
}

/** Starts one of the probe's jobs, does what it waits for, and gives its result. */
async function job(desktop, name, argument, act) {
  await desktop.run("probe.start(...arguments)", name, argument);
  await act?.();
  const { value, error } = await until(`${name} ${typeof argument === "string" ? argument : ""}`, () => desktop.run("return probe.result"));
  if (error) throw new Error(error);
  return value;
}

async function open(desktop, number) {
  await job(desktop, "whenShown", find.region("Transcript"));
  await job(desktop, "scroll", [[number, row(number)]]);
  await desktop.click(row(number));
  await job(desktop, "whenShown", transcript(number));
}

async function steps(desktop, first) {
  await open(desktop, first);
  return stepsFrom(desktop, first, STEPS);
}

async function stepsFrom(desktop, first, count) {
  const times = [];
  for (let number = first + 1; number <= first + count; number++) times.push(await step(desktop, "j", number));
  return times;
}

function step(desktop, key, number) {
  return job(desktop, "untilShown", transcript(number), () => desktop.keys(key));
}

async function frameGaps(desktop, during) {
  await desktop.run("probe.watchFrames()");
  await during();
  return desktop.run("return probe.takeFrameGaps()");
}

function heading(title) {
  console.log(`\n${title.padEnd(48)}${["median", "95%", "worst", "count"].map((name) => name.padStart(9)).join("")}`);
}

/** A target holds for the 95th percentile, which of fewer than 20 is the worst. */
function report(name, times, target = Infinity) {
  const sorted = times.toSorted((a, b) => a - b);
  const [median, most, worst] = [0.5, 0.95, 1].map((share) => sorted[Math.ceil(share * sorted.length) - 1]);
  const figures = [median, most, worst].map((time) => `${Math.round(time)} ms`);
  console.log(`  ${name.padEnd(46)}${[...figures, String(times.length)].map((figure) => figure.padStart(9)).join("")}`);
  if (!(most <= target)) missed.push(`${name}, within ${target} ms`);
}
