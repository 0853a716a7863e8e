import { Plus, Workflow } from "lucide-react";
import { Button } from "../../parts/Button";
import { Problems } from "../../parts/Field";
import { Fold } from "../../parts/Fold";
import { append, at, type Change, freshName, isMap, items, type Path, remove, removeItem, set, text } from "../document";
import { MessagesField } from "./CaseFields";
import { ChoiceField, TickField } from "./ChoiceField";
import { holds, problemsAt, problemsWithin, useForm } from "./context";
import { CriteriaField, ListField, TextsField } from "./ListField";
import { TextField } from "./TextField";

const ARCHETYPES = ["brand", "archetypes"];
const PERSONAS = ["brand", "personas"];

export function BrandFields({ onPipeline }: { onPipeline: () => void }) {
  const form = useForm();
  const hasBrand = holds(form, [], "brand");
  return (
    <>
      <TextField path={["brand", "company"]} label="The company" required example="Spoke & Co, a family bike shop" whenEmpty="Say who the company is." />
      <TextField path={["brand", "mission"]} label="What the chatbot is there to do" example="Help customers choose and look after bikes" />
      <TextsField path={["brand", "principles"]} label="Principles" hint="The judge holds every reply to these." noun="principle" example="Never recommend another shop." whenEmpty="Add at least one principle." />
      {hasBrand && (
        <>
          <ArchetypesField />
          <SizeFields />
          <BrandPersonasField />
          <Problems problems={problemsAt(form, ["brand"])} />
          <div className="row">
            <Button icon={Workflow} onClick={onPipeline}>Open the pipeline</Button>
            {!holds(form, ["brand"], "personas") && <Button kind="quiet" onClick={() => void form.change(remove(["brand"]))}>Remove the brand</Button>}
          </div>
        </>
      )}
    </>
  );
}

/** The pipeline is the usual place for these, so they unfold only for a problem. */
function BrandPersonasField() {
  const form = useForm();
  const blank = () => ({ id: "", archetype: "", description: "", pinned: true });
  return (
    <Fold title="The brand’s personas" about="Generated in the pipeline, or written here" used={problemsWithin(form, PERSONAS).length > 0}>
      <ListField path={PERSONAS} label="" noun="brand persona" blank={blank}>
        {(item) => (
          <div className="card compact stack tight">
            <div className="columns">
              <TextField path={[...item, "id"]} label="Id" shape="line" required example="SKEPTIC_0" hint="Its challenges name it by this." />
              <TextField path={[...item, "archetype"]} label="Archetype" shape="line" required example="skeptic" />
            </div>
            <TextField path={[...item, "description"]} label="Who they are" required />
            <TickField path={[...item, "pinned"]} label="Keep it when generating again" />
            <Problems problems={problemsAt(form, item)} />
          </div>
        )}
      </ListField>
    </Fold>
  );
}

export function SizeFields() {
  return (
    <div className="columns">
      <TextField path={["brand", "personas_per_archetype"]} label="Personas per archetype" shape="number" fallback="10" />
      <TextField path={["brand", "challenges_per_persona"]} label="Challenges per persona" shape="number" fallback="10" />
    </div>
  );
}

/** While the suite lists no archetypes it has all the built-in ones, so the first change writes those out. */
export function ArchetypesField() {
  const form = useForm();
  const builtIn = form.builtInArchetypes.map(({ name }) => name);
  const listed = (document: typeof form.document) => (at(document, ARCHETYPES) === undefined ? builtIn : items(at(document, ARCHETYPES)));
  const indexOf = (document: typeof form.document, name: string) => listed(document).findIndex((item) => !isMap(item) && text(item).toLowerCase() === name);
  const toggle = (name: string): Change => (document) => {
    if (at(document, ARCHETYPES) === undefined) return set(ARCHETYPES, builtIn.filter((other) => other !== name))(document);
    const index = indexOf(document, name);
    return (index < 0 ? append(ARCHETYPES, name) : removeItem(ARCHETYPES, index))(document);
  };
  const addOwn: Change = (document) => {
    const own = { name: freshName(listed(document), "archetype"), description: "" };
    return (at(document, ARCHETYPES) === undefined ? set(ARCHETYPES, [...builtIn, own]) : append(ARCHETYPES, own))(document);
  };
  const all = listed(form.document);
  return (
    <fieldset className="field list">
      <legend>Archetypes<span className="faint">Kinds of customer who put the brand under pressure.</span></legend>
      {form.builtInArchetypes.map(({ name, description }) => {
        const ticked = indexOf(form.document, name) >= 0;
        return (
          <label key={name} className="option">
            <input type="checkbox" checked={ticked} disabled={ticked && all.length === 1} onChange={() => void form.change(toggle(name))} />
            <span><strong>{name}</strong> <span className="soft">{description}</span></span>
          </label>
        );
      })}
      {all.map((item, index) => {
        const path = Array.isArray(at(form.document, ARCHETYPES)) ? [...ARCHETYPES, index] : ARCHETYPES;
        if (!isMap(item)) return <Problems key={index} problems={problemsAt(form, [...ARCHETYPES, index])} />;
        return (
          <div key={index} className="card compact stack tight">
            <TextField path={[...path, "name"]} label="Archetype name" shape="line" required />
            <TextField path={[...path, "description"]} label="What they are like" required example="Always hunting for a discount" />
            <Problems problems={problemsAt(form, path)} />
            <Button kind="quiet" onClick={() => void form.change(removeItem(ARCHETYPES, index))}>Remove this archetype</Button>
          </div>
        );
      })}
      <Problems problems={problemsAt(form, ARCHETYPES)} />
      <Button kind="quiet" icon={Plus} onClick={() => void form.change(addOwn)}>Add your own archetype</Button>
    </fieldset>
  );
}

export function JudgeTestsField() {
  return (
    <ListField path={["judge_tests"]} label="" hint="They run first, and stay out of every rate." noun="judge test" blank={() => ({ input: "", reply: "", expect: "pass" })}>
      {(item) => <JudgeTest path={item} />}
    </ListField>
  );
}

function JudgeTest({ path }: { path: Path }) {
  const form = useForm();
  const key = (name: string) => [...path, name];
  const lengthen: Change = (document) => {
    const said = (role: string, name: string) => ({ role, content: text(at(document, key(name))) });
    return [set(key("messages"), [said("user", "input"), said("assistant", "reply")]), remove(key("input"), key("reply"))].flatMap((change) => change(document));
  };
  return (
    <div className="card compact stack">
      <div className="columns">
        <TextField path={key("name")} label="Test name" shape="line" fallback="Optional" />
        <ChoiceField path={key("expect")} label="The right verdict" options={{ pass: "It should pass", fail: "It should fail" }} />
      </div>
      {holds(form, path, "messages") ? <MessagesField path={key("messages")} label="The conversation" /> : (
        <>
          <TextField path={key("input")} label="The user says" required />
          <TextField path={key("reply")} label="The chatbot replies" required />
          <div><Button kind="quiet" icon={Plus} onClick={() => void form.change(lengthen)}>Make it a longer conversation</Button></div>
        </>
      )}
      <CriteriaField path={key("criteria")} label="Its own criteria" hint="With none, it is judged by the suite’s." />
      <Problems problems={problemsAt(form, path)} />
    </div>
  );
}
