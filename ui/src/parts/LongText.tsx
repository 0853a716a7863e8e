import { useState } from "react";
import { count } from "../wording";
import { Button } from "./Button";

/** Laying out much more than this at once stalls the window. */
export const LONGEST_AT_ONCE = 20_000;
const PREVIEW = 600;

/** Text from a user or a model. It is only ever text, and a huge one asks before it is laid out. */
export function LongText({ text, className = "" }: { text: string; className?: string }) {
  const [whole, setWhole] = useState(false);
  if (whole || text.length <= LONGEST_AT_ONCE) return <div className={`prose ${className}`} dir="auto">{text}</div>;
  const preview = text.slice(0, PREVIEW).replace(/[\ud800-\udbff]$/, "");
  return (
    <div className="stack tight">
      <div className={`prose ${className}`} dir="auto">{preview}…</div>
      <Button onClick={() => setWhole(true)}>Show all {count(text.length, "character")}</Button>
    </div>
  );
}
