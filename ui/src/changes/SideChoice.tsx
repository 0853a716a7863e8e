import { call, pickReport } from "../backend/bridge";
import type { RunId, RunReference, RunView } from "../backend/types";
import { changesRuns, useQuery } from "../backend/useQuery";
import { Field } from "../parts/Field";
import { moment } from "../wording";

const MOST_RUNS = 100;
const FILE = "file";

export const PINNED: RunReference = { source: "pinned", variant: null };

interface SideChoiceProps {
  label: string;
  /** The run that is open. */
  run: RunView;
  value: RunReference | undefined;
  /** The runs that are pinned, where that is known. */
  baselines?: RunId[];
  onChange: (side: RunReference) => void;
}

/** Chooses a run, one of a run's variants, or a report in a file. */
export function SideChoice({ label, run, value, baselines = [], onChange }: SideChoiceProps) {
  const runs = useQuery([], () => call("runs", { offset: 0, limit: MOST_RUNS }), changesRuns);
  const options = [run, ...(runs.data?.items ?? []).filter(({ id }) => id !== run.id)].flatMap(({ id, name, started_at, suites }) => {
    const title = id === run.id ? "This run" : `${baselines.includes(id) ? "Baseline · " : ""}${name} · ${moment(started_at)} · ${id}`;
    const variants = [...new Set(suites.map((suite) => suite.variant ?? null))];
    return variants.map((variant) => ({ side: { source: id, variant }, title: variant === null ? title : `${variant} · ${title}` }));
  });
  const isChosen = ({ side }: { side: RunReference }) => side.source === value?.source && side.variant === value.variant;
  if (value && !options.some(isChosen)) options.push({ side: value, title: value === PINNED ? "The pinned baseline" : [value.variant, value.source].filter(Boolean).join(" · ") });
  const choose = (choice: string) => {
    const option = options[Number(choice)];
    if (option) onChange(option.side);
    else void pickReport().then((source) => source !== null && onChange({ source, variant: null }));
  };
  return (
    <Field label={label} hint={runs.failure && `Could not list the other runs: ${runs.failure.message}`}>
      {(control) => (
        <select {...control} value={options.findIndex(isChosen)} onChange={(event) => choose(event.target.value)}>
          {!value && <option value={-1} disabled>Choose a run</option>}
          {options.map(({ side, title }, index) => <option key={JSON.stringify(side)} value={index}>{title}</option>)}
          <option value={FILE}>A JSON report in a file…</option>
        </select>
      )}
    </Field>
  );
}
