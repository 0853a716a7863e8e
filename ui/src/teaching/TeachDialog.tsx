import { GraduationCap, Scale, Square, Tags } from "lucide-react";
import { call } from "../backend/bridge";
import type { LabelItem, RunId, Teaching } from "../backend/types";
import { useAction } from "../backend/useAction";
import { preparations } from "../models/preparations";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { Spinner } from "../parts/Placeholder";
import { PreparationProgress, Progress } from "../parts/Progress";
import { useStore } from "../store";
import { count, percent, range } from "../wording";
import { lessons, putAway } from "./lessons";
import { TeachForm } from "./TeachForm";

export function TeachButton({ run, onClick }: { run: RunId; onClick: () => void }) {
  const stage = useStore(lessons)[run]?.stage;
  if (stage?.kind === "teaching") return <Button onClick={onClick}><Spinner />Teaching…</Button>;
  const hasNews = stage?.kind === "taught" || stage?.failure !== undefined;
  return <Button icon={GraduationCap} kind={hasNews ? "primary" : undefined} onClick={onClick}>{hasNews ? "Teaching ended" : "Teach a judge"}</Button>;
}

interface NextSteps {
  /** With no items, the reviewer begins at the random sample. */
  onLabel: (suggested?: LabelItem[]) => void;
  /** It gets what follows `taught:`. */
  onJudge: (name: string) => void;
  onClose: () => void;
}

/** Teaches a local judge from a run's labels: the form, then the progress, then the result. */
export function TeachDialog({ run, onLabel, onJudge, onClose }: { run: RunId } & NextSteps) {
  const lesson = useStore(lessons)[run];
  const close = () => {
    putAway(run);
    onClose();
  };
  const steps: NextSteps = {
    onLabel: (suggested) => { close(); onLabel(suggested); },
    onJudge: (name) => { close(); onJudge(name); },
    onClose: close,
  };
  return (
    <Dialog title="Teach a judge" onClose={close}>
      <div className="stack teaching">
        {lesson?.stage.kind === "teaching" ? <Underway name={lesson.request.name} model={lesson.stage.model} read={lesson.stage.read} onClose={close} />
          : lesson?.stage.kind === "taught" ? <Taught result={lesson.stage.result} {...steps} />
          : <TeachForm run={run} last={lesson?.request} failure={lesson?.stage.failure} onLabel={() => steps.onLabel()} onClose={close} />}
      </div>
    </Dialog>
  );
}

function Underway({ name, model, read, onClose }: { name: string; model: string; read?: { done: number; total: number }; onClose: () => void }) {
  const preparation = useStore(preparations).progress.find((preparation) => preparation.model === model);
  const stop = useAction(() => call("cancel_teaching", { name }));
  const doing = !read ? `Starting ${model}…` : read.done < read.total ? `Read ${read.done} of ${count(read.total, "conversation")}` : "Learning, and testing what it learnt…";
  return (
    <>
      <p className="soft">{model} reads each labelled conversation once, and a few others to suggest what to label next. It carries on if you hide this, and what it has read is kept if you stop it.</p>
      {preparation && !read ? <PreparationProgress preparation={preparation} /> : (
        <div className="stack tight">
          <p className="row faint figures" role="status"><Spinner />{doing}</p>
          <Progress label="Conversations read" done={read?.done ?? 0} total={read?.total ?? 0} />
        </div>
      )}
      {stop.failure && <Notice tone="danger">{stop.failure.message}</Notice>}
      <div className="actions">
        <Button onClick={onClose}>Hide</Button>
        <Button icon={Square} onClick={() => stop.start()}>Stop</Button>
      </div>
    </>
  );
}

function Taught({ result, onLabel, onJudge, onClose }: { result: Teaching } & NextSteps) {
  const { name, model, helps, summary, accuracy, interval, plain_accuracy, notes, suggestions } = result;
  const suggested = suggestions.flatMap(({ item }) => item ?? []);
  return (
    <>
      <Notice tone={helps ? "success" : "warning"}>{summary}</Notice>
      <section className="columns figures" aria-label="Agreement with the labels">
        <div className="card">
          <p className="soft">taught:{name}</p>
          <strong>{percent(accuracy)}</strong> <span className="faint">95% interval {range(interval)}</span>
        </div>
        <div className="card">
          <p className="soft">{model}, untaught</p>
          <strong>{percent(plain_accuracy)}</strong> <span className="faint">on the same labels</span>
        </div>
      </section>
      {notes.map((note) => <Notice key={note}>{note}</Notice>)}
      <p className="soft">
        It is saved on the Models screen, and offered wherever you choose a judge.
        {suggested.length > 0 && ` To improve it, label the ${count(suggested.length, "conversation")} that it is least sure of, and teach it again.`}
      </p>
      <div className="actions">
        <Button onClick={onClose}>Close</Button>
        {suggested.length > 0 && <Button icon={Tags} kind={helps ? undefined : "primary"} onClick={() => onLabel(suggested)}>Label these next</Button>}
        <Button icon={Scale} kind={helps ? "primary" : undefined} onClick={() => onJudge(name)}>Judge this run again with it</Button>
      </div>
    </>
  );
}
