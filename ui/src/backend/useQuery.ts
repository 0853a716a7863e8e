import { useCallback, useEffect, useRef, useState } from "react";
import { onEvent } from "./bridge";
import { asFailure, attempt, type Failure } from "./failure";
import type { AppEvent } from "./types";

/** In milliseconds. After a slower fetch there is a rest as long, so that a busy large run cannot take a whole core. */
const SLOW = 100;
const LONGEST_REST = 1000;

export interface Query<T> {
  /** While a new key loads, this is still the last key's data, so that screens do not flicker. */
  data: T | undefined;
  failure: Failure | undefined;
  /** Whether `data` or `failure` belongs to the present key. */
  current: boolean;
  reload: () => void;
}

/**
 * Fetches, and fetches again when `key` changes, when `isChangedBy` an event, and when the window
 * regains focus. One fetch runs at a time, however fast events come.
 */
export function useQuery<T>(key: unknown[], fetch: () => Promise<T>, isChangedBy?: (event: AppEvent) => boolean): Query<T> {
  const identity = JSON.stringify(key);
  const [result, setResult] = useState<{ identity?: string; data?: T; failure?: Failure }>({});
  const latest = useRef({ fetch, isChangedBy });
  const refetch = useRef<() => void>(undefined);
  useEffect(() => {
    latest.current = { fetch, isChangedBy };
  });
  useEffect(() => {
    let [wanted, fetching, stale] = [true, false, false];
    const load = async () => {
      fetching = true;
      while (stale && wanted) {
        stale = false;
        const began = performance.now();
        const outcome = await attempt(latest.current.fetch).then((data) => ({ data }), (error: unknown) => ({ failure: asFailure(error) }));
        if (wanted) setResult({ identity, ...outcome });
        const took = performance.now() - began;
        if (stale && took > SLOW) await new Promise((done) => setTimeout(done, Math.min(took, LONGEST_REST)));
      }
      fetching = false;
    };
    const refresh = () => {
      stale = true;
      if (!fetching) void load();
    };
    refetch.current = refresh;
    const stopListening = onEvent((event) => {
      if (latest.current.isChangedBy?.(event)) refresh();
    });
    window.addEventListener("focus", refresh);
    refresh();
    return () => {
      wanted = false;
      stopListening();
      window.removeEventListener("focus", refresh);
    };
  }, [identity]);
  const reload = useCallback(() => refetch.current?.(), []);
  const current = result.identity === identity;
  return { data: result.data, failure: current ? result.failure : undefined, current, reload };
}

export const changesRuns = (event: AppEvent) => event.kind === "runs_changed" || event.kind === "run_changed";
export const changesModels = (event: AppEvent) => event.kind === "models_changed";
export const changesRun = (run: string) => (event: AppEvent) =>
  event.kind === "runs_changed" || (event.kind === "run_changed" && event.run === run);
export const changesLive = (run: string) => (event: AppEvent) =>
  changesRun(run)(event) || (event.kind === "live_changed" && event.run === run);
