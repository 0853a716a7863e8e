//! A run's report for a person at a terminal: the details first, the numbers last, where the eye is.

use std::collections::BTreeMap;

use console::style;
use rehearsal_app::{Report, Summary};
use rehearsal_core::{Conversation, Judgment, Outcome, Run, RunStatus, Tally, preview};
use serde::Serialize;

use crate::output::{counted, inert, table};

/// Beyond these, a report points to the fuller ones instead of flooding the terminal.
const MOST_PROBLEMS: usize = 20;
const MOST_CASES: usize = 50;
const MOST_K: usize = 8;

pub fn text(report: &Report, transcripts: bool) -> String {
    let run = &report.view.run;
    let mut sections = vec![heading(run)];
    if transcripts {
        sections.extend(report.conversations.iter().map(|it| conversation(it, true)));
    } else {
        let has_problem = |it: &&Conversation| it.outcome.is_some_and(|it| it != Outcome::Pass);
        let mut problems = report.conversations.iter().filter(has_problem);
        sections.extend(problems.by_ref().take(MOST_PROBLEMS).map(|it| conversation(it, false)));
        if let more @ 1.. = problems.count() {
            sections.push(format!("{more} more did not pass."));
        }
    }
    if report.cases.len() <= MOST_CASES {
        let rows: Vec<_> = report.cases.iter().map(case_row).collect();
        sections.push(table(["CASE", "PERSONA", "PASSED", "FAILED", "ERRORS"], &rows));
    }
    sections.push(totals(&report.view.summary));
    sections.extend(run.warnings.iter().map(|warning| format!("Warning: {}", inert(warning))));
    sections.push(next_step(run, report.conversations.len(), transcripts));
    sections.iter().map(|section| section.trim_end()).collect::<Vec<_>>().join("\n\n")
}

fn heading(run: &Run) -> String {
    let mut text =
        format!("{} (run {}, {})", style(inert(&run.name)).bold(), run.id, word(&run.status));
    for suite in &run.suites {
        let others = [("simulator", &suite.simulator), ("judge", &suite.judge)];
        let others =
            others.iter().filter_map(|(role, spec)| Some(format!(", {role} {}", spec.as_ref()?)));
        let line = format!("target {}{}", suite.target, others.collect::<String>());
        text += &format!("\n{}", style(inert(&line)).dim());
    }
    text
}

fn conversation(conversation: &Conversation, whole: bool) -> String {
    let Conversation { trial, outcome, transcript, judgments } = conversation;
    let persona = trial.persona.as_ref().map(|name| format!(", as {name}")).unwrap_or_default();
    let title = inert(&format!("{}{persona}, trial {}", trial.case, trial.trial));
    let mut lines = vec![format!("{} {}", badge(*outcome), style(title).bold())];
    if whole {
        for message in &transcript.messages {
            let speaker = format!(
                "{}{}:",
                message.role.as_str(),
                if message.history { " (history)" } else { "" }
            );
            let calls = message
                .tool_calls
                .iter()
                .map(|call| format!("\ncalls {}({})", call.name, call.arguments));
            let cut = if message.truncated { " [cut off at the token limit]" } else { "" };
            let said = format!("{}{cut}{}", message.content, calls.collect::<String>());
            lines.push(format!("  {} {}", style(speaker).cyan(), indented(&said)));
        }
        let early = if transcript.early_stop { ", leaving a question unanswered" } else { "" };
        lines.push(format!(
            "  {}",
            style(format!("ended: {}{early}", word(&transcript.ending))).dim()
        ));
    } else if let Some(reply) = transcript.messages.iter().rfind(|message| message.is_reply()) {
        lines.push(format!("  {} {}", style("last reply:").dim(), inert(&preview(&reply.content))));
    }
    if let Some(fault) = &transcript.error {
        lines.push(format!("  {}{}", indented(&fault.message), received(fault.raw.as_deref())));
    }
    let shown = judgments.iter().filter(|judgment| whole || judgment.outcome != Outcome::Pass);
    lines.extend(shown.map(judgment));
    lines.join("\n")
}

fn judgment(judgment: &Judgment) -> String {
    let mut text = format!("  {} {}", badge(Some(judgment.outcome)), indented(&judgment.check));
    if let Some(probability) = judgment.probability {
        text += &format!(" {}", style(format!("({} likely to hold)", percent(probability))).dim());
    }
    if !judgment.reason.is_empty() {
        text += &format!("\n    {}", indented(&judgment.reason));
    }
    text + &received(judgment.raw.as_deref())
}

fn received(raw: Option<&str>) -> String {
    let line = |raw| format!("\n    {} {}", style("received:").dim(), inert(&preview(raw)));
    raw.filter(|raw| !raw.trim().is_empty()).map(line).unwrap_or_default()
}

fn case_row(tally: &Tally) -> [String; 5] {
    let persona = tally.persona.as_deref().unwrap_or("-");
    let [passed, failed, errors] =
        [tally.passed, tally.failed, tally.errors].map(|n| n.to_string());
    [inert(&preview(&tally.case)), inert(&preview(persona)), passed, failed, errors]
}

fn totals(summary: &Summary) -> String {
    let Summary { passed, failed, errors, unchecked, .. } = summary;
    let mut text = format!("Pass rate {}", style(rate(summary)).bold());
    if let Some([low, high]) = summary.interval {
        text += &format!(", 95% interval {} to {}", percent(low), percent(high));
    }
    text += &format!("\n{passed} passed, {failed} failed, {}", counted(*errors, "error"));
    if *unchecked > 0 {
        text += &format!(", {unchecked} with nothing to check");
    }
    if summary.pass_hat_k.len() > 1 {
        text += &curve("pass^", &summary.pass_hat_k, "all k trials pass");
        text += &curve("pass@", &summary.pass_at_k, "at least one does");
        let mut counts = summary.cases_at_k.iter().take(MOST_K);
        if let (Some((_, all)), Some((k, fewer))) = (counts.next(), counts.last())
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

fn next_step(run: &Run, finished: usize, transcripts: bool) -> String {
    let (id, planned) = (&run.id, run.planned);
    let progress = format!("{finished} of {planned} conversations are done.");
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

/// Never rounds to all or nothing what is not.
fn percent(share: f64) -> String {
    let is_extreme = share <= 0.0 || share >= 1.0;
    format!("{:.1}%", if is_extreme { share } else { share.clamp(0.001, 0.999) } * 100.0)
}

/// A plain enum as the report's JSON spells it, with spaces.
pub fn word(value: &impl Serialize) -> String {
    let value = serde_json::to_value(value).unwrap_or_default();
    value.as_str().unwrap_or_default().replace('_', " ")
}

fn badge(outcome: Option<Outcome>) -> String {
    match outcome {
        Some(Outcome::Pass) => style("PASS").green(),
        Some(Outcome::Fail) => style("FAIL").red(),
        Some(Outcome::Error) => style("ERROR").yellow(),
        None => style("UNCHECKED").dim(),
    }
    .to_string()
}

fn indented(text: &str) -> String {
    inert(text.trim()).replace('\n', "\n    ")
}
