import { render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test } from "vitest";
import type { Learnt, Proposals, ProposedScenario } from "../backend/types";
import { answerWith, refuse } from "../testing/backend";
import { Preview } from "./Preview";

const scenario = (name: string, error: string | null = null): ProposedScenario =>
  ({ name, brief: error === null ? `Wants ${name}.` : "", error, count: 5, share: 0.25, examples: [`<b>${name}</b>`], personas: [] });

const LEARNT: Learnt = {
  source: "logs.jsonl", conversations: 20, read: 20, turns: 60, coverage: 0.75, redacted: null, summary: "Learnt.", notes: [],
  typing: { opening_words: [4], answer_words: [1], other_words: [2], unpunctuated: [1, 1, 1, 1, 1], lower_case: [0, 0, 0, 0, 0], samples: ["hi", "I am Ida"] },
  personas: [{ name: "terse user", traits: ["terse"], language: null, count: 20, share: 1 }],
  scenarios: [scenario("refund"), scenario("hours"), scenario("unnamed", "the server is down")],
};

test("only what is kept is saved, as it was reworded, and a refusal loses none of it", async () => {
  let sent: Proposals | undefined;
  await answerWith({ recent_suites: () => [], save_learnt: ({ proposals }) => ((sent = proposals), refuse("conflict", "it changed on disk")) });
  render(<Preview learnt={LEARNT} onSaved={() => undefined} onClose={() => undefined} />);
  screen.getByText("<b>refund</b>");
  screen.getByText(/the server is down/);
  await userEvent.click(screen.getByLabelText("Keep hours"));
  await userEvent.type(screen.getByDisplayValue("Wants refund."), " Now.");
  await userEvent.click(screen.getByRole("button", { name: "Remove “I am Ida”" }));
  await userEvent.click(screen.getByRole("button", { name: "Add to the suite" }));
  await screen.findByText("it changed on disk");
  expect(sent?.scenarios.map(({ brief }) => brief)).toEqual(["Wants refund. Now."]);
  expect(sent?.typing.samples).toEqual(["hi"]);
  screen.getByDisplayValue("Wants refund. Now.");
});
