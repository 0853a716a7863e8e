import type { Trait } from "../../backend/types";
import { Problems } from "../../parts/Field";
import { at, items, type Path, text, toggle } from "../document";
import { problemsWithin, useForm } from "./context";

const TRAITS: Record<Trait, string> = {
  patient: "Patient",
  impatient: "Impatient",
  novice: "New to the subject",
  expert: "Expert",
  terse: "Few words",
  wordy: "Many words",
  tidy: "Types tidily",
  lower_case: "No capitals",
  typos: "Makes typos",
  withholding: "Holds details back",
  changes_mind: "Changes their mind",
  drifts: "Drifts off topic",
};

export function TraitsField({ path }: { path: Path }) {
  const form = useForm();
  const chosen = items(at(form.document, path)).map((item) => text(item).toLowerCase());
  return (
    <fieldset className="field list">
      <legend>Traits</legend>
      <div className="row wrap">
        {Object.entries(TRAITS).map(([name, label]) => (
          <label key={name} className="chip">
            <input type="checkbox" checked={chosen.includes(name)} onChange={() => void form.change(toggle(path, name))} />
            {label}
          </label>
        ))}
      </div>
      <Problems problems={problemsWithin(form, path)} />
    </fieldset>
  );
}
