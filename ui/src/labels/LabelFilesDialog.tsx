import { Download, FileUp } from "lucide-react";
import { useState } from "react";
import { call, pickExportFile, pickLabelFiles } from "../backend/bridge";
import type { ImportedLabels, LabelFormat, RunId } from "../backend/types";
import { useAction } from "../backend/useAction";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { count } from "../wording";

export function LabelFilesDialog({ run, onImported, onClose }: { run: RunId; onImported: () => void; onClose: () => void }) {
  const [reviewer, setReviewer] = useState("");
  const [done, setDone] = useState<string>();
  const action = useAction(async (work: () => Promise<string | undefined>) => {
    setDone(undefined);
    setDone(await work());
  });
  const save = (format: LabelFormat) => action.start(async () => {
    const path = await pickExportFile(`labels-${run}`, format, "Export the labels");
    if (path === null) return;
    await call("export_labels", { run, format, path });
    return `Saved to ${path}`;
  });
  const load = () => action.start(async () => {
    const paths = await pickLabelFiles();
    if (paths.length === 0) return;
    const imported = await call("import_labels", { run, paths, reviewer: reviewer.trim() || null });
    onImported();
    return describe(imported);
  });
  return (
    <Dialog title="Share labels" onClose={onClose}>
      <p className="soft">Several people can label the same conversations, each on their own computer. Export your labels and import theirs: the majority then decides. Importing a file twice doubles nothing.</p>
      <div className="row">
        <Button icon={Download} disabled={action.busy} onClick={() => save("csv")}>Export as CSV</Button>
        <Button icon={Download} disabled={action.busy} onClick={() => save("jsonl")}>Export as JSONL</Button>
        <Button icon={FileUp} disabled={action.busy} onClick={load}>Import files</Button>
      </div>
      <Field label="Reviewer of imported rows that name none" hint="Files that Rehearsal exported need no name.">
        {(control) => <input {...control} dir="auto" value={reviewer} onChange={(event) => setReviewer(event.target.value)} />}
      </Field>
      {action.failure && <Notice tone="danger">{action.failure.message}</Notice>}
      {done && <Notice tone="success">{done}</Notice>}
      <div className="actions"><Button onClick={onClose}>Close</Button></div>
    </Dialog>
  );
}

function describe({ added, unchanged, outdated, unlabelled, reviewers }: ImportedLabels): string {
  const sentences = [
    `Added ${count(added, "label")}.`,
    reviewers.length > 0 && `Reviewers: ${reviewers.join(", ")}.`,
    unchanged > 0 && `${count(unchanged, "was", "were")} already here.`,
    outdated > 0 && `${count(outdated, "was", "were")} older than the same reviewer’s label.`,
    unlabelled > 0 && `${count(unlabelled, "row")} had no label.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
