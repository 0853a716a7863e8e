import { Play, RotateCcw, Square } from "lucide-react";
import { useEffect, useState } from "react";
import { call, onEvent } from "../backend/bridge";
import type { AppEvent, RunView } from "../backend/types";
import { useAction } from "../backend/useAction";
import { preparations } from "../models/preparations";
import { go } from "../navigation";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { PreparationProgress, Progress } from "../parts/Progress";
import { finishedCount } from "../review/RunSummary";
import { useStore } from "../store";
import { count } from "../wording";

/** A run's buttons for the header, and what it has to say about its progress beneath. */
export function useRunControls(run: RunView, reload: () => void) {
  const [notes, setNotes] = useState<string[]>([]);
  const act = useAction((work: () => Promise<unknown>) => work().then(reload));
  const stop = () => act.start(() => call("stop_run", { run: run.id }));
  const resume = () => act.start(() => call("resume_run", { run: run.id }).then(setNotes));
  const paths = run.suites.map((suite) => suite.path);
  const canRunAgain = paths.length > 0 && run.suites.every((suite) => suite.target !== "recorded");
  const left = count(conversationsLeft(run), "conversation");
  const isHalted = run.status === "paused" || run.status === "interrupted";
  return {
    buttons: (
      <>
        {run.status === "running" && <Button icon={Square} disabled={act.busy} onClick={stop}>Stop</Button>}
        {run.status !== "running" && canRunAgain && <Button icon={RotateCcw} onClick={() => go.run({ paths })}>Run again</Button>}
      </>
    ),
    status: (
      <div className="run-status">
        {run.status === "running" && <Running run={run} />}
        {isHalted && (
          <Notice
            tone="warning"
            title={`${run.status === "paused" ? "Paused" : "Interrupted"}, with ${left} to go`}
            actions={<Button kind="primary" icon={Play} disabled={act.busy} onClick={resume}>Resume</Button>}
          >
            {sentence(run.pause_reason ?? "The program that was running it ended")} Finished conversations are kept.
          </Notice>
        )}
        {act.failure && <Notice tone="danger">{act.failure.message}</Notice>}
        {[...notes, ...run.warnings].map((note) => <Notice key={note} tone="warning">{note}</Notice>)}
      </div>
    ),
  };
}

/** While a run is judged again, its conversations are finished but not all of their verdicts are. */
function conversationsLeft(run: RunView): number {
  return run.awaiting_judgment || run.planned - finishedCount(run.summary);
}

function Running({ run }: { run: RunView }) {
  const { progress } = useStore(preparations);
  const waiting = useWaiting();
  const models = run.suites.flatMap(({ target, simulator, judge, generator }) => [target, ...[simulator, judge, generator].map((spec) => `local:${spec?.name}`)]);
  const preparing = progress.find(({ model }) => models.includes(`local:${model}`));
  if (preparing) return <PreparationProgress preparation={preparing} />;
  const done = run.planned - conversationsLeft(run);
  return (
    <div className="stack tight">
      <div className="row faint">
        <span className="grow clip">{waiting ? `Waiting ${Math.ceil(waiting.seconds)} s before trying ${waiting.host} again: ${waiting.reason}` : run.awaiting_judgment > 0 ? "Judging" : "Running"}</span>
        <span className="figures">{done.toLocaleString("en-GB")} of {count(run.planned, "conversation")}</span>
      </div>
      <Progress label="Conversations finished" done={done} total={run.planned} />
    </div>
  );
}

/** The server that is being given time before a retry, for as long as that lasts. */
function useWaiting() {
  const [waiting, setWaiting] = useState<Extract<AppEvent, { kind: "waiting" }>>();
  useEffect(() => onEvent((event) => event.kind === "waiting" && setWaiting(event)), []);
  useEffect(() => {
    if (!waiting) return;
    const timer = window.setTimeout(() => setWaiting(undefined), waiting.seconds * 1000 + 500);
    return () => window.clearTimeout(timer);
  }, [waiting]);
  return waiting;
}

/** Capitalises a plain first word, but not a name such as `local:smollm3-3b`. */
function sentence(reason: string): string {
  const capitalised = reason.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return /[.?!]$/.test(reason) ? capitalised : `${capitalised}.`;
}
