import { screen, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Diagnostic, Edit, JsonValue } from "../../backend/types";
import { answerWith } from "../../testing/backend";
import { showForm } from "../../testing/form";
import { remove, set } from "../document";
import { chooseModel } from "./model";
import { throughShorthand } from "./Shorthand";
import { readValue } from "./ValueField";

/** Collects the edits that the form asks for. */
function show(document: JsonValue, diagnostics: Diagnostic[] = []): Edit[] {
  const edits: Edit[] = [];
  showForm(document, diagnostics, (change) => edits.push(...change));
  return edits;
}

test("what a suite does not use stays folded away", () => {
  show({ target: "local:small", matrix: { tier: ["free"] } });
  expect(screen.getAllByRole("button", { expanded: true }).map((fold) => fold.querySelector("strong")?.textContent)).toEqual(["Variations"]);
  expect(screen.queryByLabelText("The company")).toBeNull();
});

test("a bare target keeps its model when it gains a tool", async () => {
  const edits = show({ target: "local:small" });
  await userEvent.click(screen.getByRole("button", { name: /^Tools/ }));
  await userEvent.click(screen.getByRole("button", { name: "MCP server" }));
  expect(edits).toEqual([
    { op: "set", path: ["target"], value: { model: "local:small" } },
    { op: "set", path: ["target", "tools"], value: [{ mcp: [""] }] },
  ]);
});

test("a short check stays short until it gains a setting", async () => {
  const edits = show({ checks: [{ contains: "nine" }] });
  await userEvent.type(screen.getByLabelText("Text of check 1"), "!");
  await userEvent.click(screen.getByLabelText("Ignore letter case"));
  expect(edits).toEqual([
    { op: "set", path: ["checks", 0, "contains"], value: "nine!" },
    { op: "set", path: ["checks", 0, "contains"], value: { text: "nine" } },
    { op: "set", path: ["checks", 0, "contains", "ignore_case"], value: false },
  ]);
});

test("a check that is a bare word can be given a setting", async () => {
  const edits = show({ checks: ["outcome_rating"] });
  await userEvent.type(screen.getByLabelText("Lowest rating that passes"), "5");
  expect(edits).toEqual([
    { op: "set", path: ["checks", 0], value: { outcome_rating: null } },
    { op: "set", path: ["checks", 0, "outcome_rating", "pass_mark"], value: 5 },
  ]);
});

test("a short check's problem shows at its field, once", () => {
  const problem: Diagnostic = { severity: "error", line: 1, column: 1, path: ["checks", 0, "tool_called"], message: "no such tool" };
  show({ checks: [{ tool_called: "bok" }] }, [problem]);
  const check = within(screen.getByRole("group", { name: "A tool is called" }));
  expect(check.getByRole("textbox", { description: "no such tool" })).toBeDefined();
  expect(check.getAllByText("no such tool")).toHaveLength(1);
});

test("unticking one of the usual archetypes keeps the others", async () => {
  const edits = show({ brand: { company: "Spoke" } });
  await userEvent.click(screen.getByRole("checkbox", { name: /skeptic/ }));
  expect(edits).toEqual([{ op: "set", path: ["brand", "archetypes"], value: ["critic"] }]);
});

test("another kind of chatbot replaces a written one only after a question", async () => {
  const edits = show({ target: { model: "local:small", system: "Be brief." } });
  await userEvent.click(screen.getByRole("button", { name: "A WebSocket" }));
  expect(edits).toEqual([]);
  await userEvent.click(screen.getByRole("button", { name: "Replace" }));
  expect(edits).toEqual([{ op: "set", path: ["target"], value: { websocket: { url: "" } } }]);
});

test("a curl command fills the form, and says which credentials are still to be set", async () => {
  const filled: Edit[] = [{ op: "set", path: ["target"], value: { http: { url: "https://bot.example" } } }];
  await answerWith({ curl_edits: () => ({ edits: filled, variables: [{ name: "BOT_KEY", saved: true }, { name: "BOT_COOKIE", saved: false }] }) });
  const edits = show({ target: { http: { url: "" } } });
  await userEvent.click(screen.getByRole("button", { name: "Paste a curl command" }));
  await userEvent.type(screen.getByLabelText("The command"), "curl x");
  await userEvent.click(screen.getByRole("button", { name: "Fill in the form" }));
  await screen.findByText(/are read from BOT_KEY\./);
  expect(screen.getByText("No value was saved for BOT_COOKIE")).toBeDefined();
  expect(edits).toEqual(filled);
});

test("trying a chatbot waits for consent, and a click on its response picks the reply", async () => {
  const fields = [{ path: "$.id", value: "s1" }, { path: "$.answer", value: "We open at nine." }];
  const tried = vi.fn(() => ({ status: 200, raw: "<b>raw</b>", fields, reply: null, error: null, latency_ms: 12 }));
  await answerWith({ try_consent: () => ["Send the secret in KEY to bot.example"], try_target: tried });
  const edits = show({ target: { http: "https://bot.example" } });
  await userEvent.click(screen.getByRole("button", { name: "Try it" }));
  await screen.findByText("Send the secret in KEY to bot.example");
  expect(tried).not.toHaveBeenCalled();
  await userEvent.click(screen.getByRole("button", { name: "Allow" }));
  await screen.findByText("<b>raw</b>");
  expect(tried).toHaveBeenCalledWith({ path: "/suite.yaml", message: "Hello", agreed: ["Send the secret in KEY to bot.example"] });
  await userEvent.click(screen.getByRole("button", { name: /We open at nine/ }));
  expect(edits).toEqual([
    { op: "set", path: ["target", "http"], value: { url: "https://bot.example" } },
    { op: "set", path: ["target", "http", "reply"], value: "$.answer" },
  ]);
});

test("emptying a short value keeps its check", () => {
  const through = (change: ReturnType<typeof set>) => throughShorthand(["role_adherence"], "role", change)({ role_adherence: "A pirate" });
  expect(through(remove(["role_adherence", "role"]))).toEqual([{ op: "set", path: ["role_adherence"], value: {} }]);
  expect(through(remove(["role_adherence", "threshold"]))).toEqual([]);
});

test("a typed value gets the type that it would have in the file", () => {
  const typed = ["true", "3", "00420", "", '{"a": [1]}', "{{ word }}"];
  expect(typed.map(readValue)).toEqual([true, 3, "00420", "", { a: [1] }, "{{ word }}"]);
});

test.each<[JsonValue, string, JsonValue]>([
  [{ model: "local:big", temperature: "0" }, "A panel", { panel: [{ model: "local:big", temperature: 0 }] }],
  ["local:big", "A cascade", { model: "local:big", then: "person" }],
  ["openai:far", "A cascade", { model: "local:small", then: "openai:far" }],
  [{ model: "local:big", then: "person" }, "A panel", { panel: [{ model: "local:big" }] }],
  [{ panel: ["local:big", "openai:far"] }, "One judge", "local:big"],
])("the judge %j is kept when it becomes: %s", async (judge, team, value) => {
  const edits = show({ judge });
  await userEvent.selectOptions(screen.getByLabelText("Who judges"), team);
  expect(edits).toEqual([{ op: "set", path: ["judge"], value }]);
});

test("a taught judge is offered as the judge, and for no other role", async () => {
  const edits = show({ target: { model: "local:big" } });
  expect(screen.getAllByRole("option", { name: "taught:polite" })).toHaveLength(1);
  await userEvent.selectOptions(screen.getByLabelText("Judge model"), "taught:polite");
  expect(edits).toEqual([{ op: "set", path: ["judge"], value: "taught:polite" }]);
});

test("a cascade can hand on to a person in place of a model", async () => {
  const edits = show({ judge: { model: "local:big", then: "openai:far" } });
  await userEvent.selectOptions(screen.getByLabelText("Hands on to"), "A person");
  expect(edits).toEqual([{ op: "set", path: ["judge", "then"], value: "person" }]);
});

test("a nested model that moves to another server keeps its new address", () => {
  const document = { judge: { panel: [{ model: "openai:a", base_url: "http://old.test" }] } };
  const edits = chooseModel(["judge", "panel", 0], { model: "openai:b", base_url: "http://new.test" })(document);
  expect(edits.map(({ op }) => op)).toEqual(["set", "set"]);
});

test("a model is offered the settings of its provider, and any other that is written", async () => {
  show({ simulator: { model: "local:small", timeout: "5" }, judge: "ollama:far" });
  const [judge, simulator] = screen.getAllByRole("group", { name: "Model settings" }).map((fold) => within(fold));
  await userEvent.click(judge!.getByRole("button", { expanded: false }));
  const offered = (fold: typeof judge) => ["Longest wait", "Server address", "Context length", "API version"].filter((label) => fold?.queryByLabelText(label));
  expect(offered(simulator)).toEqual(["Longest wait"]);
  expect(offered(judge)).toEqual(["Longest wait", "Server address", "Context length"]);
});

test("a program can take a hosted judge's place, and is not shown as the default model", async () => {
  const edits = show({ judge: { model: "openai:far", base_url: "http://far.test", temperature: "0" }, simulator: { command: ["python3", "user.py"] } });
  expect(screen.getByLabelText<HTMLSelectElement>("Simulator model").value).toBe("program");
  await userEvent.selectOptions(screen.getByLabelText("Judge model"), "My own program");
  expect(edits).toEqual([
    { op: "set", path: ["judge", "command"], value: [""] },
    { op: "remove", path: ["judge", "model"] },
    { op: "remove", path: ["judge", "base_url"] },
  ]);
});

test("a variant's own server starts as a copy of the original's", async () => {
  const edits = show({ target: { http: { url: "https://bot.example" } }, variants: [{ name: "next", model: "local:small" }] });
  await userEvent.selectOptions(screen.getByLabelText("It talks to"), "Its own HTTP API");
  expect(edits).toEqual([
    { op: "set", path: ["variants", 0, "http"], value: { url: "https://bot.example" } },
    { op: "remove", path: ["variants", 0, "model"] },
  ]);
});

test.each<[string, (items: JsonValue[]) => JsonValue, JsonValue[]]>([
  ["argument", (command) => ({ target: { command } }), ["python3"]],
  ["argument", (mcp) => ({ target: { model: "local:small", tools: [{ mcp }] } }), ["python3"]],
  ["rule", (mock) => ({ target: { model: "local:small", tools: [{ mock }] } }), [{ result: "done" }]],
  ["judge", (panel) => ({ judge: { panel } }), ["local:small", "local:large"]],
  ["value", (tier) => ({ matrix: { tier } }), ["free"]],
  ["value", (tone) => ({ augment: [{ tone }] }), ["angry"]],
  ["text", (contains) => ({ checks: [{ contains }] }), ["nine"]],
  ["condition", (contains) => ({ checks: [{ contains }] }), [{ text: "nine" }]],
  ["tool name", (tool_order) => ({ checks: [{ tool_order }] }), ["search"]],
])("a list that cannot be shorter offers to remove no %s", (noun, suiteWith, fewest) => {
  const removals = () => screen.queryAllByRole("button", { name: new RegExp(`^Remove ${noun} \\d`) }).length;
  show(suiteWith(fewest));
  expect(removals()).toBe(0);
  show(suiteWith([...fewest, ...fewest]));
  expect(removals()).toBe(2 * fewest.length);
});

test("removing the last expected tool expects none, and keeps the check", async () => {
  const edits = show({ checks: [{ tool_correctness: { expected: ["search"], mode: "exact" } }] });
  await userEvent.click(screen.getByRole("button", { name: "Remove tool name 1" }));
  expect(edits).toEqual([{ op: "set", path: ["checks", 0, "tool_correctness", "expected"], value: [] }]);
});
