import { useState } from "react";
import { call, pickRecordings } from "../backend/bridge";
import type { Discernment, LapseRate, Realism as Report, RunView, StyleMeasure } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesRun, changesRuns, useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { Field } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { Loaded } from "../parts/Placeholder";
import { count, moment, percent } from "../wording";
import { isRecorded } from "./runs";

const RUNS_OFFERED = 100;

/** How much like people a run's simulated users were. */
export function Realism({ run }: { run: RunView }) {
  const [reference, setReference] = useState("");
  const isAtRest = run.status !== "running";
  const report = useQuery([run.id, reference, isAtRest], () => call("realism", { run: run.id, reference: reference || null }), (event) => isAtRest && changesRun(run.id)(event));
  return (
    <div className="scroll" role="region" aria-label="Realism" tabIndex={0} data-arrows-scroll>
      <div className="page realism">
        <Reference value={reference} onChange={setReference} />
        <Loaded query={report} what="the realism report">{(found) => <Findings report={found} />}</Loaded>
      </div>
    </div>
  );
}

function Reference({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  const runs = useQuery([], () => call("runs", { offset: 0, limit: RUNS_OFFERED }), changesRuns);
  const imported = runs.data?.items.filter(isRecorded) ?? [];
  const browse = useAction(async () => onChange((await pickRecordings()) ?? value));
  const failure = runs.failure ?? browse.failure;
  return (
    <Field label="Compare with" problems={failure && [{ severity: "error", message: failure.message }]}>
      {(control) => (
        <div className="row">
          <select {...control} className="input grow" value={value} onChange={(event) => onChange(event.target.value)}>
            <option value="">The suite’s typing, or else the built-in figures</option>
            {imported.map(({ id, name, started_at }) => <option key={id} value={id}>{name}, imported {moment(started_at)}</option>)}
            {value !== "" && !imported.some(({ id }) => id === value) && <option>{value}</option>}
          </select>
          <Button onClick={() => browse.start()}>A file of logs</Button>
        </div>
      )}
    </Field>
  );
}

function Findings({ report }: { report: Report }) {
  const { turns, read, reference, style, classifier, lapses, spoiled, conversations, gave_up, notes } = report;
  return (
    <>
      {notes.length > 0 && <Notice>{notes.join("\n")}</Notice>}
      <div className="columns">
        <section className="stack tight" aria-label="Style">
          <h2>How they type</h2>
          <p className="soft">{count(turns, "simulated turn")} in {count(read, "conversation")}, compared with <bdi>{reference.name}</bdi>.</p>
          <Style style={style} />
        </section>
        <section className="stack tight" aria-label="Lapses">
          <h2>Falling out of the part</h2>
          <p className="soft">A turn with a slip, a leak or an invention is written again before the chatbot sees it.</p>
          <Lapses lapses={lapses} />
          <p className="soft">
            The simulator spoiled {spoiled.toLocaleString("en-GB")} of {count(conversations, "conversation")}.
            {gave_up !== null && gave_up > 0 && ` ${count(gave_up, "user")} gave up on the chatbot.`}
          </p>
        </section>
      </div>
      {classifier && <Classifier found={classifier} />}
      {reference.kind !== "logs" && <p className="faint">Choose your own logs above to see whether a classifier can tell simulated turns from real ones.</p>}
    </>
  );
}

function Style({ style }: { style: StyleMeasure[] }) {
  const show = (kind: StyleMeasure["kind"], figure: number | null) => (figure === null ? "–" : kind === "median_words" ? figure : percent(figure));
  return (
    <table className="table figures">
      <thead><tr><td /><th scope="col" className="number">Simulated</th><th scope="col" className="number">Reference</th></tr></thead>
      <tbody>
        {style.map(({ kind, label, simulated, reference, differs }) => (
          <tr key={kind}>
            <th scope="row">{label} {differs && <span className="tag warning">Differs</span>}</th>
            <td className="number">{show(kind, simulated)}</td>
            <td className="number">{show(kind, reference)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Lapses({ lapses }: { lapses: LapseRate[] }) {
  return (
    <table className="table figures">
      <thead><tr><td /><th scope="col" className="number">Rate</th><th scope="col" className="number">Count</th></tr></thead>
      <tbody>
        {lapses.map(({ kind, label, count: found, of, unit, rate }) => (
          <tr key={kind}>
            <th scope="row">{label}</th>
            <td className="number">{rate === null ? "–" : percent(rate)}</td>
            <td className="number">{found === null ? "Not known" : `${found} of ${count(of, unit)}`}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Classifier({ found: { sentence, simulated_words, real_words } }: { found: Discernment }) {
  const sides = [["Words of simulated turns", simulated_words], ["Words of real turns", real_words]] as const;
  return (
    <section className="stack tight" aria-label="Classifier">
      <h2>Can they be told from real users?</h2>
      <p className="figures">{sentence}</p>
      {sides.map(([title, words]) => words.length > 0 && (
        <div key={title} className="row wrap" role="group" aria-label={title}>
          <span className="soft telling">{title}</span>
          {words.map((word) => <bdi key={word} className="tag">{word}</bdi>)}
        </div>
      ))}
    </section>
  );
}
