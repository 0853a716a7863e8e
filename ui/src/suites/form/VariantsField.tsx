import { Button } from "../../parts/Button";
import { Problems } from "../../parts/Field";
import { Fold } from "../../parts/Fold";
import { at, freshName, type Path, set, unquoted } from "../document";
import { holds, problemsAt, useForm } from "./context";
import { ListField } from "./ListField";
import { ModelField } from "./ModelField";
import { TextField } from "./TextField";
import { ToolsField } from "./ToolsField";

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
  const isRemote = holds(form, path, "http", "websocket", "command");
  const copy = (key: string, label: string) => {
    const original = at(form.document, ["target", key]);
    const start = () => original !== undefined && void form.change(set([...path, key], unquoted(original)));
    return original !== undefined && !holds(form, path, key) && <Button kind="quiet" onClick={start}>{label}</Button>;
  };
  const hasModel = !isRemote && (isModel || holds(form, path, "model"));
  return (
    <div className="card stack">
      <TextField path={[...path, "name"]} label="Variant name" shape="line" required />
      {isRemote
        ? <p className="soft">It has its own address or program. Edit that in the YAML view.</p>
        : <ModelField role="target" label="Variant’s model" path={path} borrows="the original" />}
      <TextField path={[...path, "system"]} label="Variant’s system prompt" fallback="The same as the original" />
      {copy("system", "Start from the original’s prompt")}
      {hasModel && (
        <>
          <TextField path={[...path, "temperature"]} label="Variant’s temperature" shape="number" />
          <ToolsField owner={path} about="A list here takes the place of the original’s" />
          {copy("tools", "Start from the original’s tools")}
        </>
      )}
      <Problems problems={[...problemsAt(form, path), ...problemsAt(form, [...path, "variables"])]} />
    </div>
  );
}
