import { render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Input } from "../backend/bridge";
import { place } from "../navigation";
import { MakeCase } from "../review/MakeCase";
import { answerWith, refuse } from "../testing/backend";
import { ConvertPromptfoo } from "./ConvertPromptfoo";

const FILE_PICKER = { "plugin:dialog|open": () => "/promptfooconfig.yaml" };
const suite = { path: "/shop.yaml", text: "", revision: "1" };
const turn = (input: string) => ({ input, name: input, reply: `about ${input}` });

test("a case starts from the turn that failed, and a refusal keeps what was typed", async () => {
  const asked: Input<"add_cases">[] = [];
  await answerWith({
    recent_suites: () => [{ path: "/other.yaml", name: "Other" }],
    draft_case: () => ({ turns: [turn("one"), turn("two")], turn: 2, criteria: ["It is kind."], checks: [], suite: suite.path }),
    add_cases: (input) => (asked.push(input) === 1 ? refuse("bad_input", "that name is taken") : { suite, names: ["one"], notes: ["Tools are left out."] }),
  });
  render(<MakeCase id="c1" />);
  await userEvent.click(screen.getByRole("button", { name: "Make a case" }));
  await userEvent.type(await screen.findByLabelText("What must hold of the new reply"), "{Enter}It is brief.");
  await userEvent.click(screen.getByRole("button", { name: "Add the case" }));
  await screen.findByText("that name is taken");
  await userEvent.selectOptions(screen.getByLabelText("The message to send again"), "1");
  await userEvent.selectOptions(screen.getByLabelText("Suite"), "A new suite");
  await userEvent.click(screen.getByRole("button", { name: "Add the case" }));
  await screen.findByText("Tools are left out.");
  const request = { conversation: "c1", name: null, criteria: ["It is kind.", "It is brief."] };
  expect(asked).toEqual([
    { to: { kind: "file", path: suite.path }, requests: [{ ...request, turn: 2 }] },
    { to: { kind: "new", name: "Regressions" }, requests: [{ ...request, turn: 1 }] },
  ]);
});

test("a conversion lists what was left out before its suite is made", async () => {
  const left_out = [{ what: "The assertion “cost” was left out.", place: "test 2", times: 3 }];
  await answerWith({
    ...FILE_PICKER,
    convert_promptfoo: () => ({ name: "Shop", text: "version: 1", cases: 4, left_out, diagnostics: [] }),
    create_suite_from_text: ({ text }) => ({ ...suite, text }),
    draft_suite: ({ text }) => ({ text, document: {}, diagnostics: [] }),
  });
  render(<ConvertPromptfoo />);
  await userEvent.click(screen.getByRole("button", { name: "Convert from promptfoo" }));
  await screen.findByText("In test 2, and 2 more times");
  expect(place.state.suite).toBeUndefined();
  await userEvent.click(screen.getByRole("button", { name: "Create the suite" }));
  await vi.waitFor(() => expect(place.state.suite?.state.text).toBe("version: 1"));
});
