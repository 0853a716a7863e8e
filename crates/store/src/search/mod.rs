//! Finds conversations by their words, and by what they were judged on, called and labelled.

pub(crate) mod index;
mod passages;
mod query;
mod snippet;
mod words;

use rehearsal_core::{Run, RunId};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use passages::FoundIn;
pub(crate) use query::{MAX_CHARACTERS, Query};
pub use snippet::{Snippet, SnippetPiece};

use crate::columns::Word;
use crate::conversations::{WITH_TRANSCRIPTS, conversation_from_row};
use crate::listing::list_row;
use crate::selection::{Conditions, Numbers, numbers, page_of, retain};
use crate::{ConversationRow, OutcomeFilter, Page, Result, Store};

/// The most names that are offered for one filter.
const MOST_CHOICES: u32 = 200;

/// The facets of the kind `?2` in the run `?1`, or in all runs.
const FACETS: &str = "kind = ?2
    AND run IN (SELECT number FROM runs WHERE (?1 IS NULL OR id = ?1) AND NOT importing)";

/// The conversations of imports that are still under way.
const HIDDEN: &str =
    "SELECT number FROM conversations WHERE run IN (SELECT number FROM runs WHERE importing)";

/// What to look for. What is not set does not narrow it.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Search {
    /// Words, "phrases" and prefixes that end in `*`, all of which must be present.
    pub words: Option<String>,
    pub run: Option<RunId>,
    /// Beside a criterion, the verdict on that criterion.
    pub outcome: Option<OutcomeFilter>,
    pub case: Option<String>,
    pub persona: Option<String>,
    /// Part of the text of a criterion, or of another check.
    pub criterion: Option<String>,
    /// A tool that the chatbot called.
    pub tool: Option<String>,
    pub label: Option<LabelFilter>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LabelFilter {
    Pass,
    Fail,
    Any,
    None,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SearchHit {
    pub run: RunId,
    pub run_name: String,
    #[serde(flatten)]
    pub row: ConversationRow,
    /// Nothing when no words were looked for.
    pub snippet: Option<Snippet>,
}

/// Names that the filters would find, as many as are worth offering.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SearchChoices {
    /// The latest first.
    pub runs: Vec<Run>,
    pub cases: Vec<String>,
    pub personas: Vec<String>,
    pub criteria: Vec<String>,
    pub tools: Vec<String>,
}

impl Store {
    /// A page of the finished conversations that match, the latest first.
    pub fn search(&self, search: &Search, offset: u64, limit: u64) -> Result<Page<SearchHit>> {
        let query = given(&search.words).map(Query::new).transpose()?;
        self.read(|db| {
            let mut found = matching(db, search, query.as_ref())?;
            found.reverse();
            page_of(&found, offset, limit, |number| hit(db, number, query.as_ref()))
        })
    }

    pub fn search_choices(&self, run: Option<&RunId>) -> Result<SearchChoices> {
        let run = run.map(|run| &run.0);
        let runs = self.runs(0, MOST_CHOICES.into())?.items;
        self.read(|db| {
            let names = |select: &str, values: &[&dyn rusqlite::ToSql]| {
                let mut query = db.prepare(&format!("{select} LIMIT {MOST_CHOICES}"))?;
                let names = query.query_map(values, |row| row.get(0))?;
                let mut names = names.collect::<rusqlite::Result<Vec<String>>>()?;
                names.sort();
                Result::Ok(names)
            };
            let column = |name: &str| {
                let select = format!(
                    "SELECT DISTINCT {name} FROM conversations WHERE {name} IS NOT NULL
                       AND +run IN (SELECT number FROM runs
                                    WHERE (?1 IS NULL OR id = ?1) AND NOT importing)
                     ORDER BY number DESC"
                );
                names(&select, params![run])
            };
            let facets = format!("SELECT DISTINCT name FROM facets WHERE {FACETS}");
            Ok(SearchChoices {
                runs,
                cases: column("case_name")?,
                personas: column("persona")?,
                criteria: names(&facets, params![run, index::CRITERION])?,
                tools: names(&facets, params![run, index::TOOL])?,
            })
        })
    }
}

fn matching(db: &Connection, search: &Search, query: Option<&Query>) -> Result<Numbers> {
    let criterion = given(&search.criterion);
    let is_verdict = |it: &OutcomeFilter| criterion.is_some() && *it != OutcomeFilter::Overruled;
    let verdict = search.outcome.filter(is_verdict);

    let mut rows = Conditions::of_run(search.run.as_ref());
    rows.add_outcome(search.outcome.filter(|_| verdict.is_none()));
    rows.add("case_name GLOB ?", given(&search.case).map(in_any_case));
    rows.add("persona GLOB ?", given(&search.persona).map(in_any_case));
    let mut found = match query {
        Some(query) if rows.is_empty() => query.find(db)?,
        Some(query) => retain(query.find(db)?, &rows.find(db)?, true),
        None => rows.find(db)?,
    };
    found = retain(found, &numbers(db, HIDDEN, [])?, false);

    let having = |kind: &str, test: &str, name: &str, verdict: Option<OutcomeFilter>| {
        let select = format!(
            "SELECT conversation FROM facets CROSS JOIN conversation_facets ON facet = number
             WHERE {FACETS} AND {test} AND (?4 IS NULL OR ifnull(outcome, 'unchecked') = ?4)"
        );
        let run = search.run.as_ref().map(|run| &run.0);
        numbers(db, &select, params![run, kind, name.to_lowercase(), verdict.map(Word)])
    };
    if let Some(text) = criterion {
        found = retain(found, &having(index::CRITERION, "instr(folded, ?3)", text, verdict)?, true);
    }
    if let Some(name) = given(&search.tool) {
        found = retain(found, &having(index::TOOL, "folded = ?3", name, None)?, true);
    }
    if let Some(label) = search.label {
        let pattern = match label {
            LabelFilter::Pass => "pass",
            LabelFilter::Fail => "fail",
            LabelFilter::Any | LabelFilter::None => "*",
        };
        let labelled = having(index::LABEL, "folded GLOB ?3", pattern, None)?;
        found = retain(found, &labelled, label != LabelFilter::None);
    }
    Ok(found)
}

/// A pattern for this name alone. SQLite's own folding of letter case stops at ASCII.
fn in_any_case(name: &str) -> String {
    let pattern = |character: char| {
        let others = [character.to_lowercase().to_string(), character.to_uppercase().to_string()];
        let others = others.into_iter().filter(|it| it.chars().count() == 1);
        match character.is_alphabetic() || matches!(character, '*' | '?' | '[') {
            true => format!("[{character}{}]", others.collect::<String>()),
            false => character.to_string(),
        }
    };
    name.chars().map(pattern).collect()
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn hit(db: &Connection, number: i64, query: Option<&Query>) -> Result<SearchHit> {
    let mut conversation = db.prepare_cached(&format!("{WITH_TRANSCRIPTS} WHERE number = ?"))?;
    let mut run = db.prepare_cached("SELECT id, name FROM runs WHERE number = ?")?;
    Ok(conversation.query_row([number], |row| {
        let (id, run_name) =
            run.query_row([row.get::<_, i64>("run")?], |run| Ok((run.get(0)?, run.get(1)?)))?;
        let snippet = match query {
            Some(query) => snippet::snippet(&conversation_from_row(db, row)?, query),
            None => None,
        };
        Ok(SearchHit { run: RunId(id), run_name, row: list_row(row)?, snippet })
    })?)
}
