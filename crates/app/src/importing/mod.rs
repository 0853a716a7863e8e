//! Stores conversations that took place elsewhere as a run.
//!
//! The files are read once: checked, redacted and set aside. Only when all of them are sound is the
//! run stored, in batches that stay hidden until the last. So memory does not grow with the text.

mod consent;
mod job;
mod recordings;
mod repeats;
mod report;
mod source;
mod spool;
mod summary;

use std::path::PathBuf;
use std::time::Instant;

use rehearsal_formats::import::ReadOptions;
use serde::Deserialize;
use tokio::runtime::Handle;
use ts_rs::TS;

use crate::{App, Error, ErrorCode, RedactionOptions, Result, lock};
pub(crate) use consent::Use;
use job::{Job, stopped};
pub(crate) use source::Source;
pub use summary::{FileSummary, ImportSample, ImportSummary, LeftOutLine, LeftOutLines};

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct ImportRequest {
    /// They become one run, with a suite for each.
    pub paths: Vec<PathBuf>,
    pub reading: ReadOptions,
    /// Leaves out the lines that cannot be read, which otherwise refuse the import.
    pub skip_broken: bool,
    pub redaction: RedactionOptions,
}

impl App {
    /// Stores the files whole or not at all, sending [`Event::Importing`](crate::Event::Importing)
    /// on the way.
    pub async fn import(&self, request: ImportRequest) -> Result<ImportSummary> {
        self.run_import(request, false).await
    }

    /// What [`App::import`] would do. A file that would refuse it is no error here, since its
    /// columns are what a person needs to see.
    pub async fn preview_import(&self, request: ImportRequest) -> Result<ImportSummary> {
        self.run_import(request, true).await
    }

    /// Stops this process's imports and previews.
    pub fn cancel_imports(&self) {
        std::mem::take(&mut *lock(&self.shared.importing)).cancel();
    }

    async fn run_import(&self, request: ImportRequest, is_preview: bool) -> Result<ImportSummary> {
        if request.paths.is_empty() {
            return Err(Error::input("there is nothing to import; name a file"));
        }
        let stop = lock(&self.shared.importing).clone();
        let _job = (!is_preview).then(|| self.take_in_hand(crate::Job::Importing));
        let redactor = stop.run_until_cancelled(self.redactor(&request.redaction)).await;
        let redactor = redactor.ok_or_else(stopped)??;
        let (app, runtime, announced) = (self.clone(), Handle::current(), Instant::now());
        let mut job = Job { app, request, is_preview, stop, redactor, runtime, announced };
        let work = tokio::task::spawn_blocking(move || {
            let summary = recordings::import(&mut job)?;
            Ok(ImportSummary { redacted: job.redactor.counts(), ..summary })
        });
        let crashed = |_| Error::new(ErrorCode::Storage, "the import crashed; nothing was stored");
        let summary = work.await.map_err(crashed)?;
        self.release_idle_worker();
        summary
    }
}
