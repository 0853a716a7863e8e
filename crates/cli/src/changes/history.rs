//! A suite's history as a table, with a bar for each rate.

use console::style;
use rehearsal_app::{HistoryPoint, SuiteHistory};

use crate::output::{cell, interval, table};
use crate::report::rate;

const BAR_WIDTH: usize = 20;

pub fn text(history: &SuiteHistory) -> String {
    let name = style(cell(&history.suite)).bold();
    if history.points.is_empty() {
        return format!("{name} has not been run yet.\n");
    }
    let rows: Vec<_> = history.points.iter().map(row).collect();
    let header = ["RUN", "STARTED", "", "PASS RATE", "95% INTERVAL", "ERRORS", ""];
    format!("{name}\n{}", table(header, &rows))
}

fn row(point: &HistoryPoint) -> [String; 7] {
    let HistoryPoint { run, variant, summary, .. } = point;
    let bar = summary.pass_rate.map(|rate| {
        let filled = (rate * BAR_WIDTH as f64).round() as usize;
        "█".repeat(filled) + &"░".repeat(BAR_WIDTH - filled)
    });
    let notes = [
        point.pinned.then_some("baseline"),
        point.edited.then_some("edited"),
        point.aside.as_deref(),
    ];
    [
        cell(&variant.as_ref().map_or(run.to_string(), |variant| format!("{run}:{variant}"))),
        cell(&point.started_at),
        bar.unwrap_or_default(),
        rate(summary),
        interval(summary.interval),
        summary.errors.to_string(),
        notes.into_iter().flatten().collect::<Vec<_>>().join(", "),
    ]
}
