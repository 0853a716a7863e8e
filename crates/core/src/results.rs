//! What a run keeps beside its conversations, and what reports are computed from.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Check, Explain, JudgeSpec, Judgment, Message, Outcome, Trial};

/// How a trial stands, without its transcript.
#[derive(Debug, Clone, PartialEq)]
pub struct TrialResult {
    pub trial: Trial,
    pub cluster: String,
    /// It was played, and no judgment of it is still to come.
    pub finished: bool,
    pub outcome: Option<Outcome>,
    pub judgments: Vec<Judgment>,
    pub labels: Vec<Judgment>,
}

/// What the judge made of a [`JudgeTest`](crate::JudgeTest).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct JudgeTestResult {
    pub suite_index: u32,
    /// The position in [`Plan::judge_tests`](crate::Plan::judge_tests).
    pub test_index: u32,
    pub name: String,
    pub judge: String,
    pub messages: Vec<Message>,
    pub expected: Outcome,
    pub outcome: Outcome,
    pub judgments: Vec<Judgment>,
}

/// A request to judge a run's stored conversations. It is stored, so that it can be resumed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// What its judgments carry as their [round](Judgment::round).
    pub number: u32,
    /// With none, each conversation keeps its own judge.
    pub judges: Vec<JudgeSpec>,
    /// With none, each conversation keeps its own checks that need a judge.
    pub checks: Vec<Check>,
    /// Only the checks that ended in an error are graded.
    pub only_errors: bool,
    /// Only the conversations that had a label as it began are graded.
    #[serde(default)]
    pub only_labelled: bool,
    /// If there are any, no other check is put to a judge. A taught judge knows only its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only_criteria: Vec<String>,
    pub explain: Explain,
    /// The suite that gave the checks, in whose folder programs run and `.env` is looked for.
    pub suite_path: Option<String>,
}

/// The `kind` of a label that is about several checks at once. Its `check` has a line for each.
pub const WHOLE_CONVERSATION: &str = "conversation";
