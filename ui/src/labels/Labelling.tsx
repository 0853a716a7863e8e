import { ArrowLeft, ArrowLeftRight, ListChecks, UserRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call } from "../backend/bridge";
import type { LabelItem, QueuePage, RunId } from "../backend/types";
import { useQuery } from "../backend/useQuery";
import { Button, IconButton, Segments } from "../parts/Button";
import { Loaded, Placeholder } from "../parts/Placeholder";
import { useShortcuts } from "../shortcuts";
import { CriteriaDialog } from "./CriteriaDialog";
import { LabelFilesDialog } from "./LabelFilesDialog";
import { QUEUE_NAMES, type QueueName, QUEUES, SUGGESTED } from "./queues";
import { ReviewerDialog } from "./ReviewerDialog";
import { Sitting } from "./Sitting";
import { PAGE } from "./useSitting";
import { sharesCheck } from "./VerdictLabels";

interface LabellingProps {
  run: RunId;
  /** What a judge that was just taught would learn most from. */
  suggested?: LabelItem[];
  /** Further buttons for the header, such as the one that teaches a judge from the labels. */
  actions?: ReactNode;
  onClose: () => void;
}

/** Takes the whole screen, so that no rate or outcome gives a verdict away. */
export function Labelling({ run, suggested, actions, onClose }: LabellingProps) {
  const reviewer = useQuery([], () => call("reviewer"));
  const [task, setTask] = useState<"name" | "criteria" | "files">();
  const [declined, setDeclined] = useState(false);
  const [changes, setChanges] = useState(0);
  const changed = () => setChanges((count) => count + 1);
  const close = () => setTask(undefined);
  useShortcuts({ stopLabelling: onClose });
  return (
    <>
      <header className="screen-header">
        <IconButton icon={ArrowLeft} label="Back to the run" onClick={onClose} />
        <h1 className="grow">Label conversations</h1>
        {reviewer.data && <Button kind="quiet" icon={UserRound} title="Change the reviewer" onClick={() => setTask("name")}><bdi className="clip reviewer">{reviewer.data}</bdi></Button>}
        <Button icon={ListChecks} onClick={() => setTask("criteria")}>Criteria</Button>
        <Button icon={ArrowLeftRight} onClick={() => setTask("files")}>Share labels</Button>
        {actions}
      </header>
      <Loaded query={reviewer} what="your name">
        {(name) => name === null
          ? <Placeholder icon={UserRound} title="Labels carry your name" actions={<Button onClick={() => setTask("name")}>Give your name</Button>} />
          : <Queues key={JSON.stringify(suggested)} run={run} suggested={suggested} reviewer={name} changes={changes} onCriteria={() => setTask("criteria")} onClose={onClose} />}
      </Loaded>
      {(task === "name" || (reviewer.data === null && !declined)) && (
        <ReviewerDialog name={reviewer.data ?? ""} onNamed={reviewer.reload} onClose={() => { setDeclined(true); close(); }} />
      )}
      {task === "criteria" && <CriteriaDialog run={run} onNamed={changed} onClose={close} />}
      {task === "files" && <LabelFilesDialog run={run} onImported={changed} onClose={close} />}
    </>
  );
}

interface QueuesProps extends LabellingProps {
  reviewer: string;
  /** How often labels were imported or criteria named, after which the queue begins again. */
  changes: number;
  onCriteria: () => void;
}

function Queues({ run, suggested, reviewer, changes, onCriteria, onClose }: QueuesProps) {
  const [tab, setTab] = useState<QueueName | "suggested">(suggested ? "suggested" : "random");
  const [restarts, setRestarts] = useState(0);
  const restart = () => setRestarts(restarts + 1);
  // Suggestions are where the taught judge is least certain, and their labels record that.
  const queue = tab === "suggested" ? "uncertain" : tab;
  const key = [run, tab, reviewer, changes, restarts];
  const fetchFirst = () => (tab === "suggested" ? stillUnlabelled(suggested ?? []) : call("queue", { run, queue, reviewer, offset: 0, limit: PAGE }));
  const page = useQuery(key, async () => ({ key: JSON.stringify(key), first: await fetchFirst() }));
  useShortcuts(Object.fromEntries(QUEUE_NAMES.map((name) => [QUEUES[name].shortcut, () => setTab(name)])));
  const wording = { ...QUEUES, suggested: SUGGESTED };
  const options = [...QUEUE_NAMES, ...(suggested ? ["suggested" as const] : [])].map((name) => [name, wording[name].name] as const);
  return (
    <>
      <section className="queues" aria-label="Queue">
        <Segments label="What to label" options={options} value={tab} onChange={setTab} />
        <p className="faint grow">{wording[tab].about}</p>
      </section>
      <Loaded query={page.current ? page : { ...page, data: undefined }} what="the queue">
        {({ key, first }) => tab === "random" && first.left + first.labelled === 0
          ? (
            <Placeholder icon={ListChecks} title="Say what to look for" actions={<><Button onClick={onClose}>Back to the run</Button><Button kind="primary" autoFocus onClick={onCriteria}>Give a criterion</Button></>}>
              {QUEUES.random.whyEmpty}
            </Placeholder>
          )
          : <Sitting key={key} run={run} queue={queue} reviewer={reviewer} first={first} onRestart={restart} onClose={onClose} />}
      </Loaded>
    </>
  );
}

async function stillUnlabelled(suggested: LabelItem[]): Promise<QueuePage> {
  const unlessLabelled = async (item: LabelItem) => {
    const { labels } = await call("conversation", { id: item.conversation });
    return labels.some((label) => sharesCheck(label, item)) ? [] : [item];
  };
  const items = (await Promise.all(suggested.map(unlessLabelled))).flat();
  return { items, left: items.length, labelled: suggested.length - items.length };
}
