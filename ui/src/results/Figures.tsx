import { percent, range } from "../wording";

type Interval = [number, number] | null;

export function Headings({ first, figures }: { first: string; figures: string[] }) {
  return (
    <thead>
      <tr>
        <th scope="col">{first}</th>
        {figures.map((name) => <th key={name} scope="col" className="number">{name}</th>)}
      </tr>
    </thead>
  );
}

export function Share({ share, interval, part, whole }: { share: number | null; interval: Interval; part: number; whole: number }) {
  if (share === null) return <td className="number faint">None to count</td>;
  return <td className="number"><strong>{percent(share)}</strong> {part} of {whole}{interval && <div className="faint">{range(interval)}</div>}</td>;
}

export function Kappa({ kappa, interval, weighted = null }: { kappa: number | null; interval: Interval; weighted?: number | null }) {
  return (
    <td className="number">
      {kappa === null ? <span className="faint">Undefined: no verdicts differ</span> : <strong>{kappa.toFixed(2)}</strong>}
      {interval && <div className="faint">{interval[0].toFixed(2)} to {interval[1].toFixed(2)}</div>}
      {weighted !== null && <div className="faint">{weighted.toFixed(2)} weighted, on ratings</div>}
    </td>
  );
}
