//! Real conversations from an imported run or a file, sampled so that memory stays level.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use rehearsal_core::{Message, Role, RunId, Transcript, Trial};
use rehearsal_formats::import::{self, Entry};
use rehearsal_store::Users;
use tokio_util::sync::CancellationToken;

use crate::importing::Source;
use crate::judging::is_a_file;
use crate::recorded::{file_name, listed_of};
use crate::{App, Error, Format, ReadOptions, Result, counted};

/// So many conversations put any share within about 3 points.
const SAMPLE: usize = 1000;
const MOST_MESSAGES: usize = 100;
const MOST_BYTES: usize = 4000;
const MOST_PROBLEMS: usize = 20;

pub(crate) struct Logs {
    pub name: String,
    pub total: u64,
    /// Those of the sample in which a user said something.
    pub conversations: Vec<Vec<Message>>,
    pub notes: Vec<String>,
}

impl App {
    /// `source` is a file, a run's id, or `latest`.
    pub(crate) fn logs(
        &self,
        source: &str,
        reading: &ReadOptions,
        stop: &CancellationToken,
    ) -> Result<Logs> {
        let mut logs = match is_a_file(source) {
            true => of_file(Path::new(source), reading, stop)?,
            false => self.logs_of_run(source)?,
        };
        if logs.total > SAMPLE as u64 {
            let (total, name) = (logs.total, &logs.name);
            logs.notes.push(format!("{SAMPLE} of the {total} conversations of {name} were read."));
        }
        let is_turn = |it: &Message| it.role == Role::User && !it.content.trim().is_empty();
        logs.conversations.retain(|messages| messages.iter().any(is_turn));
        Ok(logs)
    }

    /// How many conversations a run has with such users, and a sample of them.
    pub(crate) fn sample_of_run<T>(
        &self,
        run: &RunId,
        users: Users,
        keep: impl Fn(Trial, Transcript) -> T,
    ) -> Result<(u64, Vec<T>)> {
        self.store().read_run(run, |reading| {
            let mut sample = Sample::default();
            reading.stubs_with(users)?.into_iter().for_each(|stub| sample.offer(|| stub));
            let (total, mut kept) = (sample.offered, Vec::new());
            for stub in sample.in_order() {
                let conversation = reading.conversation(stub)?;
                kept.push(keep(conversation.trial, conversation.transcript));
            }
            Ok((total, kept))
        })?
    }

    fn logs_of_run(&self, name: &str) -> Result<Logs> {
        let run = self.store().find_run(name)?;
        let (total, conversations) =
            self.sample_of_run(&run.id, Users::Real, |_, it| shortened(it.messages))?;
        if total == 0 {
            return Err(Error::input(format!(
                "run {} was played here, so it has no real users; name an imported run or a file of logs",
                run.id
            )));
        }
        Ok(Logs { name: run.name, total, conversations, notes: Vec::new() })
    }
}

fn of_file(path: &Path, reading: &ReadOptions, stop: &CancellationToken) -> Result<Logs> {
    let (name, mut sample) = (file_name(path), Sample::default());
    let (mut problems, mut broken) = (Vec::new(), 0);
    let understood = import::read(&mut Source::open(path, stop)?, &name, reading, &mut |entry| {
        match entry {
            Entry::Conversation(recording) => sample.offer(|| shortened(recording.messages)),
            Entry::Skipped(_) => {}
            Entry::Broken(problem) => {
                broken += 1;
                problems.extend((broken <= MOST_PROBLEMS).then_some(problem));
            }
        }
        ControlFlow::Continue(())
    });
    let understood = understood.map_err(|it| Error::input(crate::recorded::listed(path, &[it])))?;
    if understood.format == Format::Rehearsal {
        let message = "is a run's report; import it, and then name the run";
        return Err(Error::input(format!("{} {message}", path.display())));
    } else if sample.offered == 0 && broken > 0 {
        let lines = problems.iter().map(|it| (it.line, it.message.as_str()));
        return Err(Error::input(listed_of(path, lines, broken)));
    }
    // It gives no reason, which may quote text that is to be redacted.
    let note = problems.first().map(|first| {
        let place =
            first.line.map(|line| format!(", the first at line {line}")).unwrap_or_default();
        let count = counted(broken as u64, "line");
        format!("Left out {count} of {name} that could not be read{place}. An import says why.")
    });
    let (total, notes) = (sample.offered, Vec::from_iter(note));
    Ok(Logs { name, total, conversations: sample.in_order(), notes })
}

fn shortened(mut messages: Vec<Message>) -> Vec<Message> {
    messages.truncate(MOST_MESSAGES);
    for Message { content, .. } in &mut messages {
        content.truncate(content.floor_char_boundary(MOST_BYTES));
        content.shrink_to_fit();
    }
    messages
}

/// Keeps the items whose positions draw the lowest lots, so a file and its import give the same.
struct Sample<T> {
    offered: u64,
    lots: fastrand::Rng,
    kept: BTreeMap<(u64, u64), T>,
}

impl<T> Default for Sample<T> {
    fn default() -> Self {
        Self { offered: 0, lots: fastrand::Rng::with_seed(1), kept: BTreeMap::new() }
    }
}

impl<T> Sample<T> {
    fn offer(&mut self, item: impl FnOnce() -> T) {
        let key = (self.lots.u64(..), self.offered);
        self.offered += 1;
        if self.kept.len() < SAMPLE {
            self.kept.insert(key, item());
        } else if self.kept.last_key_value().is_some_and(|(last, _)| key < *last) {
            self.kept.pop_last();
            self.kept.insert(key, item());
        }
    }

    fn in_order(self) -> Vec<T> {
        let mut kept = Vec::from_iter(self.kept);
        kept.sort_by_key(|((_, position), _)| *position);
        kept.into_iter().map(|(_, item)| item).collect()
    }
}
