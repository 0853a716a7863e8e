import { Button } from "../../parts/Button";
import { Field, Problems } from "../../parts/Field";
import { Fold } from "../../parts/Fold";
import { at, type Change, freshName, isMap, type Path, remove, set, unquoted } from "../document";
import { holds, problemsAt, useForm } from "./context";
import { ListField } from "./ListField";
import { ModelField } from "./ModelField";
import { ModelSettings } from "./ModelSettings";
import { BLANK_REMOTES, type Kind, RemoteFields, targetKind } from "./TargetFields";
import { TextField } from "./TextField";
import { ToolsField } from "./ToolsField";

const KINDS: Record<Kind, string> = { model: "The original, or another model", http: "Its own HTTP API", websocket: "Its own WebSocket", command: "Its own program" };

/** Changes to the chatbot that play the same cases beside it. */
export function VariantsField({ isModel }: { isModel: boolean }) {
  const form = useForm();
  return (
    <Fold title="Variants" about="Try another prompt, model or tools on the same cases" used={holds(form, [], "variants")}>
      <ListField
        path={["variants"]}
        label=""
        hint="The chatbot above runs as “original”, and each variant is compared with it. What you leave empty stays as it is there."
        noun="variant"
        blank={(list) => ({ name: freshName(list, "variant") })}
      >
        {(item) => <Variant path={item} isModel={isModel} />}
      </ListField>
    </Fold>
  );
}

function Variant({ path, isModel }: { path: Path; isModel: boolean }) {
  const form = useForm();
  const kind = targetKind(form.document, path);
  const copy = (key: string, label: string) => {
    const original = at(form.document, ["target", key]);
    const start = () => original !== undefined && void form.change(set([...path, key], unquoted(original)));
    return original !== undefined && !holds(form, path, key) && <Button kind="quiet" onClick={start}>{label}</Button>;
  };
  const hasModel = kind === "model" && (isModel || holds(form, path, "model"));
  return (
    <div className="card stack">
      <div className="columns">
        <TextField path={[...path, "name"]} label="Variant name" shape="line" required />
        <Field label="It talks to">
          {(control) => (
            <select {...control} value={kind} onChange={(event) => void form.change(become(path, event.target.value as Kind))}>
              {Object.entries(KINDS).map(([value, label]) => <option key={value} value={value}>{label}</option>)}
            </select>
          )}
        </Field>
      </div>
      {kind === "model" ? <ModelField role="target" label="Variant’s model" path={path} borrows="the original" /> : <RemoteFields owner={path} kind={kind} />}
      <TextField path={[...path, "system"]} label="Variant’s system prompt" fallback="The same as the original" />
      {copy("system", "Start from the original’s prompt")}
      {hasModel && (
        <>
          <div>
            <ModelSettings owner={path} />
            <ToolsField owner={path} about="A list here takes the place of the original’s" />
          </div>
          {copy("tools", "Start from the original’s tools")}
        </>
      )}
      <Problems problems={[...problemsAt(form, path), ...problemsAt(form, [...path, "variables"])]} />
    </div>
  );
}

/** Keeps the variant's name and prompt. A server or program starts as a copy of the original's, if that is of its kind. */
function become(path: Path, kind: Kind): Change {
  return (document) => {
    const variant = at(document, path);
    const others = Object.keys(isMap(variant) ? variant : {}).filter((key) => key !== "name" && key !== "system");
    const own = kind === "model" ? [] : set([...path, kind], unquoted(at(document, ["target", kind]) ?? BLANK_REMOTES[kind]))(document);
    return [...own, ...remove(...others.map((key) => [...path, key]))(document)];
  };
}
