import { onEvent } from "../backend/bridge";
import type { AppEvent } from "../backend/types";
import { Store } from "../store";

type Wait = Extract<AppEvent, { kind: "waiting" }>;

/**
 * Of the servers that are being given time before a retry, the one that is waited for longest.
 * A wait is announced once, often before its run is on screen, so it lives here.
 */
export const waits = new Store<{ longest?: Wait }>({});

let end = { at: 0, timer: 0 };

/** A wait ends with the run that was stopped during it. */
export function forgetWait() {
  window.clearTimeout(end.timer);
  end = { at: 0, timer: 0 };
  waits.update({ longest: undefined });
}

onEvent((event) => {
  if (event.kind !== "waiting") return;
  const at = Date.now() + event.seconds * 1000;
  if (at < end.at) return;
  window.clearTimeout(end.timer);
  end = { at, timer: window.setTimeout(forgetWait, event.seconds * 1000 + 500) };
  waits.update({ longest: event });
});
