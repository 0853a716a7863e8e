import { useState } from "react";
import { call } from "../backend/bridge";
import { useAction } from "../backend/useAction";
import { changesRuns, type Query, useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { Loaded } from "../parts/Placeholder";
import { bytes, count } from "../wording";
import { Appearance } from "./Appearance";
import { Checkup } from "./Checkup";
import { Housekeeping } from "./Housekeeping";
import { Prices } from "./Prices";

/** The frame owns `offline`, because it shows it on every screen. */
export function SettingsScreen({ offline }: { offline: Query<boolean> }) {
  const [restores, setRestores] = useState(0);
  return (
    <div className="screen">
      <header className="screen-header"><h1>Settings</h1></header>
      <div className="scroll">
        <div className="page">
          <Offline offline={offline} />
          <Appearance />
          <Checkup />
          <Housekeeping onRestored={() => { offline.reload(); setRestores(restores + 1); }} />
          <Cache />
          <Prices key={restores} />
        </div>
      </div>
    </div>
  );
}

function Offline({ offline }: { offline: Query<boolean> }) {
  const change = useAction((on: boolean) => call("set_offline", { on }).then(offline.reload));
  const failure = change.failure ?? offline.failure;
  return (
    <section className="stack tight" aria-label="Privacy">
      <h2>Privacy</h2>
      <label className="row">
        <input type="checkbox" checked={offline.data ?? false} disabled={!offline.current || change.busy} onChange={() => change.start(!offline.data)} />
        <strong>Offline mode</strong>
      </label>
      <p className="soft">While it is on, Rehearsal connects to nothing but this computer, and downloads nothing. A suite that needs another host is refused before it starts. It does not restrain the programs that you let a suite start.</p>
      {failure && <Notice tone="danger">{failure.message}</Notice>}
    </section>
  );
}

function Cache() {
  const size = useQuery([], () => call("cache_size"), changesRuns);
  const [clearing, setClearing] = useState(false);
  return (
    <section className="stack tight" aria-label="Cache">
      <h2>Cache</h2>
      <p className="soft">A call that was made before is replayed at no cost, and marked as cached in the results.</p>
      <Loaded query={size} what="the cache’s size">
        {(size) => (
          <div className="card row">
            <strong className="grow figures">{size.entries === 0 ? "The cache is empty" : `${count(size.entries, "saved call")}, ${bytes(size.bytes)}`}</strong>
            <Button disabled={size.entries === 0} onClick={() => setClearing(true)}>Clear</Button>
          </div>
        )}
      </Loaded>
      {clearing && (
        <FormDialog title="Clear the cache?" verb="Clear" destructive onSubmit={() => call("clear_cache").then(size.reload)} onClose={() => setClearing(false)}>
          <p>Later runs make these calls again, and pay for them again. Stored runs stay as they are.</p>
        </FormDialog>
      )}
    </section>
  );
}
