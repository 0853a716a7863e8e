//! Runs of only a part of their suites, and runs that are put together from such parts.

use rehearsal_core::{Conversation, JudgeTestResult, Ledger, Plan, Round, Run, RunId, Trial};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use crate::columns::Json;
use crate::conversations::{OF_RUN, finish};
use crate::judge_tests::insert_judge_test;
use crate::ledger::put_ledger;
use crate::rounds::insert_round;
use crate::runs::insert_run;
use crate::{Result, Store};

/// How a run's cases were picked from those of its suites.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// Patterns, of which a case's name matches one.
    pub cases: Vec<String>,
    pub failures_of: Option<RunId>,
    pub shard: Option<Shard>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// Counts from 1.
    pub index: u32,
    pub count: u32,
    /// A hash of the cases of all the shards, which files beside a suite may change.
    pub digest: String,
    /// For each suite, where this shard's cases stand among those of all the shards.
    pub positions: Vec<Vec<u32>>,
    /// The suite, the case and the trial of each conversation that was deleted from this shard.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deleted: Vec<[u32; 3]>,
}

/// All that a run holds, made elsewhere.
pub struct WholeRun {
    pub run: Run,
    pub part: Option<Part>,
    pub plans: Vec<Plan>,
    pub trials: Vec<Trial>,
    /// Those of the trials that were played.
    pub conversations: Vec<Conversation>,
    pub rounds: Vec<Round>,
    pub judge_tests: Vec<JudgeTestResult>,
    pub ledger: Ledger,
}

impl Store {
    /// Nothing for a run of whole suites.
    pub fn part(&self, run: &RunId) -> Result<Option<Part>> {
        let query = format!("SELECT part FROM parts WHERE {OF_RUN}");
        let part = self.read_row(&query, [&run.0], |row| row.get(0))?;
        Ok(part.map(|Json(part)| part))
    }

    /// Stores a run that is not live, whole or not at all.
    pub fn add_whole_run(&self, whole: WholeRun) -> Result<()> {
        let WholeRun { run, part, plans, trials, conversations, rounds, judge_tests, ledger } =
            whole;
        self.write(|db| {
            insert_run(db, &run, &plans, trials.into_iter())?;
            put_ledger(db, &run.id, &ledger)?;
            part.iter().try_for_each(|part| insert_part(db, &run.id, part))?;
            conversations.iter().try_for_each(|conversation| finish(db, conversation))?;
            rounds.iter().try_for_each(|round| insert_round(db, &run.id, round, [].iter()))?;
            judge_tests.iter().try_for_each(|result| insert_judge_test(db, &run.id, result))
        })
    }
}

pub(crate) fn insert_part(db: &Connection, run: &RunId, part: &Part) -> Result<()> {
    let insert = "INSERT INTO parts SELECT number, ?2 FROM runs WHERE id = ?1";
    Ok(db.execute(insert, params![run.0, Json(part)]).map(drop)?)
}
