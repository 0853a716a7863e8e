import { call } from "../backend/bridge";
import type { Breakdown, ConversationId, CriterionTrust, Filter, RunView, Slice } from "../backend/types";
import { changesRun, useQuery } from "../backend/useQuery";
import { checkTitle, isScaled } from "../checks";
import { Loaded } from "../parts/Placeholder";
import { Curves } from "./Curves";
import { Grid } from "./Grid";
import { Agreements, JudgeTests } from "./Judges";
import { Principles, Rates } from "./Rates";

/** The table of cases goes this far, from the first or from the lowest. */
const MOST_CASES = 1250;

/** Lists the conversations that fit, with one of them open. */
export type List = (filter: Filter, open?: ConversationId) => void;

/** A run's figures, split in every way that applies to it. */
export function Results({ run, onList }: { run: RunView; onList: List }) {
  const findings = useQuery([run.id], () => call("findings", { run: run.id, most_cases: MOST_CASES }), changesRun(run.id));
  const repeats = Object.keys(run.summary.pass_hat_k).length > 1;
  return (
    <Loaded query={findings} what="the results">
      {({ breakdown, agreement = [], labels_left_out, trust_by_check = [], judge_tests, cascades = [], cases_left_out = 0 }) => (
        <div className="scroll" role="region" aria-label="Results" tabIndex={0} data-arrows-scroll>
          <div className="page wide">
            {cascades.map(({ judge, sentence }) => <p key={judge} className="soft">{sentence}</p>)}
            <Principles principles={breakdown.principles} onOpen={(principle) => onList({ principle })} />
            {repeats && (
              <section className="stack tight" aria-label="Reliability">
                <h2>Reliability</h2>
                <p className="soft">pass^k is the chance that all of k trials of a case pass, and pass@k that at least one does. A wide gap means an unsteady chatbot.</p>
                <Curves summary={run.summary} />
              </section>
            )}
            {run.suites.some(({ trials }) => trials > 1) && <Grid run={run} onList={onList} />}
            <Slices run={run} breakdown={breakdown} trust={trust_by_check} casesLeftOut={cases_left_out} onList={onList} />
            <Agreements title="Agreement with the labels" agreements={agreement} leftOut={labels_left_out} />
            <JudgeTests tests={judge_tests?.results ?? []} />
            <Agreements title="Agreement on the judge tests" agreements={judge_tests?.agreement ?? []} />
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Slices({ run: { suites }, breakdown, trust, casesLeftOut, onList }: { run: RunView; breakdown: Breakdown; trust: CriterionTrust[]; casesLeftOut: number; onList: List }) {
  const rates = (slices: Slice[], key?: keyof Filter) =>
    slices.map((slice) => ({
      name: slice.name,
      note: key && suites.length > 1 && slice.suite_index !== null ? suites[slice.suite_index]?.name : undefined,
      summary: slice,
      open: () => onList({ ...(key && { [key]: slice.name }), suite_index: slice.suite_index ?? undefined }),
    }));
  const trustOf = new Map(trust.map((it) => [`${it.kind} ${it.check}`, it]));
  const checks = breakdown.checks.map((check) => ({
    name: checkTitle(check),
    note: check.mean_score !== null && isScaled(check.kind) ? `mean score ${check.mean_score.toFixed(2)}` : undefined,
    summary: check,
    trust: trustOf.get(`${check.kind} ${check.check}`),
  }));
  return (
    <>
      <Rates by="suite" rates={rates(breakdown.suites)} />
      <Rates by="archetype" rates={rates(breakdown.archetypes, "archetype")} />
      <Rates by="persona" rates={rates(breakdown.personas, "persona")} />
      <Rates by="augmenter" rates={rates(breakdown.augmenters, "augmenter")} />
      <Rates by="check" rates={checks} />
      <Rates by="generated persona" rates={rates(breakdown.generated_personas, "persona_id")} />
      <Rates by="case" rates={rates(breakdown.cases, "case")} part={casesLeftOut > 0 ? { most: MOST_CASES, total: breakdown.cases.length + casesLeftOut } : undefined} />
    </>
  );
}
