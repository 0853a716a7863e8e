//! Deleting what is stored, with all of its text.

use std::fs;
use std::path::PathBuf;

use rehearsal_core::{ConversationId, Run};
use rehearsal_store::{Housekeeping, Store};
use serde::Serialize;
use ts_rs::TS;

use crate::{App, Event, Result};

/// What the data folder holds.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Storage {
    pub folder: PathBuf,
    pub runs: u64,
    /// The size of the database's files.
    pub bytes: u64,
    /// The backups that upgrades and restores have left there. Any deletion removes them.
    pub automatic_backups: Vec<PathBuf>,
    /// The damaged databases that recoveries have set aside there. No deletion removes them.
    pub damaged_copies: Vec<PathBuf>,
}

impl App {
    pub fn storage(&self) -> Result<Storage> {
        let folder = self.config().home.clone();
        let size = |path: &PathBuf| fs::metadata(path).map_or(0, |file| file.len());
        Ok(Storage {
            runs: self.store().runs(0, 0)?.total,
            bytes: Store::files(&folder).iter().map(size).sum(),
            automatic_backups: Housekeeping::automatic_copies(&folder)?,
            damaged_copies: Housekeeping::damaged_copies(&folder)?,
            folder,
        })
    }

    /// Deletes a run with all of its text, and returns what it was.
    pub fn delete_run(&self, name: &str) -> Result<Run> {
        let run = self.store().find_run(name)?;
        self.changing_runs(|store| Ok(store.delete_run(&run.id)?))?;
        Ok(run)
    }

    /// Deletes a conversation with all of its text, and returns the run that it was in.
    pub fn delete_conversation(&self, id: &ConversationId) -> Result<Run> {
        let run = self.store().run_of(id)?.id;
        self.changing_runs(|store| Ok(store.delete_conversation(&run, id)?))?;
        Ok(self.store().find_run(&run.0)?)
    }

    /// Deletes every run and the cache, and returns how many runs there were. Suites, settings,
    /// taught judges and models stay.
    pub fn delete_everything(&self) -> Result<u64> {
        self.changing_runs(|store| Ok(store.delete_everything()?))
    }

    /// Removes the damaged databases that recoveries have set aside, and returns what they were.
    pub fn delete_damaged_copies(&self) -> Result<Vec<PathBuf>> {
        Ok(Housekeeping::begin(&self.config().home)?.remove_damaged_copies()?)
    }

    /// Has the runs read again, even after a failure, which may come late.
    pub(crate) fn changing_runs<T>(&self, change: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let changed = change(self.store());
        self.emit(Event::RunsChanged);
        changed
    }
}
