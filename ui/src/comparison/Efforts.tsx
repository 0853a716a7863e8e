import type { Effort } from "../backend/types";
import { Headings, Share } from "../results/Figures";
import { dollars, duration } from "../wording";

/** What each judge's verdicts take. */
export function Efforts({ judges }: { judges: Effort[] }) {
  return (
    <section className="stack tight" aria-label="Time and cost">
      <h2>Time and cost</h2>
      <table className="table figures">
        <Headings first="Judge" figures={["Passes", "Errors", "Time per verdict", "Cost per verdict"]} />
        <tbody>
          {judges.map(({ judge, local, verdicts, passes, errors, cached, seconds_per_verdict: seconds, cost_per_verdict: cost }) => (
            <tr key={judge}>
              <th scope="row">{judge} {local && <span className="tag success">On this computer</span>}</th>
              <Share share={verdicts > 0 ? passes / verdicts : null} interval={null} part={passes} whole={verdicts} />
              <td className={errors > 0 ? "number errors" : "number faint"}>{errors}</td>
              <td className="number">
                {seconds === null ? <span className="faint">Unknown</span> : <strong>{duration(Math.round(seconds * 1000))}</strong>}
                {cached > 0 && <div className="faint">without {cached.toLocaleString("en-GB")} from the cache</div>}
              </td>
              <td className="number">
                {cost === null ? <span className="faint" title="It has no price in Settings, or did not say what it used">Unknown</span> : <strong>{cost === 0 ? "Free" : dollars(cost)}</strong>}
                {cost !== null && cost > 0 && <div className="faint">{dollars(cost * 1000)} per 1,000</div>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
