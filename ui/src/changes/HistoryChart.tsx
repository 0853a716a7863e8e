import type { HistoryPoint, RunId } from "../backend/types";
import { count, moment, percent } from "../wording";

const [WIDTH, HEIGHT] = [960, 190];
const MARGIN = { left: 44, right: 8, top: 12, bottom: 26 };
const MOST_DATES = 6;

/** The line joins the runs of the whole suite. Variants and partial runs are hollow, and off it. */
export function HistoryChart({ points, run }: { points: HistoryPoint[]; run: RunId }) {
  const runs = [...new Map(points.map((point) => [point.run, point.started_at]))];
  const rated = points.flatMap((point) => (point.summary.pass_rate === null ? [] : [{ ...point, rate: point.summary.pass_rate }]));
  const whole = rated.filter(({ aside }) => aside === null);
  const [first, last] = [rated.at(0), rated.at(-1)];
  if (runs.length < 2 || !first || !last) return null;
  const step = (WIDTH - MARGIN.left - MARGIN.right) / runs.length;
  const x = (id: RunId) => MARGIN.left + (runs.findIndex(([other]) => other === id) + 0.5) * step;
  const y = (share: number) => MARGIN.top + (1 - share) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const baseline = rated.find(({ pinned }) => pinned);
  const spoken = `The pass rate over ${count(runs.length, "run")}, from ${percent((whole.at(0) ?? first).rate)} to ${percent((whole.at(-1) ?? last).rate)}`;
  return (
    <svg className="history-chart" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={spoken}>
      {[0, 0.25, 0.5, 0.75, 1].map((share) => (
        <g key={share}>
          <line x1={MARGIN.left} x2={WIDTH - MARGIN.right} y1={y(share)} y2={y(share)} />
          <text x={MARGIN.left - 8} y={y(share) + 4} textAnchor="end">{percent(share)}</text>
        </g>
      ))}
      {runs.map(([id, started], index) => (runs.length - 1 - index) % Math.ceil(runs.length / MOST_DATES) === 0 && (
        <text key={id} x={x(id)} y={HEIGHT - 5} textAnchor="middle">{new Date(started).toLocaleDateString(undefined, { day: "numeric", month: "short" })}</text>
      ))}
      {baseline && (
        <g className="baseline">
          <line x1={MARGIN.left} x2={WIDTH - MARGIN.right} y1={y(baseline.rate)} y2={y(baseline.rate)} />
          <text x={MARGIN.left + 4} y={y(baseline.rate) + (baseline.rate > 0.9 ? 14 : -5)}>baseline</text>
        </g>
      )}
      <polyline points={whole.map((point) => `${x(point.run)},${y(point.rate)}`).join(" ")} />
      {rated.map(({ run: id, variant, aside, rate, started_at, summary: { interval } }) => (
        <g key={`${id} ${variant}`} className={aside === null ? "whole" : "partial"}>
          <title>{[moment(started_at), variant, percent(rate), aside].filter(Boolean).join(" · ")}</title>
          {aside === null && interval && <line x1={x(id)} x2={x(id)} y1={y(interval[0])} y2={y(interval[1])} />}
          <circle cx={x(id)} cy={y(rate)} r={id === run && aside === null ? 6 : 4} />
        </g>
      ))}
    </svg>
  );
}
