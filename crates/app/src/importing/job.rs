//! One import or preview, as it runs on a thread of its own.

use std::path::Path;
use std::time::{Duration, Instant};

use rehearsal_core::Run;
use rehearsal_formats::redaction::Redactable;
use rehearsal_store::{Arrival, Belongings, ImportLock};
use serde::Serialize;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::repeats::fingerprint;
use super::{ImportRequest, ImportSummary};
use crate::events::TICK;
use crate::{App, Error, ErrorCode, Event, Redactor, Result};

/// A batch is one transaction, short enough not to hold up a live run.
const BATCH_CONVERSATIONS: usize = 2000;
const BATCH_BYTES: usize = 4 << 20;

pub(super) struct Job {
    pub app: App,
    pub request: ImportRequest,
    pub is_preview: bool,
    pub stop: CancellationToken,
    pub redactor: Redactor,
    pub runtime: Handle,
    pub announced: Instant,
}

impl Job {
    /// Where what has been read waits to be stored.
    pub fn spool_folder(&self) -> Option<&Path> {
        (!self.is_preview).then_some(&self.app.config().home)
    }

    pub fn check_stop(&self) -> Result<()> {
        match self.stop.is_cancelled() {
            true => Err(stopped()),
            false => Ok(()),
        }
    }

    pub fn redact<T: Redactable + ?Sized>(&mut self, batch: &mut T) -> Result<()> {
        self.check_stop()?;
        let redacting = self.stop.run_until_cancelled(self.redactor.redact(batch));
        self.runtime.block_on(redacting).ok_or_else(stopped)?
    }

    /// A redacted import is no repeat of a plain one, whose metadata or plans may hold what it hides.
    pub fn fingerprint(&self, content: &impl Serialize) -> i64 {
        match self.request.redaction.is_none() {
            true => fingerprint(content),
            false => fingerprint(&(content, &self.request.redaction)),
        }
    }

    /// There is no total while the files are being read.
    pub fn announce(&mut self, done: u64, total: Option<u64>) {
        if self.announced.elapsed() >= TICK {
            self.announced = Instant::now();
            self.app.emit(Event::Importing { done, total });
        }
    }

    /// Fails if a file stands in the way, unless this is a preview, which only says so.
    pub fn weigh_objections(&self, summary: &mut ImportSummary) -> Result<()> {
        let skip_broken = self.request.skip_broken;
        let objections = |skip| summary.files.iter().filter_map(move |file| file.objection(skip));
        let mut lines: Vec<_> = objections(skip_broken).collect();
        if lines.is_empty() {
            return Ok(());
        } else if !self.is_preview && objections(true).next().is_none() {
            lines.push(
                "Mend these lines, or leave them out (command line: `--skip-broken`)".to_owned(),
            );
        }
        let refusal = lines.join("\n");
        if !self.is_preview {
            return Err(Error::input(format!("nothing was imported\n{refusal}")));
        }
        summary.refusal = Some(refusal);
        Ok(())
    }

    /// Waits for any other import to end. A preview stores nothing, and need not.
    pub fn take_turn(&self) -> Result<Option<ImportLock>> {
        if self.is_preview {
            return Ok(None);
        }
        loop {
            if let Some(turn) = self.app.store().try_lock_imports()? {
                self.app.store().discard_unfinished_imports(&turn)?;
                return Ok(Some(turn));
            }
            self.check_stop()?;
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Stores a run whole or not at all. `fill` adds its trials, and may complete its suites.
    pub fn store(
        &mut self,
        turn: &ImportLock,
        mut run: Run,
        fill: impl FnOnce(&mut Batches) -> Result<Belongings>,
    ) -> Result<()> {
        let app = self.app.clone();
        app.store().begin_import(&run, turn)?;
        let mut batches =
            Batches { job: self, run: &mut run, batch: Vec::new(), bytes: 0, done: 0 };
        let filled = fill(&mut batches).and_then(|belongings| batches.flush().map(|()| belongings));
        let stored =
            filled.and_then(|belongings| Ok(app.store().finish_import(&run, belongings)?));
        if stored.is_err() {
            // Whatever this leaves stays hidden, and goes when the database is next opened.
            let _ = app.store().discard_unfinished_imports(turn);
        }
        app.emit(Event::RunsChanged);
        stored
    }
}

pub(super) struct Batches<'a> {
    job: &'a mut Job,
    pub run: &'a mut Run,
    batch: Vec<Arrival>,
    bytes: usize,
    done: u64,
}

impl Batches<'_> {
    /// A detail may be recognised only further down a file than where it first stands.
    pub fn catch_up(&mut self, redacted: &mut impl Redactable) {
        self.job.redactor.catch_up(redacted);
    }

    pub fn add(&mut self, arrival: Arrival, bytes: usize) -> Result<()> {
        self.batch.push(arrival);
        self.bytes += bytes;
        match self.batch.len() >= BATCH_CONVERSATIONS || self.bytes >= BATCH_BYTES {
            true => self.flush(),
            false => Ok(()),
        }
    }

    fn flush(&mut self) -> Result<()> {
        self.job.check_stop()?;
        (self.done, self.bytes) = (self.done + self.batch.len() as u64, 0);
        self.job.app.store().add_arrivals(&self.run.id, std::mem::take(&mut self.batch))?;
        self.job.announce(self.done, Some(self.run.planned));
        Ok(())
    }
}

pub(super) fn stopped() -> Error {
    Error::new(ErrorCode::Cancelled, "the import was stopped, so nothing was stored")
}
