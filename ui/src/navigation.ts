import { call } from "./backend/bridge";
import type { RunId, Search, SuiteFile } from "./backend/types";
import { Store } from "./store";
import { SuiteDraft } from "./suites/draft";

export const SCREEN_NAMES = ["suites", "chat", "run", "review", "hunt", "search", "models", "settings"] as const;
export type Screen = (typeof SCREEN_NAMES)[number];

/** Some suites to run, perhaps only one case, or those that failed in an earlier run. */
export interface Planned {
  paths: string[];
  onlyCase?: string;
  failuresOf?: RunId;
}

/** Each screen keeps its place while another is shown. */
interface Place {
  screen: Screen;
  suite: SuiteDraft | undefined;
  /** What the Run screen shows: the forecast for some suites, or the run that came of it. */
  run: Planned | { id: RunId } | undefined;
  reviewed: RunId | undefined;
  search: Search;
  /** What the Hunt screen shows: the budget and forecast for a suite, or a hunt. */
  hunt?: { path: string } | { id: RunId };
  /** The path of the suite whose chatbot the Chat screen talks to. */
  chatWith: string | undefined;
}

export const START: Place = { screen: "suites", suite: undefined, run: undefined, reviewed: undefined, search: {}, chatWith: undefined };
export const place = new Store(START);

export const go = {
  screen: (screen: Screen) => place.update({ screen }),
  suite: (file: SuiteFile | undefined) => place.update({ screen: "suites", suite: file && new SuiteDraft(file) }),
  chat: (chatWith: string | undefined) => place.update({ screen: "chat", chatWith }),
  run: (run: Place["run"]) => place.update({ screen: "run", run }),
  hunt: (hunt: Place["hunt"]) => place.update({ screen: "hunt", hunt }),
  review: (reviewed: RunId | undefined) => place.update({ screen: "review", reviewed }),
};

/** Shows the suite at `path`. An open suite whose work cannot be saved stays open instead, and says why. */
export async function openSuite(path: string) {
  const open = place.state.suite;
  if (open && (open.path === path || !(await open.flush()))) go.screen("suites");
  else go.suite(await call("open_suite", { path }));
}

/** Goes back to the present screen's list, from something that it cannot show. */
export function leaveScreen() {
  const { screen, suite } = place.state;
  place.update({ ...START, hunt: undefined, screen, suite: screen === "suites" ? undefined : suite });
}

/** Leaves no screen pointing at a run that was deleted. */
export function forgetRun(id: RunId) {
  const { run, reviewed } = place.state;
  if (run && "id" in run && run.id === id) place.update({ run: undefined });
  if (reviewed === id) place.update({ reviewed: undefined });
  if (place.state.search.run === id) place.update({ search: { ...place.state.search, run: undefined } });
}

/** The same, once any run may have gone. */
export function forgetRuns() {
  const { run, reviewed, search } = place.state;
  place.update({ hunt: undefined });
  for (const id of [run && "id" in run ? run.id : undefined, reviewed, search.run]) if (id) forgetRun(id);
}
