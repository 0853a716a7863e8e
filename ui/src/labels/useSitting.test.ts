import { act, renderHook } from "@testing-library/react";
import { expect, test } from "vitest";
import type { LabelItem, QueuePage } from "../backend/types";
import { answerWith, refuse } from "../testing/backend";
import { PAGE, type Step, useSitting } from "./useSitting";

/** Two checks to a conversation. */
const ALL: LabelItem[] = Array.from({ length: 700 }, (_, index) => ({ conversation: `c${index >> 1}`, check: `check ${index % 2}`, kind: "criterion" }));

/** A sitting whose refills wait for `release`, and see the queue as it is by then. */
async function sit(isBroken = false) {
  const labelled = new Set<string>();
  const waiting: (() => void)[] = [];
  const page = (offset: number, limit: number): QueuePage => {
    const left = ALL.filter((item) => !labelled.has(JSON.stringify(item)));
    return { items: left.slice(offset, offset + limit), left: left.length, labelled: labelled.size };
  };
  await answerWith({
    queue: ({ offset, limit }) => (isBroken ? refuse("storage", "the file is busy") : new Promise((answer) => waiting.push(() => answer(page(offset, limit))))),
    add_label: ({ label }) => (labelled.add(JSON.stringify(label.item)), null),
    withdraw_label: ({ item }) => (labelled.delete(JSON.stringify(item)), null),
  });
  const first = page(0, PAGE);
  const { result } = renderHook(() => useSitting({ run: "run1", queue: "random", reviewer: "One", first }));
  const settled = (work: () => void) => act(() => new Promise<void>((done) => (work(), setTimeout(done))));
  return {
    result,
    answer: (answer: Step["answer"]) => settled(() => result.current.answer(answer)),
    undo: () => settled(() => result.current.undo()),
    release: () => settled(() => waiting.splice(0).forEach((answer) => answer())),
  };
}

test("each item comes once, in order and with no wait, whatever is answered or undone during a refill", async () => {
  const { result, answer, undo, release } = await sit();
  for (const [index, item] of ALL.entries()) {
    expect([result.current.item, result.current.left]).toEqual([item, ALL.length - index]);
    await answer(index % 3 === 0 ? "skip" : "pass");
    if (index % 7 === 0) {
      await undo();
      await answer(index % 2 === 0 ? "skip" : "fail");
    }
    if (index % 40 === 20) await release();
  }
  expect([result.current.item, result.current.left]).toEqual([undefined, 0]);
}, 60_000);

test("a refill that keeps failing is reported only when the items run out", async () => {
  const { result, answer } = await sit(true);
  for (let index = 0; index < PAGE; index += 1) {
    expect(result.current.failure).toBeUndefined();
    await answer("pass");
  }
  expect([result.current.failure?.message, result.current.left]).toEqual(["the file is busy", ALL.length - PAGE]);
}, 60_000);
