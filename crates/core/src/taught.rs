//! A judge that was taught from labels: a local model, and a linear head for each criterion.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Check, preview};

/// One way of seeing a conversation under a criterion, as a vector. A depth is a percentage of
/// the model's layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum View {
    /// Measures that need no model, such as the replies' overlap in words with their context.
    Signals,
    /// The plain judge's log odds of a pass.
    Readout,
    /// The hidden state at the end of the question.
    Last(u8),
    /// The mean hidden state over the replies.
    Mean(u8),
}

pub type Views = BTreeMap<View, Vec<f32>>;

/// What a taught judge's file holds. It has none of the conversations' text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaughtJudge {
    pub format: u32,
    /// The name of its local model.
    pub model: String,
    /// That model's fingerprint.
    pub weights: String,
    /// The version of the questions whose hidden states the heads read.
    pub questions: u32,
    pub assessment: Assessment,
    /// Where teaching did not help there are no heads, and the plain judge answers.
    pub criteria: BTreeMap<String, Option<Head>>,
    /// A hash of each conversation and criterion that it was taught.
    pub learnt_from: BTreeSet<String>,
}

/// How a taught judge did on labels that took no part in fitting it or in choosing its views.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Assessment {
    pub passes: u64,
    pub fails: u64,
    /// How many of those labels were the verdicts of `teacher`, and not people's.
    pub from_teacher: u64,
    pub teacher: Option<String>,
    pub accuracy: f64,
    pub interval: [f64; 2],
    /// That of the untaught model, on the same labels.
    pub plain_accuracy: f64,
    pub helps: bool,
    /// What its heads read.
    pub views: Vec<View>,
    /// The percentage of the model's layers that a verdict runs.
    pub depth: u8,
}

/// Gives the log odds of a pass as a weighted sum of views.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub bias: f64,
    /// The plain judge's leaning towards a pass, which is taken off its readout.
    pub leaning: f64,
    pub terms: Vec<Term>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub view: View,
    #[serde(with = "crate::packed")]
    pub weights: Vec<f32>,
}

impl View {
    /// The percentage of the model's layers that it takes.
    pub fn depth(self) -> u8 {
        match self {
            Self::Signals => 0,
            Self::Readout => 100,
            Self::Last(depth) | Self::Mean(depth) => depth,
        }
    }
}

impl TaughtJudge {
    pub const FORMAT: u32 = 1;

    /// How a criterion is written in the file, so that spacing alone is no change to it.
    pub fn key(criterion: &str) -> String {
        crate::on_one_line(criterion)
    }

    /// The head for a check, or else what to do about a check that it was not taught.
    pub fn head_for(&self, check: &Check) -> Result<Option<&Head>, String> {
        let known = check.statement().and_then(|text| self.criteria.get(&Self::key(text)));
        known.map(Option::as_ref).ok_or_else(|| {
            let mut taught: Vec<_> =
                self.criteria.keys().take(3).map(|it| format!("\"{it}\"")).collect();
            taught.extend((self.criteria.len() > 3).then(|| "others".to_owned()));
            format!(
                "it was not taught the criterion \"{}\", only {}; use those very words, teach it \
                 again with labels for this one, or judge this one with local:{}",
                preview(&check.label()),
                taught.join(" and "),
                self.model
            )
        })
    }
}

impl Head {
    /// The probability of a pass, or nothing if the views are not those that it was fitted to.
    pub fn probability(&self, views: &Views) -> Option<f64> {
        let mut log_odds = self.bias;
        for Term { view, weights } in &self.terms {
            let values = views.get(view).filter(|values| values.len() == weights.len())?;
            let input = |value: &f32| match view {
                View::Readout => Self::bounded(f64::from(*value) - self.leaning),
                _ => f64::from(*value),
            };
            log_odds +=
                weights.iter().zip(values).map(|(&a, b)| f64::from(a) * input(b)).sum::<f64>();
        }
        log_odds.is_finite().then(|| logistic(log_odds))
    }

    /// The readout counts from -1 to 1, so that an overconfident plain judge can be outvoted.
    pub fn bounded(readout: f64) -> f64 {
        2.0 * logistic(readout) - 1.0
    }
}

/// The probability that has these log odds.
pub fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
