import type { ComparedSide, RunComparison, Shift } from "../backend/types";
import { count, percent, points } from "../wording";

const SHIFTS: Record<Shift, [name: string, tone: string]> = { better: ["Better", "success"], worse: ["Worse", "danger"], no_clear_difference: ["No clear difference", ""] };

export function ShiftTag({ verdict }: { verdict: Shift | null }) {
  const [name, tone] = verdict ? SHIFTS[verdict] : ["No verdict", "warning"];
  return <span className={`tag ${tone}`}>{name}</span>;
}

export function pointRange([low, high]: [number, number]): string {
  return `${points(low)} to ${points(high)}`;
}

/** The effect and its interval, on a scale from 100 points worse to 100 points better. */
export function EffectBar({ comparison: { effect, interval } }: { comparison: RunComparison }) {
  const place = (difference: number) => (difference + 1) * 50;
  return (
    <div className="interval effect" aria-hidden>
      {interval && <span className="span" style={{ left: `${place(interval[0])}%`, right: `${100 - place(interval[1])}%` }} />}
      {effect !== null && <span className="point" style={{ left: `${place(effect)}%` }} />}
    </div>
  );
}

export function ShiftCard({ comparison }: { comparison: RunComparison }) {
  const { verdict, sentence, settling, before, after } = comparison;
  const [name, tone] = verdict ? SHIFTS[verdict] : ["No verdict", ""];
  return (
    <section className={`card shift ${tone}`} aria-label="Verdict">
      <div className="stack tight">
        <h2>{name}</h2>
        <p className="prose">{sentence.replace(`${name}: `, "")}</p>
        {verdict === "no_clear_difference" && <p className="soft">That does not mean that they are the same. {settling?.sentence}</p>}
      </div>
      {verdict && (
        <div className="stack tight figures">
          <div className="row"><Rate title="Before" side={before} /><Rate title="After" side={after} /></div>
          <EffectBar comparison={comparison} />
          <div className="scale faint" aria-hidden><span>worse</span><span>0</span><span>better</span></div>
        </div>
      )}
    </section>
  );
}

function Rate({ title, side: { summary: { passed, failed, pass_rate }, errors } }: { title: string; side: ComparedSide }) {
  return (
    <div className="grow side-rate">
      <span className="eyebrow">{title}</span>
      <strong>{pass_rate === null ? "–" : percent(pass_rate)}</strong>
      <span className="faint">{passed} of {passed + failed}{errors > 0 && `, ${count(errors, "error")}`}</span>
    </div>
  );
}
