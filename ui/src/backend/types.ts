// Generated from Rust. To rewrite it: REHEARSAL_WRITE_TYPES=1 cargo test --workspace --test desktop

export interface Commands {
  recent_suites: { input: undefined; output: Array<RecentSuite> };
  forget_suite: { input: { path: string }; output: null };
  create_suite: { input: { name: string }; output: SuiteFile };
  open_suite: { input: { path: string }; output: SuiteFile };
  draft_suite: { input: { path: string; text: string; edits: Array<Edit> }; output: Draft };
  save_suite: { input: { path: string; text: string; revision: string }; output: SuiteFile };
  built_in_personas: { input: undefined; output: Array<Persona> };
  examples: { input: undefined; output: Array<Example> };
  example_models: { input: { id: string }; output: Array<LocalModel> | null };
  create_suite_from_example: { input: { id: string }; output: SuiteFile };
  forecast: { input: { path: string }; output: Forecast };
  start_run: { input: { path: string }; output: RunId };
  stop_run: { input: { run: RunId }; output: null };
  resume_run: { input: { run: RunId }; output: Array<string> };
  live_conversations: { input: { run: RunId }; output: Array<LiveRow> };
  live_conversation: { input: { id: ConversationId }; output: LiveConversation | null };
  runs: { input: { offset: number; limit: number }; output: Page<RunView> };
  run: { input: { run: RunId }; output: RunView };
  delete_run: { input: { run: RunId }; output: Run };
  conversations: { input: { run: RunId; filter: Filter; offset: number; limit: number }; output: Page<ConversationRow> };
  conversation: { input: { id: ConversationId }; output: Conversation };
  system_prompt: { input: { id: ConversationId }; output: string | null };
  explain: { input: { id: ConversationId; judgment: number }; output: Conversation };
  local_models: { input: undefined; output: Array<LocalModel> };
  default_models: { input: undefined; output: DefaultModels };
  pull_model: { input: { name: string }; output: LocalModel };
  add_model: { input: { folder: string; name: string | null }; output: LocalModel };
  cancel_preparation: { input: { name_or_folder: string }; output: null };
  remove_model: { input: { name: string }; output: LocalModel };
  connections: { input: undefined; output: Array<Connection> };
  try_connection: { input: { draft: ConnectionDraft }; output: Array<string> };
  save_connection: { input: { draft: ConnectionDraft }; output: Connection };
  remove_connection: { input: { name: string }; output: null };
}

/**
 * A failure as a front end receives it: a code to act on and a message to show.
 */
export type AppError = { code: ErrorCode, message: string,
/**
 * For [`ErrorCode::InvalidSuite`], every problem. The message lists them too.
 */
diagnostics: Array<Diagnostic>, };

/**
 * Says what changed, so that a front end can fetch it again.
 */
export type AppEvent = { "kind": "run_changed", run: RunId, finished: number, planned: number, } | { "kind": "live_changed", run: RunId, } | { "kind": "runs_changed" } | { "kind": "preparing", preparation: Preparation, } | { "kind": "models_changed" } | { "kind": "waiting", host: string, seconds: number, reason: string, };

/**
 * What a run means for a release. The command line's exit code follows it.
 */
export type Conclusion = "passed" | "failed" | "incomplete";

/**
 * A hosted model that the user has set up, to pick for any role.
 *
 * Picking it writes its address into the suite, so that the suite runs the same elsewhere.
 */
export type Connection = { name: string,
/**
 * As `PROVIDER:NAME`.
 */
model: string, base_url: string, api_key_env: string | null,
/**
 * The system's keychain holds a key for `base_url`.
 */
key_in_keychain: boolean, host: string,
/**
 * The server runs on this computer.
 */
loopback: boolean, };

/**
 * What the user typed to set up a [`Connection`]. It is not `Debug`, because of the key.
 */
export type ConnectionDraft = { name: string,
/**
 * The model's name on that server.
 */
model: string, base_url: string, api_key_env: string | null,
/**
 * Goes to the system's keychain and nowhere else.
 */
api_key: string | null, };

/**
 * A finished trial with the judgments that currently stand.
 */
export type Conversation = {
/**
 * Nothing when nothing was checked.
 */
outcome: Outcome | null, judgments: Array<Judgment>, id: ConversationId,
/**
 * The position among the run's suites.
 */
suite_index: number, suite: string,
/**
 * The position in [`Plan::cases`](crate::Plan::cases).
 */
case_index: number, case: string, persona: string | null,
/**
 * Counts from 1.
 */
trial: number,
/**
 * Everything but the target's system prompt, which belongs to the plan.
 */
messages: Array<Message>, ending: Ending,
/**
 * The simulated user left although the chatbot had just asked them something.
 */
early_stop: boolean,
/**
 * What broke, for the two endings that are errors.
 */
error: Fault | null, };

/**
 * Names a conversation, across all runs.
 */
export type ConversationId = string;

export type ConversationRow = { outcome: Outcome | null, ending: Ending, replies: number,
/**
 * The start of the user's first message.
 */
preview: string, id: ConversationId,
/**
 * The position among the run's suites.
 */
suite_index: number, suite: string,
/**
 * The position in [`Plan::cases`](crate::Plan::cases).
 */
case_index: number, case: string, persona: string | null,
/**
 * Counts from 1.
 */
trial: number, };

/**
 * The models that play the roles for which a suite names none.
 */
export type DefaultModels = { simulator: ModelSpec, judge: ModelSpec, };

/**
 * A mistake in a suite, or something in it that is probably not meant.
 */
export type Diagnostic = { severity: Severity,
/**
 * From 1.
 */
line: number,
/**
 * From 1, in characters.
 */
column: number,
/**
 * The value that it concerns, which may be one that is missing. Empty for the whole file.
 */
path: Array<Step>,
/**
 * The problem and its cure.
 */
message: string, };

/**
 * A suite's text, saved or not, as the editor shows it.
 */
export type Draft = { text: string,
/**
 * The text as forms see it, with every scalar a string. Null if it is not valid YAML.
 */
document: JsonValue | null, diagnostics: Array<Diagnostic>, };

/**
 * A change to the [`document`](crate::document()). Paths use canonical key names.
 */
export type Edit = { "op": "set", path: Array<Step>, value: JsonValue, } | { "op": "remove", path: Array<Step>, } | { "op": "insert", path: Array<Step>, value: JsonValue, };

export type Ending = "inputs_done" | "user_done" | "max_turns" | "repeating" | "target_error" | "simulator_error";

export type ErrorCode = "bad_input" | "invalid_suite" | "not_found" | "conflict" | "cancelled" | "model" | "storage";

/**
 * A suite that ships with the app, to start from.
 */
export type Example = { id: string, name: string, description: string, };

export type Fault = { message: string,
/**
 * What was received, when something was.
 */
raw: string | null, };

/**
 * Narrows a list. What is not set does not narrow it.
 */
export type Filter = { outcome?: OutcomeFilter, case?: string, persona?: string,
/**
 * Part of the case's name, the persona's name or the preview.
 */
text?: string, };

/**
 * What a run would do.
 */
export type Forecast = { suites: Array<SuiteForecast>, conversations: number,
/**
 * The calls to models if every conversation runs to its limit, without retries.
 */
calls: number,
/**
 * The local models that must be made ready first.
 */
downloads: Array<LocalModel>, warnings: Array<string>, };

export type IntervalMethod = "wilson" | "clustered";

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

/**
 * What one judge made of one check on one conversation.
 *
 * Judgments are never edited. A later one of the same check by the same judge supersedes an
 * earlier one, which stays stored.
 */
export type Judgment = {
/**
 * The check's [label](Check::label).
 */
check: string,
/**
 * The check's [kind](Check::kind).
 */
kind: string,
/**
 * The model, as `PROVIDER:NAME`. A check that needs no model has none.
 */
judge: string | null,
/**
 * The judge's weights or endpoint, prompt version and settings.
 */
fingerprint: string | null, outcome: Outcome,
/**
 * From 0 to 1. An error has none.
 */
score: number | null,
/**
 * How likely a local judge holds it that the check passes.
 */
probability: number | null,
/**
 * Why, or for an error what went wrong. It is empty while a verdict is unexplained.
 */
reason: string,
/**
 * The [reply](crate::Message::is_reply) that the verdict rests on, counting from 1.
 */
turn: number | null,
/**
 * For an error, what the judge answered.
 */
raw: string | null, usage: Usage | null, };

export type LiveConversation = { stage: LiveStage, messages: Array<Message>,
/**
 * The chatbot's reply as far as it has been written.
 */
writing: string, id: ConversationId,
/**
 * The position among the run's suites.
 */
suite_index: number, suite: string,
/**
 * The position in [`Plan::cases`](crate::Plan::cases).
 */
case_index: number, case: string, persona: string | null,
/**
 * Counts from 1.
 */
trial: number, };

/**
 * A [`LiveConversation`] without its text, for a list.
 */
export type LiveRow = { stage: LiveStage, replies: number,
/**
 * The start of the latest message.
 */
preview: string, id: ConversationId,
/**
 * The position among the run's suites.
 */
suite_index: number, suite: string,
/**
 * The position in [`Plan::cases`](crate::Plan::cases).
 */
case_index: number, case: string, persona: string | null,
/**
 * Counts from 1.
 */
trial: number, };

export type LiveStage = "user_writing" | "target_writing" | "judging";

export type LocalModel = {
/**
 * What follows `local:` in a suite.
 */
name: string, description: string, origin: ModelOrigin,
/**
 * The repository or the folder that it comes from.
 */
source: string, licence: string | null,
/**
 * Prepared, and usable with no network.
 */
ready: boolean,
/**
 * Bytes that making it ready would download: zero for none, nothing when it is not known.
 */
download_bytes: number | null,
/**
 * Bytes that it takes on disk once ready.
 */
disk_bytes: number | null,
/**
 * Roughly the memory that running it takes.
 */
memory_bytes: number | null,
/**
 * It simulates and judges when nothing else is chosen.
 */
default: boolean,
/**
 * Its verdicts are no better than chance, which users must be told.
 */
weak_judge: boolean,
/**
 * Names the weights and their quantisation, once ready.
 */
fingerprint: string | null, };

/**
 * One entry of a transcript or of a prompt.
 */
export type Message = { role: Role, content: string, tool_calls?: Array<ToolCall>,
/**
 * For a tool's result, the call that it answers.
 */
tool_call_id?: string,
/**
 * Part of a case's fixed history: context for a judge, but not the chatbot's own work.
 */
history?: boolean,
/**
 * The reply stopped at its token limit, not where the model meant it to.
 */
truncated?: boolean, usage?: Usage, latency_ms?: number, };

export type ModelOrigin = "catalog" | "repository" | "folder";

export type ModelRole = "target" | "simulator" | "judge";

/**
 * Which model plays a role, and the settings that the user chose for it. It holds no secret.
 */
export type ModelSpec = { provider: Provider, name: string, base_url?: string,
/**
 * The name of the environment variable that holds the key.
 */
api_key_env?: string, temperature?: number, top_p?: number, max_tokens?: number, reasoning_effort?: string,
/**
 * Seconds that one hosted call may take.
 */
timeout?: number, };

export type Outcome = "pass" | "fail" | "error";

export type OutcomeFilter = "pass" | "fail" | "error" | "unchecked";

/**
 * Part of a list, and the length of the whole.
 */
export type Page<T> = { items: Array<T>, total: number, };

export type Persona = { name: string, goal: string, style: string, };

/**
 * How far a model is from being ready.
 */
export type Preparation = { model: string, stage: PreparationStage,
/**
 * Bytes of this stage that are done, out of `total`.
 */
done: number, total: number, };

export type PreparationStage = "downloading" | "verifying" | "quantising";

export type Provider = "local" | "openai";

export type RecentSuite = { path: string, name: string, };

export type Role = "system" | "user" | "assistant" | "tool";

/**
 * Who plays a role, and where its data goes.
 */
export type RoleForecast = { role: ModelRole, model: string, calls: number,
/**
 * The server that receives the conversations. Our own engine has none.
 */
host: string | null, on_this_computer: boolean,
/**
 * Where the key that goes to `host` comes from, if one does.
 */
key_source: string | null, };

export type Run = { id: RunId,
/**
 * The names of its suites.
 */
name: string, suites: Array<SuiteSetup>,
/**
 * What a reader of the results should know, such as that the judge is a weak one.
 */
warnings: Array<string>, status: RunStatus,
/**
 * Why the run is paused.
 */
pause_reason: string | null,
/**
 * RFC 3339, in UTC.
 */
started_at: string, ended_at: string | null,
/**
 * How many conversations its plans hold.
 */
planned: number, };

/**
 * Names a run. It is short, because people type it.
 */
export type RunId = string;

export type RunStatus = "running" | "finished" | "paused" | "interrupted";

/**
 * A run and how it went.
 */
export type RunView = { summary: Summary, conclusion: Conclusion, id: RunId,
/**
 * The names of its suites.
 */
name: string, suites: Array<SuiteSetup>,
/**
 * What a reader of the results should know, such as that the judge is a weak one.
 */
warnings: Array<string>, status: RunStatus,
/**
 * Why the run is paused.
 */
pause_reason: string | null,
/**
 * RFC 3339, in UTC.
 */
started_at: string, ended_at: string | null,
/**
 * How many conversations its plans hold.
 */
planned: number, };

export type Severity = "error" | "warning";

/**
 * One step from the top of a suite towards a value. Keys have their canonical names.
 */
export type Step = string | number;

/**
 * A suite as it is on disk.
 */
export type SuiteFile = { path: string, text: string,
/**
 * Give this back when saving, so that a change made on disk meanwhile is noticed.
 */
revision: string, };

export type SuiteForecast = { name: string, path: string,
/**
 * Each case counts once for each of its personas.
 */
cases: number, trials: number, conversations: number, roles: Array<RoleForecast>, };

/**
 * The head of a [`Plan`](crate::Plan), which lists and reports show without reading its cases.
 */
export type SuiteSetup = { name: string, path: string,
/**
 * A hash of the file as it was run.
 */
revision: string,
/**
 * How the chatbot is named, such as `local:smollm3-3b`.
 */
target: string, simulator: ModelSpec | null, judge: ModelSpec | null, trials: number, min_pass_rate: number, seed: number, };

/**
 * How a set of conversations came out. Errors stay out of both sides of every rate.
 */
export type Summary = { passed: number, failed: number, errors: number,
/**
 * Conversations that had no check.
 */
unchecked: number, pass_rate: number | null,
/**
 * Two-sided, at 95%.
 */
interval: [number, number] | null, interval_method: IntervalMethod | null,
/**
 * How many independent conversations would say as much as these.
 */
effective_size: number | null,
/**
 * Why there is no interval, or what to bear in mind about it.
 */
interval_note: string | null,
/**
 * By k: the chance that all of k trials of a case pass.
 */
pass_hat_k: { [key in number]: number },
/**
 * By k: the chance that at least one of k trials passes.
 */
pass_at_k: { [key in number]: number },
/**
 * By k: how many cases had that many trials with a verdict. Each persona counts apart.
 */
cases_at_k: { [key in number]: number }, };

export type ToolCall = { id: string, name: string,
/**
 * An object, or the text as received when that was not valid JSON.
 */
arguments: JsonValue, };

/**
 * Tokens that a call read and wrote. Where a provider does not say, there is no `Usage`.
 */
export type Usage = { input_tokens: number, output_tokens: number, };
