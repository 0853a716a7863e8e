import { useState } from "react";
import { call, pickFolder, pickModelFile } from "../backend/bridge";
import { useAction } from "../backend/useAction";
import { Button } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { addModel, pullModel } from "./preparations";

const KINDS = {
  name: { option: "The catalog or Hugging Face", label: "Model", hint: "A name from the catalog, or a repository of safetensors weights such as Qwen/Qwen3-4B." },
  folder: { option: "A folder", label: "Folder", hint: "The model’s files as they come from Hugging Face: config.json, tokenizer.json and .safetensors weights, or one GGUF file." },
  file: { option: "A GGUF file", label: "File", hint: "It keeps its own quantisation, and is never changed." },
};
type Kind = keyof typeof KINDS;

export function AddModel({ isOffline, quantisations, onClose }: { isOffline: boolean; quantisations: string[]; onClose: () => void }) {
  const [kind, setKind] = useState<Kind>(isOffline ? "folder" : "name");
  const [source, setSource] = useState("");
  const [name, setName] = useState("");
  const [suffix, setSuffix] = useState("");
  const browse = useAction(async () => setSource((await (kind === "file" ? pickModelFile() : pickFolder("Choose the model’s folder"))) ?? source));
  const add = () => Promise.resolve(kind === "name" ? pullModel(source.trim() + suffix) : addModel(source.trim(), name.trim() + (kind === "folder" ? suffix : "")));
  return (
    <FormDialog title="Add a model" verb="Add" incomplete={source.trim() === ""} onSubmit={add} onClose={onClose}>
      <Field label="From">
        {(control) => (
          <select {...control} value={kind} onChange={(event) => setKind(event.target.value as Kind)}>
            {Object.entries(KINDS).map(([value, { option }]) => <option key={value} value={value}>{option}</option>)}
          </select>
        )}
      </Field>
      <Field label={KINDS[kind].label} hint={KINDS[kind].hint}>
        {(control) => (
          <div className="row">
            <input {...control} value={source} onChange={(event) => setSource(event.target.value)} />
            {kind !== "name" && <Button onClick={() => browse.start()}>Browse</Button>}
          </div>
        )}
      </Field>
      {kind !== "name" && (
        <Field label="Name" hint={`Leave it empty to use the ${kind}’s name.`}>
          {(control) => <input {...control} value={name} onChange={(event) => setName(event.target.value)} />}
        </Field>
      )}
      {kind !== "file" && (
        <Field label="Quantisation" hint="If unsure, keep the default. A lower number takes less memory and writes faster, at some cost in accuracy.">
          {(control) => (
            <select {...control} value={suffix} onChange={(event) => setSuffix(event.target.value)}>
              {quantisations.map((one, index) => <option key={one} value={index === 0 ? "" : `@${one}`}>{one.toUpperCase()}{index === 0 && " (the default)"}</option>)}
            </select>
          )}
        </Field>
      )}
      {browse.failure && <Notice tone="danger">{browse.failure.message}</Notice>}
    </FormDialog>
  );
}

export function SaveToken({ onClose }: { onClose: () => void }) {
  const [value, setValue] = useState("");
  return (
    <FormDialog title="Hugging Face token" verb="Save" incomplete={value.trim() === ""} onSubmit={() => call("save_secret", { variable: "HF_TOKEN", value })} onClose={onClose}>
      <p>Gated models, such as Llama and Gemma, need one. Accept the model’s terms on its page, and make a token at huggingface.co/settings/tokens.</p>
      <Field label="Token" hint="It goes to the system keychain, and is used only for downloads. HF_TOKEN, if set, comes first.">
        {(control) => <input {...control} type="password" autoComplete="off" value={value} onChange={(event) => setValue(event.target.value)} />}
      </Field>
    </FormDialog>
  );
}
