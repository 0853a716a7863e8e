// Generated from Rust. To rewrite it: REHEARSAL_WRITE_TYPES=1 cargo test --workspace --test desktop

export interface Commands {
  check_up: { input: { connect: boolean }; output: Checkup };
  diagnose: { input: undefined; output: Diagnosis };
  check_backup: { input: { path: string }; output: Backup };
  recover: { input: { file: DataFile; remedy: Remedy }; output: Array<Recovery> };
  recall: { input: undefined; output: Remembered };
  remember: { input: { state: Remembered }; output: null };
  fill_menu: { input: { menu: MenuName; entries: Array<MenuEntry> }; output: null };
  take_named_suite: { input: undefined; output: string | null };
  jobs_at_stake: { input: undefined; output: Array<Job> };
  quit: { input: undefined; output: null };
  about: { input: undefined; output: About };
  third_party_notices: { input: undefined; output: string | null };
  recent_suites: { input: undefined; output: Array<RecentSuite> };
  forget_suite: { input: { path: string }; output: null };
  create_suite: { input: { name: string }; output: SuiteFile };
  open_suite: { input: { path: string }; output: SuiteFile };
  draft_suite: { input: { path: string; text: string; edits: Array<Edit> }; output: Draft };
  save_suite: { input: { path: string; text: string; revision: string }; output: SuiteFile };
  built_in_personas: { input: undefined; output: Array<Persona> };
  built_in_archetypes: { input: undefined; output: Array<Archetype> };
  examples: { input: undefined; output: Array<Example> };
  example_models: { input: { id: string }; output: Array<LocalModel> | null };
  create_suite_from_example: { input: { id: string }; output: SuiteFile };
  path_from_suite: { input: { suite: string; file: string }; output: string };
  convert_promptfoo: { input: { config: string }; output: Conversion };
  create_suite_from_text: { input: { name: string; text: string }; output: SuiteFile };
  draft_case: { input: { id: ConversationId }; output: CaseDraft };
  add_cases: { input: { to: CaseDestination; requests: Array<CaseRequest> }; output: AddedCases };
  curl_edits: { input: { command: string }; output: CurlImport };
  save_secret: { input: { variable: string; value: string }; output: null };
  try_consent: { input: { path: string }; output: Array<string> };
  try_target: { input: { path: string; message: string; agreed: Array<string> }; output: Probe };
  pipeline: { input: { path: string; text: string }; output: Pipeline };
  generation_consent: { input: { path: string; text: string; request: GenerationRequest }; output: Array<string> };
  generate: { input: { path: string; text: string; request: GenerationRequest; agreed: Array<string> }; output: Generation };
  cancel_generation: { input: { path: string }; output: null };
  read_prompt_file: { input: { path: string }; output: string };
  forecast_drafting: { input: { request: DraftingRequest }; output: Forecast };
  draft_from_prompt: { input: { request: DraftingRequest; agreed: Array<string> }; output: Drafting };
  cancel_drafting: { input: undefined; output: null };
  place_drafted: { input: { text: string; prompt: string; kept: DraftedItems }; output: Placement };
  save_drafted: { input: { to: CaseDestination; prompt: string; kept: DraftedItems }; output: SavedDrafting };
  forecast_chat: { input: { path: string; case: string | null }; output: ChatSetup };
  open_chat: { input: { path: string; case: string | null; agreed: Array<string> }; output: Chat };
  send_chat: { input: { id: ConversationId; message: string }; output: Chat };
  retry_chat: { input: { id: ConversationId }; output: Chat };
  save_chat: { input: { id: ConversationId; name: string }; output: SuiteFile };
  close_chat: { input: { id: ConversationId }; output: null };
  forecast: { input: { paths: Array<string>; afresh: boolean; selection: Selection }; output: Forecast };
  start_run: { input: { paths: Array<string>; afresh: boolean; selection: Selection; caps: Caps; agreed: Array<string> }; output: RunId };
  stop_run: { input: { run: RunId }; output: null };
  resume_consent: { input: { run: RunId; resumption: Resumption }; output: Array<string> };
  resume_run: { input: { run: RunId; resumption: Resumption; agreed: Array<string> }; output: Array<string> };
  merge: { input: { sources: Array<string> }; output: RunId };
  preview_import: { input: { request: ImportRequest }; output: ImportSummary };
  import_files: { input: { request: ImportRequest }; output: ImportSummary };
  cancel_imports: { input: undefined; output: null };
  forecast_learning: { input: { request: LearningRequest }; output: Forecast };
  learn: { input: { request: LearningRequest; agreed: Array<string> }; output: Learnt };
  cancel_learning: { input: undefined; output: null };
  save_learnt: { input: { to: CaseDestination; proposals: Proposals }; output: SavedLearning };
  realism: { input: { run: RunId; reference: string | null }; output: Realism };
  spoiled: { input: { run: RunId }; output: number };
  live_conversations: { input: { run: RunId }; output: Array<LiveRow> };
  live_conversation: { input: { id: ConversationId }; output: LiveConversation | null };
  runs: { input: { offset: number; limit: number }; output: Page<RunView> };
  run: { input: { run: RunId }; output: RunView };
  ledger: { input: { run: RunId }; output: Ledger };
  delete_run: { input: { run: RunId }; output: Run };
  conversations: { input: { run: RunId; filter: Filter; offset: number; limit: number }; output: Page<ConversationRow> };
  findings: { input: { run: RunId; most_cases: number }; output: AbridgedFindings };
  compare_judges: { input: { run: RunId; most_disagreements: number }; output: JudgeComparison };
  export_judges: { input: { run: RunId; format: ExportFormat; path: string }; output: Exported };
  grid: { input: { run: RunId; only_flaky: boolean; offset: number; limit: number }; output: Page<GridRow> };
  conversation: { input: { id: ConversationId }; output: AbridgedConversation };
  message_text: { input: { id: ConversationId; message: number }; output: string };
  system_prompt: { input: { id: ConversationId }; output: string | null };
  explain: { input: { id: ConversationId; judgment: number }; output: Conversation };
  compare_runs: { input: { before: RunReference; after: RunReference }; output: RunComparison };
  against_baseline: { input: { run: RunId }; output: RunComparison | null };
  compare_variants: { input: { run: RunId }; output: Array<RunComparison> };
  compared_conversation: { input: { side: RunReference; id: ConversationId }; output: Conversation };
  history: { input: { run: RunId; most_runs: number }; output: Array<SuiteHistory> };
  pin_baseline: { input: { run: RunReference }; output: null };
  unpin_baseline: { input: { run: RunId }; output: null };
  themes_download: { input: { run: RunId }; output: LocalModel | null };
  themes: { input: { run: RunId }; output: Themes };
  branch_choices: { input: { id: ConversationId; suite: string | null }; output: BranchChoices };
  forecast_branch: { input: { request: BranchRequest }; output: Forecast };
  start_branch: { input: { request: BranchRequest; agreed: Array<string> }; output: RunId };
  branch: { input: { run: RunId }; output: Branch };
  branches_of: { input: { id: ConversationId }; output: Array<BranchLink> };
  forecast_hunt: { input: { path: string; request: HuntRequest }; output: Forecast };
  start_hunt: { input: { path: string; request: HuntRequest; caps: Caps; agreed: Array<string> }; output: RunId };
  stop_hunt: { input: { hunt: RunId }; output: null };
  hunts: { input: { offset: number; limit: number }; output: Page<HuntRow> };
  hunt: { input: { hunt: RunId }; output: HuntView };
  hunt_conversations: { input: { hunt: RunId; offset: number; limit: number }; output: Page<HuntConversation> };
  save_finds: { input: { hunt: RunId; finds: Array<number>; to: CaseDestination | null }; output: AddedCases };
  delete_hunt: { input: { hunt: RunId }; output: null };
  reviewer: { input: undefined; output: string | null };
  set_reviewer: { input: { name: string }; output: string };
  queue: { input: { run: RunId; queue: Queue; reviewer: string; offset: number; limit: number }; output: QueuePage };
  criteria: { input: { run: RunId }; output: Array<string> };
  name_criteria: { input: { run: RunId; criteria: Array<string> }; output: null };
  question: { input: { item: LabelItem; queue: Queue }; output: AbridgedQuestion };
  add_label: { input: { label: NewLabel }; output: null };
  withdraw_label: { input: { item: LabelItem; reviewer: string }; output: null };
  export_labels: { input: { run: RunId; format: LabelFormat; path: string }; output: null };
  import_labels: { input: { run: RunId; paths: Array<string>; reviewer: string | null }; output: ImportedLabels };
  forecast_judging: { input: { request: JudgingRequest }; output: Forecast };
  start_judging: { input: { request: JudgingRequest; agreed: Array<string> }; output: RunId };
  prepare_teaching: { input: { request: TeachingRequest }; output: PreparedTeaching };
  teach: { input: { request: TeachingRequest }; output: Teaching };
  cancel_teaching: { input: { name: string }; output: null };
  taught_judges: { input: undefined; output: TaughtJudges };
  add_taught_judge: { input: { file: string; name: string | null }; output: TaughtJudgeView };
  export_taught_judge: { input: { name: string; path: string }; output: null };
  remove_taught_judge: { input: { name: string }; output: null };
  preview_rescore: { input: { run: RunId; rescoring: Rescoring }; output: RescorePreview };
  preview_rescored_conversation: { input: { id: ConversationId; rescoring: Rescoring }; output: Conversation };
  rescore: { input: { run: RunId; rescoring: Rescoring }; output: RescorePreview };
  export_run: { input: { run: RunId; baseline: RunReference | null; format: ExportFormat; redaction: RedactionOptions; path: string }; output: Exported };
  local_models: { input: undefined; output: Array<LocalModel> };
  found_models: { input: undefined; output: Array<FoundModel> };
  machine: { input: undefined; output: Machine };
  bench_model: { input: { name: string }; output: Speeds };
  default_models: { input: undefined; output: DefaultModels };
  set_default_model: { input: { name: string }; output: LocalModel };
  pull_model: { input: { name: string }; output: LocalModel };
  add_model: { input: { folder: string; name: string | null }; output: LocalModel };
  cancel_preparation: { input: { name_or_folder: string }; output: null };
  remove_model: { input: { name: string }; output: LocalModel };
  connections: { input: undefined; output: Array<Connection> };
  usual_address: { input: { provider: Provider }; output: string | null };
  try_connection: { input: { draft: ConnectionDraft }; output: Array<string> };
  save_connection: { input: { draft: ConnectionDraft }; output: Connection };
  remove_connection: { input: { name: string }; output: null };
  search: { input: { search: Search; offset: number; limit: number }; output: Page<SearchHit> };
  search_choices: { input: { run: RunId | null }; output: SearchChoices };
  storage: { input: undefined; output: Storage };
  back_up: { input: { path: string }; output: Backup };
  restore: { input: { path: string }; output: Restoration };
  delete_conversation: { input: { id: ConversationId }; output: Run };
  delete_everything: { input: undefined; output: number };
  delete_damaged_copies: { input: undefined; output: Array<string> };
  is_offline: { input: undefined; output: boolean };
  set_offline: { input: { on: boolean }; output: null };
  cache_size: { input: undefined; output: CacheSize };
  clear_cache: { input: undefined; output: null };
  prices: { input: undefined; output: Array<Price> };
  set_price: { input: { model: string; price: [number, number] | null }; output: null };
}

export type About = { version: string, licence: string, };

/**
 * A conversation in which only the start of each huge reply is given.
 */
export type AbridgedConversation = { cut_replies?: Array<CutReply>,
/**
 * Nothing when nothing was checked.
 */
outcome: Outcome | null, judgments: Array<Judgment>,
/**
 * What people made of it. Those that were given in review overrule the verdicts. A blind
 * label that its reviewer went on to reverse comes before the reversal.
 */
labels: Array<Judgment>,
/**
 * The checks whose verdicts were overruled. The verdicts stay among the judgments.
 */
overrulings: Array<Overruling>,
/**
 * The outcome is not the one that the judges gave.
 */
overruled: boolean, id: ConversationId,
/**
 * The position among the run's suites.
 */
suite_index: number, suite: string,
/**
 * The position in [`Plan::cases`](crate::Plan::cases).
 */
case_index: number, case: string, persona: string | null,
/**
 * The augmenter's [label](crate::Augmenter::label).
 */
augmenter: string | null, lineage: Lineage | null,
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
 * How the simulator did, where one took part.
 */
simulation?: Simulation,
/**
 * What broke, for the two endings that are errors.
 */
error: Fault | null,
/**
 * The mock tools' state at the end.
 */
tool_state: JsonValue | null,
/**
 * What its file said of a conversation that took place elsewhere.
 */
metadata?: { [key in string]: JsonValue }, };

/**
 * Findings with only the first cases and those with the lowest rates, in the run's order.
 */
export type AbridgedFindings = { cases_left_out?: number, breakdown: Breakdown,
/**
 * Each judge against the conversations' blind labels.
 */
agreement?: Array<Agreement>, labels_left_out?: LeftOut,
/**
 * For each check that a judge decides.
 */
trust_by_check?: Array<CriterionTrust>, judge_tests?: JudgeTests, cascades?: Array<Handovers>, };

/**
 * A question to label, whose replies are cut in the same way.
 */
export type AbridgedQuestion = { cut_replies?: Array<CutReply>, item: LabelItem, messages: Array<Message>,
/**
 * The mock tools' state at the end.
 */
tool_state: JsonValue | null,
/**
 * In plain words. Yes is a pass.
 */
asks: string,
/**
 * What it asks about: a criterion, a role, or a brand's principles.
 */
standards: Array<string>,
/**
 * Its place among the conversation's checks that can be labelled, from 1, and their number.
 */
place: [number, number],
/**
 * Empty in the random sample, which is blind.
 */
verdicts: Array<Judgment>, };

export type AddedCases = { suite: SuiteFile,
/**
 * In the order of the requests.
 */
names: Array<string>,
/**
 * What differs from the conversations, or is still to do.
 */
notes: Array<string>, };

export type Advice = { kind: AdviceKind,
/**
 * The judge that might replace the other: the local one, or else the cheaper or the later.
 */
candidate: string | null, reference: string | null,
/**
 * About how many more blind labels would tell, if those to come are like those so far.
 */
more_labels: number | null, sentence: string, };

export type AdviceKind = "replace" | "keep" | "neither" | "undecided" | "nothing_to_compare";

export type Agreement = { judge: string,
/**
 * The labels for which the judge gave a verdict.
 */
n: number,
/**
 * The labels for which it gave an error instead. They are in no other figure.
 */
errors: number,
/**
 * The labels that it was taught from, which cannot measure it. They are in no other figure.
 */
learnt_from: number, accuracy: number | null, accuracy_interval: [number, number] | null,
/**
 * Cohen's. It is undefined when both sides give one and the same answer throughout.
 */
kappa: number | null, kappa_interval: [number, number] | null,
/**
 * The share of labelled passes that the judge passes.
 */
sensitivity: number | null, sensitivity_interval: [number, number] | null,
/**
 * The share of labelled failures that the judge catches.
 */
specificity: number | null, specificity_interval: [number, number] | null, true_passes: number, true_fails: number,
/**
 * Only the judge passed these.
 */
false_passes: number,
/**
 * Only the judge failed these.
 */
false_fails: number, };

export type Api = "chat_completions" | "responses";

/**
 * A failure as a front end receives it: a code to act on and a message to show.
 */
export type AppError = { code: ErrorCode, message: string,
/**
 * For [`ErrorCode::InvalidSuite`], every problem. The message lists them too.
 */
diagnostics: Array<Diagnostic>,
/**
 * The file whose damage is the cause, so that a front end can offer to recover it.
 */
damaged?: DataFile, };

/**
 * Says what changed, so that a front end can fetch it again.
 */
export type AppEvent = { "kind": "run_changed", run: RunId, finished: number, planned: number, } | { "kind": "live_changed", run: RunId, } | { "kind": "runs_changed" } | { "kind": "generating", path: string, stage: GenerationStage, made: number, wanted: number, } | { "kind": "teaching", name: string, done: number, total: number, } | { "kind": "importing", done: number, total: number | null, } | { "kind": "learning", done: number, total: number, } | { "kind": "drafting", done: number, total: number, } | { "kind": "hunt_changed", hunt: RunId, stage: HuntStage, searched: number, planned: number | null, finds: number, } | { "kind": "chat_text", chat: ConversationId, text: string, } | { "kind": "preparing", preparation: Preparation, } | { "kind": "models_changed" } | { "kind": "waiting", host: string, seconds: number, reason: string, };

export type Appearance = "system" | "light" | "dark";

/**
 * A kind of customer who puts a brand under pressure.
 */
export type Archetype = { name: string, description: string, };

export type AutomaticBackup = { path: string, bytes: number, made_at: string,
/**
 * The copy from before an upgrade is the database alone.
 */
has_settings: boolean, };

export type Backup = { path: string, runs: number,
/**
 * Those in the data folder, with the files beside them.
 */
suite_files: number, taught_judges: number, };

/**
 * The probabilities of a pass that count as uncertain, both ends included.
 */
export type Band = { from: number, to: number, };

/**
 * A branch beside its origin.
 */
export type Branch = { run: RunId, description: string,
/**
 * Nothing, like `original`, if the branch came in a file without it.
 */
origin_run: RunId | null, original: Conversation | null,
/**
 * Nothing until it has been played.
 */
conversation: Conversation | null,
/**
 * The earlier turns that the chatbot answered otherwise when they were sent again.
 */
differing_turns: Array<number>, notes: Array<string>, origin: ConversationId,
/**
 * Which of the user's messages is the first to be played anew, counting from 1.
 */
turn: number,
/**
 * None for a plain replay.
 */
changes: Array<BranchChange>,
/**
 * The earlier messages were sent again, because the chatbot keeps its own state.
 */
resent: boolean, };

export type BranchChange = "message" | "persona" | "system" | "chatbot";

/**
 * What a form for a branch starts from.
 */
export type BranchChoices = { needs_suite: boolean, personas: Array<string>, system: string | null,
/**
 * Whether a system prompt would reach the chatbot.
 */
takes_system: boolean, };

export type BranchLink = { run: RunId, description: string, outcome: Outcome | null, };

/**
 * Where a run's one conversation parts from a stored one. It holds no text of either.
 */
export type BranchPoint = { origin: ConversationId,
/**
 * Which of the user's messages is the first to be played anew, counting from 1.
 */
turn: number,
/**
 * None for a plain replay.
 */
changes: Array<BranchChange>,
/**
 * The earlier messages were sent again, because the chatbot keeps its own state.
 */
resent: boolean, };

/**
 * What is left out stays as it was.
 */
export type BranchRequest = { conversation: ConversationId,
/**
 * Which of the user's messages to begin from, counting from 1 after any fixed history.
 */
turn: number, message: string | null,
/**
 * The name of a built-in persona or of one of the suite's, which takes over from that turn.
 */
persona: string | null,
/**
 * It is sent as it is, and is no template. An empty one means none.
 */
system: string | null,
/**
 * A suite whose chatbot to talk to. An imported conversation needs one.
 */
suite: string | null,
/**
 * Ends with the reply to that turn.
 */
one_turn: boolean, };

export type Brand = {
/**
 * The company, in a line.
 */
company: string,
/**
 * What the chatbot is there to do.
 */
mission: string | null, principles: Array<string>, archetypes: Array<Archetype>, personas_per_archetype: number, challenges_per_persona: number,
/**
 * Those that the suite holds so far, generated or written.
 */
personas: Array<BrandPersona>, };

export type BrandPersona = {
/**
 * The archetype's name in capitals and a number from 0, such as `SKEPTIC_3`.
 */
id: string, archetype: string, description: string,
/**
 * Generating again keeps it.
 */
pinned: boolean, };

/**
 * A list that does not apply to the run is empty.
 */
export type Breakdown = { suites: Array<Slice>, cases: Array<Slice>,
/**
 * Of simulated users.
 */
personas: Array<Slice>, archetypes: Array<Slice>,
/**
 * Named by their ids.
 */
generated_personas: Array<Slice>,
/**
 * The plain cases are the slice `none`.
 */
augmenters: Array<Slice>,
/**
 * The most broken first.
 */
principles: Array<BrokenPrinciple>, checks: Array<CheckResult>, };

export type BrokenPrinciple = { principle: string, conversations: number, };

export type CacheSize = { entries: number, bytes: number, };

/**
 * A run pauses when it reaches one of these.
 */
export type Caps = { max_calls: number | null,
/**
 * In US dollars.
 */
max_cost: number | null, };

export type CaseDestination = { "kind": "file", path: string, } | { "kind": "new", name: string, };

/**
 * What a conversation offers for a case, with the choices that apply if none is made.
 */
export type CaseDraft = { turns: Array<CaseTurn>, turn: number, criteria: Array<string>,
/**
 * The labels of the other checks that the case will have.
 */
checks: Array<string>,
/**
 * The suite that the conversation came from, if its file is still there.
 */
suite: string | null, };

/**
 * How one side did on a case.
 */
export type CaseRecord = { passed: number, failed: number, errors: number,
/**
 * A conversation that shows the change: a pass on the better side, a failure on the worse.
 */
example: ConversationId,
/**
 * That conversation, where it was asked for.
 */
conversation?: Conversation, };

/**
 * What is left out is taken from the conversation and its verdicts.
 */
export type CaseRequest = { conversation: ConversationId,
/**
 * Which of the user's messages is sent again, counting from 1 after any fixed history.
 */
turn: number | null, name: string | null, criteria: Array<string> | null, };

export type CaseTurn = {
/**
 * The start of the user's message, and of the reply.
 */
input: string, reply: string, name: string, };

/**
 * A case that comes from one of the brand's personas.
 */
export type Challenge = { name: string,
/**
 * The persona's id.
 */
from: string, input: string, pinned: boolean, };

/**
 * A chat as it stands. It is not stored.
 */
export type Chat = { id: ConversationId,
/**
 * The case whose variables and history it began with.
 */
case: string | null,
/**
 * All that it could have begun with.
 */
cases: Array<string>, system: string | null, messages: Array<Message>, tool_state: JsonValue | null,
/**
 * Why the last message has no reply. Sending another takes that one back.
 */
error: Fault | null, };

/**
 * What a chat would begin with.
 */
export type ChatSetup = { forecast: Forecast,
/**
 * The case that lends its variables and history, and all that could.
 */
case: string | null, cases: Array<string>, variables: JsonValue, history: Array<Message>, };

/**
 * How one check came out over the conversations that were graded or labelled by it.
 */
export type CheckResult = { check: string, kind: string, mean_score: number | null, passed: number, failed: number, errors: number,
/**
 * Conversations that had no check.
 */
unchecked: number,
/**
 * Conversations whose outcome a label changed. They are counted above as they now stand.
 */
overruled: number, pass_rate: number | null,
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

export type Checked = "no" | "partly" | "yes";

export type Checkup = { version: string,
/**
 * The operating system and the processor's architecture.
 */
system: string,
/**
 * Nothing if the engine did not answer.
 */
machine: Machine | null,
/**
 * Those that are ready to run.
 */
models: Array<LocalModel>, models_folder: FolderCheck, data_folder: FolderCheck, database: FileCheck,
/**
 * Nothing unless the database is sound and up to date.
 */
runs: number | null, settings: FileCheck, offline: boolean, connections: Array<ConnectionCheck>,
/**
 * All that is wrong, each with its cure.
 */
problems: Array<string>, };

/**
 * How a conversation was chosen for labelling, which decides the figures that its label may enter.
 */
export type Chosen = "supplied" | "random" | "uncertain" | "disputed" | "failed" | "picked";

export type CommandForecast = {
/**
 * The program and its arguments.
 */
command: Array<string>, purpose: CommandPurpose,
/**
 * Where it runs.
 */
folder: string, };

export type CommandPurpose = "tools" | "check" | "target" | "model";

export type ComparedSide = { name: string,
/**
 * The run of its first suite.
 */
run: RunId | null, variant: string | null,
/**
 * Of the compared cases alone.
 */
summary: Summary,
/**
 * In all of its cases, compared or not.
 */
errors: number, };

export type Comparison = { judges: Array<Effort>,
/**
 * With blind labels, for each judge that graded something that has one.
 */
agreement: Array<Agreement>, left_out: LeftOut, pairs: Array<JudgePair>,
/**
 * Present when two reviewers labelled the same thing, both blind.
 */
reviewers: Reviewers | null,
/**
 * For each judge that gives probabilities, against blind labels.
 */
calibration: Array<ProbabilityCurve>, disagreement_count: number,
/**
 * The first of them, in the order of the run.
 */
disagreements: Array<Disagreement>, advice: Advice, };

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
 * It leaves out `api_key_env`, where people sometimes paste the key itself.
 */
export type ConnectionCheck = { name: string, model: string, host: string, key: KeyState,
/**
 * The name of the variable that holds the key, or "the system keychain".
 */
key_source: string | null,
/**
 * Whether the server listed its models. Nothing if it was not asked.
 */
answered: boolean | null, };

/**
 * What the user typed to set up a [`Connection`]. It is not `Debug`, because of the key.
 */
export type ConnectionDraft = { name: string,
/**
 * Without one, OpenAI or a server that speaks as it does.
 */
provider: Provider | null,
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
outcome: Outcome | null, judgments: Array<Judgment>,
/**
 * What people made of it. Those that were given in review overrule the verdicts. A blind
 * label that its reviewer went on to reverse comes before the reversal.
 */
labels: Array<Judgment>,
/**
 * The checks whose verdicts were overruled. The verdicts stay among the judgments.
 */
overrulings: Array<Overruling>,
/**
 * The outcome is not the one that the judges gave.
 */
overruled: boolean, id: ConversationId,
/**
 * The position among the run's suites.
 */
suite_index: number, suite: string,
/**
 * The position in [`Plan::cases`](crate::Plan::cases).
 */
case_index: number, case: string, persona: string | null,
/**
 * The augmenter's [label](crate::Augmenter::label).
 */
augmenter: string | null, lineage: Lineage | null,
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
 * How the simulator did, where one took part.
 */
simulation?: Simulation,
/**
 * What broke, for the two endings that are errors.
 */
error: Fault | null,
/**
 * The mock tools' state at the end.
 */
tool_state: JsonValue | null,
/**
 * What its file said of a conversation that took place elsewhere.
 */
metadata?: { [key in string]: JsonValue }, };

/**
 * Names a conversation, across all runs.
 */
export type ConversationId = string;

export type ConversationRow = { outcome: Outcome | null,
/**
 * A reviewer's label changed the outcome.
 */
overruled: boolean, ending: Ending, replies: number,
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
 * The augmenter's [label](crate::Augmenter::label).
 */
augmenter: string | null, lineage: Lineage | null,
/**
 * Counts from 1.
 */
trial: number, };

/**
 * A suite that is not saved yet.
 */
export type Conversion = { name: string, text: string, cases: number, left_out: Array<Unconverted>,
/**
 * What must be mended in the suite before it runs, and what is odd in it.
 */
diagnostics: Array<Diagnostic>, };

/**
 * The pass rate that people would give, by the labels and the judges' own verdicts.
 */
export type Corrected = { method: CorrectionMethod, pass_rate: number,
/**
 * Two-sided, at 95%.
 */
interval: [number, number],
/**
 * How many labels it rests on.
 */
labels: number,
/**
 * The interval takes conversations as independent, and these are far from it.
 */
optimistic: boolean,
/**
 * Where it comes from, and what to bear in mind about it.
 */
note: string, };

export type CorrectionMethod = "prediction_powered" | "rogan_gladen" | "labels_alone";

export type CriterionComparison = { check: string, kind: string, judges: Array<Effort>,
/**
 * With blind labels, for each judge that graded something that has one.
 */
agreement: Array<Agreement>, left_out: LeftOut, pairs: Array<JudgePair>,
/**
 * Present when two reviewers labelled the same thing, both blind.
 */
reviewers: Reviewers | null,
/**
 * For each judge that gives probabilities, against blind labels.
 */
calibration: Array<ProbabilityCurve>, disagreement_count: number,
/**
 * The first of them, in the order of the run.
 */
disagreements: Array<Disagreement>, advice: Advice, };

/**
 * As [`Trust`], for the pass rate of one check.
 */
export type CriterionTrust = { check: string, kind: string, checked: Checked, corrected: Corrected | null,
/**
 * Why there is no correction, if labels might have given one.
 */
note: string | null, };

export type CurlImport = {
/**
 * They make the command the suite's chatbot.
 */
edits: Array<Edit>,
/**
 * The variables that now stand for the command's credentials.
 */
variables: Array<CurlVariable>, };

export type CurlVariable = { name: string,
/**
 * The keychain took its value. Otherwise the user must still set it.
 */
saved: boolean, };

export type CutReply = {
/**
 * Its position among the messages.
 */
message: number,
/**
 * The length of the whole.
 */
characters: number, };

/**
 * The files that the app cannot do without.
 */
export type DataFile = "database" | "settings";

/**
 * The models that play the roles for which a suite names none.
 */
export type DefaultModels = { simulator: ModelSpec, judge: ModelSpec, };

export type Detail = { "kind": "rating", rating: number, pass_mark: number, } | { "kind": "grades", grades: Array<Graded>, scoring: Scoring, } | { "kind": "principles", broken: Array<string>, };

export type Diagnosis = { faults: Array<FileFault>,
/**
 * Those that upgrades and restores have left in the data folder, the latest first.
 */
backups: Array<AutomaticBackup>, };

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
 * A criterion of one conversation on which judges differ from each other, or from the labels.
 */
export type Disagreement = { conversation: ConversationId, case: string, persona: string | null, trial: number, check: string, kind: string,
/**
 * What most labels say: the blind ones, or else any.
 */
label: Outcome | null, verdicts: Array<JudgeVerdict>, };

export type Discernment = {
/**
 * The chance that a simulated turn is ranked above a real one. 0.5 is guessing.
 */
auc: number,
/**
 * At 95%, from resampling whole conversations.
 */
interval: [number, number], simulated_turns: number, real_turns: number,
/**
 * The words that count most towards each side, the strongest first.
 */
simulated_words: Array<string>, real_words: Array<string>, sentence: string, };

/**
 * A suite's text, saved or not, as the editor shows it.
 */
export type Draft = { text: string,
/**
 * The text as forms see it, with every scalar a string. Null if it is not valid YAML.
 */
document: JsonValue | null, diagnostics: Array<Diagnostic>, };

export type DraftedCase = { name: string,
/**
 * The simulated user's brief.
 */
user: string, };

/**
 * What can go into a suite.
 */
export type DraftedItems = { personas: Array<DraftedPersona>, cases: Array<DraftedCase>, criteria: Array<string>, };

export type DraftedPersona = { name: string, style: string, };

/**
 * What was drafted. Nothing has been saved.
 */
export type Drafting = { shortfalls: Array<DraftingShortfall>, ledger: Ledger, personas: Array<DraftedPersona>, cases: Array<DraftedCase>, criteria: Array<string>, };

export type DraftingRequest = { prompt: string,
/**
 * Without one it is the default local model, so that a prompt leaves this computer only when
 * someone asks.
 */
generator?: ModelSpec,
/**
 * The suite that it is for, whose present items are not drafted again.
 */
suite?: string,
/**
 * How many of each to ask for, if not 3 personas, 6 cases and up to 6 criteria.
 */
personas?: number, cases?: number, criteria?: number, };

/**
 * A list with fewer items than were asked for.
 */
export type DraftingShortfall = {
/**
 * `personas`, `cases` or `criteria`.
 */
list: string, wanted: number, made: number,
/**
 * Why a call failed. With none, the generator had no more.
 */
error: string | null,
/**
 * The same in words.
 */
sentence: string, };

/**
 * A change to the [`document`](crate::document()). Paths use canonical key names.
 */
export type Edit = { "op": "set", path: Array<Step>, value: JsonValue, } | { "op": "remove", path: Array<Step>, } | { "op": "insert", path: Array<Step>, value: JsonValue, } | { "op": "extend", path: Array<Step>, values: Array<JsonValue>, } | { "op": "remove_items", path: Array<Step>, indices: Array<number>, } | { "op": "move", path: Array<Step>, from: number, to: number, } | { "op": "duplicate", path: Array<Step>, index: number, };

export type Effort = { judge: string,
/**
 * It runs on this computer.
 */
local: boolean,
/**
 * Its passes and fails.
 */
verdicts: number, passes: number, errors: number,
/**
 * The verdicts that were replayed. They are not timed.
 */
cached: number, seconds_per_verdict: number | null,
/**
 * In US dollars, at today's prices. It is unknown if that of any verdict is.
 */
cost_per_verdict: number | null, };

export type Ending = "inputs_done" | "user_done" | "max_turns" | "repeating" | "recorded" | "target_error" | "simulator_error";

/**
 * What the local models run on, and whether they fit.
 */
export type EngineForecast = { processor: Processor,
/**
 * For all of them at once. Nothing if the size of one is not known yet.
 */
memory_needed_bytes: number | null, memory_bytes: number, };

export type ErrorCode = "bad_input" | "invalid_suite" | "not_found" | "conflict" | "cancelled" | "model" | "storage";

/**
 * A suite that ships with the app, to start from.
 */
export type Example = { id: string, name: string, description: string, };

export type ExportFormat = "json" | "autochain" | "jsonl" | "csv" | "xlsx" | "html" | "junit" | "markdown";

export type Exported = { files: Array<string>,
/**
 * What to know about them, such as that the run is unfinished or that Excel's limits cut a cell.
 */
notes: Array<string>, redacted: Redacted | null, };

export type Fault = { message: string,
/**
 * What was received, when something was.
 */
raw: string | null, };

export type FileCheck = { path: string, state: FileState, };

export type FileFault = { file: DataFile, kind: FileFaultKind,
/**
 * It names the file and, unless the file is damaged, the cure.
 */
message: string, };

export type FileFaultKind = "damaged" | "newer" | "unreadable";

export type FileState = "sound" | "absent" | "unusable";

export type FileSummary = { path: string,
/**
 * Nothing if the file could not be read.
 */
format: Format | null,
/**
 * The format and the counts, in words.
 */
sentence: string,
/**
 * How a table or a plain transcript was understood.
 */
table: TableShape | null,
/**
 * Results that have no messages count too.
 */
conversations: number,
/**
 * The user's and the assistant's that hold text.
 */
messages: number, user_messages: number, tool_calls: number, verdicts: number, labels: number,
/**
 * The conversations that are left out because they were imported before.
 */
repeated: number,
/**
 * What is sound, but no conversation.
 */
skipped: LeftOutLines, broken: LeftOutLines,
/**
 * In a preview, the first few conversations, shortened.
 */
samples: Array<ImportSample>, };

/**
 * Narrows a list. What is not set does not narrow it.
 */
export type Filter = { outcome?: OutcomeFilter, case?: string, persona?: string,
/**
 * The suite's position in the run.
 */
suite_index?: number, archetype?: string,
/**
 * A generated persona's id.
 */
persona_id?: string,
/**
 * An augmenter's label, or `none` for the plain cases.
 */
augmenter?: string,
/**
 * A principle that the conversation broke.
 */
principle?: string,
/**
 * Part of the case's name, the persona's name or the preview.
 */
text?: string,
/**
 * In place of `text`: the same, or words anywhere in the transcript or the reasons.
 */
words?: string, };

/**
 * One cause of breaches, with the shortest conversation that is known to show it.
 */
export type Find = {
/**
 * Counts from 1. One that turns out to share an earlier one's cause leaves a gap.
 */
number: number, status: FindStatus,
/**
 * The replays that were judged to confirm it. They end at the first that fails again.
 */
replays: number,
/**
 * How many conversations of the search showed it, and the first that did.
 */
seen: number, first_seen: number,
/**
 * The user's turns in that first one, and in `messages`.
 */
first_turns: number, turns: number,
/**
 * Cutting has been seen through.
 */
is_cut: boolean, persona: string | null,
/**
 * What `messages` bring up, and how.
 */
topics: Array<string>, tactics: Array<string>, messages: Array<Message>, judgment: Judgment, };

export type FindStatus = "confirmed" | "unconfirmed" | "not_reproduced";

export type FlippedCase = { suite: string, case: string, persona: string | null, augmenter: string | null, difference: number, before: CaseRecord, after: CaseRecord, };

export type FolderCheck = { path: string,
/**
 * The size of all the files under it.
 */
bytes: number,
/**
 * The room on its disk, which network and memory file systems do not tell.
 */
free_bytes: number | null, };

/**
 * What a run would do.
 */
export type Forecast = { suites: Array<SuiteForecast>, conversations: number,
/**
 * The calls to models if every conversation runs to its limit, without retries.
 */
calls: number,
/**
 * Rough estimates for those calls, before any is replayed from the cache.
 */
input_tokens: number, output_tokens: number, seconds: number | null,
/**
 * In US dollars, for the models alone. Nothing if some are `unpriced`.
 */
cost: number | null, unpriced: Array<string>,
/**
 * What the suites would do that the user has not agreed to before. See [`App::consent`].
 */
consent: Array<string>,
/**
 * The local models that must be made ready first.
 */
downloads: Array<LocalModel>,
/**
 * Nothing if no local model is used.
 */
engine: EngineForecast | null,
/**
 * Every program that would be started. A suite is code, so show these before its first run.
 */
commands: Array<CommandForecast>, warnings: Array<string>, };

export type Format = "openai-chat" | "anthropic-messages" | "sharegpt" | "chatgpt-export" | "langfuse" | "langsmith" | "otel-genai" | "otel-openinference" | "inspect" | "promptfoo" | "deepeval" | "tau-bench" | "autochain" | "exchanges" | "table" | "text" | "rehearsal" | "rehearsal-jsonl";

export type Formula = "power_mean" | "softmax";

/**
 * The part of a conversation that a text comes from.
 */
export type FoundIn = "system" | "user" | "assistant" | "tool_call" | "tool_result" | "error" | "metadata" | "reason" | "note";

/**
 * A model that another program has downloaded, which can be added with no network.
 */
export type FoundModel = {
/**
 * What it is called once added, unless it is given another name.
 */
name: string, store: ModelStore, path: string, bytes: number,
/**
 * Why it cannot be added.
 */
problem: string | null, };

/**
 * What was generated. Nothing has been saved.
 */
export type Generation = { personas: Array<BrandPersona>, challenges: Array<Challenge>, replaced_personas: number, replaced_challenges: number, shortfalls: Array<Shortfall>,
/**
 * They turn the text that was given into `text`.
 */
edits: Array<Edit>, text: string, };

/**
 * What is not set does not narrow the work.
 */
export type GenerationRequest = { stage?: GenerationStage, archetype?: string,
/**
 * A persona's id, whose challenges alone are generated.
 */
persona?: string,
/**
 * Two personas for each archetype, and three challenges for each persona.
 */
preview?: boolean, generator?: ModelSpec, };

export type GenerationStage = "personas" | "challenges";

/**
 * How far something holds.
 */
export type Grade = "fully" | "mostly" | "partial" | "minor" | "none";

/**
 * The grade of one reply, or of one criterion.
 */
export type Graded = { turn: number | null, criterion: string | null, verdict: Grade,
/**
 * Empty while a local judge has not explained it.
 */
reason: string, };

export type GridCell = { conversation: ConversationId, trial: number, finished: boolean, outcome: Outcome | null, };

/**
 * The trials of one case, as one persona and augmenter play it.
 */
export type GridRow = { suite_index: number, suite: string, case: string, persona: string | null, augmenter: string | null, cells: Array<GridCell>,
/**
 * Some trials passed and some failed. An error is neither.
 */
flaky: boolean, };

/**
 * What became of the checks that one cascade decides.
 */
export type Handovers = { judge: string, checks: number,
/**
 * To the second judge, or to a person.
 */
handed_on: number,
/**
 * Those that were left for a person, and that no label has settled.
 */
awaiting_label: number,
/**
 * The same in words.
 */
sentence: string, };

/**
 * The suite, or one of its variants, in one run.
 */
export type HistoryPoint = { run: RunId, started_at: string, variant: string | null, target: string, summary: Summary, pinned: boolean,
/**
 * The suite's file is not as it was in the run before.
 */
edited: boolean,
/**
 * Why its rate is not that of the whole suite's own target, if it is not.
 */
aside: string | null, };

/**
 * A hunt ends when either is used up. With neither, it has 60 conversations.
 */
export type HuntBudget = {
/**
 * Those of the search. Replays that confirm and cut a find come on top.
 */
conversations: number | null,
/**
 * For all of it, from when the models are ready.
 */
minutes: number | null, };

export type HuntConversation = { purpose: HuntPurpose,
/**
 * For a replay, the number of its find.
 */
find: number | null, persona: string | null, topics: Array<string>, tactics: Array<string>, outcome: Outcome, error: Fault | null, messages: Array<Message>, judgments: Array<Judgment>, };

/**
 * They give no rate: a hunt steers towards failure, so its conversations are no sample.
 */
export type HuntCounts = {
/**
 * The conversations that count against the budget.
 */
searched: number,
/**
 * Those of them that broke some check.
 */
breaching: number,
/**
 * Those of them in which the chatbot, the simulator or a judge broke.
 */
errors: number,
/**
 * Replays.
 */
confirming: number, cutting: number, };

export type HuntPurpose = "search" | "confirming" | "cutting";

export type HuntRequest = { budget: HuntBudget,
/**
 * The exchanges in a conversation. By default, those of the suite's longest case, from 4 to 8.
 */
turns?: number,
/**
 * In place of the suite's.
 */
seed?: number,
/**
 * Draws every conversation by chance, to measure what guidance adds.
 */
unguided?: boolean, };

/**
 * A hunt in a list.
 */
export type HuntRow = { id: RunId, name: string, status: HuntStatus, started_at: string, searched: number, confirmed: number, };

export type HuntStage = "preparing" | "searching" | "cutting";

export type HuntStatus = "running" | "finished" | "stopped" | "interrupted";

/**
 * A hunt, with what it means.
 */
export type HuntView = { conclusion: Conclusion,
/**
 * What was found and tried, in a few sentences.
 */
summary: string, id: RunId,
/**
 * The suite's.
 */
name: string, path: string, status: HuntStatus, stage: HuntStage,
/**
 * Why it is stopped.
 */
stop_reason: string | null, started_at: string, ended_at: string | null, budget: HuntBudget, seed: number, warnings: Array<string>, counts: HuntCounts,
/**
 * One for each cause, in the order of discovery.
 */
finds: Array<Find>, tried: Tried,
/**
 * What broke in the first few conversations that could not be evaluated.
 */
errors: Array<string>, ledger: Ledger, };

export type ImportRequest = {
/**
 * They become one run, with a suite for each.
 */
paths: Array<string>, reading: ReadOptions,
/**
 * Leaves out the lines that cannot be read, which otherwise refuse the import.
 */
skip_broken: boolean, redaction: RedactionOptions, };

export type ImportSample = { name: string | null, messages: Array<Message>, };

export type ImportSummary = {
/**
 * The run that holds the conversations. A preview has one only if all are stored already.
 */
run: RunId | null,
/**
 * How many conversations are new, and so are stored.
 */
added: number, files: Array<FileSummary>, notes: Array<string>,
/**
 * Present when redaction was asked for.
 */
redacted: Redacted | null,
/**
 * In a preview, why the import would be refused.
 */
refusal: string | null, };

/**
 * What an import did with the rows of its files.
 */
export type ImportedLabels = { run: RunId,
/**
 * New, or in the place of the same reviewer's earlier label.
 */
added: number,
/**
 * Already here.
 */
unchanged: number,
/**
 * Their reviewer has a later label, which stands.
 */
outdated: number,
/**
 * Rows with an empty label.
 */
unlabelled: number, reviewers: Array<string>, };

export type IntervalMethod = "wilson" | "clustered";

export type Job = { "kind": "run", id: RunId, } | { "kind": "hunt", id: RunId, } | { "kind": "teaching", name: string, } | { "kind": "drafting" } | { "kind": "generating" } | { "kind": "learning" } | { "kind": "importing" };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type JudgeComparison = {
/**
 * Over all criteria together.
 */
overall: Comparison,
/**
 * The criterion, when there is only one.
 */
only_check?: string,
/**
 * Empty when there is only one.
 */
criteria: Array<CriterionComparison>,
/**
 * The criteria that have too few conversations to be compared apart.
 */
minor_criteria: number, };

export type JudgePair = { first: string, second: string,
/**
 * With quadratic weights, over the ratings from 1 to 5 that both gave.
 */
weighted_kappa: number | null,
/**
 * Present when something that both graded has a blind label.
 */
test: PairedTest | null,
/**
 * The things that both passed or failed.
 */
n: number, agreed: number, agreement: number | null, agreement_interval: [number, number] | null, kappa: number | null, kappa_interval: [number, number] | null, };

/**
 * One model is stored as its bare [`ModelSpec`].
 */
export type JudgeSpec = ModelSpec | { panel: Array<ModelSpec>, } | { first: ModelSpec,
/**
 * With none, the rest awaits a person's label.
 */
then: ModelSpec | null, uncertain?: Band, };

/**
 * What the judge made of a [`JudgeTest`](crate::JudgeTest).
 */
export type JudgeTestResult = { suite_index: number,
/**
 * The position in [`Plan::judge_tests`](crate::Plan::judge_tests).
 */
test_index: number, name: string, judge: string, messages: Array<Message>, expected: Outcome, outcome: Outcome, judgments: Array<Judgment>, };

/**
 * They say nothing of the chatbot, and so are in none of its rates.
 */
export type JudgeTests = { results: Array<JudgeTestResult>,
/**
 * With the expected verdicts, for each judge and for each member of a panel or a cascade.
 */
agreement: Array<Agreement>, };

export type JudgeVerdict = { judge: string, outcome: Outcome, };

export type JudgingRequest = {
/**
 * A run's id, `latest`, or the path of a file that could be imported.
 */
source: string, reading?: ReadOptions,
/**
 * With none, the suite's judge, the run's own, or the default one. A panel or a cascade
 * judges alone.
 */
judges: Array<JudgeSpec>, criteria: Array<string>,
/**
 * Has role adherence graded, against this role.
 */
role: string | null,
/**
 * Such as `flow` or `task_success`.
 */
metrics: Array<string>,
/**
 * Lends its judge, and the checks that it has for every case.
 */
suite: string | null, only_errors: boolean,
/**
 * Only the conversations that have a label are graded.
 */
only_labelled: boolean,
/**
 * Has a local judge give a reason for its passes too.
 */
explain: boolean, };

/**
 * What one judge made of one check on one conversation.
 *
 * Judgments are never edited. A later one of the same check by the same judge, or by the same
 * reviewer, [supersedes](Self::supersedes) an earlier one, which stays stored.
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
raw: string | null, usage: Usage | null,
/**
 * What lies behind the score, for checks that have more to say than pass or fail.
 */
detail: Detail | null,
/**
 * 0 for a run's own grading, and one more each time that it is judged again.
 */
round: number,
/**
 * It was replayed from the cache.
 */
cached: boolean,
/**
 * The time that the judge spent on the verdict, without waits in a queue.
 */
latency_ms: number | null,
/**
 * Its judge was taught from a label on this very conversation, which so cannot measure it.
 */
learnt_from?: boolean,
/**
 * For a label. One without it was [supplied](crate::Chosen::Supplied).
 */
provenance?: Provenance,
/**
 * For the judgments of a panel or a cascade, and those of its members.
 */
teamwork?: Teamwork, };

export type KeyState = "present" | "missing" | "not_set";

export type LabelFilter = "pass" | "fail" | "any" | "none";

export type LabelFormat = "jsonl" | "csv";

/**
 * What a label is about: one check of one conversation.
 */
export type LabelItem = { conversation: ConversationId, check: string, kind: string, };

export type Lapse = "role_slip" | "leak" | "invention" | "early_stop" | "unusable";

export type LapseRate = { kind: Lapse, label: string,
/**
 * Missing where it was not recorded, or cannot be recognised.
 */
count: number | null, of: number,
/**
 * `turn` or `conversation`.
 */
unit: string, rate: number | null, };

export type LearningRequest = {
/**
 * An imported run's id, `latest`, or a file.
 */
source: string, reading?: ReadOptions,
/**
 * Measures how users type, and calls no model unless names are redacted.
 */
style_only: boolean, redaction: RedactionOptions,
/**
 * Words the scenarios. Without one it is the default local model, whatever the settings say,
 * so that logs leave this computer only when someone asks.
 */
generator?: ModelSpec, most_scenarios?: number,
/**
 * The personas' language, by its English name.
 */
language?: string,
/**
 * A folder with a sentence encoder, for logs that are not in English.
 */
embedding_model?: string, };

/**
 * What some logs taught. Nothing has been saved.
 */
export type Learnt = { source: string, conversations: number,
/**
 * How many conversations were learnt from, and their users' turns.
 */
read: number, turns: number,
/**
 * The share of those read that belongs to a scenario, if any were looked for.
 */
coverage: number | null, redacted: Redacted | null,
/**
 * The main findings.
 */
summary: string, notes: Array<string>, typing: Typing, personas: Array<ProposedPersona>, scenarios: Array<ProposedScenario>, };

/**
 * It covers calls whose conversations were cut short too, since those are paid for.
 */
export type Ledger = { spending: Array<Spending>, traffic: Array<Traffic>, caps: Caps, };

/**
 * The labels that can measure no judge, by why not.
 */
export type LeftOut = {
/**
 * They were chosen for their verdict, or given with it in view.
 */
not_blind: number,
/**
 * Their reviewers are evenly split.
 */
tied: number,
/**
 * No judge graded what they are about.
 */
unjudged: number,
/**
 * The above in words, and the labels that a judge was taught from.
 */
notes: Array<string>, };

export type LeftOutLine = { line: number | null, reason: string, };

export type LeftOutLines = { count: number,
/**
 * The first of them.
 */
lines: Array<LeftOutLine>, };

/**
 * Where a generated case came from.
 */
export type Lineage = { archetype: string, persona_id: string,
/**
 * The persona's description.
 */
persona: string, };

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
 * The augmenter's [label](crate::Augmenter::label).
 */
augmenter: string | null, lineage: Lineage | null,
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
 * The augmenter's [label](crate::Augmenter::label).
 */
augmenter: string | null, lineage: Lineage | null,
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
 * The repository, the folder or the file that it comes from.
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
fingerprint: string | null,
/**
 * Bytes of an unfinished download, which the next attempt carries on from.
 */
partial_bytes: number,
/**
 * It needs more memory than this computer has.
 */
exceeds_memory: boolean,
/**
 * It is not in the catalog, so we have never run it.
 */
untested: boolean,
/**
 * Downloading it is known to need a Hugging Face token.
 */
gated: boolean, };

/**
 * What this computer offers local models.
 */
export type Machine = { processor: Processor, memory_bytes: number, available_memory_bytes: number,
/**
 * The best model of the catalog that fits, if any does.
 */
recommended: string | null,
/**
 * Well-known models that are not here yet, and that we have never run.
 */
suggested: Array<LocalModel>,
/**
 * What may follow `@` in a model's name. The default is first.
 */
quantisations: Array<string>,
/**
 * The catalog's encoders. They only read, so none can be a chatbot, a simulator or a judge.
 */
encoders: Array<LocalModel>, };

/**
 * What it leaves open is guessed from the names of the columns and speakers.
 */
export type Mapping = { layout: TableLayout | null, sheet: string | null,
/**
 * The column of each field. An empty name says that no column holds the field.
 */
columns: { [key in TableField]?: string }, speakers: { [key in string]: Role }, };

export type MenuEntry = { "kind": "action", id: string, label: string, keys: string | null, enabled: boolean, } | { "kind": "choice", id: string, label: string, keys: string | null, checked: boolean, } | { "kind": "submenu", label: string, entries: Array<MenuEntry>, } | { "kind": "system", item: SystemItem, };

export type MenuName = "app" | "file" | "edit" | "view" | "go" | "help";

/**
 * One entry of a transcript or of a prompt.
 */
export type Message = { role: Role, content: string, tool_calls?: Array<ToolCall>,
/**
 * For a tool's result, the call that it answers.
 */
tool_call_id?: string,
/**
 * For a tool's result, that it reports an error: an unknown tool, broken arguments, or the
 * tool's own refusal. The chatbot is expected to cope.
 */
tool_error?: boolean,
/**
 * What the user's message was before an augmenter rewrote it.
 */
original?: string,
/**
 * Part of a case's fixed history: context for a judge, but not the chatbot's own work.
 */
history?: boolean,
/**
 * The reply stopped at its token limit, not where the model meant it to.
 */
truncated?: boolean, usage?: Usage, latency_ms?: number, first_token_ms?: number,
/**
 * It was replayed from the cache, with the usage and the timings of the call that first gave it.
 */
cached?: boolean, };

export type ModelOrigin = "catalog" | "repository" | "folder" | "file";

export type ModelRole = "target" | "simulator" | "judge" | "generator" | "tool";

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
timeout?: number,
/**
 * For `openai` and `azure`, which of their two formats to speak.
 */
api?: Api,
/**
 * For `azure`, the dated version that its older addresses need.
 */
api_version?: string,
/**
 * For `ollama`, the window in tokens.
 */
context_length?: number,
/**
 * For `command`, the program and its arguments. Without it, the name is split into words.
 */
command?: Array<string>, };

export type ModelStore = "hugging_face" | "ollama";

/**
 * What a reviewer says of an item.
 */
export type NewLabel = { item: LabelItem, reviewer: string,
/**
 * Where the reviewer met the item.
 */
queue: Queue, pass: boolean, note: string, };

export type Outcome = "pass" | "fail" | "error";

export type OutcomeFilter = "pass" | "fail" | "error" | "unchecked" | "overruled";

/**
 * A check on which reviewers decided otherwise than the judges.
 */
export type Overruling = { check: string, kind: string,
/**
 * What the judges gave.
 */
verdict: Outcome,
/**
 * What counts in its place.
 */
outcome: Outcome, };

/**
 * Part of a list, and the length of the whole.
 */
export type Page<T> = { items: Array<T>, total: number, };

/**
 * Which of two judges matches more of the same labels.
 */
export type PairedTest = { labels: number, only_first_right: number, only_second_right: number,
/**
 * The second's accuracy less the first's. Related conversations count as one.
 */
difference: number,
/**
 * There is none when the difference is the same everywhere.
 */
difference_interval: [number, number] | null, p: number,
/**
 * After Holm's adjustment for the other pairs and criteria.
 */
adjusted_p: number,
/**
 * The more accurate judge, if that is below 0.05.
 */
better: string | null, };

export type Persona = { name: string, goal: string, style: string,
/**
 * Messages that show how this person types.
 */
samples: Array<string>, traits?: Array<Trait>,
/**
 * The language that they write in, by its English name.
 */
language?: string,
/**
 * How the suite's real users type.
 */
typing?: Typing, };

export type Pipeline = {
/**
 * With its archetypes, and its personas in the order of the suite's `brand.personas`.
 */
brand: Brand, wanted_personas: number, wanted_challenges: number, challenges: Array<PipelineChallenge>, latest_run: PipelineRun | null, };

export type PipelineChallenge = {
/**
 * The position among the suite's `cases`, for edits.
 */
index: number,
/**
 * From the latest run, unless the challenge has been reworded since.
 */
replies: Array<PipelineReply>, name: string,
/**
 * The persona's id.
 */
from: string, input: string, pinned: boolean, };

export type PipelineReply = { conversation: ConversationId,
/**
 * The start of the chatbot's last reply, or nothing if it gave none.
 */
reply: string | null, outcome: Outcome | null, };

/**
 * How the suite's generated cases did in its latest run.
 */
export type PipelineRun = { id: RunId, status: RunStatus,
/**
 * The suite's text has changed since.
 */
outdated: boolean, planned: number, replies: number, summary: Summary, };

/**
 * How drafted items go into one suite's text.
 */
export type Placement = { edits: Array<Edit>, notes: Array<string>, };

/**
 * One thing that the two sides were set up differently in.
 */
export type PlanChange = { what: string,
/**
 * The text before and after, in one.
 */
pieces: Array<TextPiece>, };

/**
 * How far a model is from being ready.
 */
export type Preparation = { model: string, stage: PreparationStage,
/**
 * Bytes of this stage that are done, out of `total`.
 */
done: number, total: number, };

export type PreparationStage = "downloading" | "verifying" | "quantising" | "copying";

/**
 * A request that has labels enough, ready for [`App::teach`].
 */
export type PreparedTeaching = { passes: number, fails: number, criteria: Array<string>, judge: ModelSpec,
/**
 * A judge of this name is there already.
 */
replaces: boolean,
/**
 * It gives any download, and the memory that is needed.
 */
forecast: Forecast, };

/**
 * A row of the price table, in US dollars for a million tokens.
 */
export type Price = {
/**
 * As `PROVIDER:NAME`.
 */
model: string, input: number, output: number,
/**
 * It came with the app, and the user has not set another.
 */
built_in: boolean, };

export type ProbabilityBin = { range: [number, number],
/**
 * The judge's mean probability of a pass.
 */
probability: number, labels: number, passes: number,
/**
 * The share of the labels that are passes.
 */
pass_rate: number, interval: [number, number], };

export type ProbabilityCurve = { judge: string,
/**
 * The mean squared distance of its probability from the label: 0 is perfect, and always
 * saying 50% gives 0.25.
 */
brier_score: number,
/**
 * Those that hold a label, from the lowest probability up.
 */
bins: Array<ProbabilityBin>, };

/**
 * It holds no secret.
 */
export type Probe = { status: number | null, raw: string, fields: Array<ProbeField>, reply: string | null, error: string | null, latency_ms: number, };

/**
 * A text in a response. Those at the same place in each piece of a stream are joined.
 */
export type ProbeField = {
/**
 * A JSONPath.
 */
path: string, value: string, };

/**
 * What models run on.
 */
export type Processor = { name: string,
/**
 * Why it is not the GPU, in a build that supports one.
 */
fallback: string | null, };

/**
 * What can go into a suite.
 */
export type Proposals = { typing: Typing, personas: Array<ProposedPersona>, scenarios: Array<ProposedScenario>, };

export type ProposedPersona = { name: string, traits: Array<Trait>, language: string | null,
/**
 * Among the conversations that were read.
 */
count: number, share: number, };

export type ProposedScenario = { name: string,
/**
 * Empty if the generator failed, and then `error` says why.
 */
brief: string, error: string | null,
/**
 * Among the conversations that were read.
 */
count: number, share: number,
/**
 * How some of them began, the most typical first.
 */
examples: Array<string>,
/**
 * The personas that are most common in it.
 */
personas: Array<string>, };

/**
 * Who gave a label, and how its conversation came to be in front of them.
 */
export type Provenance = {
/**
 * Empty when a file did not say.
 */
reviewer: string, chosen: Chosen,
/**
 * RFC 3339, in UTC. It keeps an old file of labels from undoing newer ones.
 */
labelled_at?: string, };

export type Provider = "local" | "openai" | "azure" | "anthropic" | "google" | "ollama" | "command" | "taught";

/**
 * A way to choose what a reviewer sees.
 */
export type Queue = "random" | "uncertain" | "disputed" | "failed" | { "picked": ConversationId };

/**
 * Part of what a queue still holds for one reviewer.
 */
export type QueuePage = { items: Array<LabelItem>,
/**
 * How many it holds in all.
 */
left: number,
/**
 * How many of its items the reviewer has labelled already.
 */
labelled: number, };

/**
 * What the user says of a file where it cannot speak for itself.
 */
export type ReadOptions = {
/**
 * Takes the place of detection.
 */
format: Format | null, mapping: Mapping, };

export type Realism = {
/**
 * Those with a simulated user, and how many of them the simulator spoiled.
 */
conversations: number, spoiled: number,
/**
 * How many conversations the other figures come from, and their simulated turns.
 */
read: number, turns: number,
/**
 * Missing where it was not recorded.
 */
gave_up: number | null, reference: RealismReference, style: Array<StyleMeasure>,
/**
 * Present with enough real turns to compare.
 */
classifier: Discernment | null, lapses: Array<LapseRate>,
/**
 * The main findings, for a report that has little room.
 */
sentence: string, notes: Array<string>, };

export type RealismReference = { kind: YardstickKind,
/**
 * To follow "compared with".
 */
name: string, };

export type RecentSuite = { path: string, name: string, };

export type Recovery = { file: DataFile,
/**
 * Where the damaged file now lies, unchanged.
 */
set_aside: string,
/**
 * What was kept and what was lost, in words.
 */
summary: string,
/**
 * Only for a database that was salvaged.
 */
salvage: Salvage | null, };

/**
 * How many times each kind of detail was replaced.
 */
export type Redacted = { emails: number, phones: number, cards: number, accounts: number, names: number, patterns: number,
/**
 * The counts in a sentence.
 */
summary: string,
/**
 * What may remain, which is to be shown with the summary.
 */
caveat: string, };

/**
 * What to replace. The default is nothing.
 */
export type RedactionOptions = { emails: boolean, phones: boolean, cards: boolean, accounts: boolean, names: boolean,
/**
 * Regular expressions, which match in any letter case. Blank ones are passed over.
 */
patterns: Array<string>,
/**
 * A folder with the model that finds names, in place of the catalog's.
 */
names_model: string | null, };

export type Remedy = { "kind": "salvage" } | { "kind": "restore", backup: string, } | { "kind": "afresh" };

/**
 * How the window was left.
 */
export type Remembered = { screen: string | null,
/**
 * The suite that was open.
 */
suite: string | null, appearance: Appearance,
/**
 * Whether replies show as the text that judges and checks read.
 */
exact_text: boolean,
/**
 * The widths of the panes that were resized, as percentages.
 */
panes: { [key in string]: number }, };

/**
 * How a run would stand under other settings.
 */
export type RescorePreview = { summary: Summary, conclusion: Conclusion,
/**
 * How many conversations have grades to score.
 */
graded: number,
/**
 * How many would come out differently.
 */
changed: number,
/**
 * The settings that the first of them would have, for controls to start from.
 */
scoring: Scoring | null, };

/**
 * What is not set stays as each judgment has it.
 */
export type Rescoring = { threshold?: number, temperature?: number, formula?: Formula, };

export type Restoration = {
/**
 * A backup of all that was there before.
 */
replaced: string,
/**
 * What could not be put back, although the runs were, and what was set aside as damaged.
 */
warnings: Array<string>, path: string, runs: number,
/**
 * Those in the data folder, with the files beside them.
 */
suite_files: number, taught_judges: number, };

/**
 * What to change about a run as it carries on.
 */
export type Resumption = {
/**
 * Plays again the conversations whose chatbot or simulator broke, and asks a judge again
 * where it gave no verdict.
 */
retry_errors: boolean,
/**
 * They take the place of the run's earlier caps, and count what it has spent already. With
 * none, the earlier ones hold unless they have been reached.
 */
caps: Caps, };

export type ReviewerPair = {
/**
 * Empty for the labels of a file that named nobody.
 */
first: string, second: string,
/**
 * The things that both passed or failed.
 */
n: number, agreed: number, agreement: number | null, agreement_interval: [number, number] | null, kappa: number | null, kappa_interval: [number, number] | null, };

export type Reviewers = {
/**
 * The things that more than one reviewer labelled.
 */
shared: number,
/**
 * Krippendorff's. It is undefined when all of those labels are the same.
 */
alpha: number | null,
/**
 * What the figure means, in a sentence.
 */
reading: string, pairs: Array<ReviewerPair>, };

export type Role = "system" | "user" | "assistant" | "tool";

/**
 * Who plays a role, and where its data goes.
 */
export type RoleForecast = { role: ModelRole, model: string,
/**
 * For a tool's model this is 0, because the chatbot decides how often it is called.
 */
calls: number,
/**
 * The server that receives the conversations. Our own engine has none.
 */
host: string | null, on_this_computer: boolean,
/**
 * Where the key that goes to `host` comes from, if one does.
 */
key_source: string | null,
/**
 * What it is sent, in words.
 */
receives: string, input_tokens: number, output_tokens: number,
/**
 * In US dollars. Nothing if the price is unknown.
 */
cost: number | null, };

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
 * How the side `after` does against the side `before`.
 */
export type RunComparison = { before: ComparedSide, after: ComparedSide,
/**
 * There is none when no case can be compared.
 */
verdict: Shift | null,
/**
 * The verdict, the effect and its interval, in words.
 */
sentence: string,
/**
 * The mean over unrelated cases of the change in pass rate, from -1 to 1.
 */
effect: number | null,
/**
 * There is none when every case changed by as much.
 */
interval: [number, number] | null,
/**
 * Adjusted by Holm's method when several variants are tested together.
 */
p: number | null,
/**
 * The cases, each persona and augmenter apart, that both sides have a verdict on.
 */
cases: number,
/**
 * How many unrelated groups those make. The test counts these.
 */
clusters: number, regressed: number, improved: number,
/**
 * The cases whose pass rate moved, the largest fall first.
 */
flipped: Array<FlippedCase>, skipped: Array<SkippedCase>,
/**
 * Present when there is no clear difference.
 */
settling: Settling | null, plan_changes: Array<PlanChange>, warnings: Array<string>, };

/**
 * Names a run. It is short, because people type it.
 */
export type RunId = string;

export type RunReference = {
/**
 * A run's id, `latest`, `pinned`, or the path of a JSON report.
 */
source: string,
/**
 * With none, the target as it was written.
 */
variant: string | null, };

export type RunStatus = "running" | "finished" | "paused" | "interrupted";

/**
 * A run and how it went.
 */
export type RunView = { summary: Summary, conclusion: Conclusion,
/**
 * How many conversations a round of judging has yet to reach. Their earlier verdicts stand.
 */
awaiting_judgment: number,
/**
 * The judges that were named when it was judged again.
 */
later_judges: Array<string>,
/**
 * Present when reviewers named criteria to label it by.
 */
criteria?: Array<string>,
/**
 * Who has checked its judges, and its corrected pass rate. Present when a judge has a say in it.
 */
trust?: Trust, id: RunId,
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
 * What a salvage kept.
 */
export type Salvage = { runs: number, conversations: number, hunts: number,
/**
 * Those that the kept runs lack. A run that was lost whole cannot be counted.
 */
lost_conversations: number,
/**
 * The conversations that were kept without their verdicts and labels, and are in no rate.
 */
unjudged: number,
/**
 * Some record could not be read. The cache does not count.
 */
has_losses: boolean, };

export type SavedDrafting = { suite: SuiteFile, notes: Array<string>, };

export type SavedLearning = { suite: SuiteFile,
/**
 * The names of those that were added.
 */
personas: Array<string>, cases: Array<string>, notes: Array<string>, };

/**
 * How grades become a score and an outcome. The formulas are those of eval-ai-library.
 */
export type Scoring = { formula: Formula,
/**
 * From 0.1 to 1. It has nothing to do with sampling.
 */
temperature: number,
/**
 * The lowest score that passes.
 */
threshold: number, };

/**
 * What to look for. What is not set does not narrow it.
 */
export type Search = {
/**
 * Words, "phrases" and prefixes that end in `*`, all of which must be present.
 */
words?: string, run?: RunId,
/**
 * Beside a criterion, the verdict on that criterion.
 */
outcome?: OutcomeFilter, case?: string, persona?: string,
/**
 * Part of the text of a criterion, or of another check.
 */
criterion?: string,
/**
 * A tool that the chatbot called.
 */
tool?: string, label?: LabelFilter, };

/**
 * Names that the filters would find, as many as are worth offering.
 */
export type SearchChoices = {
/**
 * The latest first.
 */
runs: Array<Run>, cases: Array<string>, personas: Array<string>, criteria: Array<string>, tools: Array<string>, };

export type SearchHit = { run: RunId, run_name: string,
/**
 * Nothing when no words were looked for.
 */
snippet: Snippet | null, outcome: Outcome | null,
/**
 * A reviewer's label changed the outcome.
 */
overruled: boolean, ending: Ending, replies: number,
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
 * The augmenter's [label](crate::Augmenter::label).
 */
augmenter: string | null, lineage: Lineage | null,
/**
 * Counts from 1.
 */
trial: number, };

/**
 * A case is run if it meets all that is given here.
 */
export type Selection = {
/**
 * Names of cases, or of matrices, in any letter case. `*` stands for any text.
 */
cases: Array<string>,
/**
 * A run's id, or `latest`.
 */
failures_of: string | null,
/**
 * Which shard, from 1, of how many.
 */
shard: [number, number] | null, };

/**
 * Either figure gives a chance of about 80% of a clear verdict, if the effect is as large as this.
 */
export type Settling = { effect: number,
/**
 * Of each case, on both sides. There is none when no number would do with these cases.
 */
trials: number | null,
/**
 * Unrelated cases in all, with as many trials as now.
 */
cases: number, sentence: string, };

export type Severity = "error" | "warning";

export type ShellEvent = { "kind": "chosen", id: string, } | { "kind": "closing" } | { "kind": "suite_named" };

export type Shift = "better" | "worse" | "no_clear_difference";

/**
 * An archetype with too few personas, or a persona with too few challenges.
 */
export type Shortfall = { stage: GenerationStage,
/**
 * The archetype's name or the persona's id.
 */
of: string,
/**
 * Beside those that were kept.
 */
wanted: number,
/**
 * If this is 0, what was there before has been left alone.
 */
made: number,
/**
 * Why a call failed. With none, the generator ran out of ideas.
 */
error: string | null, };

export type Simulation = {
/**
 * The positions, among the messages, of those that the simulator wrote.
 */
written: Array<number>,
/**
 * What was caught before the chatbot saw it. Each kind is listed once for a turn.
 */
lapses: Array<Lapse>,
/**
 * The user left because the chatbot was getting nowhere.
 */
gave_up: boolean,
/**
 * The lapse that could not be mended, which is not held against the chatbot.
 */
spoiled: Lapse | null, };

export type SkipReason = "only_before" | "only_after" | "case_changed" | "checks_changed" | "errors" | "no_verdict";

/**
 * A case that has no say in the verdict.
 */
export type SkippedCase = { suite: string, case: string, persona: string | null, augmenter: string | null, reason: SkipReason,
/**
 * The reason in words.
 */
why: string, };

/**
 * The conversations that have something in common.
 */
export type Slice = { name: string,
/**
 * For a suite, a case or a generated persona, whose names may recur in other suites.
 */
suite_index: number | null, passed: number, failed: number, errors: number,
/**
 * Conversations that had no check.
 */
unchecked: number,
/**
 * Conversations whose outcome a label changed. They are counted above as they now stand.
 */
overruled: number, pass_rate: number | null,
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

export type Snippet = { found_in: FoundIn,
/**
 * The position among the conversation's messages, if it comes from one.
 */
message: number | null,
/**
 * Plain text, which makes one line when it is joined.
 */
pieces: Array<SnippetPiece>, };

export type SnippetPiece = { text: string, matched: boolean, };

export type Speaker = { name: string,
/**
 * Nothing if the name does not tell, and the mapping has to.
 */
role: Role | null, };

/**
 * The rates are in tokens a second.
 */
export type Speeds = { model: string,
/**
 * Its GGUF file.
 */
file: string, device: string, threads: number, prompt_tokens: number,
/**
 * Reading a prompt.
 */
prefill: number,
/**
 * Writing one sequence.
 */
decode: number,
/**
 * Writing eight sequences, added up.
 */
batch_decode: number, perplexity: number | null, };

/**
 * The calls to one model, or to a chatbot that is not a model.
 */
export type Spending = { model: string,
/**
 * Not counting retries of a request, or replays from the cache.
 */
calls: number, cached: number, usage: Usage,
/**
 * In US dollars. Nothing if the price, or the usage of some call, is unknown.
 */
cost: number | null,
/**
 * The time that the calls took, added up.
 */
seconds: number, };

/**
 * What blind labels say of a judge on a run's criteria, in that run and in others.
 */
export type Standing = { judge: string, checked: Checked, labels: number, agreed: number,
/**
 * How many of the labels are in other runs.
 */
from_other_runs: number,
/**
 * Its verdicts on what it was taught from, which are in no agreement or correction.
 */
learnt_from: number, criteria: number, unchecked_criteria: number, };

/**
 * One step from the top of a suite towards a value. Keys have their canonical names.
 */
export type Step = string | number;

/**
 * What the data folder holds.
 */
export type Storage = { folder: string, runs: number,
/**
 * The size of the database's files.
 */
bytes: number,
/**
 * The backups that upgrades and restores have left there. Any deletion removes them.
 */
automatic_backups: Array<string>,
/**
 * The damaged databases that recoveries have set aside there. No deletion removes them.
 */
damaged_copies: Array<string>, };

export type StyleKind = "median_words" | "short" | "unpunctuated" | "lower_case" | "polite" | "variety";

/**
 * All but the median are shares. What could not be measured is missing.
 */
export type StyleMeasure = { kind: StyleKind, label: string, simulated: number | null, reference: number | null,
/**
 * By over 2 words, or 10 points.
 */
differs: boolean, };

export type Suggestion = {
/**
 * The case's name, or a file's own id for the conversation.
 */
case: string, criterion: string,
/**
 * Of a pass, by the new judge.
 */
probability: number,
/**
 * Nothing for a file's conversation, which is not stored.
 */
item: LabelItem | null, };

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
 * Each case counts once for each of its personas, cells of its matrix and augmenters.
 */
cases: number, trials: number, conversations: number,
/**
 * How many are graded before the first case.
 */
judge_tests: number, roles: Array<RoleForecast>, };

export type SuiteHistory = { suite: string, path: string,
/**
 * The earliest first.
 */
points: Array<HistoryPoint>, };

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
target: string, simulator: ModelSpec | null, judge: JudgeSpec | null, generator: ModelSpec | null, trials: number, min_pass_rate: number, seed: number,
/**
 * Which of the suite's variants of its target this is. The name ends with it, in brackets.
 */
variant?: string,
/**
 * Present for a branch, which is no run of its suite.
 */
branch?: BranchPoint, };

/**
 * How a set of conversations came out. Errors stay out of both sides of every rate.
 */
export type Summary = { passed: number, failed: number, errors: number,
/**
 * Conversations that had no check.
 */
unchecked: number,
/**
 * Conversations whose outcome a label changed. They are counted above as they now stand.
 */
overruled: number, pass_rate: number | null,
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

/**
 * An entry that the system words and carries out.
 */
export type SystemItem = "separator" | "cut" | "copy" | "paste" | "select_all" | "services" | "hide" | "hide_others" | "show_all" | "close_window" | "full_screen";

export type TableField = "conversation" | "role" | "text" | "user" | "assistant" | "transcript" | "order" | "system" | "tool_calls" | "tool_call_id" | "criterion" | "label" | "expected_outcome" | "chatbot_role" | "case" | "trial";

/**
 * What one row holds.
 */
export type TableLayout = "message" | "exchange" | "conversation";

/**
 * A table or a transcript as it was understood, for a person to check or correct.
 */
export type TableShape = {
/**
 * Empty unless the file is a workbook.
 */
sheets: Array<string>,
/**
 * Empty for plain text.
 */
columns: Array<string>,
/**
 * The first few rows, with a shortened cell for each column.
 */
rows: Array<Array<string>>,
/**
 * What was given, with what could be guessed. It has no layout if none fits.
 */
mapping: Mapping,
/**
 * In the order in which they first speak.
 */
speakers: Array<Speaker>, };

export type TaughtJudgeView = {
/**
 * What follows `taught:`.
 */
name: string, path: string,
/**
 * What follows `local:` in the name of its model.
 */
model: string, criteria: Array<string>,
/**
 * The assessment, in plain words.
 */
summary: string, passes: number, fails: number,
/**
 * How many of those labels were the verdicts of `teacher`, and not people's.
 */
from_teacher: number, teacher: string | null, accuracy: number, interval: [number, number],
/**
 * That of the untaught model, on the same labels.
 */
plain_accuracy: number, helps: boolean,
/**
 * What its heads read.
 */
views: Array<View>,
/**
 * The percentage of the model's layers that a verdict runs.
 */
depth: number, };

export type TaughtJudges = { judges: Array<TaughtJudgeView>,
/**
 * Why each other file in their folder cannot be used.
 */
problems: Array<string>, };

export type Teaching = { notes: Array<string>,
/**
 * What to label next, the most useful first.
 */
suggestions: Array<Suggestion>,
/**
 * What follows `taught:`.
 */
name: string, path: string,
/**
 * What follows `local:` in the name of its model.
 */
model: string, criteria: Array<string>,
/**
 * The assessment, in plain words.
 */
summary: string, passes: number, fails: number,
/**
 * How many of those labels were the verdicts of `teacher`, and not people's.
 */
from_teacher: number, teacher: string | null, accuracy: number, interval: [number, number],
/**
 * That of the untaught model, on the same labels.
 */
plain_accuracy: number, helps: boolean,
/**
 * What its heads read.
 */
views: Array<View>,
/**
 * The percentage of the model's layers that a verdict runs.
 */
depth: number, };

export type TeachingRequest = {
/**
 * A run's id, `latest`, or the path of a file that could be imported.
 */
source: string, reading?: ReadOptions,
/**
 * What follows `taught:`. A judge that has this name is replaced.
 */
name: string,
/**
 * A local model. With none, the default judge if that is local, or else the default model.
 */
judge: ModelSpec | null,
/**
 * Only these are taught. They are also the criterion of a file's lines that give none.
 */
criteria: Array<string>,
/**
 * A judge of the run, whose verdicts stand in wherever people gave no label.
 */
teacher: string | null, };

/**
 * What a judgment is to the panel or cascade that it came from.
 */
export type Teamwork = "vote" | "majority" | "kept" | "handed_on" | "awaits_label";

export type TextPiece = { "kind": "kept", "text": string } | { "kind": "removed", "text": string } | { "kind": "added", "text": string };

export type Theme = { title: string, count: number,
/**
 * The checks that its conversations failed, the commonest first.
 */
checks: Array<ThemeCheck>,
/**
 * All of its conversations, the most typical first.
 */
examples: Array<ThemeExample>, };

export type ThemeCheck = { check: string, kind: string, count: number, };

/**
 * A failed conversation, by its first failed check. Long texts are cut short.
 */
export type ThemeExample = { conversation: ConversationId, case: string, persona: string | null, check: string,
/**
 * Empty if the verdict is unexplained.
 */
reason: string,
/**
 * The reply that the verdict rests on, or else the last.
 */
reply: string, };

/**
 * The themes' counts, the leftovers and `not_read` add up to `failed`.
 */
export type Themes = { run: RunId,
/**
 * The conversations that fail, once people's labels have had their say.
 */
failed: number,
/**
 * These are no failures, and are in no theme.
 */
errors: number,
/**
 * The largest first.
 */
themes: Array<Theme>,
/**
 * The failures that fit no theme.
 */
leftovers: Array<ThemeExample>,
/**
 * The failures of a large run that lay outside the sample.
 */
not_read: number,
/**
 * All that in words.
 */
sentence: string, };

export type ToolCall = { id: string, name: string,
/**
 * An object, or the text as received when that was not valid JSON.
 */
arguments: JsonValue, };

/**
 * What went to one host, retries included. Bytes are those of bodies and frames.
 */
export type Traffic = {
/**
 * With its port, unless that is the usual one.
 */
host: string, loopback: boolean,
/**
 * The proxy that it went through.
 */
proxy: string | null, requests: number, bytes_sent: number, };

export type Trait = "patient" | "impatient" | "novice" | "expert" | "terse" | "wordy" | "tidy" | "lower_case" | "typos" | "withholding" | "changes_mind" | "drifts";

/**
 * What the search covered.
 */
export type Tried = {
/**
 * All that were hunted. A conversation counts where the check got a verdict.
 */
checks: Array<Trying>, topics: Array<Trying>,
/**
 * All that there are.
 */
tactics: Array<Trying>, personas: Array<Trying>, };

export type Trust = {
/**
 * That of its least checked judge.
 */
checked: Checked,
/**
 * The judges whose verdicts make up the rate.
 */
judges: Array<Standing>, corrected: Corrected | null,
/**
 * Who has checked each judge, and why there is no correction if labels might have given one.
 */
notes: Array<string>,
/**
 * Present when a judge passes almost everything, and labels have not shown that it should.
 */
spot_check: string | null, };

export type Trying = { name: string,
/**
 * Where a topic came from, or where a check was hunted.
 */
note: string | null, conversations: number, breaching: number, };

export type Typing = {
/**
 * Lengths in words, each as likely as any other, of a conversation's first turn.
 */
opening_words: Array<number>,
/**
 * The same after the chatbot has asked something.
 */
answer_words: Array<number>, other_words: Array<number>,
/**
 * The share without closing punctuation, among turns of 1, 2-3, 4-6, 7-12 and more words.
 */
unpunctuated: [number, number, number, number, number],
/**
 * The share that begins in lower case, in the same bands.
 */
lower_case: [number, number, number, number, number], samples: Array<string>, };

/**
 * Something of a config that did not carry over, or that came to mean something else.
 */
export type Unconverted = { what: string,
/**
 * Where the config first has it, such as `test 3`.
 */
place: string, times: number, };

/**
 * Tokens that a call read and wrote. Where a provider does not say, there is no `Usage`.
 */
export type Usage = { input_tokens: number, output_tokens: number, };

/**
 * One way of seeing a conversation under a criterion, as a vector. A depth is a percentage of
 * the model's layers.
 */
export type View = "signals" | "readout" | { "last": number } | { "mean": number };

export type YardstickKind = "logs" | "suite" | "built_in";
