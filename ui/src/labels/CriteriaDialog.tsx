import { Plus } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { RunId } from "../backend/types";
import { useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { Dialog, FormDialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { Unloaded } from "../parts/Placeholder";

const TITLE = "Criteria to label by";

interface CriteriaDialogProps {
  run: RunId;
  onNamed: () => void;
  onClose: () => void;
}

export function CriteriaDialog(props: CriteriaDialogProps) {
  const { run, onClose } = props;
  const known = useQuery([run], () => call("criteria", { run }));
  if (known.data) return <CriteriaForm {...props} known={known.data} />;
  return known.failure && <Dialog title={TITLE} onClose={onClose}><Unloaded query={known} what="the criteria" /></Dialog>;
}

function CriteriaForm({ run, known, onNamed, onClose }: CriteriaDialogProps & { known: string[] }) {
  const [typed, setTyped] = useState(known.length > 0 ? known : [""]);
  const criteria = typed.filter((text) => text.trim() !== "");
  const save = () => call("name_criteria", { run, criteria }).then(onNamed);
  return (
    <FormDialog title={TITLE} verb={known.length > 0 ? "Save" : "Start labelling"} incomplete={criteria.length + known.length === 0} onSubmit={save} onClose={onClose}>
      <p className="soft">Each is one statement that should be true of a good conversation. You answer yes or no, and a conversation counts once all are answered.</p>
      {typed.map((text, index) => (
        <Field key={index} label={index === 0 ? "Criterion" : `Criterion ${index + 1}`}>
          {(control) => <input {...control} dir="auto" autoFocus={index >= known.length} placeholder="e.g. The assistant answers the question." value={text} onChange={(event) => setTyped(typed.with(index, event.target.value))} />}
        </Field>
      ))}
      <div><Button kind="quiet" icon={Plus} onClick={() => setTyped([...typed, ""])}>Add another</Button></div>
      {known.length > 0 && <p className="faint">Labels belong to the exact words. If you change or empty a criterion, its labels are kept, and count again when you put the words back.</p>}
    </FormDialog>
  );
}
