import type { Preparation, PreparationStage } from "../backend/types";
import { bytes } from "../wording";

export function Progress({ label, done, total }: { label: string; done: number; total: number }) {
  const share = total > 0 ? Math.min(done / total, 1) : 0;
  return (
    <div className="progress" role="progressbar" aria-label={label} aria-valuenow={Math.round(share * 100)}>
      <div style={{ width: `${share * 100}%` }} />
    </div>
  );
}

const STAGES: Record<PreparationStage, string> = {
  downloading: "Downloading",
  verifying: "Verifying",
  quantising: "Preparing",
  copying: "Copying",
};

export function PreparationProgress({ preparation: { model, stage, done, total } }: { preparation: Preparation }) {
  const label = `${STAGES[stage]} ${model}`;
  return (
    <div className="stack tight">
      <div className="row faint">
        <span className="grow clip">{label}</span>
        <span className="figures">{bytes(done)} of {bytes(total)}</span>
      </div>
      <Progress label={label} done={done} total={total} />
    </div>
  );
}
