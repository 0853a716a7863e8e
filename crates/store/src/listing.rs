//! What lists and summaries need of a run, read without touching a transcript.

use std::sync::Arc;

use rehearsal_core::{Ending, Outcome, RunId, Tally, Trial};
use rusqlite::{Connection, OptionalExtension, Row};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::columns::{Count, Word};
use crate::conversations::{OF_RUN, lineage_from_row, trial_from_row};
use crate::search::Query;
use crate::selection::{Conditions, Numbers, page_of};
use crate::{Page, Result, Store, lock};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ConversationRow {
    #[serde(flatten)]
    pub trial: Trial,
    pub outcome: Option<Outcome>,
    /// A reviewer's label changed the outcome.
    pub overruled: bool,
    pub ending: Ending,
    pub replies: u32,
    /// The start of the user's first message.
    pub preview: String,
}

/// Narrows a list. What is not set does not narrow it.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Filter {
    pub outcome: Option<OutcomeFilter>,
    pub case: Option<String>,
    pub persona: Option<String>,
    /// The suite's position in the run.
    pub suite_index: Option<u32>,
    pub archetype: Option<String>,
    /// A generated persona's id.
    pub persona_id: Option<String>,
    /// An augmenter's label, or `none` for the plain cases.
    pub augmenter: Option<String>,
    /// A principle that the conversation broke.
    pub principle: Option<String>,
    /// Part of the case's name, the persona's name or the preview.
    pub text: Option<String>,
    /// In place of `text`: the same, or words anywhere in the transcript or the reasons.
    pub words: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum OutcomeFilter {
    Pass,
    Fail,
    Error,
    Unchecked,
    Overruled,
}

/// Picking a list reads every row of its run, and scrolling asks for page after page of one list.
pub(crate) struct List {
    /// The run, its revision and the filter.
    of: (RunId, Option<i64>, Filter),
    numbers: Arc<Numbers>,
}

impl Store {
    pub fn conversation_rows(
        &self,
        run: &RunId,
        filter: &Filter,
        offset: u64,
        limit: u64,
    ) -> Result<Page<ConversationRow>> {
        self.read(|db| {
            let found = self.list(db, run, filter)?;
            let mut row = db.prepare_cached("SELECT * FROM conversations WHERE number = ?")?;
            page_of(&found, offset, limit, |number| Ok(row.query_row([number], list_row)?))
        })
    }

    /// One tally for each case, persona and augmenter of the run, begun or not, in order.
    pub fn tallies(&self, run: &RunId) -> Result<Vec<Tally>> {
        self.read(|db| tallies(db, run))
    }

    fn list(&self, db: &Connection, run: &RunId, filter: &Filter) -> Result<Arc<Numbers>> {
        let mut query = db.prepare_cached("SELECT revision FROM runs WHERE id = ?")?;
        let revision = query.query_row([&run.0], |row| row.get(0)).optional()?;
        let of = (run.clone(), revision, filter.clone());
        if let Some(last) = lock(&self.last_list).as_ref().filter(|last| last.of == of) {
            return Ok(last.numbers.clone());
        }
        let numbers = Arc::new(matching(db, run, filter)?);
        *lock(&self.last_list) = Some(List { of, numbers: numbers.clone() });
        Ok(numbers)
    }
}

fn matching(db: &Connection, run: &RunId, filter: &Filter) -> Result<Numbers> {
    let mut rows = Conditions::of_run(Some(run));
    rows.add_outcome(filter.outcome);
    rows.add("case_name = ?", filter.case.as_ref());
    rows.add("persona = ?", filter.persona.as_ref());
    rows.add("suite_index = ?", filter.suite_index);
    rows.add("lineage ->> 'archetype' = ?", filter.archetype.as_ref());
    rows.add("lineage ->> 'persona_id' = ?", filter.persona_id.as_ref());
    rows.add("ifnull(augmenter, 'none') = ?", filter.augmenter.as_ref());
    rows.add("? IN (SELECT value FROM json_each(broken))", filter.principle.as_ref());
    match (&filter.words, &filter.text) {
        (Some(it), _) => rows.find_either(db, &Query::unfinished(it)?.find(db)?, it),
        (_, Some(text)) => rows.find_either(db, &[], text),
        _ => rows.find(db),
    }
}

pub(crate) fn tallies(db: &Connection, run: &RunId) -> Result<Vec<Tally>> {
    tallies_where(db, run, "TRUE")
}

pub(crate) fn tallies_where(db: &Connection, run: &RunId, condition: &str) -> Result<Vec<Tally>> {
    let mut query = db.prepare_cached(&format!(
        "SELECT suite_index, case_name, persona, augmenter, lineage, cluster,
                count(*) FILTER (WHERE outcome = 'pass') AS passed,
                count(*) FILTER (WHERE outcome = 'fail') AS failed,
                count(*) FILTER (WHERE outcome = 'error') AS errors,
                count(*) FILTER (WHERE outcome IS NULL AND ending IS NOT NULL AND NOT awaited)
                    AS unchecked,
                count(*) FILTER (WHERE overruled) AS overruled
         FROM conversations WHERE {OF_RUN} AND {condition}
         GROUP BY suite_index, case_index ORDER BY suite_index, case_index"
    ))?;
    let tallies = query.query_map([&run.0], |row| {
        let count = |column| row.get(column).map(|Count(count)| count);
        Ok(Tally {
            suite_index: row.get("suite_index")?,
            case: row.get("case_name")?,
            persona: row.get("persona")?,
            augmenter: row.get("augmenter")?,
            lineage: lineage_from_row(row)?,
            cluster: row.get("cluster")?,
            passed: count("passed")?,
            failed: count("failed")?,
            errors: count("errors")?,
            unchecked: count("unchecked")?,
            overruled: count("overruled")?,
        })
    })?;
    Ok(tallies.collect::<rusqlite::Result<_>>()?)
}

pub(crate) fn list_row(row: &Row) -> rusqlite::Result<ConversationRow> {
    Ok(ConversationRow {
        trial: trial_from_row(row)?,
        outcome: row.get::<_, Option<Word<_>>>("outcome")?.map(|Word(outcome)| outcome),
        overruled: row.get("overruled")?,
        ending: row.get::<_, Word<_>>("ending")?.0,
        replies: row.get("replies")?,
        preview: row.get("preview")?,
    })
}
