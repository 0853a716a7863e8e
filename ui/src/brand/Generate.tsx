import { Check, Sparkles, Square } from "lucide-react";
import { useEffect, useRef } from "react";
import type { Generation, GenerationStage, Shortfall } from "../backend/types";
import { useAction } from "../backend/useAction";
import { preparations } from "../models/preparations";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { PreparationProgress, Progress } from "../parts/Progress";
import { useFirst } from "../parts/useFirst";
import { ConsentDialog } from "../run/Consent";
import { useStore } from "../store";
import { ModelField } from "../suites/form/ModelField";
import { count } from "../wording";
import type { GenerationJob } from "./generation";

const NOUNS: Record<GenerationStage, string> = { personas: "persona", challenges: "challenge" };

/** Generates one stage alone, and shows the result before the suite changes. */
export function Generate({ generation, stage }: { generation: GenerationJob; stage: GenerationStage }) {
  const state = useStore(generation);
  const [preparing] = useStore(preparations).progress;
  const cancel = useAction(() => generation.cancel());
  const { progress, asking, proposal, failure } = state.stage === stage ? state : ({} as typeof state);
  const isBusy = state.progress !== undefined;
  const problem = failure ?? cancel.failure;
  return (
    <>
      <div className="generate">
        <ModelField role="generator" label="Generator model" borrows="the simulator" />
        <Button icon={Sparkles} disabled={isBusy} onClick={() => void generation.start({ stage, preview: true })}>Preview a few</Button>
        <Button icon={Sparkles} kind={proposal ? undefined : "primary"} disabled={isBusy} onClick={() => void generation.start({ stage })}>Generate at full size</Button>
      </div>
      {progress && (
        <div className="card row generating">
          <div className="grow stack tight">
            {preparing ? <PreparationProgress preparation={preparing} /> : (
              <>
                <span className="faint figures">Writing {stage}…{progress.total > 0 && ` ${progress.done} of ${progress.total}`}</span>
                <Progress label={`Writing ${stage}`} {...progress} />
              </>
            )}
          </div>
          <Button icon={Square} onClick={() => cancel.start()}>Cancel</Button>
        </div>
      )}
      {asking && <ConsentDialog consent={asking.consent} onAgree={() => void generation.start(asking.request, asking.consent)} onClose={() => generation.update({ asking: undefined })} />}
      {problem && <Notice tone="danger">{problem.message}</Notice>}
      {proposal && <Proposed proposal={proposal} stage={stage} generation={generation} />}
    </>
  );
}

function Proposed({ proposal, stage, generation }: { proposal: Generation; stage: GenerationStage; generation: GenerationJob }) {
  const { personas, challenges, replaced_personas, replaced_challenges, shortfalls } = proposal;
  const items = [...personas.map(({ id, description }) => ({ name: id, text: description })), ...challenges.map(({ name, input }) => ({ name, text: input }))];
  const [shown, more] = useFirst(items, 300);
  const replaced = [replaced_personas > 0 && count(replaced_personas, "persona"), replaced_challenges > 0 && count(replaced_challenges, "challenge")].filter(Boolean);
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    card.current?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <section ref={card} className="card proposal stack tight" aria-label="Generated">
      <div className="row">
        <div className="grow">
          <h3>{count(items.length, `new ${NOUNS[stage]}`)}</h3>
          <p className="soft">The suite has not changed yet. {replaced.length > 0 ? `Applying replaces ${replaced.join(" and ")}.` : "Applying replaces nothing."}</p>
        </div>
        <Button onClick={() => generation.discard()}>Discard</Button>
        <Button kind="primary" icon={Check} disabled={proposal.edits.length === 0} onClick={() => void generation.apply(proposal)}>Apply</Button>
      </div>
      {shortfalls.length > 0 && <Notice tone="warning" title="Fewer than were asked for">{shortfalls.map(describe).join("\n")}</Notice>}
      <ul className="scroll" tabIndex={0}>
        {shown.map(({ name, text }) => <li key={name}><code className="item-name clip">{name}</code><span className="prose grow" dir="auto">{text}</span></li>)}
      </ul>
      {more}
    </section>
  );
}

function describe({ of, made, wanted, error }: Shortfall): string {
  return `${of}: ${made} of ${wanted} (${error ?? "the generator had no more that were different"})`;
}
