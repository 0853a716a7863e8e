import { Plus, X } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "../../parts/Button";
import { Problems } from "../../parts/Field";
import { Fold } from "../../parts/Fold";
import { at, type Change, items, type Path, remove, set, text } from "../document";
import { ChecksField, RoleField } from "./ChecksField";
import { TickField } from "./ChoiceField";
import { holds, problemsAt, problemsWithin, useForm } from "./context";
import { CriteriaField, ListField } from "./ListField";
import { PersonaChoice } from "./PersonasField";
import { TextField } from "./TextField";
import { FactsFields, ScriptField } from "./UserFields";
import { VariablesField, VariationFields } from "./VariablesField";

/** The parts that a case may do without, and the keys that each one writes. */
const PARTS = {
  simulated: { label: "Simulated user", keys: ["user", "persona", "max_turns", "knows", "does_not_know", "script"] },
  history: { label: "Earlier messages", keys: ["history"] },
  variables: { label: "Variables", keys: ["variables"] },
  variations: { label: "Variations", keys: ["matrix", "augment"] },
};
type Part = keyof typeof PARTS;

/** One case, in the order in which its conversation unfolds. */
export function CaseFields({ path }: { path: Path }) {
  const form = useForm();
  const [added, setAdded] = useState<Part[]>([]);
  const key = (name: string) => [...path, name];
  const isWritten = (part: Part) => PARTS[part].keys.some((name) => at(form.document, key(name)) !== undefined);
  const shows = (part: Part) => added.includes(part) || isWritten(part);
  // Emptying a part's last field must not whisk the part away from under the caret.
  const keep = (part: Part) => () => setAdded((parts) => (parts.includes(part) ? parts : [...parts, part]));
  const dropSimulated = () => {
    setAdded(added.filter((part) => part !== "simulated"));
    void form.change(remove(...PARTS.simulated.keys.map(key)));
  };
  const missing = (Object.keys(PARTS) as Part[]).filter((part) => !shows(part));
  return (
    <div className="case-body">
      <Problems problems={problemsAt(form, path)} />
      <TextField path={key("name")} label="Case name" shape="line" />

      <h4 className="eyebrow">The conversation</h4>
      {shows("variables") && <VariablesField path={key("variables")} hint="Values for this case alone. They replace the suite’s." />}
      {shows("history") && <MessagesField path={key("history")} label="Earlier messages" hint="The conversation starts as if these had been said. They are not judged." />}
      <InputsField path={path} />
      {shows("simulated") && (
        <div className="part" onInput={keep("simulated")}>
          <div className="row">
            <h4 className="grow">Then a simulated user takes over</h4>
            <IconButton icon={X} label="Remove the simulated user" onClick={dropSimulated} />
          </div>
          <TextField path={key("user")} label="Who they are and what they want" example="Bought a helmet last week. It is too small, and they want their money back." />
          <PersonaChoice path={key("persona")} />
          <TextField path={key("max_turns")} label="Most turns" shape="number" hint="A turn is one message and its reply. They may finish sooner." />
          <FactsFields path={path} />
          <ScriptField path={path} />
        </div>
      )}
      {shows("variations") && <VariationFields path={path} />}
      {missing.length > 0 && (
        <div className="row wrap">
          {missing.map((part) => <Button key={part} icon={Plus} onClick={keep(part)}>{PARTS[part].label}</Button>)}
        </div>
      )}

      <h4 className="eyebrow">How it is judged</h4>
      <TextField path={key("expected_outcome")} label="Expected outcome" example="The assistant explains how to return the helmet." hint="What the conversation should achieve, if anything." />
      <CriteriaField path={key("criteria")} label="Criteria" whenEmpty="Nothing is checked yet. Add an expected outcome, a criterion or a check." hint="Statements that the judge must find true." />
      <ChecksField path={key("checks")} label="Checks" />
      <div>
        <RoleField path={path} />
        <OriginField path={path} />
      </div>
    </div>
  );
}

/** What ties a case to the brand's pipeline. */
function OriginField({ path }: { path: Path }) {
  const form = useForm();
  const used = holds(form, path, "from", "pinned");
  return (used || holds(form, ["brand"], "personas")) && (
    <Fold title="Origin" about="The brand’s persona that it came from" used={used}>
      <TextField path={[...path, "from"]} label="From the persona" shape="line" example="SKEPTIC_0" hint="Its results count towards that persona and its archetype." />
      <TickField path={[...path, "pinned"]} label="Keep it when generating again" />
    </Fold>
  );
}

/** One message is written as `input`, and several as `inputs`. */
function InputsField({ path }: { path: Path }) {
  const form = useForm();
  const [input, inputs] = [[...path, "input"], [...path, "inputs"]];
  const hasSeveral = at(form.document, inputs) !== undefined;
  const addAnother: Change = (document) =>
    at(document, inputs) === undefined ? [...set(inputs, [at(document, input) ?? "", ""])(document), ...remove(input)(document)] : [];
  return (
    <>
      {(!hasSeveral || at(form.document, input) !== undefined) && (
        <div className="field">
          <TextField path={input} label="The user’s message" example="when do you open" whenEmpty="Type a message, or add a simulated user." hint="Sent word for word. Leave it empty to let a simulated user begin." />
          {!hasSeveral && <Button kind="quiet" icon={Plus} onClick={() => void form.change(addAnother)}>Add a message</Button>}
        </div>
      )}
      {hasSeveral && (
        <ListField path={inputs} label="The user’s messages" hint="Sent word for word. The chatbot answers each in turn." noun="message" blank={() => ""}>
          {(item, number) => <TextField path={item} label={`Message ${number}`} hideLabel required />}
        </ListField>
      )}
    </>
  );
}

const SPEAKERS = { user: "The user said", assistant: "The chatbot said", system: "The system said" };

export function MessagesField(list: { path: Path; label: string; hint?: string }) {
  const form = useForm();
  return (
    <ListField
      {...list}
      noun="past message"
      blank={(list) => ({ role: at(items(list).at(-1), ["role"]) === "user" ? "assistant" : "user", content: "" })}
    >
      {(item, number) => {
        const role = text(at(form.document, [...item, "role"]));
        return (
          <>
            <div className="pair">
              <select className="input" aria-label={`Who said past message ${number}`} value={role} onChange={(event) => void form.change(set([...item, "role"], event.target.value))}>
                {!Object.hasOwn(SPEAKERS, role) && <option>{role}</option>}
                {Object.entries(SPEAKERS).map(([value, label]) => <option key={value} value={value}>{label}</option>)}
              </select>
              <TextField path={[...item, "content"]} label={`Past message ${number}`} hideLabel required />
            </div>
            <Problems problems={[...problemsAt(form, item), ...problemsWithin(form, [...item, "role"])]} />
          </>
        );
      }}
    </ListField>
  );
}
