import { act, render, screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { beforeEach, expect, test, vi } from "vitest";
import type { JudgeComparison, LabelItem, NewLabel, PreparedTeaching, Teaching } from "../backend/types";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse, send } from "../testing/backend";
import { conversation, forecast, judgment, localModel, row, run, taughtJudge } from "../testing/records";
import { lessons } from "./lessons";

const CRITERIA = ["Is brief", "Is polite"];

const item = (number: number): LabelItem => ({ conversation: `c${number}`, check: "Is polite", kind: "criterion" });

function prepared(change: Partial<PreparedTeaching> = {}): PreparedTeaching {
  return { passes: 12, fails: 8, criteria: CRITERIA, judge: { provider: "local", name: "small" }, replaces: false, forecast: forecast(), ...change };
}

function teaching(): Teaching {
  const suggestions = [4, 5].map((number) => ({ case: `case ${number}`, criterion: "Is polite", probability: 0.5, item: item(number) }));
  return { ...taughtJudge(), notes: ["Left out 1 conversation."], suggestions };
}

beforeEach(() => lessons.update({ run1: undefined }));

const press = async (name: string) => userEvent.click(await screen.findByRole("button", { name }));

async function pressWhenReady(name: string) {
  await waitFor(() => expect(screen.getByRole<HTMLButtonElement>("button", { name }).disabled).toBe(false));
  await press(name);
}

async function openDialog(answers: Answers) {
  await answerWith({
    run: () => run(),
    live_conversations: () => [],
    live_conversation: () => null,
    conversations: () => ({ total: 1, items: [row(0)] }),
    conversation: () => conversation(0),
    reviewer: () => "One",
    local_models: () => [localModel(), localModel({ name: "tiny", ready: true })],
    compare_judges: () => ({ overall: { judges: [{ judge: "openai:far" }] } }) as JudgeComparison,
    prepare_teaching: () => prepared(),
    teach: teaching,
    queue: () => ({ items: [item(0)], left: 1, labelled: 0 }),
    question: ({ item }) => ({ item, messages: [{ role: "assistant", content: `reply of ${item.conversation}` }], tool_state: null, asks: "Well?", standards: [], place: [1, 1], verdicts: [] }),
    ...answers,
  });
  go.review("run1");
  render(<Frame />);
  await press("Teach a judge");
}

test("the form says what there is to learn from, what it downloads and what it replaces, and sends what was chosen", async () => {
  const teach = vi.fn(teaching);
  await openDialog({ teach, prepare_teaching: ({ request }) => prepared({ replaces: request.name === "polite", forecast: forecast({ downloads: request.judge ? [] : [localModel()] }) }) });
  expect((await screen.findByLabelText("What it will do")).textContent).toMatch(/20 labels to learn from: 12 pass and 8 fail.*724 MB download/);
  expect(screen.getByRole("button", { name: "Get the model and teach" })).toBeDefined();
  await userEvent.selectOptions(screen.getByLabelText("Model"), "tiny");
  await userEvent.selectOptions(screen.getByLabelText("Learn from"), "openai:far");
  await userEvent.click(screen.getByLabelText("Is brief"));
  await userEvent.clear(screen.getByLabelText("Name"));
  await userEvent.type(screen.getByLabelText("Name"), "polite ");
  await screen.findByText(/it will be replaced/);
  await pressWhenReady("Teach");
  expect(teach).toHaveBeenCalledWith({ request: { source: "run1", name: "polite", judge: { provider: "local", name: "tiny" }, criteria: ["Is polite"], teacher: "openai:far" } });
});

test("with no criterion ticked, it does not fall back on teaching them all", async () => {
  await openDialog({});
  for (const criterion of CRITERIA) await userEvent.click(await screen.findByLabelText(criterion));
  await screen.findByText("Tick at least one criterion.");
  expect(screen.getByRole<HTMLButtonElement>("button", { name: "Teach" }).disabled).toBe(true);
});

test("too few labels lead to the random sample", async () => {
  await openDialog({ prepare_teaching: () => refuse("bad_input", "label at least 3 more") });
  await screen.findByText("label at least 3 more");
  expect(screen.getByRole<HTMLButtonElement>("button", { name: "Teach" }).disabled).toBe(true);
  await press("Label conversations");
  await screen.findByText("reply of c0");
  expect(screen.queryByRole("dialog")).toBeNull();
});

test("a name that cannot be used is no reason to label more", async () => {
  await openDialog({ prepare_teaching: ({ request }) => (request.name.includes("/") ? refuse("bad_input", "that cannot be a name") : prepared()) });
  await userEvent.type(screen.getByLabelText("Name"), "/");
  await screen.findByText("that cannot be a name");
  expect(screen.queryByRole("button", { name: "Label conversations" })).toBeNull();
});

test("teaching shows its progress, carries on while hidden, and can be stopped", async () => {
  let stop = () => {};
  const cancel = vi.fn(() => (stop(), null));
  await openDialog({ teach: () => new Promise((resolve) => (stop = () => resolve(refuse("cancelled", "teaching was stopped")))), cancel_teaching: cancel });
  await pressWhenReady("Teach");
  await send({ kind: "preparing", preparation: { model: "small", stage: "downloading", done: 1e6, total: 4e6 } });
  await screen.findByText("Downloading small");
  await send({ kind: "teaching", name: "my-judge", done: 5, total: 20 });
  await send({ kind: "teaching", name: "another", done: 1, total: 2 });
  await press("Hide");
  await press("Teaching…");
  await screen.findByText("Read 5 of 20 conversations");
  await press("Stop");
  await screen.findByText("teaching was stopped");
  expect([cancel.mock.calls, screen.queryByRole("alert")]).toEqual([[[{ name: "my-judge" }]], null]);
});

test("the result stands beside the untaught model's, and its suggestions are labelled as uncertain", async () => {
  const stored: NewLabel[] = [];
  const labelsOf = (id: string) => stored.filter(({ item }) => item.conversation === id).map(() => judgment({ judge: "label" }));
  await openDialog({ add_label: ({ label }) => (stored.push(label), null), conversation: ({ id }) => conversation(0, { labels: labelsOf(id) }) });
  await pressWhenReady("Teach");
  expect((await screen.findByLabelText("Agreement with the labels")).textContent).toMatch(/taught:polite90% 95% interval 70% to 97%small, untaught55%/);
  expect(screen.getByRole("dialog").textContent).toMatch(/It agreed with most\..*Left out 1 conversation\./);
  await press("Label these next");
  await screen.findByText("reply of c4");
  await act(() => Promise.resolve());
  await userEvent.keyboard("f");
  await screen.findByText("reply of c5");
  expect(stored).toEqual([{ item: item(4), reviewer: "One", queue: "uncertain", pass: false, note: "" }]);
  await press("Random sample");
  await screen.findByText("reply of c0");
  await press("Suggested");
  await screen.findByText("reply of c5");
});

test("the run is judged again with the new judge already chosen", async () => {
  const start = vi.fn(() => "run1");
  await openDialog({ taught_judges: () => ({ judges: [taughtJudge()], problems: [] }), connections: () => [], recent_suites: () => [], forecast_judging: () => forecast(), start_judging: start });
  await pressWhenReady("Teach");
  await press("Judge this run again with it");
  expect((await within(screen.getByRole("dialog")).findByLabelText<HTMLInputElement>("taught:polite")).checked).toBe(true);
  await pressWhenReady("Start judging");
  expect(start.mock.calls).toMatchObject([[{ request: { source: "run1", judges: [{ provider: "taught", name: "polite" }] } }]]);
});
