import type { ProbabilityBin, ProbabilityCurve } from "../backend/types";
import { count, percent, range } from "../wording";

const [WIDTH, HEIGHT] = [300, 250];
const MARGIN = { left: 58, right: 18, top: 10, bottom: 40 };
const TICKS = [0, 0.25, 0.5, 0.75, 1];

const x = (share: number) => MARGIN.left + share * (WIDTH - MARGIN.left - MARGIN.right);
const y = (share: number) => MARGIN.top + (1 - share) * (HEIGHT - MARGIN.top - MARGIN.bottom);

/** Whether a judge's probabilities mean what they say. Only local judges give any. */
export function Calibration({ curves }: { curves: ProbabilityCurve[] }) {
  if (curves.length === 0) return null;
  return (
    <section className="stack tight" aria-label="Calibration">
      <h2>Calibration</h2>
      <p className="soft">On the dashed line, a judge is as sure as it should be. Below it, the judge expects more passes than people give.</p>
      <div className="calibration figures">{curves.map((curve) => <Plot key={curve.judge} curve={curve} />)}</div>
    </section>
  );
}

function reading({ probability, passes, labels, interval }: ProbabilityBin): string {
  return `Where it said ${percent(probability)}, people passed ${passes} of ${labels} (${range(interval)})`;
}

function Plot({ curve: { judge, brier_score, bins } }: { curve: ProbabilityCurve }) {
  const labels = bins.reduce((sum, bin) => sum + bin.labels, 0);
  return (
    <figure>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} width={WIDTH} height={HEIGHT} role="img" aria-label={`${judge}. ${bins.map(reading).join(". ")}`}>
        {TICKS.map((share) => (
          <g key={share}>
            <line x1={x(0)} x2={x(1)} y1={y(share)} y2={y(share)} />
            <text x={x(0) - 8} y={y(share) + 4} textAnchor="end">{percent(share)}</text>
            <text x={x(share)} y={y(0) + 18} textAnchor="middle">{percent(share)}</text>
          </g>
        ))}
        <text x={x(0.5)} y={HEIGHT - 4} textAnchor="middle">Its probability of a pass</text>
        <text transform={`translate(11 ${y(0.5)}) rotate(-90)`} textAnchor="middle">People passed</text>
        <line className="ideal" x1={x(0)} y1={y(0)} x2={x(1)} y2={y(1)} />
        <polyline points={bins.map((bin) => `${x(bin.probability)},${y(bin.pass_rate)}`).join(" ")} />
        {bins.map((bin) => (
          <g key={bin.range[0]} className="bin">
            <title>{reading(bin)}</title>
            <line x1={x(bin.probability)} x2={x(bin.probability)} y1={y(bin.interval[0])} y2={y(bin.interval[1])} />
            <circle cx={x(bin.probability)} cy={y(bin.pass_rate)} r={2.5 + 5 * Math.sqrt(bin.labels / labels)} />
          </g>
        ))}
      </svg>
      <figcaption>
        <div className="clip" title={judge}>{judge}</div>
        <div className="faint" title="0 is perfect, and always saying 50% gives 0.25">Brier score {brier_score.toFixed(3)}, on {count(labels, "label")}</div>
      </figcaption>
    </figure>
  );
}
