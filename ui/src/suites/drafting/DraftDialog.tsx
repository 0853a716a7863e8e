import { useState } from "react";
import { call } from "../../backend/bridge";
import type { DraftedItems, Drafting } from "../../backend/types";
import { useQuery } from "../../backend/useQuery";
import { go } from "../../navigation";
import { Dialog } from "../../parts/Dialog";
import { Field } from "../../parts/Field";
import { Notice } from "../../parts/Notice";
import { Unloaded } from "../../parts/Placeholder";
import { at, text } from "../document";
import type { SuiteDraft } from "../draft";
import { DraftPreview } from "./DraftPreview";
import { PromptForm } from "./PromptForm";

interface DraftDialogProps {
  /** The open suite to add to. With none, a new one is made. */
  suite?: SuiteDraft;
  /** What was typed as the new suite's name. */
  name?: string;
  onClose: () => void;
}

/** From a system prompt to personas, cases and criteria, which are read before any suite changes. */
export function DraftDialog({ suite, name: typedName, onClose }: DraftDialogProps) {
  const [prompt, setPrompt] = useState(() => text(at(suite?.state.document, ["target", "system"])));
  const [name, setName] = useState(typedName || "My chatbot");
  const [drafting, setDrafting] = useState<Drafting>();
  const keep = async (kept: DraftedItems) => {
    if (suite) await addTo(suite, prompt, kept);
    else go.suite((await call("save_drafted", { to: { kind: "new", name }, prompt, kept })).suite);
    onClose();
  };
  const close = () => void call("cancel_drafting").finally(onClose);
  return (
    <Dialog title="Draft from a system prompt" atStake={drafting && "this draft"} onClose={close}>
      {/* Hidden and not removed, so that going back finds its choices as they were. */}
      <div hidden={drafting !== undefined}>
        <div className="stack"><PromptForm prompt={prompt} onPrompt={setPrompt} suite={suite} onDrafted={setDrafting} onClose={close} /></div>
      </div>
      {drafting && (
        <DraftPreview drafting={drafting} verb={suite ? "Add to the suite" : "Create the suite"} onKeep={keep} onBack={() => setDrafting(undefined)}>
          <PromptNotes text={suite?.state.text ?? ""} prompt={prompt} />
          {!suite && <Field label="Name of the new suite">{(control) => <input {...control} dir="auto" value={name} onChange={(event) => setName(event.target.value)} />}</Field>}
        </DraftPreview>
      )}
    </Dialog>
  );
}

/** What will become of the prompt in a suite with this text. */
function PromptNotes(placed: { text: string; prompt: string }) {
  const placement = useQuery([placed], () => call("place_drafted", { ...placed, kept: { personas: [], cases: [], criteria: [] } }));
  return (
    <>
      {placement.data?.notes.map((note) => <Notice key={note}>{note}</Notice>)}
      <Unloaded query={placement} what="the notes on the chatbot" />
    </>
  );
}

/** One change, and so one step to undo. */
async function addTo(suite: SuiteDraft, prompt: string, kept: DraftedItems) {
  await suite.flush();
  const { edits } = await call("place_drafted", { text: suite.state.text, prompt, kept });
  if (!(await suite.change(() => edits))) throw new Error(suite.state.editFailure?.message ?? "The suite’s YAML must be mended first.");
}
