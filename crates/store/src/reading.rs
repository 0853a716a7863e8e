//! One state of a run, whose conversations are fetched one at a time and in any order.

use rehearsal_core::{Conversation, Outcome, RunId, Tally, TrialResult};
use rusqlite::{Connection, Row};

use crate::columns::{Count, Word};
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

/// Who typed a conversation's user messages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Users {
    Real,
    Simulated,
}

impl Store {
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
        self.stubs_where("ending IS NOT NULL")
    }

    pub fn stubs_with(&self, users: Users) -> Result<Vec<Stub>> {
        self.stubs_where(match users {
            Users::Real => "ending = 'recorded'",
            Users::Simulated => "ending <> 'recorded' AND persona IS NOT NULL",
        })
    }

    /// How many conversations the simulator spoiled.
    pub fn spoiled(&self) -> Result<u64> {
        // Looking for the bare text first spares parsing nearly every transcript.
        let query = format!(
            "SELECT count(*) FROM conversations JOIN transcripts ON conversation = number
             WHERE {OF_RUN} AND persona IS NOT NULL AND instr(transcript, '\"spoiled\":\"')
               AND transcript ->> '$.simulation.spoiled' IS NOT NULL"
        );
        Ok(self.db.query_row(&query, [&self.run.0], |row| row.get::<_, Count>(0))?.0)
    }

    fn stubs_where(&self, condition: &str) -> Result<Vec<Stub>> {
        let mut query = self.db.prepare(&format!(
            "SELECT number, suite_index, outcome FROM conversations
             WHERE {OF_RUN} AND {condition} ORDER BY number"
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
