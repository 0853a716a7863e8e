import type { Agreement, JudgeTestResult, LeftOut } from "../backend/types";
import { checkTitle } from "../checks";
import { LongText } from "../parts/LongText";
import { OUTCOME_NAMES, OutcomeMark } from "../parts/OutcomeMark";
import { useFirst } from "../parts/useFirst";
import { Messages } from "../review/Messages";
import { Headings, Kappa, Share } from "./Figures";

export function JudgeTests({ tests }: { tests: JudgeTestResult[] }) {
  const [shown, more] = useFirst(tests, 20);
  if (tests.length === 0) return null;
  return (
    <section className="stack tight" aria-label="Judge tests">
      <div className="row">
        <h2>Judge tests</h2>
        <span className="soft">Replies whose right verdict is known. They are in no rate.</span>
      </div>
      <ul className="judge-tests">
        {shown.map(({ suite_index, test_index, name, judge, expected, outcome, messages, judgments }) => (
          <li key={`${suite_index} ${test_index}`}>
            <details>
              <summary>
                <span className="clip grow"><bdi>{name}</bdi></span>
                <span className="row"><span className="faint">Expected</span><OutcomeMark outcome={expected} /></span>
                <span className="row"><span className="faint">Judge</span><OutcomeMark outcome={outcome} /></span>
                <span className="match">
                  {outcome === "error" ? <span className="tag warning">{OUTCOME_NAMES.error}</span> : outcome === expected ? <span className="tag">Agrees</span> : <span className="tag danger">Disagrees</span>}
                </span>
              </summary>
              <div className="stack">
                <Messages messages={messages} judgments={judgments} />
                {judgments.filter(({ teamwork }) => teamwork !== "vote").map(({ check, kind, outcome, reason }, index) => (
                  <div key={index} className="graded"><OutcomeMark outcome={outcome} /><div><LongText text={checkTitle({ check, kind })} /><LongText className="soft" text={reason} /></div></div>
                ))}
                <p className="faint">Judged by {judge}</p>
              </div>
            </details>
          </li>
        ))}
      </ul>
      {more}
    </section>
  );
}

/** How far each judge agrees with verdicts that are taken as the truth. */
export function Agreements({ title, agreements, leftOut }: { title: string; agreements: Agreement[]; leftOut?: LeftOut }) {
  const notes = leftOut?.notes ?? [];
  if (agreements.length + notes.length === 0) return null;
  return (
    <section className="stack tight" aria-label={title}>
      <h2>{title}</h2>
      {agreements.length > 0 && (
        <table className="table figures">
          <Headings first="Judge" figures={["Agrees", "Failures caught", "Passes kept", "Cohen’s kappa", "Errors"]} />
          <tbody>
            {agreements.map((it) => (
              <tr key={it.judge}>
                <th scope="row">{it.judge}</th>
                <Share share={it.accuracy} interval={it.accuracy_interval} part={it.true_passes + it.true_fails} whole={it.n} />
                <Share share={it.specificity} interval={it.specificity_interval} part={it.true_fails} whole={it.true_fails + it.false_passes} />
                <Share share={it.sensitivity} interval={it.sensitivity_interval} part={it.true_passes} whole={it.true_passes + it.false_fails} />
                {it.n > 0 ? <Kappa kappa={it.kappa} interval={it.kappa_interval} /> : <td className="number faint">None to count</td>}
                <td className="number">{it.errors}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {notes.length > 0 && <p className="faint">{notes.join(" ")}</p>}
    </section>
  );
}
