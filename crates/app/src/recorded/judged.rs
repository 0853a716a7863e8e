//! A file that is given to `judge` or `teach`, as a run that awaits its judges.

use std::io::Cursor;
use std::ops::ControlFlow;
use std::path::Path;

use rehearsal_core::{Check, Conversation, Plan, Round};
use rehearsal_formats::import::{self, Entry, Format, ReadOptions};
use rehearsal_formats::{MAX_FILE_BYTES, Problem, Recording, has_acted};

use super::{Cases, bare_plan, file_name, labels, listed, own_checks, setup, transcript};
use crate::judging::Subject;
use crate::runs::new_run;
use crate::{Error, Result, counted, files};

/// `docs/privacy.md` gives the same figure.
const MAX_CONVERSATIONS: usize = 100_000;

const TOO_LARGE: &str =
    "split it, or import it and judge that run (command line: `rehearsal import`)";

pub(crate) fn read(path: &Path, options: &ReadOptions, round: &Round) -> Result<Subject> {
    if round.only_errors {
        return Err(Error::input(
            "a file has no errors to judge again; name the run that judged it",
        ));
    }
    let bytes = files::read_up_to(path, MAX_FILE_BYTES)?;
    let (mut recordings, skipped) = recordings(&bytes, &file_name(path), options, &round.checks)
        .map_err(|all| unusable(path, &all))?;
    // A file's labels count as blind, so those that were given beside a verdict are left out.
    recordings.iter_mut().for_each(|it| it.reviews.retain(|label| label.chosen().is_blind()));
    if round.only_labelled {
        recordings.retain(|it| it.label.is_some() || !it.reviews.is_empty());
        if recordings.is_empty() {
            let cure = "give its lines a \"label\", or judge them all";
            return Err(Error::input(format!("{} has no labels; {cure}", path.display())));
        }
    }
    let (name, mut cases) = (file_name(path), Cases::default());
    let (mut conversations, mut unchecked) = (Vec::new(), Vec::new());
    for recording in recordings {
        let checks = own_checks(&recording, &round.checks);
        if checks.is_empty() && round.checks.is_empty() {
            let message = "there is nothing to check; give it a \"criterion\", or give one for all";
            unchecked.push(Problem { line: Some(recording.line), message: message.to_owned() });
        }
        let labels = labels(&recording, &round.checks);
        let (id, task) = (recording.id.clone(), recording.case.clone());
        let trial = cases.place(id, task, recording.trial, checks).trial_in(&name, 0);
        conversations.push(Conversation::new(trial, transcript(recording), labels));
    }
    if !unchecked.is_empty() {
        return Err(unusable(path, &unchecked));
    }
    let plan = Plan {
        judge: round.judges.first().cloned(),
        trials: cases.most_trials,
        concurrency: Plan::usual_concurrency(round.judges.iter().all(|judge| judge.is_local())),
        explain: round.explain,
        cases: cases.into_cases(),
        ..bare_plan(name)
    };
    let warning = skipped.first().map(|first| {
        let count = counted(skipped.len() as u64, "item");
        let first = listed(Path::new(&plan.name), std::slice::from_ref(first));
        format!("Left out {count} with nothing to judge. The first is {first}")
    });
    let setups = vec![setup(&plan, path, files::revision(&bytes))?];
    let run = new_run(setups, conversations.len() as u64, warning.into_iter().collect());
    Ok(Subject { run, plans: vec![plan], conversations, rounds: None })
}

/// What can be judged and what was skipped, or else every problem.
fn recordings(
    bytes: &[u8],
    name: &str,
    options: &ReadOptions,
    shared: &[Check],
) -> Result<(Vec<Recording>, Vec<Problem>), Vec<Problem>> {
    let of_file = |message: String| vec![Problem { line: None, message }];
    if bytes.len() > MAX_FILE_BYTES {
        return Err(of_file(format!("the file is over {} MiB; {TOO_LARGE}", MAX_FILE_BYTES >> 20)));
    }
    let (mut recordings, mut skipped, mut broken) = (Vec::new(), Vec::new(), Vec::new());
    let mut entries = 0;
    let understood = import::read(&mut Cursor::new(bytes), name, options, &mut |entry| {
        match entry {
            Entry::Conversation(it) if has_acted(&it.messages) => recordings.push(*it),
            Entry::Conversation(it) => broken.push(Problem::unanswered(it.line)),
            // Left out, a question that got no answer would lift the pass rate.
            Entry::Skipped(problem) if problem.is_unanswered() => broken.push(problem),
            Entry::Skipped(problem) => skipped.push(problem),
            Entry::Broken(problem) => broken.push(problem),
        }
        entries += 1;
        if entries > MAX_CONVERSATIONS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let format = understood.map_err(|problem| vec![problem])?.format;
    if format == Format::Rehearsal {
        recordings = super::reported::read(bytes, shared).map_err(|problem| vec![problem])?;
    }
    // A log has sound traces that are no conversations, but such a line of messages is a mistake.
    if format.is_chat() || recordings.is_empty() {
        broken.append(&mut skipped);
        broken.sort_by_key(|problem| problem.line);
    }
    if entries > MAX_CONVERSATIONS {
        Err(of_file(format!("the file has over {MAX_CONVERSATIONS} conversations; {TOO_LARGE}")))
    } else if !broken.is_empty() {
        Err(broken)
    } else if recordings.is_empty() {
        Err(of_file("the file has no conversations".to_owned()))
    } else {
        Ok((recordings, skipped))
    }
}

fn unusable(path: &Path, problems: &[Problem]) -> Error {
    let cure = match problems.iter().all(Problem::is_unanswered) {
        true => {
            "\nTo judge the others, import the file and judge that run \
                 (command line: `rehearsal import`)"
        }
        false => "",
    };
    let problems = listed(path, problems);
    Error::input(format!("the file cannot be judged, so nothing was stored\n{problems}{cure}"))
}
