//! A run's results as a whole, for reports.

use rehearsal_core::{Conversation, Judgment, RunId, Tally, TrialResult};
use rusqlite::{Connection, Row};

use crate::columns::Word;
use crate::conversations::{
    OF_RUN, WITH_TRANSCRIPTS, conversation_from_row, standing_judgments, trial_from_row,
};
use crate::listing::tallies;
use crate::{Result, Store};

/// Three views of a run, which agree even while it is running.
pub struct Results {
    pub tallies: Vec<Tally>,
    pub trials: Vec<TrialResult>,
    /// Those that have been played.
    pub conversations: Vec<Conversation>,
}

impl Store {
    pub fn results(&self, run: &RunId) -> Result<Results> {
        self.read(|db| {
            let mut query =
                db.prepare(&format!("{WITH_TRANSCRIPTS} WHERE {OF_RUN} ORDER BY number"))?;
            let conversations = query.query_map([&run.0], |row| conversation_from_row(db, row))?;
            Ok(Results {
                conversations: conversations.collect::<rusqlite::Result<_>>()?,
                tallies: tallies(db, run)?,
                trials: each_trial(db, run, judged)?,
            })
        })
    }

    /// Every trial of a run, begun or not, in order.
    pub fn trial_results(&self, run: &RunId) -> Result<Vec<TrialResult>> {
        self.read(|db| each_trial(db, run, judged))
    }

    /// As [`Store::trial_results`], but quicker for leaving out judgments and labels.
    pub fn trial_outcomes(&self, run: &RunId) -> Result<Vec<TrialResult>> {
        self.read(|db| each_trial(db, run, |_, row| bare(row)))
    }
}

fn each_trial(
    db: &Connection,
    run: &RunId,
    read: fn(&Connection, &Row) -> rusqlite::Result<TrialResult>,
) -> Result<Vec<TrialResult>> {
    let mut query = db.prepare(&format!(
        "SELECT *, ending IS NOT NULL AND NOT awaited AS finished
         FROM conversations WHERE {OF_RUN} ORDER BY number"
    ))?;
    Ok(query.query_map([&run.0], |row| read(db, row))?.collect::<rusqlite::Result<_>>()?)
}

fn bare(row: &Row) -> rusqlite::Result<TrialResult> {
    Ok(TrialResult {
        trial: trial_from_row(row)?,
        cluster: row.get("cluster")?,
        finished: row.get("finished")?,
        outcome: row.get::<_, Option<_>>("outcome")?.map(|Word(outcome)| outcome),
        judgments: Vec::new(),
        labels: Vec::new(),
    })
}

pub(crate) fn judged(db: &Connection, row: &Row) -> rusqlite::Result<TrialResult> {
    let standing = standing_judgments(db, row.get("number")?)?;
    let (labels, judgments) = standing.into_iter().partition(Judgment::is_label);
    Ok(TrialResult { judgments, labels, ..bare(row)? })
}
