import { ArrowLeft, Hourglass, SearchX } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { Filter, OutcomeFilter, RunId, RunView } from "../backend/types";
import { changesRun, useQuery } from "../backend/useQuery";
import { go } from "../navigation";
import { Button, IconButton } from "../parts/Button";
import { Loaded, Placeholder } from "../parts/Placeholder";
import { useRunControls } from "../run/RunControls";
import { useShortcuts } from "../shortcuts";
import { elapsed, moment } from "../wording";
import { ConversationList } from "./ConversationList";
import { ConversationPanes } from "./ConversationPanes";
import { finishedCount, RunSummary, StatusTag } from "./RunSummary";
import { useConversationRows } from "./useConversationRows";

interface Back {
  label: string;
  go: () => void;
}

/** One run, whether it is still going or long finished. */
export function RunPage({ id, back }: { id: RunId; back: Back }) {
  const run = useQuery([id], () => call("run", { run: id }), changesRun(id));
  useShortcuts({ history: () => go.review(undefined) });
  return (
    <div className="screen">
      {!run.data && <header className="screen-header"><IconButton icon={ArrowLeft} label={back.label} onClick={back.go} /></header>}
      <Loaded query={run} what="the run">{(view) => <LoadedRun run={view} reload={run.reload} back={back} />}</Loaded>
    </div>
  );
}

function LoadedRun({ run, reload, back }: { run: RunView; reload: () => void; back: Back }) {
  const [filter, setFilter] = useState<Filter>({});
  const rows = useConversationRows(run.id, filter);
  const controls = useRunControls(run, reload);
  const only = (outcome: OutcomeFilter | undefined) => setFilter({ ...filter, outcome });
  useShortcuts({
    next: () => rows.select(rows.selectedIndex + 1),
    previous: () => rows.select(rows.selectedIndex - 1),
    onlyFailed: () => only("fail"),
    onlyPassed: () => only("pass"),
    onlyErrors: () => only("error"),
    showAll: () => setFilter({}),
  });
  const took = run.status === "finished" && run.ended_at && elapsed(run.started_at, run.ended_at);
  return (
    <>
      <header className="screen-header">
        <IconButton icon={ArrowLeft} label={back.label} onClick={back.go} />
        <h1 className="clip"><bdi>{run.name}</bdi></h1>
        <StatusTag run={run} />
        <span className="faint grow clip run-facts">{[moment(run.started_at), took && `took ${took}`, `run ${run.id}`].filter(Boolean).join(" · ")}</span>
        {controls.buttons}
      </header>
      <RunSummary run={run} outcome={filter.outcome} onOutcome={only} />
      {controls.status}
      <div className="review-panes">
        <div className="pane">
          <div className="pane-header">
            <input
              className="input"
              type="search"
              dir="auto"
              aria-label="Filter conversations"
              placeholder="Find a case or persona"
              value={filter.text ?? ""}
              onChange={(event) => setFilter({ ...filter, text: event.target.value || undefined })}
              onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
            />
          </div>
          <ConversationList rows={rows} showTrial={run.suites.some((suite) => suite.trials > 1)} />
        </div>
        {rows.selectedId
          ? <ConversationPanes run={run.id} id={rows.selectedId} />
          : <Loaded query={rows.page} what="the conversations">{() => rows.total === 0 && <NoConversations run={run} onShowAll={() => setFilter({})} />}</Loaded>}
      </div>
    </>
  );
}

function NoConversations({ run, onShowAll }: { run: RunView; onShowAll: () => void }) {
  if (finishedCount(run.summary) > 0) {
    return <Placeholder icon={SearchX} title="No conversation matches" actions={<Button onClick={onShowAll}>Show all</Button>} />;
  }
  if (run.status !== "running") return <Placeholder icon={Hourglass} title="No conversation was finished">Resume the run to carry on.</Placeholder>;
  return <Placeholder icon={Hourglass} title="Getting ready">Conversations appear here as soon as the models are ready.</Placeholder>;
}
