import { useState } from "react";
import { call } from "../backend/bridge";
import { damage } from "../backend/damage";
import type { DataFile, FileFault, Recovery, Remedy } from "../backend/types";
import { useAction } from "../backend/useAction";
import { type Query, useQuery } from "../backend/useQuery";
import { forgetRuns } from "../navigation";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Loaded, Spinner } from "../parts/Placeholder";
import { Remedies } from "./Remedies";

const NAMES: Record<DataFile, string> = { database: "The database", settings: "The settings" };

export function RecoveryScreen({ opening, onDone }: { opening: Query<unknown>; onDone: () => void }) {
  const [recovered, setRecovered] = useState<Recovery[]>([]);
  const diagnosis = useQuery([recovered.length], () => call("diagnose"));
  const recover = useAction(async (file: DataFile, remedy: Remedy) => {
    const done = await call("recover", { file, remedy });
    damage.update({ found: undefined });
    if (file === "database") forgetRuns();
    setRecovered((earlier) => [...earlier, ...done]);
    opening.reload();
  });
  const checkAgain = <Button onClick={() => { diagnosis.reload(); opening.reload(); }}>Check again</Button>;
  return (
    <div className="screen">
      <header className="screen-header">
        <h1 className="grow">Recover your data</h1>
        {recover.busy && <span className="row soft" role="status"><Spinner />Recovering…</span>}
      </header>
      {recover.failure && <Notice tone="danger">{recover.failure.message}</Notice>}
      <div className="scroll">
        <div className="page recovery">
          {recovered.map(({ file, summary, set_aside, salvage }) => (
            <Notice key={set_aside} tone={salvage?.has_losses ? "warning" : "success"} title={`${NAMES[file]} can be used again`}>
              {summary}{"\n"}The damaged file is kept as {set_aside}.
            </Notice>
          ))}
          <Loaded query={diagnosis.current ? diagnosis : { ...diagnosis, data: undefined }} what="the state of your data">
            {({ faults, backups }) => (
              <>
                {faults.map((fault) => fault.kind === "damaged"
                  ? <Remedies key={fault.file} fault={fault} backups={backups} busy={recover.busy} onChoose={(remedy) => recover.start(fault.file, remedy)} />
                  : <Notice key={fault.file} tone="warning" title={headline(fault)} actions={checkAgain}>{fault.message}</Notice>)}
                {faults.length === 0 && opening.failure && <Notice tone="danger" title="Rehearsal cannot open its data" actions={checkAgain}>{opening.failure.message}</Notice>}
                {faults.length === 0 && !opening.failure && recovered.length === 0 && <Notice tone="success">Neither the database nor the settings are damaged.</Notice>}
                {!opening.failure && <div>{faults.length === 0 ? <Button kind="primary" large autoFocus onClick={onDone}>Continue</Button> : <Button disabled={recover.busy} onClick={onDone}>Not now</Button>}</div>}
              </>
            )}
          </Loaded>
        </div>
      </div>
    </div>
  );
}

function headline({ file, kind }: FileFault): string {
  return kind === "newer" ? "Your data is from a newer Rehearsal" : `${NAMES[file]} cannot be read`;
}
