import { Trash2 } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { Conversation } from "../backend/types";
import { IconButton } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { AutomaticBackups } from "../settings/Housekeeping";

export function DeleteConversation({ conversation: { id, case: name }, onDeleted }: { conversation: Conversation; onDeleted?: () => void }) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <IconButton icon={Trash2} label="Delete this conversation" onClick={() => setAsking(true)} />
      {asking && (
        <FormDialog title="Delete this conversation?" verb="Delete" destructive onSubmit={() => call("delete_conversation", { id }).then(onDeleted)} onClose={() => setAsking(false)}>
          <p>This conversation of “<bdi>{name}</bdi>” is deleted for good, with its verdicts, labels and branches, and the answers that its run cached. The run’s figures then leave it out, and say so.</p>
          <AutomaticBackups />
        </FormDialog>
      )}
    </>
  );
}
