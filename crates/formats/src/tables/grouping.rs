//! Gathers the rows of each conversation, wherever they are in the file.
//!
//! A first pass finds each conversation's last row, so the second holds only those still open.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io::{Read, Seek};
use std::ops::ControlFlow;

use rehearsal_core::preview;

use super::columns::Columns;
use super::{TableField, TableLayout};
use crate::Problem;
use crate::rows::{Grid, Row, Table};

/// What the conversations that have begun and not ended may hold together.
/// `docs/privacy.md` gives the same figure.
const MAX_OPEN_BYTES: usize = 128 << 20;

/// The rows of one conversation, in the file's order.
pub(super) struct Group {
    pub id: Option<String>,
    pub rows: Vec<Row>,
}

pub(super) fn each_group<R: Read + Seek>(
    grid: &mut Grid<'_, R>,
    table: &Table,
    columns: &Columns,
    visit: &mut dyn FnMut(Group) -> ControlFlow<()>,
) -> Result<(), Problem> {
    let layout = columns.layout;
    let is_grouped = columns.has(TableField::Conversation) || layout == Some(TableLayout::Message);
    if layout == Some(TableLayout::Conversation) || !is_grouped {
        return grid.each_row(table, &mut |row| {
            let id = Some(id_of(columns, &row).to_owned()).filter(|id| !id.is_empty());
            visit(Group { id, rows: vec![row] })
        });
    }
    let survey = Survey::take(grid, table, columns)?;
    let mut open: HashMap<String, Vec<Row>> = HashMap::new();
    let (mut above, mut held, mut overflow, mut is_stopped) = (String::new(), 0, None, false);
    let group = |id: String, rows| Group { id: Some(id).filter(|id| !id.is_empty()), rows };
    grid.each_row(table, &mut |mut row| {
        let id = id_of(columns, &row);
        let flow = if id.is_empty() && survey.repeats_ids {
            if layout == Some(TableLayout::Message)
                && !columns.cell(&row, TableField::Text).is_empty()
            {
                row.fault.get_or_insert("this row does not name its conversation; fill that in");
            }
            visit(Group { id: None, rows: vec![row] })
        } else {
            if !id.is_empty() && id != above {
                above = id.to_owned();
            }
            let is_last = survey.last_rows.get(&survey.hasher.hash_one(&above)) == Some(&row.line);
            held += size(&row);
            if held > MAX_OPEN_BYTES {
                overflow = Some(row.line);
                return ControlFlow::Break(());
            }
            open.entry(above.clone()).or_default().push(row);
            match is_last.then(|| open.remove_entry(&above)).flatten() {
                Some((id, rows)) => {
                    held -= rows.iter().map(size).sum::<usize>();
                    visit(group(id, rows))
                }
                None => ControlFlow::Continue(()),
            }
        };
        is_stopped = flow.is_break();
        flow
    })?;
    if let Some(line) = overflow {
        let problem = format!("over {} MiB of conversations are unfinished", MAX_OPEN_BYTES >> 20);
        return Err(Problem::at(line, format!("{problem} here; sort the rows by conversation")));
    }
    // Some are left only if two ids have one hash, or the file changed between the passes.
    let mut left: Vec<_> = open.into_iter().filter(|_| !is_stopped).collect();
    left.sort_by_key(|(_, rows)| rows[0].line);
    let _ = left.into_iter().try_for_each(|(id, rows)| visit(group(id, rows)));
    Ok(())
}

struct Survey {
    hasher: RandomState,
    last_rows: HashMap<u64, usize>,
    /// If not, an id is written once, as in merged cells, and holds for the rows beneath it.
    repeats_ids: bool,
}

impl Survey {
    fn take<R: Read + Seek>(
        grid: &mut Grid<'_, R>,
        table: &Table,
        columns: &Columns,
    ) -> Result<Self, Problem> {
        let (hasher, mut repeats_ids) = (RandomState::new(), false);
        let (mut named, mut with_blanks) = (HashMap::new(), Vec::new());
        let (mut above, mut rows, mut rounded) = (hasher.hash_one(""), 0, None);
        grid.each_row(table, &mut |row| {
            rows += 1;
            match id_of(columns, &row) {
                "" => match with_blanks.last_mut() {
                    Some((hash, last)) if *hash == above => *last = row.line,
                    _ => with_blanks.push((above, row.line)),
                },
                id => {
                    above = hasher.hash_one(id);
                    repeats_ids |= named.insert(above, row.line).is_some();
                    if is_rounded(id) {
                        rounded = Some((row.line, preview(id)));
                        return ControlFlow::Break(());
                    }
                }
            }
            ControlFlow::Continue(())
        })?;
        if let Some((line, id)) = rounded {
            let problem =
                format!("a spreadsheet rounded the id {id}, which may join conversations");
            return Err(Problem::at(line, format!("{problem}; export the column as text")));
        } else if columns.layout == Some(TableLayout::Message) && rows > 1 && named.len() == rows {
            return Err(Problem::of_file(
                "no two messages have the same conversation id; choose the column that the rows of \
                 a conversation share (command line: `--map conversation=COLUMN`)",
            ));
        }
        if !repeats_ids {
            named.extend(with_blanks);
        }
        Ok(Self { hasher, last_rows: named, repeats_ids })
    }
}

/// A spreadsheet may have given a whole number a decimal.
fn id_of<'a>(columns: &Columns, row: &'a Row) -> &'a str {
    let id = columns.cell(row, TableField::Conversation);
    let whole = id.strip_suffix(".0").or_else(|| id.strip_suffix(",0"));
    whole.filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(id)
}

/// Such as `1.23457E+17`.
fn is_rounded(id: &str) -> bool {
    id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok()
}

fn size(row: &Row) -> usize {
    row.cells.iter().map(|cell| size_of::<String>() + cell.len()).sum::<usize>() + size_of::<Row>()
}
