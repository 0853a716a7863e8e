import { call } from "../backend/bridge";
import type { RunView } from "../backend/types";
import { changesRun, useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { points } from "../wording";
import { pointRange, ShiftTag } from "./Shift";

/** Under a run's summary, once its suite has a baseline. A run with variants tells of those instead. */
export function BaselineLine({ run: { id, status, suites }, onOpen }: { run: RunView; onOpen: () => void }) {
  const isWanted = status === "finished" && suites.every(({ variant }) => variant === undefined);
  const { data, failure } = useQuery([id, isWanted], async () => (isWanted ? call("against_baseline", { run: id }) : null), changesRun(id));
  if (!data && !failure) return null;
  return (
    <div className="shift-line row wrap" role="group" aria-label="Baseline in brief">
      {failure && <span className="problem">Could not compare with the baseline: {failure.message}</span>}
      {data && (data.before.run === id ? <span className="soft">This run is the baseline. Later runs of its suite are compared with it.</span> : (
        <>
          <span className="soft">Against the baseline:</span>
          <ShiftTag verdict={data.verdict} />
          {data.effect !== null && <span className="soft figures">{points(data.effect)} points{data.interval && `, 95% interval ${pointRange(data.interval)}`}</span>}
          <Button kind="quiet" onClick={onOpen}>See what changed</Button>
        </>
      ))}
    </div>
  );
}
