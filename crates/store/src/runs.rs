use rehearsal_core::{Conversation, ConversationId, Plan, Round, Run, RunId, RunStatus, Trial};
use rusqlite::{Connection, Row, params};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::columns::{Count, Json, Word};
use crate::conversations::{finish, insert_trial};
use crate::parts::insert_part;
use crate::rounds::insert_round;
use crate::{Page, Part, Result, RunLock, Store, StoreError};

impl Store {
    /// Stores a run with its plans and all of its trials, and marks it as live.
    pub fn create_run(
        &self,
        run: &Run,
        plans: &[Plan],
        part: Option<&Part>,
        trials: impl Iterator<Item = Trial>,
    ) -> Result<RunLock> {
        let run_lock = self.lock_run(&run.id)?;
        self.write(|db| {
            insert_run(db, run, plans, trials)?;
            part.iter().try_for_each(|part| insert_part(db, &run.id, part))
        })?;
        Ok(run_lock)
    }

    /// Stores conversations that took place elsewhere as a live run, whole or not at all, with the
    /// round that is to judge them.
    pub fn create_recorded_run(
        &self,
        run: &Run,
        plans: &[Plan],
        conversations: &[Conversation],
        round: &Round,
    ) -> Result<RunLock> {
        let run_lock = self.lock_run(&run.id)?;
        self.write(|db| {
            insert_run(db, run, plans, conversations.iter().map(|it| it.trial.clone()))?;
            conversations.iter().try_for_each(|conversation| finish(db, conversation))?;
            insert_round(db, &run.id, round, conversations.iter().map(|it| &it.trial.id))
        })?;
        Ok(run_lock)
    }

    /// Adds to a run's warnings, unless it has this one already.
    pub fn add_warning(&self, id: &RunId, warning: &str) -> Result<()> {
        self.write(|db| add_warning(db, id, warning))
    }

    /// Marks a stored run as live again.
    pub fn reopen_run(&self, id: &RunId, _held: &RunLock) -> Result<()> {
        self.set_status(id, RunStatus::Running, None, None)
    }

    /// Marks a run as paused if there is a reason, and otherwise as finished.
    pub fn end_run(&self, id: &RunId, pause_reason: Option<&str>, at: &str) -> Result<()> {
        let status = if pause_reason.is_some() { RunStatus::Paused } else { RunStatus::Finished };
        self.set_status(id, status, pause_reason, Some(at))
    }

    /// `name` is a run's id, in any letter case, or `latest`.
    pub fn find_run(&self, name: &str) -> Result<Run> {
        let run = match name.trim().to_lowercase().as_str() {
            "latest" => self.runs(0, 1)?.items.pop().ok_or(StoreError::NoRuns)?,
            id => self.stored_run(id)?,
        };
        self.with_true_status(run)
    }

    pub fn run_of(&self, conversation: &ConversationId) -> Result<Run> {
        let query = "SELECT runs.id FROM runs JOIN conversations ON run = runs.number
                     WHERE conversations.id = ?";
        let id: Option<String> = self.read_row(query, [&conversation.0], |row| row.get(0))?;
        self.find_run(&id.ok_or_else(|| StoreError::NoConversation(conversation.clone()))?)
    }

    /// The latest run that played the suite at this absolute path, and the suite's place in it.
    pub fn latest_run_of_suite(&self, path: &str) -> Result<Option<(Run, u32)>> {
        let query = "SELECT runs.id, suite.key FROM runs, json_each(suites) AS suite
                     WHERE suite.value ->> 'path' = ? AND NOT importing
                         AND suite.value ->> 'branch' IS NULL
                     ORDER BY number DESC LIMIT 1";
        let read = |row: &Row| Ok((row.get::<_, String>(0)?, row.get(1)?));
        let found = self.read_row(query, [path], read)?;
        found.map(|(id, suite_index)| Ok((self.find_run(&id)?, suite_index))).transpose()
    }

    /// The latest first.
    pub fn runs(&self, offset: u64, limit: u64) -> Result<Page<Run>> {
        let (runs, Count(total)) = self.read(|db| {
            let mut query = db.prepare(
                "SELECT * FROM runs WHERE NOT importing ORDER BY number DESC LIMIT ? OFFSET ?",
            )?;
            let runs = query.query_map([Count(limit), Count(offset)], run_from_row)?;
            let total =
                db.query_row("SELECT count(*) FROM runs WHERE NOT importing", [], |row| {
                    row.get(0)
                })?;
            Ok((runs.collect::<rusqlite::Result<Vec<_>>>()?, total))
        })?;
        let items = runs.into_iter().map(|run| self.with_true_status(run));
        Ok(Page { items: items.collect::<Result<_>>()?, total })
    }

    /// One plan for each of the run's suites.
    pub fn plans(&self, id: &RunId) -> Result<Vec<Plan>> {
        self.plans_as(id)
    }

    /// As [`Store::plans`], but unread.
    pub fn plans_as_json(&self, id: &RunId) -> Result<Vec<Box<RawValue>>> {
        self.plans_as(id)
    }

    fn plans_as<T: DeserializeOwned>(&self, id: &RunId) -> Result<Vec<T>> {
        self.read(|db| {
            let mut query = db.prepare(
                "SELECT plan FROM plans JOIN runs ON run = number WHERE id = ? ORDER BY suite_index",
            )?;
            let plans = query.query_map([&id.0], |row| row.get(0).map(|Json(plan)| plan))?;
            Ok(plans.collect::<rusqlite::Result<_>>()?)
        })
    }

    fn set_status(
        &self,
        id: &RunId,
        status: RunStatus,
        pause_reason: Option<&str>,
        ended_at: Option<&str>,
    ) -> Result<()> {
        // Judge tests may have been stored meanwhile, which no trigger sees.
        let update =
            "UPDATE runs SET status = ?, pause_reason = ?, ended_at = ?, revision = random()
                      WHERE id = ?";
        let values = params![Word(status), pause_reason, ended_at, id.0];
        match self.write(|db| Ok(db.execute(update, values)?))? {
            0 => Err(StoreError::NoRun(id.0.clone())),
            _ => Ok(()),
        }
    }

    fn stored_run(&self, id: &str) -> Result<Run> {
        let query = "SELECT * FROM runs WHERE id = ? AND NOT importing";
        let run = self.read_row(query, [id], run_from_row)?;
        run.ok_or_else(|| StoreError::NoRun(id.to_owned()))
    }

    /// A run that says it is running while nobody holds its lock was interrupted.
    fn with_true_status(&self, run: Run) -> Result<Run> {
        if run.status != RunStatus::Running || self.is_live(&run.id) {
            return Ok(run);
        }
        // It may have ended properly between the two looks.
        let mut run = self.stored_run(&run.id.0)?;
        if run.status == RunStatus::Running {
            run.status = RunStatus::Interrupted;
        }
        Ok(run)
    }
}

pub(crate) fn add_warning(db: &Connection, id: &RunId, warning: &str) -> Result<()> {
    let update = "UPDATE runs SET warnings = json_insert(warnings, '$[#]', ?2)
                  WHERE id = ?1 AND ?2 NOT IN (SELECT value FROM json_each(warnings))";
    Ok(db.execute(update, [&id.0, warning]).map(drop)?)
}

pub(crate) fn insert_run(
    db: &Connection,
    run: &Run,
    plans: &[Plan],
    trials: impl Iterator<Item = Trial>,
) -> Result<()> {
    db.execute(
        "INSERT INTO runs (id, name, suites, warnings, status, pause_reason, started_at, ended_at,
                           planned)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            run.id.0,
            run.name,
            Json(&run.suites),
            Json(&run.warnings),
            Word(run.status),
            run.pause_reason,
            run.started_at,
            run.ended_at,
            Count(run.planned),
        ],
    )?;
    let number = db.last_insert_rowid();
    for (plan, index) in plans.iter().zip(0..) {
        db.execute("INSERT INTO plans VALUES (?, ?, ?)", params![number, index, Json(plan)])?;
    }
    for trial in trials {
        let case = &plans[trial.suite_index as usize].cases[trial.case_index as usize];
        insert_trial(db, number, &trial, case.cluster())?;
    }
    Ok(())
}

pub(crate) fn run_from_row(row: &Row) -> rusqlite::Result<Run> {
    Ok(Run {
        id: RunId(row.get("id")?),
        name: row.get("name")?,
        suites: row.get::<_, Json<_>>("suites")?.0,
        warnings: row.get::<_, Json<_>>("warnings")?.0,
        status: row.get::<_, Word<_>>("status")?.0,
        pause_reason: row.get("pause_reason")?,
        started_at: row.get("started_at")?,
        ended_at: row.get("ended_at")?,
        planned: row.get::<_, Count>("planned")?.0,
    })
}
