import { ArrowLeftRight, GitCompareArrows, Pin } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { RunReference, RunView, SuiteHistory } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesRuns, useQuery } from "../backend/useQuery";
import { Button, IconButton } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Loaded, Placeholder } from "../parts/Placeholder";
import { Flips, Skipped } from "./Flips";
import { History } from "./History";
import { PlanChanges } from "./PlanChanges";
import { SideChoice } from "./SideChoice";
import { ShiftCard } from "./Shift";
import { Variants } from "./Variants";

const MOST_RUNS = 30;

type Sides = [before: RunReference | undefined, after: RunReference];

/** Whether a change helped: a run against its variants, its baseline or any other run. */
export function Changes({ run }: { run: RunView }) {
  const histories = useQuery([run.id], () => call("history", { run: run.id, most_runs: MOST_RUNS }), changesRuns);
  const [chosen, setChosen] = useState<Sides>();
  return (
    <Loaded query={histories} what="the suite’s history">
      {(histories) => {
        const [before, after] = chosen ?? likelySides(run, histories);
        const baselines = histories.flatMap(({ points }) => points).filter(({ pinned }) => pinned).map((point) => point.run);
        const against = (variant: string | null) => setChosen([originalOf(run), { source: run.id, variant }]);
        return (
          <div className="scroll" role="region" aria-label="Compare" tabIndex={0} data-arrows-scroll>
            <div className="page wide">
              <Variants run={run} onOpen={against} />
              <div className="sides">
                <SideChoice label="Before" run={run} value={before} baselines={baselines} onChange={(side) => setChosen([side, after])} />
                <IconButton icon={ArrowLeftRight} label="Swap before and after" disabled={!before} onClick={() => before && setChosen([after, before])} />
                <SideChoice label="After" run={run} value={after} baselines={baselines} onChange={(side) => setChosen([before, side])} />
              </div>
              {before
                ? <Compared key={JSON.stringify([before, after])} before={before} after={after} />
                : <FirstRun run={run} isPinned={baselines.includes(run.id)} />}
              {histories.map((history) => <History key={history.path + history.suite} history={history} run={run.id} onCompare={(side) => setChosen([side, after])} />)}
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}

function FirstRun({ run, isPinned }: { run: RunView; isPinned: boolean }) {
  const pin = useAction(() => call("pin_baseline", { run: { source: run.id, variant: null } }));
  if (isPinned) return <Placeholder icon={Pin} title="This run is the baseline">Change the chatbot and run the suite again. That run will be compared with this one.</Placeholder>;
  const actions = run.status === "finished" && <Button kind="primary" icon={Pin} disabled={pin.busy} onClick={() => pin.start()}>Pin this run as the baseline</Button>;
  return (
    <>
      {pin.failure && <Notice tone="danger">{pin.failure.message}</Notice>}
      <Placeholder icon={GitCompareArrows} title="Nothing to compare with yet" actions={actions}>
        Change the chatbot and run the suite again, give the suite a variant, or choose another run above.
      </Placeholder>
    </>
  );
}

function Compared({ before, after }: { before: RunReference; after: RunReference }) {
  const comparison = useQuery([before, after], () => call("compare_runs", { before, after }), changesRuns);
  return (
    <Loaded query={comparison} what="the comparison">
      {(comparison) => (
        <>
          <div className="stack tight">
            <ShiftCard comparison={comparison} />
            {comparison.warnings.map((warning) => <Notice key={warning} tone="warning">{warning}</Notice>)}
          </div>
          <PlanChanges changes={comparison.plan_changes} />
          <Flips comparison={comparison} before={before} after={after} />
          <Skipped cases={comparison.skipped} />
        </>
      )}
    </Loaded>
  );
}

function originalOf({ id, suites }: RunView): RunReference {
  const variants = new Set(suites.filter((suite, index) => suites[index - 1]?.path !== suite.path).map((suite) => suite.variant));
  return { source: id, variant: variants.size === 1 ? [...variants][0] ?? null : null };
}

/** A run's first variant against its original, or else the run against its baseline, or else against the run before it. */
function likelySides(run: RunView, histories: SuiteHistory[]): Sides {
  const variant = run.suites.find((suite, index) => suite.variant !== undefined && run.suites[index - 1]?.path === suite.path)?.variant;
  if (variant !== undefined) return [originalOf(run), { source: run.id, variant }];
  const others = histories.flatMap(({ points }) => points).filter((point) => point.run !== run.id);
  const earlier = others.find(({ pinned }) => pinned) ?? others.findLast(({ aside, started_at }) => aside === null && started_at <= run.started_at);
  return [earlier && { source: earlier.run, variant: earlier.variant }, { source: run.id, variant: null }];
}
