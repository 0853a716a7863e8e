import { useState } from "react";
import { call } from "../backend/bridge";
import { Button } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { count } from "../wording";

/** The damaged databases that recoveries have set aside, which no other deletion touches. */
export function DamagedCopies({ paths, onDeleted }: { paths: string[]; onDeleted: () => void }) {
  const [asking, setAsking] = useState(false);
  const remove = async () => {
    await call("delete_damaged_copies");
    onDeleted();
  };
  return (
    <div className="card row">
      <div className="grow">
        <strong>{count(paths.length, "damaged file")} set aside</strong>
        <div className="soft">Conversations that you delete may still be in there.</div>
      </div>
      <Button onClick={() => setAsking(true)}>Delete damaged files</Button>
      {asking && (
        <FormDialog title="Delete the damaged files?" verb="Delete" destructive onSubmit={remove} onClose={() => setAsking(false)}>
          <p>Any runs that were not recovered from them are then gone for good.</p>
          <p className="raw">{paths.join("\n")}</p>
        </FormDialog>
      )}
    </div>
  );
}
