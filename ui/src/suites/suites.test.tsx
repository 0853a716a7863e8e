import { render, screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Diagnostic, Draft, Edit, JsonValue } from "../backend/types";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse } from "../testing/backend";
import { forecast, localModel } from "../testing/records";
import { append, at, removeItem, set } from "./document";
import { SuiteDraft } from "./draft";
import { chooseModel } from "./form/model";
import { difference } from "./lines";

vi.mock("./YamlEditor", () => ({ default: () => null }));

const fileOf = (document: JsonValue) => ({ path: "/suite.yaml", text: JSON.stringify(document), revision: "1" });

/** The text is JSON here, and only top-level keys are set, which is all that these tests need of Rust. */
function draftOf({ text, edits }: { text: string; edits: Edit[] }, diagnostics: Diagnostic[] = []): Draft {
  const document = JSON.parse(text) as Record<string, JsonValue>;
  for (const edit of edits) if (edit.op === "set") document[String(edit.path[0])] = edit.value;
  return { text: JSON.stringify(document), document, diagnostics };
}

async function open(document: JsonValue, answers: Answers = {}) {
  const model = { provider: "local", name: "small" } as const;
  await answerWith({
    open_suite: () => fileOf(document),
    draft_suite: (input) => draftOf(input),
    save_suite: ({ path, text }) => ({ path, text, revision: "2" }),
    local_models: () => [localModel({ weak_judge: true })],
    connections: () => [],
    default_models: () => ({ simulator: model, judge: model }),
    built_in_personas: () => [],
    built_in_archetypes: () => [],
    ...answers,
  });
  go.suite(fileOf(document));
  render(<Frame />);
}

test("a suite with no case invites one and cannot run yet, while its real errors stay errors", async () => {
  const error = (path: string[], message: string): Diagnostic => ({ severity: "error", line: 1, column: 1, path, message });
  await open({ name: "Shop" }, {
    draft_suite: (input) => {
      const draft = draftOf(input, [error(["trails"], "unknown key")]);
      if (at(draft.document, ["cases"]) === undefined) draft.diagnostics.push(error(["cases"], "the suite has no cases"));
      return draft;
    },
  });
  await screen.findByText("Start with a case");
  const run = screen.getByRole<HTMLButtonElement>("button", { name: "Run this suite" });
  expect([run.disabled, screen.getByLabelText("Problems").textContent]).toEqual([true, "Line 1unknown key"]);
  await userEvent.click(screen.getByText("YAML"));
  expect(screen.getByLabelText("Problems").textContent).toContain("the suite has no cases");
  await userEvent.click(screen.getByText("Form"));

  await userEvent.click(screen.getByRole("button", { name: "Write the first case" }));
  await waitFor(() => expect(document.activeElement).toBe(screen.getByRole("button", { name: "case 1", expanded: true })));
  expect([run.disabled, screen.queryByText("Start with a case")]).toEqual([false, null]);
});

test("typing faster than Rust answers loses nothing", async () => {
  let saved = "";
  await open({ name: "Shop" }, {
    draft_suite: (input) => new Promise((answer) => setTimeout(() => answer(draftOf(input)), 30)),
    save_suite: ({ path, text }) => ({ path, text: (saved = text), revision: "2" }),
  });
  const name = await screen.findByLabelText<HTMLInputElement>("Suite name");
  await userEvent.type(name, "The quick bike ", { initialSelectionStart: 0, initialSelectionEnd: 0 });
  await waitFor(() => expect(saved).toBe('{"name":"The quick bike Shop"}'));
  expect([name.value, name.selectionStart]).toEqual(["The quick bike Shop", 15]);
});

test("a form's edit is applied again on YAML that was typed meanwhile", async () => {
  await answerWith({
    draft_suite: (input) => {
      if (input.edits.length > 0 && !input.text.includes("typed")) draft.type('{"typed":"yes"}');
      return draftOf(input);
    },
    save_suite: ({ path, text }) => ({ path, text, revision: "2" }),
  });
  const draft = new SuiteDraft(fileOf({}));
  await draft.change(set(["name"], "Shop"));
  expect(await draft.flush()).toBe(true);
  expect(draft.state.saved.text).toBe('{"typed":"yes","name":"Shop"}');
});

test("a change on disk is not overwritten, and the work stays on screen", async () => {
  await open({ name: "Shop" }, { save_suite: () => refuse("conflict", "/suite.yaml changed on disk") });
  await userEvent.type(await screen.findByLabelText("Suite name"), "s");
  await userEvent.click(screen.getByRole("button", { name: "All suites" }));
  await screen.findByText("Your changes are not saved");
  expect(screen.getByLabelText<HTMLInputElement>("Suite name").value).toBe("Shops");
  await userEvent.click(screen.getByRole("button", { name: "Discard mine and reload" }));
  await waitFor(() => expect(screen.getByLabelText<HTMLInputElement>("Suite name").value).toBe("Shop"));
});

test("a problem shows at its field", async () => {
  const problem: Diagnostic = { severity: "error", line: 1, column: 1, path: ["trials"], message: "trials must be a number" };
  await open({ trials: "many" }, { draft_suite: (input) => draftOf(input, [problem]) });
  const trials = await screen.findByRole("textbox", { name: "Trials", description: /trials must be a number/ });
  expect(trials.getAttribute("aria-invalid")).toBe("true");
});

test("the picker says what a model costs, where it runs and that it judges weakly", async () => {
  await open({ target: { model: "openai:big", base_url: "https://models.example/v1" } });
  const judging = await screen.findByLabelText("Judging");
  expect(within(judging).getByRole("option", { name: "small · 724 MB download · weak judge" })).toBeDefined();
  expect(within(judging).getByText("Runs on this computer")).toBeDefined();
  expect(within(screen.getByLabelText("The chatbot")).getByText("Sends data to https://models.example/v1")).toBeDefined();
});

test("the first launch offers one button, with the size of the download", async () => {
  const start = vi.fn(() => "run1");
  await answerWith({
    recent_suites: () => [],
    runs: () => ({ total: 0, items: [] }),
    examples: () => [{ id: "starter", name: "Bike shop", description: "" }],
    example_models: () => [localModel()],
    create_suite_from_example: () => fileOf({}),
    forecast: () => forecast(),
    start_run: start,
  });
  render(<Frame />);
  await screen.findByText("724 MB download");
  await userEvent.click(screen.getByRole("button", { name: "Download and run the example" }));
  await waitFor(() => expect(start).toHaveBeenCalledWith(expect.objectContaining({ paths: ["/suite.yaml"], agreed: [] })));
});

test("a lone text becomes a list when it gains a neighbour, and a list goes with its last item", () => {
  expect(append(["criteria"], "b")({ criteria: "a" })).toEqual([{ op: "set", path: ["criteria"], value: ["a", "b"] }]);
  expect(append(["criteria"], "b")({ criteria: ["a"] })).toEqual([{ op: "insert", path: ["criteria", 1], value: "b" }]);
  expect(removeItem(["criteria"], 0)({ criteria: ["a"] })).toEqual([{ op: "remove", path: ["criteria"] }]);
});

test("choosing another model drops the old server and key, and keeps the settings", () => {
  const judge = { model: "openai:big", base_url: "https://models.example", api_key_env: "KEY", temperature: "0" };
  expect(chooseModel(["judge"], { model: "local:small" })({ judge })).toEqual([
    { op: "set", path: ["judge", "model"], value: "local:small" },
    { op: "remove", path: ["judge", "base_url"] },
    { op: "remove", path: ["judge", "api_key_env"] },
  ]);
});

test("a key that only JavaScript knows is not in the document", () => {
  expect(at({ variables: {} }, ["variables", "constructor"])).toBeUndefined();
});

test("the difference of two texts turns one into the other", () => {
  const texts = ["", "a", "aa", "aba", "abba", "a\nb"];
  for (const before of texts) {
    for (const after of texts) {
      const { from, to, insert } = difference(before, after) ?? { from: 0, to: 0, insert: "" };
      expect(before.slice(0, from) + insert + before.slice(to)).toBe(after);
    }
  }
});
