//! Keeps the words and the facets of conversations in step with them.
//!
//! FTS5 writes a segment at every savepoint, and many ordinary statements open one. So triggers only
//! note which conversations changed, and all are indexed in one pass as the transaction ends. To
//! index in bulk, store many conversations in one transaction.

use rehearsal_core::{Judgment, Outcome, Transcript};
use rusqlite::{Connection, OptionalExtension, params};

use super::passages::passages;
use super::words::push_words;
use crate::Result;
use crate::columns::{Json, Word};
use crate::conversations::standing_judgments;

pub(super) const TOOL: &str = "tool";
pub(super) const CRITERION: &str = "criterion";
pub(super) const LABEL: &str = "label";

/// A word that no text and no query can hold, which keeps a phrase within one passage.
const BREAK: &str = " ¶ ";

pub(crate) fn is_behind(db: &Connection) -> Result<bool> {
    Ok(db.prepare_cached("SELECT 1 FROM unindexed")?.exists([])?)
}

pub(crate) fn catch_up(db: &Connection) -> Result<()> {
    if !is_behind(db)? {
        return Ok(());
    }
    db.prepare_cached("DELETE FROM conversation_facets WHERE conversation IN unindexed")?
        .execute([])?;
    db.prepare_cached("DELETE FROM search WHERE rowid IN unindexed")?.execute([])?;
    let mut changed = db.prepare_cached(
        "SELECT number, run, transcript FROM unindexed
         CROSS JOIN conversations ON number = unindexed.conversation
         CROSS JOIN transcripts ON transcripts.conversation = number
         ORDER BY unindexed.conversation",
    )?;
    let mut insert = db.prepare_cached("INSERT INTO search (rowid, words) VALUES (?, ?)")?;
    let (mut rows, mut words) = (changed.query([])?, String::new());
    while let Some(row) = rows.next()? {
        let (number, run) = (row.get(0)?, row.get(1)?);
        let read = row.get(2).and_then(|it| Ok((it, standing_judgments(db, number)?)));
        let (Json::<Transcript>(transcript), standing) = match read {
            // A damaged record says so when it is opened, and must not stop every later write.
            Err(rusqlite::Error::FromSqlConversionFailure(..)) => continue,
            read => read?,
        };
        words.clear();
        for passage in passages(&transcript, &standing) {
            push_words(&mut words, &passage.text);
            words.push_str(BREAK);
        }
        insert.execute(params![number, words])?;
        insert_facets(db, run, number, &transcript, standing)?;
    }
    Ok(db.execute_batch("DELETE FROM unindexed")?)
}

fn insert_facets(
    db: &Connection,
    run: i64,
    conversation: i64,
    transcript: &Transcript,
    standing: Vec<Judgment>,
) -> Result<()> {
    let add = |kind, name: &str, outcome: Option<Outcome>| {
        let values = params![facet(db, run, kind, name)?, conversation, outcome.map(Word)];
        db.prepare_cached("INSERT OR IGNORE INTO conversation_facets VALUES (?, ?, ?)")?
            .execute(values)?;
        Result::Ok(())
    };
    for call in transcript.messages.iter().flat_map(|message| &message.tool_calls) {
        add(TOOL, &call.name, None)?;
    }
    let (labels, judgments): (Vec<_>, Vec<_>) = standing.into_iter().partition(Judgment::is_label);
    let deciding: Vec<_> = Judgment::deciding(&judgments).collect();
    for judgment in &deciding {
        let verdicts = deciding.iter().filter(|other| other.check == judgment.check);
        let outcome = Outcome::combine(verdicts.map(|it| it.outcome_under(&labels)));
        add(CRITERION, &judgment.check, outcome)?;
    }
    for label in Judgment::last_words(&labels) {
        add(LABEL, label.outcome.as_str(), None)?;
        // One that a judge graded is there already, and stays as it is.
        add(CRITERION, &label.check, label.ruling(&labels))?;
    }
    Ok(())
}

fn facet(db: &Connection, run: i64, kind: &str, name: &str) -> Result<i64> {
    let mut find =
        db.prepare_cached("SELECT number FROM facets WHERE run = ? AND kind = ? AND name = ?")?;
    if let Some(known) = find.query_row(params![run, kind, name], |row| row.get(0)).optional()? {
        return Ok(known);
    }
    let mut add =
        db.prepare_cached("INSERT INTO facets (run, kind, name, folded) VALUES (?, ?, ?, ?)")?;
    Ok(add.insert(params![run, kind, name, name.to_lowercase()])?)
}
