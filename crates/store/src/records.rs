//! The tables that nothing else can rebuild, and how to tell that a row of each is whole.
//!
//! SQLite has no checksums, so only reading a record finds bytes that changed inside it.

use rehearsal_core::{Ending, JudgeTestResult, Judgment, Ledger, Outcome, Plan, Round, Transcript};
use rusqlite::Row;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::Part;
use crate::columns::{Json, Word};
use crate::conversations::trial_from_row;
use crate::runs::run_from_row;

pub(crate) struct Table {
    pub name: &'static str,
    pub check: fn(&Row) -> rusqlite::Result<()>,
}

/// Each comes after those that it refers to.
pub(crate) const TABLES: &[Table] = &[
    Table { name: "runs", check: |row| run_from_row(row).map(drop) },
    Table { name: "plans", check: |row| holds::<Plan>(row, "plan") },
    Table { name: "conversations", check: conversation },
    Table { name: "transcripts", check: |row| holds::<Transcript>(row, "transcript") },
    Table { name: "judgments", check: |row| holds::<Judgment>(row, "judgment") },
    Table { name: "withdrawals", check: |_| Ok(()) },
    Table { name: "criteria", check: |_| Ok(()) },
    Table { name: "rounds", check: |row| holds::<Round>(row, "round") },
    Table { name: "judge_tests", check: |row| holds::<JudgeTestResult>(row, "result") },
    Table { name: "ledgers", check: |row| holds::<Ledger>(row, "ledger") },
    Table { name: "parts", check: |row| holds::<Part>(row, "part") },
    Table { name: "fingerprints", check: |_| Ok(()) },
    Table { name: "baselines", check: |_| Ok(()) },
    Table { name: "hunts", check: hunt },
    Table { name: "hunt_conversations", check: |row| holds::<IgnoredAny>(row, "conversation") },
];

/// A replay skips an answer that it cannot read, and losing one only costs a call.
pub(crate) const CACHES: &[Table] =
    &[Table { name: "cache", check: |_| Ok(()) }, Table { name: "states", check: |_| Ok(()) }];

fn conversation(row: &Row) -> rusqlite::Result<()> {
    row.get::<_, Option<Word<Ending>>>("ending")?;
    row.get::<_, Option<Word<Outcome>>>("outcome")?;
    row.get::<_, Option<Json<IgnoredAny>>>("broken")?;
    row.get::<_, Option<String>>("preview")?;
    trial_from_row(row).map(drop)
}

fn hunt(row: &Row) -> rusqlite::Result<()> {
    holds::<IgnoredAny>(row, "hunt").and(holds::<IgnoredAny>(row, "cases"))
}

fn holds<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<()> {
    row.get::<_, Json<T>>(column).map(drop)
}
