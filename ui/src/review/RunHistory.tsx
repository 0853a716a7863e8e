import { ChevronLeft, ChevronRight, FileUp, Import, Merge, MessagesSquare, Trash2 } from "lucide-react";
import { useState } from "react";
import { call, pickRecordings } from "../backend/bridge";
import type { RunView } from "../backend/types";
import { changesRuns, useQuery } from "../backend/useQuery";
import { RunTrust } from "../comparison/Trust";
import { chooseFiles } from "../importing/files";
import { go } from "../navigation";
import { Button, IconButton } from "../parts/Button";
import { Loaded, Placeholder } from "../parts/Placeholder";
import { count, moment, percent, range } from "../wording";
import { DeleteDialog } from "./DeleteDialog";
import { JudgeDialog } from "./JudgeDialog";
import { MergeDialog } from "./MergeDialog";
import { StatusTag } from "./RunSummary";

const PAGE = 25;

export function RunHistory() {
  const [offset, setOffset] = useState(0);
  const runs = useQuery([offset], () => call("runs", { offset, limit: PAGE }), changesRuns);
  const [deleting, setDeleting] = useState<RunView>();
  const [file, setFile] = useState<string | null>(null);
  const [merging, setMerging] = useState(false);
  const total = runs.data?.total ?? 0;
  // Deleting a page's last run steps back to the page before.
  if (runs.current && offset > 0 && offset >= total) setOffset(offset - PAGE);
  const toRun = <Button kind="primary" onClick={() => go.run(undefined)}>Run a suite</Button>;
  return (
    <div className="screen">
      <header className="screen-header">
        <h1 className="grow">Review</h1>
        {total > PAGE && (
          <>
            <span className="faint figures">{offset + 1}–{Math.min(offset + PAGE, total)} of {count(total, "run")}</span>
            <IconButton icon={ChevronLeft} label="Newer runs" disabled={offset === 0} onClick={() => setOffset(offset - PAGE)} />
            <IconButton icon={ChevronRight} label="Older runs" disabled={offset + PAGE >= total} onClick={() => setOffset(offset + PAGE)} />
          </>
        )}
        <Button icon={Merge} onClick={() => setMerging(true)}>Merge shards</Button>
        <Button icon={FileUp} onClick={() => void pickRecordings().then(setFile)}>Judge a file</Button>
        <Button icon={Import} onClick={() => void chooseFiles()}>Import</Button>
      </header>
      {file !== null && <JudgeDialog source={file} isFile onClose={() => setFile(null)} />}
      <Loaded query={runs} what="the runs">
        {({ items }) =>
          total === 0 ? (
            <Placeholder icon={MessagesSquare} title="No runs yet" actions={toRun}>Every run is kept here, with its conversations and verdicts. To bring in logs or a spreadsheet, drop the files on this window.</Placeholder>
          ) : (
            <div key={offset} className="scroll">
              <div className="page wide">
                <ul className="rows" aria-label="Runs">
                  {items.map((run) => (
                    <li key={run.id}>
                      <RunRow run={run} />
                      <IconButton icon={Trash2} label={`Delete the run ${run.id} of ${run.name}`} disabled={run.status === "running"} onClick={() => setDeleting(run)} />
                    </li>
                  ))}
                </ul>
              </div>
            </div>
          )
        }
      </Loaded>
      {deleting && <DeleteDialog run={deleting} onClose={() => setDeleting(undefined)} />}
      {merging && <MergeDialog runs={runs.data?.items ?? []} onClose={() => setMerging(false)} />}
    </div>
  );
}

function RunRow({ run }: { run: RunView }) {
  const { passed, failed, errors, pass_rate, interval } = run.summary;
  const shares = { pass: passed, fail: failed, error: errors, rest: run.planned - passed - failed - errors };
  return (
    <button type="button" className="run-row grow" onClick={() => go.review(run.id)}>
      <span className="grow">
        <span className="row">
          <strong className="clip"><bdi>{run.name}</bdi></strong>
          <StatusTag run={run} />
          <RunTrust trust={run.trust} />
        </span>
        <span className="faint clip">{[moment(run.started_at), ...new Set(run.suites.map((suite) => suite.target))].join(" · ")}</span>
      </span>
      <span className="tally faint figures">
        <span className="share-bar" aria-hidden>
          {Object.entries(shares).map(([kind, share]) => share > 0 && <span key={kind} className={kind} style={{ flexGrow: share }} />)}
        </span>
        {pass_rate === null ? "No verdicts" : `${passed} of ${passed + failed} passed`}{errors > 0 && `, ${count(errors, "error")}`}{run.criteria && run.summary.unchecked > 0 && `, ${run.summary.unchecked} unchecked`}{run.summary.overruled > 0 && `, ${run.summary.overruled} overruled`}
      </span>
      <span className="rate figures">
        <strong>{pass_rate === null ? "–" : percent(pass_rate)}</strong>
        {interval && <span className="faint">{range(interval)}</span>}
      </span>
    </button>
  );
}
