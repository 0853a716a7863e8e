import { Fragment, type ReactNode } from "react";
import type { ModelSpec, OutcomeFilter, RunView, Summary } from "../backend/types";
import { judgeName } from "../models/judges";
import { SpoiledCount } from "../realism/Spoiled";
import { count, percent, range } from "../wording";

export function finishedCount({ passed, failed, errors, unchecked }: Summary): number {
  return passed + failed + errors + unchecked;
}

export function StatusTag({ run: { status } }: { run: RunView }) {
  if (status === "finished") return null;
  if (status === "running") return <span className="tag accent">Running</span>;
  return <span className="tag warning">{status === "paused" ? "Paused" : "Interrupted"}</span>;
}

interface RunSummaryProps {
  run: RunView;
  outcome: OutcomeFilter | undefined;
  onOutcome: (outcome: OutcomeFilter | undefined) => void;
  /** Stands beside the models. */
  children?: ReactNode;
}

/** What ran, and how it went. Each count filters the conversations. */
export function RunSummary({ run, outcome, onOutcome, children }: RunSummaryProps) {
  const { passed, failed, errors, unchecked, overruled, pass_rate, interval, interval_note } = run.summary;
  const counts: [OutcomeFilter | undefined, number, string][] = [
    [undefined, finishedCount(run.summary), "all"],
    ["pass", passed, "passed"],
    ["fail", failed, "failed"],
    ["error", errors, errors === 1 ? "error" : "errors"],
  ];
  if (unchecked > 0) counts.push(["unchecked", unchecked, "unchecked"]);
  if (overruled > 0) counts.push(["overruled", overruled, "overruled"]);
  return (
    <section className="summary figures" aria-label="Summary">
      <div className="score">
        {pass_rate !== null && <strong>{percent(pass_rate)}</strong>}
        <div>
          <div>{pass_rate === null ? `No pass rate${run.status === "running" ? " yet" : ""}` : `${passed.toLocaleString("en-GB")} of ${(passed + failed).toLocaleString("en-GB")} passed`}</div>
          {pass_rate !== null && <div className="faint">{interval ? `95% interval ${range(interval)}` : "No interval"}</div>}
          <SpoiledCount run={run} />
        </div>
      </div>
      <div className="counts" role="group" aria-label="Show conversations by outcome">
        {counts.map(([kind, amount, label]) => (
          <button key={kind ?? "all"} type="button" aria-pressed={kind === outcome} onClick={() => onOutcome(kind === outcome ? undefined : kind)}>
            <strong className={amount > 0 ? kind : undefined}>{amount.toLocaleString("en-GB")}</strong>{" "}
            <span className="faint">{label}</span>
          </button>
        ))}
      </div>
      <Reliability summary={run.summary} />
      <Setup run={run} />
      {children}
      {interval_note && pass_rate !== null && <p className="faint interval-note">{interval_note}</p>}
    </section>
  );
}

/** With one trial both figures are the pass rate again, so they appear from two. */
function Reliability({ summary: { pass_hat_k, pass_at_k, cases_at_k } }: { summary: Summary }) {
  const all = Object.keys(pass_hat_k).map(Number).sort((a, b) => a - b);
  if (all.length < 2) return null;
  const ks = all.length > 4 ? [...all.slice(0, 3), ...all.slice(-1)] : all;
  const rows = [
    ["pass^k", "The chance that all of k trials of a case pass", pass_hat_k],
    ["pass@k", "The chance that at least one of k trials of a case passes", pass_at_k],
  ] as const;
  return (
    <table className="reliability" aria-label="Reliability over trials">
      <thead>
        <tr><td />{ks.map((k) => <th key={k} scope="col" title={`From ${count(cases_at_k[k] ?? 0, "case")}`}>k={k}</th>)}</tr>
      </thead>
      <tbody>
        {rows.map(([name, meaning, byK]) => (
          <tr key={name} title={meaning}>
            <th scope="row">{name}</th>
            {ks.map((k) => <td key={k}>{percent(byK[k] ?? 0)}</td>)}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Setup({ run: { suites, later_judges } }: { run: RunView }) {
  const name = (spec: ModelSpec | null) => spec && `${spec.provider}:${spec.name}`;
  const roles = {
    Chatbot: suites.map((suite) => suite.target),
    Simulator: suites.map((suite) => name(suite.simulator)),
    Judge: [...suites.map((suite) => suite.judge && judgeName(suite.judge)), ...later_judges],
    Generator: suites.map((suite) => name(suite.generator)),
  };
  return (
    <dl className="setup">
      {Object.entries(roles).map(([role, models]) => {
        const names = [...new Set(models)].filter(Boolean).join(", ");
        return names && <Fragment key={role}><dt>{role}</dt><dd className="clip" title={names}>{names}</dd></Fragment>;
      })}
    </dl>
  );
}
