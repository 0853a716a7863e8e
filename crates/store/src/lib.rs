//! The SQLite database, which several processes share, and the locks that mark live runs.
//!
//! Every write is one short transaction. This crate depends on `rehearsal-core` alone.

mod baselines;
mod branches;
mod cache;
mod calibration;
mod columns;
mod conversations;
mod criteria;
mod deletion;
mod figures;
mod health;
mod housekeeping;
mod hunts;
mod imports;
mod judge_tests;
mod ledger;
mod listing;
mod parts;
mod readers;
mod reading;
mod records;
mod repair;
mod results;
mod rounds;
mod run_lock;
mod runs;
mod salvage;
mod schema;
mod search;
mod selection;
mod snapshots;
mod states;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rehearsal_core::{ConversationId, RunId};
use rusqlite::{Connection, OptionalExtension, Params, Row, Transaction, TransactionBehavior};
use serde::Serialize;
use ts_rs::TS;

pub use cache::{CacheKey, CacheSize};
pub use health::Health;
pub use housekeeping::Housekeeping;
pub use imports::{Arrival, Belongings, ImportLock, Played};
pub use listing::{ConversationRow, Filter, OutcomeFilter};
pub use parts::{Part, Shard, WholeRun};
pub use reading::{RunReading, Stub, Users};
pub use repair::Repair;
pub use results::Results;
pub use run_lock::RunLock;
pub use salvage::{Salvage, StandIn};
pub use search::{FoundIn, LabelFilter, Search, SearchChoices, SearchHit, Snippet, SnippetPiece};
pub use snapshots::Snapshot;

const DATABASE: &str = "rehearsal.db";
const LOCKS: &str = "locks";

type Result<T> = std::result::Result<T, StoreError>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("no run \"{0}\"; choose one from the list (command line: `rehearsal runs`)")]
    NoRun(String),
    #[error("there are no runs yet; run a suite first (command line: `rehearsal run SUITE`)")]
    NoRuns,
    #[error("no finished conversation \"{0}\"")]
    NoConversation(ConversationId),
    #[error("run {0} is in progress; stop it first")]
    RunInProgress(RunId),
    #[error("no hunt \"{0}\"; choose one from the list (command line: `rehearsal hunts`)")]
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
        "cannot open {}: {problem}; check that you may read and write it and that its disk has \
         room, and close other programs that use it",
        path.display()
    )]
    Unopenable { path: PathBuf, problem: String },
    #[error("{} is damaged ({problem})", path.display())]
    Damaged { path: PathBuf, problem: String },
    #[error("cannot use {}: {source}", path.display())]
    File { path: PathBuf, source: std::io::Error },
    #[error("the database failed: {0}")]
    Database(#[from] rusqlite::Error),
}

impl StoreError {
    /// Whether the database's contents are at fault, and not its disk, its age or another program.
    pub fn is_damage(&self) -> bool {
        match self {
            Self::Damaged { .. } => true,
            Self::Database(error) => health::is_damage(error),
            _ => false,
        }
    }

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
    /// They close first, for only the connection that writes can fold the log into the file.
    readers: readers::Readers,
    connection: Mutex<Connection>,
    last_list: Mutex<Option<listing::List>>,
    working_out: figures::Turns,
    folder: PathBuf,
    locks: PathBuf,
    /// It comes after the connection, so that a repair waits until that has closed.
    presence: std::fs::File,
}

impl Store {
    /// Opens `rehearsal.db` in `folder`, creating or migrating it as needed.
    pub fn open(folder: &Path) -> Result<Self> {
        let locks = folder.join(LOCKS);
        std::fs::create_dir_all(&locks).map_err(StoreError::file(folder))?;
        let presence = repair::mark_presence(folder)?;
        let connection = schema::open(folder)?;
        let is_behind = search::index::is_behind(&connection)?;
        let store = Self {
            readers: readers::Readers::of(folder.join(DATABASE)),
            connection: Mutex::new(connection),
            last_list: Mutex::default(),
            working_out: figures::Turns::default(),
            folder: folder.to_owned(),
            locks,
            presence,
        };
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
        self.readers.read(work)
    }

    /// The first row of a query, if it has one.
    fn read_row<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        self.read(|db| Ok(db.prepare_cached(query)?.query_row(values, read).optional()?))
    }

    /// Takes the write lock up front, because a reader that upgrades cannot wait for it.
    fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let mut connection = self.connection();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let value = work(&transaction)?;
        search::index::catch_up(&transaction)?;
        transaction.commit()?;
        Ok(value)
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        lock(&self.connection)
    }
}

/// A panic rolls its transaction back, so what these mutexes guard is still sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
