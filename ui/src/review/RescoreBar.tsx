import { Check, X } from "lucide-react";
import { call } from "../backend/bridge";
import type { Formula, Rescoring, RunView, Summary } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesRun, useQuery } from "../backend/useQuery";
import { Button, IconButton, Segments } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { FORMULAS, TEMPERATURE_NOTE } from "../scoring";
import { count, percent, range } from "../wording";

const FORMULA_OPTIONS = Object.entries(FORMULAS) as [Formula, string][];

interface RescoreBarProps {
  run: RunView;
  /** Only the settings that were moved, so that the others stay as each judgment has them. */
  rescoring: Rescoring;
  onChange: (rescoring: Rescoring) => void;
  onClose: () => void;
}

/** Tries other settings on a run's stored grades. No model is called, and nothing is stored until Apply. */
export function RescoreBar({ run, rescoring, onChange, onClose }: RescoreBarProps) {
  const trial = useQuery([run.id, rescoring], () => call("preview_rescore", { run: run.id, rescoring }), changesRun(run.id));
  const apply = useAction(() => call("rescore", { run: run.id, rescoring }).then(onClose));
  const close = <IconButton icon={X} label="Close rescoring" onClick={onClose} />;
  if (trial.failure) return <Notice tone="danger" actions={close}>{trial.failure.message}</Notice>;
  if (!trial.data) return null;
  if (!trial.data.scoring) return <Notice title="Nothing to rescore" actions={close}>Only role adherence and task success keep grades. Judge again with a role to get some.</Notice>;
  const scoring = { ...trial.data.scoring, ...rescoring };
  const slider = (key: "threshold" | "temperature", label: string, min: number) => (
    <label className="slider">
      <span className="row"><strong className="grow">{label}</strong><span className="figures">{scoring[key].toFixed(2)}</span></span>
      <input type="range" aria-label={label} min={min} max={1} step={0.01} value={scoring[key]} onChange={(event) => onChange({ ...rescoring, [key]: event.target.valueAsNumber })} />
    </label>
  );
  return (
    <section className="rescoring" aria-label="Rescoring">
      <div className="controls">
        <div className="stack tight"><strong>Formula</strong><Segments label="Formula" options={FORMULA_OPTIONS} value={scoring.formula} onChange={(formula) => onChange({ ...rescoring, formula })} /></div>
        {slider("threshold", "Threshold", 0)}
        {slider("temperature", "Temperature", 0.1)}
        <p className="faint grow">{TEMPERATURE_NOTE}</p>
        {close}
      </div>
      <div className="row">
        <p className="grow" role="status">
          <strong>{rate(trial.data.summary)}</strong> with these settings. {count(trial.data.changed, "conversation changes", "conversations change")} outcome.
        </p>
        <span className="faint">The open conversation follows. No model is called.</span>
        <Button kind="primary" icon={Check} disabled={apply.busy || Object.keys(rescoring).length === 0} onClick={() => apply.start()}>Apply</Button>
      </div>
      {apply.failure && <Notice tone="danger">{apply.failure.message}</Notice>}
    </section>
  );
}

function rate({ passed, failed, pass_rate, interval }: Summary): string {
  if (pass_rate === null) return "No pass rate";
  return `${passed} of ${passed + failed} pass: ${percent(pass_rate)}${interval ? ` (${range(interval)})` : ""}`;
}
