import { Hourglass, Scale } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { RunId } from "../backend/types";
import { changesRun, useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Loaded, Placeholder } from "../parts/Placeholder";
import { JudgeDialog } from "../review/JudgeDialog";
import { QUEUES } from "./queues";

interface UnjudgedProps {
  run: RunId;
  reviewer: string;
  onJudged: () => void;
  onClose: () => void;
}

/** Has a run judged without showing a verdict, so that the random sample which follows is blind. */
export function Unjudged({ run, reviewer, onJudged, onClose }: UnjudgedProps) {
  const [asking, setAsking] = useState(false);
  const watch = async () => {
    const { status, pause_reason } = await call("run", { run });
    // A sample of the part that is judged so far would not be random.
    if (status === "finished" && (await call("queue", { run, queue: "random", reviewer, offset: 0, limit: 0 })).left > 0) onJudged();
    return { status, pause_reason };
  };
  const state = useQuery([run], watch, changesRun(run));
  const back = <Button onClick={onClose}>Back to the run</Button>;
  return (
    <>
      <Loaded query={state} what="the run">
        {({ status, pause_reason }) =>
          status === "running" ? <Placeholder icon={Hourglass} title="The judge is reading" actions={back}>Labelling begins here when it has finished. The run shows how far it is, but also its verdicts.</Placeholder>
          : status !== "finished" ? <Notice tone="warning" title="The run stopped before it was judged" actions={back}>{pause_reason ?? "Resume it to carry on."}</Notice>
          : (
            <Placeholder icon={Scale} title="Say what to look for" actions={<>{back}<Button kind="primary" autoFocus onClick={() => setAsking(true)}>Give a criterion</Button></>}>
              {QUEUES.random.whyEmpty}
            </Placeholder>
          )}
      </Loaded>
      {asking && <JudgeDialog source={run} isFirst onClose={() => setAsking(false)} />}
    </>
  );
}
