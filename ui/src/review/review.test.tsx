import { render, screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Conversation } from "../backend/types";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse, send } from "../testing/backend";
import { conversation, judgment, row, run, summary } from "../testing/records";

async function review(answers: Answers, total = 3) {
  await answerWith({
    run: () => run(),
    live_conversations: () => [],
    live_conversation: () => null,
    conversations: ({ offset, limit }) => ({ total, items: Array.from({ length: Math.min(limit, total - offset) }, (_, index) => row(offset + index)) }),
    conversation: ({ id }) => conversation(Number(id.slice(1))),
    ...answers,
  });
  go.review("run1");
  render(<Frame />);
}

const showing = (change: Partial<Conversation>) => review({ conversation: () => conversation(0, change) });

test("the rate stands with its counts and interval, and errors stay out of it", async () => {
  await review({});
  const text = (await screen.findByLabelText("Summary")).textContent;
  expect(text).toContain("89%8 of 9 passed95% interval 57% to 98%");
  expect(screen.getByRole("button", { name: "1 error" })).toBeDefined();
});

test("a run with no verdict shows no rate", async () => {
  await review({ run: () => run({ summary: summary({ passed: 0, failed: 0, pass_rate: null, interval: null }) }) });
  expect((await screen.findByLabelText("Summary")).textContent).not.toContain("%");
});

test("clicking a count lists the conversations behind it", async () => {
  await review({ conversations: ({ filter }) => ({ total: 1, items: [row(filter.outcome === "fail" ? 7 : 0)] }) });
  await userEvent.click(await screen.findByRole("button", { name: "1 failed" }));
  await screen.findByText("answer 7");
});

test("keys move through the list, except while typing", async () => {
  await review({});
  await screen.findByText("answer 0");
  await userEvent.keyboard("jjjk");
  await screen.findByText("answer 1");
  await userEvent.type(screen.getByLabelText("Filter conversations"), "jj");
  expect(screen.getByLabelText<HTMLInputElement>("Filter conversations").value).toBe("jj");
});

test("a huge run renders only the rows in sight", async () => {
  await review({}, 100_000);
  await screen.findByText("answer 0");
  expect(screen.getAllByRole("option").length).toBeLessThan(60);
});

test("a verdict leads to the reply that it cites, not counting the history", async () => {
  await showing({
    messages: [{ role: "assistant", content: "old", history: true }, { role: "assistant", content: "first" }, { role: "assistant", content: "second" }],
    judgments: [judgment({ turn: 2 })],
  });
  await userEvent.click(await screen.findByRole("button", { name: "Show reply 2" }));
  expect(screen.getByText("second").closest("li")?.getAttribute("aria-current")).toBe("true");
});

test("a model's markup stays text", async () => {
  const markup = '<img src="x.png"><b>bold</b>';
  await showing({ messages: [{ role: "assistant", content: markup }] });
  await screen.findByText(markup);
  expect(screen.getByLabelText("Transcript").querySelector("img, b")).toBeNull();
});

test("a huge message asks before it is laid out", async () => {
  await showing({ messages: [{ role: "assistant", content: `${"a ".repeat(50_000)}THE END` }] });
  const button = await screen.findByRole("button", { name: /Show all 100,007 characters/ });
  expect(document.body.textContent).not.toContain("THE END");
  await userEvent.click(button);
  expect(document.body.textContent).toContain("THE END");
});

test("an unexplained verdict shows its probability and can be explained", async () => {
  let stored = conversation(0, { judgments: [judgment({ probability: 0.93, reason: "" })] });
  const explain = () => (stored = conversation(0, { judgments: [judgment({ probability: 0.93, reason: "It said please." })] }));
  await review({ conversation: () => stored, explain });
  await screen.findByText(/probability of a pass: 93%/);
  await userEvent.keyboard("x");
  await screen.findByText("It said please.");
  expect(screen.queryByRole("button", { name: "Explain" })).toBeNull();
});

test("an unreadable verdict is an error with its raw reply", async () => {
  await showing({ judgments: [judgment({ outcome: "error", reason: "no verdict", raw: "Well, maybe" })] });
  await screen.findByText("Well, maybe");
  expect(within(screen.getByLabelText("Verdicts")).getByRole("img", { name: "Error" })).toBeDefined();
});

test("a paused run says why, and resumes", async () => {
  const resume = vi.fn(() => ["the suite was edited"]);
  await review({ run: () => run({ status: "paused", pause_reason: "the worker died", planned: 12 }), resume_run: resume });
  await screen.findByText("Paused, with 2 conversations to go");
  await screen.findByText(/The worker died\./);
  await userEvent.click(screen.getByRole("button", { name: "Resume" }));
  await screen.findByText("the suite was edited");
  expect(resume).toHaveBeenCalledWith({ run: "run1" });
});

test("the open conversation streams in, then gives way to its stored form", async () => {
  let writing: string | undefined = "We op";
  const stage = "target_writing";
  await review({
    run: () => run({ status: "running" }),
    live_conversations: () => (writing ? [{ ...row(0), stage }] : []),
    live_conversation: () => (writing ? { ...row(0), stage, messages: [], writing } : null),
    conversations: () => (writing ? { total: 0, items: [] } : { total: 1, items: [row(0)] }),
  });
  await screen.findByText("We op");
  writing = "We open at nine";
  await send({ kind: "live_changed", run: "run1" });
  await screen.findByText("We open at nine");
  writing = undefined;
  await send({ kind: "run_changed", run: "run1", finished: 1, planned: 1 });
  await screen.findByText("answer 0");
});

test("deleting a run asks first", async () => {
  const remove = vi.fn(() => run());
  await answerWith({ runs: () => ({ total: 1, items: [run()] }), delete_run: remove });
  go.review(undefined);
  render(<Frame />);
  await userEvent.click(await screen.findByRole("button", { name: /Delete the run/ }));
  expect(remove).not.toHaveBeenCalled();
  await userEvent.click(screen.getByRole("button", { name: "Delete" }));
  await waitFor(() => expect(remove).toHaveBeenCalledOnce());
});

test("a failure to load says why and can be retried", async () => {
  let broken = true;
  await answerWith({ runs: () => (broken ? refuse("storage", "the database is locked") : { total: 0, items: [] }) });
  go.review(undefined);
  render(<Frame />);
  await screen.findByText("the database is locked");
  broken = false;
  await userEvent.click(screen.getByRole("button", { name: "Try again" }));
  await screen.findByText("No runs yet");
});
