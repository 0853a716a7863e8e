import { ListRestart, Pencil, Play, RotateCcw, Square, X } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { Caps, Resumption, RunView } from "../backend/types";
import { useAction } from "../backend/useAction";
import { membersOf } from "../models/judges";
import { changesRun, useQuery } from "../backend/useQuery";
import { preparations } from "../models/preparations";
import { go, openSuite } from "../navigation";
import { Button, IconButton } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { Unloaded } from "../parts/Placeholder";
import { PreparationProgress, Progress } from "../parts/Progress";
import { DeleteDialog } from "../review/DeleteDialog";
import { finishedCount } from "../review/RunSummary";
import { useStore } from "../store";
import { count } from "../wording";
import { NO_CAPS, useCaps } from "./Caps";
import { ConsentDialog } from "./Consent";
import { forgetWait, waits } from "./waits";

/** A run's buttons for the header, and what it has to say about its progress beneath. */
export function useRunControls(run: RunView, reload: () => void) {
  const [notes, setNotes] = useState<string[]>([]);
  const [dismissed, setDismissed] = useState<string[]>([]);
  const act = useAction((work: () => Promise<unknown>) => work().then(reload));
  const stop = () => act.start(() => call("stop_run", { run: run.id }).then(forgetWait));
  const [asking, setAsking] = useState<{ resumption: Resumption; consent: string[] }>();
  const carryOn = async (resumption: Resumption, agreed: string[]) => setNotes(await call("resume_run", { run: run.id, resumption, agreed }));
  const resume = async (retry_errors: boolean, caps = NO_CAPS) => {
    const resumption = { retry_errors, caps };
    const consent = await call("resume_consent", { run: run.id, resumption });
    if (consent.length > 0) setAsking({ resumption, consent });
    else await carryOn(resumption, []);
  };
  const { errors, failed } = run.summary;
  const canRetry = run.status !== "running" && errors > 0;
  const paths = [...new Set(run.suites.map((suite) => suite.path))];
  const canRunAgain = paths.length > 0 && run.suites.every((suite) => suite.target !== "recorded" && !suite.branch);
  const canRunFailures = canRunAgain && run.status === "finished" && failed > 0;
  const editable = canRunAgain && paths.length === 1 ? paths[0] : undefined;
  const isHalted = run.status === "paused" || run.status === "interrupted";
  return {
    buttons: (
      <>
        {run.status === "running" && <Button icon={Square} disabled={act.busy} onClick={stop}>Stop</Button>}
        {canRetry && <Button kind="quiet" icon={RotateCcw} title="Tries again what ended in an error, within this run" disabled={act.busy} onClick={() => act.start(() => resume(true))}>Retry errors</Button>}
        {canRunFailures && <Button kind="quiet" icon={ListRestart} title="Plays the cases that failed, as a new run" onClick={() => go.run({ paths, failuresOf: run.id })}>Run the failures again</Button>}
        {run.status !== "running" && editable && <Button icon={Pencil} onClick={() => act.start(() => openSuite(editable))}>Edit the suite</Button>}
        {run.status !== "running" && canRunAgain && <Button icon={RotateCcw} onClick={() => go.run({ paths })}>Run again</Button>}
      </>
    ),
    status: (
      <div className="run-status">
        {run.status === "running" && <Running run={run} />}
        {isHalted && <Halted run={run} busy={act.busy} onResume={(caps) => act.start(() => resume(false, caps))} />}
        {asking && <ConsentDialog consent={asking.consent} onAgree={() => act.start(() => carryOn(asking.resumption, asking.consent))} onClose={() => setAsking(undefined)} />}
        {act.failure && <Notice tone="danger">{act.failure.message}</Notice>}
        {[...notes, ...run.warnings].filter((note) => !dismissed.includes(note)).map((note) => (
          <Notice key={note} tone="warning" actions={<IconButton icon={X} label="Hide this note" onClick={() => setDismissed([...dismissed, note])} />}>{note}</Notice>
        ))}
      </div>
    ),
  };
}

function Halted({ run, busy, onResume }: { run: RunView; busy: boolean; onResume: (caps: Caps) => void }) {
  const ledger = useQuery([run.id], () => call("ledger", { run: run.id }), changesRun(run.id));
  const caps = ledger.data?.caps;
  const [task, setTask] = useState<"cap" | "discard">();
  const close = () => setTask(undefined);
  const isCapped = caps && (caps.max_calls !== null || caps.max_cost !== null);
  return (
    <>
      <Notice
        tone="warning"
        title={`${run.status === "paused" ? "Paused" : "Interrupted"}, with ${count(conversationsLeft(run), "conversation")} to go`}
        actions={
          <>
            <Button kind="quiet" onClick={() => setTask("discard")}>Discard</Button>
            <Button disabled={!caps || busy} onClick={() => setTask("cap")}>Resume with a new cap</Button>
            <Button kind="primary" icon={Play} disabled={busy} onClick={() => onResume(NO_CAPS)}>Resume</Button>
          </>
        }
      >
        {sentence(run.pause_reason ?? "The program that was running it ended")} Finished conversations are kept.
        {isCapped && " Resume lifts a cap that was reached."} <Unloaded query={ledger} what="its caps" />
      </Notice>
      {task === "cap" && caps && <CapsDialog first={caps} onResume={onResume} onClose={close} />}
      {task === "discard" && <DeleteDialog run={run} onClose={close} />}
    </>
  );
}

function CapsDialog({ first, onResume, onClose }: { first: Caps; onResume: (caps: Caps) => void; onClose: () => void }) {
  const { caps, fields } = useCaps(first);
  return (
    <FormDialog title="Resume with a new cap" verb="Resume" incomplete={!caps} onSubmit={() => Promise.resolve(caps && onResume(caps))} onClose={onClose}>
      <p className="soft">A cap is for the whole run, so what it has used so far counts towards it.</p>
      {fields}
    </FormDialog>
  );
}

/** While a run is judged again, its conversations are finished but not all of their verdicts are. */
function conversationsLeft(run: RunView): number {
  return run.awaiting_judgment || run.planned - finishedCount(run.summary);
}

function Running({ run }: { run: RunView }) {
  const { progress } = useStore(preparations);
  const { longest: waiting } = useStore(waits);
  const models = run.suites.flatMap(({ target, simulator, judge, generator }) => [target, ...[simulator, ...(judge ? membersOf(judge) : []), generator].map((spec) => `local:${spec?.name}`)]);
  const preparing = progress.find(({ model }) => models.includes(`local:${model}`));
  if (preparing) return <PreparationProgress preparation={preparing} />;
  const done = run.planned - conversationsLeft(run);
  return (
    <div className="stack tight">
      <div className="row faint">
        <span className={waiting ? "grow clip waiting" : "grow clip"}>{waiting ? `Waiting ${Math.ceil(waiting.seconds)} s before trying ${waiting.host} again: ${waiting.reason}` : run.awaiting_judgment > 0 ? "Judging" : "Running"}</span>
        <span className="figures">{done.toLocaleString("en-GB")} of {count(run.planned, "conversation")}</span>
      </div>
      <Progress label="Conversations finished" done={done} total={run.planned} />
    </div>
  );
}

/** Capitalises a plain first word, but not a name such as `local:smollm3-3b`. */
function sentence(reason: string): string {
  const capitalised = reason.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return /[.?!]$/.test(reason) ? capitalised : `${capitalised}.`;
}
