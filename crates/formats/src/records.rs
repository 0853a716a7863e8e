//! A file of small records, such as labels or cases: the rows of a table, or the objects of JSONL.

use std::io::Cursor;
use std::ops::ControlFlow;

use serde_json::{Map, Value};

use crate::rows::{Grid, Row, is_workbook};
use crate::{Problem, json, text};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Records {
    /// A table's header. JSON has none.
    pub columns: Option<Vec<String>>,
    /// Each with its line or row. A table's are objects of texts, without the empty cells.
    pub entries: Vec<(usize, Result<Value, String>)>,
}

/// Stops just past `limit` records. `score` counts the names that the caller knows in a row that
/// could be the header, and is 0 for any other; where none could be, the first full row is taken.
pub fn read(
    bytes: &[u8],
    sheet: Option<&str>,
    limit: usize,
    score: &dyn Fn(&[String]) -> usize,
) -> Result<Records, Problem> {
    text::check_size(bytes)?;
    if !is_workbook(bytes) {
        let text = text::decode(bytes)?;
        // A table's title may begin with a bracket too.
        let inside = text.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
        if inside.starts_with(['{', ']']) || text.trim().is_empty() {
            let pieces = json::Pieces::new(text.as_bytes(), Vec::new()).take(limit + 1);
            let entries = pieces.map(|piece| piece.map(|it| (it.line, it.value)));
            let entries = entries.collect::<Result<_, _>>()?;
            return Ok(Records { columns: None, entries });
        }
    }
    let mut file = Cursor::new(bytes);
    let mut grid = Grid::open(&mut file)?;
    let Some(table) = grid.tables(sheet, score)?.into_iter().next() else {
        return Ok(Records::default());
    };
    let mut entries = Vec::new();
    grid.each_row(&table, &mut |row| {
        entries.push((row.line, object(&table.header, &row)));
        if entries.len() > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let columns = table.header.cells.iter().map(|name| name.trim().to_owned()).collect();
    Ok(Records { columns: Some(columns), entries })
}

fn object(header: &Row, row: &Row) -> Result<Value, String> {
    if let Some(fault) = row.fault {
        return Err(fault.to_owned());
    }
    let mut object = Map::new();
    for column in 0..row.cells.len() {
        let (name, text) = (header.cell(column), row.cell(column));
        if !name.is_empty()
            && !text.is_empty()
            && object.insert(name.to_owned(), text.into()).is_some_and(|earlier| earlier != text)
        {
            return Err(format!("two columns are named \"{name}\", and differ here; rename one"));
        }
    }
    Ok(object.into())
}
