//! What a label records beside its verdict, and how labels overrule verdicts.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Check, Judgment, LABEL_JUDGE, Outcome, TrialResult};

/// Who gave a label, and how its conversation came to be in front of them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Provenance {
    /// Empty when a file did not say.
    pub reviewer: String,
    pub chosen: Chosen,
    /// RFC 3339, in UTC. It keeps an old file of labels from undoing newer ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub labelled_at: Option<String>,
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

/// A check on which reviewers decided otherwise than the judges.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Overruling {
    pub check: String,
    pub kind: String,
    /// What the judges gave.
    pub verdict: Outcome,
    /// What counts in its place.
    pub outcome: Outcome,
}

impl Overruling {
    pub(crate) fn all(judgments: &[Judgment], labels: &[Judgment]) -> Vec<Self> {
        if labels.is_empty() {
            return Vec::new();
        }
        let overruling = |verdicts: Vec<&Judgment>| {
            let first = verdicts[0];
            let verdict = Outcome::combine(verdicts.iter().map(|it| it.outcome))?;
            let outcome = first.ruling(labels).filter(|ruling| *ruling != verdict)?;
            Some(Self { check: first.check.clone(), kind: first.kind.clone(), verdict, outcome })
        };
        Judgment::deciding_by_check(judgments).into_iter().filter_map(overruling).collect()
    }
}

impl Judgment {
    pub fn label(check: &str, kind: &str, pass: bool, note: &str, provenance: Provenance) -> Self {
        Self {
            judge: Some(LABEL_JUDGE.to_owned()),
            outcome: Outcome::from_pass(pass),
            score: Some(f64::from(pass)),
            provenance: Some(provenance),
            ..Self::blank(check.to_owned(), kind.to_owned(), note.trim().to_owned())
        }
    }

    /// It only names a criterion, which no judge has graded.
    pub fn ungraded(criterion: &str) -> Self {
        Self::error(&Check::Criterion { text: criterion.to_owned() }, "")
    }

    /// Whether any of these judgments is about the same check.
    pub fn is_graded_in(&self, judgments: &[Self]) -> bool {
        judgments.iter().any(|other| other.shares_check(self))
    }

    /// Who gave this label. It is empty when nobody is named.
    pub fn reviewer(&self) -> &str {
        self.provenance.as_ref().map_or("", |provenance| &provenance.reviewer)
    }

    /// Names are the same in any letter case.
    pub fn is_by(&self, reviewer: &str) -> bool {
        let letters = self.reviewer().chars().flat_map(char::to_lowercase);
        letters.eq(reviewer.chars().flat_map(char::to_lowercase))
    }

    pub fn chosen(&self) -> Chosen {
        self.provenance.as_ref().map(|provenance| provenance.chosen).unwrap_or_default()
    }

    /// This verdict's outcome, unless most reviewers of its check decided otherwise.
    pub fn outcome_under(&self, labels: &[Self]) -> Outcome {
        self.ruling(labels).unwrap_or(self.outcome)
    }

    /// What each reviewer now says of each check. It leaves out the blind labels that still stand
    /// only to measure the judge.
    pub fn last_words(labels: &[Self]) -> impl Iterator<Item = &Self> {
        labels.iter().filter(|label| {
            let is_second_thought =
                |other: &Self| !other.chosen().is_blind() && other.shares_author_and_check(label);
            !(label.chosen().is_blind() && labels.iter().any(is_second_thought))
        })
    }

    /// What most reviewers of this check say. Supplied labels have no say, because they are there
    /// to measure the judge.
    pub fn ruling(&self, labels: &[Self]) -> Option<Outcome> {
        let has_say =
            |label: &&Self| label.shares_check(self) && label.chosen() != Chosen::Supplied;
        consensus(Self::last_words(labels).filter(has_say))
    }
}

impl Outcome {
    /// What the deciding verdicts come to once these labels have overruled them.
    pub fn of(judgments: &[Judgment], labels: &[Judgment]) -> Option<Self> {
        Self::combine(Judgment::deciding(judgments).map(|it| it.outcome_under(labels)))
    }

    /// What labels alone come to, once every criterion has a ruling. One failure would settle it,
    /// but counting failures sooner than passes would bias a rate.
    pub fn of_labels(labels: &[Judgment], criteria: &[String]) -> Option<Self> {
        let rulings = criteria.iter().map(|text| Judgment::ungraded(text).ruling(labels));
        Self::combine(rulings.collect::<Option<Vec<_>>>()?)
    }
}

impl TrialResult {
    /// Whether labels changed its outcome.
    pub fn is_overruled(&self) -> bool {
        Outcome::of(&self.judgments, &self.labels) != Outcome::of(&self.judgments, &[])
    }
}
