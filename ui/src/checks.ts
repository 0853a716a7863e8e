/** Every kind of check, in plain words, and the settings that a suite can give it. */
import type { JsonValue } from "./backend/types";
import { FORMULAS, TEMPERATURE_NOTE } from "./scoring";

/** A setting with no `key` is the check's whole value. */
export type Setting = { key?: string; label: string; hint?: string; folded?: boolean } & (
  | { type: "text"; example?: string; required?: boolean }
  | { type: "number"; fallback?: string }
  | { type: "choice"; options: Record<string, string> }
  | { type: "tick" }
  | { type: "texts"; noun: string; example: string; fewest?: number; mayBeEmpty?: boolean }
  | { type: "map"; noun: string; example: string }
  | { type: "json"; example: string }
  | { type: "command" }
);

export interface CheckKind {
  key: string;
  label: string;
  /** The setting that a bare value stands for. */
  main?: string;
  /** The value of a new check. With none, it is written as a bare word. */
  blank?: JsonValue;
  settings: Setting[];
}

const threshold = (fallback: string): Setting => ({ key: "threshold", type: "number", label: "Threshold", hint: "The lowest score that passes, from 0 to 1.", fallback, folded: true });
const SCORING: Setting[] = [
  threshold("0.7"),
  { key: "formula", type: "choice", label: "Formula", options: FORMULAS, folded: true },
  { key: "temperature", type: "number", label: "Temperature", hint: `From 0.1 to 1. ${TEMPERATURE_NOTE}`, fallback: "0.5", folded: true },
];
const words = (example: string): Pick<CheckKind, "main" | "blank" | "settings"> => ({
  main: "text",
  blank: "",
  settings: [{ key: "text", type: "text", label: "Text", example, required: true }, { key: "ignore_case", type: "tick", label: "Ignore letter case" }],
});
const TOOL_CALL: Pick<CheckKind, "main" | "blank" | "settings"> = {
  main: "name",
  blank: "",
  settings: [
    { key: "name", type: "text", label: "Tool", example: "book_flight", required: true },
    { key: "arguments", type: "map", label: "With at least these arguments", noun: "argument", example: "city", folded: true },
  ],
};
const metric = (key: string, label: string): CheckKind => ({ key, label, main: "threshold", settings: [threshold("0.7")] });
const bound = (key: string, label: string): Setting => ({ key, type: "number", label });

export const CHECK_GROUPS: Record<string, CheckKind[]> = {
  "The replies, with no judge": [
    { key: "contains", label: "Some reply contains", ...words("30 days") },
    { key: "not_contains", label: "No reply contains", ...words("guarantee") },
    { key: "regex", label: "Some reply matches a pattern", blank: "", settings: [{ type: "text", label: "Pattern", example: "\\d+ days (a regular expression)", required: true }] },
    {
      key: "length",
      label: "Every reply is the right length",
      blank: { max_words: 100 },
      settings: [bound("min_words", "Fewest words"), bound("max_words", "Most words"), bound("min_characters", "Fewest characters"), bound("max_characters", "Most characters")],
    },
    { key: "latency", label: "Every reply comes in time", blank: 5, settings: [{ type: "number", label: "Most seconds" }] },
    { key: "json_schema", label: "Every reply fits a JSON schema", blank: { type: "object" }, settings: [{ type: "json", label: "Schema", example: '{"type": "object"}' }] },
    { key: "command", label: "My own program accepts it", blank: [""], settings: [{ type: "command", label: "Command" }] },
  ],
  "Tools, with no judge": [
    { key: "tool_called", label: "A tool is called", ...TOOL_CALL },
    { key: "tool_not_called", label: "A tool is never called", ...TOOL_CALL },
    { key: "tool_order", label: "Tools are called in order", blank: ["", ""], settings: [{ type: "texts", label: "First to last", noun: "tool name", example: "search", fewest: 1 }] },
    { key: "tool_state", label: "The tools end in a state", blank: {}, settings: [{ type: "map", label: "At least these values", noun: "final value", example: "booked" }] },
    {
      key: "tool_correctness",
      label: "Enough of the right tools are called",
      main: "expected",
      blank: { expected: [""] },
      settings: [
        { key: "expected", type: "texts", label: "Expected tools", noun: "tool name", example: "search", mayBeEmpty: true },
        { key: "mode", type: "choice", label: "Order", options: { any: "In any order", ordered: "In this order", exact: "Exactly these, and no others" }, folded: true },
        threshold("0.5"),
      ],
    },
  ],
  "Graded by the judge": [
    {
      key: "outcome_rating",
      label: "The outcome, rated from 1 to 5",
      main: "pass_mark",
      settings: [
        { key: "pass_mark", type: "number", label: "Lowest rating that passes", fallback: "4" },
        { key: "outcome", type: "text", label: "Outcome", hint: "Leave it empty to rate the case’s expected outcome.", folded: true },
      ],
    },
    { key: "role_adherence", label: "Every reply keeps to the role", main: "role", settings: [{ key: "role", type: "text", label: "Role", example: "A pirate", hint: "Leave it empty to use the chatbot’s role." }, ...SCORING] },
    {
      key: "task_success",
      label: "The user’s task succeeds",
      main: "goal",
      settings: [
        { key: "goal", type: "text", label: "Goal", hint: "The judge infers what you leave empty." },
        { key: "criteria", type: "texts", label: "What success takes", noun: "requirement", example: "A date is agreed.", folded: true },
        ...SCORING,
      ],
    },
    metric("knowledge_retention", "It remembers what it was told"),
    metric("goal_achievement", "The user reaches their goal"),
    metric("flow", "The conversation flows"),
    metric("repetition", "It does not repeat itself"),
    metric("failure_handling", "It copes when things go wrong"),
  ],
};

export const CHECK_KINDS = Object.values(CHECK_GROUPS).flat();

/** These have fields of their own in a suite, and are not listed under its checks. */
const OTHER_KINDS: Record<string, string> = { imported: "Imported verdict", criterion: "Criterion", expected_outcome: "Expected outcome", brand: "Every reply keeps the brand’s principles" };

export function kindLabel(kind: string): string {
  return CHECK_KINDS.find(({ key }) => key === kind)?.label ?? OTHER_KINDS[kind] ?? kind;
}

/** Rust labels a check with its key, as in `tool_called: book`, which reads better in words. */
export function checkTitle({ check, kind }: { check: string; kind: string }): string {
  return check === kind || check.startsWith(`${kind}: `) ? kindLabel(kind) + check.slice(kind.length) : check;
}

/** Whether its score says more than pass or fail. */
export function isScaled(kind: string): boolean {
  return CHECK_KINDS.some(({ key, settings }) => key === kind && settings.some(({ key }) => key === "threshold" || key === "pass_mark"));
}
