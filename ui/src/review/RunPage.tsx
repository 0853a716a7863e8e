import { ArrowLeft, Download, Drama, Hourglass, Scale, SearchX, SlidersHorizontal, Tags, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call } from "../backend/bridge";
import type { ConversationId, Filter, LabelItem, OutcomeFilter, Rescoring, RunId, RunView } from "../backend/types";
import { changesRun, useQuery } from "../backend/useQuery";
import { SideBySide } from "../branching/SideBySide";
import { BaselineLine } from "../changes/BaselineLine";
import { Changes } from "../changes/Changes";
import { VariantsLine } from "../changes/Variants";
import { Comparison } from "../comparison/Comparison";
import { TrustLine } from "../comparison/Trust";
import { Labelling } from "../labels/Labelling";
import { LearnLine } from "../learning/LearnDialog";
import { go } from "../navigation";
import { Button, IconButton, Segments } from "../parts/Button";
import { Loaded, Placeholder } from "../parts/Placeholder";
import { Splitter } from "../parts/Splitter";
import { Realism } from "../realism/Realism";
import { isSimulated } from "../realism/runs";
import { Ledger } from "../results/Ledger";
import { Results } from "../results/Results";
import { useRunControls } from "../run/RunControls";
import { useShortcuts } from "../shortcuts";
import { TeachButton, TeachDialog } from "../teaching/TeachDialog";
import { Themes } from "../themes/Themes";
import { elapsed, moment } from "../wording";
import { ConversationList } from "./ConversationList";
import { ConversationPanes } from "./ConversationPanes";
import { ExportDialog } from "./ExportDialog";
import { JudgeDialog } from "./JudgeDialog";
import { RescoreBar } from "./RescoreBar";
import { finishedCount, RunSummary, StatusTag } from "./RunSummary";
import { useConversationRows } from "./useConversationRows";

const VIEWS = [["conversations", "Conversations"], ["themes", "Themes"], ["results", "Results"], ["changes", "Compare"], ["judges", "Judges"], ["ledger", "Ledger"]] as const;
const BRANCH_VIEWS = [["branch", "Side by side"], ["conversations", "Conversation"], ["ledger", "Ledger"]] as const;
type View = (typeof VIEWS | typeof BRANCH_VIEWS)[number][0] | "realism";

interface Back {
  label: string;
  go: () => void;
}

interface RunActions {
  label: () => void;
  judge: (isFirst: boolean, criteria?: string[]) => void;
  teachButton: ReactNode;
}

/** One run, whether it is still going or long finished. */
export function RunPage({ id, back }: { id: RunId; back: Back }) {
  const [labelling, setLabelling] = useState<{ suggested?: LabelItem[] }>();
  const [teaching, setTeaching] = useState(false);
  const [judging, setJudging] = useState<{ taught?: string; isFirst?: boolean; criteria?: string[] }>();
  const teachButton = <TeachButton run={id} onClick={() => setTeaching(true)} />;
  const judgeWith = (taught: string) => {
    setLabelling(undefined);
    setJudging({ taught });
  };
  return (
    <>
      {labelling
        // The run is not even fetched while its reader labels blind.
        ? <div className="screen"><Labelling run={id} suggested={labelling.suggested} actions={teachButton} onClose={() => setLabelling(undefined)} /></div>
        : <RunDetails id={id} back={back} actions={{ label: () => setLabelling({}), judge: (isFirst, criteria) => setJudging({ isFirst, criteria }), teachButton }} />}
      {teaching && <TeachDialog run={id} onLabel={(suggested) => setLabelling(suggested ? { suggested } : labelling ?? {})} onJudge={judgeWith} onClose={() => setTeaching(false)} />}
      {judging && <JudgeDialog source={id} {...judging} onClose={() => setJudging(undefined)} />}
    </>
  );
}

function RunDetails({ id, back, actions }: { id: RunId; back: Back; actions: RunActions }) {
  const run = useQuery([id], () => call("run", { run: id }), changesRun(id));
  useShortcuts({ history: () => go.review(undefined) });
  return (
    <div className="screen">
      {!run.data && <header className="screen-header"><IconButton icon={ArrowLeft} label={back.label} onClick={back.go} /></header>}
      <Loaded query={run} what="the run">{(view) => <LoadedRun run={view} reload={run.reload} back={back} actions={actions} />}</Loaded>
    </div>
  );
}

function LoadedRun({ run, reload, back, actions }: { run: RunView; reload: () => void; back: Back; actions: RunActions }) {
  const [filter, setFilter] = useState<Filter>({});
  const rows = useConversationRows(run.id, filter);
  const controls = useRunControls(run, reload);
  const isBranch = run.suites[0]?.branch !== undefined;
  const [view, setView] = useState<View>(isBranch ? "branch" : "conversations");
  const showsList = view === "conversations";
  const toggle = (other: View) => setView(view === other ? "conversations" : other);
  const [exporting, setExporting] = useState(false);
  const [rescoring, setRescoring] = useState<Rescoring>();
  const list = (filter: Filter, open?: ConversationId) => {
    setFilter(filter);
    if (open) rows.open(filter, open);
    setView("conversations");
  };
  const only = (outcome: OutcomeFilter | undefined) => list({ ...(showsList ? filter : {}), outcome });
  useShortcuts({
    next: () => rows.select(rows.selectedIndex + 1),
    previous: () => rows.select(rows.selectedIndex - 1),
    onlyFailed: () => only("fail"),
    onlyPassed: () => only("pass"),
    onlyErrors: () => only("error"),
    showAll: () => list({}),
    results: () => toggle("results"),
    changes: () => toggle("changes"),
    judges: () => toggle("judges"),
    ledger: () => toggle("ledger"),
    label: () => run.status !== "running" && actions.label(),
  });
  const isOnlyLabelled = run.criteria !== undefined && run.trust === undefined;
  const isUnjudged = run.summary.errors === 0 && (run.summary.pass_rate === null || isOnlyLabelled);
  const judge = () => actions.judge(isUnjudged, isUnjudged ? run.criteria : undefined);
  const atRest = run.status === "running" ? {} : { onLabel: actions.label, onJudge: judge };
  const took = run.status === "finished" && run.ended_at && elapsed(run.started_at, run.ended_at);
  const facts = [moment(run.started_at), took && `took ${took}`, `run ${run.id}`].filter(Boolean).join(" · ");
  return (
    <>
      <header className="screen-header run-header">
        <IconButton icon={ArrowLeft} label={back.label} onClick={back.go} />
        <h1 className="clip"><bdi>{run.name}</bdi></h1>
        <StatusTag run={run} />
        <span className="faint grow clip" title={facts}>{facts}</span>
        {controls.buttons}
        {run.status !== "running" && <Button icon={Download} onClick={() => setExporting(true)}>Export</Button>}
      </header>
      {!isBranch && (
        <RunSummary run={run} outcome={filter.outcome} onOutcome={only}>
          {isSimulated(run) && <Button icon={Drama} aria-pressed={view === "realism"} onClick={() => toggle("realism")}>Realism</Button>}
        </RunSummary>
      )}
      {!isBranch && <TrustLine trust={run.trust} onLabel={atRest.onLabel} />}
      <div className="run-views row wrap">
        <Segments<View> label="View" options={isBranch ? BRANCH_VIEWS : VIEWS} value={view} onChange={setView} />
        <div className="grow" />
        {run.status !== "running" && (
          <>
            <Button icon={Tags} onClick={actions.label}>Label</Button>
            {!isBranch && actions.teachButton}
            <Button icon={Scale} onClick={judge}>{isUnjudged ? "Judge" : "Judge again"}</Button>
            <IconButton icon={SlidersHorizontal} label="Rescore" aria-expanded={rescoring !== undefined} onClick={() => setRescoring(rescoring ? undefined : {})} />
          </>
        )}
      </div>
      {view !== "changes" && <VariantsLine run={run} onOpen={() => setView("changes")} />}
      {view !== "changes" && <BaselineLine run={run} onOpen={() => setView("changes")} />}
      <LearnLine run={run} />
      {controls.status}
      {rescoring && <RescoreBar run={run} rescoring={rescoring} onChange={setRescoring} onClose={() => setRescoring(undefined)} />}
      {exporting && <ExportDialog run={run} onClose={() => setExporting(false)} />}
      {view === "results" && <Results run={run} onList={list} />}
      {view === "themes" && <Themes run={run} onOpen={(id) => list({ outcome: "fail" }, id)} />}
      {view === "branch" && <SideBySide run={run} />}
      {view === "changes" && <Changes run={run} />}
      {view === "judges" && <Comparison run={run.id} onOpen={(id) => list({}, id)} {...atRest} />}
      {view === "realism" && <Realism run={run} />}
      {view === "ledger" && <Ledger run={run.id} />}
      <div className="review-panes" hidden={!showsList}>
        <div className="pane">
          <div className="pane-header">
            <input
              className="input"
              type="search"
              dir="auto"
              aria-label="Filter conversations"
              placeholder="Find words, a case or a persona"
              value={filter.words ?? ""}
              onChange={(event) => setFilter({ ...filter, words: event.target.value || undefined })}
              onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
            />
          </div>
          <Narrowing filter={filter} onClear={() => setFilter({ outcome: filter.outcome, words: filter.words })} />
          <ConversationList rows={rows} suites={run.suites} />
        </div>
        <Splitter pane="conversations" />
        {!showsList ? null : rows.selectedId
          ? <ConversationPanes run={run.id} id={rows.selectedId} rescoring={rescoring} onDeleted={rows.keepPlace} />
          : <Loaded query={rows.page} what="the conversations">{() => rows.total === 0 && <NoConversations run={run} onShowAll={() => setFilter({})} />}</Loaded>}
        <Splitter pane="verdicts" />
      </div>
    </>
  );
}

/** Says which slice of the results the list is showing. */
function Narrowing({ filter, onClear }: { filter: Filter; onClear: () => void }) {
  const { archetype, persona_id, persona, augmenter, principle, suite_index } = filter;
  const parts = [filter.case, archetype, persona_id, persona, augmenter && `augmenter ${augmenter}`, principle && `broke “${principle}”`];
  const slice = parts.filter(Boolean).join(" · ") || (suite_index !== undefined && `suite ${suite_index + 1}`);
  return slice && (
    <div className="narrowing row">
      <span className="clip grow" title={slice}>Only <bdi>{slice}</bdi></span>
      <IconButton icon={X} label="Show the whole run" onClick={onClear} />
    </div>
  );
}

function NoConversations({ run, onShowAll }: { run: RunView; onShowAll: () => void }) {
  if (finishedCount(run.summary) > 0) {
    return <Placeholder icon={SearchX} title="No conversation matches" actions={<Button onClick={onShowAll}>Show all</Button>} />;
  }
  if (run.status !== "running") return <Placeholder icon={Hourglass} title="No conversation was finished">Resume the run to carry on.</Placeholder>;
  return <Placeholder icon={Hourglass} title="Getting ready">Conversations appear here as soon as the models are ready.</Placeholder>;
}
