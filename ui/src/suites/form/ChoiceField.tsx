import { Field, type FieldProps, Problems } from "../../parts/Field";
import { at, type Path, remove, set, text } from "../document";
import { problemsWithin, useForm } from "./context";

interface ChoiceFieldProps extends Omit<FieldProps, "problems"> {
  path: Path;
  /** Labels by value. The first holds while nothing is written, and "" writes nothing. */
  options: Record<string, string>;
}

export function ChoiceField({ path, options, ...field }: ChoiceFieldProps) {
  const form = useForm();
  const value = text(at(form.document, path)).toLowerCase() || (Object.keys(options)[0] ?? "");
  return (
    <Field {...field} problems={problemsWithin(form, path)}>
      {(control) => (
        <select {...control} value={value} onChange={({ target: { value } }) => void form.change(value === "" ? remove(path) : set(path, value))}>
          {!Object.hasOwn(options, value) && <option>{value}</option>}
          {Object.entries(options).map(([value, label]) => <option key={value} value={value}>{label}</option>)}
        </select>
      )}
    </Field>
  );
}

/** A yes or no, which is written only while it differs from `usually`. */
export function TickField({ path, label, usually = false }: { path: Path; label: string; usually?: boolean }) {
  const form = useForm();
  const written = text(at(form.document, path)).toLowerCase();
  const ticked = written === "" ? usually : ["true", "yes", "on"].includes(written);
  return (
    <div>
      <label className="row soft">
        <input type="checkbox" checked={ticked} onChange={() => void form.change(ticked === usually ? set(path, !usually) : remove(path))} />
        {label}
      </label>
      <Problems problems={problemsWithin(form, path)} />
    </div>
  );
}
