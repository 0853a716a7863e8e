import { call } from "../backend/bridge";
import type { Appearance, Remembered } from "../backend/types";
import { place, SCREEN_NAMES } from "../navigation";
import { Store } from "../store";
import { SuiteDraft } from "../suites/draft";

export const FORGOTTEN: Remembered = { screen: null, suite: null, appearance: "system", exact_text: false, panes: {} };

/** How the window is arranged. Every change is kept in the data folder, for the next launch. */
export const remembered = new Store(FORGOTTEN);

export const APPEARANCES = [["system", "System"], ["light", "Light"], ["dark", "Dark"]] as const satisfies [Appearance, string][];

/** Puts the window back as it was left, as far as that can be done. Called once, before anything is shown. */
export async function recall() {
  remembered.update(await call("recall").catch(() => FORGOTTEN));
  followAppearance();
  const { screen, suite } = remembered.state;
  // A suite that has gone leaves the list of suites in its place.
  const file = suite === null ? undefined : await call("open_suite", { path: suite }).catch(() => undefined);
  place.update({ screen: SCREEN_NAMES.find((name) => name === screen) ?? "suites", suite: file && new SuiteDraft(file) });
  remembered.subscribe(saveSoon);
  adoptExactText();
  place.subscribe(() => {
    const [screen, suite] = [place.state.screen, place.state.suite?.path ?? null];
    if (screen !== remembered.state.screen || suite !== remembered.state.suite) remembered.update({ screen, suite });
  });
}

/** Where an earlier release kept this one choice: in the webview's own storage. */
const EXACT_TEXT_KEY = "exact-replies";

function adoptExactText() {
  if (localStorage.getItem(EXACT_TEXT_KEY) === "true") remembered.update({ exact_text: true });
  localStorage.removeItem(EXACT_TEXT_KEY);
}

function followAppearance() {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const { appearance } = remembered.state;
    const theme = appearance !== "system" ? appearance : systemIsDark.matches ? "dark" : "light";
    const root = document.documentElement;
    if (root.dataset.theme !== theme) root.dataset.theme = theme;
  };
  systemIsDark.addEventListener("change", apply);
  remembered.subscribe(apply);
  apply();
}

let saving: Promise<unknown> = Promise.resolve();
let isQueued = false;

/** One save runs at a time, however fast a pane is dragged. */
function saveSoon() {
  if (isQueued) return;
  isQueued = true;
  saving = saving.then(() => {
    isQueued = false;
    // A folder that cannot be written costs only this convenience, and anything that matters will say so itself.
    return call("remember", { state: remembered.state }).catch(() => undefined);
  });
}

export function whenRemembered(): Promise<unknown> {
  return saving;
}
