//! Examining a database without changing it.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use rusqlite::{Connection, Error, ErrorCode, OpenFlags};

use crate::records::TABLES;
use crate::snapshots::count_runs;
use crate::{DATABASE, LOCKS, Result, Store, StoreError, schema};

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
    /// Reads every page and record of the database in `folder`. It is neither created, migrated
    /// nor repaired.
    pub fn examine(folder: &Path) -> Result<Health> {
        if let Some(problem) = outward_damage(folder) {
            return Ok(Health::Damaged(problem.to_owned()));
        }
        let path = folder.join(DATABASE);
        match fs::metadata(&path) {
            Ok(file) if file.len() == 0 => return Ok(Health::Absent),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Health::Absent),
            found => found.map_err(StoreError::file(&path))?,
        };
        match read_through(&path) {
            Err(StoreError::Damaged { problem, .. }) => Ok(Health::Damaged(problem)),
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
    let version = own_version(&db, path)?;
    let verdict: String = db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        let verdict = verdict.trim_start_matches("*** in database main ***").trim();
        return Ok(Health::Damaged(verdict.replace('\n', " ")));
    }
    let is_current = schema::is_current(version);
    for table in TABLES {
        if !is_current && !db.table_exists(None, table.name)? {
            continue;
        }
        let mut all = db.prepare(&format!("SELECT * FROM {}", table.name))?;
        let mut rows = all.query([])?;
        while let Some(row) = rows.next()? {
            if (table.check)(row).is_err() {
                return Ok(Health::Damaged(format!("a record of its {} is garbled", table.name)));
            }
        }
    }
    Ok(Health::Sound { runs: is_current.then(|| count_runs(&db)).transpose()? })
}

/// The schema's version, unless the database is a later release's or another program's.
pub(crate) fn own_version(db: &Connection, path: &Path) -> Result<u32> {
    let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if schema::is_newer(version) {
        return Err(StoreError::NewerSchema(path.to_owned()));
    }
    let is_ours = match version {
        0 => !db.prepare("SELECT 1 FROM sqlite_schema")?.exists([])?,
        _ => db.table_exists(None, "transcripts")?,
    };
    let problem = "its tables are not Rehearsal's".to_owned();
    if is_ours { Ok(version) } else { Err(StoreError::Damaged { path: path.to_owned(), problem }) }
}

/// The damage that SQLite would pass over in silence, and then write over.
pub(crate) fn outward_damage(folder: &Path) -> Option<&'static str> {
    let [database, log] = Store::files(folder);
    let mut magic = [0; 3];
    let has_log = File::open(log).and_then(|mut log| log.read_exact(&mut magic)).is_ok();
    match fs::metadata(database).ok()?.len() {
        // A first start that was cut short leaves an empty file too, and nothing is lost then.
        0 => (has_log || has_held_runs(folder)).then_some("it is empty"),
        1 => Some("it was cut short"),
        // A power cut may leave zeros where a log was about to be written.
        _ => (!matches!(magic, [0x37, 0x7f, 0x06] | [0, 0, 0]))
            .then_some("the log of its latest changes is garbled"),
    }
}

fn has_held_runs(folder: &Path) -> bool {
    fs::read_dir(folder.join(LOCKS)).into_iter().flatten().flatten().any(|lock| {
        let name = lock.file_name();
        name == "import.lock" || name.as_encoded_bytes().starts_with(b"run-")
    })
}

/// A database that is only busy or out of reach must not be called damaged.
pub(crate) fn is_damage(error: &Error) -> bool {
    let is_garbled = matches!(
        error,
        Error::FromSqlConversionFailure(..)
            | Error::IntegralValueOutOfRange(..)
            | Error::InvalidColumnName(_)
            | Error::InvalidColumnType(..)
            | Error::Utf8Error(..)
    );
    is_garbled
        || matches!(
            error.sqlite_error_code(),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
        )
}
