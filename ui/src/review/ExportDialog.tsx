import { useState } from "react";
import { call, pickExportFile, pickFolder } from "../backend/bridge";
import type { ExportFormat, RunView } from "../backend/types";
import { FormDialog } from "../parts/Dialog";

const FORMATS: [ExportFormat, name: string, about: string, extension: string][] = [
  ["json", "JSON", "The whole run: its figures, conversations and verdicts.", "json"],
  ["autochain", "AutoChain", "A line for each conversation, in a file for each suite.", "jsonl"],
];

export function ExportDialog({ run, onClose }: { run: RunView; onClose: () => void }) {
  const [chosen, setChosen] = useState<ExportFormat>("json");
  const save = async () => {
    const extension = FORMATS.find(([format]) => format === chosen)?.[3] ?? "json";
    const isSeveral = chosen === "autochain" && run.suites.length > 1;
    const path = await (isSeveral ? pickFolder("Choose a folder for each suite’s file") : pickExportFile(`run-${run.id}`, extension));
    if (path !== null) await call("export_run", { run: run.id, format: chosen, path });
  };
  return (
    <FormDialog title="Export this run" verb="Save as…" onSubmit={save} onClose={onClose}>
      {FORMATS.map(([format, name, about]) => (
        <label key={format} className="option">
          <input type="radio" name="format" checked={format === chosen} onChange={() => setChosen(format)} />
          <span><strong>{name}</strong> <span className="soft">{about}</span></span>
        </label>
      ))}
    </FormDialog>
  );
}
