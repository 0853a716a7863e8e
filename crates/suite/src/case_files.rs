//! The files that a suite takes cases from. The caller reads them, and hands their rows over.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::keys::Shape;

/// Other names for a case's keys, as tables of questions have them.
#[rustfmt::skip]
const ALIASES: [(&str, &[&str]); 5] = [
    ("input", &["question", "prompt", "query", "message", "user_message", "user_input", "utterance"]),
    ("name", &["case", "test", "test_case", "title", "id", "case_id"]),
    ("criteria", &["criterion", "rubric"]),
    (EXPECTED_ANSWER, &["expected", "expected_output", "expected_response", "answer", "ideal"]),
    ("history", &["chat_history"]),
];
/// A model answer, which becomes a criterion.
pub(crate) const EXPECTED_ANSWER: &str = "expected_answer";
/// The checks that a column can be named after.
pub(crate) const CHECK_COLUMNS: [&str; 5] =
    ["contains", "not_contains", "regex", "tool_called", "tool_not_called"];
/// A case needs one of these to have something to say.
const SPEAKING: [&str; 3] = ["input", "inputs", "user"];

/// An item of `cases_from`.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct CaseFile {
    /// As it is written, and so relative to the suite.
    pub file: String,
    pub sheet: Option<String>,
    /// The column of each key that has none of its own name.
    pub columns: BTreeMap<String, String>,
}

/// The rows of each file, or why it cannot be read.
pub type CaseData = BTreeMap<CaseFile, Result<CaseRows, String>>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CaseRows {
    /// A table's header. JSON has none.
    pub columns: Option<Vec<String>>,
    /// Each with its number in the file: an object, or what is wrong with it.
    pub rows: Vec<(usize, Result<Value, String>)>,
}

impl CaseFile {
    /// How many of a row's cells name something in a case, if the row could be the file's header.
    pub fn header_score(&self, cells: &[String]) -> usize {
        let keys: Vec<_> = cells.iter().filter_map(|cell| self.key_of(cell)).collect();
        if keys.iter().any(|(key, _)| SPEAKING.contains(key)) { keys.len() } else { 0 }
    }

    /// The key that a column stands for, and how surely: of two such columns, the lower counts.
    pub(crate) fn key_of(&self, column: &str) -> Option<(&'static str, usize)> {
        let name = snake_case(column);
        let mut mapped = self.columns.iter();
        if let Some((key, _)) = mapped.find(|(_, column)| snake_case(column) == name) {
            return Some((own_key(key)?, 0));
        }
        // Lists are often spread over columns, as in "criterion 1" and "criterion 2".
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
        let found = known_key(&name).or_else(|| match known_key(stem)? {
            ("input", _) => Some(("inputs", 1)),
            found @ (key, _) => is_list(key).then_some(found),
        });
        found.filter(|(key, _)| !self.columns.keys().any(|mapped| own_key(mapped) == Some(key)))
    }
}

/// A key that can be given a column.
pub(crate) fn own_key(name: &str) -> Option<&'static str> {
    let of_case = Shape::Case.find(name).map(|key| key.name);
    of_case.or_else(|| keys().find(|key| key.eq_ignore_ascii_case(name)))
}

pub(crate) fn keys() -> impl Iterator<Item = &'static str> {
    Shape::Case.keys().map(|key| key.name).chain(CHECK_COLUMNS).chain([EXPECTED_ANSWER])
}

fn known_key(name: &str) -> Option<(&'static str, usize)> {
    // In a table, "from" is far likelier a sender or a city than one of a brand's personas.
    let own = own_key(name).filter(|key| *key != "from");
    let aliased = ALIASES.iter().find_map(|(key, aliases)| {
        Some((*key, 2 + aliases.iter().position(|alias| *alias == name)?))
    });
    // A suite's own aliases, such as "scenario", give way to a column that says "question".
    own.map(|key| (key, if key == name { 1 } else { usize::MAX })).or(aliased)
}

/// Whether a cell holds an item on each line, and several columns add up.
pub(crate) fn is_list(key: &str) -> bool {
    ["inputs", "criteria", "persona", "knows", "does_not_know"].contains(&key)
        || CHECK_COLUMNS.contains(&key)
}

pub(crate) fn snake_case(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}
