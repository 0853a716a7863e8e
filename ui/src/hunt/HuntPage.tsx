import { ArrowLeft, ListPlus, Square, Trash2 } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { AddedCases, HuntStage, HuntStatus, HuntView, RunId } from "../backend/types";
import { useAction } from "../backend/useAction";
import { useQuery } from "../backend/useQuery";
import { preparations } from "../models/preparations";
import { go, openSuite, place } from "../navigation";
import { Button, IconButton, Segments } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Fold } from "../parts/Fold";
import { Notice } from "../parts/Notice";
import { Loaded, Spinner } from "../parts/Placeholder";
import { PreparationProgress, Progress } from "../parts/Progress";
import { AutomaticBackups } from "../settings/Housekeeping";
import { useStore } from "../store";
import { count, moment } from "../wording";
import { changesHunt, Conversations } from "./Conversations";
import { Finds } from "./Finds";
import { Tried } from "./Tried";

export const STATUSES: Record<HuntStatus, string> = { running: "Running", finished: "Finished", stopped: "Stopped", interrupted: "Interrupted" };
const STAGES: Record<HuntStage, string> = { preparing: "Getting the models and the topics ready", searching: "Searching", cutting: "Cutting the finds short" };
const VIEWS = [["finds", "Finds"], ["tried", "What was tried"], ["conversations", "Conversations"]] as const;

/** A hunt, live or stored. */
export function HuntPage({ id }: { id: RunId }) {
  const query = useQuery([id], () => call("hunt", { hunt: id }), changesHunt(id));
  const [chosen, setChosen] = useState<(typeof VIEWS)[number][0]>();
  const [deleting, setDeleting] = useState(false);
  const [added, setAdded] = useState<AddedCases>();
  const stop = useAction(() => call("stop_hunt", { hunt: id }));
  const save = useAction(async (finds: number[]) => {
    // The editor may hold this very suite, with work that is not saved yet.
    const open = place.state.suite?.path === query.data?.path ? place.state.suite : undefined;
    await open?.flush();
    setAdded(await call("save_finds", { hunt: id, finds, to: null }));
    await open?.reload();
  });
  const edit = useAction(openSuite);
  const hunt = query.data;
  const isRunning = hunt?.status === "running";
  const view = chosen ?? (hunt?.finds.length === 0 && !isRunning ? "tried" : "finds");
  const failure = stop.failure ?? save.failure ?? edit.failure;
  return (
    <div className="screen">
      <header className="screen-header">
        <IconButton icon={ArrowLeft} label="All hunts" onClick={() => go.hunt(undefined)} />
        <h1 className="grow clip"><bdi>{hunt?.name ?? "Hunt"}</bdi></h1>
        {hunt && <Segments label="View" options={VIEWS} value={view} onChange={setChosen} />}
        {isRunning && <Button icon={Square} disabled={stop.busy} onClick={() => stop.start()}>Stop</Button>}
        {hunt?.conclusion === "failed" && !isRunning && <Button kind="primary" icon={ListPlus} disabled={save.busy} onClick={() => save.start([])}>Save as cases</Button>}
        {hunt && !isRunning && <IconButton icon={Trash2} label="Delete this hunt" onClick={() => setDeleting(true)} />}
      </header>
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      {added && (
        <Notice tone="success" actions={<Button onClick={() => edit.start(added.suite.path)}>Open the suite</Button>}>
          {[...(added.names.length > 0 ? [`Added ${count(added.names.length, "case")} to ${added.suite.path}.`] : []), ...added.notes].join("\n")}
        </Notice>
      )}
      <Loaded query={query} what="the hunt">
        {(hunt) => (
          <>
            <Status hunt={hunt} />
            {view === "finds" && <Finds hunt={hunt} onSave={isRunning ? undefined : (find) => save.start([find])} />}
            {view === "tried" && <Tried hunt={hunt} />}
            {view === "conversations" && <Conversations id={id} />}
            {deleting && (
              <FormDialog title="Delete this hunt?" verb="Delete" destructive onSubmit={() => call("delete_hunt", { hunt: id }).then(() => go.hunt(undefined))} onClose={() => setDeleting(false)}>
                <p>The hunt from {moment(hunt.started_at)} is deleted for good, with its finds and conversations. Cases that you saved stay.</p>
                <AutomaticBackups />
              </FormDialog>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

function Status({ hunt: { status, stage, stop_reason, summary, budget, counts, errors, warnings } }: { hunt: HuntView }) {
  const { progress } = useStore(preparations);
  return (
    <section className="hunt-status" aria-label="Summary">
      {status === "running" && (
        <>
          <div className="row">
            <Spinner />
            <strong className="grow">{STAGES[stage]}</strong>
            <span className="faint figures">{budget.conversations === null ? `For ${count(budget.minutes ?? 0, "minute")}` : `${counts.searched} of ${budget.conversations}`}</span>
          </div>
          {budget.conversations !== null && <Progress label="Conversations" done={counts.searched} total={budget.conversations} />}
          {stage === "preparing" && progress.map((preparation) => <PreparationProgress key={preparation.model} preparation={preparation} />)}
        </>
      )}
      <p>{summary}</p>
      {stop_reason !== null && <Notice tone="warning">The hunt ended early: {stop_reason}</Notice>}
      {status === "interrupted" && <Notice tone="warning">The hunt was interrupted. What it had found is kept.</Notice>}
      {errors.length > 0 && <Fold title="What broke" about={errors[0]}>{errors.map((error) => <Notice key={error} tone="danger">{error}</Notice>)}</Fold>}
      {warnings.length > 0 && <Fold title={count(warnings.length, "warning")} about={warnings[0]}>{warnings.map((warning) => <Notice key={warning} tone="warning">{warning}</Notice>)}</Fold>}
    </section>
  );
}
