import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call } from "../backend/bridge";
import type { CaseRecord, Conversation, FlippedCase, RunComparison, RunReference, SkippedCase } from "../backend/types";
import { useQuery } from "../backend/useQuery";
import { Fold } from "../parts/Fold";
import { Notice } from "../parts/Notice";
import { OutcomeMark } from "../parts/OutcomeMark";
import { Loaded } from "../parts/Placeholder";
import { useFirst } from "../parts/useFirst";
import { type Citation, Messages } from "../review/Messages";
import { decides, Verdict } from "../review/Verdicts";
import { count, points } from "../wording";

function title({ case: name, persona, augmenter }: FlippedCase | SkippedCase): string {
  return [name, persona && `as ${persona}`, augmenter && `with ${augmenter}`].filter(Boolean).join(", ");
}

function tally({ passed, failed, errors }: CaseRecord): string {
  return `${passed} of ${passed + failed}${errors > 0 ? `, ${count(errors, "error")}` : ""}`;
}

/** The cases whose pass rate moved. Each opens into a conversation from either side. */
export function Flips({ comparison, before, after }: { comparison: RunComparison; before: RunReference; after: RunReference }) {
  const { flipped, regressed, improved, cases } = comparison;
  const [shown, more] = useFirst(flipped, 10);
  const [open, setOpen] = useState<number | undefined>(0);
  const namesSuites = new Set(flipped.map(({ suite }) => suite)).size > 1;
  return cases > 0 && (
    <section className="stack tight" aria-label="Cases that flipped">
      <h2>Cases that flipped</h2>
      <p className="soft">{flipped.length === 0 ? "None. Every case passed as often as before." : `Of ${count(cases, "case")}, ${regressed} fell and ${improved} rose. Some flip by chance alone.`}</p>
      <ul className="flips">
        {shown.map((flip, index) => (
          <li key={flip.after.example}>
            <button type="button" className="row" aria-expanded={index === open} onClick={() => setOpen(index === open ? undefined : index)}>
              {index === open ? <ChevronDown size={15} aria-hidden /> : <ChevronRight size={15} aria-hidden />}
              <bdi className="clip grow">{namesSuites && `${flip.suite}: `}{title(flip)}</bdi>
              <span className="soft figures">{tally(flip.before)} → {tally(flip.after)}</span>
              <span className={`tag figures ${flip.difference < 0 ? "danger" : "success"}`}>{points(flip.difference)}</span>
            </button>
            {index === open && (
              <div className="side-by-side">
                <Example title="Before" name={comparison.before.name} side={before} record={flip.before} />
                <Example title="After" name={comparison.after.name} side={after} record={flip.after} />
              </div>
            )}
          </li>
        ))}
      </ul>
      {more}
    </section>
  );
}

function Example({ title, name, side, record: { example: id } }: { title: string; name: string; side: RunReference; record: CaseRecord }) {
  const conversation = useQuery([side, id], () => call("compared_conversation", { side, id }));
  return (
    <section className="stack" aria-label={`Conversation ${title.toLowerCase()}`}>
      <Loaded query={conversation} what="the conversation">{(conversation) => <ComparedConversation title={title} name={name} conversation={conversation} />}</Loaded>
    </section>
  );
}

interface ComparedProps {
  title: string;
  name: string;
  conversation: Conversation;
  atTurn?: (turn: number) => ReactNode;
}

/** One half of two conversations side by side. */
export function ComparedConversation({ title, name, conversation: { outcome, overruled, trial, messages, judgments, error }, atTurn }: ComparedProps) {
  const [citation, setCitation] = useState<Citation>();
  return (
    <>
      <header className="row">
        <OutcomeMark outcome={outcome} />
        <strong>{title}</strong>
        <span className="faint clip"><bdi>{name}</bdi> · trial {trial}</span>
        {overruled && <span className="tag">Overruled by a label</span>}
      </header>
      <Messages messages={messages} citation={citation} judgments={judgments} atTurn={atTurn} />
      {error && <Notice tone="warning">{error.message}</Notice>}
      {judgments.map((judgment, index) => decides(judgment, judgments) && (
        <div key={index} className="verdict"><Verdict judgment={judgment} onReply={(turn) => setCitation({ turn })} /></div>
      ))}
    </>
  );
}

export function Skipped({ cases }: { cases: SkippedCase[] }) {
  const [shown, more] = useFirst(cases, 10);
  return cases.length > 0 && (
    <Fold title={`${count(cases.length, "case")} left out`} about="No say in the verdict" used>
      <table className="table skipped" aria-label="Cases left out">
        <tbody>
          {shown.map((skipped, index) => <tr key={index}><th scope="row"><bdi className="clip">{title(skipped)}</bdi></th><td className="soft"><bdi>{skipped.why}</bdi></td></tr>)}
        </tbody>
      </table>
      {more}
    </Fold>
  );
}
