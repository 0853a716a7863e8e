import { render, screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { RunView } from "../backend/types";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, send } from "../testing/backend";
import { forecast, run } from "../testing/records";
import { NO_CAPS } from "./Caps";

const PAUSED = { status: "paused", pause_reason: "the worker died", planned: 12 } as const;

/** Shows a run, and gives the answer to resuming it. */
async function show(change: Partial<RunView>, answers: Answers = {}) {
  const resume_run = vi.fn(() => ["the suite was edited"]);
  await answerWith({
    run: () => run(change), live_conversations: () => [], conversations: () => ({ total: 0, items: [] }),
    ledger: () => ({ spending: [], traffic: [], caps: { max_calls: 10, max_cost: null } }),
    resume_consent: () => [], resume_run,
    ...answers,
  });
  go.review("run1");
  render(<Frame />);
  await screen.findByLabelText("Summary");
  return resume_run;
}

test("a paused run says why, and resumes", async () => {
  const resume = await show(PAUSED);
  await screen.findByText("Paused, with 2 conversations to go");
  await screen.findByText(/The worker died\./);
  await userEvent.click(screen.getByRole("button", { name: "Resume" }));
  await screen.findByText("the suite was edited");
  expect(resume).toHaveBeenCalledWith({ run: "run1", resumption: { retry_errors: false, caps: NO_CAPS }, agreed: [] });
});

test("a new cap starts from the old one", async () => {
  const resume = await show(PAUSED);
  await screen.findByText(/Resume lifts a cap that was reached/);
  await userEvent.click(screen.getByRole("button", { name: "Resume with a new cap" }));
  await userEvent.type(screen.getByLabelText("Pause after this many calls"), "0");
  await userEvent.click(within(screen.getByRole("dialog")).getByRole("button", { name: "Resume" }));
  await screen.findByText("the suite was edited");
  expect(resume).toHaveBeenCalledWith({ run: "run1", resumption: { retry_errors: false, caps: { max_calls: 100, max_cost: null } }, agreed: [] });
});

test("retrying errors asks before a program that was never allowed", async () => {
  const resume = await show({}, { resume_consent: () => ["Start the program bot"] });
  await userEvent.click(screen.getByRole("button", { name: "Retry errors" }));
  await screen.findByText("Start the program bot");
  expect(resume).not.toHaveBeenCalled();
  await userEvent.click(screen.getByRole("button", { name: "Allow" }));
  await screen.findByText("the suite was edited");
  expect(resume).toHaveBeenCalledWith({ run: "run1", resumption: { retry_errors: true, caps: NO_CAPS }, agreed: ["Start the program bot"] });
});

test("a run's failures are forecast as a run of their own", async () => {
  const suite = { name: "Shop", path: "/s.yaml", revision: "1", target: "local:small", simulator: null, judge: null, generator: null, trials: 1, min_pass_rate: 1, seed: 1 };
  const asked = vi.fn(() => forecast());
  await show({ suites: [suite] }, { forecast: asked });
  await userEvent.click(screen.getByRole("button", { name: "Run the failures again" }));
  await screen.findByRole("button", { name: "Start" });
  expect(asked).toHaveBeenCalledWith({ paths: ["/s.yaml"], afresh: false, selection: { cases: [], failures_of: "run1", shard: null } });
});

test("the longest wait for a server shows, even if it began before its run was on screen", async () => {
  await answerWith({});
  await send({ kind: "waiting", host: "models.example", seconds: 599.5, reason: "too many requests" });
  await send({ kind: "waiting", host: "other.example", seconds: 300, reason: "it is down" });
  await show({ status: "running" }, { stop_run: () => null });
  await screen.findByText("Waiting 600 s before trying models.example again: too many requests");
  await userEvent.click(screen.getByRole("button", { name: "Stop" }));
  await waitFor(() => expect(screen.queryByText(/^Waiting 600/)).toBeNull());
});
