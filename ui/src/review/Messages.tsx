import { type ReactNode, useEffect, useRef } from "react";
import type { Judgment, Message, Role } from "../backend/types";
import { LongText, type Whole } from "../parts/LongText";
import { ExactTextSwitch, Reply } from "../replies/Reply";
import { duration } from "../wording";
import { GradeTag } from "./Grades";
import { stepsAt, tokens, Trace } from "./Trace";

const SPEAKERS: Record<Role, string> = { system: "System prompt", user: "User", assistant: "Chatbot", tool: "Tool" };

/** Each message's reply number, which is what a verdict's `turn` counts. It mirrors `Message::is_reply`. */
function replyNumbers(messages: Message[]): (number | undefined)[] {
  let replies = 0;
  return messages.map(({ role, history, tool_calls = [], content }) => {
    const onlyCallsTools = tool_calls.length > 0 && content.trim() === "";
    return role === "assistant" && !history && !onlyCallsTools ? ++replies : undefined;
  });
}

/** Each message's turn, for those that open one. It mirrors `Message::opens_turn`. */
function turnNumbers(messages: Message[]): (number | undefined)[] {
  let turns = 0;
  return messages.map(({ role, history, content }) => (role === "user" && !history && content.trim() !== "" ? ++turns : undefined));
}

/** The reply that a verdict rests on. A new object leads to it again. */
export interface Citation {
  turn: number | null;
}

interface MessagesProps {
  messages: Message[];
  citation?: Citation;
  /** Their grades of single replies are marked on those replies. */
  judgments?: Judgment[];
  /** The position of a message that a search matched. */
  found?: number;
  /** What to show beside each of the user’s turns, which count from 1. */
  atTurn?: (turn: number, message: Message) => ReactNode;
  /** By its position, the rest of a reply that came cut. */
  wholeOf?: (message: number) => Whole | undefined;
}

export function Messages({ messages, citation, judgments = [], found, atTurn, wholeOf }: MessagesProps) {
  const cited = useRef<HTMLLIElement>(null);
  useEffect(() => {
    cited.current?.scrollIntoView({ block: "nearest" });
  }, [citation]);
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    list.current?.querySelector(".found")?.scrollIntoView({ block: "nearest" });
  }, [found]);
  const [numbers, turns] = [replyNumbers(messages), turnNumbers(messages)];
  const steps = messages.map((message, index) => (message.tool_calls?.length ? stepsAt(messages, index) : []));
  const traced = new Set(steps.flat().map(({ result }) => result));
  return (
    <ol ref={list} className="messages">
      {messages.map((message, index) => {
        if (traced.has(message)) return null;
        const [reply, turn, whole] = [numbers[index], turns[index], wholeOf?.(index)];
        const isCited = reply !== undefined && reply === citation?.turn;
        const { latency_ms, first_token_ms, usage } = message;
        const facts = [reply && `reply ${reply}`, latency_ms !== undefined && duration(latency_ms), first_token_ms !== undefined && `first token after ${duration(first_token_ms)}`, usage && tokens(usage)];
        return (
          <li key={index} ref={isCited ? cited : undefined} className={`message ${message.role}${index === found ? " found" : ""}`} aria-current={isCited || undefined}>
            <div className="speaker">
              <strong>{SPEAKERS[message.role]}</strong>
              {message.role !== "user" && <span>{facts.filter(Boolean).join(" · ")}</span>}
              {message.history && <span className="tag">Earlier message, not judged</span>}
              {message.original !== undefined && <span className="tag">Rewritten</span>}
              {message.cached && <CachedTag />}
              {message.truncated && <span className="tag warning">Cut off at the token limit</span>}
              {isCited && <span className="tag accent">Cited</span>}
              {message.role === "assistant" && <ExactTextSwitch text={message.content} />}
              {turn !== undefined && atTurn?.(turn, message)}
            </div>
            {message.content.trim() !== "" && <div className="bubble">{message.role === "assistant" && !whole ? <Reply text={message.content} /> : <LongText text={message.content} whole={whole} />}</div>}
            {message.content.trim() === "" && !message.tool_calls?.length && <div className="bubble faint">Nothing was said.</div>}
            {message.original !== undefined && <div className="aside"><span className="faint">Original</span><LongText text={message.original} /></div>}
            {steps[index]?.map((step, index) => <Trace key={index} step={step} />)}
            {reply !== undefined && <ReplyGrades reply={reply} judgments={judgments} />}
          </li>
        );
      })}
    </ol>
  );
}

export function CachedTag() {
  return <span className="tag" title="Replayed from an earlier call, with that call’s timings and tokens.">Cached</span>;
}

function ReplyGrades({ reply, judgments }: { reply: number; judgments: Judgment[] }) {
  const graders = judgments.filter(({ detail }) => detail?.kind === "grades" && detail.grades.some(({ criterion }) => criterion === null));
  return graders.map(({ detail, judge, kind }, index) => {
    const graded = detail?.kind === "grades" ? detail.grades.find(({ turn }) => turn === reply) : undefined;
    return graded && (
      <div key={index} className="aside" role="note">
        <GradeTag grade={graded.verdict} of={kind === "role_adherence" ? "in role" : undefined} />
        <div>
          {graded.reason !== "" && <LongText text={graded.reason} />}
          {graders.length > 1 && <span className="faint">{judge}</span>}
        </div>
      </div>
    );
  });
}
