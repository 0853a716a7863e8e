//! What a label records beside its verdict.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Judgment, Outcome};

/// Who gave a label, and how its conversation came to be in front of them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Provenance {
    /// Empty when a file did not say.
    pub reviewer: String,
    pub chosen: Chosen,
}

/// How a conversation was chosen for labelling, which decides the figures that its label may enter.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Chosen {
    /// The label came in one file with its conversation, before any judge had seen that.
    #[default]
    Supplied,
    /// Drawn at random from its run by Rehearsal, and labelled without sight of the verdict.
    Random,
    /// The judge was unsure of it.
    Uncertain,
    /// Judges disagreed about it.
    Disputed,
    /// The judge failed it.
    Failed,
    /// The reviewer opened it, with the verdict in view.
    Picked,
}

impl Chosen {
    /// Only labels that were chosen without regard to the verdict can measure a judge.
    pub fn is_blind(self) -> bool {
        matches!(self, Self::Supplied | Self::Random)
    }
}

/// What most of these labels say. A tie gives nothing, and so do no labels.
pub fn consensus<'a>(labels: impl IntoIterator<Item = &'a Judgment>) -> Option<Outcome> {
    let vote = |label: &Judgment| match label.outcome {
        Outcome::Pass => 1,
        Outcome::Fail => -1,
        Outcome::Error => 0,
    };
    let lead: i64 = labels.into_iter().map(vote).sum();
    (lead != 0).then(|| Outcome::from_pass(lead > 0))
}
