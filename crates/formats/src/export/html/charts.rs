//! Where the marks of the report's charts go. Lengths are percentages of a chart's side.

use std::collections::HashMap;

use rehearsal_report::{Summary, percent};
use serde_json::{Value, json};

use crate::export::overview::{Group, range, share};
use crate::export::{Overview, Played};

const MOST_ROWS: usize = 40;
const MOST_K: usize = 10;

/// The number of each row of the tables, by which the page finds the conversations behind it.
pub(super) type Rows<'a> = HashMap<Group<'a>, usize>;

pub(super) fn rate_tables(overview: &Overview) -> (Vec<Value>, Rows<'_>) {
    let (mut tables, mut numbers, mut next) = (Vec::new(), Rows::new(), 0..);
    for mut split in overview.splits().into_iter().filter(|split| !split.says_nothing()) {
        let left_out = split.keep_lowest(MOST_ROWS);
        let rows = split.rates.iter().zip(&mut next).map(|(rate, number)| {
            let summary = rate.summary;
            json!({
                "number": *numbers.entry(rate.group).or_insert(number),
                "name": overview.name_of(rate.group),
                "rate": share(summary.pass_rate),
                "range": range(summary.interval),
                "mark": mark(summary),
                "passed": summary.passed,
                "judged": summary.passed + summary.failed,
                "errors": summary.errors,
            })
        });
        let rows: Vec<_> = rows.collect();
        tables.push(json!({ "by": split.by, "rows": rows, "left_out": left_out }));
    }
    (tables, numbers)
}

/// A rate as a dot on its interval.
pub(super) fn mark(summary: &Summary) -> Option<Value> {
    let (rate, [low, high]) = summary.pass_rate.zip(summary.interval)?;
    Some(json!({ "at": length(rate), "from": length(low), "to": length(high) }))
}

/// The parts of a bar that all the conversations make up.
pub(super) fn outcomes(played: Played) -> Vec<Value> {
    let parts = [
        ("pass", "Passed", played.passed),
        ("fail", "Failed", played.failed),
        ("error", "Errors", played.errors),
        ("unchecked", "Not checked", played.unchecked),
    ];
    let (total, mut before) = (played.total().max(1) as f64, 0);
    let part = |(outcome, name, count): (&str, &str, u64)| {
        let (from, width) = (length(before as f64 / total), length(count as f64 / total));
        before += count;
        json!({ "outcome": outcome, "name": name, "count": count, "from": from, "width": width })
    };
    parts.into_iter().map(part).collect()
}

/// The points of pass^k and pass@k, if cases have several trials.
pub(super) fn curve(summary: &Summary) -> Vec<Value> {
    let count = summary.pass_hat_k.len().min(MOST_K);
    let rates = summary.pass_hat_k.iter().zip(summary.pass_at_k.values());
    let points = rates.zip(summary.cases_at_k.values()).take(count).filter(|_| count > 1);
    let point = |(((&k, &all), &any), cases): (((&u32, &f64), &f64), &u64)| {
        let height = |rate: f64| json!({ "y": length(1.0 - rate), "rate": percent(rate) });
        let x = length(f64::from(k - 1) / (count - 1) as f64);
        json!({ "k": k, "x": x, "all": height(all), "any": height(any), "cases": cases })
    };
    points.map(point).collect()
}

fn length(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}
