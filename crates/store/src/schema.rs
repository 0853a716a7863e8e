use std::fs::File;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB};
use rusqlite_migration::{M, Migrations};

use crate::{DATABASE, LOCKS, Result, StoreError, health, repair};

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
    M::up(include_str!("../migrations/10-figures.sql")),
    M::up(include_str!("../migrations/11-criteria.sql")),
];

/// How long another process may hold us up.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// Room for the pages that a batch of an import changes, each of which is then written once.
const CACHE_KIB: i64 = 16 << 10;

pub(crate) fn open(folder: &Path) -> Result<Connection> {
    let path = &folder.join(DATABASE);
    repair::resume(folder)?;
    let _turn = take_turn(folder)?;

    let damaged = |problem: String| StoreError::Damaged { path: path.to_owned(), problem };
    if let Some(problem) = health::outward_damage(folder) {
        return Err(damaged(problem.to_owned()));
    }
    prepare(path).map_err(|error| match error {
        StoreError::Database(error) if health::is_damage(&error) => damaged(error.to_string()),
        StoreError::Database(error) => {
            StoreError::Unopenable { path: path.to_owned(), problem: error.to_string() }
        }
        other => other,
    })
}

/// Switching to WAL ignores the busy timeout, so processes that start together take turns.
pub(crate) fn take_turn(folder: &Path) -> Result<File> {
    let path = folder.join(LOCKS).join("schema.lock");
    File::create(&path).and_then(|file| file.lock().map(|()| file)).map_err(StoreError::file(&path))
}

fn prepare(path: &Path) -> Result<Connection> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    spare_on_close(&connection, true)?;
    let version = health::own_version(&connection, path)?;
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
        migrations.to_latest(&mut connection).map_err(|problem| match problem {
            rusqlite_migration::Error::RusqliteError { err, .. } => StoreError::Database(err),
            other => StoreError::Unopenable { path: path.to_owned(), problem: other.to_string() },
        })?;
    }
    connection.pragma_update(None, "foreign_keys", true)?;
    connection.pragma_update(None, "cache_size", -CACHE_KIB)?;
    connection.set_prepared_statement_cache_capacity(64);
    // Otherwise a statement on a table with a partial index is compiled again for each new value.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    spare_on_close(&connection, false)?;
    Ok(connection)
}

/// Closing would otherwise write the log into the database, and delete it.
pub(crate) fn spare_on_close(connection: &Connection, is_spared: bool) -> Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_spared)?;
    Ok(())
}

pub(crate) fn is_current(version: u32) -> bool {
    version as usize == MIGRATIONS.len()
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
