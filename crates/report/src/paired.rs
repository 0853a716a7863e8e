//! Whether one side does better than another on the same things.

use fastrand::Rng;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal};

use crate::{CONFIDENCE, quantile};

/// Up to this many differences, every assignment of signs is tried.
const MOST_ENUMERATED: usize = 20;
/// With fewer differences, the bootstrap runs narrow.
const FEWEST_RESAMPLED: usize = 30;
/// With more, resampling only finds the normal distribution, and slowly.
const MOST_RESAMPLED: usize = 1000;
const DRAWS: usize = 10_000;
/// Every report of the same differences is the same.
const SEED: u64 = 1;
const ROUNDING: f64 = 1e-9;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Paired {
    pub mean: f64,
    /// There is none when all the differences are equal.
    pub interval: Option<[f64; 2]>,
    /// The chance of a mean so far from 0 if neither side were better.
    pub p: f64,
}

/// The permutation test of independent differences, each from -1 to 1, and an interval for their
/// mean. For single verdicts it is McNemar's exact test.
pub fn paired(differences: &[f64]) -> Option<Paired> {
    (!differences.is_empty()).then(|| Paired {
        mean: mean(differences),
        interval: interval(differences),
        p: permutation_p(differences),
    })
}

/// McNemar's exact test, from how many things only the one side got right, and only the other.
pub fn mcnemar(only_one: u64, only_other: u64) -> f64 {
    let tosses = Binomial::new(0.5, only_one + only_other).expect("a half is a probability");
    (2.0 * tosses.cdf(only_one.min(only_other))).min(1.0)
}

/// Holm's adjustment of tests that were made together, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut highest) = (p_values.to_vec(), 0.0_f64);
    for (rank, index) in order.into_iter().enumerate() {
        highest = highest.max(p_values[index] * (p_values.len() - rank) as f64);
        adjusted[index] = highest.min(1.0);
    }
    adjusted
}

fn permutation_p(differences: &[f64]) -> f64 {
    let changes: Vec<_> = differences.iter().copied().filter(|it| it.abs() > ROUNDING).collect();
    if changes.windows(2).all(|pair| (pair[0].abs() - pair[1].abs()).abs() < ROUNDING) {
        let gains = changes.iter().filter(|change| **change > 0.0).count();
        return mcnemar(gains as u64, (changes.len() - gains) as u64);
    }
    let observed = changes.iter().sum::<f64>().abs();
    let is_as_far = |sum: &f64| sum.abs() >= observed - ROUNDING;
    if changes.len() <= MOST_ENUMERATED {
        let either_sign = |sums: Vec<f64>, change: &f64| {
            sums.iter().flat_map(|sum| [sum + change, sum - change]).collect()
        };
        let sums = changes.iter().fold(vec![0.0], either_sign);
        sums.iter().copied().filter(is_as_far).count() as f64 / sums.len() as f64
    } else if changes.len() <= MOST_RESAMPLED {
        let mut random = Rng::with_seed(SEED);
        let draw = |_| changes.iter().map(|it| if random.bool() { *it } else { -it }).sum();
        ((0..DRAWS).map(draw).filter(is_as_far).count() + 1) as f64 / (DRAWS + 1) as f64
    } else {
        let spread = changes.iter().map(|change| change * change).sum::<f64>().sqrt();
        2.0 * Normal::standard().sf(observed / spread)
    }
}

fn interval(differences: &[f64]) -> Option<[f64; 2]> {
    let (size, centre) = (differences.len(), mean(differences));
    if differences.iter().all(|it| (it - centre).abs() < ROUNDING) {
        return None;
    }
    let tail = (1.0 - CONFIDENCE) / 2.0;
    if (FEWEST_RESAMPLED..=MOST_RESAMPLED).contains(&size) {
        let mut random = Rng::with_seed(SEED);
        let draw = |_| (0..size).map(|_| differences[random.u32(..size as u32) as usize]).sum();
        let mut sums: Vec<f64> = (0..DRAWS).map(draw).collect();
        sums.sort_by(f64::total_cmp);
        let percentile = |share: f64| sums[(share * (DRAWS - 1) as f64).round() as usize];
        return Some([tail, 1.0 - tail].map(|share| percentile(share) / size as f64));
    }
    let freedom = (size - 1) as f64;
    let variance = differences.iter().map(|it| (it - centre).powi(2)).sum::<f64>() / freedom;
    let half_width = quantile(1.0 - tail, Some(freedom))? * (variance / size as f64).sqrt();
    Some([(centre - half_width).max(-1.0), (centre + half_width).min(1.0)])
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
