//! Deletes conversations and runs so that their text is in none of the database's files.

use std::fs;
use std::time::{Duration, Instant};

use rehearsal_core::{Case, ConversationId, RunId};
use rusqlite::{Connection, OptionalExtension, Row, Transaction, params};

use crate::columns::{Count, Json};
use crate::conversations::{OF_RUN, trial_from_row};
use crate::{Housekeeping, Part, Result, Store, StoreError, schema, search};

/// A rate must not pass for that of the whole run once some of the run is gone.
const WARNING: &str = "Some conversations were deleted from this run. Its figures leave them out.";

impl Store {
    /// Deletes a run that is not live, and its branches, which repeat its text.
    pub fn delete_run(&self, id: &RunId) -> Result<()> {
        let _not_live = self.lock_run(id)?;
        let branches = self.offshoots(id, None)?;
        let _none_live = self.lock_each(&branches)?;
        self.erase(|db| delete_runs(db, branches.iter().chain([id])))?;
        // The lock file is empty, so leaving one behind does no harm.
        let _ = fs::remove_file(self.lock_path(id));
        Ok(())
    }

    /// Deletes a conversation of a run that is not live. Its trial goes too, so it is not played
    /// again. The run's cached answers do not say whose they are, so all of them go, as do its branches.
    pub fn delete_conversation(&self, run: &RunId, id: &ConversationId) -> Result<()> {
        let _not_live = self.lock_run(run)?;
        let branches = self.offshoots(run, Some(id))?;
        let _none_live = self.lock_each(&branches)?;
        self.erase(|db| {
            delete_runs(db, &branches)?;
            let find = format!("SELECT * FROM conversations WHERE {OF_RUN} AND id = ?2");
            let read = |row: &Row| Ok((row.get::<_, i64>("number")?, trial_from_row(row)?));
            let found = db.query_row(&find, [&run.0, &id.0], read).optional()?;
            let (number, trial) = found.ok_or_else(|| StoreError::NoConversation(id.clone()))?;
            db.execute("DELETE FROM conversations WHERE number = ?", [number])?;
            for statement in [
                format!("DELETE FROM cache WHERE {OF_RUN}"),
                format!("DELETE FROM states WHERE {OF_RUN}"),
                format!(
                    "DELETE FROM facets WHERE {OF_RUN} AND NOT EXISTS
                         (SELECT 1 FROM conversation_facets WHERE facet = facets.number)"
                ),
                "UPDATE runs SET planned = planned - 1 WHERE id = ?1".to_owned(),
            ] {
                db.execute(&statement, [&run.0])?;
            }
            blank_unused_case(db, run, trial.suite_index, trial.case_index)?;
            note_in_shard(db, run, [trial.suite_index, trial.case_index, trial.trial])?;
            crate::runs::add_warning(db, run, WARNING)
        })
    }

    /// Deletes every run and hunt and the whole cache, unless one is live. Returns how many runs there were.
    pub fn delete_everything(&self) -> Result<u64> {
        self.erase(|db| {
            crate::run_lock::require_none_live(&self.folder)?;
            let Count(runs) = db.query_row("SELECT count(*) FROM runs", [], |row| row.get(0))?;
            db.execute_batch(
                "DELETE FROM runs; DELETE FROM hunts; DELETE FROM states; DELETE FROM unindexed;
                 INSERT INTO search (search) VALUES ('delete-all')",
            )?;
            Ok(runs)
        })
    }

    /// Finishes an erasure that was cut short, unless another process is at work on it.
    pub(crate) fn resume_erasure(&self) -> Result<()> {
        match Housekeeping::of_unfinished_erasure(&self.folder) {
            Some(turn) => self.wipe(&turn),
            None => Ok(()),
        }
    }

    fn lock_each(&self, runs: &[RunId]) -> Result<Vec<crate::RunLock>> {
        runs.iter().map(|run| self.lock_run(run)).collect()
    }

    pub(crate) fn erase<T>(&self, delete: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let turn = Housekeeping::begin(&self.folder)?;
        let deleted = self.write(|db| {
            let deleted = delete(db)?;
            search::index::catch_up(db)?;
            // Until its segments are merged, the index only hides the words of deleted rows.
            db.execute("INSERT INTO search (search) VALUES ('optimize')", [])?;
            turn.remove_copies()?;
            turn.note_erasing(true)?;
            Ok(deleted)
        })?;
        self.wipe(&turn).map_err(|problem| StoreError::NotErased(problem.to_string()))?;
        Ok(deleted)
    }

    fn wipe(&self, turn: &Housekeeping) -> Result<()> {
        // `secure_delete` misses the copies that a row left behind when it moved between pages.
        self.connection().execute_batch("VACUUM")?;
        self.empty_log()?;
        turn.note_erasing(false)
    }

    /// Empties the write-ahead log, where old pages linger.
    pub(crate) fn empty_log(&self) -> Result<()> {
        let checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)";
        // Another process's checkpoint refuses ours at once, without the busy timeout.
        let deadline = Instant::now() + schema::PATIENCE;
        while self.connection().query_row(checkpoint, [], |row| row.get::<_, bool>(0))? {
            if Instant::now() > deadline {
                return Err(StoreError::InUse);
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }
}

fn delete_runs<'a>(db: &Connection, runs: impl IntoIterator<Item = &'a RunId>) -> Result<()> {
    for run in runs {
        db.execute("DELETE FROM runs WHERE id = ?", [&run.0])?;
    }
    Ok(())
}

/// A plan repeats a case's messages. The case keeps its place, by which the others are known.
fn blank_unused_case(db: &Connection, run: &RunId, suite: u32, case: u32) -> Result<()> {
    let update = format!(
        "UPDATE plans SET plan = json_replace(plan, format('$.cases[%d]', ?3), json(?4))
         WHERE {OF_RUN} AND suite_index = ?2 AND NOT EXISTS
             (SELECT 1 FROM conversations WHERE {OF_RUN} AND suite_index = ?2 AND case_index = ?3)"
    );
    let blank = Case { name: format!("deleted case {}", case + 1), ..Case::default() };
    Ok(db.execute(&update, params![run.0, suite, case, Json(blank)]).map(drop)?)
}

/// Merging would otherwise take the trial for one that has yet to be played.
fn note_in_shard(db: &Connection, run: &RunId, place: [u32; 3]) -> Result<()> {
    let select = format!("SELECT part FROM parts WHERE {OF_RUN}");
    let part = db.query_row(&select, [&run.0], |row| row.get(0)).optional()?;
    let Some(Json::<Part>(mut part)) = part else { return Ok(()) };
    part.shard.iter_mut().for_each(|shard| shard.deleted.push(place));
    let update = format!("UPDATE parts SET part = ?2 WHERE {OF_RUN}");
    Ok(db.execute(&update, params![run.0, Json(part)]).map(drop)?)
}
