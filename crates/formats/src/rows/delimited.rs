//! CSV and TSV. The `csv` crate would take a quote after a space for text, let a stray quote
//! swallow the rows after it without a word, and miscount lines after an empty one.

use std::io::BufRead;

use super::lines::{Lines, MAX_ENTRY_BYTES, too_long};
use super::{MAX_COLUMNS, Row, Visit};
use crate::Problem;

const UNCLOSED: &str = "a quote opens in this row and never closes; close it, or write it twice";
const TOO_WIDE: &str = "this row has more cells than a spreadsheet has columns";

pub(super) fn scan(text: impl BufRead, separator: char, visit: Visit<'_>) -> Result<(), Problem> {
    let (mut lines, mut line) = (Lines::new(text), String::new());
    while lines.read(&mut line)? {
        if visit(row(&mut lines, &mut line, separator)?).is_break() {
            break;
        }
    }
    Ok(())
}

/// The row that begins on `line`, with the further lines that its quotes take in.
fn row(
    lines: &mut Lines<impl BufRead>,
    line: &mut String,
    separator: char,
) -> Result<Row, Problem> {
    let mut row = Row { line: lines.number, cells: Vec::new(), fault: None };
    let (mut start, mut size) = (0, 0);
    while row.cells.len() < MAX_COLUMNS {
        let cell_end = |line: &str, from: usize| {
            line[from..].find(separator).map_or(line.len(), |length| from + length)
        };
        let opened_on = lines.number;
        let end = if let Some(quoted) = line[start..].trim_start_matches(' ').strip_prefix('"') {
            let (mut cell, mut from) = (String::new(), line.len() - quoted.len());
            let closed = loop {
                if let Some(closed) = unquote(line, from, &mut cell) {
                    break closed;
                } else if size + cell.len() > MAX_ENTRY_BYTES {
                    return Err(too_long(row.line, "row", "look for a quote that never closes"));
                } else if !lines.read(line)? {
                    row.cells.push(cell);
                    return Ok(Row { fault: Some(UNCLOSED), ..row });
                }
                cell.push('\n');
                from = 0;
            };
            let end = cell_end(line, closed);
            match (line[closed..end].trim().is_empty(), opened_on == lines.number) {
                (true, _) => {}
                // The quotes are part of the text, as in: "Sale" means what?
                (false, true) => cell = line[start..end].to_owned(),
                (false, false) => row.fault = Some(UNCLOSED),
            }
            size += cell.len();
            row.cells.push(cell);
            end
        } else {
            let end = cell_end(line, start);
            size += end - start;
            row.cells.push(line[start..end].to_owned());
            end
        };
        if end == line.len() {
            return Ok(row);
        }
        start = end + separator.len_utf8();
    }
    Ok(Row { fault: Some(TOO_WIDE), ..row })
}

/// Appends quoted text to `cell`, and says where its closing quote ends if that is on this line.
fn unquote(line: &str, mut from: usize, cell: &mut String) -> Option<usize> {
    while let Some(length) = line[from..].find('"') {
        cell.push_str(&line[from..from + length]);
        from += length + 1;
        if !line[from..].starts_with('"') {
            return Some(from);
        }
        cell.push('"');
        from += 1;
    }
    cell.push_str(&line[from..]);
    None
}
