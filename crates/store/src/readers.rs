//! Connections that only read, so that a long report holds up neither a transcript nor a write.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock, RwLockWriteGuard};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Transaction};

use crate::{Result, lock, schema};

/// More are opened when they are needed, and closed after.
const MOST_IDLE: usize = 4;

pub(crate) struct Readers {
    database: PathBuf,
    idle: Mutex<Vec<Connection>>,
    /// Every read shares it.
    gate: RwLock<()>,
}

impl Readers {
    pub fn of(database: PathBuf) -> Self {
        Self { database, idle: Mutex::default(), gate: RwLock::default() }
    }

    pub fn read<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let _open = self.gate.read().unwrap_or_else(PoisonError::into_inner);
        let idle = lock(&self.idle).pop();
        let mut reader = idle.map_or_else(|| open(&self.database), Ok)?;
        let value = work(&reader.transaction()?);
        let mut idle = lock(&self.idle);
        if idle.len() < MOST_IDLE {
            idle.push(reader);
        }
        value
    }

    /// Closes them all, unless one is at work. Reads then wait until the guard is dropped.
    pub fn try_close(&self) -> Option<RwLockWriteGuard<'_, ()>> {
        self.gate.clear_poison();
        let closed = self.gate.try_write().ok()?;
        lock(&self.idle).clear();
        Some(closed)
    }
}

fn open(database: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let reader = Connection::open_with_flags(database, flags)?;
    reader.busy_timeout(schema::PATIENCE)?;
    reader.set_prepared_statement_cache_capacity(64);
    // As for the connection that writes, so that each statement is compiled once.
    reader.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(reader)
}
