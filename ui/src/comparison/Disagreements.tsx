import type { Comparison, ConversationId, Outcome } from "../backend/types";
import { checkTitle } from "../checks";
import { Button } from "../parts/Button";
import { OutcomeMark } from "../parts/OutcomeMark";
import { count } from "../wording";

interface DisagreementsProps {
  figures: Comparison;
  nameCheck: boolean;
  onOpen: (conversation: ConversationId) => void;
  onMore: () => void;
}

/** Where judges differ from each other or from people. Each row opens its conversation. */
export function Disagreements({ figures: { judges, disagreements, disagreement_count }, nameCheck, onOpen, onMore }: DisagreementsProps) {
  if (disagreement_count === 0) return null;
  const mark = (outcome: Outcome | null | undefined) => outcome ? <OutcomeMark outcome={outcome} /> : <span className="faint" aria-label="None">–</span>;
  return (
    <section className="stack tight" aria-label="Disagreements">
      <h2>{count(disagreement_count, "disagreement")}</h2>
      <table className="table disagreements">
        <thead>
          <tr>
            <th scope="col">Conversation</th>
            {["People", ...judges.map(({ judge }) => judge)].map((name) => <th key={name} scope="col" className="answer">{name}</th>)}
          </tr>
        </thead>
        <tbody>
          {disagreements.map((it) => (
            <tr key={`${it.conversation} ${it.kind} ${it.check}`}>
              <th scope="row">
                <button type="button" className="link clip" onClick={() => onOpen(it.conversation)}>
                  <bdi>{[it.case, it.persona, it.trial > 1 && `trial ${it.trial}`].filter(Boolean).join(" · ")}</bdi>
                </button>
                {nameCheck && <bdi className="faint clip" title={checkTitle(it)}>{checkTitle(it)}</bdi>}
              </th>
              <td className="answer">{mark(it.label)}</td>
              {judges.map(({ judge }) => <td key={judge} className="answer">{mark(it.verdicts.find((verdict) => verdict.judge === judge)?.outcome)}</td>)}
            </tr>
          ))}
        </tbody>
      </table>
      {disagreements.length < disagreement_count && <Button kind="quiet" onClick={onMore}>Show more</Button>}
    </section>
  );
}
