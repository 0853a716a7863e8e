use std::fs::File;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB};
use rusqlite_migration::{M, Migrations};

use crate::{Result, StoreError};

/// A released migration is never edited; a change is a new file.
const MIGRATIONS: &[M<'static>] = &[
    M::up(include_str!("../migrations/01-runs.sql")),
    M::up(include_str!("../migrations/02-cache-and-ledger.sql")),
    M::up(include_str!("../migrations/03-parts.sql")),
    M::up(include_str!("../migrations/04-labels.sql")),
    M::up(include_str!("../migrations/05-states.sql")),
    M::up(include_str!("../migrations/06-search.sql")),
    M::up(include_str!("../migrations/07-imports.sql")),
    M::up(include_str!("../migrations/08-baselines.sql")),
    M::up(include_str!("../migrations/09-hunts.sql")),
];

/// How long another process may hold us up.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// Room for the pages that a batch of an import changes, each of which is then written once.
const CACHE_KIB: i64 = 16 << 10;

pub(crate) fn open(path: &Path, turn: &Path) -> Result<Connection> {
    // Switching to WAL ignores the busy timeout, so processes that start together take turns.
    let file = File::create(turn).map_err(StoreError::file(turn))?;
    file.lock().map_err(StoreError::file(turn))?;

    let unopenable = |problem: &dyn std::error::Error| StoreError::Unopenable {
        path: path.to_owned(),
        problem: problem.to_string(),
    };
    let (mut connection, version) = connect(path).map_err(|problem| unopenable(&problem))?;
    if is_newer(version) {
        return Err(StoreError::NewerSchema(path.to_owned()));
    }
    // In WAL mode, NORMAL survives a crash of the process and keeps the file whole on power loss.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;",
    )?;
    if (version as usize) < MIGRATIONS.len() {
        if version > 0 {
            let backup = path.with_extension(format!("v{version}.backup"));
            connection.backup(MAIN_DB, backup, None::<fn(_)>)?;
        }
        let migrations = Migrations::from_slice(MIGRATIONS);
        migrations.to_latest(&mut connection).map_err(|problem| unopenable(&problem))?;
    }
    connection.pragma_update(None, "foreign_keys", true)?;
    connection.pragma_update(None, "cache_size", -CACHE_KIB)?;
    connection.set_prepared_statement_cache_capacity(64);
    // Otherwise a statement on a table with a partial index is compiled again for each new value.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(connection)
}

pub(crate) fn is_newer(version: u32) -> bool {
    version as usize > MIGRATIONS.len()
}

pub(crate) fn connect(path: &Path) -> rusqlite::Result<(Connection, u32)> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok((connection, version))
}
