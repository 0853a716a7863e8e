//! What is needed to say how far a run's judges can be trusted.

use std::hash::{DefaultHasher, Hash, Hasher};

use rehearsal_core::{RunId, TrialResult};

use crate::conversations::OF_RUN;
use crate::results::judged;
use crate::{Result, Store};

impl Store {
    /// Shows `visit` each labelled conversation of every run, those of later runs first, with its
    /// run and a digest of its transcript.
    pub fn each_labelled(&self, mut visit: impl FnMut(&RunId, u64, &TrialResult)) -> Result<()> {
        self.read(|db| {
            // The inner condition is that of the index of labels, word for word.
            let mut query = db.prepare_cached(
                "SELECT conversations.*, NOT awaited AS finished, runs.id AS run_id, transcript
                 FROM conversations
                 JOIN runs ON runs.number = run
                 JOIN transcripts ON conversation = conversations.number
                 WHERE NOT importing AND conversations.number IN
                     (SELECT conversation FROM judgments WHERE judgment ->> 'judge' = 'label')
                 ORDER BY conversations.number DESC",
            )?;
            let mut rows = query.query([])?;
            while let Some(row) = rows.next()? {
                let mut digest = DefaultHasher::new();
                row.get::<_, String>("transcript")?.hash(&mut digest);
                visit(&RunId(row.get("run_id")?), digest.finish(), &judged(db, row)?);
            }
            Ok(())
        })
    }

    /// The first trials of a run that have been played and judged.
    pub fn first_results(&self, run: &RunId, limit: u32) -> Result<Vec<TrialResult>> {
        self.read(|db| {
            let mut query = db.prepare_cached(&format!(
                "SELECT *, TRUE AS finished FROM conversations
                 WHERE {OF_RUN} AND ending IS NOT NULL AND NOT awaited ORDER BY number LIMIT ?2"
            ))?;
            let results = query.query_map((&run.0, limit), |row| judged(db, row))?;
            Ok(results.collect::<rusqlite::Result<_>>()?)
        })
    }

    /// It changes whenever one of a run's conversations is judged or labelled.
    pub fn judgments_mark(&self, run: &RunId) -> Result<(i64, i64)> {
        self.read(|db| {
            let mut query = db.prepare_cached(&format!(
                "SELECT count(*), ifnull(max(judgments.number), 0)
                 FROM conversations JOIN judgments ON conversation = conversations.number
                 WHERE {OF_RUN}"
            ))?;
            Ok(query.query_row([&run.0], |row| Ok((row.get(0)?, row.get(1)?)))?)
        })
    }
}
