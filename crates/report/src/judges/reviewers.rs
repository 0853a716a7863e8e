//! How far people agree with each other, which bounds what can be asked of a judge.

use rehearsal_core::Outcome;
use serde::Serialize;
use ts_rs::TS;

use super::Concord;
use crate::groups::grouped;
use crate::questions::Question;
use crate::{Scale, krippendorff_alpha};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Reviewers {
    /// The things that more than one reviewer labelled.
    pub shared: u64,
    /// Krippendorff's. It is undefined when all of those labels are the same.
    pub alpha: Option<f64>,
    /// What the figure means, in a sentence.
    pub reading: String,
    pub pairs: Vec<ReviewerPair>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ReviewerPair {
    /// Empty for the labels of a file that named nobody.
    pub first: String,
    pub second: String,
    #[serde(flatten)]
    pub concord: Concord,
}

impl Reviewers {
    pub(super) fn of(questions: &[&Question]) -> Option<Self> {
        let shared: Vec<_> =
            questions.iter().map(|it| votes(it)).filter(|it| it.len() > 1).collect();
        let rating = |(_, outcome): &(_, Outcome)| u8::from(*outcome == Outcome::Pass);
        let ratings: Vec<_> = shared.iter().map(|it| it.iter().map(rating).collect()).collect();
        let alpha = krippendorff_alpha(&ratings, Scale::Nominal);
        let meetings = shared.iter().flat_map(|votes| {
            votes.iter().enumerate().flat_map(|(index, a)| {
                votes[index + 1..].iter().map(move |b| ((a.0, b.0), (a.1, b.1)))
            })
        });
        let pair = |((first, second), outcomes): ((&str, &str), Vec<_>)| ReviewerPair {
            first: first.to_owned(),
            second: second.to_owned(),
            concord: Concord::of(outcomes.into_iter().collect()),
        };
        (!shared.is_empty()).then(|| Self {
            shared: shared.len() as u64,
            alpha,
            reading: reading(alpha).to_owned(),
            pairs: grouped(meetings).into_iter().map(pair).collect(),
        })
    }
}

/// Each reviewer's blind label, in the order of their names.
fn votes<'a>(question: &Question<'a>) -> Vec<(&'a str, Outcome)> {
    let given = question.blind_labels().filter(|label| label.outcome != Outcome::Error);
    let mut votes: Vec<_> = given.map(|label| (label.reviewer(), label.outcome)).collect();
    votes.sort_by_key(|(reviewer, _)| *reviewer);
    votes
}

/// The bounds are Krippendorff's convention.
fn reading(alpha: Option<f64>) -> &'static str {
    match alpha {
        None => "They all gave the same label throughout, which says nothing beyond chance.",
        Some(0.8..) => "That counts as reliable.",
        Some(0.667..) => "That is enough for tentative conclusions only.",
        Some(_) => "That is low: reword the criterion until people agree, before blaming a judge.",
    }
}
