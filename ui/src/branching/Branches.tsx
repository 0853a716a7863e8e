import { GitBranch } from "lucide-react";
import { call } from "../backend/bridge";
import type { ConversationId } from "../backend/types";
import { changesRuns, useQuery } from "../backend/useQuery";
import { go } from "../navigation";
import { Button } from "../parts/Button";
import { OutcomeMark } from "../parts/OutcomeMark";
import { Unloaded } from "../parts/Placeholder";

export function BranchButton({ turn, onClick }: { turn: number; onClick: () => void }) {
  return (
    <button type="button" className="branch-here" aria-label={`Branch from turn ${turn}`} title="Replay from here, with another message, persona or prompt" onClick={onClick}>
      <GitBranch size={13} aria-hidden />Branch
    </button>
  );
}

/** The branches that were played from a conversation. */
export function Branches({ id }: { id: ConversationId }) {
  const query = useQuery([id], () => call("branches_of", { id }), changesRuns);
  const branches = query.data ?? [];
  if (query.failure) return <Unloaded query={query} what="the branches" />;
  return branches.length > 0 && (
    <section className="stack tight" aria-label="Branches">
      <h3>Branches</h3>
      {branches.map(({ run, description, outcome }) => (
        <div key={run} className="row"><OutcomeMark outcome={outcome} /><Button kind="quiet" onClick={() => go.review(run)}>From {description}</Button></div>
      ))}
    </section>
  );
}
