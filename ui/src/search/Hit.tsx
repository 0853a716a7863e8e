import type { FoundIn, SearchHit } from "../backend/types";
import { OutcomeMark } from "../parts/OutcomeMark";

const PLACES: Record<FoundIn, string> = {
  system: "System prompt",
  user: "User",
  assistant: "Chatbot",
  tool_call: "Tool call",
  tool_result: "Tool",
  error: "Error",
  metadata: "Metadata",
  reason: "Judge",
  note: "Note",
};

export function Hit({ hit }: { hit: SearchHit | undefined }) {
  if (!hit) return <span className="faint">Loading…</span>;
  const { snippet } = hit;
  return (
    <>
      <OutcomeMark outcome={hit.outcome} />
      <div className="grow">
        <div className="row">
          <strong className="clip grow"><bdi>{hit.case}</bdi></strong>
          <span className="faint clip persona" title={`Run ${hit.run}`}><bdi>{hit.run_name}</bdi></span>
        </div>
        <div className="faint row snippet">
          {snippet && <span>{PLACES[snippet.found_in]}: </span>}
          <bdi className="clip">{snippet?.pieces.map(({ text, matched }, index) => (matched ? <mark key={index}>{text}</mark> : text)) ?? hit.preview}</bdi>
        </div>
      </div>
    </>
  );
}
