import type { Summary } from "../backend/types";
import { percent } from "../wording";

const [WIDTH, HEIGHT] = [420, 200];
const MARGIN = { left: 40, right: 58, top: 10, bottom: 36 };
const MOST_TICKS = 10;

/** pass^k and pass@k against k. The table beside the drawing holds the same figures. */
export function Curves({ summary: { pass_hat_k, pass_at_k, cases_at_k } }: { summary: Summary }) {
  const ks = Object.keys(pass_hat_k).map(Number).sort((a, b) => a - b);
  const last = ks.at(-1) ?? 1;
  const x = (k: number) => MARGIN.left + ((k - 1) / Math.max(last - 1, 1)) * (WIDTH - MARGIN.left - MARGIN.right);
  const y = (share = 0) => MARGIN.top + (1 - share) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const ticks = ks.filter((k) => (last - k) % Math.ceil(ks.length / MOST_TICKS) === 0);
  // Where the curves end together, their names are held apart.
  const apart = Math.max(13 - (y(pass_hat_k[last]) - y(pass_at_k[last])), 0) / 2;
  const curves = [
    { name: "pass@k", byK: pass_at_k, className: "any", nudge: -apart },
    { name: "pass^k", byK: pass_hat_k, className: "all", nudge: apart },
  ];
  const spoken = curves.map(({ name, byK }) => `${name} goes from ${percent(byK[1] ?? 0)} at k = 1 to ${percent(byK[last] ?? 0)} at k = ${last}`).join(". ");
  return (
    <div className="curves figures">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} width={WIDTH} height={HEIGHT} role="img" aria-label={spoken}>
        {[0, 0.25, 0.5, 0.75, 1].map((share) => (
          <g key={share}>
            <line x1={x(1)} x2={x(last)} y1={y(share)} y2={y(share)} />
            <text x={MARGIN.left - 8} y={y(share) + 4} textAnchor="end">{percent(share)}</text>
          </g>
        ))}
        {ticks.map((k) => <text key={k} x={x(k)} y={y(0) + 16} textAnchor="middle">{k}</text>)}
        <text x={(x(1) + x(last)) / 2} y={HEIGHT - 3} textAnchor="middle">k, the number of trials</text>
        {curves.map(({ name, byK, className, nudge }) => (
          <g key={name} className={className}>
            <polyline points={ks.map((k) => `${x(k)},${y(byK[k])}`).join(" ")} />
            {ticks.map((k) => <circle key={k} cx={x(k)} cy={y(byK[k])} r={3} />)}
            <text x={x(last) + 9} y={y(byK[last]) + 4 + nudge}>{name}</text>
          </g>
        ))}
      </svg>
      <div className="scroll">
        <table className="table" aria-label="pass^k and pass@k">
          <thead><tr>{["k", "pass^k", "pass@k", "Cases"].map((name) => <th key={name} scope="col" className="number">{name}</th>)}</tr></thead>
          <tbody>
            {ks.map((k) => (
              <tr key={k}>
                <th scope="row" className="number">{k}</th>
                {[percent(pass_hat_k[k] ?? 0), percent(pass_at_k[k] ?? 0), cases_at_k[k]].map((figure, index) => <td key={index} className="number">{figure}</td>)}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
