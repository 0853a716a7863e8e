//! Turns conversations that took place elsewhere into a run's cases, verdicts and labels.

mod cases;
mod judged;
mod reported;

use std::path::Path;

use rehearsal_core::{
    Caching, Check, Explain, Judgment, LABEL_JUDGE, Outcome, Plan, Round, Scoring, SuiteSetup,
    TargetSpec, Transcript, WHOLE_CONVERSATION,
};
use rehearsal_formats::{OutsideVerdict, Problem, Recording};
use serde_json::{Value, json};

use crate::judge_tests::recorded;
use crate::{Result, files};
pub(crate) use cases::Cases;
pub(crate) use judged::read;
pub(crate) use reported::statement;

/// How a run names a chatbot that it never called.
pub(crate) const TARGET: &str = "recorded";

/// The `kind` of another tool's verdict, whose `judge` is that tool.
pub(crate) const IMPORTED: &str = "imported";

/// The broken lines that are named. One mistake often breaks them all.
const MOST_PROBLEMS: usize = 20;

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// It has no cases yet, and no judge.
pub(crate) fn bare_plan(name: String) -> Plan {
    Plan {
        name,
        target: TargetSpec::Recorded,
        simulator: None,
        judge: None,
        generator: None,
        trials: 1,
        concurrency: Plan::usual_concurrency(false),
        min_pass_rate: 1.0,
        explain: Explain::Failures,
        seed: 0,
        caching: Caching::Off,
        cases: Vec::new(),
        brand: None,
        judge_tests: Vec::new(),
    }
}

/// It names no judge, and grades every conversation.
pub(crate) fn bare_round(number: u32, checks: Vec<Check>) -> Round {
    Round {
        number,
        judges: Vec::new(),
        checks,
        only_errors: false,
        only_labelled: false,
        only_criteria: Vec::new(),
        explain: Explain::Failures,
        suite_path: None,
    }
}

pub(crate) fn setup(plan: &Plan, path: &Path, revision: String) -> Result<SuiteSetup> {
    Ok(SuiteSetup {
        name: plan.name.clone(),
        path: files::absolute_name(path)?,
        revision,
        target: TARGET.to_owned(),
        simulator: None,
        judge: plan.judge.clone(),
        generator: None,
        trials: plan.trials,
        min_pass_rate: plan.min_pass_rate,
        seed: plan.seed,
        variant: None,
        branch: None,
    })
}

/// A role among the `shared` checks takes the place of the line's, as a check's does of a case's.
pub(crate) fn own_checks(recording: &Recording, shared: &[Check]) -> Vec<Check> {
    let has_role = shared.iter().any(|check| matches!(check, Check::RoleAdherence { .. }));
    let role = recording.role.clone().filter(|_| !has_role);
    let checks = [
        recording.criterion.clone().map(|text| Check::Criterion { text }),
        recording.expected_outcome.clone().map(|text| Check::ExpectedOutcome { text }),
        role.map(|role| Check::RoleAdherence { role, scoring: Scoring::default() }),
    ];
    checks.into_iter().flatten().collect()
}

pub(crate) fn labels(recording: &Recording, shared: &[Check]) -> Vec<Judgment> {
    label(recording, shared).into_iter().chain(recording.reviews.iter().cloned()).collect()
}

/// A label is about its line's criterion, or else about all that the line is first judged by. A
/// check that is added later is another question. With no check at all it stays open until then.
fn label(recording: &Recording, shared: &[Check]) -> Option<Judgment> {
    let check = Check::Criterion { text: recording.criterion.clone().unwrap_or_default() };
    let mut label = Judgment::verdict(&check, recording.label?, "");
    label.judge = Some(LABEL_JUDGE.to_owned());
    if recording.criterion.is_none() {
        let own = own_checks(recording, shared);
        (label.kind, label.check) =
            (WHOLE_CONVERSATION.to_owned(), all_of(own.iter().chain(shared)));
    }
    Some(label)
}

/// How a label on a whole conversation names its checks.
pub(crate) fn all_of<'a>(checks: impl Iterator<Item = &'a Check>) -> String {
    let mut checks: Vec<_> = checks.map(Check::label).collect();
    checks.dedup();
    checks.join("\n")
}

/// Takes out the verdicts that say pass, fail or error. Bare scores stay.
pub(crate) fn take_verdicts(recording: &mut Recording) -> Vec<Judgment> {
    recording.verdicts.extract_if(.., |it| it.outcome.is_some()).map(judgment).collect()
}

fn judgment(OutsideVerdict { source, check, outcome, score, reason }: OutsideVerdict) -> Judgment {
    let outcome = outcome.unwrap_or(Outcome::Error);
    let is_share = |score: &f64| (0.0..=1.0).contains(score);
    let scored = score.filter(|score| reason.is_empty() || !is_share(score));
    let reason = match scored {
        Some(score) => format!("{source} scored it {score}. {reason}").trim_end().to_owned(),
        // A verdict with no reason would be offered to its judge to explain.
        None if reason.is_empty() => format!("{source} gave no reason."),
        None => reason,
    };
    let score = score.filter(is_share).unwrap_or(f64::from(outcome == Outcome::Pass));
    Judgment {
        kind: IMPORTED.to_owned(),
        judge: Some(if source == LABEL_JUDGE { IMPORTED.to_owned() } else { source }),
        outcome,
        score: (outcome != Outcome::Error).then_some(score),
        ..Judgment::error(&Check::Criterion { text: check }, reason)
    }
}

/// The verdicts that a recording still has go to its metadata, where they decide nothing.
pub(crate) fn transcript(recording: Recording) -> Transcript {
    let Recording { messages, mut metadata, verdicts, id, case, .. } = recording;
    if let (Some(id), Some(_)) = (id, case) {
        metadata.entry("id").or_insert(id.into());
    }
    if !verdicts.is_empty() {
        let noted = |OutsideVerdict { source, check, outcome, score, reason }| {
            json!({
                "source": source, "check": check, "outcome": outcome, "score": score,
                "reason": reason,
            })
        };
        metadata
            .insert("outside_scores".to_owned(), Value::from_iter(verdicts.into_iter().map(noted)));
    }
    Transcript { metadata, ..recorded(messages) }
}

/// A line for each of a file's first problems.
pub(crate) fn listed(path: &Path, problems: &[Problem]) -> String {
    listed_of(path, problems.iter().map(|it| (it.line, it.message.as_str())), problems.len())
}

/// The same, given the lines and messages of the first of `count` problems.
pub(crate) fn listed_of<'a>(
    path: &Path,
    problems: impl Iterator<Item = (Option<usize>, &'a str)>,
    count: usize,
) -> String {
    let place = |line: Option<usize>| line.map(|line| format!(", line {line}")).unwrap_or_default();
    let named = |(line, message)| format!("{}{}: {message}", path.display(), place(line));
    let mut lines: Vec<_> = problems.take(MOST_PROBLEMS).map(named).collect();
    if count > MOST_PROBLEMS {
        lines.push(format!("and {} more", count - MOST_PROBLEMS));
    }
    lines.join("\n")
}
