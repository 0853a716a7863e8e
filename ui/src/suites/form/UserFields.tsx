import { Problems } from "../../parts/Field";
import { Fold } from "../../parts/Fold";
import { at, type Change, isMap, items, type Path, remove, set, text } from "../document";
import { holds, problemsAt, useForm } from "./context";
import { ListField, TextsField } from "./ListField";
import { MapField } from "./MapField";
import { TextField } from "./TextField";

/** What the simulated user of the case at `path` can and cannot tell the chatbot. */
export function FactsFields({ path }: { path: Path }) {
  const form = useForm();
  const facts = [
    { path: [...path, "knows"], label: "They know", hint: "Facts that they give when asked.", noun: "known fact", example: "The order number is 4417." },
    { path: [...path, "does_not_know"], label: "They do not know", hint: "Facts that they lack, and must not invent.", noun: "missing fact", example: "Their loyalty card number" },
  ];
  return (
    <Fold title="Facts" about="What they know, and what they do not" used={holds(form, path, "knows", "does_not_know")}>
      {facts.map((list) => (isMap(at(form.document, list.path)) ? <MapField key={list.noun} {...list} example="order number" /> : <TextsField key={list.noun} {...list} />))}
    </Fold>
  );
}

export function ScriptField({ path }: { path: Path }) {
  const form = useForm();
  return (
    <Fold title="Script" about="What they say, and when" used={holds(form, path, "script")}>
      <ListField
        path={[...path, "script"]}
        label="Scripted turns"
        hint="They do not leave before these are played out."
        noun="scripted turn"
        blank={(list) => ({ turn: (Number(text(at(items(list).at(-1), ["turn"]))) || 1) + 1, say: "" })}
      >
        {(item, number) => <ScriptedTurn path={item} number={number} />}
      </ListField>
    </Fold>
  );
}

function ScriptedTurn({ path, number }: { path: Path; number: number }) {
  const form = useForm();
  const manner = holds(form, path, "mention") ? "mention" : "say";
  const switchTo = (key: string): Change => (document) =>
    [set([...path, key], at(document, [...path, manner]) ?? ""), remove([...path, manner])].flatMap((change) => change(document));
  return (
    <div className="stack tight">
      <div className="row">
        <span className="soft">Turn</span>
        <TextField path={[...path, "turn"]} label={`Turn of scripted turn ${number}`} shape="number" hideLabel required />
        <select className="input grow" aria-label={`Manner of scripted turn ${number}`} value={manner} onChange={(event) => void form.change(switchTo(event.target.value))}>
          <option value="say">They say, word for word</option>
          <option value="mention">They bring up, in their own words</option>
        </select>
      </div>
      <TextField path={[...path, manner]} label={`Text of scripted turn ${number}`} hideLabel required />
      <Problems problems={problemsAt(form, path)} />
    </div>
  );
}
