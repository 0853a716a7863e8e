// Photographs the latest run in REHEARSAL_HOME, for the docs: node screenshot.js OUT.png [ROW]
import { Desktop, find } from "./desktop.js";
import { goTo } from "./steps.js";

const [path, row = "1"] = process.argv.slice(2);
const home = process.env.REHEARSAL_HOME;
if (!path || !home) throw new Error("usage: REHEARSAL_HOME=FOLDER node screenshot.js OUT.png [ROW]");

const desktop = await Desktop.launch(home);
try {
  await goTo(desktop, "Review");
  await desktop.click(`${find.region("Runs")}//button`);
  await desktop.click(`//*[@role="option"][@aria-posinset=${Number(row)}]`);
  await desktop.see(await desktop.text('//*[@aria-selected="true"]//strong'), find.region("Transcript"));
  await desktop.screenshot(path);
} finally {
  await desktop.close();
}
