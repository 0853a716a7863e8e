use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{BranchPoint, JudgeSpec, Lineage, ModelSpec, RunId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Run {
    pub id: RunId,
    /// The names of its suites.
    pub name: String,
    pub suites: Vec<SuiteSetup>,
    /// What a reader of the results should know, such as that the judge is a weak one.
    pub warnings: Vec<String>,
    pub status: RunStatus,
    /// Why the run is paused.
    pub pause_reason: Option<String>,
    /// RFC 3339, in UTC.
    pub started_at: String,
    pub ended_at: Option<String>,
    /// How many conversations its plans hold.
    pub planned: u64,
}

impl Run {
    pub fn branch(&self) -> Option<&BranchPoint> {
        self.suites.first()?.branch.as_ref()
    }
}

/// The head of a [`Plan`](crate::Plan), which lists and reports show without reading its cases.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SuiteSetup {
    pub name: String,
    pub path: String,
    /// A hash of the file as it was run.
    pub revision: String,
    /// How the chatbot is named, such as `local:smollm3-3b`.
    pub target: String,
    pub simulator: Option<ModelSpec>,
    pub judge: Option<JudgeSpec>,
    #[serde(default)]
    pub generator: Option<ModelSpec>,
    pub trials: u32,
    pub min_pass_rate: f64,
    pub seed: u64,
    /// Which of the suite's variants of its target this is. The name ends with it, in brackets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub variant: Option<String>,
    /// Present for a branch, which is no run of its suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub branch: Option<BranchPoint>,
}

impl SuiteSetup {
    /// The name that a suite's variants share.
    pub fn suite_name(&self) -> &str {
        let ending = self.variant.as_ref().map(|variant| format!(" ({variant})"));
        ending.and_then(|ending| self.name.strip_suffix(&ending)).unwrap_or(&self.name)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Running,
    Finished,
    /// Stopped on purpose: by the user, or because a model became unavailable.
    Paused,
    /// Its process ended without saying so.
    Interrupted,
}

/// How the trials of one case, as one persona plays it, have come out so far.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Tally {
    pub suite_index: u32,
    pub case: String,
    pub persona: Option<String>,
    #[serde(default)]
    pub augmenter: Option<String>,
    #[serde(default)]
    pub lineage: Option<Lineage>,
    /// Tallies of one suite that share this are related, which widens an interval.
    pub cluster: String,
    pub passed: u64,
    pub failed: u64,
    pub errors: u64,
    /// Finished, but with no check to pass or fail.
    pub unchecked: u64,
    /// Those whose outcome a reviewer's label changed. They are counted above as they now stand.
    #[serde(default)]
    pub overruled: u64,
}
