import { FileUp, X } from "lucide-react";
import { useState } from "react";
import { call, pickReports } from "../backend/bridge";
import type { RunView } from "../backend/types";
import { go } from "../navigation";
import { Button, IconButton } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { moment } from "../wording";

/** Collects shards, as runs' ids and reports' paths. Rust decides whether they make one run. */
export function MergeDialog({ runs, onClose }: { runs: RunView[]; onClose: () => void }) {
  const [sources, setSources] = useState<string[]>([]);
  const add = (more: string[]) => setSources((sources) => [...new Set([...sources, ...more])]);
  const names = new Map(runs.map(({ id, name, started_at }) => [id, `${name}, ${moment(started_at)}`]));
  const offered = [...names].filter(([id]) => !sources.includes(id));
  return (
    <FormDialog title="Merge shards" verb="Merge" incomplete={sources.length === 0} onSubmit={async () => go.review(await call("merge", { sources }))} onClose={onClose}>
      <p className="soft">Add every shard of a run, from the history or from its JSON export. They become one new run, and stay as they are.</p>
      {sources.length > 0 && (
        <ul className="rows" aria-label="Shards">
          {sources.map((source) => (
            <li key={source}>
              <bdi className="grow prose">{names.get(source) ?? source}</bdi>
              <IconButton icon={X} label={`Leave out ${source}`} onClick={() => setSources(sources.filter((other) => other !== source))} />
            </li>
          ))}
        </ul>
      )}
      <div className="row">
        <select className="input" aria-label="Add a run" value="" disabled={offered.length === 0} onChange={(event) => add([event.target.value])}>
          <option value="" disabled>Add a run</option>
          {offered.map(([id, name]) => <option key={id} value={id}>{name}</option>)}
        </select>
        <Button icon={FileUp} onClick={() => void pickReports().then(add)}>Add files</Button>
      </div>
    </FormDialog>
  );
}
