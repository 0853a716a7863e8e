//! Hunts and their conversations, whose records are their caller's to shape. A hunt takes the same
//! kind of lock as a run, so whatever waits for runs waits for hunts too.

use std::fs;

use rehearsal_core::RunId;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::columns::{Count, Json};
use crate::{Page, Result, RunLock, Store, StoreError};

const OF_HUNT: &str = "hunt = (SELECT number FROM hunts WHERE id = ?1)";

impl Store {
    /// Stores a hunt as it now stands, and adds the conversations that it has had since last time.
    pub fn save_hunt(
        &self,
        id: &RunId,
        _held: &RunLock,
        hunt: &impl Serialize,
        cases: &impl Serialize,
        conversations: &[impl Serialize],
    ) -> Result<()> {
        self.write(|db| {
            db.execute(
                "INSERT INTO hunts (id, hunt, cases) VALUES (?1, ?2, ?3)
                 ON CONFLICT (id) DO UPDATE SET hunt = ?2, cases = ?3",
                params![id.0, Json(hunt), Json(cases)],
            )?;
            let mut insert = db.prepare_cached(
                "INSERT INTO hunt_conversations (hunt, conversation)
                 SELECT number, ?2 FROM hunts WHERE id = ?1",
            )?;
            for conversation in conversations {
                insert.execute(params![id.0, Json(conversation)])?;
            }
            Ok(())
        })
    }

    /// The id of the hunt that has this one, or of the `latest`.
    pub fn find_hunt(&self, name: &str) -> Result<RunId> {
        let query = "SELECT id FROM hunts WHERE ?1 IN (id, 'latest') ORDER BY number DESC LIMIT 1";
        let wanted = name.trim().to_lowercase();
        let found = self.read_row(query, [wanted], |row| row.get(0))?;
        found.map(RunId).ok_or_else(|| StoreError::NoHunt(name.to_owned()))
    }

    /// With whether some process was still at it, just before it was read.
    pub fn hunt<T: DeserializeOwned>(&self, id: &RunId) -> Result<(T, bool)> {
        let is_live = self.is_live(id);
        Ok((self.hunt_column(id, "hunt")?, is_live))
    }

    pub fn hunt_cases<T: DeserializeOwned>(&self, id: &RunId) -> Result<T> {
        self.hunt_column(id, "cases")
    }

    /// The latest first.
    pub fn hunts(&self, offset: u64, limit: u64) -> Result<Page<RunId>> {
        self.read(|db| {
            let Count(total) = db.query_row("SELECT count(*) FROM hunts", [], |row| row.get(0))?;
            let mut query =
                db.prepare("SELECT id FROM hunts ORDER BY number DESC LIMIT ? OFFSET ?")?;
            let ids =
                query.query_map([Count(limit), Count(offset)], |row| row.get(0).map(RunId))?;
            Ok(Page { items: ids.collect::<rusqlite::Result<_>>()?, total })
        })
    }

    /// In the order in which they ended.
    pub fn hunt_conversations<T: DeserializeOwned>(
        &self,
        id: &RunId,
        offset: u64,
        limit: u64,
    ) -> Result<Page<T>> {
        self.read(|db| {
            let count = format!("SELECT count(*) FROM hunt_conversations WHERE {OF_HUNT}");
            let Count(total) = db.query_row(&count, [&id.0], |row| row.get(0))?;
            let mut query = db.prepare(&format!(
                "SELECT conversation FROM hunt_conversations WHERE {OF_HUNT}
                 ORDER BY number LIMIT ?2 OFFSET ?3"
            ))?;
            let values = params![id.0, Count(limit), Count(offset)];
            let items = query.query_map(values, |row| row.get(0).map(|Json(it)| it))?;
            Ok(Page { items: items.collect::<rusqlite::Result<_>>()?, total })
        })
    }

    /// Deletes a hunt that is not live, with all of its text.
    pub fn delete_hunt(&self, id: &RunId) -> Result<()> {
        let _not_live = self.lock_run(id).map_err(|problem| match problem {
            StoreError::RunInProgress(id) => StoreError::HuntInProgress(id),
            other => other,
        })?;
        self.erase(|db| Ok(db.execute("DELETE FROM hunts WHERE id = ?", [&id.0])?))?;
        // The lock file is empty, so leaving one behind does no harm.
        let _ = fs::remove_file(self.lock_path(id));
        Ok(())
    }

    fn hunt_column<T: DeserializeOwned>(&self, id: &RunId, column: &str) -> Result<T> {
        let query = format!("SELECT {column} FROM hunts WHERE id = ?");
        let found = self.read_row(&query, [&id.0], |row| row.get(0))?;
        found.map(|Json(it)| it).ok_or_else(|| StoreError::NoHunt(id.0.clone()))
    }
}
