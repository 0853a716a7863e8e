//! Examining a database without changing it.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::snapshots::count_runs;
use crate::{DATABASE, Result, Store, StoreError, schema};

/// What [`Store::examine`] found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Health {
    Absent,
    /// An older release's runs are not counted until its database has been migrated.
    Sound {
        runs: Option<u64>,
    },
    /// With SQLite's account of the first fault.
    Damaged(String),
}

impl Store {
    /// Reads every page of the database in `folder`. It is neither created, migrated nor repaired.
    pub fn examine(folder: &Path) -> Result<Health> {
        let path = folder.join(DATABASE);
        // SQLite would delete the log of an empty file.
        match fs::metadata(&path) {
            Ok(file) if file.len() == 0 => return Ok(Health::Absent),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Health::Absent),
            found => found.map_err(StoreError::file(&path))?,
        };
        match read_through(&path) {
            Err(StoreError::Database(error)) if is_damage(&error) => {
                Ok(Health::Damaged(error.to_string()))
            }
            health => health,
        }
    }
}

fn read_through(path: &Path) -> Result<Health> {
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    db.busy_timeout(schema::PATIENCE)?;
    let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if schema::is_newer(version) {
        return Err(StoreError::NewerSchema(path.to_owned()));
    }
    let verdict: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        return Ok(Health::Damaged(verdict.replace('\n', " ")));
    }
    if version > 0 && !db.table_exists(None, "transcripts")? {
        return Ok(Health::Damaged("it lacks Rehearsal's tables".to_owned()));
    }
    let is_current = schema::is_newer(version + 1);
    Ok(Health::Sound { runs: is_current.then(|| count_runs(&db)).transpose()? })
}

/// A database that is only busy or out of reach must not be called damaged.
fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
    )
}
