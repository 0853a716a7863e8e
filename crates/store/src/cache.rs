//! Models' answers, kept for later runs to replay.

use rehearsal_core::RunId;
use rusqlite::{Connection, params};
use serde::Serialize;
use ts_rs::TS;

use crate::columns::Count;
use crate::{Result, Store};

pub type CacheKey = [u8; 32];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
pub struct CacheSize {
    pub entries: u64,
    pub bytes: u64,
}

impl Store {
    /// Marks the entries that are there now. It is 0 for an empty cache.
    pub fn cache_mark(&self) -> Result<i64> {
        let query = "SELECT ifnull(max(number), 0) FROM cache";
        self.read(|db| Ok(db.query_row(query, [], |row| row.get(0))?))
    }

    /// The answer under `key`, if it was there by `mark`.
    pub fn cached(&self, key: &CacheKey, mark: i64) -> Result<Option<String>> {
        let query = "SELECT answer FROM cache WHERE key = ? AND number <= ?";
        self.read_row(query, params![key, mark], |row| row.get(0))
    }

    pub fn cache_size(&self) -> Result<CacheSize> {
        let query = "SELECT count(*), ifnull(sum(bytes), 0) FROM (
                         SELECT octet_length(answer) AS bytes FROM cache
                         UNION ALL SELECT octet_length(answer) FROM states)";
        let (Count(entries), Count(bytes)) =
            self.read(|db| Ok(db.query_row(query, [], |row| Ok((row.get(0)?, row.get(1)?)))?))?;
        Ok(CacheSize { entries, bytes })
    }

    /// Empties the cache, leaving none of it in the write-ahead log.
    pub fn clear_cache(&self) -> Result<()> {
        self.write(|db| Ok(db.execute_batch("DELETE FROM cache; DELETE FROM states")?))?;
        self.empty_log()
    }
}

pub(crate) fn insert_answers(
    db: &Connection,
    run: &RunId,
    answers: &[(CacheKey, String)],
) -> Result<()> {
    let mut insert = db.prepare_cached(
        "INSERT OR IGNORE INTO cache (key, run, answer) SELECT ?, number, ? FROM runs WHERE id = ?",
    )?;
    answers
        .iter()
        .try_for_each(|(key, answer)| insert.execute(params![key, answer, run.0]).map(drop))?;
    Ok(())
}
