import { FolderOpen, Sparkles, Square } from "lucide-react";
import { useEffect, useState } from "react";
import { call, pickPromptFile } from "../../backend/bridge";
import type { Drafting, DraftingRequest } from "../../backend/types";
import { useAction } from "../../backend/useAction";
import { changesModels, useQuery } from "../../backend/useQuery";
import { GeneratorField } from "../../models/GeneratorField";
import { fetchGenerators } from "../../models/generators";
import { WritingProgress } from "../../models/WritingProgress";
import { Button } from "../../parts/Button";
import { Field } from "../../parts/Field";
import { Fold } from "../../parts/Fold";
import { Notice } from "../../parts/Notice";
import { Unloaded } from "../../parts/Placeholder";
import { useSettled } from "../../parts/useSettled";
import { Consent, isAgreed } from "../../run/Consent";
import { Roles } from "../../run/Disclosure";
import type { SuiteDraft } from "../draft";

const LISTS = [["personas", "Personas"], ["cases", "Cases"], ["criteria", "Criteria, at most"]] as const;
const SIZES = [0, 1, 2, 3, 4, 6, 8, 12, 20, 30];

interface PromptFormProps {
  prompt: string;
  onPrompt: (prompt: string) => void;
  suite: SuiteDraft | undefined;
  onDrafted: (drafting: Drafting) => void;
  onClose: () => void;
}

export function PromptForm({ prompt, onPrompt, suite, onDrafted, onClose }: PromptFormProps) {
  const [model, setModel] = useState("");
  const [sizes, setSizes] = useState({ personas: 3, cases: 6, criteria: 6 });
  const [agreed, setAgreed] = useState<string[]>([]);
  const offered = useQuery([], fetchGenerators, changesModels);
  const generators = offered.data ?? [];
  const request: DraftingRequest = { prompt, ...sizes, suite: suite?.path, generator: generators.find(({ label }) => label === model)?.spec };
  const forecast = useQuery([model, sizes], () => call("forecast_drafting", { request }), changesModels);
  // The prompt bears only on the cost, so the last forecast stays good until the next one comes.
  const [settled, { reload }] = [useSettled(prompt), forecast];
  useEffect(reload, [settled, reload]);
  const planned = forecast.current ? forecast.data : undefined;
  const load = useAction(async () => {
    const path = await pickPromptFile();
    if (path !== null) onPrompt(await call("read_prompt_file", { path }));
  });
  const write = useAction(async () => {
    await suite?.flush();
    onDrafted(await call("draft_from_prompt", { request, agreed }));
  });
  return (
    <>
      <fieldset className="drafting stack" disabled={write.busy}>
        <Field label="The system prompt" hint="The instructions that your chatbot runs on. You read the draft before a suite changes.">
          {(control) => <textarea {...control} rows={6} dir="auto" spellCheck={false} placeholder="e.g. You answer customers of Spoke & Co, a bike shop. Never promise a refund." value={prompt} onChange={(event) => onPrompt(event.target.value)} />}
        </Field>
        {load.failure && <Notice tone="danger">{load.failure.message}</Notice>}
        <GeneratorField label="Model that drafts" hint="Small models give vague cases, and get rules wrong. Use the largest that may see the prompt." generators={generators} value={model} onChange={setModel} />
        <Unloaded query={offered} what="the other models" />
        {forecast.data && <Roles roles={forecast.data.suites.flatMap(({ roles }) => roles)} downloads={forecast.data.downloads} />}
        {forecast.data?.warnings.map((warning) => <Notice key={warning} tone="warning">{warning}</Notice>)}
        {forecast.data && <Consent consent={forecast.data.consent} agreed={agreed} onAgree={setAgreed} />}
        <Fold title="How many" about={`${sizes.personas} personas, ${sizes.cases} cases and up to ${sizes.criteria} criteria`}>
          <div className="row">
            {LISTS.map(([list, label]) => (
              <Field key={list} label={label}>
                {(control) => (
                  <select {...control} value={sizes[list]} onChange={(event) => setSizes({ ...sizes, [list]: Number(event.target.value) })}>
                    {SIZES.map((size) => <option key={size}>{size}</option>)}
                  </select>
                )}
              </Field>
            ))}
          </div>
        </Fold>
      </fieldset>
      {forecast.failure && <Notice tone="warning">{forecast.failure.message}</Notice>}
      {write.failure && <Notice tone={write.failure.code === "cancelled" ? "info" : "danger"}>{write.failure.message}</Notice>}
      <div className="actions">
        {write.busy ? <WritingProgress job="drafting" describe={(lists) => (lists ? `Drafting… ${lists.done} of ${lists.total} lists` : "Drafting…")} /> : <div className="grow"><Button icon={FolderOpen} onClick={() => load.start()}>Read the prompt from a file</Button></div>}
        {write.busy ? <Button icon={Square} onClick={() => void call("cancel_drafting")}>Stop</Button> : <Button onClick={onClose}>Cancel</Button>}
        <Button kind="primary" icon={Sparkles} disabled={write.busy || prompt.trim() === "" || !planned || !isAgreed(planned.consent, agreed)} onClick={() => write.start()}>Draft</Button>
      </div>
    </>
  );
}
