// What Linux says of the app's processes.
import { readdirSync, readFileSync } from "node:fs";

/** The unit of the times in /proc, on every architecture that the app is built for. */
const TICK_MS = 10;

/** The descendants of a process, each before its own. */
export function processesUnder(root) {
  const all = readdirSync("/proc").filter((name) => /^\d+$/.test(name)).flatMap(describe);
  const under = (pid) => all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...under(child.pid)]);
  return under(root);
}

/** As a time of day. */
export function startOf({ startedMs }) {
  return Date.now() - (parseFloat(readFileSync("/proc/uptime", "utf8")) * 1000 - startedMs);
}

/** The proportional set size, in which shared pages count once. */
export function mebibytes(processes) {
  const kibibytes = ({ pid }) => Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]);
  return processes.reduce((sum, one) => sum + kibibytes(one), 0) / 1024;
}

function describe(name) {
  try {
    const stat = readFileSync(`/proc/${name}/stat`, "utf8");
    // These begin with the third field of proc_pid_stat(5).
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const field = (number) => Number(fields[number - 3]);
    const words = readFileSync(`/proc/${name}/cmdline`, "utf8").split("\0");
    return fields[0] === "Z" ? [] : [{ pid: Number(name), parent: field(4), cpuMs: (field(14) + field(15)) * TICK_MS, startedMs: field(22) * TICK_MS, words }];
  } catch {
    // It ended meanwhile.
    return [];
  }
}
