//! A report of the first release has no plans, so they are made up from its conversations. The run
//! can then be read, labelled and judged, but not played on.

use std::collections::HashMap;

use rehearsal_core::{Case, Conversation, Plan, Run, RunStatus};

use super::Failure;
use super::reading::Head;
use crate::archive::{Contents, as_json};
use crate::recorded::{bare_plan, bare_round, statement};

#[derive(Default)]
pub(super) struct Outline {
    /// By the suite's place and the case's name.
    clusters: HashMap<(u32, String), String>,
    suites: HashMap<u32, Suite>,
    last_round: u32,
    conversations: u64,
}

#[derive(Default)]
struct Suite {
    cases: Vec<Case>,
    /// Cases that were never played leave no gaps.
    places: HashMap<u32, u32>,
}

impl Outline {
    /// With redaction the clusters are dropped, for their names are as the file has them.
    pub fn new(head: &Head, is_redacted: bool) -> Self {
        let related = head.cases.iter().filter(|it| it.cluster != it.case && !is_redacted);
        let clusters = related.map(|it| ((it.suite_index, it.case.clone()), it.cluster.clone()));
        Self { clusters: clusters.collect(), ..Self::default() }
    }

    /// Notes the conversation's case, and points the conversation at it.
    pub fn add(&mut self, conversation: &mut Conversation) {
        let Conversation { trial, judgments, .. } = conversation;
        let Suite { cases, places } = self.suites.entry(trial.suite_index).or_default();
        trial.case_index = *places.entry(trial.case_index).or_insert_with(|| {
            let parent = self.clusters.get(&(trial.suite_index, trial.case.clone())).cloned();
            let (name, lineage) = (trial.case.clone(), trial.lineage.clone());
            cases.push(Case { name, parent, lineage, ..Case::default() });
            cases.len() as u32 - 1
        });
        let checks = &mut cases[trial.case_index as usize].checks;
        for check in judgments.iter().filter_map(statement) {
            if !checks.contains(&check) {
                checks.push(check);
            }
        }
        self.last_round = judgments.iter().map(|it| it.round).fold(self.last_round, u32::max);
        self.conversations += 1;
    }

    pub fn contents(mut self, run: &mut Run) -> Result<Contents, Failure> {
        if run.status != RunStatus::Finished {
            run.warnings.push(format!(
                "This run was exported unfinished, with {} of {} conversations, and without the \
                 plans that could finish it.",
                self.conversations, run.planned
            ));
            (run.status, run.pause_reason) = (RunStatus::Finished, None);
            run.planned = self.conversations;
        }
        let mut plans = Vec::new();
        for (setup, index) in run.suites.iter().zip(0..) {
            let cases = self.suites.remove(&index).unwrap_or_default().cases;
            let bare = bare_plan(setup.name.clone());
            plans.push(as_json(&Plan { cases, trials: setup.trials, ..bare })?);
        }
        // A later round must outrank those that the verdicts carry.
        let last = (self.last_round > 0).then(|| bare_round(self.last_round, Vec::new()));
        Ok(Contents { plans, rounds: last.into_iter().collect(), ..Contents::default() })
    }
}
