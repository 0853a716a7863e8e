use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::RunId;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Run {
    pub id: RunId,
    /// The suite's name.
    pub name: String,
    pub suite_path: Option<String>,
    pub status: RunStatus,
    /// Why the run is paused.
    pub pause_reason: Option<String>,
    /// RFC 3339, in UTC.
    pub started_at: String,
    pub ended_at: Option<String>,
    /// How many conversations the plan holds.
    pub planned: u64,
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
