import { render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test } from "vitest";
import type { HistoryPoint, RunComparison, RunReference } from "../backend/types";
import { type Answers, answerWith, refuse } from "../testing/backend";
import { run, summary } from "../testing/records";
import { Changes } from "./Changes";
import { Variants } from "./Variants";

function point(id: string, day: number, change: Partial<HistoryPoint> = {}): HistoryPoint {
  return { run: id, started_at: `2025-12-0${day}T10:00:00Z`, variant: null, target: "local:small", summary: summary(), pinned: false, edited: false, aside: null, ...change };
}

function nothingShared({ source }: RunReference): RunComparison {
  const side = { name: source, run: source, variant: null, summary: summary(), errors: 0 };
  return {
    before: side, after: side, verdict: null, sentence: `No verdict: nothing in ${source}.`, effect: null, interval: null, p: null,
    cases: 0, clusters: 0, regressed: 0, improved: 0, flipped: [], settling: null, plan_changes: [], warnings: ["The judge changed."],
    skipped: [{ suite: "Bike shop", case: "<b>refund</b>", persona: "terse", augmenter: null, reason: "errors", why: "errors left a side without a verdict" }],
  };
}

async function show(points: HistoryPoint[], answers: Answers = {}) {
  await answerWith({
    runs: () => ({ items: [], total: 0 }),
    history: () => [{ suite: "Bike shop", path: "shop.yaml", points: [...points, point("run1", 9)] }],
    compare_runs: ({ before }) => nothingShared(before),
    ...answers,
  });
  render(<Changes run={run()} />);
}

test("a first run has nothing to be compared with, and a refused pin says why", async () => {
  await show([], { pin_baseline: () => refuse("conflict", "run run1 is not finished") });
  await screen.findByText("Nothing to compare with yet");
  await userEvent.click(screen.getByRole("button", { name: "Pin run1 as the baseline" }));
  expect((await screen.findByRole("alert")).textContent).toContain("is not finished");
});

test("the run before is the last whole one", async () => {
  await show([point("old", 1), point("whole", 2), point("part", 3, { aside: "only some cases" })]);
  await screen.findByText("nothing in whole.");
});

test("the baseline comes first, and with no verdict no rate is shown, but the reasons are", async () => {
  await show([point("old", 1, { pinned: true }), point("whole", 2)]);
  await screen.findByText("nothing in old.");
  expect(screen.getByRole("region", { name: "Verdict" }).textContent).not.toContain("%");
  expect(screen.getByRole("table", { name: "Cases left out" }).textContent).toContain("<b>refund</b>, as terse");
  screen.getByText("The judge changed.");
});

test("a variant that errors left with fewer cases stands below the original's rate on those", async () => {
  const variant = (name: string, passed: number): RunComparison => {
    const comparison = nothingShared({ source: name, variant: null });
    return { ...comparison, before: { ...comparison.before, name: "original", run: "run1", summary: { ...summary(), passed } } };
  };
  await answerWith({ compare_variants: () => [variant("frail", 2), variant("kind", 3), variant("brief", 3)] });
  const suite = { name: "Shop", path: "shop.yaml", revision: "", target: "local:small", simulator: null, judge: null, generator: null, trials: 1, min_pass_rate: 1, seed: 1 };
  render(<Variants run={run({ suites: [{ ...suite, variant: "original" }] })} onOpen={() => undefined} />);
  const names = (await screen.findAllByRole("rowheader")).map((header) => header.textContent);
  expect(names).toEqual(["original", "frail", "original", "kind", "brief"]);
});
