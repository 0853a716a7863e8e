// A desktop session of a test's own: a display with a window manager and, if asked for, a message bus.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { until } from "./desktop.js";
import { scratchFolder } from "./steps.js";

/** It offers no services, so nothing takes a notification. */
const busConfig = (folder) => `<busconfig><type>session</type><listen>unix:path=${join(folder, "bus")}</listen>
  <policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>`;

export async function desktopSession(t, { withBus = false } = {}) {
  const folder = scratchFolder(t);
  // Unless a bus is started there, the address leads nowhere.
  const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(folder, "bus")}`, NO_AT_BRIDGE: "1" };
  const start = (program, words, more = {}) => {
    const child = spawn(program, words, { env: { ...process.env, ...env, ...more }, stdio: ["ignore", "pipe", "ignore"] });
    t.after(() => child.kill());
    return child;
  };
  const firstLine = async (child) => String((await once(child.stdout, "data"))[0]).trim();
  const run = async (program, ...words) => (await promisify(execFile)(program, words.map(String), { env: { ...process.env, ...env } })).stdout.trim();

  env.DISPLAY = `:${await firstLine(start("Xvfb", ["-displayfd", "1", "-noreset", "-screen", "0", "1440x900x24"]))}`;
  start("openbox", ["--sm-disable"], { XDG_CONFIG_HOME: folder, XDG_CACHE_HOME: folder });
  await until("the window manager", () => run("wmctrl", "-m"));

  let notifications = "";
  if (withBus) {
    writeFileSync(join(folder, "bus.conf"), busConfig(folder));
    await firstLine(start("dbus-daemon", [`--config-file=${join(folder, "bus.conf")}`, "--print-address"]));
    const monitor = start("dbus-monitor", ["--session", "interface=org.freedesktop.Notifications,member=Notify"]);
    await firstLine(monitor);
    monitor.stdout.on("data", (text) => (notifications += text));
  }

  /** The ids of the app's open windows. */
  const windows = async () => (await run("wmctrl", "-l").catch(() => "")).split("\n").filter((line) => line.endsWith(" Rehearsal")).map((line) => Number.parseInt(line, 16));
  const window = () => until("the window", async () => (await windows())[0]);
  return {
    env,
    start,
    run,
    windows,
    window,
    /** What was sent with each notification. */
    notifications: () => notifications.split("member=Notify").slice(1),
    /** Real key presses, which pass the menus on their way to the page, as WebDriver's do not. */
    keys: (...keys) => run("xdotool", "key", "--delay", 150, ...keys),
    /** As the title bar's button does. */
    closeWindow: () => run("wmctrl", "-Fc", "Rehearsal"),
    whenClosed: () => until("the window to close", async () => (await windows()).length === 0),
    isFocused: async () => Number(await run("xdotool", "getactivewindow").catch(() => "")) === (await window()),
    geometry: async () => (await run("wmctrl", "-lG")).split(/\s+/).slice(2, 6).map(Number),
  };
}
