//! What a judge's verdicts take: time, money, and calls that come to nothing.

use rehearsal_core::{Judgment, Outcome, Usage};
use serde::Serialize;
use ts_rs::TS;

use crate::paired::mean;
use crate::questions::Verdict;

/// What judgments do not record about their judges.
pub trait JudgeTerms {
    /// Whether it runs on this computer.
    fn is_local(&self, judge: &str) -> bool;
    /// In US dollars, if it is known.
    fn cost(&self, judge: &str, usage: Option<Usage>) -> Option<f64>;
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Effort {
    pub judge: String,
    /// It runs on this computer.
    pub local: bool,
    /// Its passes and fails.
    pub verdicts: u64,
    pub passes: u64,
    pub errors: u64,
    /// The verdicts that were replayed. They are not timed.
    pub cached: u64,
    pub seconds_per_verdict: Option<f64>,
    /// In US dollars, at today's prices. It is unknown if that of any verdict is.
    pub cost_per_verdict: Option<f64>,
}

impl Effort {
    pub(super) fn of(judge: &str, all: &[&Verdict], terms: &impl JudgeTerms) -> Self {
        let verdicts: Vec<_> = all.iter().filter(|it| it.outcome != Outcome::Error).collect();
        let is_cached = |it: &Verdict| it.judgments.iter().chain(&it.votes).any(|it| it.cached);
        let fresh: Vec<_> = verdicts.iter().filter(|verdict| !is_cached(verdict)).collect();
        let seconds = |it: &&Judgment| Some(it.latency_ms? as f64 / 1000.0);
        let seconds =
            fresh.iter().filter_map(|it| it.judgments.iter().map(seconds).sum()).collect();
        // A replay keeps the usage of the call that it repeats, and so says what that one cost.
        let cost = |it: &&Judgment| terms.cost(it.judge.as_deref()?, it.usage);
        let costs: Option<Vec<f64>> =
            verdicts.iter().map(|it| it.calls().iter().map(cost).sum()).collect();
        let mut callees = all.iter().flat_map(|it| it.calls()).filter_map(|it| it.judge.as_deref());
        let average = |values: Vec<f64>| (!values.is_empty()).then(|| mean(&values));
        Self {
            judge: judge.to_owned(),
            local: callees.all(|callee| terms.is_local(callee)),
            verdicts: verdicts.len() as u64,
            passes: verdicts.iter().filter(|it| it.outcome == Outcome::Pass).count() as u64,
            errors: (all.len() - verdicts.len()) as u64,
            cached: (verdicts.len() - fresh.len()) as u64,
            seconds_per_verdict: average(seconds),
            cost_per_verdict: costs.and_then(average),
        }
    }
}
