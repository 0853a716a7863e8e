import type { JsonValue } from "../../backend/types";
import { TEAMS, type Team } from "../../models/judges";
import { Field } from "../../parts/Field";
import { at, type Change, isMap, items, type Node, remove, set, unquoted } from "../document";
import { holds, useForm } from "./context";
import { ListField } from "./ListField";
import { providerOf, readModel } from "./model";
import { ModelField } from "./ModelField";
import { ModelSettings } from "./ModelSettings";
import { TextField } from "./TextField";

const JUDGE = ["judge"];
const SECOND = [...JUDGE, "then"];
const CASCADE_KEYS = ["then", "uncertain_from", "uncertain_to"];
const PERSON = { value: "person", label: "A person" };

/** The suite's judge: one model, a panel or a cascade. */
export function JudgeFields() {
  const form = useForm();
  const team = teamOf(at(form.document, JUDGE));
  const { provider, name } = form.defaultModels.judge;
  return (
    <>
      <Field label="Who judges" hint={team !== "single" && TEAMS[team].about}>
        {(control) => (
          <select {...control} value={team} onChange={(event) => void form.change(regroup(event.target.value as Team, `${provider}:${name}`))}>
            {Object.entries(TEAMS).map(([value, { label }]) => <option key={value} value={value}>{label}</option>)}
          </select>
        )}
      </Field>
      {team === "panel" ? (
        <ListField path={[...JUDGE, "panel"]} label="The panel" noun="judge" fewest={2} whenEmpty="Add at least two judges.">
          {(item, number) => (
            <>
              <ModelField role="judge" label={`Judge ${number}`} path={item} required />
              <ModelSettings owner={item} />
            </>
          )}
        </ListField>
      ) : (
        <div>
          <ModelField role="judge" label={team === "cascade" ? "First judge" : "Judge model"} required={team === "cascade"} />
          <ModelSettings owner={JUDGE} />
        </div>
      )}
      {team === "cascade" && (
        <div>
          <ModelField role="judge" label="Hands on to" path={SECOND} word={PERSON} required />
          {readModel(form.document, SECOND).model.toLowerCase() !== PERSON.value && <ModelSettings owner={SECOND} />}
        </div>
      )}
      {holds(form, JUDGE, ...CASCADE_KEYS) && (
        <div className="columns">
          <TextField path={[...JUDGE, "uncertain_from"]} label="Unsure from" shape="number" fallback="0.1" hint="A probability of a pass, from 0 to 0.5." />
          <TextField path={[...JUDGE, "uncertain_to"]} label="Unsure up to" shape="number" fallback="0.9" hint="From 0.5 to 1. A wider band hands on more." />
        </div>
      )}
    </>
  );
}

function teamOf(judge: Node): Team {
  // A panel whose last member was removed is an empty map.
  if (isMap(judge) && ("panel" in judge || Object.keys(judge).length === 0)) return "panel";
  return at(judge, ["then"]) === undefined ? "single" : "cascade";
}

/** Keeps the first model, with its settings. `usual` plays where none is written. */
function regroup(team: Team, usual: string): Change {
  return (document) => {
    const judge = at(document, JUDGE);
    const first = unquoted(withoutCascade(teamOf(judge) === "panel" ? items(at(judge, ["panel"]))[0] : judge) || usual);
    if (team === "panel") return set(JUDGE, { panel: [first] })(document);
    if (team === "single") return (teamOf(judge) === "cascade" ? remove(...CASCADE_KEYS.map((key) => [...JUDGE, key])) : set(JUDGE, first))(document);
    const model = isMap(first) ? first : { model: first };
    const isLocal = ["local", "taught"].includes(providerOf(readModel(first, [])));
    // A hosted judge cannot come first, and makes a good second.
    const canLead = isLocal || !usual.startsWith("local:");
    return set(JUDGE, canLead ? { ...model, then: PERSON.value } : { model: usual, then: first })(document);
  };
}

function withoutCascade(judge: Node): JsonValue | undefined {
  return isMap(judge) ? Object.fromEntries(Object.entries(judge).filter(([key]) => !CASCADE_KEYS.includes(key))) : judge;
}
