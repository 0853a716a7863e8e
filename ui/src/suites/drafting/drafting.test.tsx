import { render, screen, waitFor } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Drafting } from "../../backend/types";
import { place } from "../../navigation";
import { type Answers, answerWith, refuse } from "../../testing/backend";
import { forecast, role } from "../../testing/records";
import { DraftDialog } from "./DraftDialog";

const DRAFTING: Drafting = {
  personas: [],
  cases: [{ name: "hours", user: "Wants to know the hours." }, { name: "rain", user: "Wants a forecast." }],
  criteria: ["The assistant is <b>brief</b>"],
  shortfalls: [{ list: "personas", wanted: 3, made: 0, error: "timeout", sentence: "Drafted 0 of 3 personas: timeout" }],
  ledger: { spending: [], traffic: [], caps: { max_calls: null, max_cost: null } },
};

async function paste(answers: Answers) {
  await answerWith({ local_models: () => [], connections: () => [], forecast_drafting: () => forecast(), cancel_drafting: () => null, place_drafted: () => ({ edits: [], notes: [] }), ...answers });
  render(<DraftDialog name="Shop" onClose={() => undefined} />);
  await userEvent.click(screen.getByLabelText("The system prompt"));
  await userEvent.paste("Be {{ brief }}.");
}

const button = (name: string) => screen.getByRole<HTMLButtonElement>("button", { name });

async function draft() {
  await waitFor(() => expect(button("Draft").disabled).toBe(false));
  await userEvent.click(button("Draft"));
}

test("only what is ticked is kept, as it was reworded, and a list that failed is said to have", async () => {
  const suite = { path: "/shop.yaml", text: "{}", revision: "1" };
  const saved = vi.fn(() => ({ suite, notes: [] }));
  await paste({ draft_from_prompt: () => DRAFTING, save_drafted: saved, draft_suite: () => ({ text: "{}", document: {}, diagnostics: [] }) });
  await draft();
  await screen.findByText("Drafted 0 of 3 personas: timeout");
  await userEvent.clear(screen.getByLabelText("Text of case 2"));
  expect(button("Create the suite").disabled).toBe(true);
  await userEvent.click(screen.getByLabelText("Keep case 2"));
  await userEvent.type(screen.getByLabelText("Text of criterion 1"), ".");
  await userEvent.click(button("Create the suite"));
  await waitFor(() => expect(place.state.suite?.path).toBe("/shop.yaml"));
  const kept = { personas: [], cases: [DRAFTING.cases[0]], criteria: ["The assistant is <b>brief</b>."] };
  expect(saved).toHaveBeenCalledWith({ to: { kind: "new", name: "Shop" }, prompt: "Be {{ brief }}.", kept });
});

test("the preview says which chatbot the suite will test", async () => {
  const note = "The suite's chatbot is local:tiny. Put your own in its place.";
  await paste({ draft_from_prompt: () => DRAFTING, place_drafted: () => ({ edits: [], notes: [note] }) });
  await draft();
  expect((await screen.findByText(note)).textContent).toBe(note);
});

test("models that could not be listed are not taken for none", async () => {
  await paste({ connections: () => refuse("storage", "the settings are locked") });
  expect((await screen.findByText(/Could not load the other models/)).textContent).toContain("the other models");
});

test("the prompt goes nowhere before its host is named and its consent is given", async () => {
  const consent = ["Send the secret in KEY to far.example"];
  const roles = [role({ role: "generator", host: "far.example", on_this_computer: false })];
  const suites = [{ name: "Draft", path: "", cases: 0, trials: 1, conversations: 0, judge_tests: 0, roles }];
  const drafted = vi.fn(() => DRAFTING);
  await paste({ forecast_drafting: () => forecast({ consent, suites }), draft_from_prompt: drafted });
  await screen.findByText("Sends data to far.example");
  expect(button("Draft").disabled).toBe(true);
  await userEvent.click(screen.getByLabelText("Allow this"));
  await draft();
  expect(drafted).toHaveBeenCalledWith(expect.objectContaining({ agreed: consent }));
});

test("a draft that is stopped with nothing written leaves the prompt in place", async () => {
  let stop: (() => void) | undefined;
  const stopped = new Promise<void>((resolve) => (stop = resolve));
  await paste({
    draft_from_prompt: () => stopped.then(() => refuse("cancelled", "drafting was stopped")),
    cancel_drafting: () => {
      stop?.();
      return null;
    },
  });
  await draft();
  await userEvent.click(button("Stop"));
  await screen.findByText(/drafting was stopped/i);
  expect(screen.getByLabelText<HTMLTextAreaElement>("The system prompt").value).toBe("Be {{ brief }}.");
});
