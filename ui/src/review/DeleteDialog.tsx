import { call } from "../backend/bridge";
import type { RunView } from "../backend/types";
import { forgetRun } from "../navigation";
import { FormDialog } from "../parts/Dialog";
import { AutomaticBackups } from "../settings/Housekeeping";
import { count, moment } from "../wording";
import { finishedCount } from "./RunSummary";

export function DeleteDialog({ run, onClose }: { run: RunView; onClose: () => void }) {
  return (
    <FormDialog title="Delete this run?" verb="Delete" destructive onSubmit={() => call("delete_run", { run: run.id }).then(({ id }) => forgetRun(id))} onClose={onClose}>
      <p>
        The run of “<bdi>{run.name}</bdi>” from {moment(run.started_at)} is deleted for good, with
        its {count(finishedCount(run.summary), "conversation")} and any branches of them. The suite stays.
      </p>
      <AutomaticBackups />
    </FormDialog>
  );
}
