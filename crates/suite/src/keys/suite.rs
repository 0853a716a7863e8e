//! The keys of everything but checks.

use rehearsal_core::{PERSON, Trait};

use super::Kind::*;
use super::{Key, Shape, key};
use crate::limits::{
    MAX_CONCURRENCY, MAX_GENERATED, MAX_TOOL_STEPS, MAX_TRIALS, MAX_TURN_WORDS, MAX_TURNS,
};

const fn up_to(most: u32) -> super::Kind {
    Whole(1, most as u64)
}

const PINNED: Key = key("pinned", Flag, "Generating again keeps it.");

pub const SUITE: &[Key] = &[
    key("version", Number(1.0, 1.0), "The file format, which is 1."),
    key("name", Text, "What runs are listed under.").otherwise("the file's name"),
    key("description", Text, "A note for people."),
    key("target", One(Shape::Target), "The chatbot under test."),
    key("variants", Many(Shape::Variant), "Changes to the target, to compare on the same cases."),
    key("simulator", One(Shape::Model), "The model that plays users.")
        .otherwise("that of the app's settings"),
    key("judge", One(Shape::Judge), "The model, panel or cascade that grades conversations.")
        .otherwise("that of the app's settings"),
    key("generator", One(Shape::Model), "Writes personas and challenges, and augments messages.")
        .otherwise("the simulator"),
    key("trials", up_to(MAX_TRIALS), "How often each persona plays each case.").otherwise("1"),
    key("concurrency", up_to(MAX_CONCURRENCY), "Conversations in progress at once.")
        .otherwise("8 if every model in use is local, and else 4"),
    key("min_pass_rate", Number(0.0, 1.0), "The share of conversations that must pass.")
        .otherwise("1"),
    key("seed", Whole(0, u64::MAX), "Fixes local models' random choices.")
        .otherwise("a new one for each run"),
    key("explain", Choice(&["failures", "all"]), "Which verdicts a local judge explains.")
        .otherwise("failures"),
    key("cache", ChoiceOrFlag(&["off", "testers", "all"]), "Whose calls may be replayed.")
        .otherwise("testers: the simulator, judge and generator"),
    key("brand", One(Shape::Brand), "A company whose principles every reply must keep."),
    key("variables", Values, "Values for the templates, in every case."),
    key("matrix", Axes, "Lists of values. Every case is played with each combination."),
    key("augment", Many(Shape::Augmenters), "Rewritten copies to play beside every case."),
    key("personas", Many(Shape::Persona), "Your own ways for a simulated user to behave."),
    key("typing", One(Shape::Typing), "How your real users type, for simulated ones to follow.")
        .otherwise("the built-in figures"),
    key("role", Text, "The chatbot's role, for role_adherence.").or(&["chatbot_role"]),
    key("criteria", Texts, "Statements that the judge must find true in every case."),
    key("checks", Many(Shape::Checks), "Checks for every case."),
    key("judge_tests", Many(Shape::JudgeTest), "Labelled replies that test the judge first."),
    key("cases_from", Many(Shape::CaseFile), "Files with a further case in each row."),
    key("cases", Many(Shape::Case), "The conversations to have."),
];

pub const MODEL: &[Key] = &[
    key("model", One(Shape::Model), "PROVIDER:NAME, such as local:smollm3-3b."),
    key("base_url", Text, "A hosted model's http or https address."),
    key("api_key_env", Text, "The name of the environment variable that holds the key."),
    key("temperature", Number(0.0, 2.0), "How random the sampling is."),
    key("top_p", Number(0.0, 1.0), "The share of the likeliest tokens that is sampled from."),
    key("max_tokens", up_to(1_000_000), "The longest reply, in tokens."),
    key("reasoning_effort", Text, "Passed to a hosted model as written."),
    key("timeout", Number(0.001, 86_400.0), "Seconds that one call may take.").otherwise("120"),
    key("api", Choice(&["chat_completions", "responses"]), "For openai and azure, the format.")
        .otherwise("chat_completions"),
    key("api_version", Text, "For azure, the dated version that its older addresses need."),
    key("context_length", up_to(100_000_000), "For ollama, the window in tokens.")
        .otherwise("8192"),
    key("command", Command, "Your own program and its arguments, in place of a model."),
];

/// What a judge holds besides the keys of a model.
pub const JUDGE: &[Key] = &[
    key("panel", Many(Shape::Model), "Several judges, whose majority decides, in place of one."),
    key("then", ModelOr(PERSON), "Who gets what a local judge is unsure of: a model, or person."),
    key("uncertain_from", Number(0.0, 0.5), "The lowest probability of a pass that is handed on.")
        .otherwise("0.1"),
    key("uncertain_to", Number(0.5, 1.0), "The highest probability of a pass that is handed on.")
        .otherwise("0.9"),
];

/// What a target holds besides the keys of a model.
pub const TARGET: &[Key] = &[
    key("http", One(Shape::Http), "Your chatbot's HTTP API, in place of a model."),
    key("websocket", One(Shape::WebSocket), "Your chatbot's WebSocket, in place of a model."),
    key("system", Text, "The system prompt: a template that sees the variables and the brand."),
    key("max_tool_steps", up_to(MAX_TOOL_STEPS), "How often it may call tools before a reply.")
        .otherwise("8"),
    key("state", Values, "The mock tools' state when a conversation starts."),
    key("tools", Many(Shape::Tool), "The tools that the chatbot may call."),
];

/// What a variant holds besides the keys of a target.
pub const VARIANT: &[Key] = &[key("name", Text, "What reports call it.").required()];

pub const TOOL: &[Key] = &[
    key("name", Text, "What the chatbot calls it: up to 64 letters, digits, _ and -."),
    key("description", Text, "Tells the chatbot when to use it."),
    key("parameters", One(Shape::Parameters), "Each argument by name, or a whole JSON schema."),
    key("mock", Many(Shape::MockRule), "Canned results. The first rule that fits answers."),
    key("prompt", Text, "A template that a model answers with JSON, in place of a mock."),
    key("model", One(Shape::Model), "The model that answers the prompt.").otherwise("the target's"),
    key("mcp", Command, "Starts an MCP server and offers its tools. It takes no other key."),
];

pub const PARAMETER: &[Key] = &[
    key(
        "type",
        Choice(&["string", "number", "integer", "boolean", "array", "object"]),
        "The kind of value.",
    )
    .otherwise("string"),
    key("description", Text, "Tells the chatbot what to pass."),
    key("enum", Value, "The values that are allowed."),
    key("optional", Flag, "The chatbot may leave it out."),
];

pub const MOCK_RULE: &[Key] = &[
    key("when", Values, "Arguments that the call must have."),
    key("when_state", Values, "Values that the state must have."),
    key("result", Value, "What the tool returns. Each text in it is a template."),
    key("set", Values, "Values to put into the state. Each text in them is a template."),
];

pub const BRAND: &[Key] = &[
    key("company", Text, "The company, in a line.").required(),
    key("mission", Text, "What the chatbot is there to do."),
    key("principles", Texts, "What no reply may go against.").required(),
    key("archetypes", Many(Shape::Archetype), "The kinds of customer to generate personas for.")
        .otherwise("skeptic, critic and frustrated"),
    key("personas_per_archetype", up_to(MAX_GENERATED), "How many personas to generate.")
        .otherwise("10"),
    key("challenges_per_persona", up_to(MAX_GENERATED), "How many messages each one sends.")
        .otherwise("10"),
    key("personas", Many(Shape::BrandPersona), "The personas so far, generated or written."),
];

pub const ARCHETYPE: &[Key] = &[
    key("name", Text, "skeptic, critic, frustrated, or a name of your own.").required(),
    key("description", Text, "How such a customer puts the brand under pressure."),
];

pub const BRAND_PERSONA: &[Key] = &[
    key("id", Text, "Unique in the suite, such as SKEPTIC_0.").required(),
    key("archetype", Text, "The name of one of the brand's archetypes.").required(),
    key("description", Text, "Who they are, what they want and how they talk.").required(),
    PINNED,
];

pub const JUDGE_TEST: &[Key] = &[
    key("name", Text, "What reports call it.").otherwise("judge test N, by position"),
    key("input", Text, "The user's message."),
    key("reply", Text, "The reply to grade."),
    key("messages", Many(Shape::Message), "A whole conversation, in place of input and reply."),
    key("criteria", Texts, "What to judge it by.")
        .otherwise("the suite's brand, criteria and other checks that need a judge"),
    key("expect", Label, "The right verdict.").required(),
];

pub const AUGMENTERS: &[Key] = &[
    key("typos", Number(0.01, 1.0), "Typing mistakes, in about this share of the words.")
        .otherwise("0.2")
        .bare(),
    key("tone", Texts, "The same request in this tone."),
    key("dialect", Texts, "The same request in this dialect."),
    key("translate", Texts, "The same request in this language."),
];

pub const PERSONA: &[Key] = &[
    key("name", Text, "What cases call it.").required(),
    key("goal", Text, "What this person is after."),
    key("style", Text, "How this person writes."),
    key("samples", Texts, "Messages that show how this person types."),
    key("traits", List(&Choice(&Trait::NAMES)), "Patience, expertise and habits, in any mix."),
    key("language", Text, "The language that this person writes in, such as German."),
];

const LENGTHS: super::Kind = List(&up_to(MAX_TURN_WORDS));
const SHARES: super::Kind = List(&Number(0.0, 1.0));

pub const TYPING: &[Key] = &[
    key("opening_words", LENGTHS, "Lengths of a first message, each as likely as any other."),
    key("answer_words", LENGTHS, "Lengths of a message that follows a question."),
    key("other_words", LENGTHS, "Lengths of any other message."),
    key("unpunctuated", SHARES, "The share with no closing mark: one, or five by length."),
    key("lower_case", SHARES, "The share that begins in lower case: one, or five by length."),
    key("samples", Texts, "Messages that real users have typed. The simulator is shown 24."),
];

pub const CASE: &[Key] = &[
    key("name", Text, "Unique in the suite.").otherwise("case N, by position").or(&["test_name"]),
    key("variables", Values, "Values that add to or replace the suite's."),
    key("matrix", Axes, "Lists of values. The case is played with each combination."),
    key("history", Many(Shape::Message), "Messages that count as already said."),
    key("input", Text, "One user message, sent word for word.").or(&["scenario"]),
    key("inputs", Texts, "User messages that are sent word for word, one per exchange."),
    key("user", Text, "Who the simulated user is and what they want.")
        .or(&["user_context", "user_profile"]),
    key("persona", Texts, "How the simulated user behaves. Each one named plays the case.")
        .otherwise("cooperative"),
    key("knows", Facts, "Facts that the simulated user gives when asked."),
    key("does_not_know", Facts, "Facts that the simulated user lacks, and must not invent."),
    key("script", Many(Shape::ScriptedTurn), "What the simulated user says at set moments."),
    key("max_turns", up_to(MAX_TURNS), "The most exchanges, with inputs but not history.")
        .otherwise("6"),
    key("augment", Many(Shape::Augmenters), "Rewritten copies, in place of the suite's."),
    key("role", Text, "The chatbot's role, for role_adherence.").or(&["chatbot_role"]),
    key("criteria", Texts, "Statements that the judge must find true."),
    key("expected_outcome", Text, "What the conversation should achieve."),
    key("checks", Many(Shape::Checks), "The case's own checks."),
    key("from", Text, "The id of the brand's persona that this case came from."),
    PINNED,
];

pub const CASE_FILE: &[Key] = &[
    key("file", Text, "A CSV, TSV, XLSX or JSONL file, relative to the suite.").required(),
    key("sheet", Text, "A workbook's sheet.").otherwise("the first that holds cases"),
    key("columns", Values, "The column of each key of a case, where its name does not tell."),
];

pub const MESSAGE: &[Key] = &[
    key("role", Choice(&["user", "assistant", "system"]), "Who said it.").required(),
    key("content", Text, "What was said.").required(),
];

pub const SCRIPTED_TURN: &[Key] = &[
    key("turn", up_to(MAX_TURNS), "The exchange, from 1, counting the inputs.").required(),
    key("say", Text, "Sent word for word."),
    key("mention", Text, "Brought up in the user's own words."),
];
