import { useEffect, useState } from "react";
import { call, onShellEvent } from "../backend/bridge";
import type { Job } from "../backend/types";
import { place } from "../navigation";
import { FormDialog } from "../parts/Dialog";
import { useShortcuts } from "../shortcuts";
import { whenRemembered } from "./remembered";

interface Stakes {
  jobs: Job["kind"][];
  /** Why the open suite could not be saved. */
  unsaved: string | undefined;
}

const FATES: Record<Job["kind"], string> = {
  run: "A run is in progress. Quitting pauses it: the finished conversations are kept, and you can resume it later.",
  hunt: "A hunt is in progress. Quitting stops it, and keeps what it has found.",
  teaching: "A judge is being taught. Quitting stops that, and keeps what it has read for the next time.",
  drafting: "A draft is being written. Quitting discards it.",
  generating: "Personas or challenges are being generated. Quitting discards them.",
  learning: "Rehearsal is learning from logs. Quitting discards what it has learnt.",
  importing: "An import is in progress. Quitting stops it, and stores none of it.",
};

/** Saves what is waiting, and quits unless that would cost something. */
async function quitOrAsk(ask: (stakes: Stakes) => void) {
  const { suite } = place.state;
  const isSaved = (await suite?.flush()) ?? true;
  await whenRemembered();
  const jobs = [...new Set((await call("jobs_at_stake")).map(({ kind }) => kind))];
  if (isSaved && jobs.length === 0) await call("quit");
  else ask({ jobs, unsaved: isSaved ? undefined : (suite?.state.saveFailure?.message ?? "") });
}

/** Stands between every way of closing the window and its closing. */
export function Closing() {
  const [stakes, setStakes] = useState<Stakes>();
  useShortcuts({ quit: () => void quitOrAsk(setStakes) });
  useEffect(() => {
    // A request that came while the page was loading went unheard, and must not count as a hang at the next one.
    void call("jobs_at_stake");
    return onShellEvent(({ kind }) => kind === "closing" && void quitOrAsk(setStakes));
  }, []);
  return stakes && (
    <FormDialog title="Quit Rehearsal?" verb={stakes.unsaved === undefined ? "Stop and quit" : "Quit without saving"} destructive onSubmit={() => call("quit")} onClose={() => setStakes(undefined)}>
      {stakes.jobs.map((kind) => <p key={kind}>{FATES[kind]}</p>)}
      {stakes.unsaved !== undefined && <p>Your changes to the open suite could not be saved, and would be lost. Cancel, and the Suites screen offers to save them as a copy.</p>}
      {stakes.unsaved && <p className="soft prose">{stakes.unsaved}</p>}
    </FormDialog>
  );
}
