//! The SQLite database, which several processes share, and the locks that mark live runs.
//!
//! Every write is one short transaction. This crate depends on `rehearsal-core` alone.

mod baselines;
mod branches;
mod cache;
mod calibration;
mod columns;
mod conversations;
mod deletion;
mod health;
mod housekeeping;
mod hunts;
mod imports;
mod judge_tests;
mod ledger;
mod listing;
mod parts;
mod reading;
mod results;
mod rounds;
mod run_lock;
mod runs;
mod schema;
mod search;
mod selection;
mod snapshots;
mod states;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rehearsal_core::{ConversationId, RunId};
use rusqlite::{Connection, Transaction, TransactionBehavior};
use serde::Serialize;
use ts_rs::TS;

pub use cache::{CacheKey, CacheSize};
pub use health::Health;
pub use housekeeping::Housekeeping;
pub use imports::{Arrival, Belongings, ImportLock, Played};
pub use listing::{ConversationRow, Filter, OutcomeFilter};
pub use parts::{Part, Shard, WholeRun};
pub use reading::{RunReading, Stub, Users};
pub use results::Results;
pub use run_lock::RunLock;
pub use search::{FoundIn, LabelFilter, Search, SearchChoices, SearchHit, Snippet, SnippetPiece};
pub use snapshots::Snapshot;

const DATABASE: &str = "rehearsal.db";
const LOCKS: &str = "locks";

type Result<T> = std::result::Result<T, StoreError>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("no run \"{0}\"; `rehearsal runs` lists them")]
    NoRun(String),
    #[error("there are no runs yet; `rehearsal run SUITE` starts one")]
    NoRuns,
    #[error("no finished conversation \"{0}\"")]
    NoConversation(ConversationId),
    #[error("run {0} is in progress; stop it first")]
    RunInProgress(RunId),
    #[error("no hunt \"{0}\"; `rehearsal hunts` lists them")]
    NoHunt(String),
    #[error("hunt {0} is in progress; stop it first")]
    HuntInProgress(RunId),
    #[error("an import is in progress; let it finish, or cancel it")]
    ImportInProgress,
    #[error("another program is using the database; close it and try again")]
    InUse,
    #[error("a search can have at most {} characters; use fewer words", search::MAX_CHARACTERS)]
    LongSearch,
    #[error("cannot restore {}: {problem}. Nothing was changed; use another backup", path.display())]
    BadBackup { path: PathBuf, problem: String },
    #[error(
        "it is deleted, but traces of its text may be left in the database's files ({0}); \
         Rehearsal removes them when it next starts"
    )]
    NotErased(String),
    #[error("{} was written by a newer release of Rehearsal; upgrade to open it", .0.display())]
    NewerSchema(PathBuf),
    #[error(
        "cannot open {}: {problem}; restore it from a backup, or move it away to start afresh",
        path.display()
    )]
    Unopenable { path: PathBuf, problem: String },
    #[error("cannot use {}: {source}", path.display())]
    File { path: PathBuf, source: std::io::Error },
    #[error("the database failed: {0}")]
    Database(#[from] rusqlite::Error),
}

impl StoreError {
    fn file(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::File { path: path.to_owned(), source }
    }
}

/// Part of a list, and the length of the whole.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub total: u64,
}

pub struct Store {
    connection: Mutex<Connection>,
    folder: PathBuf,
    locks: PathBuf,
}

impl Store {
    /// Opens `rehearsal.db` in `folder`, creating or migrating it as needed.
    pub fn open(folder: &Path) -> Result<Self> {
        let locks = folder.join(LOCKS);
        std::fs::create_dir_all(&locks).map_err(StoreError::file(folder))?;
        let connection = schema::open(&folder.join(DATABASE), &locks.join("schema.lock"))?;
        let is_behind = search::index::is_behind(&connection)?;
        let store = Self { connection: Mutex::new(connection), folder: folder.to_owned(), locks };
        if is_behind {
            store.write(|_| Ok(()))?;
        }
        // What stops it, such as a full disk, must not keep the user from their runs.
        let _ = store.resume_erasure();
        let _ = store.discard_abandoned_imports();
        Ok(store)
    }

    /// A number that changes when another process writes.
    pub fn data_version(&self) -> Result<i64> {
        Ok(self.connection().pragma_query_value(None, "data_version", |row| row.get(0))?)
    }

    /// Runs queries against one state of the database.
    fn read<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, work)
    }

    /// Takes the write lock up front, because a reader that upgrades cannot wait for it.
    fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, |db| {
            let value = work(db)?;
            search::index::catch_up(db)?;
            Ok(value)
        })
    }

    fn transact<T>(
        &self,
        behaviour: TransactionBehavior,
        work: impl FnOnce(&Transaction) -> Result<T>,
    ) -> Result<T> {
        let mut connection = self.connection();
        let transaction = connection.transaction_with_behavior(behaviour)?;
        let value = work(&transaction)?;
        transaction.commit()?;
        Ok(value)
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        // A panic rolls its transaction back, so the connection is still sound.
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
