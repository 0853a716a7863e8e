//! What lists and summaries need of a run, read without touching a transcript.

use rehearsal_core::{Ending, Outcome, RunId, Tally, Trial};
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::columns::{Count, Word};
use crate::conversations::{OF_RUN, trial_from_row};
use crate::{Page, Result, Store};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ConversationRow {
    #[serde(flatten)]
    pub trial: Trial,
    pub outcome: Option<Outcome>,
    pub ending: Ending,
    pub replies: u32,
    /// The start of the user's first message.
    pub preview: String,
}

/// Narrows a list. What is not set does not narrow it.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Filter {
    pub outcome: Option<OutcomeFilter>,
    pub case: Option<String>,
    pub persona: Option<String>,
    /// Part of the case's name, the persona's name or the preview.
    pub text: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum OutcomeFilter {
    Pass,
    Fail,
    Error,
    Unchecked,
}

impl Store {
    pub fn conversation_rows(
        &self,
        run: &RunId,
        filter: &Filter,
        offset: u64,
        limit: u64,
    ) -> Result<Page<ConversationRow>> {
        let matching = format!(
            "FROM conversations WHERE {OF_RUN} AND ending IS NOT NULL
               AND (?2 IS NULL OR ifnull(outcome, 'unchecked') = ?2)
               AND (?3 IS NULL OR case_name = ?3)
               AND (?4 IS NULL OR persona = ?4)
               AND (?5 IS NULL
                    OR instr(lower(concat_ws(' ', case_name, persona, preview)), lower(?5)))"
        );
        let Filter { outcome, case, persona, text } = filter;
        let (outcome, limit, offset) = (outcome.map(Word), Count(limit), Count(offset));
        let values = params![run.0, outcome, case, persona, text, limit, offset];
        self.read(|db| {
            let count = format!("SELECT count(*) {matching}");
            let Count(total) = db.query_row(&count, &values[..5], |row| row.get(0))?;
            let mut query =
                db.prepare(&format!("SELECT * {matching} ORDER BY number LIMIT ?6 OFFSET ?7"))?;
            let items = query.query_map(values, list_row)?.collect::<rusqlite::Result<_>>()?;
            Ok(Page { items, total })
        })
    }

    /// One tally for each case and persona of the run, begun or not, in order.
    pub fn tallies(&self, run: &RunId) -> Result<Vec<Tally>> {
        self.read(|db| tallies(db, run))
    }
}

pub(crate) fn tallies(db: &Connection, run: &RunId) -> Result<Vec<Tally>> {
    let mut query = db.prepare_cached(&format!(
        "SELECT suite_index, case_name, persona, cluster,
                count(*) FILTER (WHERE outcome = 'pass') AS passed,
                count(*) FILTER (WHERE outcome = 'fail') AS failed,
                count(*) FILTER (WHERE outcome = 'error') AS errors,
                count(*) FILTER (WHERE outcome IS NULL AND ending IS NOT NULL) AS unchecked
         FROM conversations WHERE {OF_RUN}
         GROUP BY suite_index, case_index ORDER BY suite_index, case_index"
    ))?;
    let tallies = query.query_map([&run.0], |row| {
        let count = |column| row.get(column).map(|Count(count)| count);
        Ok(Tally {
            suite_index: row.get("suite_index")?,
            case: row.get("case_name")?,
            persona: row.get("persona")?,
            cluster: row.get("cluster")?,
            passed: count("passed")?,
            failed: count("failed")?,
            errors: count("errors")?,
            unchecked: count("unchecked")?,
        })
    })?;
    Ok(tallies.collect::<rusqlite::Result<_>>()?)
}

fn list_row(row: &Row) -> rusqlite::Result<ConversationRow> {
    Ok(ConversationRow {
        trial: trial_from_row(row)?,
        outcome: row.get::<_, Option<Word<_>>>("outcome")?.map(|Word(outcome)| outcome),
        ending: row.get::<_, Word<_>>("ending")?.0,
        replies: row.get("replies")?,
        preview: row.get("preview")?,
    })
}
