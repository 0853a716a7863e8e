import { Plus } from "lucide-react";
import { Button } from "../../parts/Button";
import { Problems } from "../../parts/Field";
import { at, type Path, text } from "../document";
import { problemsWithin, useForm } from "./context";
import { ListField, TextsField } from "./ListField";
import { MapField } from "./MapField";
import { Shorthand } from "./Shorthand";
import { TextField } from "./TextField";
import { ValueField } from "./ValueField";

export function VariablesField({ path, hint }: { path: Path; hint: string }) {
  return <MapField path={path} label="Variables" hint={hint} noun="variable" example="shop" braces />;
}

const AUGMENTERS = [
  { key: "typos", label: "Typing mistakes", example: "0.2" },
  { key: "tone", label: "Another tone", example: "angry" },
  { key: "dialect", label: "A dialect", example: "Scots" },
  { key: "translate", label: "Another language", example: "German" },
];

/** The matrix and the augmenters of the suite or the case at `path`. */
export function VariationFields({ path }: { path: Path }) {
  return (
    <>
      <MapField path={[...path, "matrix"]} label="Matrix" hint="Variables with several values. Every combination is played." noun="matrix variable" example="tier" blank={[""]} braces>
        {(values, name) => (
          <ListField path={values} label="" noun="value" fewest={1}>
            {(item, number) => <ValueField path={item} label={`Value ${number} of ${name}`} hideLabel />}
          </ListField>
        )}
      </MapField>
      <ListField
        path={[...path, "augment"]}
        label="Augmenters"
        hint={`Each plays ${path.length > 0 ? "this case" : "every case"} once more, with the user’s messages rewritten.${path.length > 0 ? " They replace the suite’s." : ""}`}
        noun="augmenter"
        adders={(add) => (
          <div className="adders">
            {AUGMENTERS.map(({ key, label }) => <Button key={key} kind="quiet" icon={Plus} onClick={() => add(key === "typos" ? key : { [key]: "" })}>{label}</Button>)}
          </div>
        )}
      >
        {(item) => <Shorthand path={item}><Augmenter path={item} /></Shorthand>}
      </ListField>
    </>
  );
}

function Augmenter({ path }: { path: Path }) {
  const form = useForm();
  const kind = AUGMENTERS.find(({ key }) => at(form.document, [...path, key]) !== undefined);
  if (!kind) return <><pre className="raw">{text(at(form.document, path))}</pre><Problems problems={problemsWithin(form, path)} /></>;
  if (Array.isArray(at(form.document, [...path, kind.key]))) return <TextsField path={[...path, kind.key]} label={kind.label} noun="value" fewest={1} />;
  const field = { path: [...path, kind.key], label: kind.label, hideLabel: true, required: true };
  return (
    <div className="pair">
      <span className="pair-label">{kind.label}</span>
      {kind.key === "typos"
        ? <TextField {...field} shape="number" fallback={kind.example} hint="The share of words, from 0 to 1." />
        : <TextField {...field} shape="line" example={kind.example} />}
    </div>
  );
}
