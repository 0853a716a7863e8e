//! Imports other programs' files: logs, tables and results.

use std::ops::ControlFlow;
use std::path::Path;

use rehearsal_core::{Check, Judgment, Plan, RunStatus, Transcript};
use rehearsal_formats::import::{self, Entry, Format};
use rehearsal_formats::redaction::{Part, Redactable};
use rehearsal_formats::{Problem, Recording, tables};
use rehearsal_store::{Arrival, Belongings, Played};
use serde::{Deserialize, Serialize};

use super::job::{Batches, Job};
use super::repeats::{self, Prints, Repeats, fingerprint};
use super::source::Source;
use super::spool::Spool;
use super::{FileSummary, ImportSummary};
use crate::recorded::{self, Cases};
use crate::runs::{new_run, now};
use crate::{Result, counted, files};

/// A batch is one request, or a few, to the model that finds names.
pub(super) const REDACTED_AT_ONCE: usize = 200;

/// A conversation as it will be stored, but for its place in the run.
#[derive(Serialize, Deserialize)]
struct Spooled {
    id: Option<String>,
    case: Option<String>,
    trial: Option<u32>,
    checks: Vec<Check>,
    transcript: Transcript,
    judgments: Vec<Judgment>,
}

impl Redactable for Spooled {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        self.transcript.parts(visit);
        self.id.parts(visit);
        self.case.parts(visit);
        for check in &mut self.checks {
            if let Check::Criterion { text }
            | Check::ExpectedOutcome { text }
            | Check::RoleAdherence { role: text, .. } = check
            {
                text.parts(visit);
            }
        }
        self.judgments.parts(visit);
    }
}

struct ReadFile {
    summary: FileSummary,
    prints: Prints,
}

pub(super) fn import(job: &mut Job) -> Result<ImportSummary> {
    let mut spool = Spool::new(job.spool_folder())?;
    let (mut summary, mut prints) = (ImportSummary::default(), Vec::new());
    for path in job.request.paths.clone() {
        let mut source = Source::open(&path, &job.stop)?;
        let before = summary.files.iter().map(|file| file.conversations).sum();
        let mut file = read(job, &path, &mut source, before, &mut spool)?;
        if file.summary.format == Some(Format::Rehearsal) {
            if job.request.paths.len() == 1 {
                return super::report::import(job, source);
            }
            let message = "this report holds a whole run; import it without other files".to_owned();
            file.summary.unreadable = Some(Problem { line: None, message });
        }
        summary.files.push(file.summary);
        prints.push(file.prints);
    }
    job.weigh_objections(&mut summary)?;
    if summary.refusal.is_some() {
        return Ok(summary);
    }

    let turn = job.take_turn()?;
    let repeats = repeats::find(job.app.store(), &prints)?;
    note_repeats(&mut summary, &repeats);
    if summary.added == 0 {
        summary.run = repeats.iter().find_map(|repeats| repeats.run.clone());
    } else if let Some(turn) = turn {
        let mut run = new_run(Vec::new(), summary.added, warnings(&summary));
        (run.name, run.status, run.ended_at) = (name(&summary), RunStatus::Finished, Some(now()));
        summary.run = Some(run.id.clone());
        job.store(&turn, run, |batches| store(batches, spool, &summary.files, &prints, &repeats))?;
    }
    Ok(summary)
}

/// `before` is how many conversations the earlier files hold.
fn read(
    job: &mut Job,
    path: &Path,
    source: &mut Source,
    before: u64,
    spool: &mut Spool<Spooled>,
) -> Result<ReadFile> {
    let mut file = ReadFile { summary: FileSummary::of(path), prints: Prints::default() };
    let (name, options) = (recorded::file_name(path), job.request.reading.clone());
    let (mut batch, mut kept) = (Vec::new(), Ok(()));
    let understood = import::read(source, &name, &options, &mut |entry| {
        match entry {
            Entry::Conversation(recording) => batch.push(*recording),
            Entry::Skipped(problem) => {
                file.summary.unanswered += u64::from(problem.is_unanswered());
                file.summary.skipped.add(problem);
            }
            Entry::Broken(problem) => file.summary.broken.add(problem),
        }
        if batch.len() >= REDACTED_AT_ONCE {
            kept = file.keep(job, &mut batch, spool);
            job.announce(before + file.summary.conversations, None);
        }
        if kept.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    kept?;
    file.keep(job, &mut batch, spool)?;
    match understood {
        Ok(understanding) => {
            file.summary.understood_as(understanding.format);
            file.summary.table = understanding.table;
        }
        Err(problem) => {
            file.summary.unreadable = Some(problem);
            file.summary.table = tables::shape(source, &name, &options.mapping).ok();
        }
    }
    if !job.is_preview {
        // They are as the file has them, and an import's summary is printed with its report.
        file.summary.table.iter_mut().for_each(|table| table.rows.clear());
        file.summary.samples.clear();
    }
    Ok(file)
}

impl ReadFile {
    fn keep(
        &mut self,
        job: &mut Job,
        batch: &mut Vec<Recording>,
        spool: &mut Spool<Spooled>,
    ) -> Result<()> {
        job.redact(batch)?;
        for mut recording in batch.drain(..) {
            let checks = recorded::own_checks(&recording, &[]);
            let mut judgments = recorded::take_verdicts(&mut recording);
            self.prints.has_verdicts |= !judgments.is_empty();
            judgments.extend(recorded::labels(&recording, &[]));
            let (id, case, trial) = (recording.id.clone(), recording.case.clone(), recording.trial);
            let transcript = recorded::transcript(recording);
            let messages = &transcript.messages;
            self.summary.count(case.as_deref().or(id.as_deref()), messages, &judgments);
            // Metadata is left out, for a spreadsheet rewrites dates and numbers as it saves them.
            self.prints.add(job.fingerprint(&(&id, &case, trial, &checks, messages, &judgments)));
            spool.push(&Spooled { id, case, trial, checks, transcript, judgments })?;
        }
        Ok(())
    }
}

fn store(
    batches: &mut Batches,
    spool: Spool<Spooled>,
    files: &[FileSummary],
    prints: &[Prints],
    repeats: &[Repeats],
) -> Result<Belongings> {
    let (mut spooled, mut plans) = (spool.replay()?, Vec::new());
    for ((file, prints), repeats) in files.iter().zip(prints).zip(repeats) {
        let (suite, suite_index) = (recorded::file_name(&file.path), plans.len() as u32);
        let mut cases = Cases::default();
        for (&fingerprint, next) in prints.in_order.iter().zip(&mut spooled) {
            let (mut next, bytes) = next?;
            if repeats.left_out.contains(&fingerprint) {
                cases.pass_over();
                continue;
            }
            batches.catch_up(&mut next);
            let Spooled { id, case, trial, checks, transcript, judgments } = next;
            let place = cases.place(id, case, trial, checks);
            let (cluster, alone) = (place.cluster.to_owned(), place.is_first);
            let trial = place.trial_in(&suite, suite_index);
            let played = Some(Played { transcript, judgments, fingerprint });
            batches.add(Arrival { trial, cluster, alone, played }, bytes)?;
        }
        if file.repeated < file.conversations {
            let plan = Plan { trials: cases.most_trials, ..recorded::bare_plan(suite) };
            let revision = files::revision(&fingerprint(&prints.in_order).to_le_bytes());
            batches.run.suites.push(recorded::setup(&plan, &file.path, revision)?);
            plans.push(cases.plan_as_json(&plan)?);
        }
    }
    Ok(Belongings { plans, ..Belongings::default() })
}

fn note_repeats(summary: &mut ImportSummary, repeats: &[Repeats]) {
    for (file, Repeats { left_out, run, overlap }) in summary.files.iter_mut().zip(repeats) {
        file.repeated = left_out.len() as u64;
        summary.added += file.conversations - file.repeated;
        let name = recorded::file_name(&file.path);
        let place = run.as_ref().map_or("another of these files".into(), |id| format!("run {id}"));
        if file.repeated == file.conversations {
            summary.notes.push(format!("All of {name} is in {place} already."));
        } else if file.repeated > 0 {
            let count = counted(file.repeated, "conversation");
            summary.notes.push(format!("Left out {count} of {name}, already in {place}."));
        }
        summary.notes.extend(overlap.iter().map(|(run, count)| {
            let count = counted(*count, "conversation");
            format!("{name} shares {count} with run {run}. Each run keeps its own, for its rates.")
        }));
    }
}

/// They name no reason, which may quote text that was to be redacted.
fn warnings(summary: &ImportSummary) -> Vec<String> {
    let left_out = summary.files.iter().flat_map(|file| {
        let name = recorded::file_name(&file.path);
        let kinds = [
            (file.broken.count, "line", "could not be read"),
            (file.unanswered, "conversation", "got no reply"),
        ];
        kinds.into_iter().filter(|(count, ..)| *count > 0).map(move |(count, noun, why)| {
            format!("The import left out {} of {name} that {why}.", counted(count, noun))
        })
    });
    left_out.collect()
}

fn name(summary: &ImportSummary) -> String {
    let new = summary.files.iter().filter(|file| file.repeated < file.conversations);
    match &Vec::from_iter(new.map(|file| recorded::file_name(&file.path)))[..] {
        [first, rest @ ..] if rest.len() > 2 => format!("{first} and {} more", rest.len()),
        names => names.join(", "),
    }
}
