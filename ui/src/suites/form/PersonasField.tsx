import { Problems } from "../../parts/Field";
import { at, freshName, items, type Path, text, toggle } from "../document";
import { problemsAt, problemsWithin, useForm } from "./context";
import { ListField, TextsField } from "./ListField";
import { TextField } from "./TextField";
import { TraitsField } from "./TraitsField";

/** The suite's own personas. */
export function PersonasField() {
  const form = useForm();
  const builtIn = form.builtInPersonas.map((persona) => persona.name).join(", ");
  return (
    <ListField
      path={["personas"]}
      label="Your own personas"
      hint={`Kinds of people for a simulated user to play. These are built in: ${builtIn}.`}
      noun="persona"
      blank={(list) => ({ name: freshName(list, "persona") })}
    >
      {(item) => (
        <div className="card stack">
          <TextField path={[...item, "name"]} label="Persona name" shape="line" required />
          <TextField path={[...item, "goal"]} label="What they are after" example="Catch the shop overpromising" />
          <TextField path={[...item, "style"]} label="How they write" example="Dry and short" />
          <TraitsField path={[...item, "traits"]} />
          <TextField path={[...item, "language"]} label="Language" shape="line" example="German" />
          <TextsField path={[...item, "samples"]} label="Sample messages" hint="They show the model how this person types." noun="sample" example="source?" />
          <Problems problems={problemsAt(form, item)} />
        </div>
      )}
    </ListField>
  );
}

/** Which personas play one case. */
export function PersonaChoice({ path }: { path: Path }) {
  const form = useForm();
  const chosen = items(at(form.document, path)).map(text);
  const own = items(at(form.document, ["personas"])).map((persona) => [text(at(persona, ["name"])), text(at(persona, ["style"]))] as const);
  // A name that matches no persona is listed too, so that it can be unticked.
  const styles = new Map([...form.builtInPersonas.map(({ name, style }) => [name, style] as const), ...own]);
  const names = [...new Set([...styles.keys(), ...chosen])].filter(Boolean);
  return (
    <fieldset className="field list">
      <legend>Personas<span className="faint">The case is played once by each one that you tick.</span></legend>
      <div className="row wrap">
        {names.map((name) => (
          <label key={name} className="chip" title={styles.get(name)}>
            <input type="checkbox" checked={chosen.includes(name)} onChange={() => void form.change(toggle(path, name))} />
            <span className="clip" dir="auto">{name}</span>
          </label>
        ))}
      </div>
      <Problems problems={problemsWithin(form, path)} />
    </fieldset>
  );
}
