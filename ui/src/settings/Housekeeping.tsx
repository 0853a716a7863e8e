import { type ReactNode, useContext, useState } from "react";
import { call, pickBackup, pickExportFile } from "../backend/bridge";
import type { Backup, Storage } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesRuns, useQuery } from "../backend/useQuery";
import { forgetRuns } from "../navigation";
import { Button } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { Loaded, Spinner, Unloaded } from "../parts/Placeholder";
import { OpenRecovery } from "../recovery/context";
import { DamagedCopies } from "../recovery/DamagedCopies";
import { bytes, count } from "../wording";

/** `onRestored` is told when the settings may have changed. */
export function Housekeeping({ onRestored }: { onRestored: () => void }) {
  const storage = useQuery([], () => call("storage"), changesRuns);
  const reloadStorage = storage.reload;
  const openRecovery = useContext(OpenRecovery);
  const [done, setDone] = useState<ReactNode>();
  const [checked, setChecked] = useState<Backup>();
  const [deleting, setDeleting] = useState(false);
  const work = useAction((job: () => Promise<void>) => {
    setDone(undefined);
    return job();
  });
  const backUp = async () => {
    const path = await pickExportFile(`rehearsal-${new Date().toLocaleDateString("sv")}`, "zip", "Save a backup");
    if (path === null) return;
    const backup = await call("back_up", { path });
    setDone(<Notice tone="success">Backed up {contents(backup)} to {backup.path}.</Notice>);
  };
  const check = async () => {
    const path = await pickBackup();
    if (path !== null) setChecked(await call("check_backup", { path }));
  };
  const restore = async ({ path }: Backup) => {
    const restored = await call("restore", { path });
    forgetRuns();
    onRestored();
    setDone(
      <>
        <Notice tone="success">Restored {contents(restored)}. What was there before is in {restored.replaced}.</Notice>
        {restored.warnings.map((warning) => <Notice key={warning} tone="warning">{warning}</Notice>)}
      </>,
    );
  };
  const deleteEverything = async () => {
    const runs = await call("delete_everything");
    forgetRuns();
    setDone(<Notice tone="success">Deleted {count(runs, "run")} and the cache.</Notice>);
  };
  return (
    <section className="stack tight" aria-label="Your data">
      <div className="row"><h2 className="grow">Your data</h2><Button kind="quiet" onClick={openRecovery}>Recover from damage</Button></div>
      <p className="soft">A backup is one file with your runs, labels, settings, taught judges and the suites made here. It holds no keys and no models.</p>
      <Loaded query={storage} what="the data’s size">
        {(storage) => (
          <>
            <div className="card row">
              <div className="grow">
                <strong className="figures">{count(storage.runs, "run")}, {bytes(storage.bytes)}</strong>
                <div className="faint clip" title={storage.folder}>{storage.folder}</div>
              </div>
              {work.busy && <Spinner />}
              <Button disabled={work.busy} onClick={() => work.start(backUp)}>Back up</Button>
              <Button disabled={work.busy} onClick={() => work.start(check)}>Restore</Button>
              <Button disabled={work.busy} onClick={() => setDeleting(true)}>Delete everything</Button>
            </div>
            {storage.damaged_copies.length > 0 && <DamagedCopies paths={storage.damaged_copies} onDeleted={reloadStorage} />}
            {deleting && <DeleteEverything storage={storage} onSubmit={deleteEverything} onClose={() => setDeleting(false)} />}
          </>
        )}
      </Loaded>
      {done}
      {work.failure && <Notice tone="danger">{work.failure.message}</Notice>}
      {checked && (
        <FormDialog title="Restore this backup?" verb="Restore" destructive onSubmit={() => restore(checked)} onClose={() => setChecked(undefined)}>
          <p className="prose">{checked.path} is sound, and holds {contents(checked)}.</p>
          <p>Its runs and settings take the place of yours, as do its suites and judges where the names are the same. All that is here now is first backed up in the data folder, and kept until you next delete something.</p>
        </FormDialog>
      )}
    </section>
  );
}

function DeleteEverything({ storage, ...dialog }: { storage: Storage; onSubmit: () => Promise<void>; onClose: () => void }) {
  const [sure, setSure] = useState(false);
  return (
    <FormDialog title="Delete everything?" verb="Delete everything" destructive incomplete={!sure} {...dialog}>
      <p>This deletes {count(storage.runs, "run")} with every conversation, verdict and label, all hunts, and the cache. Suites, settings, taught judges, models and the backups that you made stay.</p>
      <AutomaticBackups />
      <label className="row">
        <input type="checkbox" checked={sure} onChange={() => setSure(!sure)} />
        I know that this cannot be undone
      </label>
    </FormDialog>
  );
}

/** Warns of what any deletion takes with it. */
export function AutomaticBackups() {
  const storage = useQuery([], () => call("storage"));
  const { automatic_backups: copies = [], damaged_copies: damaged = [] } = storage.data ?? {};
  return (
    <>
      <Unloaded query={storage} what="the automatic backups, which go too" />
      {copies.length > 0 && <Notice tone="warning">The backups that Rehearsal made before an upgrade or a restore may hold the same text, so they go too. Move any that you want to keep:{"\n"}{copies.join("\n")}</Notice>}
      {damaged.length > 0 && <Notice tone="warning">The damaged files that a recovery set aside may hold the same text, and they stay until you delete them in Settings, under Your data:{"\n"}{damaged.join("\n")}</Notice>}
    </>
  );
}

function contents({ runs, suite_files, taught_judges }: Backup): string {
  return `${count(runs, "run")}, ${count(suite_files, "suite file")} and ${count(taught_judges, "taught judge")}`;
}
