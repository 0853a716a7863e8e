import type { JudgePair, PairedTest, Reviewers } from "../backend/types";
import { Headings, Kappa, Share } from "../results/Figures";
import { count, points } from "../wording";

export function JudgePairs({ pairs }: { pairs: JudgePair[] }) {
  if (pairs.length === 0) return null;
  return (
    <section className="stack tight" aria-label="Against each other">
      <h2>Against each other</h2>
      <table className="table figures">
        <Headings first="Judges" figures={["Agree", "Cohen’s kappa", "Right alone", "Second’s gain in accuracy", "Paired test"]} />
        <tbody>
          {pairs.map(({ first, second, n, agreed, agreement, agreement_interval, kappa, kappa_interval, weighted_kappa, test }) => (
            <tr key={`${first} ${second}`}>
              <th scope="row"><div>{first}</div><div>{second}</div></th>
              <Share share={agreement} interval={agreement_interval} part={agreed} whole={n} />
              <Kappa kappa={kappa} interval={kappa_interval} weighted={weighted_kappa} />
              {test ? <Test test={test} /> : <td colSpan={3} className="number faint">Needs blind labels on what both graded</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Test({ test: { labels, only_first_right, only_second_right, difference, difference_interval: interval, adjusted_p: p, better } }: { test: PairedTest }) {
  return (
    <>
      <td className="number" title="The labels that only this judge of the two matched"><div>{only_first_right}</div><div>{only_second_right}</div></td>
      <td className="number">
        <strong>{points(difference)}</strong> points
        <div className="faint">{interval ? `${points(interval[0])} to ${points(interval[1])}` : "No interval"}</div>
      </td>
      <td className="number finding">
        <strong>{better === null ? "No clear difference" : `${better} is better`}</strong>
        <div className="faint">{p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`}, on {count(labels, "label")}</div>
      </td>
    </>
  );
}

export function ReviewerPairs({ reviewers: { shared, alpha, reading, pairs } }: { reviewers: Reviewers }) {
  const name = (reviewer: string) => <bdi>{reviewer || "The file’s labels"}</bdi>;
  return (
    <section className="stack tight" aria-label="Agreement between reviewers">
      <h2>Agreement between reviewers</h2>
      <p className="soft">Krippendorff’s alpha is {alpha?.toFixed(2) ?? "undefined"} on {count(shared, "shared item")}. {reading}</p>
      <table className="table figures">
        <Headings first="Reviewers" figures={["Agree", "Cohen’s kappa"]} />
        <tbody>
          {pairs.map(({ first, second, n, agreed, agreement, agreement_interval, kappa, kappa_interval }, index) => (
            <tr key={index}>
              <th scope="row">{name(first)} and {name(second)}</th>
              <Share share={agreement} interval={agreement_interval} part={agreed} whole={n} />
              <Kappa kappa={kappa} interval={kappa_interval} />
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
