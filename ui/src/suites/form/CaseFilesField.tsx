import { FileSpreadsheet, X } from "lucide-react";
import { call, pickCaseFile } from "../../backend/bridge";
import { useAction } from "../../backend/useAction";
import { Button, IconButton } from "../../parts/Button";
import { Problems } from "../../parts/Field";
import { Fold } from "../../parts/Fold";
import { Notice } from "../../parts/Notice";
import { append, at, isMap, itemPath, items, type Path, removeItem, text } from "../document";
import { FormContext, holds, problemsAt, useForm } from "./context";
import { MapField } from "./MapField";
import { Shorthand } from "./Shorthand";
import { TextField } from "./TextField";

const FILES = ["cases_from"];

export function CaseFilesField() {
  const form = useForm();
  const add = useAction(async () => {
    const file = await pickCaseFile();
    if (file !== null) await form.change(append(FILES, await call("path_from_suite", { suite: await form.save(), file })));
  });
  return (
    <>
      <p className="soft">
        Each row of a CSV, Excel or JSONL file is a case. Call its columns <code>input</code>, and if you like <code>name</code>, <code>criteria</code> or <code>expected answer</code>.
        Other columns are variables. The file is read again for each run.
      </p>
      {items(at(form.document, FILES)).map((node, index) => (
        <div key={index} className="item">
          <CaseFile path={itemPath(form.document, FILES, index)} />
          <IconButton icon={X} label={`Remove the file ${text(isMap(node) ? node.file : node)}`} onClick={() => void form.change(removeItem(FILES, index))} />
        </div>
      ))}
      {add.failure && <Notice tone="danger">{add.failure.message}</Notice>}
      <div><Button icon={FileSpreadsheet} disabled={add.busy} onClick={() => add.start()}>Choose a file</Button></div>
    </>
  );
}

function CaseFile({ path }: { path: Path }) {
  const form = useForm();
  // What is wrong with the rows is shown once, beneath the fields, however the item is written.
  const ofRows = problemsAt(form, path);
  const diagnostics = form.diagnostics.filter((problem) => !ofRows.includes(problem));
  return (
    <div className="stack tight grow">
      <FormContext value={{ ...form, diagnostics }}>
        <Shorthand path={path} main="file">
          <TextField path={[...path, "file"]} label="File" shape="line" required hint="A path from the suite’s own folder, or a whole one." />
          <Fold title="Sheet and columns" about="If the file’s own names do not tell" used={holds(form, path, "sheet", "columns")}>
            <TextField path={[...path, "sheet"]} label="Sheet" shape="line" fallback="The first that holds cases" />
            <MapField path={[...path, "columns"]} label="Columns" hint="A key of a case, and the column that holds it." noun="key" example="input">
              {(column, key) => <TextField path={column} label={`Column of ${key}`} hideLabel shape="line" required />}
            </MapField>
          </Fold>
        </Shorthand>
      </FormContext>
      <Problems problems={ofRows} />
    </div>
  );
}
