use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Check, Detail, Provenance, Teamwork, Usage};

/// The `judge` of a judgment that is a person's label.
pub const LABEL_JUDGE: &str = "label";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Pass,
    Fail,
    /// Nothing is known. An error stays out of both sides of every rate.
    Error,
}

impl Outcome {
    pub fn from_pass(pass: bool) -> Self {
        if pass { Self::Pass } else { Self::Fail }
    }

    /// A failure outweighs an error, which outweighs a pass. No outcomes give none.
    pub fn combine(outcomes: impl IntoIterator<Item = Self>) -> Option<Self> {
        outcomes.into_iter().max_by_key(|outcome| match outcome {
            Self::Pass => 0,
            Self::Error => 1,
            Self::Fail => 2,
        })
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Error => "error",
        }
    }
}

/// What one judge made of one check on one conversation.
///
/// Judgments are never edited. A later one of the same check by the same judge, or by the same
/// reviewer, [supersedes](Self::supersedes) an earlier one, which stays stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Judgment {
    /// The check's [label](Check::label).
    pub check: String,
    /// The check's [kind](Check::kind).
    pub kind: String,
    /// The model, as `PROVIDER:NAME`. A check that needs no model has none.
    pub judge: Option<String>,
    /// The judge's weights or endpoint, prompt version and settings.
    pub fingerprint: Option<String>,
    pub outcome: Outcome,
    /// From 0 to 1. An error has none.
    pub score: Option<f64>,
    /// How likely a local judge holds it that the check passes.
    pub probability: Option<f64>,
    /// Why, or for an error what went wrong. It is empty while a verdict is unexplained.
    pub reason: String,
    /// The [reply](crate::Message::is_reply) that the verdict rests on, counting from 1.
    pub turn: Option<u32>,
    /// For an error, what the judge answered.
    pub raw: Option<String>,
    pub usage: Option<Usage>,
    /// What lies behind the score, for checks that have more to say than pass or fail.
    #[serde(default)]
    pub detail: Option<Detail>,
    /// 0 for a run's own grading, and one more each time that it is judged again.
    #[serde(default)]
    pub round: u32,
    /// It was replayed from the cache.
    #[serde(default)]
    pub cached: bool,
    /// The time that the judge spent on the verdict, without waits in a queue.
    #[serde(default)]
    pub latency_ms: Option<u64>,
    /// Its judge was taught from a label on this very conversation, which so cannot measure it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub learnt_from: bool,
    /// For a label. One without it was [supplied](crate::Chosen::Supplied).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub provenance: Option<Provenance>,
    /// For the judgments of a panel or a cascade, and those of its members.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub teamwork: Option<Teamwork>,
}

impl Judgment {
    pub fn verdict(check: &Check, pass: bool, reason: impl Into<String>) -> Self {
        Self {
            outcome: Outcome::from_pass(pass),
            score: Some(f64::from(pass)),
            ..Self::error(check, reason)
        }
    }

    /// Whether this judgment, if made later, takes the place of `earlier`. A blind label gives way
    /// only to another, or second thoughts on seeing the verdict would flatter the judge.
    /// What a judge said alone stands beside its later vote, or a cascade would take the hard cases
    /// out of its second judge's record.
    pub fn supersedes(&self, earlier: &Self) -> bool {
        let is_alone_then_voted =
            |a: &Self, b: &Self| !a.is_vote() && b.is_vote() && a.round < b.round;
        self.shares_author_and_check(earlier)
            && !(is_alone_then_voted(earlier, self) || is_alone_then_voted(self, earlier))
            && (self.chosen().is_blind() || !earlier.chosen().is_blind())
    }

    /// Joins those that stand, in the place of any that it supersedes.
    pub fn take_place_in(self, standing: &mut Vec<Self>) {
        let place = standing.iter().position(|earlier| self.supersedes(earlier));
        if place.is_some() {
            standing.retain(|earlier| !self.supersedes(earlier));
        }
        standing.insert(place.unwrap_or(standing.len()), self);
    }

    pub fn shares_author_and_check(&self, other: &Self) -> bool {
        self.shares_check(other) && self.judge == other.judge && self.is_by(other.reviewer())
    }

    pub fn shares_check(&self, other: &Self) -> bool {
        (&self.check, &self.kind) == (&other.check, &other.kind)
    }

    pub fn is_label(&self) -> bool {
        self.judge.as_deref() == Some(LABEL_JUDGE)
    }

    /// Whether it is a member's, and so counts only through its panel's or cascade's judgment.
    pub fn is_vote(&self) -> bool {
        self.teamwork == Some(Teamwork::Vote)
    }

    /// The judgments that make up an outcome: for each check, those of the latest round to grade it.
    pub fn deciding(judgments: &[Self]) -> impl Iterator<Item = &Self> {
        judgments.iter().filter(|this| !this.is_vote()).filter(|this| {
            !judgments.iter().any(|other| other.round > this.round && other.shares_check(this))
        })
    }

    /// The [deciding](Self::deciding) judgments, in a list for each check. No list is empty.
    pub fn deciding_by_check(judgments: &[Self]) -> Vec<Vec<&Self>> {
        let mut checks: Vec<Vec<&Self>> = Vec::new();
        for judgment in Self::deciding(judgments) {
            match checks.iter_mut().find(|verdicts| verdicts[0].shares_check(judgment)) {
                Some(verdicts) => verdicts.push(judgment),
                None => checks.push(vec![judgment]),
            }
        }
        checks
    }

    pub fn error(check: &Check, reason: impl Into<String>) -> Self {
        Self::blank(check.label(), check.kind().to_owned(), reason.into())
    }

    pub(crate) fn blank(check: String, kind: String, reason: String) -> Self {
        Self {
            check,
            kind,
            judge: None,
            fingerprint: None,
            outcome: Outcome::Error,
            score: None,
            probability: None,
            reason,
            turn: None,
            raw: None,
            usage: None,
            detail: None,
            round: 0,
            cached: false,
            latency_ms: None,
            learnt_from: false,
            provenance: None,
            teamwork: None,
        }
    }
}
