//! Two sides' verdicts on the same things, counted. A pass is the positive class.

use std::ops::Add;

use rehearsal_core::Outcome;
use serde::Serialize;
use ts_rs::TS;

use crate::Counts;
use crate::interval::Z;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
pub struct Confusion {
    pub true_passes: u64,
    pub true_fails: u64,
    /// Only the judge passed these.
    pub false_passes: u64,
    /// Only the judge failed these.
    pub false_fails: u64,
}

impl Confusion {
    pub fn total(self) -> u64 {
        self.true_passes + self.true_fails + self.false_passes + self.false_fails
    }

    pub fn accuracy(self) -> Counts {
        Counts { passes: self.true_passes + self.true_fails, trials: self.total() }
    }

    pub fn sensitivity(self) -> Counts {
        Counts { passes: self.true_passes, trials: self.true_passes + self.false_fails }
    }

    pub fn specificity(self) -> Counts {
        Counts { passes: self.true_fails, trials: self.true_fails + self.false_passes }
    }

    /// The passes among the labels.
    pub fn labelled(self) -> Counts {
        Counts { passes: self.true_passes + self.false_fails, trials: self.total() }
    }

    /// The passes among the judge's verdicts.
    pub fn judged(self) -> Counts {
        Counts { passes: self.true_passes + self.false_passes, trials: self.total() }
    }

    /// How many labels the rarer of passes and failures has.
    pub fn rarer_label(self) -> u64 {
        self.sensitivity().trials.min(self.specificity().trials)
    }

    /// Cohen's. It is undefined when both sides give one and the same answer throughout.
    pub fn kappa(self) -> Option<f64> {
        let (n, labelled, judged) = (self.total(), self.labelled().passes, self.judged().passes);
        // Both shares of agreement are kept as whole numbers over n squared, so that 1 is exact.
        let by_chance = labelled * judged + (n - labelled) * (n - judged);
        let observed = n * self.accuracy().passes;
        (by_chance < n * n)
            .then(|| (observed as f64 - by_chance as f64) / (n * n - by_chance) as f64)
    }

    /// The large-sample interval of Fleiss, Cohen and Everitt, after adding one to each count.
    /// Without that, it has no width for a judge that is flawless or passes everything.
    pub fn kappa_interval(self) -> Option<[f64; 2]> {
        let kappa = self.kappa()?;
        let smoothed =
            self + Self { true_passes: 1, true_fails: 1, false_passes: 1, false_fails: 1 };
        let (centre, n) = (smoothed.kappa()?, smoothed.total() as f64);
        let (labelled, judged) = (smoothed.labelled().rate()?, smoothed.judged().rate()?);
        let by_chance = labelled * judged + (1.0 - labelled) * (1.0 - judged);
        let rest = 1.0 - centre;
        let influences = [
            (smoothed.true_passes, 1.0 - (labelled + judged) * rest),
            (smoothed.true_fails, 1.0 - (2.0 - labelled - judged) * rest),
            (smoothed.false_fails, (judged + 1.0 - labelled) * rest),
            (smoothed.false_passes, (1.0 - judged + labelled) * rest),
        ];
        let squares: f64 = influences.iter().map(|(count, it)| *count as f64 / n * it * it).sum();
        let variance = (squares - (centre - by_chance * rest).powi(2)).max(0.0) / n;
        let half_width = Z * variance.sqrt() / (1.0 - by_chance);
        Some([(centre - half_width).clamp(-1.0, kappa), (centre + half_width).clamp(kappa, 1.0)])
    }
}

impl Add for Confusion {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            true_passes: self.true_passes + other.true_passes,
            true_fails: self.true_fails + other.true_fails,
            false_passes: self.false_passes + other.false_passes,
            false_fails: self.false_fails + other.false_fails,
        }
    }
}

/// Each pair is a label and a verdict. A pair with an error is not counted.
impl FromIterator<(Outcome, Outcome)> for Confusion {
    fn from_iter<I: IntoIterator<Item = (Outcome, Outcome)>>(pairs: I) -> Self {
        use Outcome::{Error, Fail, Pass};
        let mut counts = Self::default();
        for pair in pairs {
            match pair {
                (Pass, Pass) => counts.true_passes += 1,
                (Fail, Fail) => counts.true_fails += 1,
                (Fail, Pass) => counts.false_passes += 1,
                (Pass, Fail) => counts.false_fails += 1,
                (Error, _) | (_, Error) => {}
            }
        }
        counts
    }
}
