use std::collections::BTreeMap;

use rehearsal_core::Tally;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CONFIDENCE, Counts, clustered, reliability, wilson};

/// Below this many clusters, the interval itself is uncertain.
const FEW_CLUSTERS: usize = 10;

/// How a set of conversations came out. Errors stay out of both sides of every rate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Summary {
    pub passed: u64,
    pub failed: u64,
    pub errors: u64,
    /// Conversations that had no check.
    pub unchecked: u64,
    /// Conversations whose outcome a label changed. They are counted above as they now stand.
    pub overruled: u64,
    pub pass_rate: Option<f64>,
    /// Two-sided, at 95%.
    pub interval: Option<[f64; 2]>,
    pub interval_method: Option<IntervalMethod>,
    /// How many independent conversations would say as much as these.
    pub effective_size: Option<f64>,
    /// Why there is no interval, or what to bear in mind about it.
    pub interval_note: Option<String>,
    /// By k: the chance that all of k trials of a case pass.
    pub pass_hat_k: BTreeMap<u32, f64>,
    /// By k: the chance that at least one of k trials passes.
    pub pass_at_k: BTreeMap<u32, f64>,
    /// By k: how many cases had that many trials with a verdict. Each persona counts apart.
    pub cases_at_k: BTreeMap<u32, u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum IntervalMethod {
    Wilson,
    /// Allows for conversations of one case being alike.
    Clustered,
}

pub fn summarise<'a>(tallies: impl IntoIterator<Item = &'a Tally>) -> Summary {
    let tallies: Vec<_> = tallies.into_iter().collect();
    let total = |count: fn(&Tally) -> u64| tallies.iter().copied().map(count).sum();
    let cases: Vec<_> = tallies.iter().copied().map(counts).collect();
    let curve = reliability(&cases);
    let by_k = || (1..).zip(&curve);
    let Estimate { interval, method, effective_size, note } = estimate(&clusters(&tallies));
    Summary {
        passed: total(|tally| tally.passed),
        failed: total(|tally| tally.failed),
        errors: total(|tally| tally.errors),
        unchecked: total(|tally| tally.unchecked),
        overruled: total(|tally| tally.overruled),
        pass_rate: cases.iter().copied().sum::<Counts>().rate(),
        interval,
        interval_method: method,
        effective_size,
        interval_note: note,
        pass_hat_k: by_k().map(|(k, point)| (k, point.pass_hat_k)).collect(),
        pass_at_k: by_k().map(|(k, point)| (k, point.pass_at_k)).collect(),
        cases_at_k: by_k().map(|(k, point)| (k, point.cases)).collect(),
    }
}

pub(crate) fn counts(tally: &Tally) -> Counts {
    Counts { passes: tally.passed, trials: tally.passed + tally.failed }
}

/// The clusters that have at least one verdict.
fn clusters(tallies: &[&Tally]) -> Vec<Counts> {
    let mut clusters = BTreeMap::<_, Counts>::new();
    for tally in tallies {
        let cluster = clusters.entry((tally.suite_index, &tally.cluster)).or_default();
        *cluster = [*cluster, counts(tally)].into_iter().sum();
    }
    clusters.into_values().filter(|cluster| cluster.trials > 0).collect()
}

#[derive(Default)]
struct Estimate {
    interval: Option<[f64; 2]>,
    method: Option<IntervalMethod>,
    effective_size: Option<f64>,
    note: Option<String>,
}

fn estimate(clusters: &[Counts]) -> Estimate {
    let all: Counts = clusters.iter().copied().sum();
    if all.trials == 0 {
        let note = "No conversation passed or failed, so there is no rate.";
        return Estimate { note: Some(note.to_owned()), ..Estimate::default() };
    }
    let repeats = all.trials > clusters.len() as u64;
    match clustered(clusters).filter(|_| repeats) {
        Some(related) => Estimate {
            interval: Some(related.interval),
            method: Some(IntervalMethod::Clustered),
            effective_size: Some(related.effective_size),
            note: (clusters.len() < FEW_CLUSTERS).then(|| {
                format!(
                    "With only {} unrelated cases the interval is rough; \
                     more cases narrow it faster than more trials.",
                    clusters.len()
                )
            }),
        },
        None => Estimate {
            interval: wilson(all, CONFIDENCE),
            method: Some(IntervalMethod::Wilson),
            effective_size: Some(all.trials as f64),
            note: repeats.then(|| "The interval speaks for this one case only.".to_owned()),
        },
    }
}
