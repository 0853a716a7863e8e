import { Plus, X } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "../../parts/Button";
import { Problems } from "../../parts/Field";
import { at, isMap, type Path, removeKey, set } from "../document";
import { problemsAt, useForm } from "./context";
import { TextField } from "./TextField";

export function VariablesField({ path, hint }: { path: Path; hint: string }) {
  const form = useForm();
  const [newName, setNewName] = useState("");
  const node = at(form.document, path);
  const variables = isMap(node) ? node : {};
  const name = newName.trim();
  const taken = Object.hasOwn(variables, name);
  const add = () => {
    if (name === "" || taken) return;
    setNewName("");
    void form.change(set([...path, name], ""));
  };
  return (
    <fieldset className="field list">
      <legend>Variables<span className="faint">{hint}</span></legend>
      {Object.keys(variables).map((key) => (
        <div key={key} className="item">
          <div className="pair grow">
            <code className="variable clip" title={key}>{`{{ ${key} }}`}</code>
            <TextField path={[...path, key]} label={`Value of ${key}`} hideLabel required />
          </div>
          <IconButton icon={X} label={`Remove variable ${key}`} onClick={() => void form.change(removeKey(path, key))} />
        </div>
      ))}
      <Problems problems={[...problemsAt(form, path), ...(taken ? [{ severity: "error" as const, message: `There is already a variable called ${name}.` }] : [])]} />
      <form className="pair" onSubmit={(event) => { event.preventDefault(); add(); }}>
        <input className="input" aria-label="Name of a new variable" placeholder="e.g. shop" value={newName} onChange={(event) => setNewName(event.target.value)} />
        <div><Button type="submit" kind="quiet" icon={Plus} disabled={name === "" || taken}>Add the variable</Button></div>
      </form>
    </fieldset>
  );
}
