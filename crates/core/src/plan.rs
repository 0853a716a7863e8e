use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Message, ModelSpec};

/// A suite with every default, override and template resolved: all that a run needs.
///
/// Runs store their plan as JSON, so a field that is added later needs a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub name: String,
    pub target: TargetSpec,
    /// Present when some case has a simulated user.
    pub simulator: Option<ModelSpec>,
    /// Present when some check needs a model.
    pub judge: Option<ModelSpec>,
    pub trials: u32,
    /// Conversations in progress at once.
    pub concurrency: u32,
    pub min_pass_rate: f64,
    pub explain: Explain,
    /// Where local sampling starts. The same seed replays the same random choices.
    pub seed: u64,
    pub cases: Vec<Case>,
}

impl Plan {
    /// How many conversations the plan holds.
    pub fn conversations(&self) -> u64 {
        self.cases.len() as u64 * u64::from(self.trials)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TargetSpec {
    Model { model: ModelSpec },
}

/// Which of a local judge's verdicts get a written reason during the run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Explain {
    #[default]
    Failures,
    All,
}

/// One case as one persona plays it. A suite's case with two personas resolves to two of these,
/// which share a name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub name: String,
    /// The suite's variables under the case's own.
    pub variables: BTreeMap<String, Value>,
    /// The target's system prompt, with the variables filled in.
    pub system: Option<String>,
    /// Messages that count as already said. Each has [`Message::history`] set.
    pub history: Vec<Message>,
    /// User messages that are sent word for word, one per exchange.
    pub inputs: Vec<String>,
    /// Takes over once the inputs are used up.
    pub user: Option<SimulatedUser>,
    /// The suite's checks, then the case's own.
    pub checks: Vec<Check>,
}

impl Case {
    pub fn persona(&self) -> Option<&str> {
        self.user.as_ref().map(|user| user.persona.name.as_str())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SimulatedUser {
    /// Who the user is and what they want. Without it, they pursue what the inputs began.
    pub brief: Option<String>,
    pub persona: Persona,
    /// The most exchanges in the conversation, counting the inputs but not the history.
    pub max_turns: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Persona {
    pub name: String,
    pub goal: String,
    pub style: String,
}

/// One thing that must hold for a conversation to pass.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Check {
    /// A statement that a judge must find true.
    Criterion { text: String },
    /// What the conversation should achieve. It is judged like a criterion.
    ExpectedOutcome { text: String },
    /// Some reply holds the text.
    Contains { text: String, ignore_case: bool },
    /// No reply holds the text.
    NotContains { text: String, ignore_case: bool },
    /// Some reply matches the pattern.
    Regex { pattern: String },
}

impl Check {
    /// How judgments and reports name this check.
    pub fn label(&self) -> String {
        let exactly = |ignore_case: &bool| if *ignore_case { "" } else { " (exact case)" };
        match self {
            Self::Criterion { text } | Self::ExpectedOutcome { text } => text.clone(),
            Self::Contains { text, ignore_case } => {
                format!("contains: {text}{}", exactly(ignore_case))
            }
            Self::NotContains { text, ignore_case } => {
                format!("not_contains: {text}{}", exactly(ignore_case))
            }
            Self::Regex { pattern } => format!("regex: {pattern}"),
        }
    }

    /// The key that a suite uses for this kind of check.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Criterion { .. } => "criterion",
            Self::ExpectedOutcome { .. } => "expected_outcome",
            Self::Contains { .. } => "contains",
            Self::NotContains { .. } => "not_contains",
            Self::Regex { .. } => "regex",
        }
    }

    pub fn needs_judge(&self) -> bool {
        matches!(self, Self::Criterion { .. } | Self::ExpectedOutcome { .. })
    }
}
