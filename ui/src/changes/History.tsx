import { Pin, PinOff } from "lucide-react";
import { call } from "../backend/bridge";
import type { HistoryPoint, RunId, RunReference, SuiteHistory } from "../backend/types";
import { useAction } from "../backend/useAction";
import { Button, IconButton } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { useFirst } from "../parts/useFirst";
import { Headings } from "../results/Figures";
import { moment, percent, range } from "../wording";
import { HistoryChart } from "./HistoryChart";

/** A suite's pass rate run after run, and which run is its baseline. */
export function History({ history: { suite, points }, run, onCompare }: { history: SuiteHistory; run: RunId; onCompare: (side: RunReference) => void }) {
  const [shown, more] = useFirst(points.toReversed(), 8);
  const toggle = useAction(({ run, variant, pinned }: HistoryPoint) => (pinned ? call("unpin_baseline", { run }) : call("pin_baseline", { run: { source: run, variant } })));
  return (
    <section className="stack tight" aria-label={`History of ${suite}`}>
      <h2>History of <bdi>{suite}</bdi></h2>
      <p className="soft">Pin a run as the baseline, and later runs are compared with it. Overlapping intervals do not show that two runs are alike; compare them.</p>
      <HistoryChart points={points} run={run} />
      {toggle.failure && <Notice tone="danger">{toggle.failure.message}</Notice>}
      <table className="table history figures">
        <Headings first="Run" figures={["Passed", "Errors", "Rate", "95% interval", ""]} />
        <tbody>
          {shown.map((point) => {
            const { passed, failed, errors, pass_rate, interval } = point.summary;
            const name = [point.run, point.variant].filter(Boolean).join(" ");
            return (
              <tr key={name}>
                <th scope="row">
                  <div className="row" title={point.target}>
                    <span className="clip">{moment(point.started_at)} <span className="faint">{point.run}</span> <bdi>{point.variant}</bdi></span>
                    {point.run === run && <span className="tag">This run</span>}
                    {point.pinned && <span className="tag accent">Baseline</span>}
                    <span className="faint">{[point.edited && "suite edited", point.aside].filter(Boolean).join(", ")}</span>
                  </div>
                </th>
                <td className="number">{passed} of {passed + failed}</td>
                <td className={errors > 0 ? "number errors" : "number faint"}>{errors}</td>
                <td className="number"><strong>{pass_rate === null ? "–" : percent(pass_rate)}</strong></td>
                <td className="number soft">{interval ? range(interval) : "Unavailable"}</td>
                <td>
                  <div className="row actions">
                    {point.run !== run && <Button kind="quiet" aria-label={`Compare with ${name}`} onClick={() => onCompare({ source: point.run, variant: point.variant })}>Compare</Button>}
                    <IconButton icon={point.pinned ? PinOff : Pin} label={point.pinned ? `Unpin ${name}` : `Pin ${name} as the baseline`} disabled={toggle.busy} onClick={() => toggle.start(point)} />
                  </div>
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {more}
    </section>
  );
}
