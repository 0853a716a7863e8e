//! Which suites of which runs are pinned as baselines.

use rehearsal_core::RunId;
use rusqlite::params;

use crate::conversations::OF_RUN;
use crate::{Result, Store};

/// A run, and a position among its suites.
pub type Pin = (RunId, u32);

impl Store {
    /// Those of the latest run first.
    pub fn pins(&self) -> Result<Vec<Pin>> {
        self.read(|db| {
            let mut query = db.prepare(
                "SELECT id, suite_index FROM baselines JOIN runs ON run = number
                 ORDER BY run DESC, suite_index",
            )?;
            let pins = query.query_map([], |row| Ok((RunId(row.get(0)?), row.get(1)?)))?;
            Ok(pins.collect::<rusqlite::Result<_>>()?)
        })
    }

    pub fn replace_pins(&self, old: &[Pin], new: &[Pin]) -> Result<()> {
        let remove = format!("DELETE FROM baselines WHERE {OF_RUN} AND suite_index = ?2");
        let add = "INSERT OR IGNORE INTO baselines SELECT number, ?2 FROM runs WHERE id = ?1";
        self.write(|db| {
            for (statement, pins) in [(remove.as_str(), old), (add, new)] {
                for (run, suite_index) in pins {
                    db.execute(statement, params![run.0, suite_index])?;
                }
            }
            Ok(())
        })
    }
}
