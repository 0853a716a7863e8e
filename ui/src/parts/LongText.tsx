import { useState } from "react";
import { useAction } from "../backend/useAction";
import { count } from "../wording";
import { Button } from "./Button";

/** Laying out much more than this at once stalls the window. */
export const LONGEST_AT_ONCE = 20_000;
const PREVIEW = 600;

/** For a text of which the window holds only the start. */
export interface Whole {
  characters: number;
  fetch: () => Promise<string>;
}

/** Text from a user or a model. It is only ever text, and a huge one asks before it is laid out. */
export function LongText({ text, className = "", whole }: { text: string; className?: string; whole?: Whole }) {
  if (!whole && text.length <= LONGEST_AT_ONCE) return <div className={`prose ${className}`} dir="auto">{text}</div>;
  return <HugeText text={text} className={`prose ${className}`} whole={whole} />;
}

function HugeText({ text, className, whole }: { text: string; className: string; whole: Whole | undefined }) {
  const [opened, setOpened] = useState<{ fetched?: string }>();
  const open = useAction(async () => setOpened({ fetched: await whole?.fetch() }));
  if (opened) return <div className={className} dir="auto">{pieces(opened.fetched ?? text).map((piece, index) => <div key={index} className="piece">{piece}</div>)}</div>;
  return (
    <div className="stack tight">
      <div className={className} dir="auto">{start(text, PREVIEW)}…</div>
      <Button disabled={open.busy} onClick={() => open.start()}>Show all {count(whole?.characters ?? text.length, "character")}</Button>
      {open.failure && <p className="problem" role="alert">{open.failure.message}</p>}
    </div>
  );
}

/** Only the pieces in sight are laid out. Each ends with a line if it can, and else with a word. */
export function pieces(text: string): string[] {
  const all = [];
  for (let rest = text; rest !== ""; ) {
    const most = start(rest, LONGEST_AT_ONCE);
    const length = rest.length <= LONGEST_AT_ONCE ? rest.length : most.lastIndexOf("\n") + 1 || most.lastIndexOf(" ") + 1 || most.length;
    all.push(rest.slice(0, length));
    rest = rest.slice(length);
  }
  return all;
}

/** It never ends halfway through a character. */
function start(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}
