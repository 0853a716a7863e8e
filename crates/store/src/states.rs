//! Hidden states, kept from teaching. They are counted and cleared with the cache.

use rehearsal_core::RunId;
use rusqlite::params;

use crate::{CacheKey, Result, Store};

impl Store {
    pub fn states(&self, key: &CacheKey) -> Result<Option<String>> {
        self.read_row("SELECT answer FROM states WHERE key = ?", [key], |row| row.get(0))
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
