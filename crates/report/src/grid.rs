//! Cases by trials, which shows the cases that pass only sometimes.

use rehearsal_core::{ConversationId, Outcome, TrialResult};
use serde::Serialize;
use ts_rs::TS;

use crate::breakdown::variant;
use crate::groups::grouped;

/// The trials of one case, as one persona and augmenter play it.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct GridRow {
    pub suite_index: u32,
    pub suite: String,
    pub case: String,
    pub persona: Option<String>,
    pub augmenter: Option<String>,
    pub cells: Vec<GridCell>,
    /// Some trials passed and some failed. An error is neither.
    pub flaky: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct GridCell {
    pub conversation: ConversationId,
    pub trial: u32,
    pub finished: bool,
    pub outcome: Option<Outcome>,
}

pub fn grid(results: &[TrialResult]) -> Vec<GridRow> {
    let cases = grouped(results.iter().map(|result| (variant(result), result)));
    cases.iter().map(|(_, trials)| row(trials)).collect()
}

fn row(results: &[&TrialResult]) -> GridRow {
    let cell = |result: &&TrialResult| GridCell {
        conversation: result.trial.id.clone(),
        trial: result.trial.trial,
        finished: result.finished,
        outcome: result.outcome,
    };
    let has = |outcome| results.iter().any(|result| result.outcome == Some(outcome));
    let first = &results[0].trial;
    GridRow {
        suite_index: first.suite_index,
        suite: first.suite.clone(),
        case: first.case.clone(),
        persona: first.persona.clone(),
        augmenter: first.augmenter.clone(),
        cells: results.iter().map(cell).collect(),
        flaky: has(Outcome::Pass) && has(Outcome::Fail),
    }
}
