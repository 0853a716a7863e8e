import { Hourglass, Scale } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { call } from "../backend/bridge";
import type { AbridgedConversation, Conversation, ConversationId, CutReply, Ending, Lineage, LiveConversation, Rescoring, RunId } from "../backend/types";
import { changesLive, changesRun, useQuery } from "../backend/useQuery";
import { BranchDialog } from "../branching/BranchDialog";
import { BranchButton, Branches } from "../branching/Branches";
import { Metadata } from "../importing/Metadata";
import { LongText } from "../parts/LongText";
import { Notice } from "../parts/Notice";
import { OutcomeMark } from "../parts/OutcomeMark";
import { Loaded, Placeholder, Spinner } from "../parts/Placeholder";
import { SimulationNotice } from "../realism/Spoiled";
import { OverruledTag, STAGES } from "./ConversationList";
import { DeleteConversation } from "./DeleteConversation";
import { MakeCase } from "./MakeCase";
import { type Citation, Messages } from "./Messages";
import { ToolState } from "./Trace";
import { decides, RawReply, Verdicts } from "./Verdicts";

const ENDINGS: Record<Ending, string> = {
  inputs_done: "Every scripted message was answered",
  user_done: "The user was done",
  max_turns: "The turn limit was reached",
  repeating: "The two sides began to repeat themselves",
  recorded: "It was recorded elsewhere",
  target_error: "The chatbot failed",
  simulator_error: "The simulated user failed",
};

interface FinishedProps {
  /** The position of a message that a search matched. */
  found?: number;
  onDeleted?: () => void;
}

/** A conversation's transcript and its verdicts, side by side. */
export function ConversationPanes({ run, id, rescoring, ...finished }: { run: RunId; id: ConversationId; rescoring?: Rescoring } & FinishedProps) {
  const isLive = useRef(true);
  const query = useQuery(
    [id, rescoring],
    async () => {
      const live = await call("live_conversation", { id });
      isLive.current = live !== null;
      return live ?? (rescoring ? call("preview_rescored_conversation", { id, rescoring }) : call("conversation", { id }));
    },
    (event) => (isLive.current ? changesLive : changesRun)(run)(event),
  );
  if (query.failure?.code === "not_found") {
    return <Placeholder icon={Hourglass} title="This conversation was not finished, or was deleted">An unfinished one starts afresh when the run resumes.</Placeholder>;
  }
  return (
    <Loaded query={query} what="the conversation">
      {(conversation) =>
        "stage" in conversation
          ? <InProgress key={conversation.id} conversation={conversation} />
          : <Finished key={conversation.id} fetched={conversation} {...finished} />
      }
    </Loaded>
  );
}

function Finished({ fetched, found, onDeleted }: { fetched: AbridgedConversation } & FinishedProps) {
  // An explanation shows at once, and gives way to whatever is fetched after it.
  const [explained, setExplained] = useState<{ after: Conversation; conversation: Conversation }>();
  const conversation = explained?.after === fetched ? explained.conversation : fetched;
  const { id, messages, ending, error, early_stop, judgments, outcome, overruled, lineage, tool_state } = conversation;
  const standing = judgments.filter((judgment) => decides(judgment, judgments));
  const firstFailure = judgments.findIndex((judgment) => judgment.outcome === "fail" && standing.includes(judgment));
  const [branching, setBranching] = useState<{ turn: number; said: string }>();
  const [focus, setFocus] = useState<Citation & { index: number }>({ index: firstFailure, turn: judgments[firstFailure]?.turn ?? null });
  const wholeOf = wholeReplies(id, fetched.cut_replies);
  return (
    <>
      <section className="pane" aria-label="Transcript">
        <div className="pane-header"><OutcomeMark outcome={outcome} /><Title conversation={conversation} />{overruled && <OverruledTag />}<MakeCase id={id} /><DeleteConversation conversation={conversation} onDeleted={onDeleted} /></div>
        <div className="scroll" tabIndex={0} data-arrows-scroll>
          <div className="transcript">
            {ending !== "recorded" && <SystemPrompt id={id} />}
            <Metadata metadata={conversation.metadata} />
            {lineage && <Origin lineage={lineage} />}
            <Messages messages={messages} citation={focus} judgments={standing} found={found} wholeOf={wholeOf} atTurn={(turn, { content }) => <BranchButton turn={turn} onClick={() => setBranching({ turn, said: content })} />} />
            {tool_state !== null && <ToolState state={tool_state} title="Final state of the tools" />}
            {error ? (
              <>
                <Notice tone="warning" title={ENDINGS[ending]}>{error.message.replace(`${ENDINGS[ending]}: `, "")}</Notice>
                {error.raw !== null && <RawReply raw={error.raw} />}
              </>
            ) : (
              <p className="ending faint">{ENDINGS[ending]}{early_stop && ", although the chatbot had just asked a question"}.</p>
            )}
            <SimulationNotice simulation={conversation.simulation} />
            <Branches id={id} />
          </div>
        </div>
      </section>
      {branching && <BranchDialog id={id} {...branching} onClose={() => setBranching(undefined)} />}
      <Verdicts
        conversation={conversation}
        focused={focus.index}
        onFocus={(index, turn) => setFocus({ index, turn: turn ?? judgments[index]?.turn ?? null })}
        onExplained={(conversation) => setExplained({ after: fetched, conversation })}
      />
    </>
  );
}

/** By a message's position, how to get the rest of it if it came cut. */
export function wholeReplies(id: ConversationId, cuts: CutReply[] = []) {
  return (message: number) => {
    const cut = cuts.find((cut) => cut.message === message);
    return cut && { characters: cut.characters, fetch: () => call("message_text", { id, message }) };
  };
}

function InProgress({ conversation }: { conversation: LiveConversation }) {
  const { messages, writing, stage } = conversation;
  const pane = useRef<HTMLDivElement>(null);
  // New words stay in sight until the reader scrolls up.
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current && pane.current) pane.current.scrollTop = pane.current.scrollHeight;
  }, [conversation]);
  return (
    <>
      <section className="pane" aria-label="Transcript">
        <div className="pane-header"><span className="outcome"><Spinner /></span><Title conversation={conversation} /></div>
        <div
          ref={pane}
          className="scroll"
          tabIndex={0}
          data-arrows-scroll
          onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
            following.current = scrollHeight - scrollTop - clientHeight < 60;
          }}
        >
          <div className="transcript">
            <Messages messages={writing === "" ? messages : [...messages, { role: "assistant", content: writing }]} />
            <p className="ending faint">{STAGES[stage]}</p>
          </div>
        </div>
      </section>
      <section className="pane" aria-label="Verdicts">
        <div className="pane-header"><h2>Verdicts</h2></div>
        <Placeholder icon={Scale} title={stage === "judging" ? "The judge is reading" : "Not judged yet"}>Verdicts come when the conversation is over.</Placeholder>
      </section>
    </>
  );
}

function Title({ conversation }: { conversation: Conversation | LiveConversation }) {
  return (
    <>
      <h2 className="clip"><bdi>{conversation.case}</bdi></h2>
      <span className="faint clip grow trial">{[conversation.persona, conversation.augmenter].map((part, index) => part && <span key={index}><bdi>{part}</bdi> · </span>)}trial {conversation.trial}</span>
    </>
  );
}

function Origin({ lineage: { archetype, persona_id, persona } }: { lineage: Lineage }) {
  return (
    <div className="lineage" role="note" aria-label="Lineage">
      <p className="faint">Generated from the archetype <strong><bdi>{archetype}</bdi></strong>, as the persona <strong><bdi>{persona_id}</bdi></strong></p>
      <LongText className="soft" text={persona} />
    </div>
  );
}

/** Fetched only when opened, because it means reading the run's whole plan. */
export function SystemPrompt({ id }: { id: ConversationId }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>System prompt</summary>
      {open && <SystemPromptText id={id} />}
    </details>
  );
}

function SystemPromptText({ id }: { id: ConversationId }) {
  const prompt = useQuery([id], () => call("system_prompt", { id }));
  return <Loaded query={prompt} what="the system prompt">{(text) => (text === null ? <p className="faint">The chatbot had none.</p> : <LongText className="raw" text={text} />)}</Loaded>;
}
