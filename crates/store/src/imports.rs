//! Runs that are brought in from files. One may be too large for a short transaction, so it is
//! stored in many and stays hidden until the last.

use std::fs::{File, TryLockError};

use rehearsal_core::{
    Conversation, ConversationId, JudgeTestResult, Judgment, Ledger, Round, Run, RunId, Transcript,
    Trial,
};
use rusqlite::{Connection, OptionalExtension, Transaction, params};
use serde_json::value::RawValue;

use crate::columns::Json;
use crate::conversations::{OF_RUN, add_judgments, finish, insert_trial};
use crate::judge_tests::insert_judge_test;
use crate::ledger::put_ledger;
use crate::parts::insert_part;
use crate::rounds::insert_round;
use crate::runs::insert_run;
use crate::{Part, Result, Store, StoreError};

const DISCARDED_AT_ONCE: u32 = 1000;

/// One import stores at a time, so two of the same file cannot both find it new. The system frees
/// it however its process ends.
#[derive(Debug)]
pub struct ImportLock {
    _file: File,
}

/// One trial of a run that is being imported.
pub struct Arrival {
    pub trial: Trial,
    pub cluster: String,
    /// No earlier trial of its suite shares its cluster, and it will never be played again.
    pub alone: bool,
    /// Nothing if it is still to be played.
    pub played: Option<Played>,
}

pub struct Played {
    pub transcript: Transcript,
    /// With the labels.
    pub judgments: Vec<Judgment>,
    pub fingerprint: i64,
}

/// All that an imported run holds beside its conversations.
#[derive(Default)]
pub struct Belongings {
    /// As JSON, in which a case for each of many conversations takes far less room.
    pub plans: Vec<Box<RawValue>>,
    pub part: Option<Part>,
    pub rounds: Vec<Round>,
    /// What reviewers label it by.
    pub criteria: Vec<String>,
    /// The conversations that the last round has yet to judge.
    pub awaited: Vec<ConversationId>,
    pub judge_tests: Vec<JudgeTestResult>,
    pub ledger: Option<Ledger>,
    /// The plans came in a file.
    pub foreign_plans: bool,
}

impl Store {
    /// Nothing while another import holds it.
    pub fn try_lock_imports(&self) -> Result<Option<ImportLock>> {
        let path = self.locks.join("import.lock");
        let file = File::create(&path).map_err(StoreError::file(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(ImportLock { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(source)) => Err(StoreError::file(&path)(source)),
        }
    }

    /// Stores a run that nobody can see yet.
    pub fn begin_import(&self, run: &Run, _held: &ImportLock) -> Result<()> {
        self.write(|db| {
            insert_run(db, run, &[], std::iter::empty())?;
            Ok(db
                .execute("UPDATE runs SET importing = TRUE WHERE id = ?", [&run.id.0])
                .map(drop)?)
        })
    }

    pub fn add_arrivals(&self, run: &RunId, arrivals: Vec<Arrival>) -> Result<()> {
        self.write(|db| {
            let number = hidden_number(db, run)?;
            let mut mark =
                db.prepare_cached("UPDATE conversations SET alone = TRUE WHERE number = ?")?;
            let mut note = db.prepare_cached("INSERT INTO fingerprints VALUES (?, ?, ?, ?)")?;
            for Arrival { trial, cluster, alone, played } in arrivals {
                insert_trial(db, number, &trial, &cluster)?;
                let conversation = db.last_insert_rowid();
                if alone {
                    mark.execute([conversation])?;
                }
                if let Some(Played { transcript, judgments, fingerprint }) = played {
                    note.execute([conversation, number, trial.suite_index.into(), fingerprint])?;
                    finish(db, &Conversation::new(trial, transcript, judgments))?;
                }
            }
            Ok(())
        })
    }

    /// Completes the run and shows it, in one step.
    pub fn finish_import(&self, run: &Run, belongings: Belongings) -> Result<()> {
        let Belongings { plans, part, rounds, awaited, judge_tests, ledger, .. } = &belongings;
        let id = &run.id;
        self.write(|db| {
            let number = hidden_number(db, id)?;
            for (plan, index) in plans.iter().zip(0..) {
                db.execute(
                    "INSERT INTO plans VALUES (?, ?, ?)",
                    params![number, index, plan.get()],
                )?;
            }
            part.iter().try_for_each(|part| insert_part(db, id, part))?;
            ledger.iter().try_for_each(|ledger| put_ledger(db, id, ledger))?;
            judge_tests.iter().try_for_each(|result| insert_judge_test(db, id, result))?;
            rounds.iter().try_for_each(|round| insert_round(db, id, round, awaited.iter()))?;
            crate::criteria::set_criteria(db, id, &belongings.criteria)?;
            db.execute(
                "UPDATE conversations SET alone = FALSE WHERE run = ?1 AND alone
                 AND (suite_index, cluster) IN
                     (SELECT suite_index, cluster FROM conversations WHERE run = ?1 AND NOT alone)",
                [number],
            )?;
            let show = "UPDATE runs SET importing = FALSE, suites = ?, foreign_plans = ?
                        WHERE number = ?";
            let values = params![Json(&run.suites), belongings.foreign_plans, number];
            Ok(db.execute(show, values).map(drop)?)
        })
    }

    /// Removes what failed, cancelled or killed imports left behind.
    pub fn discard_unfinished_imports(&self, _held: &ImportLock) -> Result<()> {
        if !self.has_unfinished_import()? {
            return Ok(());
        }
        let some = format!(
            "SELECT number FROM conversations WHERE run IN (SELECT number FROM runs WHERE importing)
             ORDER BY run, number LIMIT {DISCARDED_AT_ONCE}"
        );
        let discard = |db: &Transaction| {
            db.execute(&format!("DELETE FROM search WHERE rowid IN ({some})"), [])?;
            Ok(db.execute(&format!("DELETE FROM conversations WHERE number IN ({some})"), [])?)
        };
        while self.write(discard)? > 0 {}
        self.write(|db| Ok(db.execute("DELETE FROM runs WHERE importing", [])?))?;
        Ok(self.connection().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }

    /// Does the same, unless the import is still under way.
    pub(crate) fn discard_abandoned_imports(&self) -> Result<()> {
        if self.has_unfinished_import()?
            && let Some(held) = self.try_lock_imports()?
        {
            self.discard_unfinished_imports(&held)?;
        }
        Ok(())
    }

    /// Shows `visit` the fingerprints of each suite of each imported run, the earliest first.
    pub fn each_import(&self, mut visit: impl FnMut(RunId, &[i64])) -> Result<()> {
        self.read(|db| {
            let mut suites = db.prepare(
                "SELECT id, number, suite_index FROM runs JOIN plans ON run = number
                 WHERE number IN (SELECT run FROM fingerprints) ORDER BY number, suite_index",
            )?;
            let mut own = db.prepare(
                "SELECT fingerprint FROM fingerprints WHERE run = ? AND suite_index = ?",
            )?;
            for suite in suites.query_map([], |row| row.try_into())? {
                let (id, run, suite_index): (String, i64, i64) = suite?;
                let prints = own.query_map([run, suite_index], |row| row.get(0))?;
                visit(RunId(id), &prints.collect::<rusqlite::Result<Vec<_>>>()?);
            }
            Ok(())
        })
    }

    /// Whether a run's plans came in a file.
    pub fn has_foreign_plans(&self, run: &RunId) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT * FROM runs WHERE id = ? AND foreign_plans)";
        self.read(|db| Ok(db.query_row(query, [&run.0], |row| row.get(0))?))
    }

    /// Gives `check` to the run's labels that came without one, as new labels in their place.
    pub fn settle_open_labels(&self, run: &RunId, check: &str) -> Result<()> {
        // The condition on the judge is that of the index of labels, word for word.
        let open = format!(
            "SELECT judgments.number, id, judgment
             FROM judgments CROSS JOIN conversations ON conversation = conversations.number
             WHERE judgment ->> 'judge' = 'label' AND judgment ->> 'check' = '' AND {OF_RUN}
               AND judgments.number NOT IN withdrawals"
        );
        self.write(|db| {
            let mut query = db.prepare(&open)?;
            let labels = query.query_map([&run.0], |row| row.try_into())?;
            for found in labels.collect::<Vec<_>>() {
                let (number, id, Json(label)): (i64, String, Json<Judgment>) = found?;
                db.prepare_cached("INSERT INTO withdrawals VALUES (?)")?.execute([number])?;
                let settled = Judgment { check: check.to_owned(), ..label };
                add_judgments(db, &ConversationId(id), &[settled])?;
            }
            Ok(())
        })
    }

    fn has_unfinished_import(&self) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT * FROM runs WHERE importing)";
        Ok(self.connection().query_row(query, [], |row| row.get(0))?)
    }
}

/// The run is gone if everything was deleted meanwhile.
fn hidden_number(db: &Connection, run: &RunId) -> Result<i64> {
    let query = "SELECT number FROM runs WHERE id = ? AND importing";
    let number = db.query_row(query, [&run.0], |row| row.get(0)).optional()?;
    number.ok_or_else(|| StoreError::NoRun(run.0.clone()))
}
