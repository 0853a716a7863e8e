//! How judges did against verdicts that are known: a suite's judge tests, and labels.

use console::style;
use rehearsal_app::{Agreement, JudgeTests, LeftOut, kappa_range, kappa_text};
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
        let decisive =
            test.judgments.iter().filter(|it| !it.is_vote() && it.outcome == test.outcome);
        for judgment in decisive.filter(|it| !it.reason.is_empty()) {
            text += &inert(&format!("  {}: {}\n", preview(&test.name), preview(&judgment.reason)));
        }
    }
    let heading = "Agreement on the judge tests, which are in no pass rate";
    format!("{text}\n{}", figures(heading, &tests.agreement))
}

pub fn with_labels(agreement: &[Agreement], left_out: Option<&LeftOut>) -> Option<String> {
    let table = (!agreement.is_empty()).then(|| figures("Agreement with the labels", agreement));
    let notes = left_out.iter().flat_map(|it| &it.notes).map(|note| inert(note) + "\n");
    Some(table.into_iter().chain(notes).collect::<String>()).filter(|text| !text.is_empty())
}

/// Each judge's intervals are on a line below its figures.
fn figures(heading: &str, agreement: &[Agreement]) -> String {
    let rows = |it: &Agreement| {
        let [accuracy, kept, caught] =
            [it.confusion.accuracy(), it.confusion.sensitivity(), it.confusion.specificity()]
                .map(|counts| share(counts.rate(), counts.passes, counts.trials));
        let intervals = [
            "  95% interval".to_owned(),
            interval(it.accuracy_interval),
            it.kappa_interval.map_or("-".to_owned(), kappa_range),
            interval(it.sensitivity_interval),
            interval(it.specificity_interval),
            String::new(),
        ];
        [
            [
                inert(&it.judge),
                accuracy,
                kappa_text(it.kappa, None),
                kept,
                caught,
                it.errors.to_string(),
            ],
            intervals.map(|text| style(text).dim().to_string()),
        ]
    };
    let columns = ["JUDGE", "ACCURACY", "KAPPA", "PASSES KEPT", "FAILS CAUGHT", "ERRORS"];
    let rows: Vec<_> = agreement.iter().flat_map(rows).collect();
    format!("{}\n{}", style(heading).bold(), table(columns, &rows))
}

pub fn share(rate: Option<f64>, part: u64, whole: u64) -> String {
    rate.map_or("unavailable".to_owned(), |rate| format!("{} ({part}/{whole})", percent(rate)))
}
