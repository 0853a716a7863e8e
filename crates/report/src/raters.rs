//! Agreement between raters of whom none is the truth, on a scale of any number of levels.

use std::collections::BTreeMap;

/// How much worse a disagreement is for being further apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weights {
    /// All disagreements count alike, which gives Cohen's own kappa.
    Equal,
    Linear,
    Quadratic,
}

/// Cohen's weighted kappa. Ratings are positions on the whole scale, so that a level which nobody
/// used keeps its distance. It is undefined when both raters give one and the same rating throughout.
pub fn weighted_kappa(pairs: &[(u8, u8)], weights: Weights) -> Option<f64> {
    let weight = |a: u8, b: u8| match weights {
        Weights::Equal => f64::from(a != b),
        Weights::Linear => f64::from(a.abs_diff(b)),
        Weights::Quadratic => f64::from(a.abs_diff(b)).powi(2),
    };
    let firsts = frequencies(pairs.iter().map(|pair| pair.0));
    let seconds = frequencies(pairs.iter().map(|pair| pair.1));
    let observed: f64 = pairs.iter().map(|&(a, b)| weight(a, b)).sum();
    let by_chance = over_pairs(&firsts, &seconds, weight);
    (by_chance > 0.0).then(|| 1.0 - observed * pairs.len() as f64 / by_chance)
}

/// What the difference between two ratings means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Nominal,
    Ordinal,
    Interval,
}

/// Krippendorff's alpha, from the ratings that each item got. An item with fewer than two is
/// left out. It is undefined when all ratings are the same.
pub fn krippendorff_alpha(items: &[Vec<u8>], scale: Scale) -> Option<f64> {
    let items = || items.iter().filter(|ratings| ratings.len() > 1);
    let totals = frequencies(items().flatten().copied());
    let distance = |a: u8, b: u8| match scale {
        Scale::Nominal => f64::from(a != b),
        Scale::Interval => f64::from(a.abs_diff(b)).powi(2),
        Scale::Ordinal => {
            let between: f64 = totals.range(a.min(b)..=a.max(b)).map(|(_, count)| count).sum();
            (between - (totals[&a] + totals[&b]) / 2.0).powi(2)
        }
    };
    let within = |ratings: &Vec<u8>| {
        let own = frequencies(ratings.iter().copied());
        over_pairs(&own, &own, distance) / (ratings.len() - 1) as f64
    };
    let observed: f64 = items().map(within).sum();
    let by_chance = over_pairs(&totals, &totals, distance);
    (by_chance > 0.0).then(|| 1.0 - (totals.values().sum::<f64>() - 1.0) * observed / by_chance)
}

type Frequencies = BTreeMap<u8, f64>;

fn frequencies(ratings: impl Iterator<Item = u8>) -> Frequencies {
    let mut counts = Frequencies::new();
    ratings.for_each(|rating| *counts.entry(rating).or_default() += 1.0);
    counts
}

/// The sum of `term` over every way to take one rating from each side.
fn over_pairs(firsts: &Frequencies, seconds: &Frequencies, term: impl Fn(u8, u8) -> f64) -> f64 {
    let pairs = firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second)));
    pairs.map(|((&a, times_a), (&b, times_b))| times_a * times_b * term(a, b)).sum()
}
