use std::fmt::Display;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::Scoring;

/// One thing that must hold for a conversation to pass.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Check {
    /// A statement that a judge must find true.
    Criterion { text: String },
    /// What the conversation should achieve. It is judged like a criterion.
    ExpectedOutcome { text: String },
    /// A judge rates from 1 to 5 how far the outcome was reached.
    OutcomeRating { outcome: String, pass_mark: u8 },
    /// A judge finds no principle broken.
    Brand { company: String, principles: Vec<String> },
    /// A judge grades how well each reply keeps to the role.
    RoleAdherence { role: String, scoring: Scoring },
    /// A judge grades each criterion of the user's task. What is not given, it infers.
    TaskSuccess { goal: Option<String>, criteria: Vec<String>, scoring: Scoring },
    /// A judge grades the conversation as a whole.
    Metric { metric: Metric, threshold: f64 },

    /// Some reply holds the text.
    Contains { text: String, ignore_case: bool },
    /// No reply holds the text.
    NotContains { text: String, ignore_case: bool },
    /// Some reply matches the pattern.
    Regex { pattern: String },
    /// Every reply is JSON that fits the schema.
    JsonSchema { schema: Value },
    /// Every reply is within these bounds.
    Length { words: Bounds, characters: Bounds },
    /// No reply took longer, its tool calls included.
    Latency { max_seconds: f64 },
    /// The user's program reads the conversation as JSON, and exits 0 for a pass or 1 for a fail.
    Command { command: Vec<String> },

    /// The tool was called, with at least these arguments.
    ToolCalled { name: String, arguments: Map<String, Value> },
    /// The tool was never called with at least these arguments.
    ToolNotCalled { name: String, arguments: Map<String, Value> },
    /// The tools were called in this order, perhaps with others between.
    ToolOrder { names: Vec<String> },
    /// The mock tools' final state has at least these values.
    ToolState { state: Map<String, Value> },
    /// Enough of the expected tools were called.
    ToolCorrectness { expected: Vec<String>, mode: ToolMatch, threshold: f64 },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    KnowledgeRetention,
    GoalAchievement,
    Flow,
    Repetition,
    FailureHandling,
}

impl Metric {
    pub const ALL: [Self; 5] = [
        Self::KnowledgeRetention,
        Self::GoalAchievement,
        Self::Flow,
        Self::Repetition,
        Self::FailureHandling,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::KnowledgeRetention => "knowledge_retention",
            Self::GoalAchievement => "goal_achievement",
            Self::Flow => "flow",
            Self::Repetition => "repetition",
            Self::FailureHandling => "failure_handling",
        }
    }
}

/// Both ends are allowed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    pub min: Option<u32>,
    pub max: Option<u32>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolMatch {
    /// The share of the expected names that were called, each call counting once.
    #[default]
    Any,
    /// The longest common subsequence, over the number expected.
    Ordered,
    /// 1 for identical lists, otherwise 0.
    Exact,
}

impl Check {
    /// The words of a criterion or an expected outcome, which are simply true or false.
    pub fn statement(&self) -> Option<&str> {
        match self {
            Self::Criterion { text } | Self::ExpectedOutcome { text } => Some(text),
            _ => None,
        }
    }

    /// How judgments and reports name this check. Two checks of a case never share a label.
    pub fn label(&self) -> String {
        let keyed = |detail: &dyn Display| format!("{}: {detail}", self.kind());
        match self {
            Self::Criterion { text } | Self::ExpectedOutcome { text } => text.clone(),
            Self::OutcomeRating { outcome: text, .. }
            | Self::RoleAdherence { role: text, .. }
            | Self::Contains { text, ignore_case: true }
            | Self::NotContains { text, ignore_case: true }
            | Self::Regex { pattern: text } => keyed(text),
            Self::Contains { text, .. } | Self::NotContains { text, .. } => {
                keyed(&format_args!("{text} (exact case)"))
            }
            Self::TaskSuccess { goal, criteria, .. } if goal.is_some() || !criteria.is_empty() => {
                keyed(&goal.iter().chain(criteria).cloned().collect::<Vec<_>>().join("; "))
            }
            Self::Brand { .. } | Self::TaskSuccess { .. } | Self::Metric { .. } => {
                self.kind().to_owned()
            }
            Self::JsonSchema { schema } => keyed(schema),
            Self::Length { words, characters } => {
                let parts = [words.describe("words"), characters.describe("characters")];
                keyed(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
            }
            Self::Latency { max_seconds } => keyed(&format_args!("at most {max_seconds} s")),
            Self::Command { command } => keyed(&command.join(" ")),
            Self::ToolCalled { name, arguments } | Self::ToolNotCalled { name, arguments } => {
                match arguments.is_empty() {
                    true => keyed(name),
                    false => keyed(&format_args!("{name} {}", Value::from(arguments.clone()))),
                }
            }
            Self::ToolOrder { names } => keyed(&names.join(", ")),
            Self::ToolState { state } => keyed(&Value::from(state.clone())),
            Self::ToolCorrectness { expected, mode, .. } => {
                let how = ["", " (ordered)", " (exact)"][*mode as usize];
                keyed(&format_args!("{}{how}", expected.join(", ")))
            }
        }
    }

    /// The key that a suite uses for this kind of check.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Criterion { .. } => "criterion",
            Self::ExpectedOutcome { .. } => "expected_outcome",
            Self::OutcomeRating { .. } => "outcome_rating",
            Self::Brand { .. } => "brand",
            Self::RoleAdherence { .. } => "role_adherence",
            Self::TaskSuccess { .. } => "task_success",
            Self::Metric { metric, .. } => metric.as_str(),
            Self::Contains { .. } => "contains",
            Self::NotContains { .. } => "not_contains",
            Self::Regex { .. } => "regex",
            Self::JsonSchema { .. } => "json_schema",
            Self::Length { .. } => "length",
            Self::Latency { .. } => "latency",
            Self::Command { .. } => "command",
            Self::ToolCalled { .. } => "tool_called",
            Self::ToolNotCalled { .. } => "tool_not_called",
            Self::ToolOrder { .. } => "tool_order",
            Self::ToolState { .. } => "tool_state",
            Self::ToolCorrectness { .. } => "tool_correctness",
        }
    }

    /// Whether its kind asks for something to be achieved, which takes a user who stays for it.
    pub fn is_goal(&self) -> bool {
        match self {
            Self::Metric { metric, .. } => *metric == Metric::GoalAchievement,
            Self::ExpectedOutcome { .. }
            | Self::OutcomeRating { .. }
            | Self::TaskSuccess { .. }
            | Self::Contains { .. }
            | Self::Regex { .. }
            | Self::ToolCalled { .. }
            | Self::ToolOrder { .. }
            | Self::ToolState { .. }
            | Self::ToolCorrectness { .. } => true,
            Self::Criterion { .. }
            | Self::Brand { .. }
            | Self::RoleAdherence { .. }
            | Self::NotContains { .. }
            | Self::JsonSchema { .. }
            | Self::Length { .. }
            | Self::Latency { .. }
            | Self::Command { .. }
            | Self::ToolNotCalled { .. } => false,
        }
    }

    pub fn needs_judge(&self) -> bool {
        matches!(
            self,
            Self::Criterion { .. }
                | Self::ExpectedOutcome { .. }
                | Self::OutcomeRating { .. }
                | Self::Brand { .. }
                | Self::RoleAdherence { .. }
                | Self::TaskSuccess { .. }
                | Self::Metric { .. }
        )
    }
}

impl Bounds {
    /// Such as `at most 20 words`. Nothing if there is no bound.
    pub fn describe(self, unit: &str) -> Option<String> {
        match (self.min, self.max) {
            (Some(min), Some(max)) => Some(format!("{min} to {max} {unit}")),
            (Some(min), None) => Some(format!("at least {min} {unit}")),
            (None, Some(max)) => Some(format!("at most {max} {unit}")),
            (None, None) => None,
        }
    }
}
