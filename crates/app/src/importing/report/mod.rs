//! Imports our own JSON report, which becomes the run that it was, with its plans and its ids.

mod older;
mod reading;

use std::collections::HashSet;

use rehearsal_core::{
    Conversation, ConversationId, Ending, JudgeTestResult, Plan, Run, RunId, RunStatus, TargetSpec,
    Trial,
};
use rehearsal_formats::Problem;
use rehearsal_formats::import::Format;
use rehearsal_store::{Arrival, Belongings, Played, StoreError};

use super::job::{Batches, Job};
use super::recordings::REDACTED_AT_ONCE;
use super::repeats::{self, Prints};
use super::source::Source;
use super::spool::Spool;
use super::{FileSummary, ImportSummary};
use crate::archive::Contents;
use crate::{Error, MAX_CONCURRENCY, MAX_TRIALS, Result};
use older::Outline;
use reading::Head;

/// A report that has been read, with its conversations set aside.
struct Whole {
    run: Run,
    belongings: Belongings,
    plans: Vec<Plan>,
    unplayed: Vec<Trial>,
    prints: Prints,
    /// Whether the run of this id that is stored here holds all that the report does.
    is_stored: bool,
}

pub(super) fn import(job: &mut Job, mut source: Source) -> Result<ImportSummary> {
    let mut spool = Spool::new(job.spool_folder())?;
    let mut file = FileSummary::of(&job.request.paths[0]);
    let whole = read(job, &mut source, &mut file, &mut spool);
    job.check_stop()?;
    let whole = match whole {
        Ok(whole) => Some(whole),
        Err(Failure::Job(error)) => return Err(error),
        Err(Failure::File(problem)) => {
            file.unreadable = Some(problem);
            None
        }
    };
    file.understood_as(Format::Rehearsal);
    file.samples.retain(|_| job.is_preview);
    let mut summary = ImportSummary { files: vec![file], ..ImportSummary::default() };
    job.weigh_objections(&mut summary)?;
    let Some(mut whole) = whole else { return Ok(summary) };

    let turn = job.take_turn()?;
    let (store, file, id) = (job.app.store(), &mut summary.files[0], whole.run.id.clone());
    let repeats = repeats::find(store, std::slice::from_ref(&whole.prints))?.swap_remove(0);
    let earlier = repeats.run.filter(|_| repeats.left_out.len() as u64 == file.conversations);
    if let Some(earlier) = whole.is_stored.then(|| id.clone()).or(earlier) {
        file.repeated = file.conversations;
        summary.notes.push(format!("All of this report is in run {earlier} already."));
        return Ok(ImportSummary { run: Some(earlier), ..summary });
    }
    summary.added = file.conversations;
    let is_taken = store.find_run(&id.0).is_ok();
    if is_taken {
        summary.notes.push(format!("Run {id} is here too, but differs. It stays as it is."));
    }
    // The id becomes part of a lock file's name.
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let keeps_ids =
        !is_taken && id.0.len() == RunId::random().0.len() && id.0.bytes().all(is_plain);
    if let Some(turn) = turn {
        if !keeps_ids {
            whole.run.id = RunId::random();
        }
        summary.run = Some(whole.run.id.clone());
        job.store(&turn, whole.run.clone(), |batches| whole.store(batches, spool, keeps_ids))?;
    }
    Ok(summary)
}

enum Failure {
    File(Problem),
    Job(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Job(error)
    }
}

fn damaged(what: impl std::fmt::Display) -> Failure {
    let message = format!("this report is damaged ({what}); export its run again");
    Failure::File(Problem { line: None, message })
}

fn read(
    job: &mut Job,
    source: &mut Source,
    file: &mut FileSummary,
    spool: &mut Spool<Conversation>,
) -> Result<Whole, Failure> {
    let mut head = reading::head(source)?;
    let is_redacted = !job.request.redaction.is_none();
    let is_stored = !is_redacted && job.app.store().find_run(&head.about.id.0).is_ok();
    let mut seen = Seen { is_stored, ..Seen::default() };
    let mut outline = head.archive.is_none().then(|| Outline::new(&head, is_redacted));
    let run = head.about.id.clone();
    reading::conversations(source, REDACTED_AT_ONCE, &mut |mut batch| {
        job.redact(&mut batch)?;
        for mut conversation in batch {
            seen.is_stored = seen.is_stored && holds(job, &conversation)?;
            seen.prints.add(job.fingerprint(&(&run, &conversation)));
            outline.iter_mut().for_each(|outline| outline.add(&mut conversation));
            seen.add(&conversation.trial)?;
            let Conversation { trial, transcript, judgments, labels, .. } = &conversation;
            file.count(Some(&trial.case), &transcript.messages, &[&judgments[..], labels].concat());
            spool.push(&conversation)?;
        }
        job.announce(file.conversations, None);
        Ok(())
    })?;
    job.redact(&mut (&mut head.archive, (&mut head.judge_tests, &mut head.about.warnings)))?;

    let Head { about: mut run, archive, judge_tests, ledger, selection, .. } = head;
    let contents = match (archive, outline) {
        (Some(archive), _) => archive.open().map_err(damaged)?,
        (None, outline) => outline.unwrap_or_default().contents(&mut run)?,
    };
    let Contents { plans: as_json, rounds, criteria, unplayed, awaited } = contents;
    let plans = as_json.iter().map(|plan| serde_json::from_str(plan.get()));
    let plans: Vec<Plan> = plans.collect::<Result<_, _>>().map_err(damaged)?;
    let judge_tests: Vec<JudgeTestResult> = match judge_tests {
        Some(mut tests) if tests.0.is_object() => {
            serde_json::from_value(tests.0["results"].take()).map_err(damaged)?
        }
        _ => Vec::new(),
    };
    if !awaited.iter().all(|id| seen.ids.contains(id)) || !awaited.is_empty() && rounds.is_empty() {
        return Err(damaged("it awaits the judging of a conversation that it lacks"));
    }
    unplayed.iter().try_for_each(|trial| seen.add(trial))?;
    seen.check(&run, &plans)?;
    if !rounds.is_sorted_by(|this, next| this.number < next.number) {
        return Err(damaged("its rounds of judging are out of order"));
    }
    if run.status == RunStatus::Interrupted {
        // That is a running run whose lock is free.
        run.status = RunStatus::Running;
    }
    let (ledger, part) = (Some(ledger), selection);
    let belongings = Belongings {
        plans: as_json,
        part,
        rounds,
        criteria,
        awaited,
        judge_tests,
        ledger,
        foreign_plans: true,
    };
    Ok(Whole { run, belongings, plans, unplayed, prints: seen.prints, is_stored: seen.is_stored })
}

/// Whether the conversation is stored here with all of these verdicts and labels.
fn holds(job: &Job, theirs: &Conversation) -> Result<bool> {
    match job.app.store().conversation(&theirs.trial.id) {
        Ok(ours) => Ok(ours.transcript == theirs.transcript
            && theirs.judgments.iter().all(|it| ours.judgments.contains(it))
            && theirs.labels.iter().all(|it| ours.labels.contains(it))),
        Err(StoreError::NoConversation(_)) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

#[derive(Default)]
struct Seen {
    ids: HashSet<ConversationId>,
    places: HashSet<[u32; 3]>,
    prints: Prints,
    is_stored: bool,
}

impl Seen {
    fn add(&mut self, trial: &Trial) -> Result<(), Failure> {
        match self.ids.insert(trial.id.clone()) && self.places.insert(place(trial)) {
            true => Ok(()),
            false => Err(damaged(format_args!("it holds conversation {} twice", trial.id))),
        }
    }

    /// All that is stored is looked up in the plans by its place.
    fn check(&self, run: &Run, plans: &[Plan]) -> Result<(), Failure> {
        let is_sound = |plan: &Plan| {
            (1..=MAX_CONCURRENCY).contains(&plan.concurrency)
                && (plan.trials <= MAX_TRIALS || plan.target == TargetSpec::Recorded)
        };
        let is_planned = |&[suite, case, trial]: &[u32; 3]| {
            let holds = |plan: &Plan| plan.cases.len() > case as usize && plan.trials >= trial;
            trial > 0 && plans.get(suite as usize).is_some_and(holds)
        };
        if plans.is_empty() || plans.len() != run.suites.len() || !plans.iter().all(is_sound) {
            Err(damaged("its plans do not fit its suites"))
        } else if !self.places.iter().all(is_planned) {
            Err(damaged("a conversation is in none of its plans"))
        } else if self.ids.len() as u64 != run.planned {
            Err(damaged(format_args!("it has {} of {} conversations", self.ids.len(), run.planned)))
        } else {
            Ok(())
        }
    }
}

fn place(trial: &Trial) -> [u32; 3] {
    [trial.suite_index, trial.case_index, trial.trial]
}

impl Whole {
    fn store(
        self,
        batches: &mut Batches,
        spool: Spool<Conversation>,
        keeps_ids: bool,
    ) -> Result<Belongings> {
        let Self { mut belongings, plans, mut unplayed, prints, .. } = self;
        let awaited: HashSet<_> = belongings.awaited.drain(..).collect();
        let mut clusters = HashSet::new();
        let mut add = |mut trial: Trial, mut played: Option<Played>, bytes| {
            if let Some(Played { transcript, judgments, .. }) = &mut played {
                batches.catch_up(&mut (&mut trial.case, (transcript, judgments)));
            }
            let is_awaited = awaited.contains(&trial.id);
            if !keeps_ids {
                trial.id = ConversationId::random();
            }
            belongings.awaited.extend(is_awaited.then(|| trial.id.clone()));
            let case = &plans[trial.suite_index as usize].cases[trial.case_index as usize];
            let is_final =
                played.as_ref().is_some_and(|it| it.transcript.ending == Ending::Recorded);
            let alone = clusters.insert((trial.suite_index, case.cluster())) && is_final;
            batches.add(Arrival { trial, cluster: case.cluster().to_owned(), alone, played }, bytes)
        };
        // Each goes back to its place among those that were played.
        unplayed.sort_by_key(place);
        let mut unplayed = unplayed.into_iter().peekable();
        for (next, &fingerprint) in spool.replay()?.zip(&prints.in_order) {
            let (Conversation { trial, transcript, mut judgments, labels, .. }, bytes) = next?;
            while let Some(earlier) = unplayed.next_if(|other| place(other) < place(&trial)) {
                add(earlier, None, 0)?;
            }
            judgments.extend(labels);
            add(trial, Some(Played { transcript, judgments, fingerprint }), bytes)?;
        }
        unplayed.try_for_each(|trial| add(trial, None, 0))?;
        Ok(belongings)
    }
}
