import { CornerUpLeft, MessageCircleQuestion, Scale } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { call } from "../backend/bridge";
import type { Conversation, Judgment, Teamwork } from "../backend/types";
import { useAction } from "../backend/useAction";
import { checkTitle, kindLabel } from "../checks";
import { Label, sharesCheck, VerdictLabels } from "../labels/VerdictLabels";
import { Button } from "../parts/Button";
import { LongText } from "../parts/LongText";
import { OutcomeMark } from "../parts/OutcomeMark";
import { Placeholder, Spinner } from "../parts/Placeholder";
import { useShortcuts } from "../shortcuts";
import { percent } from "../wording";
import { VerdictDetail } from "./Grades";
import { CachedTag } from "./Messages";

const TEAMWORK: Record<Teamwork, string> = {
  vote: "One judge’s vote",
  majority: "The panel’s majority",
  kept: "The first judge was sure",
  handed_on: "Handed on to the second judge",
  awaits_label: "Left to a person",
};

interface VerdictsProps {
  conversation: Conversation;
  /** The verdict whose reply the transcript marks, or -1. */
  focused: number;
  onFocus: (index: number, turn?: number) => void;
  onExplained: (conversation: Conversation) => void;
}

export function Verdicts({ conversation, focused, onFocus, onExplained }: VerdictsProps) {
  const { id, judgments, labels, error } = conversation;
  // A check's labels stand beneath the last of its deciding verdicts.
  const labelable = judgments.filter((judgment) => judgment.judge !== null && decides(judgment, judgments));
  const withLabels = labelable.filter((judgment, index) => !labelable.slice(index + 1).some((later) => sharesCheck(later, judgment)));
  const ungraded = labels.filter((label) => !withLabels.some((judgment) => sharesCheck(judgment, label)));
  // One label for each criterion that only reviewers have answered.
  const reviewed = ungraded.filter(({ provenance }) => provenance && provenance.chosen !== "supplied");
  const labelledAlone = reviewed.filter((label) => label === reviewed.find((first) => sharesCheck(first, label)));
  const keyed = focused < 0 ? labelable[0] : labelable.find((judgment) => judgment === judgments[focused]);
  const [explaining, setExplaining] = useState<number>();
  const explain = useAction((judgment: number) => {
    setExplaining(judgment);
    return call("explain", { id, judgment }).then(onExplained);
  });
  const card = useRef<HTMLLIElement>(null);
  useEffect(() => {
    card.current?.scrollIntoView({ block: "nearest" });
  }, [focused]);
  useShortcuts({
    nextVerdict: () => onFocus((focused + 1) % Math.max(judgments.length, 1)),
    explain: () => {
      const index = isUnexplained(judgments[focused]) ? focused : judgments.findIndex(isUnexplained);
      if (index >= 0 && !explain.busy) explain.start(index);
    },
  });
  return (
    <section className="pane" aria-label="Verdicts">
      <div className="pane-header"><h2>Verdicts</h2></div>
      {judgments.length + labels.length === 0 ? (
        <Placeholder icon={Scale} title={error ? "Not judged" : "Nothing was checked"}>
          {error ? "The conversation broke off, so it counts as neither a pass nor a failure." : conversation.ending === "recorded" ? "Label or judge this run by a criterion to get a verdict." : "Give this case a criterion or a check to get a verdict."}
        </Placeholder>
      ) : (
        <div className="scroll" tabIndex={0} data-arrows-scroll>
          <ul className="verdicts">
            {judgments.map((judgment, index) => (
              <li key={index} ref={index === focused ? card : undefined} className={decides(judgment, judgments) ? "verdict" : "verdict earlier"} aria-current={index === focused || undefined}>
                <Verdict judgment={judgment} isEarlier={isEarlier(judgment, judgments)} onReply={(turn) => onFocus(index, turn)} />
                {judgment.turn !== null && judgment.detail?.kind !== "grades" && <div><Button kind="quiet" icon={CornerUpLeft} onClick={() => onFocus(index)}>Show reply {judgment.turn}</Button></div>}
                {isUnexplained(judgment) && (
                  <div className="row">
                    <Button icon={MessageCircleQuestion} disabled={explain.busy} onClick={() => explain.start(index)}>Explain</Button>
                    {explain.busy && explaining === index && <span className="row faint" role="status"><Spinner />The judge is writing…</span>}
                  </div>
                )}
                {explaining === index && explain.failure && <p className="problem" role="alert">{explain.failure.message}</p>}
                {withLabels.includes(judgment) && (
                  <VerdictLabels conversation={conversation} verdict={keyed && sharesCheck(keyed, judgment) ? keyed : judgment} hasKeys={keyed !== undefined && sharesCheck(keyed, judgment)} />
                )}
              </li>
            ))}
            {labelledAlone.map((label, index) => (
              <li key={`criterion ${index}`} className="verdict">
                <div className="verdict-title"><LongText text={checkTitle(label)} /></div>
                <VerdictLabels conversation={conversation} verdict={label} hasKeys={false} />
              </li>
            ))}
            {ungraded.filter((label) => !labelledAlone.some((other) => sharesCheck(other, label))).map((label, index) => (
              <li key={`label ${index}`} className="verdict earlier">
                <div className="verdict-title"><LongText text={checkTitle(label) || "The whole conversation"} /></div>
                <Label label={label} />
              </li>
            ))}
          </ul>
        </div>
      )}
    </section>
  );
}

interface VerdictProps {
  judgment: Judgment;
  isEarlier?: boolean;
  onReply: (turn: number) => void;
}

export function Verdict({ judgment: { outcome, check, kind, judge, reason, probability, raw, detail, score, round, cached, teamwork }, isEarlier, onReply }: VerdictProps) {
  const title = checkTitle({ check, kind });
  const facts = [!title.startsWith(kindLabel(kind)) && kindLabel(kind), judge, round > 0 && `judged again, round ${round}`];
  return (
    <>
      <div className="verdict-title"><OutcomeMark outcome={outcome} /><div className="grow"><LongText text={title} /></div></div>
      {isEarlier && <div><span className="tag">Earlier round, no longer counts</span></div>}
      {teamwork && !isEarlier && <div><span className="tag">{TEAMWORK[teamwork]}</span></div>}
      {detail && <VerdictDetail detail={detail} score={score} onReply={onReply} />}
      {!detail && score !== null && score > 0 && score < 1 && <strong className="figures">Score {score}</strong>}
      {reason !== "" && <LongText className="soft" text={reason} />}
      {raw !== null && <RawReply raw={raw} />}
      <p className="faint">
        {facts.filter(Boolean).join(" · ") || "Needs no judge"}
        {cached && <> <CachedTag /></>}
        {probability !== null && <><br />Judge’s probability of a pass: {percent(probability)}</>}
      </p>
    </>
  );
}

/** Whether a later round graded the same check. */
export function isEarlier(judgment: Judgment, judgments: Judgment[]): boolean {
  return judgments.some((other) => other.round > judgment.round && sharesCheck(other, judgment));
}

/** Whether it is part of the outcome. It mirrors `Judgment::deciding`. */
export function decides(judgment: Judgment, judgments: Judgment[]): boolean {
  return judgment.teamwork !== "vote" && !isEarlier(judgment, judgments);
}

export function RawReply({ raw }: { raw: string }) {
  return (
    <details open>
      <summary>Raw reply</summary>
      <LongText className="raw" text={raw || "(empty)"} />
    </details>
  );
}

/** A local judge gives its verdict as a probability, and writes a reason only when asked. */
function isUnexplained(judgment: Judgment | undefined): boolean {
  return judgment !== undefined && judgment.probability !== null && judgment.reason === "";
}
