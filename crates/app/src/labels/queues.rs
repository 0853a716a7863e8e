//! What to label next.

use rehearsal_core::{
    Chosen, ConversationId, Judgment, Outcome, Run, Teamwork, Trial, TrialResult,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use ts_rs::TS;

use super::{LabelItem, Labelable, reviewer_name};
use crate::{App, Error, ErrorCode, Result};

/// A way to choose what a reviewer sees.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Queue {
    /// Every conversation, in one random order that all reviewers share, with no verdict shown.
    Random,
    /// What a cascade left to a person, then the judge's least certain.
    Uncertain,
    /// Where one judge passed what another failed.
    Disputed,
    /// What the judges failed.
    Failed,
    /// One conversation, whether or not it has been labelled.
    Picked(ConversationId),
}

/// Part of what a queue still holds for one reviewer.
#[derive(Debug, Clone, Serialize, TS)]
pub struct QueuePage {
    pub items: Vec<LabelItem>,
    /// How many it holds in all.
    pub left: u64,
    /// How many of its items the reviewer has labelled already.
    pub labelled: u64,
}

impl App {
    /// The order is stable and labelled items drop out, so `offset` is how many were skipped.
    pub fn queue(
        &self,
        run: &str,
        queue: &Queue,
        reviewer: &str,
        offset: u64,
        limit: u64,
    ) -> Result<QueuePage> {
        let reviewer = &reviewer_name(reviewer).map_err(Error::input)?;
        let run = self.store().find_run(run)?;
        let mut results = self.store().trial_results(&run.id)?;
        if let Queue::Picked(id) = queue
            && results.iter().all(|result| result.trial.id != *id)
        {
            let cure =
                format!("choose one of its own (command line: `rehearsal show {} --json`)", run.id);
            let message = format!("run {} has no conversation \"{id}\"; {cure}", run.id);
            return Err(Error::new(ErrorCode::NotFound, message));
        }
        let seed = seed(&run);
        results.sort_by_cached_key(|result| draw(&seed, &result.trial));
        let labelable = self.labelable(&run.id)?;
        let all: Vec<_> = results.iter().flat_map(|it| Candidate::all_of(it, &labelable)).collect();

        let (done, mut left): (Vec<_>, Vec<_>) =
            all.iter().filter(|it| it.is_in(queue)).partition(|it| it.is_done(queue, reviewer));
        if *queue == Queue::Uncertain {
            left = least_certain(left.into_iter().map(|it| (it, it.probability().unwrap_or(0.5))));
            // These have no outcome until a person labels them.
            left.sort_by_key(|it| !it.awaits_label() && it.outcome() != Some(Outcome::Error));
        }
        let page = left.iter().skip(offset as usize).take(limit as usize);
        Ok(QueuePage {
            items: page.map(|it| LabelItem::of(&it.result.trial.id, it.verdicts[0])).collect(),
            left: left.len() as u64,
            labelled: done.len() as u64,
        })
    }
}

/// Orders anything by its probability of a pass, the nearest to one half first. Ties keep their
/// order.
pub fn least_certain<T>(scored: impl IntoIterator<Item = (T, f64)>) -> Vec<T> {
    let mut scored: Vec<_> = scored.into_iter().collect();
    scored.sort_by(|(_, a), (_, b)| (a - 0.5).abs().total_cmp(&(b - 0.5).abs()));
    scored.into_iter().map(|(item, _)| item).collect()
}

impl Queue {
    pub(super) fn chosen(&self) -> Chosen {
        match self {
            Self::Random => Chosen::Random,
            Self::Uncertain => Chosen::Uncertain,
            Self::Disputed => Chosen::Disputed,
            Self::Failed => Chosen::Failed,
            Self::Picked(_) => Chosen::Picked,
        }
    }
}

/// A check that could be labelled, with its deciding verdicts.
struct Candidate<'a> {
    result: &'a TrialResult,
    verdicts: Vec<&'a Judgment>,
}

impl<'a> Candidate<'a> {
    fn all_of(result: &'a TrialResult, labelable: &'a Labelable) -> impl Iterator<Item = Self> {
        labelable.in_trial(result).into_iter().map(move |verdicts| Self { result, verdicts })
    }

    fn is_in(&self, queue: &Queue) -> bool {
        match queue {
            Queue::Random => true,
            Queue::Uncertain => self.awaits_label() || self.probability().is_some(),
            Queue::Disputed => self.was_ever(Outcome::Pass) && self.was_ever(Outcome::Fail),
            Queue::Failed => self.outcome() == Some(Outcome::Fail),
            Queue::Picked(id) => self.result.trial.id == *id,
        }
    }

    /// The random sample asks again what was labelled elsewhere. If it did not, going through the
    /// failures first would leave it with none.
    fn is_done(&self, queue: &Queue, reviewer: &str) -> bool {
        let is_own = |it: &&Judgment| it.shares_check(self.verdicts[0]) && it.is_by(reviewer);
        self.result.labels.iter().filter(is_own).any(|label| match queue {
            Queue::Random => label.chosen() == Chosen::Random,
            Queue::Picked(_) => false,
            _ => true,
        })
    }

    /// A cascade also hands on when its first judge gives no verdict, and so no probability.
    fn awaits_label(&self) -> bool {
        self.verdicts.iter().any(|it| it.teamwork == Some(Teamwork::AwaitsLabel))
    }

    fn outcome(&self) -> Option<Outcome> {
        Outcome::combine(self.verdicts.iter().map(|it| it.outcome))
    }

    /// That of the least certain of its judges.
    fn probability(&self) -> Option<f64> {
        let known = self.verdicts.iter().filter_map(|it| it.probability);
        least_certain(known.map(|it| (it, it))).first().copied()
    }

    /// By any judge of any round.
    fn was_ever(&self, outcome: Outcome) -> bool {
        let mut own = self.result.judgments.iter().filter(|it| it.shares_check(self.verdicts[0]));
        own.any(|verdict| verdict.outcome == outcome)
    }
}

/// It holds no id, so that people who judged the same file, or merged the same shards, on their
/// own machines draw the same sample.
fn seed(run: &Run) -> String {
    let revisions: Vec<_> = run.suites.iter().map(|suite| &suite.revision).collect();
    let is_recorded = run.suites.iter().all(|suite| suite.target == crate::recorded::TARGET);
    json!([revisions, (!is_recorded).then_some(&run.started_at)]).to_string()
}

/// A conversation's lot. Sorting by a hash is a uniform shuffle that no new arrival, verdict or
/// release of a library reorders.
fn draw(seed: &str, trial: &Trial) -> [u8; 32] {
    let Trial { suite_index, case_index, trial, .. } = trial;
    Sha256::digest(format!("{seed} {suite_index} {case_index} {trial}")).into()
}
