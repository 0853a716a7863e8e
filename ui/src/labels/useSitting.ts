import { useState } from "react";
import { call } from "../backend/bridge";
import type { LabelItem, QueuePage, RunId } from "../backend/types";
import { useAction } from "../backend/useAction";
import type { QueueName } from "./queues";

export const PAGE = 200;
/** More of the queue is fetched once only this many items are in hand. */
const RESERVE = 50;

/** What became of an item. */
export interface Step {
  answer: "pass" | "fail" | "skip";
  note: string;
}

/** The items that a sitting has fetched, answered or not, and how many it will have in all. */
interface Known {
  items: LabelItem[];
  total: number;
}

export interface SittingProps {
  run: RunId;
  queue: QueueName;
  reviewer: string;
  /** The queue as it stood when the sitting began. */
  first: QueuePage;
}

/** One reviewer's way through a queue, forwards and back. Each answer is stored as it is given. */
export function useSitting({ run, queue, reviewer, first }: SittingProps) {
  const [{ items, total }, setKnown] = useState<Known>({ items: first.items, total: first.left });
  const [before] = useState(first.labelled);
  const [steps, setSteps] = useState<Step[]>([]);
  const [note, setNote] = useState("");
  const item = items[steps.length];
  const action = useAction((work: () => Promise<void>) => work());
  const once = (work: () => Promise<void>) => {
    if (!action.busy) action.start(work);
  };

  // It reads from the start, because labels that are given or undone meanwhile would shift any offset.
  const refill = useAction(async () => {
    const page = await call("queue", { run, queue, reviewer, offset: 0, limit: items.length + PAGE });
    setKnown((known) => extended(known, page));
  });

  const answer = (answer: Step["answer"]) => item && once(async () => {
    if (answer !== "skip") await call("add_label", { label: { item, reviewer, queue, pass: answer === "pass", note } });
    const taken = [...steps, { answer, note }];
    setSteps(taken);
    setNote("");
    if (items.length < total && items.length - taken.length <= RESERVE && !refill.busy) refill.start();
  });

  const undo = () => {
    const [last, item] = [steps.at(-1), items[steps.length - 1]];
    if (last && item) once(async () => {
      if (last.answer !== "skip") await call("withdraw_label", { item, reviewer });
      setSteps(steps.slice(0, -1));
      setNote(last.note);
    });
  };

  const skipped = steps.filter(({ answer }) => answer === "skip").length;
  return {
    item, note, setNote, answer, undo, skipped,
    last: steps.at(-1),
    labelled: before + steps.length - skipped,
    left: total - steps.length,
    // While items are in hand, the next answer tries again.
    failure: action.failure ?? (item ? undefined : refill.failure),
  };
}

function extended(known: Known, page: QueuePage): Known {
  const key = ({ conversation, kind, check }: LabelItem) => JSON.stringify([conversation, kind, check]);
  const seen = new Set(known.items.map(key));
  const items = [...known.items, ...page.items.filter((item) => !seen.has(key(item)))];
  return { items, total: items.length + page.left - page.items.length };
}
