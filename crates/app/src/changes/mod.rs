//! Whether a change helped: comparing runs and variants, baselines, and a suite's history.

mod baselines;
mod history;
mod plans;
mod sides;

use rehearsal_core::{Conversation, ConversationId, Run};
pub use rehearsal_report::{
    CaseRecord, ComparedSide, FlippedCase, PlanChange, RunComparison, Settling, Shift, SkipReason,
    SkippedCase, TextPiece, points,
};
use rehearsal_report::{Contender, PlayedSuite};

pub use baselines::{Baseline, PinnedSuite};
pub use history::{HistoryPoint, SuiteHistory};
use sides::Side;
pub use sides::{PINNED, RunReference};

use crate::{App, Result};

impl App {
    /// How `after` does against `before`. The first `transcripts` of the cases that flipped come
    /// with a conversation from each side.
    pub fn compare_runs(
        &self,
        before: &RunReference,
        after: &RunReference,
        transcripts: usize,
    ) -> Result<RunComparison> {
        let after = self.side(after, &[])?;
        let setups: Vec<_> = after.contender.suites.iter().map(|it| it.setup.clone()).collect();
        self.compare_sides(&self.side(before, &setups)?, &after, transcripts)
    }

    /// Each variant of a run's suites against its original. `name` is a run's id, or `latest`.
    pub fn compare_variants(&self, name: &str) -> Result<Vec<RunComparison>> {
        let run = self.store().find_run(name)?;
        if run.suites.iter().all(|suite| suite.variant.is_none()) {
            return Ok(Vec::new());
        }
        let are_several = originals(&run).len() > 1;
        let alone = |suite: PlayedSuite| {
            let variant = suite.setup.variant.clone().filter(|_| !are_several);
            Contender {
                name: variant.unwrap_or_else(|| suite.setup.name.clone()),
                suites: vec![suite],
            }
        };
        let all: Vec<_> = self.played_suites(&run)?.into_iter().map(alone).collect();
        let places = (0..all.len()).map(|at| (original_of(&run, at), at));
        let pairs: Vec<_> = places
            .filter(|(old, new)| old != new)
            .map(|(old, new)| (&all[old], &all[new]))
            .collect();
        let mut comparisons = rehearsal_report::compare_variants(&pairs);
        for (comparison, (before, after)) in comparisons.iter_mut().zip(pairs) {
            comparison.plan_changes = plans::changes(before, after);
        }
        Ok(comparisons)
    }

    /// A conversation of one side of a comparison, which may lie in a file.
    pub fn compared_conversation(
        &self,
        side: &RunReference,
        id: &ConversationId,
    ) -> Result<Conversation> {
        match side.is_file() {
            true => self.conversation_of(&self.side(side, &[])?, id),
            false => self.conversation(id),
        }
    }

    fn compare_sides(
        &self,
        before: &Side,
        after: &Side,
        transcripts: usize,
    ) -> Result<RunComparison> {
        let mut comparison = rehearsal_report::compare_runs(&before.contender, &after.contender);
        comparison.plan_changes = plans::changes(&before.contender, &after.contender);
        for case in comparison.flipped.iter_mut().take(transcripts) {
            case.before.conversation = Some(self.conversation_of(before, &case.before.example)?);
            case.after.conversation = Some(self.conversation_of(after, &case.after.example)?);
        }
        Ok(comparison)
    }

    fn conversation_of(&self, side: &Side, id: &ConversationId) -> Result<Conversation> {
        side.conversations.get(id).cloned().map_or_else(|| self.conversation(id), Ok)
    }
}

/// The position of the target as it was written, which comes before its variants.
fn original_of(run: &Run, suite_index: usize) -> usize {
    let suite = &run.suites[suite_index];
    let first = run.suites.iter().position(|it| it.variant.is_some() && it.path == suite.path);
    first.filter(|_| suite.variant.is_some()).unwrap_or(suite_index)
}

/// The positions of a run's suites, leaving out their variants.
fn originals(run: &Run) -> Vec<usize> {
    (0..run.suites.len()).filter(|at| original_of(run, *at) == *at).collect()
}
