import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { JsonValue } from "../../backend/types";
import { Button, IconButton } from "../../parts/Button";
import { Problems } from "../../parts/Field";
import { at, isMap, type Path, removeKey, set } from "../document";
import { problemsAt, useForm } from "./context";
import { ValueField } from "./ValueField";

interface MapFieldProps {
  path: Path;
  label: string;
  hint?: string;
  /** What one entry is called, as in "Add the variable". */
  noun: string;
  /** A name that an entry might have. */
  example: string;
  blank?: JsonValue;
  /** Shows each name as a template would use it. */
  braces?: boolean;
  children?: (value: Path, name: string) => ReactNode;
}

/** Values by name. */
export function MapField({ path, label, hint, noun, example, blank = "", braces, children }: MapFieldProps) {
  const form = useForm();
  const [newName, setNewName] = useState("");
  const node = at(form.document, path);
  const entries = isMap(node) ? node : {};
  const name = newName.trim();
  const taken = Object.hasOwn(entries, name);
  const add = () => {
    if (name === "" || taken) return;
    setNewName("");
    void form.change(set([...path, name], blank));
  };
  return (
    <fieldset className="field list" aria-label={label}>
      <legend>{label}{hint && <span className="faint">{hint}</span>}</legend>
      {Object.keys(entries).map((key) => (
        <div key={key} className="item">
          <div className="pair grow">
            <code className="variable clip" title={key}>{braces ? `{{ ${key} }}` : key}</code>
            {children?.([...path, key], key) ?? <ValueField path={[...path, key]} label={`Value of ${key}`} hideLabel />}
          </div>
          <IconButton icon={X} label={`Remove ${noun} ${key}`} onClick={() => void form.change(removeKey(path, key))} />
        </div>
      ))}
      <Problems problems={[...problemsAt(form, path), ...(taken ? [{ severity: "error" as const, message: `The name ${name} is taken.` }] : [])]} />
      <form className="pair new-entry" onSubmit={(event) => { event.preventDefault(); add(); }}>
        <input className="input" aria-label={`Name of a new ${noun}`} placeholder={`e.g. ${example}`} value={newName} onChange={(event) => setNewName(event.target.value)} />
        <div><Button type="submit" kind="quiet" icon={Plus} disabled={name === "" || taken}>Add the {noun}</Button></div>
      </form>
    </fieldset>
  );
}
