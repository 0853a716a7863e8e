//! People's labels, one to a line of JSONL or to a row of a table.

use rehearsal_core::{Chosen, preview};
use serde::Serialize;
use serde_json::Value;

use crate::fields::{is_same_name, pass_or_fail, text_field};
use crate::{Problem, records, table};

/// `docs/privacy.md` gives the same figure.
const MAX_LABELS: usize = 500_000;

/// Each field's name as it is written, and then the others by which it is read.
const LABEL: &[&str] = &["label", "outcome"];
const CONVERSATION: &[&str] = &["conversation", "conversation_id", "id"];
const CASE: &[&str] = &["case"];
const FINGERPRINT: &[&str] = &["fingerprint"];

/// The fields of a [`LabelRow`], for a table that has no rows.
const COLUMNS: [&str; 12] = [
    "conversation",
    "case",
    "persona",
    "trial",
    "check",
    "label",
    "reviewer",
    "note",
    "chosen",
    "labelled_at",
    "kind",
    "fingerprint",
];

/// A label, and what its file says of its conversation and its check.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct LabelRow {
    /// Where it begins in the file that was read, counting from 1.
    #[serde(skip)]
    pub line: usize,
    pub conversation: Option<String>,
    pub case: Option<String>,
    pub persona: Option<String>,
    pub trial: Option<u32>,
    pub check: Option<String>,
    #[serde(rename = "label", serialize_with = "as_word")]
    pub pass: bool,
    pub reviewer: Option<String>,
    pub note: Option<String>,
    pub chosen: Option<Chosen>,
    pub labelled_at: Option<String>,
    pub kind: Option<String>,
    /// A hash of the conversation, which finds it where it has another id.
    pub fingerprint: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct LabelFile {
    pub rows: Vec<LabelRow>,
    /// The rows whose label was left empty.
    pub unlabelled: u64,
}

/// Every label of a file, or else every problem. Its contents tell its format.
pub fn read(bytes: &[u8]) -> Result<LabelFile, Vec<Problem>> {
    let entries = entries(bytes).map_err(|problem| vec![problem])?;
    let (mut file, mut problems) = (LabelFile::default(), Vec::new());
    for (count, (line, entry)) in entries.into_iter().enumerate() {
        if count == MAX_LABELS {
            let message = format!("the file has over {MAX_LABELS} labels; split it");
            return Err(vec![Problem::of_file(message)]);
        }
        match entry.and_then(|entry| row(line, &entry)) {
            Ok(Some(row)) => file.rows.push(row),
            Ok(None) => file.unlabelled += 1,
            Err(message) => problems.push(Problem { line: Some(line), message }),
        }
    }
    if problems.is_empty() && file.rows.is_empty() {
        problems.push(Problem::of_file("the file has no labels; give each row a \"label\""));
    }
    if problems.is_empty() { Ok(file) } else { Err(problems) }
}

pub fn write_jsonl(rows: &[LabelRow]) -> serde_json::Result<String> {
    rows.iter().map(|row| Ok(serde_json::to_string(row)? + "\n")).collect()
}

pub fn write_csv(rows: &[LabelRow]) -> serde_json::Result<String> {
    let objects = rows.iter().map(serde_json::to_value).collect::<Result<Vec<_>, _>>()?;
    Ok(table::write(&COLUMNS, &objects))
}

/// A line's number, and its fields or why they cannot be read.
type Line = (usize, Result<Value, String>);

fn entries(bytes: &[u8]) -> Result<Vec<Line>, Problem> {
    let is_header = |cells: &[String]| {
        let is_there = |name: &&str| cells.iter().any(|cell| is_same_name(cell, name));
        [LABEL, &[CONVERSATION, CASE, FINGERPRINT].concat()]
            .iter()
            .all(|it| it.iter().any(is_there))
    };
    let records = records::read(bytes, None, MAX_LABELS, &|cells| is_header(cells).into())?;
    if records.columns.is_some_and(|columns| !is_header(&columns)) {
        let cure = "a table needs a \"label\" column and a \"conversation\" or \"case\" column, and \
                    JSONL needs an object on every line";
        return Err(Problem::of_file(format!("no header was found; {cure}")));
    }
    Ok(records.entries)
}

fn row(line: usize, entry: &Value) -> Result<Option<LabelRow>, String> {
    if !entry.is_object() {
        return Err(r#"this is no label; write {"conversation": "ID", "label": "pass"}"#.to_owned());
    }
    let field = |names: &[&str]| text_field(entry, names);
    let Some(label) = field(LABEL)? else { return Ok(None) };
    Ok(Some(LabelRow {
        line,
        conversation: field(CONVERSATION)?,
        case: field(CASE)?,
        persona: field(&["persona"])?,
        trial: field(&["trial"])?.as_deref().map(trial).transpose()?,
        check: field(&["check", "criterion"])?,
        pass: pass_or_fail(&label)?,
        reviewer: field(&["reviewer"])?,
        note: field(&["note", "notes", "comment"])?.map(|note| note.replace("\r\n", "\n")),
        chosen: field(&["chosen"])?.as_deref().map(chosen).transpose()?,
        labelled_at: field(&["labelled_at", "labeled_at"])?,
        kind: field(&["kind"])?.map(|kind| kind.to_lowercase()),
        fingerprint: field(FINGERPRINT)?.map(|hash| hash.to_lowercase()),
    }))
}

/// A spreadsheet may give a whole number decimals or an exponent.
pub(crate) fn trial(number: &str) -> Result<u32, String> {
    let whole = number.replace(',', ".").parse().ok().filter(|it: &f64| it.fract() == 0.0);
    let trial = whole.and_then(|whole| u32::try_from(whole as i64).ok());
    trial.ok_or_else(|| format!("no trial \"{}\"; use a whole number", preview(number)))
}

fn chosen(word: &str) -> Result<Chosen, String> {
    serde_json::from_value(word.to_lowercase().into()).map_err(|_| {
        let known = "random, uncertain, disputed, failed, picked or supplied";
        format!("\"chosen\" cannot be \"{}\"; use {known}, or leave it empty", preview(word))
    })
}

fn as_word<S: serde::Serializer>(pass: &bool, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(rehearsal_core::Outcome::from_pass(*pass).as_str())
}
