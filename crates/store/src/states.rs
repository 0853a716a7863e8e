//! Hidden states, kept from teaching. They are counted and cleared with the cache.

use rehearsal_core::RunId;
use rusqlite::{OptionalExtension, params};

use crate::{CacheKey, Result, Store};

impl Store {
    pub fn states(&self, key: &CacheKey) -> Result<Option<String>> {
        let db = self.connection();
        let mut query = db.prepare_cached("SELECT answer FROM states WHERE key = ?")?;
        Ok(query.query_row([key], |row| row.get(0)).optional()?)
    }

    /// They are not kept if their run has been deleted meanwhile.
    pub fn keep_states(&self, key: &CacheKey, run: Option<&RunId>, answer: &str) -> Result<()> {
        let insert = "INSERT OR IGNORE INTO states (key, run, answer)
                      SELECT ?1, run, ?3 FROM (SELECT (SELECT number FROM runs WHERE id = ?2) AS run)
                      WHERE (run IS NULL) = (?2 IS NULL)";
        self.write(|db| Ok(db.execute(insert, params![key, run.map(|id| &id.0), answer])?))?;
        Ok(())
    }
}
