//! Copies all that can still be read of a damaged database into a new one.

use std::path::Path;

use rehearsal_core::{Conversation, Outcome, Plan, RunId, SuiteSetup};
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, Row, params, params_from_iter};
use serde::Serialize;
use ts_rs::TS;

use crate::columns::{Count, Json, Word};
use crate::conversations::{WITH_TRANSCRIPTS, add_judgments, conversation_from_row};
use crate::health::is_damage;
use crate::records::{CACHES, TABLES, Table};
use crate::runs::{add_warning, run_from_row};
use crate::snapshots::count_runs;
use crate::{Result, Store, schema};

/// A rate must not pass for that of the whole run once some of the run is gone.
const LOST_CONVERSATIONS: &str = "Some conversations of this run were lost when the database was \
    damaged. Its figures leave them out.";
const LOST_JUDGMENTS: &str = "This run was salvaged from a damaged database, and may lack some \
    verdicts or labels. Judge it again if its figures matter.";
const LOST_PLAN: &str = "A plan of this run was lost when the database was damaged. Its \
    conversations can be read, labelled and judged, but not played on.";

/// No table has this many rows, so a search past damage ends here.
const FARTHEST: i64 = 1 << 32;

/// Makes up a suite's lost plan from its conversations. They come in the order of their cases, whose
/// places have no gaps.
pub type StandIn = fn(&SuiteSetup, &mut dyn Iterator<Item = Conversation>) -> Plan;

/// What a salvage kept.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
pub struct Salvage {
    pub runs: u64,
    pub conversations: u64,
    pub hunts: u64,
    /// Those that the kept runs lack. A run that was lost whole cannot be counted.
    pub lost_conversations: u64,
    /// The conversations that were kept without their verdicts and labels, and are in no rate.
    pub unjudged: u64,
    /// Some record could not be read. The cache does not count.
    pub has_losses: bool,
}

/// `damaged` is a copy, because SQLite may write even to a file that it only reads.
pub(crate) fn salvage(damaged: &Path, into: &Store, stand_in: StandIn) -> Result<Salvage> {
    let (source, is_current) = match open_leniently(damaged) {
        Err(error) if is_damage(&error) => return Ok(Salvage::default()),
        opened => opened?,
    };
    into.write(|db| {
        let mut spoiled = Vec::new();
        for table in TABLES {
            // An older release had fewer tables.
            let is_expected = is_current || source.table_exists(None, table.name).unwrap_or(true);
            if is_expected && !copy_table(&source, db, table)? {
                spoiled.push(table.name);
            }
        }
        for table in CACHES {
            copy_table(&source, db, table)?;
        }
        settle(db, &spoiled, stand_in)
    })
}

fn open_leniently(path: &Path) -> rusqlite::Result<(Connection, bool)> {
    let db = Connection::open(path)?;
    // With this, SQLite reads a file that was cut short, and skips the tables that it cannot parse.
    db.pragma_update(None, "writable_schema", true)?;
    let version = db.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0))?;
    Ok((db, u32::try_from(version).is_ok_and(schema::is_current)))
}

/// Returns whether every row was copied.
fn copy_table(source: &Connection, db: &Connection, table: &Table) -> Result<bool> {
    let name = table.name;
    let all = format!("SELECT * FROM {name}");
    let Ok(width) = source.prepare(&all).map(|all| all.column_count()) else { return Ok(false) };
    // Their names may be garbled too, but a migration only adds columns at the end.
    let columns = Vec::from_iter(db.prepare(&all)?.column_names().take(width)).join(", ");
    let Ok(mut select) = source.prepare(&format!(
        "WITH named ({columns}, place) AS (SELECT *, rowid FROM {name})
         SELECT * FROM named WHERE place > ? ORDER BY place"
    )) else {
        return Ok(false);
    };
    let marks = vec!["?"; width].join(", ");
    let mut insert = db.prepare(&format!("INSERT INTO {name} ({columns}) VALUES ({marks})"))?;

    // A bad page ends a scan, so the next one seeks a little further on, in ever longer strides.
    let (mut last, mut gap, mut is_whole) = (0_i64, 0_i64, true);
    while gap < FARTHEST {
        let mut rows = select.query([gap.saturating_add(last)])?;
        loop {
            let row = match rows.next() {
                Ok(Some(row)) => row,
                Ok(None) => return Ok(is_whole),
                Err(_) => break,
            };
            let place: i64 = row.get(width)?;
            if place > gap.saturating_add(last) {
                (last, gap) = (place, 0);
            }
            let copied = (table.check)(row)
                .and_then(|()| values(row, width))
                .and_then(|values| insert.execute(params_from_iter(values)));
            match copied {
                Ok(_) => {}
                Err(error) if is_damage(&error) || is_misfit(&error) => is_whole = false,
                Err(error) => return Err(error.into()),
            }
        }
        is_whole = false;
        gap += 1 + gap / 256;
    }
    Ok(false)
}

fn values<'a>(row: &'a Row, width: usize) -> rusqlite::Result<Vec<ToSqlOutput<'a>>> {
    let value = |index: usize| match row.get_ref(index)? {
        ValueRef::Text(_) => row.get::<_, String>(index).map(ToSqlOutput::from),
        other => Ok(ToSqlOutput::Borrowed(other)),
    };
    (0..width).map(value).collect()
}

/// The row is garbled, or what it belongs to is lost.
fn is_misfit(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::ConstraintViolation | ErrorCode::TypeMismatch)
    )
}

/// Drops what makes no sense without its lost parts, and has each run say what it lacks.
fn settle(db: &Connection, spoiled: &[&str], stand_in: StandIn) -> Result<Salvage> {
    let lacks_judgments =
        ["judgments", "withdrawals", "rounds"].iter().any(|it| spoiled.contains(it));
    db.execute_batch(
        "DELETE FROM conversations WHERE number NOT IN (SELECT conversation FROM transcripts)
             AND (ending IS NOT NULL OR (run, suite_index) NOT IN (SELECT run, suite_index FROM plans));
         DELETE FROM runs WHERE importing
             OR (planned > 0 AND number NOT IN (SELECT run FROM conversations));
         UPDATE conversations SET awaited = FALSE
             WHERE awaited AND run NOT IN (SELECT run FROM rounds)",
    )?;
    // No trigger saw the rows that are lost, and an open app remembers what it made of them.
    db.execute("UPDATE runs SET revision = random()", [])?;

    replace_lost_plans(db, stand_in)?;
    let unjudged = if lacks_judgments { unjudge_changed(db)? } else { 0 };

    let mut lost_conversations = 0;
    let mut sizes = db.prepare(
        "SELECT id, planned, (SELECT count(*) FROM conversations WHERE run = runs.number) FROM runs",
    )?;
    let sizes: Vec<(String, Count, Count)> =
        sizes.query_map([], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?;
    for (id, Count(planned), Count(kept)) in sizes {
        let run = RunId(id);
        if kept < planned {
            lost_conversations += planned - kept;
            db.execute("UPDATE runs SET planned = ? WHERE id = ?", (Count(kept), &run.0))?;
            add_warning(db, &run, LOST_CONVERSATIONS)?;
        }
        if lacks_judgments {
            add_warning(db, &run, LOST_JUDGMENTS)?;
        }
    }

    let count = |table: &str| {
        db.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get::<_, Count>(0))
    };
    Ok(Salvage {
        runs: count_runs(db)?,
        conversations: count("transcripts")?.0,
        hunts: count("hunts")?.0,
        lost_conversations,
        unjudged,
        has_losses: lost_conversations > 0 || !spoiled.is_empty(),
    })
}

/// A conversation that lost its one failing verdict must not turn into a pass, so it is kept as one
/// that nobody has judged. Returns how many there are.
fn unjudge_changed(db: &Connection) -> Result<u64> {
    let mut changed = Vec::new();
    let mut all = db.prepare(WITH_TRANSCRIPTS)?;
    let mut rows = all.query([])?;
    while let Some(row) = rows.next()? {
        let stored = row.get::<_, Option<Word<Outcome>>>("outcome")?.map(|Word(outcome)| outcome);
        let conversation = conversation_from_row(db, row)?;
        if conversation.outcome != stored {
            changed.push((row.get::<_, i64>("number")?, conversation.trial.id));
        }
    }
    for (number, id) in &changed {
        db.execute("DELETE FROM judgments WHERE conversation = ?", [number])?;
        add_judgments(db, id, &[])?;
    }
    Ok(changed.len() as u64)
}

fn replace_lost_plans(db: &Connection, stand_in: StandIn) -> Result<()> {
    let mut lost = db.prepare(
        "SELECT runs.*, suite.key AS place FROM runs, json_each(suites) AS suite
         WHERE (number, suite.key) NOT IN (SELECT run, suite_index FROM plans)",
    )?;
    let read = |row: &Row| Ok((run_from_row(row)?, row.get("number")?, row.get("place")?));
    let lost: Vec<(_, i64, u32)> = lost.query_map([], read)?.collect::<rusqlite::Result<_>>()?;
    for (run, number, place) in lost {
        db.execute(
            "UPDATE conversations SET case_index = ranked.place FROM (
                 SELECT number, dense_rank() OVER (ORDER BY case_index) - 1 AS place
                 FROM conversations WHERE run = ? AND suite_index = ?) AS ranked
             WHERE conversations.number = ranked.number",
            (number, place),
        )?;
        let own =
            format!("{WITH_TRANSCRIPTS} WHERE run = ? AND suite_index = ? ORDER BY case_index");
        let mut own = db.prepare(&own)?;
        let mut failure = None;
        let mut conversations = own
            .query_map((number, place), |row| conversation_from_row(db, row))?
            .map_while(|read| read.map_err(|error| failure = Some(error)).ok());
        let plan = stand_in(&run.suites[place as usize], &mut conversations);
        drop(conversations);
        failure.map_or(Ok(()), Err)?;
        db.execute("INSERT INTO plans VALUES (?, ?, ?)", params![number, place, Json(plan)])?;
        add_warning(db, &run.id, LOST_PLAN)?;
    }
    Ok(())
}
