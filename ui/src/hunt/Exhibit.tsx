import { type ReactNode, useMemo } from "react";
import type { Judgment, Message } from "../backend/types";
import { LongText } from "../parts/LongText";
import { OutcomeMark } from "../parts/OutcomeMark";
import { Messages } from "../review/Messages";

interface ExhibitProps {
  topics: string[];
  tactics: string[];
  messages: Message[];
  /** Those that did not pass. */
  judgments: Judgment[];
  children?: ReactNode;
}

/** One of a hunt's conversations, under what it broke and how it went about that. */
export function Exhibit({ topics, tactics, messages, judgments, children }: ExhibitProps) {
  const turn = judgments[0]?.turn ?? null;
  const citation = useMemo(() => ({ turn }), [turn]);
  return (
    <div className="scroll" role="region" aria-label="Transcript" tabIndex={0} data-arrows-scroll>
      <div className="transcript">
        {judgments.map(({ check, outcome, reason, judge }, index) => (
          <div key={index} className="verdict">
            <div className="verdict-title"><OutcomeMark outcome={outcome} /><span className="grow prose">{check}</span></div>
            {reason !== "" && <LongText text={reason} />}
            {judge !== null && <span className="faint">Judged by {judge}</span>}
          </div>
        ))}
        {children}
        <div className="row wrap">
          {topics.map((topic) => <span key={topic} className="tag accent" title="Topic"><span className="clip"><bdi>{topic}</bdi></span></span>)}
          {tactics.map((tactic) => <span key={tactic} className="tag" title="What the user does">{tactic}</span>)}
        </div>
        <Messages messages={messages} citation={citation} />
      </div>
    </div>
  );
}
