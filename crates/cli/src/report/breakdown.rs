//! The tables that split a run's results. One that would only repeat the total is left out.

use console::style;
use rehearsal_app::{
    BrokenPrinciple, CheckResult, Findings, GridCell, GridRow, Report, Slice, Summary,
};
use rehearsal_core::{Outcome, Run, preview};

use super::{rate, trust};
use crate::output::{cell, counted, interval, table};

/// Beyond these, a table would flood the terminal. The JSON report has it whole.
const MOST_ROWS: usize = 50;
const MOST_CELLS: usize = 30;

pub fn tables(report: &Report) -> Vec<String> {
    let (run, breakdown) = (&report.view.run, &report.findings.breakdown);
    let named = |slice: &Slice| slice.name.clone();
    let by = |heading, slices: &[Slice]| {
        rates(heading, slices.iter().map(|it| (named(it), &it.summary)))
    };
    // Generated cases are many and alike, and their archetypes speak for them.
    let all_generated = report.cases.iter().all(|case| case.lineage.is_some());
    let cases = breakdown.cases.iter().filter(|_| !all_generated);
    let cases =
        cases.map(|it| (case_name(run, it.suite_index.unwrap_or(0), &it.name), &it.summary));
    let tables = [
        report.grid.as_deref().and_then(|rows| grid(run, rows)),
        rates("CASE", cases),
        checks(&report.findings),
        by("PERSONA", &breakdown.personas),
        by("AUGMENTER", &breakdown.augmenters),
        by("ARCHETYPE", &breakdown.archetypes),
        principles(&breakdown.principles),
        by("SUITE", &breakdown.suites),
    ];
    tables.into_iter().flatten().collect()
}

fn rates<'a>(heading: &str, slices: impl Iterator<Item = (String, &'a Summary)>) -> Option<String> {
    let rows: Vec<_> = slices.take(MOST_ROWS + 1).map(|(name, it)| rate_row(&name, it)).collect();
    let fits = (2..=MOST_ROWS).contains(&rows.len());
    fits.then(|| table([heading, "PASS RATE", "95% INTERVAL", "ERRORS"], &rows))
}

fn rate_row(name: &str, summary: &Summary) -> [String; 4] {
    [cell(name), rate(summary), interval(summary.interval), summary.errors.to_string()]
}

fn checks(findings: &Findings) -> Option<String> {
    let checks =
        Some(&findings.breakdown.checks).filter(|it| (2..=MOST_ROWS).contains(&it.len()))?;
    let row = |it: &CheckResult| {
        let mut judged = findings.trust_by_check.iter().flatten();
        let own = judged.find(|other| (&other.check, &other.kind) == (&it.check, &it.kind));
        let remark = own.map(|own| trust::remark(own.checked, own.corrected.as_ref()));
        let [name, rate, interval, errors] = rate_row(&it.check, &it.summary);
        [name, rate, interval, errors, remark.unwrap_or_default()]
    };
    let judge = if findings.trust_by_check.is_some() { "JUDGE" } else { "" };
    let rows: Vec<_> = checks.iter().map(row).collect();
    Some(table(["CHECK", "PASS RATE", "95% INTERVAL", "ERRORS", judge], &rows))
}

fn principles(broken: &[BrokenPrinciple]) -> Option<String> {
    let row = |it: &BrokenPrinciple| [cell(&it.principle), it.conversations.to_string()];
    let rows: Vec<_> = broken.iter().map(row).collect();
    (!rows.is_empty()).then(|| table(["PRINCIPLE BROKEN", "CONVERSATIONS"], &rows))
}

/// A long grid keeps to its flaky rows.
fn grid(run: &Run, all: &[GridRow]) -> Option<String> {
    let shown = all.iter().filter(|row| row.flaky || all.len() <= MOST_ROWS).take(MOST_ROWS);
    let rows: Vec<_> = shown.map(|row| grid_row(run, row)).collect();
    let flaky = all.iter().filter(|row| row.flaky).count() as u64;
    let key =
        format!("P passed, F failed, E error; {} of {}", counted(flaky, "flaky case"), all.len());
    (!rows.is_empty())
        .then(|| format!("{}{}", table(["CASE", "TRIALS", ""], &rows), style(key).dim()))
}

fn grid_row(run: &Run, row: &GridRow) -> [String; 3] {
    let mut name = case_name(run, row.suite_index, &row.case);
    name.extend(row.persona.iter().map(|persona| format!(", as {persona}")));
    name.extend(row.augmenter.iter().map(|augmenter| format!(", with {augmenter}")));
    let mark = |cell: &GridCell| match cell.outcome {
        Some(Outcome::Pass) => style("P").green().to_string(),
        Some(Outcome::Fail) => style("F").red().to_string(),
        Some(Outcome::Error) => style("E").yellow().to_string(),
        None => "-".to_owned(),
    };
    let mut marks: Vec<_> = row.cells.iter().take(MOST_CELLS).map(mark).collect();
    marks.extend((row.cells.len() > MOST_CELLS).then(|| "…".to_owned()));
    [cell(&name), marks.join(" "), if row.flaky { "flaky" } else { "" }.to_owned()]
}

fn case_name(run: &Run, suite_index: u32, case: &str) -> String {
    match run.suites.get(suite_index as usize).filter(|_| run.suites.len() > 1) {
        Some(suite) => format!("{}: {case}", preview(&suite.name)),
        None => case.to_owned(),
    }
}
