//! CSV as spreadsheets save it, and as they can safely open it. A row is a JSON object of texts.

use csv::{ReaderBuilder, StringRecord, Terminator, WriterBuilder};
use serde_json::{Map, Value};

use crate::fields::is_same_name;

const SEPARATORS: [u8; 4] = *b",;\t|";

/// How far down a header is looked for, beneath titles and empty rows.
const MOST_TITLE_ROWS: usize = 30;

/// A spreadsheet runs a cell that begins with one of these, and shows one that begins with an
/// apostrophe as text. The apostrophe is among them so that reading undoes writing exactly.
const GUARDED: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

/// The rows with their lines, beneath the first row that has a column of each `required` list.
pub(crate) fn read<'a>(
    text: &'a str,
    required: &[&[&str]],
) -> Option<impl Iterator<Item = (usize, Result<Value, String>)> + use<'a>> {
    let is_header = |record: &StringRecord| {
        let is_there = |name: &&str| record.iter().any(|cell| is_same_name(cell, name));
        required.iter().all(|names| names.iter().any(is_there))
    };
    let (header, records) = SEPARATORS.into_iter().find_map(|separator| {
        let mut records = records(text, separator);
        let header = records.by_ref().take(MOST_TITLE_ROWS).find(|it| is_header(&it.cells))?;
        Some((header.cells, records))
    })?;
    Some(records.filter_map(move |Record { line, cells, is_unclosed }| {
        if is_unclosed {
            return Some((line, Err("a quote opens in this row and never closes".to_owned())));
        }
        // Files that were joined repeat their header.
        let is_repeat = cells.iter().zip(&header).all(|(cell, name)| is_same_name(cell, name));
        let is_empty = cells.iter().all(|cell| cell.trim().is_empty());
        (!is_empty && !is_repeat).then(|| (line, object(&header, &cells)))
    }))
}

pub(crate) fn write(columns: &[&str], rows: &[Value]) -> String {
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) if text.starts_with(GUARDED) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let mut bytes = Vec::new();
    let mut writer = WriterBuilder::new().terminator(Terminator::CRLF).from_writer(&mut bytes);
    let header = columns.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>();
    let cells = rows.iter().map(|row| columns.iter().map(|name| cell(&row[name])).collect());
    for record in std::iter::once(header).chain(cells) {
        writer.write_record(record).expect("rows of one length are written to memory");
    }
    drop(writer);
    String::from_utf8_lossy(&bytes).into_owned()
}

struct Record {
    /// The library's own count is out after an empty line or a carriage return.
    line: usize,
    cells: StringRecord,
    /// The library would take all the rest of the file for one cell.
    is_unclosed: bool,
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    let (mut reader, mut line) = (builder.from_reader(text.as_bytes()), 1);
    std::iter::from_fn(move || {
        let (start, mut cells) = (reader.position().byte() as usize, StringRecord::new());
        // Text in memory, with rows of any length, leaves the reader nothing to fail on.
        reader.read_record(&mut cells).ok().filter(|&is_read| is_read)?;
        let raw = &text[start..reader.position().byte() as usize];
        let own = raw.trim_start_matches(['\r', '\n']);
        let gap = raw[..raw.len() - own.len()].matches(line_end).count();
        let is_unclosed =
            cells.iter().any(|cell| cell.contains(line_end)) && own.matches('"').count() % 2 == 1;
        let record = Record { line: line + gap, cells, is_unclosed };
        line += raw.matches(line_end).count();
        Some(record)
    })
}

fn object(header: &StringRecord, record: &StringRecord) -> Result<Value, String> {
    if record.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
        return Err("this row has more cells than the header; put quotes around text that holds \
                    the separator"
            .to_owned());
    }
    let mut object = Map::new();
    for (name, cell) in header.iter().zip(record).filter(|(_, cell)| !cell.trim().is_empty()) {
        let text = cell.strip_prefix('\'').filter(|rest| rest.starts_with(GUARDED)).unwrap_or(cell);
        let earlier = object.insert(name.to_owned(), text.into());
        if earlier.is_some_and(|earlier| earlier != text) && !name.trim().is_empty() {
            return Err(format!("two columns are named \"{name}\", and differ here; rename one"));
        }
    }
    Ok(object.into())
}
