import { X } from "lucide-react";
import { useState } from "react";
import { call, pickSuiteFile } from "../backend/bridge";
import type { Learnt, ProposedScenario, SavedLearning, Typing } from "../backend/types";
import { useAction } from "../backend/useAction";
import { useQuery } from "../backend/useQuery";
import { openSuite, place } from "../navigation";
import { Button, IconButton } from "../parts/Button";
import { Field, GrowingText } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { Unloaded } from "../parts/Placeholder";
import { RedactedNotice } from "../redaction/RedactionFields";
import { count, percent } from "../wording";

const NEW_SUITE = "";

/** What was learnt, to be trimmed and reworded before it goes into a suite. */
export function Preview({ learnt, onSaved, onClose }: { learnt: Learnt; onSaved: () => void; onClose: () => void }) {
  const [samples, setSamples] = useState(learnt.typing.samples);
  const [personas, setPersonas] = useState(learnt.personas.map((persona) => ({ persona, kept: true })));
  const [scenarios, setScenarios] = useState(learnt.scenarios.map((scenario) => ({ scenario, kept: scenario.error === null })));
  const [path, setPath] = useState(NEW_SUITE);
  const [name, setName] = useState("From real users");
  const [saved, setSaved] = useState<SavedLearning>();
  const suites = useQuery([], () => call("recent_suites"));
  const recent = suites.data ?? [];
  const browse = useAction(async () => setPath((await pickSuiteFile()) ?? path));
  const save = useAction(async () => {
    // The editor may hold this very suite, with work that is not saved yet.
    const open = place.state.suite?.path === path ? place.state.suite : undefined;
    await open?.flush();
    const proposals = {
      typing: { ...learnt.typing, samples },
      personas: personas.filter(({ kept }) => kept).map(({ persona }) => persona),
      scenarios: scenarios.filter(({ kept }) => kept).map(({ scenario }) => scenario),
    };
    setSaved(await call("save_learnt", { to: path === NEW_SUITE ? { kind: "new", name } : { kind: "file", path }, proposals }));
    onSaved();
    await open?.reload();
  });
  if (saved) return <Saved saved={saved} onClose={onClose} />;
  const failure = save.failure ?? browse.failure;
  return (
    <>
      <fieldset className="learning stack" disabled={save.busy}>
        <p>{learnt.summary} No suite has changed yet.</p>
        {learnt.notes.map((note) => <Notice key={note} tone="warning">{note}</Notice>)}
        {scenarios.length > 0 && (
          <section className="stack tight" aria-label="Scenarios">
            <h2>What they ask for</h2>
            <ul className="rows">
              {scenarios.map((choice, index) => <Scenario key={index} {...choice} onChange={(change) => setScenarios(scenarios.map((it) => (it === choice ? { ...it, ...change } : it)))} />)}
            </ul>
          </section>
        )}
        {personas.length > 0 && (
          <section className="stack tight" aria-label="Personas">
            <h2>Who they are</h2>
            <div className="row wrap">
              {personas.map(({ persona, kept }) => (
                <label key={persona.name} className="chip">
                  <input type="checkbox" checked={kept} onChange={() => setPersonas(personas.map((it) => (it.persona === persona ? { persona, kept: !kept } : it)))} />
                  {persona.name} <span className="faint figures">{percent(persona.share)}</span>
                </label>
              ))}
            </div>
          </section>
        )}
        <section className="stack tight" aria-label="Typing">
          <h2>How they type</h2>
          <Habits typing={learnt.typing} />
          <p className="soft">These samples go into the suite and into the simulator’s prompts. Remove any that should not.</p>
          <ul className="row wrap" aria-label="Samples">
            {samples.map((sample) => (
              <li key={sample} className="tag"><bdi>{sample}</bdi><IconButton icon={X} label={`Remove “${sample}”`} onClick={() => setSamples(samples.filter((other) => other !== sample))} /></li>
            ))}
          </ul>
        </section>
        <RedactedNotice redacted={learnt.redacted} />
      </fieldset>
      <div className="columns">
        <Field label="Suite">
          {(control) => (
            <div className="row">
              <select {...control} className="input grow" value={path} onChange={(event) => setPath(event.target.value)}>
                <option value={NEW_SUITE}>A new suite</option>
                {recent.map((suite) => <option key={suite.path} value={suite.path}>{suite.name}</option>)}
                {path !== NEW_SUITE && !recent.some((suite) => suite.path === path) && <option>{path}</option>}
              </select>
              <Button onClick={() => browse.start()}>Browse</Button>
            </div>
          )}
        </Field>
        {path === NEW_SUITE && <Field label="Name of the new suite">{(control) => <input {...control} dir="auto" value={name} onChange={(event) => setName(event.target.value)} />}</Field>}
      </div>
      <Unloaded query={suites} what="your suites" />
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      <div className="actions">
        <Button onClick={onClose}>Discard</Button>
        <Button kind="primary" disabled={save.busy} onClick={() => save.start()}>Add to the suite</Button>
      </div>
    </>
  );
}

interface Choice {
  scenario: ProposedScenario;
  kept: boolean;
}

function Scenario({ scenario, kept, onChange }: Choice & { onChange: (change: Partial<Choice>) => void }) {
  const { name, brief, error, examples, share } = scenario;
  const reword = (change: Partial<ProposedScenario>) => onChange({ scenario: { ...scenario, ...change } });
  return (
    <li className="scenario">
      <input type="checkbox" aria-label={`Keep ${name}`} checked={kept} onChange={() => onChange({ kept: !kept })} />
      <div className="grow stack tight">
        <input className="input" dir="auto" aria-label="Name" value={name} onChange={(event) => reword({ name: event.target.value })} />
        <GrowingText className="input" aria-label="Brief" placeholder="e.g. Wants to return a helmet." value={brief} onChange={(event) => reword({ brief: event.target.value })} />
        {error !== null && <p className="problem error">Write this brief yourself: {error}</p>}
        {examples.map((example) => <p key={example} className="faint clip" dir="auto" title={example}>{example}</p>)}
      </div>
      <span className="soft figures"><strong>{percent(share)}</strong><br />{count(scenario.count, "conversation")}</span>
    </li>
  );
}

function Habits({ typing: { opening_words, answer_words, other_words, unpunctuated, lower_case } }: { typing: Typing }) {
  const median = (lengths: number[]) => count(lengths[Math.floor(lengths.length / 2)] ?? 0, "word");
  const rows = [["No closing punctuation", unpunctuated], ["Begins in lower case", lower_case]] as const;
  return (
    <>
      <p>A first turn typically has {median(opening_words)}, an answer {median(answer_words)}, and any other turn {median(other_words)}.</p>
      <table className="table figures">
        <thead><tr><th scope="col">Words in the turn</th>{["1", "2–3", "4–6", "7–12", "More"].map((band) => <th key={band} scope="col" className="number">{band}</th>)}</tr></thead>
        <tbody>
          {rows.map(([label, shares]) => <tr key={label}><th scope="row">{label}</th>{shares.map((share, band) => <td key={band} className="number">{percent(share)}</td>)}</tr>)}
        </tbody>
      </table>
    </>
  );
}

function Saved({ saved: { suite, personas, cases, notes }, onClose }: { saved: SavedLearning; onClose: () => void }) {
  return (
    <>
      <Notice tone="success">Wrote the typing, {count(personas.length, "persona")} and {count(cases.length, "case")} to {suite.path}</Notice>
      {notes.map((note) => <Notice key={note}>{note}</Notice>)}
      <div className="actions">
        <Button onClick={onClose}>Close</Button>
        <Button kind="primary" autoFocus onClick={() => void openSuite(suite.path).finally(onClose)}>Open the suite</Button>
      </div>
    </>
  );
}
