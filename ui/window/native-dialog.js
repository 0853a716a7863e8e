// Answers GTK's own file dialogs, which WebDriver cannot see, by typing into them with xdotool.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { until } from "./desktop.js";

/** GTK ignores Return until it has looked the path up. */
const RETURN_AGAIN_MS = 1500;

/** Gives `path` to the dialog whose title is `title`, whether it opens a file or a folder or saves. */
export async function answerDialog(title, path) {
  const dialog = await until(`the dialog "${title}"`, () => findDialog(title));
  // With no window manager, nothing else gives it the keyboard.
  await xdotool("windowfocus", "--sync", dialog);
  // While it shows its recent files, it takes no folder.
  await xdotool("key", "alt+Home", "ctrl+l", "ctrl+a");
  // Completion would garble the path, so it is typed before a mark that no file's name has.
  await xdotool("key", "asterisk", "Home");
  await xdotool("type", "--delay", "20", "--", path);
  await xdotool("key", "Delete");
  const isGone = async () => !(await findDialog(title));
  await until(`the dialog "${title}" to take ${path}`, async () => {
    if (await isGone()) return true;
    await xdotool("key", "Return");
    return until("it to close", isGone, RETURN_AGAIN_MS);
  });
}

async function findDialog(title) {
  const pattern = `^${title.replace(/[^\w ]/gu, ".+")}$`;
  // Its exit code is 1 when nothing matches, but also, with a complaint, when any window closes during the search.
  const found = await xdotool("search", "--onlyvisible", "--name", pattern).catch((error) => (error.code === 1 && !error.stderr ? "" : Promise.reject(error)));
  return found.split("\n")[0];
}

export async function xdotool(...words) {
  return (await promisify(execFile)("xdotool", words)).stdout;
}
