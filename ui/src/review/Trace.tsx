import { Wrench } from "lucide-react";
import type { JsonValue, Message, ToolCall, Usage } from "../backend/types";
import { LongText } from "../parts/LongText";
import { focusableWhenScrolling } from "../parts/scrolling";

interface ToolStep {
  call: ToolCall;
  result: Message | undefined;
}

/** The calls of the message at `index`, each with its result. Ids need only be unique within one step. */
export function stepsAt(messages: Message[], index: number): ToolStep[] {
  const results: Message[] = [];
  for (let next = index + 1, message = messages[next]; message?.role === "tool"; message = messages[++next]) results.push(message);
  return (messages[index]?.tool_calls ?? []).map((call) => {
    const found = results.findIndex((result) => result.tool_call_id === call.id);
    return { call, result: found < 0 ? undefined : results.splice(found, 1)[0] };
  });
}

export function Trace({ step: { call, result } }: { step: ToolStep }) {
  return (
    <div className={result?.tool_error ? "trace failed" : "trace"} role="group" aria-label={`Call of ${call.name}`}>
      <div className="row">
        <Wrench size={13} aria-hidden />
        <code className="clip"><strong>{call.name}</strong></code>
        {result?.tool_error && <span className="tag warning">Error</span>}
        {result?.usage && <span className="faint grow trace-tokens">{tokens(result.usage)}</span>}
      </div>
      <dl>
        <dt>Arguments</dt>
        <dd ref={focusableWhenScrolling}><LongText text={json(call.arguments)} /></dd>
        <dt>Result</dt>
        <dd ref={focusableWhenScrolling}>{result ? <LongText text={result.content} /> : <span className="faint">None</span>}</dd>
      </dl>
    </div>
  );
}

export function ToolState({ state, title }: { state: JsonValue; title: string }) {
  return json(state) !== "{}" && (
    <details open>
      <summary>{title}</summary>
      <LongText className="raw" text={json(state)} />
    </details>
  );
}

export function tokens({ input_tokens, output_tokens }: Usage): string {
  return `${input_tokens.toLocaleString("en-GB")} tokens in, ${output_tokens.toLocaleString("en-GB")} out`;
}

/** Arguments that were not valid JSON arrive as the text that the model wrote. */
function json(value: JsonValue): string {
  if (typeof value === "string") return value;
  const line = JSON.stringify(value);
  return line.length <= 120 ? line : JSON.stringify(value, null, 2);
}
