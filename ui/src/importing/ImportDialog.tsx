import { useEffect, useState } from "react";
import { call, onEvent } from "../backend/bridge";
import type { ImportRequest, ImportSummary } from "../backend/types";
import { useAction } from "../backend/useAction";
import { useQuery } from "../backend/useQuery";
import { go } from "../navigation";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { Spinner } from "../parts/Placeholder";
import { Progress } from "../parts/Progress";
import { useSettled } from "../parts/useSettled";
import { NO_REDACTION, RedactedNotice, RedactionFields } from "../redaction/RedactionFields";
import { count } from "../wording";
import { FilePreview } from "./FilePreview";
import { AS_DETECTED, hasStrangers, ReadingFields } from "./ReadingFields";

export function ImportDialog({ paths, onClose }: { paths: string[]; onClose: () => void }) {
  const [reading, setReading] = useState(AS_DETECTED);
  const [redaction, setRedaction] = useState(NO_REDACTION);
  const [skipBroken, setSkipBroken] = useState(false);
  const request: ImportRequest = { paths, reading, skip_broken: skipBroken, redaction };
  // A preview reads the whole of each file, so it waits for a pause, and leaves the slow search for names to the import.
  const wanted = JSON.stringify({ ...request, redaction: { ...redaction, names: false } });
  const asked = useSettled(wanted);
  const preview = useQuery([asked], () => call("preview_import", { request: JSON.parse(asked) as ImportRequest }));
  const found = preview.data;
  const isCurrent = preview.current && asked === wanted;

  const [imported, setImported] = useState<ImportSummary>();
  const show = ({ run }: ImportSummary) => {
    go.review(run ?? undefined);
    onClose();
  };
  const importing = useAction(async () => {
    const summary = await call("import_files", { request });
    if (summary.redacted) setImported(summary);
    else show(summary);
  });
  const stop = () => void call("cancel_imports");
  const close = () => {
    stop();
    onClose();
  };

  if (imported) {
    return (
      <Dialog title={`Imported ${count(imported.added, "conversation")}`} onClose={() => show(imported)}>
        {imported.notes.map((note) => <Notice key={note}>{note}</Notice>)}
        <RedactedNotice redacted={imported.redacted} />
        <div className="actions"><Button kind="primary" onClick={() => show(imported)}>Open the run</Button></div>
      </Dialog>
    );
  }
  const broken = found?.files.reduce((sum, file) => sum + file.broken.count, 0) ?? 0;
  const isRepeat = found?.run != null && !redaction.names;
  const ready = isCurrent && found?.refusal === null;
  return (
    <Dialog title="Import conversations" onClose={close}>
      <fieldset className="importing stack" disabled={importing.busy}>
        {found?.files.map((file, index) => <FilePreview key={index} file={file} showsSamples={index === 0} />)}
        {found?.refusal && <Notice tone="warning" title="This cannot be imported yet">{hasStrangers(found.files) ? "Choose below who each speaker is." : found.refusal}</Notice>}
        {broken > 0 && <label className="row"><input type="checkbox" checked={skipBroken} onChange={() => setSkipBroken(!skipBroken)} />Leave out the {count(broken, "broken line")}</label>}
        {found?.notes.map((note) => <Notice key={note}>{note}</Notice>)}
        <ReadingFields value={reading} onChange={setReading} files={found?.files ?? []} />
        <RedactionFields value={redaction} onChange={setRedaction} />
      </fieldset>
      {preview.failure && <Notice tone="danger">{preview.failure.message}</Notice>}
      {importing.failure && <Notice tone={importing.failure.code === "cancelled" ? "info" : "danger"}>{importing.failure.message}</Notice>}
      <div className="actions">
        {(importing.busy || !isCurrent) && <Advance key={String(importing.busy)} />}
        {importing.busy ? <Button onClick={stop}>Stop</Button> : <Button onClick={close}>Cancel</Button>}
        <Button kind="primary" disabled={!ready || importing.busy} onClick={() => (found && isRepeat ? show(found) : importing.start())}>
          {isRepeat ? "Open the run" : ready && found.added > 0 ? `Import ${count(found.added, "conversation")}` : "Import"}
        </Button>
      </div>
    </Dialog>
  );
}

function Advance() {
  const [{ done, total }, setAdvance] = useState<{ done: number; total: number | null }>({ done: 0, total: null });
  useEffect(() => onEvent((event) => event.kind === "importing" && setAdvance(event)), []);
  return (
    <div className="row grow faint figures" role="status">
      {total === null
        ? <><Spinner />{done > 0 ? `Read ${count(done, "conversation")}` : "Reading…"}</>
        : <><div className="grow"><Progress label="Storing" done={done} total={total} /></div>Stored {done.toLocaleString("en-GB")} of {total.toLocaleString("en-GB")}</>}
    </div>
  );
}
