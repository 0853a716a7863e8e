//! Scales, for checks that have more to say than pass or fail.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Detail {
    /// From 1 (the outcome was not reached at all) to 5 (fully).
    Rating { rating: u8, pass_mark: u8 },
    /// Grades that add up to the score. Other settings give a new score with no model call.
    Grades { grades: Vec<Graded>, scoring: Scoring },
    /// The principles that a reply broke, in the brand's own words.
    Principles { broken: Vec<String> },
}

/// The grade of one reply, or of one criterion.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Graded {
    pub turn: Option<u32>,
    pub criterion: Option<String>,
    pub verdict: Grade,
    /// Empty while a local judge has not explained it.
    pub reason: String,
}

/// How far something holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    Fully,
    Mostly,
    Partial,
    Minor,
    None,
}

impl Grade {
    /// From the best to the worst.
    pub const ALL: [Self; 5] = [Self::Fully, Self::Mostly, Self::Partial, Self::Minor, Self::None];

    pub fn weight(self) -> f64 {
        [1.0, 0.9, 0.7, 0.3, 0.0][self as usize]
    }

    pub fn as_str(self) -> &'static str {
        ["fully", "mostly", "partial", "minor", "none"][self as usize]
    }
}

/// How grades become a score and an outcome. The formulas are those of eval-ai-library.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct Scoring {
    pub formula: Formula,
    /// From 0.1 to 1. It has nothing to do with sampling.
    pub temperature: f64,
    /// The lowest score that passes.
    pub threshold: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Formula {
    /// A lower temperature is harsher.
    #[default]
    PowerMean,
    /// A lower temperature favours the best grades.
    Softmax,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { formula: Formula::PowerMean, temperature: 0.5, threshold: 0.7 }
    }
}

impl Scoring {
    pub fn validate(self) -> Result<Self, String> {
        let Self { temperature, threshold, .. } = self;
        if !(0.1..=1.0).contains(&temperature) {
            Err(format!("the temperature {temperature} is out of range; use 0.1 to 1"))
        } else if !(0.0..=1.0).contains(&threshold) {
            Err(format!("the threshold {threshold} is out of range; use 0 to 1"))
        } else {
            Ok(self)
        }
    }

    /// The score, rounded to four places, and whether it passes.
    pub fn score(self, grades: &[Grade]) -> Result<(f64, bool), String> {
        self.validate()?;
        if grades.is_empty() {
            return Err("there is no verdict to score".to_owned());
        }
        let weights: Vec<_> = grades.iter().map(|grade| grade.weight()).collect();
        let score = round_score(match self.formula {
            Formula::PowerMean => power_mean(&weights, self.temperature),
            Formula::Softmax => softmax(&weights, self.temperature),
        });
        Ok((score, score >= self.threshold))
    }
}

/// Scores are rounded before they meet a threshold, so that what is shown is what decides.
pub fn round_score(score: f64) -> f64 {
    (score * 1e4).round() / 1e4
}

fn power_mean(weights: &[f64], temperature: f64) -> f64 {
    let count = weights.len() as f64;
    let mean_of = |term: &dyn Fn(f64) -> f64| weights.iter().map(|&w| term(w)).sum::<f64>() / count;
    let power = 22.5 * temperature - 10.25;
    let mean = if power.abs() < 1e-12 {
        mean_of(&|weight| weight.max(1e-9).ln()).exp()
    } else {
        let floor = if power < 0.0 { 1e-9 } else { 0.0 };
        mean_of(&|weight| weight.max(floor).powf(power)).powf(power.recip())
    };
    let severity = (1.5 - temperature) * ((count - 1.0) / 4.0).min(1.0);
    mean * mean_of(&|weight| f64::from(weight > 0.0)).powf(severity)
}

fn softmax(weights: &[f64], temperature: f64) -> f64 {
    let pulls = weights.iter().map(|weight| (weight / temperature).exp());
    let weighted: f64 = pulls.clone().zip(weights).map(|(pull, weight)| pull * weight).sum();
    let poor = weights.iter().filter(|&&weight| weight <= 0.4).count() as f64;
    weighted / pulls.sum::<f64>() * (1.0 - 0.1 * poor).max(0.0)
}
