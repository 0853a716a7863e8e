//! A run's report for a person at a terminal: the details first, the numbers last, where the eye is.

mod agreement;
mod breakdown;
pub mod conversation;
pub mod hunt;
pub mod judges;
pub mod ledger;
pub mod trust;

use std::collections::BTreeMap;

use console::style;
use rehearsal_app::{JudgeComparison, Report, RunView, Summary};
use rehearsal_core::{Conversation, Outcome, Run, RunStatus};

use crate::changes;
use crate::output::{counted, inert, percent, word};

/// Beyond these, a report points to the fuller ones instead of flooding the terminal.
const MOST_PROBLEMS: usize = 20;
const MOST_K: usize = 8;

/// A `comparison` of the judges takes the place of their agreement with the labels.
pub fn text(report: &Report, transcripts: bool, comparison: Option<&JudgeComparison>) -> String {
    let (run, findings) = (&report.view.run, &report.findings);
    let mut sections = vec![heading(run)];
    sections.extend(findings.judge_tests.as_ref().map(agreement::judge_tests));
    let shown = |it| conversation::text(it, run.suites.len() > 1, transcripts);
    if transcripts {
        sections.extend(report.conversations.iter().map(shown));
    } else {
        let has_problem = |it: &&Conversation| it.outcome.is_some_and(|it| it != Outcome::Pass);
        let mut problems = report.conversations.iter().filter(has_problem);
        sections.extend(problems.by_ref().take(MOST_PROBLEMS).map(shown));
        if let more @ 1.. = problems.count() {
            sections.push(format!("{more} more did not pass."));
        }
    }
    sections.extend(breakdown::tables(report));
    sections.extend(ledger::tables(&report.ledger));
    let spoiled = report.realism.as_ref().and_then(crate::realism::spoiled);
    sections.push(format!("{}\n{}", totals(&report.view.summary), spoiled.unwrap_or_default()));
    sections.extend(report.view.trust.as_ref().map(|it| trust::lines(it, &run.id)));
    sections.extend(match comparison {
        Some(comparison) => Some(judges::in_brief(comparison, &run.id)),
        None => agreement::with_labels(
            findings.agreement.as_deref().unwrap_or_default(),
            findings.labels_left_out.as_ref(),
        ),
    });
    sections.extend(findings.cascades.iter().flatten().map(|it| inert(&it.sentence)));
    sections.extend(report.realism.as_ref().map(|it| crate::realism::in_brief(it, &run.id)));
    sections.extend(run.warnings.iter().map(|warning| format!("Warning: {}", inert(warning))));
    sections
        .extend((!report.variants.is_empty()).then(|| changes::text::variants(&report.variants)));
    sections.extend(report.baseline.as_ref().map(changes::text::in_full));
    sections.push(next_step(&report.view, report.conversations.len() as u64, transcripts));
    joined(&sections)
}

fn joined(sections: &[String]) -> String {
    sections.iter().map(|section| section.trim_end()).collect::<Vec<_>>().join("\n\n")
}

fn heading(run: &Run) -> String {
    let mut text =
        format!("{} (run {}, {})", style(inert(&run.name)).bold(), run.id, word(&run.status));
    for suite in &run.suites {
        let others = [
            ("simulator", suite.simulator.as_ref().map(ToString::to_string)),
            ("judge", suite.judge.as_ref().map(ToString::to_string)),
            ("generator", suite.generator.as_ref().map(ToString::to_string)),
        ];
        let others =
            others.iter().filter_map(|(role, spec)| Some(format!(", {role} {}", spec.as_ref()?)));
        let variant = suite.variant.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        let line = format!("{variant}target {}{}", suite.target, others.collect::<String>());
        text += &format!("\n{}", style(inert(&line)).dim());
    }
    text
}

pub fn totals(summary: &Summary) -> String {
    let Summary { passed, failed, errors, unchecked, overruled, .. } = summary;
    let mut text = format!("Pass rate {}", style(rate(summary)).bold());
    if let Some([low, high]) = summary.interval {
        text += &format!(", 95% interval {} to {}", percent(low), percent(high));
    }
    text += &format!("\n{passed} passed, {failed} failed, {}", counted(*errors, "error"));
    if *unchecked > 0 {
        text += &format!(", {unchecked} unchecked");
    }
    if *overruled > 0 {
        text += &format!("; {overruled} overruled by a label");
    }
    if summary.pass_hat_k.len() > 1 {
        text += &curve("pass^", &summary.pass_hat_k, "all k trials pass");
        text += &curve("pass@", &summary.pass_at_k, "at least one does");
        let mut counts = summary.cases_at_k.iter().take(MOST_K);
        if let (Some((_, all)), Some((k, fewer))) = (counts.next(), counts.next_back())
            && fewer < all
        {
            text += &format!("\nOnly {fewer} of {all} cases have {k} trials with a verdict.");
        }
    }
    summary.interval_note.iter().fold(text, |text, note| format!("{text}\n{}", style(note).dim()))
}

fn curve(name: &str, values: &BTreeMap<u32, f64>, meaning: &str) -> String {
    let point = |(k, value)| format!("{name}{k} {value:.3}  ");
    let points: String = values.iter().take(MOST_K).map(point).collect();
    format!("\n{points}{}", style(format!("({meaning})")).dim())
}

fn next_step(view: &RunView, played: u64, transcripts: bool) -> String {
    let (run, id, planned) = (&view.run, &view.run.id, view.run.planned);
    let progress = match view.awaiting_judgment {
        0 => format!("{played} of {planned} conversations are done."),
        awaited => format!("{awaited} of {planned} conversations are still to be judged."),
    };
    match (run.status, &run.pause_reason) {
        (RunStatus::Finished, _) if transcripts => String::new(),
        (RunStatus::Finished, _) => format!("Read it all with: rehearsal show {id} --transcripts"),
        (RunStatus::Running, _) => progress,
        (_, reason) => {
            let reason = reason.iter().map(|reason| format!("Paused: {}\n", inert(reason)));
            format!("{}{progress} Carry on with: rehearsal resume {id}", reason.collect::<String>())
        }
    }
}

/// The pass rate with its counts.
pub fn rate(summary: &Summary) -> String {
    let judged = summary.passed + summary.failed;
    let known = |rate| format!("{} ({}/{judged})", percent(rate), summary.passed);
    summary.pass_rate.map_or("unavailable".to_owned(), known)
}
