//! Copies of the whole database, and putting one in its place.

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};

use crate::columns::Count;
use crate::run_lock::require_none_live;
use crate::{DATABASE, Housekeeping, Repair, Result, Store, StoreError, schema};

/// A database that has been checked and brought up to date, in a folder of its own.
pub struct Snapshot {
    pub(crate) store: Store,
}

impl Store {
    /// Writes the database as it stands at one moment into `folder`, without holding up any writer.
    /// Returns how many runs the copy holds.
    pub fn copy_into(&self, folder: &Path) -> Result<u64> {
        let copy = folder.join(DATABASE);
        let (reader, _) = schema::connect(&self.folder.join(DATABASE))?;
        reader.execute("VACUUM INTO CAST(? AS TEXT)", [copy.as_os_str().as_encoded_bytes()])?;
        count_runs(&schema::connect(&copy)?.0)
    }

    /// The database in `folder` and its write-ahead log, whether or not they are there.
    pub fn files(folder: &Path) -> [PathBuf; 2] {
        ["", "-wal"].map(|ending| folder.join(format!("{DATABASE}{ending}")))
    }
}

impl Snapshot {
    /// Checks the database in `folder`, and migrates it. Errors call it `name`.
    pub fn open(folder: &Path, name: &Path) -> Result<Self> {
        let unusable = |problem: String| StoreError::BadBackup { path: name.to_owned(), problem };
        let damaged = |how: String| unusable(format!("its database is damaged ({how})"));
        let inspect = || {
            let (db, version) = schema::connect(&folder.join(DATABASE))?;
            let is_ours = version > 0 && db.table_exists(None, "transcripts")?;
            // A later release's tables may be beyond this one's check.
            let verdict = match is_ours && !schema::is_newer(version) {
                true => db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?,
                false => "ok".to_owned(),
            };
            Ok::<_, rusqlite::Error>((is_ours, verdict))
        };
        match inspect().map_err(|problem: rusqlite::Error| damaged(problem.to_string()))? {
            (false, _) => Err(unusable("it holds no database of Rehearsal's".to_owned())),
            (_, verdict) if verdict != "ok" => Err(damaged(verdict.replace('\n', " "))),
            _ => match Store::open(folder) {
                Ok(store) => Ok(Self { store }),
                Err(StoreError::NewerSchema(_)) => Err(StoreError::NewerSchema(name.to_owned())),
                Err(StoreError::Damaged { problem, .. }) => Err(damaged(problem)),
                Err(other) => Err(other),
            },
        }
    }

    pub fn runs(&self) -> Result<u64> {
        count_runs(&self.store.connection())
    }

    /// Takes the place of an open database in one transaction, which other processes see as a write.
    /// `keep` is called first, when nothing more can be stored. Of `present` it may only use
    /// [`Store::copy_into`].
    pub fn replace<E: From<StoreError>>(
        self,
        present: &Store,
        keep: impl FnOnce() -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let (source, mut target) = (self.store.connection(), present.connection());
        target.flush_prepared_statement_cache();
        let copy = Backup::new(&source, &mut target).map_err(StoreError::from)?;
        let step = |pages| match copy.step(pages)? {
            StepResult::More | StepResult::Done => Ok(()),
            _ => Err(StoreError::InUse),
        };
        // Copying no page takes the write lock.
        step(0)?;
        require_none_live(&present.folder)?;
        keep()?;
        step(-1)?;
        drop(copy);
        drop(target);
        // The restore is done. A log that another process still reads is emptied later.
        let _ = present.empty_log();
        Ok(())
    }

    /// Takes the place of a database that cannot be opened, which is set aside. `keep` is called first.
    pub fn replace_files<E: From<StoreError>>(
        self,
        turn: &Housekeeping,
        keep: impl FnOnce() -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let repair = Repair::begin(turn, None)?;
        keep()?;
        Ok(repair.replace_with(self).map(drop)?)
    }
}

pub(crate) fn count_runs(db: &Connection) -> Result<u64> {
    let query = "SELECT count(*) FROM runs WHERE NOT importing";
    Ok(db.query_row(query, [], |row| row.get::<_, Count>(0))?.0)
}
