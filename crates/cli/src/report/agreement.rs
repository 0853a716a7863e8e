//! How judges did against verdicts that are known: a suite's judge tests, and labels.

use console::style;
use rehearsal_app::{Agreement, JudgeTests};
use rehearsal_core::{JudgeTestResult, Outcome, preview};

use super::conversation::badge;
use crate::output::{cell, inert, interval, percent, table};

pub fn judge_tests(tests: &JudgeTests) -> String {
    let row = |test: &JudgeTestResult| {
        let remark = match test.outcome {
            Outcome::Error => "no verdict",
            outcome if outcome != test.expected => "wrong",
            _ => "",
        };
        [cell(&test.name), badge(Some(test.expected)), badge(Some(test.outcome)), remark.to_owned()]
    };
    let rows: Vec<_> = tests.results.iter().map(row).collect();
    let mut text = table(["JUDGE TEST", "EXPECTED", "VERDICT", ""], &rows);
    for test in tests.results.iter().filter(|test| test.outcome != test.expected) {
        let decisive = test.judgments.iter().filter(|it| it.outcome == test.outcome);
        for judgment in decisive.filter(|it| !it.reason.is_empty()) {
            text += &inert(&format!("  {}: {}\n", preview(&test.name), preview(&judgment.reason)));
        }
    }
    let heading = "Agreement on the judge tests, which are in no pass rate";
    format!("{text}\n{}", figures(heading, &tests.agreement))
}

pub fn with_labels(agreement: &[Agreement]) -> Option<String> {
    (!agreement.is_empty()).then(|| figures("Agreement with the labels", agreement))
}

fn figures(heading: &str, agreement: &[Agreement]) -> String {
    let row = |it: &Agreement| {
        let known = it.confusion;
        let share = |rate: Option<f64>, right: u64, all: u64| {
            rate.map_or("unavailable".to_owned(), |it| format!("{} ({right}/{all})", percent(it)))
        };
        [
            inert(&it.judge),
            share(it.accuracy, known.true_passes + known.true_fails, it.n),
            interval(it.accuracy_interval),
            it.kappa.map_or("undefined".to_owned(), |kappa| format!("{kappa:.2}")),
            share(it.sensitivity, known.true_passes, known.true_passes + known.false_fails),
            share(it.specificity, known.true_fails, known.true_fails + known.false_passes),
            it.errors.to_string(),
        ]
    };
    let columns =
        ["JUDGE", "ACCURACY", "95% INTERVAL", "KAPPA", "PASSES KEPT", "FAILS CAUGHT", "ERRORS"];
    let rows: Vec<_> = agreement.iter().map(row).collect();
    format!("{}\n{}", style(heading).bold(), table(columns, &rows))
}
