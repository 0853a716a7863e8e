import { type ReactNode, useEffect, useRef, useState } from "react";
import type { DraftedItems, Drafting } from "../../backend/types";
import { useAction } from "../../backend/useAction";
import { Button } from "../../parts/Button";
import { GrowingText } from "../../parts/Field";
import { Notice } from "../../parts/Notice";
import { count, dollars } from "../../wording";

/** One drafted item. A criterion has no name. */
interface Row {
  name?: string;
  text: string;
  kept: boolean;
}

interface DraftPreviewProps {
  drafting: Drafting;
  /** The label of the button that keeps what is ticked. */
  verb: string;
  onKeep: (kept: DraftedItems) => Promise<void>;
  onBack: () => void;
  children: ReactNode;
}

export function DraftPreview({ drafting, verb, onKeep, onBack, children }: DraftPreviewProps) {
  const [criteria, setCriteria] = useState<Row[]>(drafting.criteria.map((text) => ({ text, kept: true })));
  const [cases, setCases] = useState<Row[]>(drafting.cases.map(({ name, user }) => ({ name, text: user, kept: true })));
  const [personas, setPersonas] = useState<Row[]>(drafting.personas.map(({ name, style }) => ({ name, text: style, kept: true })));
  const ticked = (rows: Row[]) => rows.filter(({ kept }) => kept);
  const keep = useAction(() => onKeep({
    personas: ticked(personas).map(({ name = "", text }) => ({ name, style: text })),
    cases: ticked(cases).map(({ name = "", text }) => ({ name, user: text })),
    criteria: ticked(criteria).map(({ text }) => text),
  }));
  const all = ticked([...criteria, ...cases, ...personas]);
  const hasBlank = all.some(({ name, text }) => name?.trim() === "" || text.trim() === "");
  // The button that had the focus has just been hidden.
  const opening = useRef<HTMLParagraphElement>(null);
  useEffect(() => opening.current?.focus(), []);
  const { shortfalls, ledger } = drafting;
  return (
    <>
      <fieldset className="drafting stack" disabled={keep.busy}>
        <p ref={opening} tabIndex={-1}>A model wrote this, so check it against your prompt. Reword what is nearly right, and untick the rest.</p>
        {shortfalls.length > 0 && (
          <Notice tone={shortfalls.some(({ error }) => error !== null) ? "warning" : "info"} title="Fewer than were asked for">{shortfalls.map(({ sentence }) => sentence).join("\n")}</Notice>
        )}
        <Rows title="Criteria" noun="criterion" about="Every case of the suite is judged by them." rows={criteria} onChange={setCriteria} />
        <Rows title="Cases" noun="case" about="A simulated user plays each." rows={cases} onChange={setCases} />
        <Rows title="Personas" noun="persona" about="They take turns to play these cases." rows={personas} onChange={setPersonas} />
        {ledger.spending.map(({ model, calls, usage, cost }) => (
          <p key={model} className="faint figures">{[model, count(calls, "call"), count(usage.input_tokens + usage.output_tokens, "token"), cost !== 0 && (cost === null ? "cost unknown" : dollars(cost))].filter(Boolean).join(" · ")}</p>
        ))}
      </fieldset>
      {children}
      {keep.failure && <Notice tone="danger">{keep.failure.message}</Notice>}
      <div className="actions">
        <span className="row grow faint figures" role="status">{hasBlank ? "Something ticked is empty." : `${all.length} ticked`}</span>
        <Button onClick={onBack}>Discard and go back</Button>
        <Button kind="primary" disabled={keep.busy || all.length === 0 || hasBlank} onClick={() => keep.start()}>{verb}</Button>
      </div>
    </>
  );
}

function Rows({ title, noun, about, rows, onChange }: { title: string; noun: string; about: string; rows: Row[]; onChange: (rows: Row[]) => void }) {
  return rows.length > 0 && (
    <section className="stack tight" aria-label={`Drafted ${title.toLowerCase()}`}>
      <div className="row"><h2>{title}</h2><span className="faint">{about}</span></div>
      {rows.map((row, index) => {
        const [which, change] = [`${noun} ${index + 1}`, (change: Partial<Row>) => onChange(rows.with(index, { ...row, ...change }))];
        return (
          <div key={index} className="drafted">
            <input type="checkbox" aria-label={`Keep ${which}`} checked={row.kept} onChange={() => change({ kept: !row.kept })} />
            {row.name !== undefined && <input className="input" dir="auto" aria-label={`Name of ${which}`} disabled={!row.kept} value={row.name} onChange={(event) => change({ name: event.target.value })} />}
            <div className="grow"><GrowingText className="input" aria-label={`Text of ${which}`} disabled={!row.kept} value={row.text} onChange={(event) => change({ text: event.target.value })} /></div>
          </div>
        );
      })}
    </section>
  );
}
