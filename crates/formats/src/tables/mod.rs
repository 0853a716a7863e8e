//! Conversations in CSV, TSV and XLSX tables, and in plain `User:` / `Assistant:` text.

mod columns;
mod conversation;
mod grouping;
mod mapping;
mod order;
mod plain;
mod speakers;
mod transcript;

use std::io::{Read, Seek};
use std::ops::ControlFlow;

use columns::Columns;
use grouping::Group;
pub use mapping::{Mapping, Speaker, TableField, TableLayout, TableShape};
use rehearsal_core::preview;
use speakers::Speakers;

use crate::import::{Entry, Format, Sink, Understanding};
use crate::rows::{Grid, Row, Table, quoted};
use crate::{Problem, Recording, has_acted, text};

const SHOWN_ROWS: usize = 5;

/// Reads a workbook, a table or a transcript, whichever the file turns out to be.
pub fn read(
    file: &mut (impl Read + Seek),
    name: &str,
    mapping: &Mapping,
    sink: Sink<'_>,
) -> Result<Understanding, Problem> {
    let mut grid = Grid::open(file)?;
    let mut speakers = Speakers::new(&mapping.speakers);
    let Some(found) = find_table(&mut grid, name, mapping)? else {
        if let Grid::Text { file, .. } = grid {
            plain::read(text::decoding(file)?, &mut speakers, sink)?;
        }
        return Ok(Understanding { format: Format::Text, table: Some(of_text(mapping, speakers)) });
    };
    found.check(mapping)?;
    let skipped = found.other_sheets.iter().try_for_each(|sheet| {
        let message =
            format!("the sheet \"{sheet}\" was not read; choose it (command line: `--sheet`)");
        sink(Entry::Skipped(Problem::of_file(message)))
    });
    if skipped.is_continue() {
        grouping::each_group(&mut grid, &found.table, &found.columns, &mut |group| {
            let entries = conversation::read(group, &found.columns, &mut speakers);
            entries.into_iter().try_for_each(&mut *sink)
        })?;
    }
    let shape = found.shape(grid.sheets(), mapping, speakers);
    Ok(Understanding { format: Format::Table, table: Some(shape) })
}

/// What [`read`] would make of the start of a file, even if its columns cannot be guessed.
pub fn shape(
    file: &mut (impl Read + Seek),
    name: &str,
    mapping: &Mapping,
) -> Result<TableShape, Problem> {
    let mut grid = Grid::open(file)?;
    let mut speakers = Speakers::new(&mapping.speakers);
    let Some(found) = find_table(&mut grid, name, mapping)? else {
        if let Grid::Text { start, .. } = &grid {
            plain::read(start.as_bytes(), &mut speakers, &mut |_| ControlFlow::Continue(()))?;
        }
        return Ok(of_text(mapping, speakers));
    };
    for row in found.table.sample.iter().filter(|_| found.columns.layout.is_some()) {
        let alone = Group { id: None, rows: vec![row.clone()] };
        conversation::read(alone, &found.columns, &mut speakers);
    }
    Ok(found.shape(grid.sheets(), mapping, speakers))
}

struct Found {
    table: Table,
    columns: Columns,
    /// Those that hold more rows under the same header.
    other_sheets: Vec<String>,
}

/// Nothing if the file is plain text.
fn find_table<R: Read + Seek>(
    grid: &mut Grid<'_, R>,
    name: &str,
    mapping: &Mapping,
) -> Result<Option<Found>, Problem> {
    let tables = grid.tables(mapping.sheet.as_deref(), &|cells| columns::score(cells, mapping))?;
    let mut readings: Vec<_> =
        tables.into_iter().map(|it| (Columns::of(&it, mapping), it)).collect();
    let fits = |(columns, _): &(Result<Columns, String>, Table)| {
        columns.as_ref().is_ok_and(|columns| columns.layout.is_some())
    };
    let best = readings.iter().position(fits);
    if let Grid::Text { start, .. } = grid {
        let header = best.map(|index| &readings[index].1);
        if is_plain_text(start, name, header, mapping) {
            return Ok(None);
        }
    }
    // For a person to map, the table with the most in it beats a title or a sheet of notes.
    let size = |index: &usize| {
        let table = &readings[*index].1;
        (table.sheet().map(|_| table.header.cells.len() * table.sample.len()), !table.is_named)
    };
    let Some(index) = best.or_else(|| (0..readings.len()).rev().max_by_key(size)) else {
        return Err(Problem::of_file("the file is empty"));
    };
    let (columns, table) = readings.remove(index);
    let is_more = |(_, other): &&(_, Table)| {
        other.header.cells == table.header.cells && other.sheet() != table.sheet()
    };
    let others = readings.iter().filter(is_more).filter_map(|(_, other)| other.sheet());
    let mut other_sheets: Vec<_> = others.map(preview).collect();
    other_sheets.sort();
    other_sheets.dedup();
    Ok(Some(Found { columns: columns.map_err(Problem::of_file)?, table, other_sheets }))
}

/// `table` is how the text would read as a table of conversations, if it can.
fn is_plain_text(start: &str, name: &str, table: Option<&Table>, mapping: &Mapping) -> bool {
    let speakers = Speakers::new(&mapping.speakers);
    let start = plain::without_colours(start);
    let lines = start.split(if start.contains('\n') { '\n' } else { '\r' }).take(200);
    let names: Vec<_> = lines.map(|line| Some(transcript::speech(line)?.0)).collect();
    let is_speaker = |name: &Option<&str>| name.and_then(|name| speakers.role(name)).is_some();
    let first_speech = names.iter().position(is_speaker).map(|index| index + 1);
    let is_called_table = [".csv", ".tsv"].iter().any(|it| name.to_lowercase().ends_with(it));
    match (table, first_speech) {
        _ if mapping.layout.is_some() || !mapping.columns.is_empty() => false,
        (Some(table), Some(line)) => {
            // A title such as "Chat log" looks like the header of a table with one column.
            let is_whole = |row: &Row| transcript::is_one(row.cell(0), &speakers);
            let is_title = table.header.cells.len() == 1 && !table.sample.iter().any(is_whole);
            is_title || line <= table.header.line && !is_called_table
        }
        (Some(_), None) => false,
        (None, Some(line)) => line == 1 || !is_called_table,
        (None, None) => !is_called_table && names.iter().flatten().count() > 1,
    }
}

impl Found {
    /// Refuses to guess what only a person can know.
    fn check(&self, mapping: &Mapping) -> Result<(), Problem> {
        let names = quoted(&self.table.header.cells);
        let cure = match self.columns.layout {
            None => {
                "which hold the messages; choose them (command line: `--map role=COLUMN --map \
                 text=COLUMN`, `--map user=COLUMN --map assistant=COLUMN`, or \
                 `--map transcript=COLUMN`)"
            }
            Some(TableLayout::Message)
                if !self.columns.has(TableField::Conversation)
                    && !mapping.columns.contains_key(&TableField::Conversation)
                    && !self.columns.others.is_empty() =>
            {
                "which tells conversations apart; choose it, or say that the file is one \
                 conversation (command line: `--map conversation=COLUMN`, or `--map conversation=`)"
            }
            Some(_) => return Ok(()),
        };
        let message = format!("of the columns {names}, it is not clear {cure}");
        Err(Problem::at(self.table.header.line, message))
    }

    fn shape(&self, sheets: Vec<String>, given: &Mapping, speakers: Speakers) -> TableShape {
        let Self { table, columns, .. } = self;
        let places =
            || (0..table.header.cells.len()).filter(|&it| !table.header.cell(it).is_empty());
        let rows = table.sample.iter().take(SHOWN_ROWS);
        TableShape {
            sheets,
            columns: places().map(|place| table.header.cell(place).to_owned()).collect(),
            rows: rows
                .map(|row| places().map(|place| preview(row.cell(place))).collect())
                .collect(),
            mapping: columns.mapping(table, given),
            speakers: speakers.heard,
        }
    }
}

fn of_text(mapping: &Mapping, speakers: Speakers) -> TableShape {
    TableShape { mapping: mapping.clone(), speakers: speakers.heard, ..TableShape::default() }
}

fn entry(recording: Recording) -> Entry {
    match has_acted(&recording.messages) {
        true => Entry::Conversation(Box::new(recording)),
        false => Entry::Skipped(Problem::unanswered(recording.line)),
    }
}
