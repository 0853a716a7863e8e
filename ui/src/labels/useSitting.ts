import { useState } from "react";
import { call } from "../backend/bridge";
import type { QueuePage, RunId } from "../backend/types";
import { useAction } from "../backend/useAction";
import type { QueueName } from "./queues";

export const PAGE = 200;

/** What became of an item. */
export interface Step {
  answer: "pass" | "fail" | "skip";
  note: string;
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
  const [{ items, total, before }, setKnown] = useState({ items: first.items, total: first.left, before: first.labelled });
  const [steps, setSteps] = useState<Step[]>([]);
  const [note, setNote] = useState("");
  const item = items[steps.length];
  const skips = (steps: Step[]) => steps.filter(({ answer }) => answer === "skip").length;
  const action = useAction((work: () => Promise<void>) => work());
  const once = (work: () => Promise<void>) => {
    if (!action.busy) action.start(work);
  };

  const answer = (answer: Step["answer"]) => item && once(async () => {
    if (answer !== "skip") await call("add_label", { label: { item, reviewer, queue, pass: answer === "pass", note } });
    const taken = [...steps, { answer, note }];
    setSteps(taken);
    setNote("");
    if (taken.length < items.length || taken.length >= total) return;
    const more = await call("queue", { run, queue, reviewer, offset: skips(taken), limit: PAGE });
    setKnown({ items: [...items, ...more.items], total: taken.length + more.left - skips(taken), before });
  });

  const undo = () => {
    const [last, item] = [steps.at(-1), items[steps.length - 1]];
    if (last && item) once(async () => {
      if (last.answer !== "skip") await call("withdraw_label", { item, reviewer });
      setSteps(steps.slice(0, -1));
      setNote(last.note);
    });
  };

  const skipped = skips(steps);
  return {
    item, note, setNote, answer, undo, skipped,
    last: steps.at(-1),
    labelled: before + steps.length - skipped,
    left: total - steps.length,
    failure: action.failure,
  };
}
