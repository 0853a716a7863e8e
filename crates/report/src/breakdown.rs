//! A run's results, split in each way that applies to it.

use std::collections::BTreeSet;
use std::hash::Hash;

use rehearsal_core::{Detail, Judgment, Outcome, Tally, Trial, TrialResult};
use serde::Serialize;
use ts_rs::TS;

use crate::groups::grouped;
use crate::{Summary, summarise};

/// How the slice of cases that no augmenter rewrote is named.
const PLAIN: &str = "none";

/// A list that does not apply to the run is empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Breakdown {
    pub suites: Vec<Slice>,
    pub cases: Vec<Slice>,
    /// Of simulated users.
    pub personas: Vec<Slice>,
    pub archetypes: Vec<Slice>,
    /// Named by their ids.
    pub generated_personas: Vec<Slice>,
    /// The plain cases are the slice `none`.
    pub augmenters: Vec<Slice>,
    /// The most broken first.
    pub principles: Vec<BrokenPrinciple>,
    pub checks: Vec<CheckResult>,
}

/// The conversations that have something in common.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Slice {
    pub name: String,
    /// For a suite, a case or a generated persona, whose names may recur in other suites.
    pub suite_index: Option<u32>,
    #[serde(flatten)]
    pub summary: Summary,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct BrokenPrinciple {
    pub principle: String,
    pub conversations: u64,
}

/// How one check came out over the conversations that were graded or labelled by it.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CheckResult {
    pub check: String,
    pub kind: String,
    pub mean_score: Option<f64>,
    #[serde(flatten)]
    pub summary: Summary,
}

pub fn break_down(results: &[TrialResult]) -> Breakdown {
    let by = |name: fn(&Trial) -> Option<&str>, in_suite: bool| {
        let keyed = results.iter().filter_map(|result| {
            let trial = &result.trial;
            Some(((name(trial)?, in_suite.then_some(trial.suite_index)), result))
        });
        let slice = |((name, suite_index), own): ((&str, _), Vec<_>)| Slice {
            name: name.to_owned(),
            suite_index,
            summary: summarise(&tally(own)),
        };
        grouped(keyed).into_iter().map(slice).collect::<Vec<_>>()
    };
    let if_several = |slices: Vec<Slice>| if slices.len() > 1 { slices } else { Vec::new() };
    Breakdown {
        suites: if_several(by(|trial| Some(&trial.suite), true)),
        cases: by(|trial| Some(&trial.case), true),
        personas: by(|trial| trial.persona.as_deref(), false),
        archetypes: by(|trial| Some(&trial.lineage.as_ref()?.archetype), false),
        generated_personas: by(|trial| Some(&trial.lineage.as_ref()?.persona_id), true),
        augmenters: if_several(by(|it| Some(it.augmenter.as_deref().unwrap_or(PLAIN)), false)),
        principles: principles(results),
        checks: checks(results),
    }
}

/// One tally for each case, persona and augmenter among these trials.
pub fn tally<'a>(results: impl IntoIterator<Item = &'a TrialResult>) -> Vec<Tally> {
    tally_outcomes(
        results.into_iter().map(|result| (result, result.outcome, result.is_overruled())),
    )
}

/// Tells the trials of one case, as one persona and augmenter play it, from all others.
pub(crate) fn variant(result: &TrialResult) -> impl Copy + Eq + Hash + use<> {
    (result.trial.suite_index, result.trial.case_index)
}

/// A trial, how it or one of its checks came out, and whether a label changed that.
type Counted<'a> = (&'a TrialResult, Option<Outcome>, bool);

fn tally_outcomes<'a>(outcomes: impl Iterator<Item = Counted<'a>>) -> Vec<Tally> {
    let count = |(_, own): (_, Vec<Counted>)| {
        let TrialResult { trial, cluster, .. } = own[0].0;
        let with = |outcome| own.iter().filter(|(_, it, _)| *it == Some(outcome)).count() as u64;
        Tally {
            suite_index: trial.suite_index,
            case: trial.case.clone(),
            persona: trial.persona.clone(),
            augmenter: trial.augmenter.clone(),
            lineage: trial.lineage.clone(),
            cluster: cluster.clone(),
            passed: with(Outcome::Pass),
            failed: with(Outcome::Fail),
            errors: with(Outcome::Error),
            unchecked: own.iter().filter(|(result, it, _)| result.finished && it.is_none()).count()
                as u64,
            overruled: own.iter().filter(|(.., is_overruled)| *is_overruled).count() as u64,
        }
    };
    grouped(outcomes.map(|it| (variant(it.0), it))).into_iter().map(count).collect()
}

fn principles(results: &[TrialResult]) -> Vec<BrokenPrinciple> {
    let breaches = results.iter().flat_map(|result| {
        let failures = Judgment::deciding(&result.judgments)
            .filter(|it| it.outcome_under(&result.labels) != Outcome::Pass);
        let broken = failures.flat_map(|it| match &it.detail {
            Some(Detail::Principles { broken }) => broken.as_slice(),
            _ => &[],
        });
        // Two judges may name the same principle.
        broken.collect::<BTreeSet<_>>()
    });
    let mut principles: Vec<_> = grouped(breaches.map(|principle| (principle, ())))
        .into_iter()
        .map(|(principle, times)| BrokenPrinciple {
            principle: principle.clone(),
            conversations: times.len() as u64,
        })
        .collect();
    principles.sort_by_key(|broken| std::cmp::Reverse(broken.conversations));
    principles
}

fn checks(results: &[TrialResult]) -> Vec<CheckResult> {
    let graded = results.iter().flat_map(|result| {
        let TrialResult { judgments, labels, .. } = result;
        let rules_alone =
            |label: &&Judgment| !label.is_graded_in(judgments) && label.ruling(labels).is_some();
        let all = Judgment::deciding(judgments).chain(labels.iter().filter(rules_alone));
        let keyed = all.map(|it| ((&it.check, &it.kind), it));
        grouped(keyed).into_iter().map(move |(check, judgments)| (check, (result, judgments)))
    });
    let mut checks = Vec::new();
    for ((check, kind), graded) in grouped(graded) {
        let outcomes = graded.iter().map(|(result, judgments)| {
            let under =
                |labels| Outcome::combine(judgments.iter().map(|it| it.outcome_under(labels)));
            let outcome = under(&result.labels);
            (*result, outcome, !judgments[0].is_label() && outcome != under(&[]))
        });
        let verdicts = graded.iter().flat_map(|(_, all)| all).filter(|it| !it.is_label());
        let scores: Vec<_> = verdicts.filter_map(|it| it.score).collect();
        let mean = || scores.iter().sum::<f64>() / scores.len() as f64;
        checks.push(CheckResult {
            check: check.clone(),
            kind: kind.clone(),
            mean_score: (!scores.is_empty()).then(mean),
            summary: summarise(&tally_outcomes(outcomes)),
        });
    }
    checks
}
