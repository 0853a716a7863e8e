import { useState } from "react";
import { call } from "../backend/bridge";
import type { Conversation, Judgment, LabelItem } from "../backend/types";
import { useAction } from "../backend/useAction";
import { useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { LongText } from "../parts/LongText";
import { OutcomeMark } from "../parts/OutcomeMark";
import { useShortcuts } from "../shortcuts";
import { HOW_CHOSEN } from "./queues";
import { ReviewerDialog } from "./ReviewerDialog";

interface VerdictLabelsProps {
  conversation: Conversation;
  verdict: Judgment;
  /** Whether the keys are for this verdict. */
  hasKeys: boolean;
}

/** What people made of a verdict's check, and the reader's own say on it. */
export function VerdictLabels({ conversation: { id, labels, overrulings }, verdict, hasKeys }: VerdictLabelsProps) {
  const item: LabelItem = { conversation: id, check: verdict.check, kind: verdict.kind };
  const reviewer = useQuery([], () => call("reviewer"));
  const given = labels.filter((label) => sharesCheck(label, item));
  // A blind label that was reversed stands before its reversal.
  const own = given.findLast(({ provenance }) => provenance && provenance.reviewer.toLowerCase() === reviewer.data?.toLowerCase());
  const overruling = overrulings.find((overruling) => sharesCheck(overruling, item));
  // The label that waits for its reviewer's name.
  const [unnamed, setUnnamed] = useState<{ pass: boolean }>();
  const [noting, setNoting] = useState(false);
  const action = useAction((work: Promise<unknown>) => work);
  const store = (reviewer: string, pass: boolean, note: string) => call("add_label", { label: { item, reviewer, queue: { picked: id }, pass, note } });
  const label = (pass: boolean) => {
    if (action.busy || !reviewer.current || own?.outcome === (pass ? "pass" : "fail")) return;
    // Another verdict's dialog may have stored a name since this one was fetched.
    action.start(call("reviewer").then((name) => (name === null ? setUnnamed({ pass }) : store(name, pass, "").then(reviewer.reload))));
  };
  // Taking a blind label back with the verdict in view would bias the random sample.
  const canUndo = own?.provenance !== undefined && own.provenance.chosen !== "random";
  const undo = () => canUndo && own.provenance && !action.busy && action.start(call("withdraw_label", { item, reviewer: own.provenance.reviewer }));
  const answer = (agrees: boolean) => verdict.outcome !== "error" && label((verdict.outcome === "pass") === agrees);
  useShortcuts(hasKeys ? { agree: () => answer(true), overrule: () => answer(false), withdraw: undo } : {});
  return (
    <div className="stack tight verdict-labels">
      {overruling && <div><span className="tag accent">{overruling.verdict === "error" ? "Settled" : "Overruled"}: counts as a {overruling.outcome}</span></div>}
      {given.map((label, index) => <Label key={index} label={label} />)}
      <div className="row wrap" role="group" aria-label="Your label">
        <span className="faint">Your label</span>
        <div className="segments">
          <button type="button" aria-pressed={own?.outcome === "pass"} onClick={() => label(true)}>Pass</button>
          <button type="button" aria-pressed={own?.outcome === "fail"} onClick={() => label(false)}>Fail</button>
        </div>
        {own && <span><Button kind="quiet" onClick={() => setNoting(true)}>Note</Button> {canUndo && <Button kind="quiet" onClick={undo}>Undo</Button>}</span>}
      </div>
      {action.failure && <p className="problem" role="alert">{action.failure.message}</p>}
      {unnamed && <ReviewerDialog name="" onNamed={(name) => action.start(store(name, unnamed.pass, "").then(reviewer.reload))} onClose={() => setUnnamed(undefined)} />}
      {noting && own?.provenance && <NoteDialog note={own.reason} onSave={(note) => store(own.provenance?.reviewer ?? "", own.outcome === "pass", note)} onClose={() => setNoting(false)} />}
    </div>
  );
}

export function Label({ label: { outcome, reason, provenance } }: { label: Judgment }) {
  return (
    <div className="graded" role="note" aria-label="Label">
      <OutcomeMark outcome={outcome} />
      <div className="grow">
        <strong><bdi>{provenance?.reviewer || "Label"}</bdi></strong>
        {reason !== "" && <LongText className="soft" text={reason} />}
        <p className="faint">{HOW_CHOSEN[provenance?.chosen ?? "supplied"]}</p>
      </div>
    </div>
  );
}

type OfCheck = Pick<Judgment, "check" | "kind">;

export function sharesCheck(one: OfCheck, other: OfCheck): boolean {
  return one.check === other.check && one.kind === other.kind;
}

function NoteDialog({ note: known, onSave, onClose }: { note: string; onSave: (note: string) => Promise<unknown>; onClose: () => void }) {
  const [note, setNote] = useState(known);
  return (
    <FormDialog title="A note on your label" verb="Save" onSubmit={() => onSave(note)} onClose={onClose}>
      <Field label="Note" hideLabel>{(control) => <input {...control} dir="auto" value={note} onChange={(event) => setNote(event.target.value)} />}</Field>
    </FormDialog>
  );
}
