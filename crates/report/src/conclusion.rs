use rehearsal_core::{Run, RunStatus, Tally};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Counts;
use crate::summary::counts;

/// What a run means for a release. The command line's exit code follows it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Passed,
    /// Some suite's pass rate is below its minimum.
    Failed,
    /// Nothing failed, but some conversations are errors or have not run.
    Incomplete,
}

pub fn conclude(run: &Run, tallies: &[Tally]) -> Conclusion {
    let falls_short = run.suites.iter().zip(0..).any(|(suite, index)| {
        let own = tallies.iter().filter(|tally| tally.suite_index == index);
        own.map(counts).sum::<Counts>().rate().is_some_and(|rate| rate < suite.min_pass_rate)
    });
    if falls_short {
        Conclusion::Failed
    } else if run.status != RunStatus::Finished || tallies.iter().any(|tally| tally.errors > 0) {
        Conclusion::Incomplete
    } else {
        Conclusion::Passed
    }
}
