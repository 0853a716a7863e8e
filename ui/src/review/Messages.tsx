import { useEffect, useRef } from "react";
import type { Message, Role } from "../backend/types";
import { LongText } from "../parts/LongText";
import { duration } from "../wording";

const SPEAKERS: Record<Role, string> = { system: "System prompt", user: "User", assistant: "Chatbot", tool: "Tool" };

/** Each message's reply number, which is what a verdict's `turn` counts. It mirrors `Message::is_reply`. */
export function replyNumbers(messages: Message[]): (number | undefined)[] {
  let replies = 0;
  return messages.map(({ role, history, tool_calls = [], content }) => {
    const onlyCallsTools = tool_calls.length > 0 && content.trim() === "";
    return role === "assistant" && !history && !onlyCallsTools ? ++replies : undefined;
  });
}

/** The reply that a verdict rests on. A new object leads to it again. */
export interface Citation {
  turn: number | null;
}

export function Messages({ messages, citation }: { messages: Message[]; citation?: Citation }) {
  const cited = useRef<HTMLLIElement>(null);
  useEffect(() => {
    cited.current?.scrollIntoView({ block: "nearest" });
  }, [citation]);
  const numbers = replyNumbers(messages);
  return (
    <ol className="messages">
      {messages.map((message, index) => {
        const reply = numbers[index];
        const isCited = reply !== undefined && reply === citation?.turn;
        return (
          <li key={index} ref={isCited ? cited : undefined} className={`message ${message.role}`} aria-current={isCited || undefined}>
            <div className="speaker">
              <strong>{SPEAKERS[message.role]}</strong>
              {reply !== undefined && <span>reply {reply}{message.latency_ms !== undefined && ` · ${duration(message.latency_ms)}`}</span>}
              {message.history && <span className="tag">Earlier message, not judged</span>}
              {message.truncated && <span className="tag warning">Cut off at the token limit</span>}
              {isCited && <span className="tag accent">Cited</span>}
            </div>
            <div className="bubble">
              {message.content !== "" && <LongText text={message.content} />}
              {message.tool_calls?.map((call, index) => <LongText key={index} className="raw" text={`${call.name} ${JSON.stringify(call.arguments)}`} />)}
              {message.content === "" && !message.tool_calls?.length && <span className="faint">Nothing was said.</span>}
            </div>
          </li>
        );
      })}
    </ol>
  );
}
