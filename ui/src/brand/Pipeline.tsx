import { ArrowRight, MessagesSquare, Play, Scale } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call } from "../backend/bridge";
import type { Pipeline as PipelineView, PipelineRun } from "../backend/types";
import { changesRuns, useQuery } from "../backend/useQuery";
import { TrustOfRun } from "../comparison/Trust";
import { go } from "../navigation";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { OutcomeMark } from "../parts/OutcomeMark";
import { useFirst } from "../parts/useFirst";
import { JudgeDialog } from "../review/JudgeDialog";
import { useStore } from "../store";
import { at, items } from "../suites/document";
import type { SuiteDraft } from "../suites/draft";
import { ArchetypesField, SizeFields } from "../suites/form/BrandFields";
import { useForm } from "../suites/form/context";
import { count, percent, range } from "../wording";
import { Generate } from "./Generate";
import { generationOf } from "./generation";
import { Challenges, Personas } from "./ItemLists";
import { challengesOf, personasOf } from "./items";

type Stage = "archetypes" | "personas" | "challenges" | "replies" | "verdicts";

const NAMES: Record<Stage, string> = { archetypes: "Archetypes", personas: "Personas", challenges: "Challenges", replies: "Replies", verdicts: "Verdicts" };

/** A brand's five stages as a diagram, with the chosen one open beneath. */
export function Pipeline({ draft, onRun }: { draft: SuiteDraft; onRun: () => void }) {
  const { document, builtInArchetypes } = useForm();
  const generation = generationOf(draft);
  const { text } = useStore(draft).saved;
  const latest = useQuery([draft.path, text], () => call("pipeline", { path: draft.path, text }), changesRuns);
  // A suite is often invalid for a moment while it is edited, and its problems are listed below.
  const [view, setView] = useState<PipelineView>();
  if (latest.data && latest.data !== view) setView(latest.data);
  const run = view?.latest_run ?? undefined;
  const archetypes = items(at(document, ["brand", "archetypes"])).length || builtInArchetypes.length;
  const [personas, challenges] = [personasOf(document).length, challengesOf(document).length];
  const busyStage = useStore(generation).stage;
  const [stage, setStage] = useState<Stage>(busyStage ?? (personas === 0 ? "personas" : "challenges"));
  const atFullSize = (wanted?: number) => (wanted ? `${wanted.toLocaleString("en-GB")} at full size` : "");
  const { passed = 0, failed = 0, errors = 0 } = run?.summary ?? {};
  const figures: Record<Stage, [amount: number, note: string]> = {
    archetypes: [archetypes, archetypes === 1 ? "kind of customer" : "kinds of customer"],
    personas: [personas, atFullSize(view?.wanted_personas)],
    challenges: [challenges, atFullSize(view?.wanted_challenges)],
    replies: [run?.replies ?? 0, run ? "in the latest run" : "not run yet"],
    verdicts: [passed + failed, run ? `${passed} passed${errors > 0 ? `, ${count(errors, "error")}` : ""}` : "not judged yet"],
  };
  return (
    <div className="page pipeline">
      <ol className="stages figures" aria-label="Pipeline">
        {(Object.keys(NAMES) as Stage[]).map((id, index) => {
          const [amount, note] = figures[id];
          return (
            <li key={id}>
              {index > 0 && <ArrowRight size={18} aria-hidden />}
              <button type="button" className={amount > 0 ? "stage" : "stage empty"} aria-pressed={id === stage} onClick={() => setStage(id)}>
                <span className="soft">{NAMES[id]}</span>
                <strong>{amount.toLocaleString("en-GB")}</strong>
                <span className="faint clip" title={note}>{note}</span>
              </button>
            </li>
          );
        })}
      </ol>
      {latest.failure && latest.failure.code !== "invalid_suite" && <Notice tone="danger">{latest.failure.message}</Notice>}
      {stage === "archetypes" && <section className="stack" aria-label={NAMES[stage]}><ArchetypesField /><SizeFields /></section>}
      {stage === "personas" && (
        <Panel stage={stage} about="People of each archetype. Pinned ones stay when you generate again.">
          <Generate generation={generation} stage={stage} />
          <Personas generation={generation} />
        </Panel>
      )}
      {stage === "challenges" && (
        <Panel stage={stage} about="What each persona would send. Each is a case of the suite, and pinned ones stay when you generate again.">
          {personas > 0 ? <Generate generation={generation} stage={stage} /> : <Button onClick={() => setStage("personas")}>Generate personas first</Button>}
          <Challenges generation={generation} />
        </Panel>
      )}
      {stage === "replies" && (
        <Panel stage={stage} about="The chatbot answers every challenge. You see a forecast before anything is sent.">
          {run?.outdated && <Notice>The suite has changed since these replies were written.</Notice>}
          <div className="row">
            <Button kind="primary" icon={Play} disabled={items(at(document, ["cases"])).length === 0} onClick={onRun}>{run ? "Get new replies" : "Get the replies"}</Button>
            {run && <Button icon={MessagesSquare} onClick={() => go.review(run.id)}>Read the replies</Button>}
          </div>
          {view && <Replies view={view} />}
        </Panel>
      )}
      {stage === "verdicts" && (
        <Panel stage={stage} about="The judge holds each reply to the brand’s principles.">
          {run ? <Verdicts run={run} path={draft.path} /> : <Button onClick={() => setStage("replies")}>Get the replies first</Button>}
          {view && <Replies view={view} withVerdicts />}
        </Panel>
      )}
    </div>
  );
}

function Panel({ stage, about, children }: { stage: Stage; about: string; children: ReactNode }) {
  return (
    <section className="stack" aria-label={NAMES[stage]}>
      <header><h2>{NAMES[stage]}</h2><p className="soft">{about}</p></header>
      {children}
    </section>
  );
}

function Verdicts({ run, path }: { run: PipelineRun; path: string }) {
  const [judging, setJudging] = useState(false);
  const { passed, failed, pass_rate, interval } = run.summary;
  return (
    <>
      {pass_rate !== null && <p><strong>{percent(pass_rate)}</strong>: {passed} of {passed + failed} passed{interval && `, with a 95% interval of ${range(interval)}`}. <TrustOfRun id={run.id} /></p>}
      <div className="row">
        <Button kind="primary" icon={MessagesSquare} onClick={() => go.review(run.id)}>Read the verdicts</Button>
        <Button icon={Scale} disabled={run.status === "running"} onClick={() => setJudging(true)}>Judge again</Button>
      </div>
      {judging && <JudgeDialog source={run.id} suite={path} onClose={() => setJudging(false)} />}
    </>
  );
}

function Replies({ view: { challenges }, withVerdicts }: { view: PipelineView; withVerdicts?: boolean }) {
  const replies = challenges.flatMap(({ name, input, replies }) => replies.map((reply) => ({ name, input, ...reply })));
  const [shown, more] = useFirst(withVerdicts ? replies.toSorted((a, b) => Number(a.outcome === "pass") - Number(b.outcome === "pass")) : replies, 30);
  return (
    <>
      <ul className="replies">
        {shown.map(({ conversation, name, input, reply, outcome }) => (
          <li key={conversation}>
            {withVerdicts && <OutcomeMark outcome={outcome} />}
            <code className="item-name clip">{name}</code>
            <div className="grow"><div className="soft clip"><bdi>{input}</bdi></div><div className="prose" dir="auto">{reply ?? "The chatbot gave no reply."}</div></div>
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}
