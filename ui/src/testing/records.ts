import type { Conversation, ConversationRow, Forecast, Judgment, LocalModel, RoleForecast, RunView, Summary, TaughtJudgeView } from "../backend/types";

export function summary(change: Partial<Summary> = {}): Summary {
  return {
    passed: 8, failed: 1, errors: 1, unchecked: 0, overruled: 0, pass_rate: 8 / 9, interval: [0.57, 0.98], interval_method: "wilson",
    effective_size: 9, interval_note: null, pass_hat_k: { 1: 8 / 9 }, pass_at_k: { 1: 8 / 9 }, cases_at_k: { 1: 9 },
    ...change,
  };
}

export function run(change: Partial<RunView> = {}): RunView {
  return {
    id: "run1", name: "Bike shop", suites: [], warnings: [], status: "finished", pause_reason: null,
    started_at: "2026-01-01T10:00:00Z", ended_at: null, planned: 10, summary: summary(), conclusion: "failed", awaiting_judgment: 0, later_judges: [],
    ...change,
  };
}

export function row(number: number): ConversationRow {
  return {
    id: `c${number}`, suite_index: 0, suite: "Bike shop", case_index: number, case: `case ${number}`, persona: null, augmenter: null, lineage: null, trial: 1,
    outcome: "pass", overruled: false, ending: "inputs_done", replies: 1, preview: "hello",
  };
}

export function conversation(number: number, change: Partial<Conversation> = {}): Conversation {
  return { ...row(number), messages: [{ role: "assistant", content: `answer ${number}` }], early_stop: false, error: null, tool_state: null, judgments: [], labels: [], overrulings: [], ...change };
}

export function judgment(change: Partial<Judgment> = {}): Judgment {
  return {
    check: "Is polite", kind: "criterion", judge: "local:small", fingerprint: null, outcome: "pass", score: 1,
    probability: null, reason: "It is.", turn: null, raw: null, usage: null, detail: null, round: 0, cached: false, latency_ms: null,
    ...change,
  };
}

export function localModel(change: Partial<LocalModel> = {}): LocalModel {
  return {
    name: "small", description: "A small model.", origin: "catalog", source: "example/small", licence: "Apache-2.0", ready: false,
    download_bytes: 724e6, disk_bytes: null, memory_bytes: null, default: true, weak_judge: false, fingerprint: null,
    partial_bytes: 0, exceeds_memory: false, untested: false, gated: false,
    ...change,
  };
}

export function forecast(change: Partial<Forecast> = {}): Forecast {
  return {
    suites: [], conversations: 1, calls: 1, input_tokens: 0, output_tokens: 0, seconds: null, cost: 0, unpriced: [],
    consent: [], downloads: [], engine: null, commands: [], warnings: [],
    ...change,
  };
}

export function role(change: Partial<RoleForecast> = {}): RoleForecast {
  return {
    role: "target", model: "local:small", calls: 4, host: null, on_this_computer: true, key_source: null,
    receives: "the messages", input_tokens: 0, output_tokens: 0, cost: 0,
    ...change,
  };
}

export function taughtJudge(change: Partial<TaughtJudgeView> = {}): TaughtJudgeView {
  return {
    name: "polite", path: "/judges/polite.json", model: "small", criteria: ["Is polite"], summary: "It agreed with most.",
    passes: 12, fails: 8, from_teacher: 0, teacher: null, accuracy: 0.9, interval: [0.7, 0.97], plain_accuracy: 0.55, helps: true, views: [], depth: 50,
    ...change,
  };
}
