//! Whether a judge that says 80% is right four times in five.

use rehearsal_core::Outcome;
use serde::Serialize;
use ts_rs::TS;

use crate::groups::grouped;
use crate::paired::mean;
use crate::questions::Question;
use crate::{CONFIDENCE, Counts, wilson};

/// Labels come in dozens, which more bins would spread too thinly.
const BINS: usize = 5;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ProbabilityCurve {
    pub judge: String,
    /// The mean squared distance of its probability from the label: 0 is perfect, and always
    /// saying 50% gives 0.25.
    pub brier_score: f64,
    /// Those that hold a label, from the lowest probability up.
    pub bins: Vec<ProbabilityBin>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ProbabilityBin {
    pub range: [f64; 2],
    /// The judge's mean probability of a pass.
    pub probability: f64,
    pub labels: u64,
    pub passes: u64,
    /// The share of the labels that are passes.
    pub pass_rate: f64,
    pub interval: [f64; 2],
}

pub(super) fn curves(questions: &[&Question]) -> Vec<ProbabilityCurve> {
    let labelled = questions.iter().filter_map(|question| Some((question, question.truth()?)));
    let forecasts = labelled.flat_map(|(question, label)| {
        question.verdicts.iter().filter(|it| it.is_measurable()).filter_map(move |verdict| {
            Some((verdict.judge, (verdict.judgment()?.probability?, label == Outcome::Pass)))
        })
    });
    let curve = |(judge, forecasts): (&str, Vec<(f64, bool)>)| {
        let misses = forecasts.iter().map(|&(said, passed)| (said - f64::from(passed)).powi(2));
        ProbabilityCurve {
            judge: judge.to_owned(),
            brier_score: mean(&misses.collect::<Vec<_>>()),
            bins: (0..BINS).filter_map(|index| bin(index, &forecasts)).collect(),
        }
    };
    grouped(forecasts).into_iter().map(curve).collect()
}

fn bin(index: usize, forecasts: &[(f64, bool)]) -> Option<ProbabilityBin> {
    let is_within = |it: &&(f64, bool)| ((it.0 * BINS as f64) as usize).min(BINS - 1) == index;
    let (said, passed): (Vec<f64>, Vec<bool>) = forecasts.iter().filter(is_within).copied().unzip();
    let passes = passed.iter().filter(|passed| **passed).count() as u64;
    let counts = Counts { passes, trials: passed.len() as u64 };
    Some(ProbabilityBin {
        range: [index, index + 1].map(|edge| edge as f64 / BINS as f64),
        pass_rate: counts.rate()?,
        interval: wilson(counts, CONFIDENCE)?,
        probability: mean(&said),
        labels: counts.trials,
        passes,
    })
}
