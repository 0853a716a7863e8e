//! The figures as a spreadsheet's rows, unrounded. What is unknown or undefined is an empty cell.

use rehearsal_report::{Agreement, Comparison, Effort, JudgeComparison, JudgePair};
use serde_json::{Value, json};

use super::scopes;
use crate::export::xlsx::ends;

pub(super) const JUDGES: &[&str] = &[
    "check",
    "judge",
    "local",
    "verdicts",
    "passes",
    "errors",
    "labels",
    "agreed",
    "accuracy",
    "accuracy_low",
    "accuracy_high",
    "kappa",
    "kappa_low",
    "kappa_high",
    "fails_caught",
    "fails_caught_low",
    "fails_caught_high",
    "passes_kept",
    "passes_kept_low",
    "passes_kept_high",
    "true_passes",
    "true_fails",
    "false_passes",
    "false_fails",
    "labels_with_error",
    "labels_learnt_from",
    "brier_score",
    "seconds_per_verdict",
    "dollars_per_verdict",
];

pub(super) const PAIRS: &[&str] = &[
    "check",
    "first",
    "second",
    "both_graded",
    "agreed",
    "agreement",
    "agreement_low",
    "agreement_high",
    "kappa",
    "kappa_low",
    "kappa_high",
    "labels",
    "only_first_right",
    "only_second_right",
    "accuracy_gain",
    "accuracy_gain_low",
    "accuracy_gain_high",
    "p",
    "adjusted_p",
    "better",
];

pub(super) fn judges(all: &JudgeComparison) -> Vec<Vec<Value>> {
    let rows = scopes(all).flat_map(|(check, comparison)| {
        comparison.judges.iter().map(move |effort| judge(check, effort, comparison))
    });
    rows.collect()
}

pub(super) fn pairs(all: &JudgeComparison) -> Vec<Vec<Value>> {
    let rows = scopes(all)
        .flat_map(|(check, comparison)| comparison.pairs.iter().map(move |it| pair(check, it)));
    rows.collect()
}

/// A judge that no label measures has counts of zero, and no rates.
pub(super) fn agreement_of(judge: &str, comparison: &Comparison) -> Agreement {
    let measured = comparison.agreement.iter().find(|it| it.judge == judge);
    measured.cloned().unwrap_or_else(|| Agreement::of(judge, &[]))
}

fn judge(check: &str, effort: &Effort, comparison: &Comparison) -> Vec<Value> {
    let it = agreement_of(&effort.judge, comparison);
    let counts = it.confusion;
    let curve = comparison.calibration.iter().find(|curve| curve.judge == effort.judge);
    [
        &[check, &effort.judge, if effort.local { "yes" } else { "no" }].map(Value::from)[..],
        &[effort.verdicts, effort.passes, effort.errors].map(Value::from),
        &[it.n, counts.accuracy().passes].map(Value::from),
        &estimate(it.accuracy, it.accuracy_interval),
        &estimate(it.kappa, it.kappa_interval),
        &estimate(it.specificity, it.specificity_interval),
        &estimate(it.sensitivity, it.sensitivity_interval),
        &[counts.true_passes, counts.true_fails].map(Value::from),
        &[counts.false_passes, counts.false_fails].map(Value::from),
        &[it.errors, it.learnt_from].map(Value::from),
        &[json!(curve.map(|curve| curve.brier_score))],
        &[effort.seconds_per_verdict, effort.cost_per_verdict].map(Value::from),
    ]
    .concat()
}

fn pair(check: &str, JudgePair { first, second, concord, test, .. }: &JudgePair) -> Vec<Value> {
    let mut row = vec![json!(check), json!(first), json!(second)];
    row.extend([concord.n, concord.agreed].map(Value::from));
    row.extend(estimate(concord.agreement, concord.agreement_interval));
    row.extend(estimate(concord.kappa, concord.kappa_interval));
    if let Some(test) = test {
        row.extend([test.labels, test.only_first_right, test.only_second_right].map(Value::from));
        row.extend(estimate(Some(test.difference), test.difference_interval));
        row.extend([json!(test.p), json!(test.adjusted_p), json!(test.better)]);
    }
    row
}

fn estimate(value: Option<f64>, interval: Option<[f64; 2]>) -> [Value; 3] {
    let [low, high] = ends(interval);
    [json!(value), low, high]
}
