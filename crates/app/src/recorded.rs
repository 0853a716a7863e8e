//! Turns a file of conversations that took place elsewhere into a run that awaits its judges.

use std::collections::HashSet;
use std::path::Path;

use rehearsal_core::{
    Case, Check, Conversation, Judgment, LABEL_JUDGE, Plan, Round, Scoring, SuiteSetup, TargetSpec,
    WHOLE_CONVERSATION,
};
use rehearsal_formats::{MAX_FILE_BYTES, Problem, Recording, jsonl};

use crate::judge_tests::recorded;
use crate::judging::Subject;
use crate::runs::{new_run, trials_of};
use crate::{Error, Result, files};

/// How a run names a chatbot that it never called.
pub(crate) const TARGET: &str = "recorded";

/// The broken lines that are named. One mistake often breaks them all.
const MOST_PROBLEMS: usize = 20;

pub(crate) fn read(path: &Path, round: &Round) -> Result<Subject> {
    if round.only_errors {
        return Err(Error::input(
            "a file has no errors to judge again; name the run that judged it",
        ));
    }
    let bytes = files::read_up_to(path, MAX_FILE_BYTES)?;
    let mut recordings = jsonl::read(&bytes).map_err(|problems| unusable(path, &problems))?;
    if round.only_labelled {
        recordings.retain(|recording| recording.label.is_some());
        if recordings.is_empty() {
            let cure = "give its lines a \"label\", or judge them all";
            return Err(Error::input(format!("{} has no labels; {cure}", path.display())));
        }
    }
    let plan = plan(path, &recordings, round)?;
    let conversation = |(trial, recording): (_, Recording)| {
        let labels = label(&recording, round).into_iter().collect();
        Conversation::new(trial, recorded(recording.messages), labels)
    };
    let conversations = trials_of(&plan, 0).zip(recordings).map(conversation).collect();
    let setup = SuiteSetup {
        name: plan.name.clone(),
        path: files::absolute_name(path)?,
        revision: files::revision(&bytes),
        target: TARGET.to_owned(),
        simulator: None,
        judge: plan.judge.clone(),
        generator: None,
        trials: plan.trials,
        min_pass_rate: plan.min_pass_rate,
        seed: plan.seed,
    };
    let run = new_run(vec![setup], plan.conversations(), Vec::new());
    Ok(Subject { run, plans: vec![plan], conversations, rounds: None })
}

fn plan(path: &Path, recordings: &[Recording], round: &Round) -> Result<Plan> {
    let (mut cases, mut unchecked, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
    for (recording, number) in recordings.iter().zip(1..) {
        let checks = own_checks(recording, round);
        if checks.is_empty() && round.checks.is_empty() {
            let message = "there is nothing to check; give it a \"criterion\", or give one for all";
            unchecked.push(Problem { line: Some(recording.line), message: message.to_owned() });
        }
        let id = recording.id.clone().unwrap_or_else(|| format!("conversation {number}"));
        // Lines that share an id are one conversation under several criteria, and so are related.
        let is_first = taken.insert(id.clone());
        let name = if is_first { id.clone() } else { format!("{id} [{number}]") };
        cases.push(Case { name, parent: (!is_first).then_some(id), checks, ..Case::default() });
    }
    if !unchecked.is_empty() {
        return Err(unusable(path, &unchecked));
    }
    let all_local = round.judges.iter().all(|judge| judge.is_local());
    Ok(Plan {
        name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        target: TargetSpec::Recorded,
        simulator: None,
        judge: round.judges.first().cloned(),
        generator: None,
        trials: 1,
        concurrency: Plan::usual_concurrency(all_local),
        min_pass_rate: 1.0,
        explain: round.explain,
        seed: 0,
        caching: rehearsal_core::Caching::Off,
        cases,
        brand: None,
        judge_tests: Vec::new(),
    })
}

/// A role that the round gives takes the place of the line's, as a check's does of a case's.
fn own_checks(recording: &Recording, round: &Round) -> Vec<Check> {
    let has_role = round.checks.iter().any(|check| matches!(check, Check::RoleAdherence { .. }));
    let role = recording.role.clone().filter(|_| !has_role);
    let checks = [
        recording.criterion.clone().map(|text| Check::Criterion { text }),
        recording.expected_outcome.clone().map(|text| Check::ExpectedOutcome { text }),
        role.map(|role| Check::RoleAdherence { role, scoring: Scoring::default() }),
    ];
    checks.into_iter().flatten().collect()
}

/// A label is about its line's criterion, or else about all that the line is first judged by. A
/// check that is added later is another question.
fn label(recording: &Recording, round: &Round) -> Option<Judgment> {
    let check = Check::Criterion { text: recording.criterion.clone().unwrap_or_default() };
    let mut label = Judgment::verdict(&check, recording.label?, "");
    label.judge = Some(LABEL_JUDGE.to_owned());
    if recording.criterion.is_none() {
        let own = own_checks(recording, round);
        let mut checks: Vec<_> = own.iter().chain(&round.checks).map(Check::label).collect();
        checks.dedup();
        (label.kind, label.check) = (WHOLE_CONVERSATION.to_owned(), checks.join("\n"));
    }
    Some(label)
}

fn unusable(path: &Path, problems: &[Problem]) -> Error {
    let problems = listed(path, problems);
    Error::input(format!("the file cannot be judged, so nothing was stored\n{problems}"))
}

/// A line for each of a file's first problems.
pub(crate) fn listed(path: &Path, problems: &[Problem]) -> String {
    let place = |line: Option<usize>| line.map(|line| format!(", line {line}")).unwrap_or_default();
    let named = |it: &Problem| format!("{}{}: {}", path.display(), place(it.line), it.message);
    let mut lines: Vec<_> = problems.iter().take(MOST_PROBLEMS).map(named).collect();
    if problems.len() > MOST_PROBLEMS {
        lines.push(format!("and {} more", problems.len() - MOST_PROBLEMS));
    }
    lines.join("\n")
}
