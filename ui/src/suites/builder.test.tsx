import { render, screen, waitFor } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Draft, Edit, JsonValue } from "../backend/types";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse } from "../testing/backend";
import { forecast } from "../testing/records";
import { at, duplicateItem, items, set, text, withValue } from "./document";
import { SuiteDraft } from "./draft";
import { History } from "./history";

vi.mock("./YamlEditor", () => ({ default: () => null }));

/** The text is JSON here. An edit loses its layout, so only an exact undo can bring that back. */
function draftOf({ text, edits }: { text: string; edits: Edit[] }): Draft {
  const document = edits.reduce((document, edit) => {
    const list = [...items(at(document, edit.path))];
    if (edit.op === "move") list.splice(edit.to, 0, ...list.splice(edit.from, 1));
    if (edit.op === "duplicate") list.splice(edit.index, 0, ...list.slice(edit.index, edit.index + 1));
    return withValue(document, edit.path, edit.op === "set" ? edit.value : list);
  }, JSON.parse(text) as JsonValue);
  return { text: edits.length > 0 ? JSON.stringify(document) : text, document, diagnostics: [] };
}

/** A file that, like a real one, refuses a save over a change that the window has not seen. */
async function onDisk(document: JsonValue, answers: Answers = {}) {
  const disk = { text: JSON.stringify(document, null, 3), file: () => ({ path: "/suite.yaml", text: disk.text, revision: disk.text }) };
  const model = { provider: "local", name: "small" } as const;
  await answerWith({
    open_suite: disk.file,
    draft_suite: draftOf,
    save_suite: ({ text, revision }) => {
      if (revision !== disk.text) return refuse("conflict", "/suite.yaml changed on disk");
      disk.text = text;
      return disk.file();
    },
    local_models: () => [],
    connections: () => [],
    default_models: () => ({ simulator: model, judge: model }),
    built_in_personas: () => [],
    built_in_archetypes: () => [],
    ...answers,
  });
  return disk;
}

async function open(document: JsonValue, answers?: Answers) {
  const disk = await onDisk(document, answers);
  go.suite(disk.file());
  render(<Frame />);
  await screen.findByLabelText("Suite name");
  return disk;
}

const press = (name: string) => userEvent.click(screen.getByLabelText(name));
const valueOf = (label: string) => screen.getByLabelText<HTMLInputElement>(label).value;
const caseNames = () => screen.getAllByRole("article").map((card) => card.getAttribute("aria-label"));

test("typing in one field is one step, and undoing it brings back the exact text", async () => {
  const disk = await open({ name: "Shop" });
  const original = disk.text;
  await userEvent.type(screen.getByLabelText("Trials"), "12");
  await userEvent.type(screen.getByLabelText("Suite name"), " front");
  await userEvent.keyboard("{Control>}z{/Control}");
  await waitFor(() => expect([valueOf("Suite name"), valueOf("Trials")]).toEqual(["Shop", "12"]));
  await userEvent.keyboard("{Control>}{Shift>}Z{/Shift}{/Control}");
  await waitFor(() => expect(disk.text).toBe('{"name":"Shop front","trials":12}'));
  await press("Undo");
  await press("Undo");
  await waitFor(() => expect(disk.text).toBe(original));
  expect(screen.getByLabelText("Undo").getAttribute("aria-disabled")).toBe("true");
  await press("Redo");
  await waitFor(() => expect(valueOf("Trials")).toBe("12"));
});

test.each([["noticed", true], ["unnoticed", false]])("undo never overwrites a change on disk: %s", async (_, isNoticed) => {
  const disk = await onDisk({ name: "Shop" });
  const draft = new SuiteDraft(disk.file());
  await draft.change(set(["name"], "Mine"));
  await draft.flush();
  disk.text = '{"name":"Theirs"}';
  if (isNoticed) await draft.reload();
  draft.step("undo");
  expect(await draft.flush()).toBe(isNoticed);
  expect(disk.text).toBe('{"name":"Theirs"}');
});

test("what was typed in the YAML is a step of its own, and outlasts a look at an unchanged file", async () => {
  const draft = new SuiteDraft((await onDisk({})).file());
  await draft.change(set(["name"], "Shop"));
  draft.type('{"name":"Shop" }');
  draft.type('{"name":"Shop"  }');
  await draft.flush();
  await draft.reload();
  draft.step("undo");
  await draft.flush();
  expect(draft.state.saved.text).toBe('{"name":"Shop"}');
});

test("a new change ends redoing, and typing that comes to nothing is no step", () => {
  const history = new History();
  history.record("a", "b", "name");
  expect(history.step("undo", "b")).toBe("a");
  history.record("a", "c", "name");
  expect(history.possible).toEqual({ undo: true, redo: false });
  history.record("c", "a", "name");
  expect(history.possible).toEqual({ undo: false, redo: false });
});

test("a case moves by keyboard past hidden challenges, and stays open and in focus", async () => {
  await open({ cases: [{ name: "a" }, { name: "hidden", from: {} }, { name: "b" }, { name: "c" }] });
  await userEvent.click(screen.getByRole("heading", { name: "a" }));
  for (const order of [["b", "a", "c"], ["b", "c", "a"], ["b", "c", "a"]]) {
    await userEvent.keyboard("{Alt>}{ArrowDown}{/Alt}");
    await waitFor(() => expect([caseNames(), document.activeElement?.getAttribute("aria-label")]).toEqual([order, "Move the case a down"]));
  }
  expect(valueOf("Case name")).toBe("a");
});

test("the keys move the innermost item, from its field too", async () => {
  await open({ cases: [{ name: "a", inputs: ["one", "two"] }, { name: "b" }] });
  await userEvent.click(screen.getByRole("heading", { name: "a" }));
  await userEvent.type(screen.getByLabelText("Message 1"), "!{Alt>}{ArrowDown}{/Alt}");
  await waitFor(() => expect([valueOf("Message 1"), valueOf("Message 2")]).toEqual(["two", "one!"]));
  expect(caseNames()).toEqual(["a", "b"]);
});

test("a refused move says why, and leaves the open case open", async () => {
  await open({ cases: [{ name: "a" }, { name: "b" }] }, { draft_suite: (input) => (input.edits.length > 0 ? refuse("bad_input", "an anchor would break") : draftOf(input)) });
  await userEvent.click(screen.getByRole("heading", { name: "a" }));
  await press("Move the case a down");
  await screen.findByText("an anchor would break");
  expect(valueOf("Case name")).toBe("a");
});

test("a duplicate opens under a fresh name, and is undone in one step", async () => {
  await open({ cases: [{ name: "a" }, { name: "A copy" }] });
  await press("Duplicate the case a");
  await waitFor(() => expect(valueOf("Case name")).toBe("a copy 2"));
  expect(caseNames()).toEqual(["a", "a copy 2", "A copy"]);
  await press("Undo");
  await waitFor(() => expect(caseNames()).toEqual(["a", "A copy"]));
});

test.each<[string, JsonValue, string[]]>([
  ["personas", { name: "angry copy" }, ["angry copy 2"]],
  ["tools", { name: "book" }, ["book_copy"]],
  ["criteria", "Is polite", []],
])("a copy among %s is named to suit", (list, item, names) => {
  const edits = duplicateItem([list], 0)({ [list]: [item] });
  expect(edits.flatMap((edit) => (edit.op === "set" ? [text(edit.value)] : []))).toEqual(names);
});

test("trying a case saves the suite, and runs that case alone", async () => {
  const start = vi.fn(() => refuse("bad_input", "far enough"));
  const disk = await open({ cases: [{ name: "hours" }, { input: "hi" }] }, { forecast: () => forecast(), start_run: start });
  await userEvent.type(screen.getByLabelText("Suite name"), "S");
  await press("Try the case case 2");
  await userEvent.click(await screen.findByRole("button", { name: "Start" }));
  expect(disk.text).toContain('"name":"S"');
  expect(start).toHaveBeenCalledWith(expect.objectContaining({ paths: ["/suite.yaml"], selection: { cases: ["case 2"], failures_of: null, shard: null } }));
});
