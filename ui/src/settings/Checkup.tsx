import { type ReactNode, useState } from "react";
import { call } from "../backend/bridge";
import type { Checkup as Findings, ConnectionCheck, FileState, FolderCheck } from "../backend/types";
import { useAction } from "../backend/useAction";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Spinner } from "../parts/Placeholder";
import { bytes, count } from "../wording";

const FILE_STATES: Record<FileState, string> = { sound: "Sound", absent: "Not made yet", unusable: "Cannot be used" };

/** It waits to be asked, because it reads the whole database and may make the keychain prompt. */
export function Checkup() {
  const [findings, setFindings] = useState<Findings>();
  const check = useAction((connect: boolean) => call("check_up", { connect }).then(setFindings));
  return (
    <section className="stack tight" aria-label="Checkup">
      <h2>Checkup</h2>
      <div className="card stack">
        <div className="row">
          <p className="grow soft">Looks at this computer, the models, your data and your connections, and changes nothing.</p>
          {check.busy && <Spinner />}
          {findings && findings.connections.length > 0 && <Button disabled={check.busy} onClick={() => check.start(true)}>Try the connections</Button>}
          <Button disabled={check.busy} onClick={() => check.start(false)}>{findings ? "Check again" : "Check"}</Button>
        </div>
        {check.failure && <Notice tone="danger">{check.failure.message}</Notice>}
        {findings?.problems.map((problem, index) => <Notice key={index} tone="danger">{problem}</Notice>)}
        {findings?.problems.length === 0 && <Notice tone="success">No problems found.</Notice>}
        {findings && <Facts findings={findings} />}
      </div>
    </section>
  );
}

function Facts({ findings }: { findings: Findings }) {
  const { machine, models, runs, connections } = findings;
  return (
    <dl className="checkup">
      <Fact name="Version">{findings.version} on {findings.system}</Fact>
      <Fact name="Device">{machine ? [machine.processor.name, machine.processor.fallback].filter(Boolean).join("\n") : "Unknown"}</Fact>
      {machine && <Fact name="Memory">{bytes(machine.memory_bytes)} ({bytes(machine.available_memory_bytes)} free)</Fact>}
      {machine && <Fact name="Models">{models.map((model) => model.name).join(", ") || "None yet"}</Fact>}
      <Fact name="Models folder">{folder(findings.models_folder)}</Fact>
      <Fact name="Data folder">{folder(findings.data_folder)}</Fact>
      <Fact name="Database">{FILE_STATES[findings.database.state]}{runs !== null && `, with ${count(runs, "run")}`}</Fact>
      <Fact name="Settings">{FILE_STATES[findings.settings.state]}</Fact>
      <Fact name="Connections">{connections.map(connection).join("\n") || (findings.settings.state === "unusable" ? "Unknown" : "None")}</Fact>
    </dl>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return <><dt className="soft">{name}</dt><dd className="prose">{children}</dd></>;
}

function folder({ path, bytes: size, free_bytes }: FolderCheck): string {
  return `${path} (${bytes(size)}${free_bytes === null ? "" : `, ${bytes(free_bytes)} free`})`;
}

function connection({ name, model, host, key, key_source, answered }: ConnectionCheck): string {
  const keyless = key === "missing" ? "key missing" : "no key";
  const answer = answered ? "answers" : "fails";
  return `${name}: ${model} at ${host}, ${key_source === null ? keyless : `key in ${key_source}`}, ${answered === null ? "not tried" : answer}`;
}
