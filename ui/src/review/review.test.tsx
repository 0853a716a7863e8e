import { fireEvent, render, screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Conversation } from "../backend/types";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse, send } from "../testing/backend";
import { conversation, judgment, row, run, summary } from "../testing/records";

async function review(answers: Answers, total = 3) {
  await answerWith({
    run: () => run(),
    live_conversations: () => [],
    live_conversation: () => null,
    conversations: ({ offset, limit }) => ({ total, items: Array.from({ length: Math.min(limit, total - offset) }, (_, index) => row(offset + index)) }),
    conversation: ({ id }) => conversation(Number(id.slice(1))),
    ...answers,
  });
  go.review("run1");
  render(<Frame />);
}

const showing = (change: Partial<Conversation>) => review({ conversation: () => conversation(0, change) });

test("the rate stands with its counts and interval, and errors stay out of it", async () => {
  await review({});
  const text = (await screen.findByLabelText("Summary")).textContent;
  expect(text).toContain("89%8 of 9 passed95% interval 57% to 98%");
  expect(screen.getByRole("button", { name: "1 error" })).toBeDefined();
});

test("a run with no verdict shows no rate", async () => {
  await review({ run: () => run({ summary: summary({ passed: 0, failed: 0, pass_rate: null, interval: null }) }) });
  expect((await screen.findByLabelText("Summary")).textContent).not.toContain("%");
});

test("clicking a count lists the conversations behind it", async () => {
  await review({ conversations: ({ filter }) => ({ total: 1, items: [row(filter.outcome === "fail" ? 7 : 0)] }) });
  await userEvent.click(await screen.findByRole("button", { name: "1 failed" }));
  await screen.findByText("answer 7");
});

test("keys move through the list, except while typing", async () => {
  await review({});
  await screen.findByText("answer 0");
  await userEvent.keyboard("jjjk");
  await screen.findByText("answer 1");
  await userEvent.type(screen.getByLabelText("Filter conversations"), "jj");
  expect(screen.getByLabelText<HTMLInputElement>("Filter conversations").value).toBe("jj");
});

test("a huge run renders only the rows in sight", async () => {
  await review({}, 100_000);
  await screen.findByText("answer 0");
  expect(screen.getAllByRole("option").length).toBeLessThan(60);
});

test("a verdict leads to the reply that it cites, not counting the history", async () => {
  await showing({
    messages: [{ role: "assistant", content: "old", history: true }, { role: "assistant", content: "first" }, { role: "assistant", content: "second" }],
    judgments: [judgment({ turn: 2 })],
  });
  await userEvent.click(await screen.findByRole("button", { name: "Show reply 2" }));
  expect(screen.getByText("second").closest("li")?.getAttribute("aria-current")).toBe("true");
});

test("a model's markup stays text", async () => {
  const markup = '<img src="x.png"><b>bold</b>';
  await showing({ messages: [{ role: "assistant", content: markup }] });
  await screen.findByText(markup);
  expect(screen.getByLabelText("Transcript").querySelector("img, b")).toBeNull();
});

test("a huge message asks before it is laid out", async () => {
  await showing({ messages: [{ role: "assistant", content: `${"a ".repeat(50_000)}THE END` }] });
  const button = await screen.findByRole("button", { name: /Show all 100,007 characters/ });
  expect(document.body.textContent).not.toContain("THE END");
  await userEvent.click(button);
  expect(document.body.textContent).toContain("THE END");
});

test("a reply that came cut is fetched whole only when asked for", async () => {
  const whole = `${"a".repeat(19_999)}😀${"b\n".repeat(200_000)}THE END`;
  const message_text = vi.fn(() => whole);
  const messages = [{ role: "assistant" as const, content: whole.slice(0, 4000) }];
  await review({ conversation: () => ({ ...conversation(0, { messages }), cut_replies: [{ message: 0, characters: 420_007 }] }), message_text });
  const button = await screen.findByRole("button", { name: "Show all 420,007 characters" });
  expect(message_text).not.toHaveBeenCalled();
  await userEvent.click(button);
  await waitFor(() => expect(document.querySelector(".bubble")?.textContent === whole).toBe(true));
  expect(message_text).toHaveBeenCalledWith({ id: "c0", message: 0 });
  expect(document.querySelectorAll(".piece")[1]?.textContent.startsWith("😀")).toBe(true);
});

test("a list that is too long to lay out still reaches its last row", async () => {
  await review({}, 1_000_000);
  await screen.findByText("answer 0");
  const list = screen.getByRole("listbox");
  const height = parseFloat((list.firstElementChild as HTMLElement).style.height);
  expect(height).toBeLessThan(2 ** 24);
  vi.spyOn(list, "clientHeight", "get").mockReturnValue(520);
  fireEvent.scroll(list, { target: { scrollTop: height - 520 } });
  const last = within(list).getAllByRole("option").at(-1);
  expect([last?.getAttribute("aria-posinset"), last?.style.top]).toEqual(["1000000", `${height - 52}px`]);
});

test("an unexplained verdict shows its probability and can be explained", async () => {
  let stored = conversation(0, { judgments: [judgment({ probability: 0.93, reason: "" })] });
  const explain = () => (stored = conversation(0, { judgments: [judgment({ probability: 0.93, reason: "It said please." })] }));
  await review({ conversation: () => stored, explain });
  await screen.findByText(/probability of a pass: 93%/);
  await userEvent.keyboard("x");
  await screen.findByText("It said please.");
  expect(screen.queryByRole("button", { name: "Explain" })).toBeNull();
});

test("an unreadable verdict is an error with its raw reply", async () => {
  await showing({ judgments: [judgment({ outcome: "error", reason: "no verdict", raw: "Well, maybe" })] });
  await screen.findByText("Well, maybe");
  expect(within(screen.getByLabelText("Verdicts")).getByRole("img", { name: "Error" })).toBeDefined();
});

test("a reply shows its latency and first token, and what was replayed says so", async () => {
  await showing({ messages: [{ role: "assistant", content: "Hi", latency_ms: 840, first_token_ms: 120, cached: true }], judgments: [judgment({ cached: true })] });
  expect((await screen.findByText("Hi")).closest("li")?.textContent).toContain("840 ms · first token after 120 msCached");
  expect(within(screen.getByLabelText("Verdicts")).getByText("Cached")).toBeDefined();
});

test("the ledger lists the hosts, and an unknown cost is not shown as none", async () => {
  const spending = [{ model: "openai:big", calls: 3, cached: 2, usage: { input_tokens: 1200, output_tokens: 40 }, cost: null, seconds: 1.5 }];
  const traffic = [{ host: "models.example", loopback: false, proxy: "gate.example", requests: 4, bytes_sent: 5200 }];
  await review({ ledger: () => ({ spending, traffic, caps: { max_calls: null, max_cost: null } }) });
  await userEvent.click(await screen.findByRole("button", { name: "Ledger" }));
  const cells = async (name: string) => within(await screen.findByRole("region", { name })).getAllByRole("cell").map((cell) => cell.textContent);
  expect(await cells("Calls and cost")).toEqual(["3", "2", "1,200", "40", "1.5 s", "Unknown"]);
  expect(await cells("Hosts contacted")).toEqual(["4", "5 kB"]);
  expect(screen.getByText("Through gate.example")).toBeDefined();
});

test("the open conversation streams in, then gives way to its stored form", async () => {
  let writing: string | undefined = "We op";
  const stage = "target_writing";
  await review({
    run: () => run({ status: "running" }),
    live_conversations: () => (writing ? [{ ...row(0), stage }] : []),
    live_conversation: () => (writing ? { ...row(0), stage, messages: [], writing } : null),
    conversations: () => (writing ? { total: 0, items: [] } : { total: 1, items: [row(0)] }),
  });
  await screen.findByText("We op");
  writing = "We open at nine";
  await send({ kind: "live_changed", run: "run1" });
  await screen.findByText("We open at nine");
  writing = undefined;
  await send({ kind: "run_changed", run: "run1", finished: 1, planned: 1 });
  await screen.findByText("answer 0");
});

test("deleting a run asks first", async () => {
  const remove = vi.fn(() => run());
  await answerWith({ runs: () => ({ total: 1, items: [run()] }), delete_run: remove });
  go.review(undefined);
  render(<Frame />);
  await userEvent.click(await screen.findByRole("button", { name: /Delete the run/ }));
  expect(remove).not.toHaveBeenCalled();
  await userEvent.click(screen.getByRole("button", { name: "Delete" }));
  await waitFor(() => expect(remove).toHaveBeenCalledOnce());
});

test("a failure to load says why and can be retried", async () => {
  let broken = true;
  await answerWith({ runs: () => (broken ? refuse("storage", "the database is locked") : { total: 0, items: [] }) });
  go.review(undefined);
  render(<Frame />);
  await screen.findByText("the database is locked");
  broken = false;
  await userEvent.click(screen.getByRole("button", { name: "Try again" }));
  await screen.findByText("No runs yet");
});

test("the trace pairs each call with its result, and marks an error", async () => {
  const calling = (name: string) => ({ role: "assistant" as const, content: "", tool_calls: [{ id: "1", name, arguments: { word: "사랑" } }], usage: { input_tokens: 120, output_tokens: 14 } });
  await showing({
    messages: [calling("lok_up"), { role: "tool", tool_call_id: "1", content: "no such tool", tool_error: true }, calling("look_up"), { role: "tool", tool_call_id: "1", content: "love" }],
    tool_state: { looked_up: true },
  });
  expect((await screen.findByLabelText("Call of lok_up")).textContent).toBe('lok_upErrorArguments{"word":"사랑"}Resultno such tool');
  expect(screen.getByLabelText("Call of look_up").textContent).toBe('look_upArguments{"word":"사랑"}Resultlove');
  expect(screen.getAllByText("120 tokens in, 14 out")).toHaveLength(2);
  expect(screen.getByText('{"looked_up":true}')).toBeDefined();
});

test("a reply carries its grade from the latest round, and the earlier round says that it is one", async () => {
  const graded = (round: number, verdict: "fully" | "none", reason: string) => judgment({
    check: "role_adherence: A pirate", kind: "role_adherence", round,
    detail: { kind: "grades", grades: [{ turn: 1, criterion: null, verdict, reason }], scoring: { formula: "power_mean", temperature: 0.5, threshold: 0.7 } },
  });
  await showing({ judgments: [graded(0, "fully", "Salty."), graded(1, "none", "No accent.")] });
  expect((await screen.findByText("answer 0")).closest("li")?.querySelector(".aside")?.textContent).toBe("Not at all in roleNo accent.");
  expect(screen.queryByText("Salty.")).toBeNull();
  expect(screen.getAllByText("Earlier round, no longer counts")).toHaveLength(1);
});

test("a broken principle lists its conversations, and a cell of the grid opens its own", async () => {
  const twice = summary({ pass_hat_k: { 1: 0.5, 2: 0 }, pass_at_k: { 1: 0.5, 2: 1 }, cases_at_k: { 1: 1, 2: 1 } });
  const suite = { name: "Shop", path: "/s.yaml", revision: "1", target: "local:small", simulator: null, judge: null, generator: null, trials: 2, min_pass_rate: 1, seed: 1 };
  const cells = [1, 2].map((trial) => ({ conversation: `c${trial}`, trial, finished: true, outcome: trial === 1 ? "pass" as const : "fail" as const }));
  const principles = [{ principle: "Name no rival.", conversations: 1 }];
  await review({
    run: () => run({ suites: [suite], summary: twice }),
    findings: () => ({ breakdown: { suites: [], cases: [], personas: [], archetypes: [], generated_personas: [], augmenters: [], checks: [], principles } }),
    grid: () => ({ total: 1, items: [{ suite_index: 0, suite: "Shop", case: "refund", persona: null, augmenter: null, cells, flaky: true }] }),
    conversations: ({ filter }) => (filter.principle === "Name no rival." ? { total: 1, items: [row(7)] } : { total: 2, items: [row(1), row(2)] }),
  });
  await userEvent.click(await screen.findByRole("button", { name: "Results" }));
  await screen.findByRole("img", { name: /pass\^k goes from 50% at k = 1 to 0% at k = 2/ });
  await userEvent.click(screen.getByRole("button", { name: "Name no rival." }));
  await screen.findByText("answer 7");
  await userEvent.keyboard("r");
  await screen.findByText("Flaky");
  await userEvent.click(screen.getByRole("button", { name: "Trial 2 of refund: Failed" }));
  await screen.findByText("answer 2");
});
