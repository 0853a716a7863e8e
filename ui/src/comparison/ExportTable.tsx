import { Download } from "lucide-react";
import { useState } from "react";
import { call, pickExportFile } from "../backend/bridge";
import type { Exported, RunId } from "../backend/types";
import { useAction } from "../backend/useAction";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { Receipt } from "../review/ExportDialog";

const FORMATS = [
  { format: "xlsx", name: "Excel", about: "Sheets of judges, of pairs and of conclusions.", extension: "xlsx" },
  { format: "csv", name: "CSV", about: "A row for each judge and criterion, unrounded.", extension: "csv" },
  { format: "markdown", name: "Markdown", about: "Tables to paste into a paper or a ticket.", extension: "md" },
] as const;

/** Saves the comparison of a run's judges, for every criterion. */
export function ExportTable({ run }: { run: RunId }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon={Download} onClick={() => setOpen(true)}>Export the table</Button>
      {open && <TableDialog run={run} onClose={() => setOpen(false)} />}
    </>
  );
}

function TableDialog({ run, onClose }: { run: RunId; onClose: () => void }) {
  const [chosen, setChosen] = useState<(typeof FORMATS)[number]>(FORMATS[0]);
  const [exported, setExported] = useState<Exported>();
  const save = useAction(async () => {
    const path = await pickExportFile(`judges-${run}`, chosen.extension, "Save the table of judges");
    if (path !== null) setExported(await call("export_judges", { run, format: chosen.format, path }));
  });
  return (
    <Dialog title={exported ? "Exported" : "Export the table of judges"} onClose={onClose}>
      {exported ? <Receipt exported={exported} onClose={onClose} /> : (
        <form className="stack" onSubmit={(event) => { event.preventDefault(); save.start(); }}>
          <p className="soft">It has every criterion, with counts, errors and 95% intervals, and no conversation’s text.</p>
          <div className="stack tight" role="radiogroup" aria-label="Format">
            {FORMATS.map((option) => (
              <label key={option.format} className="option">
                <input type="radio" name="format" checked={option === chosen} onChange={() => setChosen(option)} />
                <span><strong>{option.name}</strong> <span className="soft">{option.about}</span></span>
              </label>
            ))}
          </div>
          {save.failure && <Notice tone="danger">{save.failure.message}</Notice>}
          <div className="actions">
            <Button disabled={save.busy} onClick={onClose}>Cancel</Button>
            <Button type="submit" kind="primary" disabled={save.busy}>Save as…</Button>
          </div>
        </form>
      )}
    </Dialog>
  );
}
