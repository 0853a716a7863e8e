import { Problems } from "../../parts/Field";
import { at, type Change, isMap, type Node, type Path, set, text } from "../document";
import { problemsAt, problemsWithin, useForm } from "./context";
import { ListField } from "./ListField";
import { TextField } from "./TextField";

/** The checks that the form can edit. */
const KINDS = [
  { key: "contains", label: "Some reply contains", example: "30 days" },
  { key: "not_contains", label: "No reply contains", example: "guarantee" },
  { key: "regex", label: "Some reply matches", example: "\\d+ days (a regular expression)" },
];

export function ChecksField({ path, label }: { path: Path; label: string }) {
  return (
    <ListField path={path} label={label} hint="Words to look for in the chatbot’s replies. These need no judge." noun="text check" blank={() => ({ contains: "" })}>
      {(item, number) => <Check path={item} number={number} />}
    </ListField>
  );
}

function Check({ path, number }: { path: Path; number: number }) {
  const form = useForm();
  const kind = kindOf(at(form.document, path));
  if (!kind) {
    return (
      <>
        <pre className="raw">{text(at(form.document, path))}</pre>
        <Problems problems={problemsWithin(form, path)} />
        <p className="faint">Edit this check in the YAML view.</p>
      </>
    );
  }
  const switchTo = (key: string): Change => (document) =>
    set(path, { [key]: at(document, textPath(document, path)) ?? "" })(document);
  return (
    <>
      <div className="pair">
        <select className="input" aria-label={`Kind of text check ${number}`} value={kind.key} onChange={(event) => void form.change(switchTo(event.target.value))}>
          {KINDS.map(({ key, label }) => <option key={key} value={key}>{label}</option>)}
        </select>
        <TextField
          path={textPath(form.document, path)}
          write={(typed) => (document) => set(textPath(document, path), typed)(document)}
          label={`Text of check ${number}`}
          example={kind.example}
          hideLabel
          required
        />
      </div>
      <Problems problems={problemsAt(form, path)} />
    </>
  );
}

function kindOf(check: Node) {
  return KINDS.find(({ key }) => at(check, [key]) !== undefined);
}

function textPath(document: Node, check: Path): Path {
  const kind = kindOf(at(document, check));
  if (!kind) return check;
  const value = [...check, kind.key];
  return isMap(at(document, value)) ? [...value, "text"] : value;
}
