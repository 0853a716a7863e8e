import type { Connection, LocalModel, ModelRole, TaughtJudgeView } from "../../backend/types";
import { modelLabel, ModelSize, WeakJudge, Whereabouts } from "../../models/ModelTags";
import { Field } from "../../parts/Field";
import { type Path, remove, set } from "../document";
import { type Form, holds, problemsWithin, useForm } from "./context";
import { chooseModel, chooseProgram, forgetModel, isSameModel, isVariant, type ModelAddress, modelPath, providerOf, readModel, SERVER_KEYS, SETTING_KEYS } from "./model";

const HAVE_FIELDS = ["name", "variables", "system", "tools", "state", "max_tool_steps", "then", "uncertain_from", "uncertain_to", ...SERVER_KEYS, ...SETTING_KEYS];

interface Choice {
  address: ModelAddress;
  label: string;
  local?: LocalModel;
  taught?: TaughtJudgeView;
  connection?: Connection;
}

interface ModelFieldProps {
  role: ModelRole;
  label: string;
  path?: Path;
  /** Whose model plays when none is chosen, where that is not the app's default. */
  borrows?: string;
  /** No default plays in its place. */
  required?: boolean;
  /** What may be written in place of a model. */
  word?: { value: string; label: string };
}

export function ModelField({ role, label, path = [role], borrows, required, word }: ModelFieldProps) {
  const form = useForm();
  const taughtJudges = role === "judge" ? form.taughtJudges : [];
  const choices: Choice[] = [
    ...form.localModels.map((local) => ({ address: { model: `local:${local.name}` }, label: localLabel(local, role), local })),
    ...taughtJudges.map((taught) => ({ address: { model: `taught:${taught.name}` }, label: `taught:${taught.name}`, taught })),
    ...form.connections.map((connection) => ({ address: connection, label: connectionLabel(connection), connection })),
  ];
  const written = readModel(form.document, path);
  const fallback = role === "simulator" || role === "judge" ? form.defaultModels[role] : undefined;
  const isWord = written.model.toLowerCase() === word?.value;
  const playing = written.model === "" && !required ? standIn(form, role) : written;
  const index = choices.findIndex((choice) => isSameModel(choice.address, playing));
  const isProgram = holds(form, modelPath(form.document, path), "command");
  const value = written.model === "" ? "none" : isWord ? "word" : isProgram ? "program" : String(index);
  const pick = (value: string) => {
    const choice = choices[Number(value)];
    if (choice) void form.change(chooseModel(path, choice.address));
    else if (word && value === "word") void form.change(set(path, word.value));
    else if (value === "program") void form.change(chooseProgram(path));
    else if (value === "none") void form.change(isVariant(path) ? forgetModel(path) : remove(path));
  };
  const options = (kind: "local" | "taught" | "connection") =>
    choices.map((choice, index) => choice[kind] && <option key={index} value={index}>{choice.label}</option>);
  const problems = problemsWithin(form, path).filter((problem) => !(isVariant(path) && problem.path.length === path.length) && !problem.path.slice(path.length).some((step) => HAVE_FIELDS.includes(String(step))));
  const whenNone = fallback && !required ? `The default (${fallback.name})` : borrows && `The same as ${borrows}`;
  return (
    <Field label={label} problems={problems} hint={playing.model !== "" && !isWord && <About role={role} address={playing} choice={choices[index]} />}>
      {(control) => (
        <select {...control} value={value} onChange={(event) => pick(event.target.value)}>
          {whenNone ? <option value="none">{whenNone}</option> : value === "none" && <option value="none" disabled>Choose a model</option>}
          {word && <option value="word">{word.label}</option>}
          {value === "-1" && <option value="-1">{written.model}</option>}
          <optgroup label="Local models">{options("local")}</optgroup>
          {taughtJudges.length > 0 && <optgroup label="Taught judges">{options("taught")}</optgroup>}
          <optgroup label="Hosted connections">
            {options("connection")}
            {form.connections.length === 0 && <option disabled>Set one up on the Models screen</option>}
          </optgroup>
          {(role !== "target" || isProgram) && <option value="program">My own program</option>}
        </select>
      )}
    </Field>
  );
}

/** Who plays a role that names no model. The generator's is the simulator, and a tool's the chatbot. */
function standIn({ document, defaultModels }: Form, role: ModelRole): ModelAddress {
  if (role === "target" || role === "tool") return readModel(document, ["target"]);
  const like = role === "judge" ? role : "simulator";
  const [written, usual] = [readModel(document, [like]), defaultModels[like]];
  return written.model === "" ? { ...usual, model: `${usual.provider}:${usual.name}` } : written;
}

function About({ role, address, choice }: { role: ModelRole; address: ModelAddress; choice: Choice | undefined }) {
  const isLocal = ["local", "taught", "command"].includes(providerOf(address));
  const host = choice?.connection?.host ?? (address.base_url || "its provider");
  return (
    <div className="row wrap">
      <Whereabouts host={isLocal ? null : host} onThisComputer={isLocal || choice?.connection?.loopback === true} />
      {choice?.local && !choice.local.ready && <ModelSize model={choice.local} />}
      {role === "judge" && choice?.local?.weak_judge && <WeakJudge />}
      {choice?.taught && <span className="prose">It judges only {choice.taught.criteria.slice(0, 3).map((text) => `“${text}”`).join(", ")}{choice.taught.criteria.length > 3 && " and others that it was taught"}</span>}
    </div>
  );
}

function localLabel(local: LocalModel, role: ModelRole): string {
  return modelLabel(local) + (role === "judge" && local.weak_judge ? " · weak judge" : "");
}

function connectionLabel({ name, host, loopback }: Connection): string {
  return `${name} · ${loopback ? "on this computer" : `sends data to ${host}`}`;
}
