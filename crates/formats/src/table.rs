//! CSV as spreadsheets can safely open it. A row is a JSON object of texts.

use csv::{Terminator, WriterBuilder};
use serde_json::Value;

/// A spreadsheet runs a cell that begins with one of these, and shows one that begins with an
/// apostrophe as text. The apostrophe is among them so that reading undoes writing exactly.
pub(crate) const GUARDED: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

/// A value as a cell that no spreadsheet takes for a formula.
pub(crate) fn guarded(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.starts_with(GUARDED) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub(crate) fn write(columns: &[&str], rows: &[Value]) -> String {
    let mut bytes = Vec::new();
    let mut writer = WriterBuilder::new().terminator(Terminator::CRLF).from_writer(&mut bytes);
    let header = columns.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>();
    let cells = rows.iter().map(|row| columns.iter().map(|name| guarded(&row[name])).collect());
    for record in std::iter::once(header).chain(cells) {
        writer.write_record(record).expect("rows of one length are written to memory");
    }
    drop(writer);
    String::from_utf8_lossy(&bytes).into_owned()
}
