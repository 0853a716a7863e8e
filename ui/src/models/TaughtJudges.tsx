import { Download, FileUp, Trash2 } from "lucide-react";
import { useState } from "react";
import { call, pickExportFile, pickTaughtJudge } from "../backend/bridge";
import type { TaughtJudgeView } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesModels, useQuery } from "../backend/useQuery";
import { Button, IconButton } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { Loaded } from "../parts/Placeholder";
import { useFirst } from "../parts/useFirst";
import { count, percent, range } from "../wording";

export function TaughtJudges() {
  const taught = useQuery([], () => call("taught_judges"), changesModels);
  const [file, setFile] = useState<string | null>(null);
  const browse = useAction(async () => setFile(await pickTaughtJudge()));
  return (
    <section className="stack" aria-label="Taught judges">
      <div className="section-head">
        <div className="grow">
          <h2>Taught judges</h2>
          <p className="soft">Local models that learnt from labels. Each is a small file that you can share, with none of the conversations in it.</p>
        </div>
        <Button icon={FileUp} onClick={() => browse.start()}>Add from a file</Button>
      </div>
      {browse.failure && <Notice tone="danger">{browse.failure.message}</Notice>}
      <Loaded query={taught} what="the taught judges">
        {({ judges, problems }) => (
          <>
            {judges.length === 0
              ? <p className="card soft">None yet. Open a run in Review, label some of its conversations, and press Teach a judge.</p>
              : <ul className="rows">{judges.map((judge) => <JudgeRow key={judge.name} judge={judge} />)}</ul>}
            {problems.map((problem) => <Notice key={problem} tone="warning">{problem}</Notice>)}
          </>
        )}
      </Loaded>
      {file !== null && <AddJudge file={file} onClose={() => setFile(null)} />}
    </section>
  );
}

function JudgeRow({ judge }: { judge: TaughtJudgeView }) {
  const { name, model, helps, accuracy, interval, plain_accuracy, passes, fails, teacher, from_teacher, summary } = judge;
  const [criteria, more] = useFirst(judge.criteria, 3);
  const [removing, setRemoving] = useState(false);
  const [saved, setSaved] = useState<string | null>(null);
  const save = useAction(async () => {
    setSaved(null);
    const path = await pickExportFile(name, "json", "Export the judge");
    if (path !== null) await call("export_taught_judge", { name, path });
    setSaved(path);
  });
  return (
    <li aria-label={`taught:${name}`}>
      <div className="model grow">
        <div className="row wrap">
          <h3>taught:{name}</h3>
          <span className="tag accent figures" title={summary}>Agrees {percent(accuracy)} ({range(interval)})</span>
          {!helps && <span className="tag warning" title={summary}>Teaching did not help</span>}
          {teacher !== null && <span className="tag warning" title={summary}>{count(from_teacher, "label")} from {teacher}, not from people</span>}
        </div>
        {criteria.map((criterion) => <p key={criterion} className="soft">“<bdi>{criterion}</bdi>”</p>)}
        {more && <div>{more}</div>}
        <p className="faint figures">{count(passes + fails, "label")}: {passes} pass and {fails} fail · runs on {model}, which untaught agrees {percent(plain_accuracy)}</p>
        {save.failure && <Notice tone="danger">{save.failure.message}</Notice>}
        {saved !== null && <Notice tone="success">Saved to {saved}</Notice>}
      </div>
      <Button icon={Download} disabled={save.busy} onClick={() => save.start()}>Export</Button>
      <IconButton icon={Trash2} label={`Remove taught:${name}`} onClick={() => setRemoving(true)} />
      {removing && (
        <FormDialog title={`Remove taught:${name}?`} verb="Remove" destructive onSubmit={() => call("remove_taught_judge", { name })} onClose={() => setRemoving(false)}>
          <p>Its file is deleted, and a suite that names it will need another judge. The labels that it learnt from and the verdicts that it gave are kept.</p>
        </FormDialog>
      )}
    </li>
  );
}

function AddJudge({ file, onClose }: { file: string; onClose: () => void }) {
  const [name, setName] = useState("");
  return (
    <FormDialog title="Add a taught judge" verb="Add" onSubmit={() => call("add_taught_judge", { file, name: name.trim() || null })} onClose={onClose}>
      <p className="soft">{file}</p>
      <Field label="Name" hint="Leave it empty to use the file’s name.">
        {(control) => <input {...control} dir="auto" value={name} onChange={(event) => setName(event.target.value)} />}
      </Field>
    </FormDialog>
  );
}
