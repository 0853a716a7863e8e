//! How much more evidence would make an unclear difference clear.

use serde::Serialize;
use ts_rs::TS;

use super::pairing::{Pair, Trials};
use crate::counted;

/// Normal quantiles for a two-sided test at 5%, and for a chance of 80% that it finds the effect.
const Z_TEST: f64 = 1.959_963_984_54;
const Z_POWER: f64 = 0.841_621_233_57;
/// What the exact test needs beyond its normal approximation.
const EXACT_TEST_EXTRA: f64 = 2.0;
/// Five changes in one direction give only p = 0.0625.
const FEWEST_CLUSTERS: usize = 6;
const MOST_TRIALS: u32 = 1000;
/// An effect under a point is not worth chasing, so the advice is then for one of five points.
const SMALLEST_EFFECT: f64 = 0.01;
const NOTABLE_EFFECT: f64 = 0.05;

/// Either figure gives a chance of about 80% of a clear verdict, if the effect is as large as this.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Settling {
    pub effect: f64,
    /// Of each case, on both sides. There is none when no number would do with these cases.
    pub trials: Option<u32>,
    /// Unrelated cases in all, with as many trials as now.
    pub cases: u64,
    pub sentence: String,
}

/// The differences vary because cases take a change differently, which only more cases even out,
/// and by the luck of each trial, which more trials do too.
pub(super) fn settling(clusters: &[Vec<&Pair>], differences: &[f64], observed: f64) -> Settling {
    let size = differences.len();
    let squares: f64 = differences.iter().map(|it| (it - observed).powi(2)).sum();
    let mut variance = squares / (size.max(2) - 1) as f64;
    let is_seen = observed.abs() >= SMALLEST_EFFECT;
    let effect = if is_seen { observed.abs() } else { NOTABLE_EFFECT };
    if !is_seen {
        // Such an effect would most simply be that share of the cases flipping whole.
        variance += effect * (1.0 - effect);
    }

    let sides: Vec<_> = clusters.iter().flatten().flat_map(|it| [&it.before, &it.after]).collect();
    let verdicts = || sides.iter().map(|trials| trials.counts().trials);
    let trials_now = verdicts().sum::<u64>() as f64 / sides.len() as f64;
    // One trial cannot tell luck from a real change, so at best it is all luck.
    let is_best_case = verdicts().filter(|count| *count < 2).count() * 2 >= sides.len();
    let luck = if is_best_case {
        squares / (size.max(2) - 1) as f64
    } else {
        let of_cluster = |pairs: &Vec<&Pair>| {
            luck(pairs.iter().map(|it| &it.before)) + luck(pairs.iter().map(|it| &it.after))
        };
        (clusters.iter().map(of_cluster).sum::<f64>() / size as f64).min(variance)
    };
    let suffices = |trials: &u32| {
        let left = variance - luck + luck * trials_now / f64::from(*trials);
        clusters_needed(effect, left) <= size as f64
    };
    let trials = (trials_now as u32 + 1..=MOST_TRIALS).find(suffices);
    let cases = (clusters_needed(effect, variance).ceil() as u64).max(size as u64 + 1);

    let aim = match is_seen {
        true => format!("If the difference of {:.1} points is real, settling it", effect * 100.0),
        false => format!("Finding a difference of {:.0} points", effect * 100.0),
    };
    let more_cases = format!("about {cases} unrelated cases in place of {size}");
    let sentence = match trials {
        Some(trials) => {
            let bound = if is_best_case { "at least" } else { "about" };
            format!("{aim} would take {bound} {trials} trials of each case, or {more_cases}.")
        }
        None if size < FEWEST_CLUSTERS => format!(
            "With {}, no difference can be clear, however large: that takes at least \
             {FEWEST_CLUSTERS}. {aim} would take {more_cases}.",
            counted(size as u64, "unrelated case")
        ),
        None => format!("{aim} would take {more_cases}. More trials of these would not do."),
    };
    Settling { effect, trials, cases, sentence }
}

/// Connor's size for McNemar's test (1987), which holds for any differences whose signs are permuted.
fn clusters_needed(effect: f64, variance: f64) -> f64 {
    let spread = Z_TEST * (variance + effect * effect).sqrt() + Z_POWER * variance.sqrt();
    (spread / effect).powi(2) + EXACT_TEST_EXTRA
}

/// The variance that luck gives to the pooled rate of these cases.
fn luck<'a>(cases: impl Iterator<Item = &'a Trials<'a>>) -> f64 {
    let (mut variance, mut all) = (0.0, 0.0);
    for counts in cases.map(Trials::counts) {
        let (passes, trials) = (counts.passes as f64, counts.trials as f64);
        variance += passes * (trials - passes) / (trials - 1.0).max(1.0);
        all += trials;
    }
    variance / (all * all)
}
