//! Two-sided intervals for a pass rate.

use rehearsal_core::Outcome;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The level of every interval that is shown.
pub const CONFIDENCE: f64 = 0.95;
/// The normal quantile of a two-sided interval at that level.
pub(crate) const Z: f64 = 1.959_963_984_540_054;

/// Passes out of the trials that were not errors.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub passes: u64,
    pub trials: u64,
}

impl Counts {
    pub fn rate(self) -> Option<f64> {
        (self.trials > 0).then(|| self.passes as f64 / self.trials as f64)
    }
}

/// One trial, or none for an error.
impl From<Outcome> for Counts {
    fn from(outcome: Outcome) -> Self {
        Self {
            passes: (outcome == Outcome::Pass).into(),
            trials: (outcome != Outcome::Error).into(),
        }
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, next| Self {
            passes: sum.passes + next.passes,
            trials: sum.trials + next.trials,
        })
    }
}

/// Wilson's score interval, for independent trials.
pub fn wilson(counts: Counts, confidence: f64) -> Option<[f64; 2]> {
    wilson_at(counts.rate()?, counts.trials as f64, confidence)
}

/// The same, for a rate that says as much as `size` independent trials would.
pub fn wilson_at(rate: f64, size: f64, confidence: f64) -> Option<[f64; 2]> {
    Some(score_interval(rate, size, quantile((1.0 + confidence) / 2.0, None)?))
}

/// The quantile of Student's t, or of the normal distribution without degrees of freedom.
pub fn quantile(probability: f64, degrees_of_freedom: Option<f64>) -> Option<f64> {
    (0.0..=1.0).contains(&probability).then_some(())?;
    Some(match degrees_of_freedom {
        Some(degrees) => StudentsT::new(0.0, 1.0, degrees).ok()?.inverse_cdf(probability),
        None => Normal::standard().inverse_cdf(probability),
    })
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Clustered {
    pub interval: [f64; 2],
    pub standard_error: f64,
    /// How many independent trials would say as much.
    pub effective_size: f64,
}

/// The interval for trials that come in related groups: Wilson's, at the effective size of Korn
/// and Graubard (1998) and with Student's quantile. It needs two clusters that have trials.
pub fn clustered(clusters: &[Counts]) -> Option<Clustered> {
    let clusters: Vec<_> = clusters.iter().copied().filter(|cluster| cluster.trials > 0).collect();
    if clusters.len() < 2 {
        return None;
    }
    let all: Counts = clusters.iter().copied().sum();
    let (groups, size, rate) = (clusters.len() as f64, all.trials as f64, all.rate()?);
    let sum_of_squares = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
        clusters.iter().map(|it| term(it.passes as f64, it.trials as f64).powi(2)).sum()
    };
    let spread = sum_of_squares(&|passes, trials| passes - rate * trials);
    let variance = groups / (groups - 1.0) * spread / (size * size);
    let standard_error = variance.sqrt();
    if groups == size {
        let interval = wilson(all, CONFIDENCE)?;
        return Some(Clustered { interval, standard_error, effective_size: size });
    }

    let effective_size = if all.passes == 0 || all.passes == all.trials {
        // Identical outcomes say nothing of how failures cluster, so assume that they fully do.
        size * size / sum_of_squares(&|_, trials| trials)
    } else {
        size.min(rate * (1.0 - rate) / variance)
    };
    let t = quantile((1.0 + CONFIDENCE) / 2.0, Some(groups - 1.0))?;
    let interval = score_interval(rate, effective_size, t);
    Some(Clustered { interval, standard_error, effective_size })
}

fn score_interval(rate: f64, size: f64, quantile: f64) -> [f64; 2] {
    let pull = quantile * quantile / size;
    let centre = (rate + pull / 2.0) / (1.0 + pull);
    let half_width = quantile * ((rate * (1.0 - rate) + pull / 4.0) / size).sqrt() / (1.0 + pull);
    // Rounding must not leave a rate of 0 or 1 just outside its own interval.
    [(centre - half_width).clamp(0.0, rate), (centre + half_width).clamp(rate, 1.0)]
}
