import { useState } from "react";
import { call } from "../backend/bridge";
import type { LearningRequest, Learnt, RedactionOptions, RunId, RunView } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesModels, useQuery } from "../backend/useQuery";
import { GeneratorField } from "../models/GeneratorField";
import { fetchGenerators } from "../models/generators";
import { WritingProgress } from "../models/WritingProgress";
import { Button, Segments } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { Fold } from "../parts/Fold";
import { Notice } from "../parts/Notice";
import { Unloaded } from "../parts/Placeholder";
import { isRecorded } from "../realism/runs";
import { NO_REDACTION, RedactionFields } from "../redaction/RedactionFields";
import { Consent, isAgreed } from "../run/Consent";
import { Roles } from "../run/Disclosure";
import { Preview } from "./Preview";

const SCOPES = [[false, "Style, personas and scenarios"], [true, "Style only"]] as const;
/** Samples end up in a file that people share, and in prompts. */
const USUAL_REDACTION: RedactionOptions = { ...NO_REDACTION, emails: true, phones: true, cards: true, accounts: true };

/** Under the summary of a run whose users were real. */
export function LearnLine({ run }: { run: RunView }) {
  const [open, setOpen] = useState(false);
  return isRecorded(run) && (
    <>
      <div className="learn-line row">
        <span className="soft">Simulated users can type as these users do, and ask for what they ask.</span>
        <Button kind="quiet" onClick={() => setOpen(true)}>Learn from these logs</Button>
      </div>
      {open && <LearnDialog source={run.id} onClose={() => setOpen(false)} />}
    </>
  );
}

function LearnDialog({ source, onClose }: { source: RunId; onClose: () => void }) {
  const [learnt, setLearnt] = useState<Learnt>();
  const [isSaved, setIsSaved] = useState(false);
  const close = () => void call("cancel_learning").finally(onClose);
  return (
    <Dialog title="Learn from these logs" atStake={learnt && !isSaved ? "what was learnt" : undefined} onClose={close}>
      {learnt ? <Preview learnt={learnt} onSaved={() => setIsSaved(true)} onClose={onClose} /> : <LearnForm source={source} onLearnt={setLearnt} onClose={close} />}
    </Dialog>
  );
}

function LearnForm({ source, onLearnt, onClose }: { source: RunId; onLearnt: (learnt: Learnt) => void; onClose: () => void }) {
  const [styleOnly, setStyleOnly] = useState(false);
  const [redaction, setRedaction] = useState(USUAL_REDACTION);
  const [[model, setModel], [language, setLanguage], [encoder, setEncoder]] = [useState(""), useState(""), useState("")];
  const [agreed, setAgreed] = useState<string[]>([]);
  const offered = useQuery([], fetchGenerators, changesModels);
  const generators = offered.data ?? [];
  const asked: LearningRequest = { source, style_only: styleOnly, redaction, generator: generators.find(({ label }) => label === model)?.spec };
  const forecast = useQuery([styleOnly, model], () => call("forecast_learning", { request: asked }), changesModels);
  const request = { ...asked, language: language.trim() || undefined, embedding_model: encoder.trim() || undefined };
  const learn = useAction(async () => onLearnt(await call("learn", { request, agreed })));
  const planned = forecast.current ? forecast.data : undefined;
  return (
    <>
      <fieldset className="learning stack" disabled={learn.busy}>
        <div><Segments label="What to learn" options={SCOPES} value={styleOnly} onChange={setStyleOnly} /></div>
        <p className="soft">{styleOnly ? "Lengths, punctuation and some samples are measured, with no model." : "A small model on this computer groups what users ask for, and the generator words each group."} You see it all before a suite changes.</p>
        {!styleOnly && (
          <>
            <GeneratorField label="Generator model" generators={generators} value={model} onChange={setModel} />
            <Unloaded query={offered} what="the other models" />
            {planned && <Roles roles={planned.suites.flatMap(({ roles }) => roles)} downloads={planned.downloads} />}
            {planned && <Consent consent={planned.consent} agreed={agreed} onAgree={setAgreed} />}
            <Fold title="Logs that are not in English">
              <div className="columns">
                <Field label="Their language">{(control) => <input {...control} placeholder="e.g. German" value={language} onChange={(event) => setLanguage(event.target.value)} />}</Field>
                <Field label="Folder of a BERT sentence encoder for it">{(control) => <input {...control} spellCheck={false} value={encoder} onChange={(event) => setEncoder(event.target.value)} />}</Field>
              </div>
            </Fold>
          </>
        )}
        <RedactionFields value={redaction} onChange={setRedaction} />
      </fieldset>
      {forecast.failure && <Notice tone="warning">{forecast.failure.message}</Notice>}
      {learn.failure && <Notice tone={learn.failure.code === "cancelled" ? "info" : "danger"}>{learn.failure.message}</Notice>}
      <div className="actions">
        {learn.busy && <WritingProgress job="learning" describe={(worded) => (worded ? `Writing scenarios… ${worded.done} of ${worded.total}` : "Reading the logs…")} />}
        <Button onClick={onClose}>Cancel</Button>
        <Button kind="primary" disabled={learn.busy || !planned || !isAgreed(planned.consent, agreed)} onClick={() => learn.start()}>Learn</Button>
      </div>
    </>
  );
}
