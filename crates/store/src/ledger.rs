use rehearsal_core::{Ledger, RunId};
use rusqlite::{Connection, params};

use crate::cache::insert_answers;
use crate::columns::Json;
use crate::{CacheKey, Result, Store};

impl Store {
    /// A run that has made no call yet has an empty one.
    pub fn ledger(&self, run: &RunId) -> Result<Ledger> {
        let query = "SELECT ledger FROM ledgers JOIN runs ON run = number WHERE id = ?";
        let found = self.read_row(query, [&run.0], |row| row.get(0))?;
        Ok(found.map(|Json(ledger)| ledger).unwrap_or_default())
    }

    /// Those of the latest runs, the latest first.
    pub fn recent_ledgers(&self) -> Result<Vec<Ledger>> {
        self.read(|db| {
            let mut query = db.prepare("SELECT ledger FROM ledgers ORDER BY run DESC LIMIT 50")?;
            let ledgers = query.query_map([], |row| row.get(0).map(|Json(ledger)| ledger))?;
            Ok(ledgers.collect::<rusqlite::Result<_>>()?)
        })
    }

    /// Saves a run's ledger, with the answers that its calls have added to the cache.
    pub fn save_ledger(
        &self,
        run: &RunId,
        ledger: &Ledger,
        answers: &[(CacheKey, String)],
    ) -> Result<()> {
        self.write(|db| {
            put_ledger(db, run, ledger)?;
            insert_answers(db, run, answers)
        })
    }
}

pub(crate) fn put_ledger(db: &Connection, run: &RunId, ledger: &Ledger) -> Result<()> {
    let insert = "INSERT OR REPLACE INTO ledgers SELECT number, ? FROM runs WHERE id = ?";
    Ok(db.prepare_cached(insert)?.execute(params![Json(ledger), run.0]).map(drop)?)
}
