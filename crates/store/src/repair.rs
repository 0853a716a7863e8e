//! Sets a damaged database aside, and puts another in its place.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{MutexGuard, RwLockWriteGuard};
use std::time::Duration;

use rusqlite::Connection;

use crate::run_lock::require_none_live;
use crate::salvage::{StandIn, salvage};
use crate::{
    DATABASE, Housekeeping, LOCKS, Result, Salvage, Snapshot, Store, StoreError, lock, schema,
};

/// Every open store shares this lock, and a repair needs it alone.
const PRESENCE: &str = "open.lock";

/// The database that is about to take a damaged one's place. Once it is there, the repair is decided.
const SUCCESSOR: &str = "rehearsal.recovered.db";

/// While it lasts, no process has the database open. Dropping it opens the present store again.
pub struct Repair<'a> {
    turn: &'a Housekeeping,
    present: Option<Closed<'a>>,
    alone: File,
}

/// A store whose users wait until the repair is over.
struct Closed<'a> {
    store: &'a Store,
    connection: MutexGuard<'a, Connection>,
    _readers: RwLockWriteGuard<'a, ()>,
}

impl<'a> Repair<'a> {
    /// `present` is this process's store, if the database opened despite its damage.
    pub fn begin(turn: &'a Housekeeping, present: Option<&'a Store>) -> Result<Self> {
        require_none_live(&turn.folder)?;
        let path = presence(&turn.folder);
        let alone = File::create(&path).map_err(StoreError::file(&path))?;
        let mut repair = Self { turn, present: None, alone };
        if let Some(store) = present {
            let connection = store.connection();
            let readers = wait_for(|| Ok(store.readers.try_close()))?;
            let closed = repair.present.insert(Closed { store, connection, _readers: readers });
            schema::spare_on_close(&closed.connection, true)?;
            *closed.connection = Connection::open_in_memory()?;
            *lock(&store.last_list) = None;
            store.presence.unlock().map_err(StoreError::file(&path))?;
        }
        wait_for(|| match repair.alone.try_lock() {
            Ok(()) => Ok(Some(())),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(source)) => Err(StoreError::file(&path)(source)),
        })?;
        Ok(repair)
    }

    /// A database with nothing in it.
    pub fn blank(&self) -> Result<Snapshot> {
        Ok(Snapshot { store: Store::open(&self.turn.scratch("new")?)? })
    }

    /// A database of all that can be read of the damaged one, which stays as it is.
    pub fn salvage(&self, stand_in: StandIn) -> Result<(Snapshot, Salvage)> {
        let copies = Store::files(&self.turn.scratch("damaged")?);
        for (from, to) in Store::files(&self.turn.folder).iter().zip(&copies) {
            // `fs::copy` would make the copy of a read-only file read-only too.
            let copied =
                File::open(from).and_then(|mut from| io::copy(&mut from, &mut File::create(to)?));
            unless_absent(copied.map(drop), from)?;
        }
        let snapshot = self.blank()?;
        let kept = salvage(&copies[0], &snapshot.store, stand_in)?;
        Ok((snapshot, kept))
    }

    /// Returns the damaged file's new name. Its log goes beside it.
    pub fn replace_with(self, snapshot: Snapshot) -> Result<PathBuf> {
        snapshot.store.empty_log()?;
        let new = snapshot.store.folder.join(DATABASE);
        drop(snapshot);
        let folder = &self.turn.folder;
        let _turn = schema::take_turn(folder)?;
        let successor = folder.join(SUCCESSOR);
        fs::rename(new, &successor).map_err(StoreError::file(&successor))?;
        swap_in_successor(folder)
    }
}

impl Drop for Repair<'_> {
    fn drop(&mut self) {
        let _ = self.alone.unlock();
        let Some(Closed { store, connection, .. }) = &mut self.present else { return };
        let _ = store.presence.lock_shared();
        // If it no longer opens, every query finds its table missing, and so reports damage.
        if let Ok(reopened) = schema::open(&store.folder) {
            **connection = reopened;
        }
    }
}

/// Finishes a repair that was cut short while it renamed files, which could leave the folder with
/// no database, or with one that lacks its log.
pub(crate) fn resume(folder: &Path) -> Result<()> {
    let is_pending = || folder.join(SUCCESSOR).exists();
    if is_pending() {
        let _turn = schema::take_turn(folder)?;
        if is_pending() {
            swap_in_successor(folder)?;
        }
    }
    Ok(())
}

/// Each step can be taken again, and none writes over a file.
fn swap_in_successor(folder: &Path) -> Result<PathBuf> {
    let [database, log] = Store::files(folder);
    let aside = Housekeeping::name_for_damaged(&database);
    // The log goes first, since SQLite deletes one that it finds without its database.
    if log.metadata().is_ok_and(|log| log.len() > 0) {
        fs::rename(&log, aside.with_extension("db-wal")).map_err(StoreError::file(&log))?;
    }
    let index = database.with_extension("db-shm");
    unless_absent(fs::remove_file(&index), &index)?;
    unless_absent(fs::rename(&database, &aside), &database)?;
    fs::rename(folder.join(SUCCESSOR), &database).map_err(StoreError::file(&database))?;
    Ok(aside)
}

/// Waits for any repair to end, and keeps the next from beginning while the file is held.
pub(crate) fn mark_presence(folder: &Path) -> Result<File> {
    let path = presence(folder);
    let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
    file.and_then(|file| file.lock_shared().map(|()| file)).map_err(StoreError::file(&path))
}

/// A query, a short command or an export that is ending is worth waiting for.
fn wait_for<T>(mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    for _ in 0..60 {
        if let Some(value) = attempt()? {
            return Ok(value);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Err(StoreError::InUse)
}

fn presence(folder: &Path) -> PathBuf {
    folder.join(LOCKS).join(PRESENCE)
}

fn unless_absent(done: io::Result<()>, path: &Path) -> Result<()> {
    match done {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        done => done.map_err(StoreError::file(path)),
    }
}
