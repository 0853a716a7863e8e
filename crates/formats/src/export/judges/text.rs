//! The figures for a reader, rounded, in Markdown.

use std::io::{self, Write};

use rehearsal_report::{
    Comparison, Counts, Effort, JudgeComparison, JudgePair, kappa_text, percent, points,
};

use super::rows::agreement_of;
use super::{minor_criteria, remarks, scopes};
use crate::export::markdown::{cell, table, text};
use crate::export::overview::range;

const UNKNOWN: &str = "–";

pub fn markdown(all: &JudgeComparison, out: &mut dyn Write) -> io::Result<()> {
    let mut blocks = Vec::new();
    for (check, comparison) in scopes(all) {
        blocks.push(format!("## {}", text(check)));
        blocks.extend([judges(comparison), pairs(comparison)]);
        blocks.extend(remarks(comparison).map(|remark| text(remark)));
    }
    blocks.extend(minor_criteria(all));
    blocks.push("Brackets hold 95% intervals. Errors are in no other figure.".to_owned());
    let blocks: Vec<_> =
        blocks.iter().map(|it| it.trim_end()).filter(|it| !it.is_empty()).collect();
    writeln!(out, "{}", blocks.join("\n\n"))
}

fn judges(comparison: &Comparison) -> String {
    let row = |effort: &Effort| {
        let it = agreement_of(&effort.judge, comparison);
        let dollars = effort.cost_per_verdict.map(|cost| format!("{:.2}", cost * 1000.0));
        [
            cell(&effort.judge),
            format!("{} of {}", effort.passes, effort.verdicts),
            effort.errors.to_string(),
            share(it.confusion.accuracy(), it.accuracy_interval),
            share(it.confusion.specificity(), it.specificity_interval),
            share(it.confusion.sensitivity(), it.sensitivity_interval),
            if it.n == 0 { UNKNOWN.to_owned() } else { kappa_text(it.kappa, it.kappa_interval) },
            effort.seconds_per_verdict.map_or(UNKNOWN.to_owned(), |time| format!("{time:.2}")),
            dollars.unwrap_or(UNKNOWN.to_owned()),
        ]
    };
    let header = [
        "Judge",
        "Passes",
        "Errors",
        "Agrees with labels",
        "Failures caught",
        "Passes kept",
        "Kappa",
        "Seconds each",
        "Dollars per 1,000",
    ];
    table(header, comparison.judges.iter().map(row))
}

fn pairs(comparison: &Comparison) -> String {
    let row = |JudgePair { first, second, concord, test, .. }: &JudgePair| {
        let [alone, gain, p] = test.as_ref().map_or([UNKNOWN; 3].map(str::to_owned), |test| {
            let ends = |[low, high]: [f64; 2]| format!(" ({} to {})", points(low), points(high));
            let p = test.adjusted_p;
            [
                format!(
                    "{} and {} of {}",
                    test.only_first_right, test.only_second_right, test.labels
                ),
                points(test.difference) + &test.difference_interval.map(ends).unwrap_or_default(),
                if p < 0.001 { "under 0.001".to_owned() } else { format!("{p:.3}") },
            ]
        });
        [
            cell(first),
            cell(second),
            share(Counts { passes: concord.agreed, trials: concord.n }, concord.agreement_interval),
            kappa_text(concord.kappa, concord.kappa_interval),
            alone,
            gain,
            p,
        ]
    };
    let header =
        ["First", "Second", "Agree", "Kappa", "Right alone", "Second's gain, points", "Adjusted p"];
    table(header, comparison.pairs.iter().map(row))
}

fn share(counts: Counts, interval: Option<[f64; 2]>) -> String {
    counts.rate().map_or(UNKNOWN.to_owned(), |rate| {
        format!("{} of {}, {} ({})", counts.passes, counts.trials, percent(rate), range(interval))
    })
}
