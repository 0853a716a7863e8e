import { Scale, Tags } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { Advice, Comparison as Figures, ConversationId, JudgeComparison, RunId } from "../backend/types";
import { changesRun, useQuery } from "../backend/useQuery";
import { checkTitle } from "../checks";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Loaded, Placeholder } from "../parts/Placeholder";
import { Agreements } from "../results/Judges";
import { Store, useStore } from "../store";
import { Calibration } from "./Calibration";
import { Disagreements } from "./Disagreements";
import { Efforts } from "./Efforts";
import { ExportTable } from "./ExportTable";
import { JudgePairs, ReviewerPairs } from "./Pairs";

const FIRST_DISAGREEMENTS = 20;
const TONES = { replace: "success", keep: "warning", neither: "warning", undecided: "info", nothing_to_compare: "info" } as const;

/** The criterion in view, which is kept while the reader opens a disagreement. */
const chosen = new Store<{ run?: RunId; criterion?: string }>({});

interface Actions {
  onOpen: (conversation: ConversationId) => void;
  /** Neither is offered while the run is running. */
  onLabel?: () => void;
  onJudge?: () => void;
}

/** A run's judges side by side, against people and each other. */
export function Comparison({ run, ...actions }: { run: RunId } & Actions) {
  const [most, setMost] = useState(FIRST_DISAGREEMENTS);
  const query = useQuery([run, most], () => call("compare_judges", { run, most_disagreements: most }), changesRun(run));
  return (
    <Loaded query={query} what="the comparison">
      {(all) =>
        all.overall.judges.length === 0
          ? <Placeholder icon={Scale} title="No judge has graded this run" actions={actions.onJudge && <Button onClick={actions.onJudge}>Judge it</Button>}>Judges are compared here once they have graded the same conversations.</Placeholder>
          : <Criteria run={run} all={all} onMore={() => setMost(most * 5)} {...actions} />}
    </Loaded>
  );
}

function Criteria({ run, all: { overall, only_check, criteria, minor_criteria }, onMore, ...actions }: { run: RunId; all: JudgeComparison; onMore: () => void } & Actions) {
  const choice = useStore(chosen);
  const key = ({ kind, check }: { kind: string; check: string }) => `${kind} ${check}`;
  const criterion = criteria.find((it) => choice.run === run && key(it) === choice.criterion);
  const figures: Figures = criterion ?? overall;
  const several = criteria.length + minor_criteria > 1;
  return (
    <div className="scroll" role="region" aria-label="Judges" tabIndex={0} data-arrows-scroll>
      <div className="page wide comparison">
        <div className="stack">
          <div className="row">
            {several && (
              <select className="input" aria-label="Criterion" value={criterion ? key(criterion) : ""} onChange={(event) => chosen.update({ run, criterion: event.target.value })}>
                <option value="">All criteria together</option>
                {criteria.map((it) => <option key={key(it)} value={key(it)}>{checkTitle(it)}</option>)}
              </select>
            )}
            <span className="soft grow clip" title={only_check}>
              <bdi>{only_check}</bdi>
              {minor_criteria > 0 && `${minor_criteria.toLocaleString("en-GB")} of them have too few conversations to be shown apart.`}
            </span>
            <ExportTable run={run} />
          </div>
          <Conclusion advice={figures.advice} hasLabels={figures.agreement.some(({ n }) => n > 0)} {...actions} />
        </div>
        <Agreements title="Agreement with people" agreements={figures.agreement} leftOut={figures.left_out} />
        {figures.agreement.filter(({ n, learnt_from }) => n === 0 && learnt_from > 0).map(({ judge }) => (
          <Notice key={judge}>{judge} learnt from all of these labels, so none can measure it. Label more, or have the judges grade other labelled conversations with Judge a file, in the list of runs.</Notice>
        ))}
        <JudgePairs pairs={figures.pairs} />
        <Efforts judges={figures.judges} />
        <Calibration curves={figures.calibration} />
        {figures.reviewers && <ReviewerPairs reviewers={figures.reviewers} />}
        <Disagreements figures={figures} nameCheck={several && !criterion} onOpen={actions.onOpen} onMore={onMore} />
      </div>
    </div>
  );
}

function Conclusion({ advice: { kind, sentence }, hasLabels, onLabel, onJudge }: { advice: Advice; hasLabels: boolean } & Actions) {
  const actions = (
    <>
      {onLabel && (kind === "undecided" || !hasLabels) && <Button icon={Tags} onClick={onLabel}>Label a sample</Button>}
      {onJudge && (kind === "nothing_to_compare" || kind === "neither") && <Button icon={Scale} onClick={onJudge}>Add a judge</Button>}
    </>
  );
  return <Notice tone={TONES[kind]} actions={actions}>{sentence}</Notice>;
}
