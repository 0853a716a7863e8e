import type { Detail, Grade, Graded } from "../backend/types";
import { LongText } from "../parts/LongText";
import { FORMULAS } from "../scoring";

const GRADES: Record<Grade, [label: string, tone: string]> = {
  fully: ["Fully", "success"],
  mostly: ["Mostly", "success"],
  partial: ["Partly", "warning"],
  minor: ["Barely", "danger"],
  none: ["Not at all", "danger"],
};

export function GradeTag({ grade, of }: { grade: Grade; of?: string }) {
  const [label, tone] = GRADES[grade];
  return <span className={`tag ${tone}`}>{of ? `${label} ${of}` : label}</span>;
}

/** What lies behind a verdict that has more to say than pass or fail. */
export function VerdictDetail({ detail, score, onReply }: { detail: Detail; score: number | null; onReply: (turn: number) => void }) {
  switch (detail.kind) {
    case "rating":
      return (
        <div className="row figures">
          <span className="rating" aria-hidden>{[1, 2, 3, 4, 5].map((step) => <span key={step} className={step <= detail.rating ? "reached" : undefined} />)}</span>
          <span><strong>{detail.rating} of 5</strong> <span className="faint">{detail.pass_mark} passes</span></span>
        </div>
      );
    case "principles":
      return detail.broken.map((principle) => (
        <div key={principle} className="broken"><span className="eyebrow">Principle broken</span><LongText text={principle} /></div>
      ));
    case "grades": {
      const { formula, temperature, threshold } = detail.scoring;
      return (
        <>
          <p className="figures"><strong>Score {score}</strong> <span className="faint">{threshold} passes · {FORMULAS[formula]} at {temperature}</span></p>
          <ul className="stack tight">{detail.grades.map((graded, index) => <GradedItem key={index} graded={graded} onReply={onReply} />)}</ul>
        </>
      );
    }
  }
}

/** A reply's reason is shown under the reply, in the transcript. */
function GradedItem({ graded: { turn, criterion, verdict, reason }, onReply }: { graded: Graded; onReply: (turn: number) => void }) {
  if (criterion === null && turn !== null) {
    return <li className="row"><button type="button" className="link grow" onClick={() => onReply(turn)}>Reply {turn}</button><GradeTag grade={verdict} /></li>;
  }
  return (
    <li>
      <div className="graded"><div className="grow"><LongText text={criterion ?? ""} /></div><GradeTag grade={verdict} /></div>
      {reason !== "" && <LongText className="faint" text={reason} />}
    </li>
  );
}
