import { call } from "../backend/bridge";
import type { Branch, RunView } from "../backend/types";
import { changesRun, useQuery } from "../backend/useQuery";
import { ComparedConversation } from "../changes/Flips";
import { go } from "../navigation";
import { Button } from "../parts/Button";
import { Loaded } from "../parts/Placeholder";

/** A branch beside the conversation that it came from. */
export function SideBySide({ run }: { run: RunView }) {
  const branch = useQuery([run.id], () => call("branch", { run: run.id }), changesRun(run.id));
  return (
    <Loaded query={branch} what="the branch">
      {(branch) => {
        const { description, origin_run, original, conversation } = branch;
        const atTurn = (turn: number) => <TurnTag branch={branch} turn={turn} />;
        return (
          <div className="scroll" role="region" aria-label="Side by side" tabIndex={0} data-arrows-scroll>
            <div className="page wide branch">
              <div className="row">
                <p className="soft grow">Played again from {description}. A branch counts in no pass rate, history or baseline of its suite.</p>
                {origin_run && <Button onClick={() => go.review(origin_run)}>Open the original’s run</Button>}
              </div>
              <div className="side-by-side">
                <section className="stack" aria-label="Original">
                  {original ? <ComparedConversation title="Original" name={original.case} conversation={original} atTurn={atTurn} /> : <p className="faint">The original is not on this computer.</p>}
                </section>
                <section className="stack" aria-label="Branch">
                  {conversation ? <ComparedConversation title="Branch" name={conversation.case} conversation={conversation} atTurn={atTurn} /> : <p className="faint">{run.status === "running" ? "It is being played." : "It was not played to its end."}</p>}
                </section>
              </div>
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}

function TurnTag({ branch, turn }: { branch: Branch; turn: number }) {
  if (turn === branch.turn) return <span className="tag accent">Branch point</span>;
  return branch.differing_turns.includes(turn) && <span className="tag warning">Answered differently when sent again</span>;
}
