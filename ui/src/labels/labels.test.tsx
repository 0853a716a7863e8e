import { act, fireEvent, render, screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Conversation, LabelItem, NewLabel, QueuePage } from "../backend/types";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse, send } from "../testing/backend";
import { conversation, judgment, row, run, summary } from "../testing/records";
import { PAGE } from "./useSitting";

const FILE_PICKERS = { "plugin:dialog|open": () => ["/theirs.csv"], "plugin:dialog|save": () => "/mine.csv" };

const item = (number: number): LabelItem => ({ conversation: `c${number}`, check: "Is polite", kind: "criterion" });
const page = (items: LabelItem[], left = items.length): QueuePage => ({ items, left, labelled: 0 });

/** Opens a run whose first conversation is `shown`, and returns the labels that get stored. */
async function open(answers: Answers, shown: Partial<Conversation> = {}) {
  const stored: NewLabel[] = [];
  await answerWith({
    run: () => run(),
    live_conversations: () => [],
    live_conversation: () => null,
    conversations: () => ({ total: 1, items: [row(0)] }),
    conversation: () => conversation(0, shown),
    reviewer: () => "One",
    queue: ({ queue }) => page(queue === "random" ? [0, 1, 2].map(item) : queue === "failed" ? [item(7)] : []),
    question: ({ item, queue }) => ({
      item, messages: [{ role: "assistant", content: `reply of ${item.conversation}` }], tool_state: null,
      asks: "Is this true of the conversation?", standards: [item.check], place: [1, 1],
      verdicts: queue === "random" ? [] : [judgment({ outcome: "fail", reason: "It is curt." })],
    }),
    add_label: ({ label }) => (stored.push(label), null),
    withdraw_label: () => (stored.pop(), null),
    ...answers,
  });
  go.review("run1");
  render(<Frame />);
  await screen.findByText("answer 0");
  return stored;
}

async function press(keys: string, then: string | RegExp) {
  await userEvent.keyboard(keys);
  await screen.findByText(then);
  await act(() => Promise.resolve());
}

test("a queue is labelled by keyboard alone, with a note, a skip and an undo", async () => {
  const stored = await open({});
  await press("b", "reply of c0");
  await press("nfar too stiff{Enter}f", "reply of c1");
  await press("s", "reply of c2");
  await press("p", /You have given 2 labels here, and skipped 1/);
  expect(stored).toEqual([
    { item: item(0), reviewer: "One", queue: "random", pass: false, note: "far too stiff" },
    { item: item(2), reviewer: "One", queue: "random", pass: true, note: "" },
  ]);
  await press("u", "reply of c2");
  await press("u", "reply of c1");
  expect(stored).toHaveLength(1);
  await press("u", "reply of c0");
  expect([stored.length, screen.getByLabelText<HTMLInputElement>("Note").value]).toEqual([0, "far too stiff"]);
  await press("{Escape}", "answer 0");
});

test("nothing that holds a verdict is fetched or shown during the random sample", async () => {
  const fetchRun = vi.fn(() => run());
  await open({ run: fetchRun });
  await press("b", "reply of c0");
  fetchRun.mockClear();
  await send({ kind: "runs_changed" });
  expect(fetchRun).not.toHaveBeenCalled();
  expect([screen.queryByLabelText("Summary"), screen.queryByLabelText("Passed"), screen.queryByText(/judge said/)]).toEqual([null, null, null]);
  await press("4", "It is curt.");
  await press("3", /No two judges disagree/);
});

test("a key that is held down, or pressed before its question is shown, labels nothing", async () => {
  const stored = await open({ question: ({ item }) => (item.conversation === "c0" ? { item, messages: [], tool_state: null, asks: "Well?", standards: [], place: [1, 1], verdicts: [] } : new Promise(() => undefined)) });
  await press("b", "Well?");
  fireEvent.keyDown(window, { key: "f", repeat: true });
  await press("p", "1 labelled");
  await userEvent.keyboard("ff");
  expect(stored.map(({ pass }) => pass)).toEqual([true]);
});

test("a key that comes the moment its question is shown is not lost", async () => {
  const stored = await open({});
  await press("b", "reply of c0");
  const eager = new MutationObserver(() => {
    if (!screen.queryByText("reply of c1")) return;
    eager.disconnect();
    window.dispatchEvent(new KeyboardEvent("keydown", { key: "f" }));
  });
  eager.observe(document.body, { subtree: true, childList: true, characterData: true });
  fireEvent.keyDown(window, { key: "p" });
  await screen.findByText("reply of c2");
  expect(stored.map(({ pass }) => pass)).toEqual([true, false]);
});

test("the keys work on a keyboard that has no Latin letters", async () => {
  const stored = await open({});
  await press("b", "reply of c0");
  fireEvent.keyDown(window, { key: "כ", code: "KeyF" });
  await screen.findByText("reply of c1");
  expect(stored.map(({ pass }) => pass)).toEqual([false]);
});

test("a run that no judge has graded is labelled as soon as its criteria are named", async () => {
  let named: string[] = [];
  await open({ criteria: () => named, name_criteria: ({ criteria }) => ((named = criteria), null), queue: () => page(named.length > 0 ? [item(0)] : []) });
  await press("b", "Say what to look for");
  await press("{Enter}", "Criteria to label by");
  await userEvent.type(screen.getByLabelText("Criterion"), "Is polite");
  await userEvent.click(screen.getByRole("button", { name: "Add another" }));
  await press("Is brief{Enter}", "reply of c0");
  expect(named).toEqual(["Is polite", "Is brief"]);

  await userEvent.click(screen.getByRole("button", { name: "Criteria" }));
  await userEvent.clear(await screen.findByDisplayValue("Is polite"));
  await userEvent.keyboard("{Enter}");
  await waitFor(() => expect(named).toEqual(["Is brief"]));
});

test("a label that no verdict stands beside is shown, and can be reversed", async () => {
  const stored = await open({}, { judgments: [], labels: [judgment({ judge: "label", reason: "It thanks them.", provenance: { reviewer: "One", chosen: "random" } })] });
  await screen.findByRole("button", { name: "Pass", pressed: true });
  expect(screen.getAllByText("It thanks them.")).toHaveLength(1);
  await userEvent.click(screen.getByRole("button", { name: "Fail" }));
  await waitFor(() => expect(stored).toEqual([{ item: item(0), reviewer: "One", queue: { picked: "c0" }, pass: false, note: "" }]));
});

test("the rest of a huge reply is fetched only when its reviewer asks", async () => {
  const message_text = vi.fn(() => `${"word ".repeat(8000)}THE END`);
  const messages = [{ role: "assistant" as const, content: "word ".repeat(6000) }];
  const cut_replies = [{ message: 0, characters: 40_007 }];
  await open({ message_text, question: ({ item }) => ({ item, messages, cut_replies, tool_state: null, asks: "Well?", standards: [], place: [1, 1], verdicts: [] }) });
  await press("b", "Well?");
  expect(message_text).not.toHaveBeenCalled();
  await userEvent.click(screen.getByRole("button", { name: "Show all 40,007 characters" }));
  await screen.findByText(/THE END/);
  expect(message_text).toHaveBeenCalledWith({ id: "c0", message: 0 });
});

test("a long queue is fetched a page at a time, past what was skipped", async () => {
  await open({ queue: ({ limit }) => page([0, 1, 2].slice(0, limit > PAGE ? 3 : 2).map(item), 3) });
  await press("b", "reply of c0");
  await press("s", "reply of c1");
  await press("p", "reply of c2");
  await press("p", "You reached the end of this queue");
});

test("a label that cannot be stored says why, and its question stays", async () => {
  await open({ add_label: () => refuse("storage", "the disk is full") });
  await press("b", "reply of c0");
  await press("p", "the disk is full");
  expect([screen.getByText("reply of c0"), screen.getByText("0 labelled")]).toHaveLength(2);
});

test("the first label asks for a name", async () => {
  let known: string | null = null;
  const stored = await open({ reviewer: () => known, set_reviewer: ({ name }) => (known = name) }, { judgments: [judgment()] });
  await userEvent.click(await screen.findByRole("button", { name: "Fail" }));
  await userEvent.type(await screen.findByLabelText("Your name"), "Two{Enter}");
  await waitFor(() => expect(stored).toEqual([{ item: item(0), reviewer: "Two", queue: { picked: "c0" }, pass: false, note: "" }]));
});

test("one key overrules the open verdict, but a check that needs no judge takes no label", async () => {
  const stored = await open({}, { judgments: [judgment({ check: "contains: hi", kind: "contains", judge: null }), judgment({ outcome: "fail" })] });
  expect(await screen.findAllByRole("group", { name: "Your label" })).toHaveLength(1);
  await userEvent.keyboard("o");
  await waitFor(() => expect(stored.map(({ item, pass }) => [item.check, pass])).toEqual([["Is polite", true]]));
});

test("an overruled verdict stays in sight beside the label, and the overruled are counted", async () => {
  const label = judgment({ judge: "label", reason: "Curt, but polite.", provenance: { reviewer: "Two", chosen: "failed" } });
  await open({ run: () => run({ summary: summary({ overruled: 1 }) }) }, {
    overruled: true, judgments: [judgment({ outcome: "fail", reason: "It is curt." })], labels: [label],
    overrulings: [{ check: "Is polite", kind: "criterion", verdict: "fail", outcome: "pass" }],
  });
  const verdicts = screen.getByLabelText("Verdicts");
  expect(verdicts.textContent).toMatch(/It is curt\..*Overruled: counts as a pass.*TwoCurt, but polite\./);
  expect(within(verdicts).queryByRole("button", { name: "Undo" })).toBeNull();
  expect(screen.getByRole("button", { name: "1 overruled" })).toBeDefined();
});

test.each([
  [["random"], "Pass", false],
  [["random", "picked"], "Fail", true],
] as const)("beside its verdict, of the labels %j the last is the reader's own, and a blind one cannot be undone", async (chosen, pressed, canUndo) => {
  const labels = chosen.map((chosen) => judgment({ judge: "label", outcome: chosen === "random" ? "pass" : "fail", provenance: { reviewer: "One", chosen } }));
  const withdraw = vi.fn(() => null);
  await open({ withdraw_label: withdraw }, { judgments: [judgment({ outcome: "fail" })], labels });
  await screen.findByRole("button", { name: pressed, pressed: true });
  await userEvent.keyboard("u");
  expect([screen.queryByRole("button", { name: "Undo" }) !== null, withdraw.mock.calls.length > 0]).toEqual([canUndo, canUndo]);
});

test("labels are exported and imported in the window", async () => {
  const save = vi.fn(() => null);
  await open({ ...FILE_PICKERS, export_labels: save, import_labels: () => ({ run: "run1", added: 2, unchanged: 1, outdated: 0, unlabelled: 0, reviewers: ["Two"] }) });
  await press("b", "reply of c0");
  await userEvent.click(screen.getByRole("button", { name: "Share labels" }));
  await userEvent.click(screen.getByRole("button", { name: "Export as CSV" }));
  await screen.findByText("Saved to /mine.csv");
  expect(save).toHaveBeenCalledWith({ run: "run1", format: "csv", path: "/mine.csv" });
  await userEvent.click(screen.getByRole("button", { name: "Import files" }));
  await screen.findByText("Added 2 labels. Reviewers: Two. 1 was already here.");
});
