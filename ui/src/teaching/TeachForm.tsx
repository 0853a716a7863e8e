import { Tags } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { Failure } from "../backend/failure";
import type { PreparedTeaching, RunId, TeachingRequest } from "../backend/types";
import { changesModels, useQuery } from "../backend/useQuery";
import { modelLabel, ModelSize, Whereabouts } from "../models/ModelTags";
import { Button } from "../parts/Button";
import { Field } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { Spinner } from "../parts/Placeholder";
import { useFirst } from "../parts/useFirst";
import { useSettled } from "../parts/useSettled";
import { Engine } from "../run/Disclosure";
import { count } from "../wording";
import { teach } from "./lessons";

const FIRST_NAME = "my-judge";

interface TeachFormProps {
  run: RunId;
  /** What was last asked for on this run, and why that ended early if it did. */
  last?: TeachingRequest;
  failure?: Failure;
  onLabel: () => void;
  onClose: () => void;
}

export function TeachForm({ run, last, failure, onLabel, onClose }: TeachFormProps) {
  const [name, setName] = useState(last?.name ?? FIRST_NAME);
  const [model, setModel] = useState(last?.judge?.name ?? "");
  const [teacher, setTeacher] = useState(last?.teacher ?? "");
  // With no choice made, every criterion that has labels is taught.
  const [ticked, setTicked] = useState(last?.criteria.length ? last.criteria : undefined);
  const models = useQuery([], () => call("local_models"), changesModels);
  const judges = useQuery([run], () => call("compare_judges", { run, most_disagreements: 0 }));

  const everything: TeachingRequest = { source: run, name: FIRST_NAME, judge: model ? { provider: "local", name: model } : null, criteria: [], teacher: teacher || null };
  const offer = useQuery([everything], () => call("prepare_teaching", { request: everything }));
  const offered = offer.data?.criteria ?? [];
  const criteria = ticked?.filter((criterion) => offered.includes(criterion));
  const settledName = useSettled(name.trim());
  const request = { ...everything, name: settledName, criteria: criteria ?? [] };
  const prepared = useQuery([request], () => call("prepare_teaching", { request }), changesModels);

  const hasNone = offer.data !== undefined && criteria?.length === 0;
  const problem = offer.failure ?? prepared.failure;
  const plan = problem || hasNone ? undefined : prepared.data;
  const isReady = plan && offer.current && prepared.current && settledName === name.trim();
  const lacksLabels = problem?.code === "bad_input" && (offer.failure !== undefined || criteria !== undefined);
  const unlisted = models.failure ?? judges.failure;
  return (
    <form className="stack" onSubmit={(event) => { event.preventDefault(); if (isReady) teach(request, plan.judge.name); }}>
      <p className="soft">A model on this computer learns from this run’s labels to judge as you do, and says how often it agrees with labels that it did not learn from.</p>
      {failure && <Notice tone={failure.code === "cancelled" ? "info" : "danger"}>{failure.message}</Notice>}
      <div className="columns">
        <Field label="Name" hint="Letters, digits and hyphens.">{(control) => <input {...control} dir="auto" value={name} onChange={(event) => setName(event.target.value)} />}</Field>
        <Field label="Model" hint="A smaller one is faster.">
          {(control) => (
            <select {...control} value={model} onChange={(event) => setModel(event.target.value)}>
              <option value="">The default</option>
              {models.data?.map((local) => <option key={local.name} value={local.name}>{modelLabel(local)}</option>)}
            </select>
          )}
        </Field>
      </div>
      <Field label="Learn from" hint={teacher && "Its verdicts stand in wherever people gave no label, so the new judge shares its mistakes."}>
        {(control) => (
          <select {...control} value={teacher} onChange={(event) => setTeacher(event.target.value)}>
            <option value="">People’s labels alone</option>
            {judges.data?.overall.judges.map(({ judge }) => <option key={judge} value={judge}>People’s labels, and {judge} as a teacher</option>)}
          </select>
        )}
      </Field>
      {offered.length > 0 && <Criteria offered={offered} ticked={criteria ?? offered} onChange={(chosen) => setTicked(chosen.length < offered.length ? chosen : undefined)} />}
      {unlisted && <Notice tone="danger">{unlisted.message}</Notice>}
      {hasNone ? <Notice>Tick at least one criterion.</Notice>
        : problem ? <Notice tone="warning" actions={lacksLabels && <Button icon={Tags} onClick={onLabel}>Label conversations</Button>}>{problem.message}</Notice>
        : plan ? <Plan plan={plan} name={settledName} />
        : <p className="row faint"><Spinner />Counting the labels…</p>}
      <div className="actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" kind="primary" disabled={!isReady}>{plan?.forecast.downloads.length ? "Get the model and teach" : "Teach"}</Button>
      </div>
    </form>
  );
}

function Criteria({ offered, ticked, onChange }: { offered: string[]; ticked: string[]; onChange: (ticked: string[]) => void }) {
  const [shown, more] = useFirst(offered, 20);
  return (
    // WebKit leaves a dialog too tall when a fieldset arrives late, and moves its buttons at the next click.
    <div className="field" role="group" aria-label="Criteria">
      <p><strong>Criteria</strong> <span className="faint">It will judge only these, in these very words.</span></p>
      <div className="stack tight criteria">
        {shown.map((criterion) => (
          <label key={criterion} className="option">
            <input type="checkbox" checked={ticked.includes(criterion)} onChange={({ target }) => onChange(target.checked ? [...ticked, criterion] : ticked.filter((other) => other !== criterion))} />
            <bdi>{criterion}</bdi>
          </label>
        ))}
        {more}
      </div>
    </div>
  );
}

function Plan({ plan: { passes, fails, judge, replaces, forecast }, name }: { plan: PreparedTeaching; name: string }) {
  return (
    <>
      <section className="card stack tight" aria-label="What it will do">
        <h3 className="figures">{count(passes + fails, "label")} to learn from: {passes} pass and {fails} fail</h3>
        <div className="row wrap">
          <strong>{judge.name}</strong>
          <Whereabouts host={null} onThisComputer />
          {forecast.downloads.map((download) => <ModelSize key={download.name} model={download} />)}
        </div>
        {forecast.engine && <Engine engine={forecast.engine} />}
      </section>
      {forecast.warnings.map((warning) => <Notice key={warning} tone="warning">{warning}</Notice>)}
      {replaces && <Notice tone="warning">There is already a judge named <bdi>{name}</bdi>, and it will be replaced. To keep it, choose another name.</Notice>}
    </>
  );
}
