import { useState } from "react";
import type { BrokenPrinciple, CriterionTrust, Summary } from "../backend/types";
import { BriefTrust } from "../comparison/Trust";
import { useFirst } from "../parts/useFirst";
import { count, percent, range } from "../wording";

export interface Rate {
  name: string;
  /** Said quietly beside the name. */
  note?: string;
  summary: Summary;
  trust?: CriterionTrust;
  /** Lists the conversations behind the rate. */
  open?: () => void;
}

/** The rates are only the `most` first and the `most` lowest of `total`. */
interface Part {
  most: number;
  total: number;
}

/** Pass rates, each with its counts and its interval in figures and as a bar. */
export function Rates({ by, rates, part }: { by: string; rates: Rate[]; part?: Part }) {
  const [lowestFirst, setLowestFirst] = useState(false);
  const ordered = lowestFirst ? rates.toSorted((a, b) => (a.summary.pass_rate ?? 2) - (b.summary.pass_rate ?? 2)) : rates;
  const [shown, more] = useFirst(ordered.slice(0, part?.most), 10);
  if (rates.length === 0) return null;
  return (
    <section className="stack tight" aria-label={`By ${by}`}>
      <div className="row">
        <h2 className="grow">By {by}</h2>
        {rates.length > 4 && <label className="row faint"><input type="checkbox" checked={lowestFirst} onChange={() => setLowestFirst(!lowestFirst)} />Lowest first</label>}
      </div>
      <table className="table rates figures">
        <thead>
          <tr>
            <th scope="col"><span className="spoken">Name</span></th>
            {["Passed", "Errors", "Rate", "95% interval"].map((name) => <th key={name} scope="col" className="number">{name}</th>)}
            <td />
          </tr>
        </thead>
        <tbody>
          {shown.map(({ name, note, open, trust, summary: { passed, failed, errors, pass_rate, interval, interval_note } }, index) => (
            <tr key={index}>
              <th scope="row">
                <div className="row" title={name}>
                  {open ? <button type="button" className="link clip" onClick={open}><bdi>{name}</bdi></button> : <bdi className="clip">{name}</bdi>}
                  {note && <bdi className="faint clip note">{note}</bdi>}
                </div>
                {trust && <div className="row wrap"><BriefTrust checked={trust.checked} corrected={trust.corrected} why={trust.note ?? undefined} /></div>}
              </th>
              <td className="number">{passed} of {passed + failed}</td>
              <td className={errors > 0 ? "number errors" : "number faint"}>{errors}</td>
              <td className="number"><strong>{pass_rate === null ? "–" : percent(pass_rate)}</strong></td>
              <td className="number soft" title={interval_note ?? undefined}>{interval ? range(interval) : "Unavailable"}</td>
              <td aria-hidden>
                <div className="interval">
                  {interval && <span className="span" style={{ left: `${interval[0] * 100}%`, right: `${100 - interval[1] * 100}%` }} />}
                  {pass_rate !== null && <span className="point" style={{ left: `${pass_rate * 100}%` }} />}
                </div>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
      {part && <p className="faint">This table stops at the {lowestFirst ? "lowest" : "first"} {part.most.toLocaleString("en-GB")} of {count(part.total, by)}. An export has them all.</p>}
    </section>
  );
}

export function Principles({ principles, onOpen }: { principles: BrokenPrinciple[]; onOpen: (principle: string) => void }) {
  const most = principles[0]?.conversations;
  if (!most) return null;
  return (
    <section className="stack tight" aria-label="Principles broken">
      <h2>Principles broken</h2>
      <table className="table principles figures">
        <tbody>
          {principles.map(({ principle, conversations }) => (
            <tr key={principle}>
              <th scope="row"><button type="button" className="link prose" onClick={() => onOpen(principle)}>{principle}</button></th>
              <td className="number">{count(conversations, "conversation")}</td>
              <td aria-hidden><div className="breaches" style={{ width: `${(conversations / most) * 100}%` }} /></td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
