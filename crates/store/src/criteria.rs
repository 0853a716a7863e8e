//! The criteria that reviewers name for a run, and the outcomes that labels on them give.

use rehearsal_core::{Conversation, ConversationId, Outcome, RunId, TrialResult};
use rusqlite::Connection;

use crate::conversations::{OF_RUN, add_judgments};
use crate::results::judged;
use crate::{Result, Store};

/// The condition on the judge is that of the index of labels, word for word.
const IS_LABELLED: &str =
    "number IN (SELECT conversation FROM judgments WHERE judgment ->> 'judge' = 'label')";

impl Store {
    /// In the order in which they were named.
    pub fn criteria(&self, run: &RunId) -> Result<Vec<String>> {
        self.read(|db| {
            let mut query = db.prepare_cached(&format!(
                "SELECT criterion FROM criteria WHERE {OF_RUN} ORDER BY number"
            ))?;
            Ok(query.query_map([&run.0], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
        })
    }

    /// They take the place of the run's earlier ones, whose labels are kept.
    pub fn set_criteria(&self, run: &RunId, criteria: &[String]) -> Result<()> {
        self.write(|db| set_criteria(db, run, criteria))
    }

    /// The trials of a run that have ever been labelled.
    pub fn labelled_results(&self, run: &RunId) -> Result<Vec<TrialResult>> {
        self.read(|db| {
            let mut query = db.prepare_cached(&format!(
                "SELECT *, NOT awaited AS finished FROM conversations
                 WHERE {OF_RUN} AND {IS_LABELLED}"
            ))?;
            let results = query.query_map([&run.0], |row| judged(db, row))?;
            Ok(results.collect::<rusqlite::Result<_>>()?)
        })
    }
}

pub(crate) fn set_criteria(db: &Connection, run: &RunId, criteria: &[String]) -> Result<()> {
    let dropped = db.execute(&format!("DELETE FROM criteria WHERE {OF_RUN}"), [&run.0])?;
    if dropped == 0 && criteria.is_empty() {
        return Ok(());
    }
    let insert = "INSERT OR IGNORE INTO criteria (run, criterion)
                  SELECT number, ?2 FROM runs WHERE id = ?1";
    for criterion in criteria {
        db.execute(insert, [&run.0, criterion])?;
    }
    let mut labelled =
        db.prepare(&format!("SELECT id FROM conversations WHERE {OF_RUN} AND {IS_LABELLED}"))?;
    let labelled: Vec<String> =
        labelled.query_map([&run.0], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
    // Adding nothing works the outcome out again.
    labelled.into_iter().try_for_each(|id| add_judgments(db, &ConversationId(id), &[]).map(drop))
}

/// Where no check gave a conversation an outcome, its labels on its run's criteria may.
pub(crate) fn with_labelled_outcome(
    db: &Connection,
    number: i64,
    mut conversation: Conversation,
) -> rusqlite::Result<Conversation> {
    if conversation.outcome.is_none() && !conversation.labels.is_empty() {
        let mut query = db.prepare_cached(
            "SELECT criterion FROM criteria
             WHERE run = (SELECT run FROM conversations WHERE number = ?)",
        )?;
        let criteria: Vec<String> =
            query.query_map([number], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
        conversation.outcome = Outcome::of_labels(&conversation.labels, &criteria);
    }
    Ok(conversation)
}
