import { type FormEvent, useState } from "react";
import { call, pickExportFile, pickFolder } from "../backend/bridge";
import type { Exported, ExportFormat, RunReference, RunView } from "../backend/types";
import { useAction } from "../backend/useAction";
import { PINNED, SideChoice } from "../changes/SideChoice";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { NO_REDACTION, RedactedNotice, RedactionFields } from "../redaction/RedactionFields";

const FORMATS: Record<ExportFormat, { name: string; about: string; extension: string }> = {
  html: { name: "Web page", about: "Charts and transcripts that anyone can open.", extension: "html" },
  xlsx: { name: "Excel", about: "Sheets of figures, messages and verdicts.", extension: "xlsx" },
  csv: { name: "CSV", about: "A row for each conversation, with its verdicts.", extension: "csv" },
  json: { name: "JSON", about: "The whole run, to import, or as a baseline in CI.", extension: "json" },
  jsonl: { name: "JSON Lines", about: "A conversation on each line, for scripts.", extension: "jsonl" },
  markdown: { name: "Markdown", about: "A summary for a pull request.", extension: "md" },
  junit: { name: "JUnit", about: "A test for each conversation, for a build server.", extension: "xml" },
  autochain: { name: "AutoChain", about: "A line for each conversation, in a file for each suite.", extension: "jsonl" },
};

/** The formats that have a place for a comparison. */
const COMPARING: ExportFormat[] = ["html", "xlsx", "json", "markdown"];

export function ExportDialog({ run, onClose }: { run: RunView; onClose: () => void }) {
  const [exported, setExported] = useState<Exported>();
  return (
    <Dialog title={exported ? "Exported" : "Export this run"} onClose={onClose}>
      {exported ? <Receipt exported={exported} onClose={onClose} /> : <ExportForm run={run} onExported={setExported} onClose={onClose} />}
    </Dialog>
  );
}

function ExportForm({ run, onExported, onClose }: { run: RunView; onExported: (exported: Exported) => void; onClose: () => void }) {
  const [format, setFormat] = useState<ExportFormat>("html");
  const [redaction, setRedaction] = useState(NO_REDACTION);
  const [against, setAgainst] = useState<RunReference | null>(null);
  const compares = COMPARING.includes(format);
  const baseline = compares ? against : null;
  const save = useAction(async () => {
    const isSeveral = format === "autochain" && run.suites.length > 1;
    const path = await (isSeveral ? pickFolder("Choose a folder for each suite’s file") : pickExportFile(fileName(run), FORMATS[format].extension));
    if (path !== null) onExported(await call("export_run", { run: run.id, baseline, format, redaction, path }));
  });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    save.start();
  };
  return (
    <form className="stack" onSubmit={submit}>
      <div className="stack tight" role="radiogroup" aria-label="Format">
        {(Object.keys(FORMATS) as ExportFormat[]).map((choice) => (
          <label key={choice} className="option">
            <input type="radio" name="format" checked={choice === format} onChange={() => setFormat(choice)} />
            <span><strong>{FORMATS[choice].name}</strong> <span className="soft">{FORMATS[choice].about}</span></span>
          </label>
        ))}
      </div>
      <label className="option">
        <input type="checkbox" disabled={!compares} checked={baseline !== null} onChange={(event) => setAgainst(event.target.checked ? PINNED : null)} />
        <span>Compare with a baseline</span>
      </label>
      {baseline && <SideChoice label="Baseline" run={run} value={baseline} onChange={setAgainst} />}
      <RedactionFields value={redaction} onChange={setRedaction} />
      {save.failure && <Notice tone="danger">{save.failure.message}</Notice>}
      <div className="actions">
        <Button disabled={save.busy} onClick={onClose}>Cancel</Button>
        <Button type="submit" kind="primary" disabled={save.busy}>{save.busy ? "Saving…" : "Save as…"}</Button>
      </div>
    </form>
  );
}

/** A run's name may hold anything, and a file's may not. */
function fileName({ name, id }: RunView): string {
  const words = name.toLowerCase().match(/[\p{L}\p{M}\p{N}]{1,20}/gu) ?? ["run"];
  return [...words.slice(0, 4), id].join("-");
}

export function Receipt({ exported, onClose }: { exported: Exported; onClose: () => void }) {
  return (
    <>
      {exported.files.map((file) => <p key={file} className="prose">Saved as <code>{file}</code></p>)}
      {exported.notes.map((note) => <Notice key={note} tone="warning">{note}</Notice>)}
      <RedactedNotice redacted={exported.redacted} />
      <div className="actions"><Button kind="primary" autoFocus onClick={onClose}>Done</Button></div>
    </>
  );
}
