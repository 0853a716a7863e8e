import { CircleCheck, Inbox } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useRef, useState } from "react";
import { call } from "../backend/bridge";
import type { AbridgedQuestion, LabelItem } from "../backend/types";
import { useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { LongText } from "../parts/LongText";
import { Notice } from "../parts/Notice";
import { Loaded, Placeholder } from "../parts/Placeholder";
import { Progress } from "../parts/Progress";
import { SystemPrompt, wholeReplies } from "../review/ConversationPanes";
import { type Citation, Messages } from "../review/Messages";
import { ToolState } from "../review/Trace";
import { isEarlier, Verdict } from "../review/Verdicts";
import { keyCaps, type Shortcut, SHORTCUTS, useShortcuts } from "../shortcuts";
import { count } from "../wording";
import { QUEUES } from "./queues";
import { type SittingProps, useSitting } from "./useSitting";

export function Sitting({ onRestart, onClose, ...props }: SittingProps & { onRestart: () => void; onClose: () => void }) {
  const { queue } = props;
  const { item, note, setNote, answer, undo, last, labelled, skipped, left, failure } = useSitting(props);
  const question = useQuery([item, queue], async () => (item ? call("question", { item, queue }) : null));
  const [cited, setCited] = useState<Citation & { item: LabelItem }>();
  const noteField = useRef<HTMLInputElement>(null);
  const transcript = useRef<HTMLDivElement>(null);
  // A key that comes before its question is on screen would label something unread.
  const label = (verdict: "pass" | "fail") => question.current && question.data && answer(verdict);
  useShortcuts({ pass: () => label("pass"), fail: () => label("fail"), skip: () => answer("skip"), note: () => noteField.current?.focus(), undo });

  const undoButton = <KeyButton shortcut="undo" disabled={!last} onClick={undo}>Undo</KeyButton>;
  const problem = failure && <Notice tone="danger">{failure.message}</Notice>;
  if (!item) {
    const back = <Button kind="primary" onClick={onClose}>Back to the run</Button>;
    if (labelled + skipped + left === 0) return <Placeholder icon={Inbox} title="Nothing to label here" actions={back}>{QUEUES[queue].whyEmpty}</Placeholder>;
    const again = skipped + left > 0 && <Button onClick={onRestart}>Go through the rest</Button>;
    return (
      <>
        {problem}
        <Placeholder icon={CircleCheck} title={left > 0 ? "Your labels are saved" : "You reached the end of this queue"} actions={<>{last && undoButton}{again}{back}</>}>
          You have given {count(labelled, "label")} here{skipped > 0 && `, and skipped ${skipped}`}.
        </Placeholder>
      </>
    );
  }
  return (
    <div className="labelling">
      <section className="pane" aria-label="Transcript">
        <Loaded query={question} what="the conversation">{(shown) => shown && <Transcript key={shown.item.conversation} question={shown} citation={cited?.item === item ? cited : undefined} pane={transcript} />}</Loaded>
      </section>
      <section className="pane" aria-label="Your label">
        <div className="stack tight sitting-progress">
          <p className="figures" role="status"><strong>{labelled.toLocaleString("en-GB")} labelled</strong> <span className="faint">{skipped > 0 && `· ${skipped} skipped `}· {left.toLocaleString("en-GB")} to go</span></p>
          <Progress label="Labelled" done={labelled + skipped} total={labelled + skipped + left} />
        </div>
        <div className="scroll stack asked" tabIndex={0} data-arrows-scroll>{question.data && <Asked question={question.data} onReply={(turn) => setCited({ turn, item })} />}</div>
        <div className="stack tight answers">
          {problem}
          <input
            ref={noteField}
            className="input"
            dir="auto"
            aria-label="Note"
            placeholder="Press N to add a note, and Enter when it is written"
            value={note}
            onChange={(event) => setNote(event.target.value)}
            onKeyDown={({ key, nativeEvent }) => (key === "Enter" || key === "Escape") && !nativeEvent.isComposing && transcript.current?.focus()}
          />
          <div className="row verdict-keys">
            <KeyButton large shortcut="pass" onClick={() => label("pass")}>Yes, pass</KeyButton>
            <KeyButton large shortcut="fail" onClick={() => label("fail")}>No, fail</KeyButton>
          </div>
          <div className="row">
            <KeyButton shortcut="skip" onClick={() => answer("skip")}>Skip</KeyButton>
            {undoButton}
            {last && <span className="faint clip grow">Last answer: {last.answer}</span>}
          </div>
        </div>
      </section>
    </div>
  );
}

/** It takes the focus, so that the arrow keys scroll it. */
function Transcript({ question: { item, messages, tool_state, cut_replies }, citation, pane }: { question: AbridgedQuestion; citation?: Citation; pane: RefObject<HTMLDivElement | null> }) {
  useEffect(() => pane.current?.focus(), [pane]);
  return (
    <div ref={pane} className="scroll" tabIndex={0} data-arrows-scroll>
      <div className="transcript">
        <SystemPrompt id={item.conversation} />
        <Messages messages={messages} citation={citation} wholeOf={wholeReplies(item.conversation, cut_replies)} />
        {tool_state !== null && <ToolState state={tool_state} title="Final state of the tools" />}
      </div>
    </div>
  );
}

function Asked({ question: { asks, standards, place: [place, of], verdicts }, onReply }: { question: AbridgedQuestion; onReply: (turn: number) => void }) {
  return (
    <>
      {of > 1 && <p className="eyebrow">Check {place} of {of} in this conversation</p>}
      <h2>{asks}</h2>
      {standards.map((standard, index) => <LongText key={index} className="standard" text={standard} />)}
      {verdicts.length > 0 && <h3 className="eyebrow">{verdicts.length > 1 ? "What the judges said" : "What the judge said"}</h3>}
      {verdicts.map((verdict, index) => (
        <div key={index} className="verdict"><Verdict judgment={verdict} isEarlier={isEarlier(verdict, verdicts)} onReply={onReply} /></div>
      ))}
    </>
  );
}

function KeyButton({ shortcut, children, ...button }: { shortcut: Shortcut; children: ReactNode; large?: boolean; disabled?: boolean; onClick: () => void }) {
  const [key = ""] = SHORTCUTS[shortcut].keys;
  return <Button aria-keyshortcuts={key} {...button}><span>{children}</span><kbd aria-hidden>{keyCaps(key)}</kbd></Button>;
}
