//! Two estimates of the pass rate that people would give, from a judge's verdicts and some labels.

use crate::interval::Z;
use crate::{Confusion, Counts};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub rate: f64,
    pub interval: [f64; 2],
}

/// Rogan and Gladen's correction of `rate`, which a judge gave over `size` independent trials, by
/// its errors on a separate `calibration` set. The interval is that of Lee et al. (arXiv 2511.21140).
///
/// It is undefined without labels of both kinds, and for a judge that is no better than chance.
pub fn rogan_gladen(rate: f64, size: f64, calibration: Confusion) -> Option<Estimate> {
    let (kept, caught) = (calibration.sensitivity(), calibration.specificity());
    let (sensitivity, specificity) = (kept.rate()?, caught.rate()?);
    let smooth = |it: Counts| Counts { passes: it.passes + 1, trials: it.trials + 2 };
    let (smooth_kept, smooth_caught) = (smooth(kept), smooth(caught));
    if !beats_chance(kept, caught) || !beats_chance(smooth_kept, smooth_caught) {
        return None;
    }
    let corrected = (rate + specificity - 1.0) / (sensitivity + specificity - 1.0);

    let smooth_size = size + Z * Z;
    let smooth_rate = (size * rate + Z * Z / 2.0) / smooth_size;
    let (sensitivity, specificity) = (smooth_kept.rate()?, smooth_caught.rate()?);
    let youden = sensitivity + specificity - 1.0;
    let centre = (smooth_rate + specificity - 1.0) / youden;
    let of_passes = sensitivity * (1.0 - sensitivity) / smooth_kept.trials as f64;
    let of_fails = specificity * (1.0 - specificity) / smooth_caught.trials as f64;
    let shift = 2.0 * Z * Z * (centre * of_passes - (1.0 - centre) * of_fails);
    let variance = smooth_rate * (1.0 - smooth_rate) / smooth_size
        + (1.0 - centre).powi(2) * of_fails
        + centre.powi(2) * of_passes;
    let interval = [-Z, Z].map(|z| centre + shift + z * variance.sqrt() / youden);
    Some(Estimate { rate: corrected, interval }.clipped())
}

/// Whether the two shares add up to more than 1, in whole numbers so that rounding has no say.
fn beats_chance(kept: Counts, caught: Counts) -> bool {
    kept.passes * caught.trials + caught.passes * kept.trials > kept.trials * caught.trials
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PredictionPowered {
    /// How far the judge is relied on, from 0 to 1.
    pub lambda: f64,
    /// It may reach beyond 0 and 1.
    pub estimate: Estimate,
    /// With fewer labels, the interval misses the truth too often to be shown.
    pub has_enough_labels: bool,
}

/// The fewest labels of a random sample that a prediction-powered interval needs.
pub(crate) const FEWEST_SAMPLED: u64 = 50;
/// The fewest labelled passes, and labelled failures, that either correction needs.
pub(crate) const FEWEST_OF_EACH: u64 = 10;

/// PPI++ (Angelopoulos, Duchi and Zrnic, arXiv 2311.01453), from a uniform random `sample` of a run
/// and the judge's verdicts on the `rest` of it. It is undefined if either is empty.
pub fn prediction_powered(sample: Confusion, rest: Counts) -> Option<PredictionPowered> {
    let (labelled, judged) = (sample.labelled().rate()?, sample.judged().rate()?);
    let (rest_rate, n, others) = (rest.rate()?, sample.total() as f64, rest.trials as f64);
    let covariance = sample.true_passes as f64 / n - labelled * judged;
    let pooled = [sample.judged(), rest].into_iter().sum::<Counts>().rate()?;
    let spread = pooled * (1.0 - pooled) * (n + others) / (n + others - 1.0);
    let lambda = if spread > 0.0 { covariance / ((1.0 + n / others) * spread) } else { 0.0 };
    let lambda = lambda.clamp(0.0, 1.0);

    let rate = labelled + lambda * (rest_rate - judged);
    let of_residuals = labelled * (1.0 - labelled) - 2.0 * lambda * covariance
        + lambda.powi(2) * judged * (1.0 - judged);
    let variance =
        lambda.powi(2) * rest_rate * (1.0 - rest_rate) / others + of_residuals.max(0.0) / n;
    Some(PredictionPowered {
        lambda,
        estimate: Estimate { rate, interval: [-Z, Z].map(|z| rate + z * variance.sqrt()) },
        has_enough_labels: sample.total() >= FEWEST_SAMPLED
            && sample.rarer_label() >= FEWEST_OF_EACH,
    })
}

impl Estimate {
    pub fn clipped(self) -> Self {
        let clip = |share: f64| share.clamp(0.0, 1.0);
        Self { rate: clip(self.rate), interval: self.interval.map(clip) }
    }

    /// The rate of two parts together, of which this one is `share`. Each end of the interval
    /// combines the two parts' distances to theirs, as for independent estimates.
    pub(crate) fn joined(self, share: f64, other: Self) -> Self {
        let rate = share * self.rate + (1.0 - share) * other.rate;
        let reach = |end: usize| {
            (share * (self.interval[end] - self.rate))
                .hypot((1.0 - share) * (other.interval[end] - other.rate))
        };
        Self { rate, interval: [rate - reach(0), rate + reach(1)] }.clipped()
    }
}
