//! Rounds of judging over stored conversations, and how far the latest has got.

use rehearsal_core::{ConversationId, Judgment, Round, RunId, RunStatus, Trial};
use rusqlite::{Connection, params};

use crate::columns::{Count, Json, Word};
use crate::conversations::{OF_RUN, add_judgments, trial_from_row};
use crate::{Result, RunLock, Store};

impl Store {
    /// Marks a run as live again, with a new round that awaits exactly these conversations.
    pub fn start_round(
        &self,
        run: &RunId,
        _held: &RunLock,
        round: &Round,
        awaited: &[ConversationId],
    ) -> Result<()> {
        let reopen =
            "UPDATE runs SET status = ?, pause_reason = NULL, ended_at = NULL WHERE id = ?";
        self.write(|db| {
            db.execute(reopen, params![Word(RunStatus::Running), run.0])?;
            insert_round(db, run, round, awaited.iter())
        })
    }

    /// In order.
    pub fn rounds(&self, run: &RunId) -> Result<Vec<Round>> {
        self.read(|db| {
            let mut query =
                db.prepare(&format!("SELECT round FROM rounds WHERE {OF_RUN} ORDER BY number"))?;
            let rounds = query.query_map([&run.0], |row| row.get(0).map(|Json(round)| round))?;
            Ok(rounds.collect::<rusqlite::Result<_>>()?)
        })
    }

    /// The conversations that the latest round has yet to judge, in order.
    pub fn awaited_trials(&self, run: &RunId) -> Result<Vec<Trial>> {
        self.read(|db| {
            let mut query = db.prepare(&format!(
                "SELECT * FROM conversations WHERE {OF_RUN} AND awaited ORDER BY number"
            ))?;
            Ok(query.query_map([&run.0], trial_from_row)?.collect::<rusqlite::Result<_>>()?)
        })
    }

    pub fn count_awaited(&self, run: &RunId) -> Result<u64> {
        let query = format!("SELECT count(*) FROM conversations WHERE {OF_RUN} AND awaited");
        self.read(|db| Ok(db.query_row(&query, [&run.0], |row| row.get::<_, Count>(0))?.0))
    }

    /// Stores all that the latest round made of a conversation.
    pub fn finish_judging(&self, id: &ConversationId, judgments: &[Judgment]) -> Result<()> {
        self.write(|db| {
            db.prepare_cached("UPDATE conversations SET awaited = FALSE WHERE id = ?")?
                .execute([&id.0])?;
            add_judgments(db, id, judgments).map(drop)
        })
    }
}

pub(crate) fn insert_round<'a>(
    db: &Connection,
    run: &RunId,
    round: &Round,
    awaited: impl Iterator<Item = &'a ConversationId>,
) -> Result<()> {
    let insert = "INSERT INTO rounds SELECT number, ?2, ?3 FROM runs WHERE id = ?1";
    db.execute(insert, params![run.0, round.number, Json(round)])?;
    db.execute(&format!("UPDATE conversations SET awaited = FALSE WHERE {OF_RUN}"), [&run.0])?;
    let mut mark = db.prepare("UPDATE conversations SET awaited = TRUE WHERE id = ?")?;
    for id in awaited {
        mark.execute([&id.0])?;
    }
    Ok(())
}
