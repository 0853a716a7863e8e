import { useState } from "react";
import { call } from "../backend/bridge";
import { FormDialog } from "../parts/Dialog";
import { Field } from "../parts/Field";

interface ReviewerDialogProps {
  name: string;
  onNamed: (name: string) => void;
  onClose: () => void;
}

export function ReviewerDialog({ name: known, onNamed, onClose }: ReviewerDialogProps) {
  const [name, setName] = useState(known);
  return (
    <FormDialog title="Who is labelling?" verb="Continue" incomplete={name.trim() === ""} onSubmit={() => call("set_reviewer", { name }).then(onNamed)} onClose={onClose}>
      <Field label="Your name" hint="It keeps your labels apart from other people’s, and is remembered on this computer.">
        {(control) => <input {...control} dir="auto" value={name} onChange={(event) => setName(event.target.value)} />}
      </Field>
    </FormDialog>
  );
}
