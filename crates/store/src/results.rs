//! A run's results as a whole, for reports.

use rehearsal_core::{Conversation, Judgment, Outcome, RunId, Tally, TrialResult};
use rusqlite::{Connection, Row};

use crate::columns::{Count, Word};
use crate::conversations::{
    OF_RUN, WITH_TRANSCRIPTS, conversation_from_row, standing_judgments, trial_from_row,
};
use crate::listing::{tallies, tallies_where};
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

    /// Tallies that give the same summary as [`Store::tallies`]. Those of imported conversations
    /// that stand alone have no names, which spares reading a row for each, and cases that have
    /// not begun have none at all.
    pub fn summary_tallies(&self, run: &RunId) -> Result<Vec<Tally>> {
        self.read(|db| {
            let mut tallies = tallies_where(db, run, "NOT alone AND ending IS NOT NULL")?;
            let mut query = db.prepare_cached(&format!(
                "SELECT suite_index, outcome, overruled, awaited, count(*) FROM conversations
                 WHERE {OF_RUN} AND alone GROUP BY suite_index, outcome, overruled, awaited"
            ))?;
            let mut rows = query.query([&run.0])?;
            while let Some(row) = rows.next()? {
                let outcome = row.get::<_, Option<Word<Outcome>>>(1)?.map(|Word(it)| it);
                let (overruled, awaited, Count(count)): (bool, bool, _) =
                    (row.get(2)?, row.get(3)?, row.get(4)?);
                // Only passes and failures enter an interval, where each is a cluster.
                let is_verdict = matches!(outcome, Some(Outcome::Pass | Outcome::Fail));
                let (copies, each) = if is_verdict { (count, 1) } else { (1, count) };
                let with = |wanted| each * u64::from(outcome == wanted);
                let tally = Tally {
                    suite_index: row.get(0)?,
                    passed: with(Some(Outcome::Pass)),
                    failed: with(Some(Outcome::Fail)),
                    errors: with(Some(Outcome::Error)),
                    unchecked: with(None) * u64::from(!awaited),
                    overruled: each * u64::from(overruled),
                    ..Tally::default()
                };
                let numbers = tallies.len() as u64..tallies.len() as u64 + copies;
                let apart = |number| Tally { cluster: format!("\0{number:08}"), ..tally.clone() };
                tallies.extend(numbers.map(apart));
            }
            Ok(tallies)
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

pub(crate) fn each_trial(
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
    let (mut labels, mut judgments): (Vec<_>, Vec<_>) =
        standing.into_iter().partition(Judgment::is_label);
    // A large run holds these for every conversation, and spare room would be most of them.
    labels.shrink_to_fit();
    judgments.shrink_to_fit();
    Ok(TrialResult { judgments, labels, ..bare(row)? })
}
