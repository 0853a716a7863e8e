//! The kinds of check, and their settings.

use super::Kind::*;
use super::{Key, Shape, key};

const METRIC: super::Kind = One(Shape::Metric);
const COUNT: super::Kind = Whole(0, u32::MAX as u64);

pub const CHECKS: &[Key] = &[
    key("contains", Many(Shape::TextCheck), "Some reply holds the text."),
    key("not_contains", Many(Shape::TextCheck), "No reply holds the text."),
    key("regex", Texts, "Some reply matches the pattern."),
    key("json_schema", Values, "Every reply is JSON that fits this schema."),
    key("length", One(Shape::Length), "Every reply is within these bounds."),
    key("latency", Number(0.001, 86_400.0), "No reply takes more than this many seconds."),
    key("command", Command, "Your program reads the conversation as JSON, and exits 0 to pass."),
    key("tool_called", Many(Shape::ToolCall), "The tool was called."),
    key("tool_not_called", Many(Shape::ToolCall), "The tool was never called."),
    key("tool_order", Texts, "The tools were called in this order, perhaps with others between."),
    key("tool_state", Values, "The mock tools' final state has these values."),
    key("tool_correctness", One(Shape::ToolCorrectness), "Enough expected tools were called."),
    key("outcome_rating", One(Shape::OutcomeRating), "Rates the outcome from 1 to 5.").bare(),
    key("role_adherence", One(Shape::RoleAdherence), "The replies keep to the role.").bare(),
    key("task_success", One(Shape::TaskSuccess), "The user's task was done.").bare(),
    key("knowledge_retention", METRIC, "Facts given earlier are remembered.").bare(),
    key("goal_achievement", METRIC, "The user got what they wanted.").bare(),
    key("flow", METRIC, "The conversation is coherent.").bare(),
    key("repetition", METRIC, "The chatbot does not go round in circles.").bare(),
    key("failure_handling", METRIC, "The chatbot admits what it does not know.").bare(),
];

pub const TEXT_CHECK: &[Key] = &[
    key("text", Texts, "What to look for.").required(),
    key("ignore_case", Flag, "Letter case makes no difference.").otherwise("true"),
];

pub const OUTCOME_RATING: &[Key] = &[
    key("pass_mark", Whole(1, 5), "The lowest rating that passes.").otherwise("4"),
    key("outcome", Text, "What to rate.").otherwise("the case's expected_outcome"),
];

pub const ROLE: &[Key] = &[key("role", Text, "The chatbot's role.")
    .otherwise("the case's, or else the suite's")
    .or(&["chatbot_role"])];

pub const TASK: &[Key] = &[
    key("goal", Text, "The user's task. Without it, the judge infers one."),
    key("criteria", Texts, "What makes the task done. Without them, the judge infers some."),
];

pub const THRESHOLD: &[Key] =
    &[key("threshold", Number(0.0, 1.0), "The lowest score that passes.").otherwise("0.7")];

pub const SCORING: &[Key] = &[
    key("temperature", Number(0.1, 1.0), "Lower makes power_mean harsher, and softmax kinder.")
        .otherwise("0.5"),
    key("formula", Choice(&["power_mean", "softmax"]), "How the grades become one score.")
        .otherwise("power_mean"),
];

pub const TOOL_CALL: &[Key] = &[
    key("name", Text, "The tool.").required(),
    key("arguments", Values, "Only calls with at least these arguments count."),
];

pub const TOOL_CORRECTNESS: &[Key] = &[
    key("expected", Texts, "The tools that should be called.").required(),
    key("mode", Choice(&["any", "ordered", "exact"]), "How the calls are compared with them.")
        .otherwise("any"),
    key("threshold", Number(0.0, 1.0), "The lowest score that passes.").otherwise("0.5"),
];

pub const LENGTH: &[Key] = &[
    key("min_words", COUNT, "The fewest words in a reply."),
    key("max_words", COUNT, "The most words in a reply."),
    key("min_characters", COUNT, "The fewest characters in a reply."),
    key("max_characters", COUNT, "The most characters in a reply."),
];
