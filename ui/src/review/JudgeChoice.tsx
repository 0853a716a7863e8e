import { useState } from "react";
import type { JudgeSpec, ModelSpec } from "../backend/types";
import { TEAMS, type Team } from "../models/judges";
import { Segments } from "../parts/Button";
import { Field } from "../parts/Field";
import { Spinner } from "../parts/Placeholder";

const WAYS: [Team, string][] = [["single", "Each on its own"], ["panel", TEAMS.panel.label], ["cascade", TEAMS.cascade.label]];

export interface Candidate {
  label: string;
  spec: ModelSpec;
}

interface Choice {
  team: Team;
  /** The labels of the candidates that are ticked. */
  ticked: string[];
  /** A cascade's two judges, by label. With no second, it is a person. */
  first?: string;
  second?: string;
  /** Probabilities, as typed. */
  from: string;
  to: string;
}

/** What is chosen, and the judges that it comes to. Rust says what is wrong with them. */
export function useJudgeChoice(candidates: Candidate[], firstTicked: string[]) {
  const [choice, setChoice] = useState<Choice>({ team: "single", ticked: firstTicked, from: "0.1", to: "0.9" });
  const named = (label?: string) => candidates.find((candidate) => candidate.label === label)?.spec;
  const ticked = choice.ticked.flatMap((label) => named(label) ?? []);
  const first = named(choice.first);
  const uncertain = { from: Number(choice.from), to: Number(choice.to) };
  const hasBand = [choice.from, choice.to].every((end) => end.trim() !== "" && Number.isFinite(Number(end)));
  const judges: Record<Team, JudgeSpec[] | undefined> = {
    // With one of them not listed, the run's own judge would quietly take its place.
    single: ticked.length === choice.ticked.length ? ticked : undefined,
    panel: [{ panel: ticked }],
    cascade: first && hasBand ? [{ first, then: named(choice.second) ?? null, uncertain }] : undefined,
  };
  /** `judges` is missing while a cascade is not filled in, or a ticked judge is not listed. */
  return { choice, judges: judges[choice.team], change: (change: Partial<Choice>) => setChoice({ ...choice, ...change }) };
}

interface JudgeChoiceProps extends ReturnType<typeof useJudgeChoice> {
  candidates: Candidate[];
  isLoading: boolean;
  /** Who judges when none is ticked. */
  fallback: string;
}

export function JudgeChoice({ choice, change, candidates, isLoading, fallback }: JudgeChoiceProps) {
  const { team, ticked } = choice;
  const toggle = (label: string) => change({ ticked: ticked.includes(label) ? ticked.filter((other) => other !== label) : [...ticked, label] });
  return (
    <fieldset className="field list">
      <legend>Judges<span className="faint">{team === "single" ? `With none ticked, it is ${fallback}. With several, a check must pass them all.` : TEAMS[team].about}</span></legend>
      <div>
        <Segments label="How the judges decide" options={WAYS} value={team} onChange={(team) => change({ team })} />
      </div>
      {isLoading && <span className="row faint"><Spinner />Finding the models…</span>}
      {team === "cascade" ? <Cascade choice={choice} change={change} candidates={candidates} /> : (
        <div className="row wrap">
          {candidates.map(({ label }) => (
            <label key={label} className="chip"><input type="checkbox" checked={ticked.includes(label)} onChange={() => toggle(label)} /><span className="clip">{label}</span></label>
          ))}
        </div>
      )}
    </fieldset>
  );
}

function Cascade({ choice: { first = "", second = "", from, to }, change, candidates }: Pick<JudgeChoiceProps, "choice" | "change" | "candidates">) {
  const options = (list: Candidate[]) => list.map(({ label }) => <option key={label}>{label}</option>);
  return (
    <>
      <div className="columns">
        <Field label="First judge">
          {(control) => (
            <select {...control} value={first} onChange={(event) => change({ first: event.target.value })}>
              <option value="" disabled>Choose a local judge</option>
              {options(candidates.filter(({ spec }) => spec.provider === "local" || spec.provider === "taught"))}
            </select>
          )}
        </Field>
        <Field label="Hands on to">
          {(control) => (
            <select {...control} value={second} onChange={(event) => change({ second: event.target.value })}>
              <option value="">A person</option>
              {options(candidates)}
            </select>
          )}
        </Field>
      </div>
      <div className="row wrap soft">
        It is unsure when the probability of a pass is from
        <input className="input short" inputMode="decimal" aria-label="Unsure from" value={from} onChange={(event) => change({ from: event.target.value })} />
        to
        <input className="input short" inputMode="decimal" aria-label="Unsure up to" value={to} onChange={(event) => change({ to: event.target.value })} />
      </div>
    </>
  );
}
