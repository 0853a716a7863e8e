//! One state of a run, whose conversations are fetched one at a time and in any order.

use rehearsal_core::{Conversation, Outcome, RunId, Tally, TrialResult};
use rusqlite::{Connection, Row};

use crate::columns::Word;
use crate::conversations::{OF_RUN, WITH_TRANSCRIPTS, conversation_from_row};
use crate::listing::tallies;
use crate::results::{each_trial, judged};
use crate::{Result, Store};

/// All that it gives agrees, even while the run goes on.
pub struct RunReading<'a> {
    db: &'a Connection,
    run: &'a RunId,
}

/// Stands for a conversation that has been played.
#[derive(Debug, Clone, Copy)]
pub struct Stub {
    number: i64,
    pub suite_index: u32,
    pub outcome: Option<Outcome>,
}

impl Store {
    /// Holds this store's connection throughout, so long work should open a store of its own.
    pub fn read_run<T>(&self, run: &RunId, work: impl FnOnce(&RunReading) -> T) -> Result<T> {
        self.read(|db| Ok(work(&RunReading { db, run })))
    }
}

impl RunReading<'_> {
    pub fn tallies(&self) -> Result<Vec<Tally>> {
        tallies(self.db, self.run)
    }

    pub fn trials(&self) -> Result<Vec<TrialResult>> {
        each_trial(self.db, self.run, judged)
    }

    /// In the run's order.
    pub fn stubs(&self) -> Result<Vec<Stub>> {
        let mut query = self.db.prepare(&format!(
            "SELECT number, suite_index, outcome FROM conversations
             WHERE {OF_RUN} AND ending IS NOT NULL ORDER BY number"
        ))?;
        let stub = |row: &Row| {
            let outcome = row.get::<_, Option<_>>(2)?.map(|Word(outcome)| outcome);
            Ok(Stub { number: row.get(0)?, suite_index: row.get(1)?, outcome })
        };
        Ok(query.query_map([&self.run.0], stub)?.collect::<rusqlite::Result<_>>()?)
    }

    pub fn conversation(&self, stub: Stub) -> Result<Conversation> {
        let mut query = self.db.prepare_cached(&format!("{WITH_TRANSCRIPTS} WHERE number = ?"))?;
        Ok(query.query_row([stub.number], |row| conversation_from_row(self.db, row))?)
    }
}
