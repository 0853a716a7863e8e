import { type ReactNode, useState } from "react";
import { call, pickBackup } from "../backend/bridge";
import type { AutomaticBackup, DataFile, FileFault, Remedy } from "../backend/types";
import { useAction } from "../backend/useAction";
import { Button } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { bytes, count, moment } from "../wording";

export const DAMAGED: Record<DataFile, string> = { database: "The database is damaged", settings: "The settings are damaged" };

const WORDS: Record<DataFile, Record<"holds" | Remedy["kind"], string>> = {
  database: {
    holds: "It holds your runs, labels and hunts. Your suites, taught judges and models are not in it.",
    salvage: "Copies all that can still be read into a new database. This usually keeps the most.",
    restore: "Goes back to the runs of a backup. Later ones are left out.",
    afresh: "Begins again with no runs.",
  },
  settings: {
    holds: "They hold your connections, prices and recent suites. Offline mode is on after any recovery, in case it was before.",
    salvage: "Keeps each setting that can still be read.",
    restore: "Takes only the settings from a backup.",
    afresh: "Begins again with no connections, prices or recent suites.",
  },
};

interface RemediesProps {
  fault: FileFault;
  backups: AutomaticBackup[];
  busy: boolean;
  onChoose: (remedy: Remedy) => void;
}

/** The three ways to recover one damaged file. */
export function Remedies({ fault: { file, message }, backups, busy, onChoose }: RemediesProps) {
  const words = WORDS[file];
  const [asked, setAsked] = useState<{ remedy: Remedy; verb: string; effect: string }>();
  const check = useAction(async (chosen?: string) => {
    const backup = chosen ?? (await pickBackup());
    if (backup === null) return;
    const { runs } = await call("check_backup", { path: backup });
    setAsked({ remedy: { kind: "restore", backup }, verb: "Restore", effect: `${backup} is sound, and holds ${count(runs, "run")}. ${words.restore}` });
  });
  const disabled = busy || check.busy;
  return (
    <section className="stack tight" aria-label={DAMAGED[file]}>
      <h2>{DAMAGED[file]}</h2>
      <p className="soft">{words.holds} Whichever way you choose, the damaged file is kept under a new name.</p>
      <p className="raw">{message}</p>
      <ul className="rows">
        <Way title="Salvage what can be read" text={words.salvage}>
          <Button kind="primary" disabled={disabled} onClick={() => onChoose({ kind: "salvage" })}>Salvage</Button>
        </Way>
        <Way title="Restore a backup" text={words.restore}>
          <Button disabled={disabled} onClick={() => check.start()}>Choose a file</Button>
        </Way>
        {backups.filter(({ has_settings }) => has_settings || file === "database").map(({ path, made_at, bytes: size }) => (
          <li key={path} className="automatic">
            <span className="grow" title={path}>Automatic backup of {moment(made_at)} <span className="faint">· {bytes(size)}</span></span>
            <Button disabled={disabled} aria-label={`Restore ${path}`} onClick={() => check.start(path)}>Restore</Button>
          </li>
        ))}
        <Way title="Start afresh" text={words.afresh}>
          <Button disabled={disabled} onClick={() => setAsked({ remedy: { kind: "afresh" }, verb: "Start afresh", effect: words.afresh })}>Start afresh</Button>
        </Way>
      </ul>
      {check.failure && <Notice tone="danger">{check.failure.message}</Notice>}
      {asked && (
        <FormDialog title={`${asked.verb}?`} verb={asked.verb} onSubmit={() => Promise.resolve(onChoose(asked.remedy))} onClose={() => setAsked(undefined)}>
          <p>{asked.effect}</p>
          <p>The damaged file is kept under a new name.</p>
        </FormDialog>
      )}
    </section>
  );
}

function Way({ title, text, children }: { title: string; text: string; children: ReactNode }) {
  return <li><div className="grow"><h3>{title}</h3><p className="soft">{text}</p></div>{children}</li>;
}
