import { render, screen, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Agreement, Comparison, Corrected, Effort, JudgeComparison, Trust } from "../backend/types";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith } from "../testing/backend";
import { conversation, row, run, summary } from "../testing/records";

const [SMALL, BIG] = ["local:small", "openai:big"];
const CORRECTED: Corrected = { method: "prediction_powered", pass_rate: 0.71, interval: [0.64, 0.78], labels: 100, optimistic: false, note: "From a random sample." };

function trust(change: Partial<Trust> = {}): Trust {
  return { checked: "no", judges: [], corrected: null, notes: ["local:small is unchecked."], spot_check: null, ...change };
}

function effort(judge: string, change: Partial<Effort> = {}): Effort {
  return { judge, local: false, verdicts: 60, passes: 42, errors: 0, cached: 0, seconds_per_verdict: null, cost_per_verdict: null, ...change };
}

const AGREEMENT: Agreement = {
  judge: SMALL, n: 60, errors: 0, learnt_from: 0, accuracy: 0.8, accuracy_interval: [0.68, 0.88], kappa: 0.6, kappa_interval: [0.37, 0.75],
  sensitivity: 1, sensitivity_interval: [0.89, 1], specificity: 0.6, specificity_interval: [0.42, 0.75], true_passes: 30, true_fails: 18, false_passes: 12, false_fails: 0,
};

function figures(sentence: string, change: Partial<Comparison> = {}): Comparison {
  return {
    judges: [effort(SMALL, { local: true, seconds_per_verdict: 2.5, cost_per_verdict: 0 }), effort(BIG, { cached: 60 })],
    agreement: [AGREEMENT], left_out: { not_blind: 3, tied: 0, unjudged: 0, notes: ["Left out 3 labels: chosen for the verdict."] },
    pairs: [], reviewers: null, calibration: [], disagreement_count: 0, disagreements: [],
    advice: { kind: "keep", candidate: SMALL, reference: BIG, more_labels: null, sentence },
    ...change,
  };
}

async function show(answers: Answers) {
  await answerWith({
    run: () => run(), live_conversations: () => [], conversations: () => ({ total: 2, items: [row(1), row(2)] }),
    conversation: ({ id }) => conversation(Number(id.slice(1))), live_conversation: () => null, system_prompt: () => null, reviewer: () => null,
    ...answers,
  });
  go.review(answers.runs ? undefined : "run1");
  render(<Frame />);
}

async function compare(answer: (most: number) => JudgeComparison) {
  await show({ compare_judges: ({ most_disagreements }) => answer(most_disagreements) });
  await userEvent.click(await screen.findByRole("button", { name: "Judges" }));
}

const text = async (name: string) => (await screen.findByRole("region", { name })).textContent;

test("the comparison gives its sentence, intervals and plot, and never shows an unknown cost as free", async () => {
  const pairs = [{
    first: SMALL, second: BIG, n: 60, agreed: 48, agreement: 0.8, agreement_interval: null, kappa: 0.6, kappa_interval: null, weighted_kappa: null,
    test: { labels: 60, only_first_right: 0, only_second_right: 12, difference: 0.2, difference_interval: null, p: 0.0005, adjusted_p: 0.0005, better: BIG },
  }];
  const calibration: Comparison["calibration"] = [{ judge: SMALL, brier_score: 0.16, bins: [{ range: [0.8, 1], probability: 0.95, labels: 42, passes: 30, pass_rate: 0.71, interval: [0.56, 0.83] }] }];
  await compare(() => ({ overall: figures("It cannot replace it.", { pairs, calibration }), criteria: [], minor_criteria: 0 }));
  await screen.findByText("It cannot replace it.");
  expect(await text("Agreement with people")).toMatch(/80% 48 of 6068% to 88%.*0\.600\.37 to 0\.75.*Left out 3 labels/);
  expect(await text("Against each other")).toMatch(/\+20\.0 points.*openai:big is betterp < 0\.001/);
  expect(await text("Time and cost")).toMatch(/2\.5 sFree.*Unknownwithout 60 from the cacheUnknown$/);
  screen.getByRole("img", { name: /Where it said 95%, people passed 30 of 42/ });
});

test("a disagreement opens its conversation, and the criterion is still chosen on the way back", async () => {
  const disagreement = { conversation: "c2", case: "refund", persona: null, trial: 1, check: "Is brief", kind: "criterion", label: "fail" as const, verdicts: [{ judge: SMALL, outcome: "pass" as const }] };
  const answer = vi.fn(() => ({
    overall: figures("As a whole."), minor_criteria: 0,
    criteria: [
      { check: "Is polite", kind: "criterion", ...figures("On politeness.") },
      { check: "Is brief", kind: "criterion", ...figures("On brevity.", { disagreement_count: 30, disagreements: [disagreement] }) },
    ],
  }));
  await compare(answer);
  await userEvent.selectOptions(await screen.findByLabelText("Criterion"), "Is brief");
  await userEvent.click(screen.getByRole("button", { name: "Show more" }));
  expect(answer).toHaveBeenLastCalledWith(100);
  await userEvent.click(screen.getByRole("button", { name: "refund" }));
  await screen.findByText("answer 2");
  await userEvent.keyboard("c");
  await screen.findByText("On brevity.");
});

test("a judge that passes almost everything is flagged, and the spot check begins from there", async () => {
  await show({ run: () => run({ trust: trust({ spot_check: "It passed 40 of 40." }) }) });
  expect(await text("Trust in the rate")).toMatch(/Judge unchecked.*It passed 40 of 40/);
  await userEvent.click(screen.getByRole("button", { name: "Spot-check the judge" }));
  expect(screen.queryByRole("region", { name: "Summary" })).toBeNull();
});

test("the corrected rate stands beside the raw one, for the run and for each check", async () => {
  const check = (check: string) => ({ check, kind: "criterion", mean_score: null, ...summary() });
  const breakdown = { suites: [], cases: [], personas: [], archetypes: [], generated_personas: [], augmenters: [], principles: [], checks: [check("Is polite"), check("Is brief")] };
  const trust_by_check = [
    { check: "Is polite", kind: "criterion", checked: "yes" as const, corrected: CORRECTED, note: null },
    { check: "Is brief", kind: "criterion", checked: "no" as const, corrected: null, note: null },
  ];
  await show({ run: () => run({ trust: trust({ checked: "yes", corrected: CORRECTED }) }), findings: () => ({ breakdown, trust_by_check }) });
  expect(await text("Trust in the rate")).toMatch(/^Corrected 71% 95% interval 64% to 78%From a random/);
  expect(await text("Summary")).toMatch(/^89%/);
  await userEvent.click(screen.getByRole("button", { name: "Results" }));
  expect(await text("By check")).toMatch(/Is politeCorrected 71% \(64% to 78%\).*Is briefJudge unchecked/);
});

test("the history marks only the runs whose judge is unchecked", async () => {
  const items = [run({ id: "a", trust: trust() }), run({ id: "b", trust: trust({ checked: "yes" }) }), run({ id: "c" })];
  await show({ runs: () => ({ total: 3, items }) });
  const rows = within(await screen.findByRole("list", { name: "Runs" })).getAllByRole("listitem");
  expect(rows.map((it) => it.textContent.includes("Judge unchecked"))).toEqual([true, false, false]);
});
