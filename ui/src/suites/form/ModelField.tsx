import type { Connection, LocalModel, ModelRole } from "../../backend/types";
import { ModelSize, WeakJudge, Whereabouts } from "../../models/ModelTags";
import { Field } from "../../parts/Field";
import { bytes } from "../../wording";
import { remove } from "../document";
import { problemsWithin, useForm } from "./context";
import { chooseModel, isSameModel, type ModelAddress, readModel } from "./model";

interface Choice {
  address: ModelAddress;
  label: string;
  local?: LocalModel;
  connection?: Connection;
}

export function ModelField({ role, label }: { role: ModelRole; label: string }) {
  const form = useForm();
  const choices: Choice[] = [
    ...form.localModels.map((local) => ({ address: { model: `local:${local.name}` }, label: localLabel(local, role), local })),
    ...form.connections.map((connection) => ({ address: connection, label: connectionLabel(connection), connection })),
  ];
  const written = readModel(form.document, role);
  const fallback = role === "target" ? undefined : form.defaultModels[role];
  const playing = written.model === "" && fallback ? { ...fallback, model: `${fallback.provider}:${fallback.name}` } : written;
  const index = choices.findIndex((choice) => isSameModel(choice.address, playing));
  const value = written.model === "" ? "none" : String(index);
  const pick = (value: string) => {
    const choice = choices[Number(value)];
    if (choice) void form.change(chooseModel(role, choice.address));
    else if (value === "none") void form.change(remove([role]));
  };
  const options = (kind: "local" | "connection") =>
    choices.map((choice, index) => choice[kind] && <option key={index} value={index}>{choice.label}</option>);
  const problems = problemsWithin(form, [role]).filter(({ path }) => path[1] !== "system");
  return (
    <Field label={label} problems={problems} hint={playing.model !== "" && <About role={role} address={playing} choice={choices[index]} />}>
      {(control) => (
        <select {...control} value={value} onChange={(event) => pick(event.target.value)}>
          {fallback ? <option value="none">The default ({fallback.name})</option> : value === "none" && <option value="none" disabled>Choose a model</option>}
          {value === "-1" && <option value="-1">{written.model}</option>}
          <optgroup label="Local models">{options("local")}</optgroup>
          <optgroup label="Hosted connections">
            {options("connection")}
            {form.connections.length === 0 && <option disabled>Set one up on the Models screen</option>}
          </optgroup>
        </select>
      )}
    </Field>
  );
}

function About({ role, address, choice }: { role: ModelRole; address: ModelAddress; choice: Choice | undefined }) {
  const isLocal = /^\s*local\s*:/i.test(address.model);
  const host = choice?.connection?.host ?? (address.base_url || "its provider");
  return (
    <div className="row wrap">
      <Whereabouts host={isLocal ? null : host} onThisComputer={isLocal || choice?.connection?.loopback === true} />
      {choice?.local && !choice.local.ready && <ModelSize model={choice.local} />}
      {role === "judge" && choice?.local?.weak_judge && <WeakJudge />}
    </div>
  );
}

function localLabel({ name, ready, download_bytes, weak_judge }: LocalModel, role: ModelRole): string {
  const notes = [!ready && download_bytes && `${bytes(download_bytes)} download`, role === "judge" && weak_judge && "weak judge"];
  return [name, ...notes].filter(Boolean).join(" · ");
}

function connectionLabel({ name, host, loopback }: Connection): string {
  return `${name} · ${loopback ? "on this computer" : `sends data to ${host}`}`;
}
