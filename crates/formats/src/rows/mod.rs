//! The rows of a CSV, TSV or XLSX file as people save them, beneath whatever stands above the header.

mod delimited;
pub(crate) mod lines;
mod workbook;

use std::cmp::Reverse;
use std::io::{Read, Seek};
use std::ops::ControlFlow;

use calamine::Xlsx;
use rehearsal_core::preview;

use crate::fields::is_same_name;
use crate::table::GUARDED;
use crate::{Problem, text};

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
/// No text holds it, so it leaves the lines of a table with one column whole.
const NO_SEPARATOR: char = '\0';

/// How far down a header is looked for, beneath titles.
const MOST_TITLE_ROWS: usize = 30;
/// How much of a file is looked at to understand it.
const SAMPLE_ROWS: usize = 230;
const SAMPLE_BYTES: u64 = 256 << 10;
const MAX_COLUMNS: usize = 16_384;

#[derive(Debug, Clone, Default)]
pub(crate) struct Row {
    /// Where it begins in a text, or its number in a sheet.
    pub line: usize,
    pub cells: Vec<String>,
    pub fault: Option<&'static str>,
}

pub(crate) type Visit<'a> = &'a mut dyn FnMut(Row) -> ControlFlow<()>;

impl Row {
    /// Without the spaces around it, and empty if the row ends before it.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }

    /// An empty row, a rule, or the fence around a table that was pasted from a chat.
    fn is_decoration(&self) -> bool {
        let is_drawn = |cell: &String| {
            let cell = cell.trim();
            cell.is_empty() || cell.len() > 2 && cell.chars().all(|c| "-=:".contains(c))
        };
        let is_fence = matches!(&self.cells[..], [one] if one.starts_with("```") && one.len() < 12);
        self.fault.is_none() && (is_fence || self.cells.iter().all(is_drawn))
    }
}

/// A file that may hold tables.
pub(crate) enum Grid<'a, R> {
    Text { file: &'a mut R, start: String },
    Workbook(Box<Xlsx<&'a mut R>>),
}

#[derive(Debug, Clone, PartialEq)]
enum Part {
    SeparatedBy(char),
    Sheet(String),
}

/// One way to read a file as a table.
pub(crate) struct Table {
    part: Part,
    pub header: Row,
    /// The first rows beneath the header.
    pub sample: Vec<Row>,
    /// Its header was known by its names, and not only by its place.
    pub is_named: bool,
}

impl<'a, R: Read + Seek> Grid<'a, R> {
    pub fn open(file: &'a mut R) -> Result<Self, Problem> {
        let mut start = Vec::new();
        file.rewind().map_err(text::problem)?;
        file.by_ref().take(4).read_to_end(&mut start).map_err(text::problem)?;
        if is_workbook(&start) {
            return Ok(Self::Workbook(Box::new(workbook::open(file)?)));
        } else if start == b"\xd0\xcf\x11\xe0" {
            let cure = "save it as XLSX or CSV, without a password";
            return Err(Problem::of_file(format!("this is an old or locked Office file; {cure}")));
        }
        start.clear();
        text::decoding(file)?.take(SAMPLE_BYTES).read_to_end(&mut start).map_err(text::problem)?;
        Ok(Self::Text { file, start: String::from_utf8_lossy(&start).into_owned() })
    }

    pub fn sheets(&self) -> Vec<String> {
        match self {
            Self::Text { .. } => Vec::new(),
            Self::Workbook(workbook) => workbook::sheets(workbook),
        }
    }

    /// The ways to read the file, the likeliest first. `score` says how many of a row's cells are
    /// names of columns that the caller knows, and is 0 for a row that cannot be its header.
    pub fn tables(
        &mut self,
        sheet: Option<&str>,
        score: &dyn Fn(&[String]) -> usize,
    ) -> Result<Vec<Table>, Problem> {
        let mut ranked = Vec::new();
        for part in self.parts(sheet)? {
            let rows = self.sample(&part)?;
            let is_sheet = matches!(part, Part::Sheet(_));
            let scores = rows.iter().take(MOST_TITLE_ROWS).map(|row| score(&row.cells));
            let best = scores.enumerate().min_by_key(|&(_, score)| Reverse(score));
            if let Some((index, score)) = best.filter(|&(_, score)| score > 0) {
                // Among sheets, the first that fits is the one that its author meant.
                let rank = if is_sheet { 0 } else { score };
                ranked.push((rank, self.table(&part, &rows, index, true)?));
            }
            if let Some((index, evenness)) = header_by_place(&rows, is_sheet) {
                ranked.push((evenness, self.table(&part, &rows, index, false)?));
            }
        }
        ranked.sort_by_key(|(rank, table)| Reverse((table.is_named, *rank)));
        Ok(ranked.into_iter().map(|(_, table)| table).collect())
    }

    /// Visits every row beneath a table's header that holds something.
    pub fn each_row(&mut self, table: &Table, visit: Visit<'_>) -> Result<(), Problem> {
        let visit = &mut |row| table.tidy(row).map_or(ControlFlow::Continue(()), &mut *visit);
        match (self, &table.part) {
            (Self::Text { file, .. }, Part::SeparatedBy(separator)) => {
                delimited::scan(text::decoding(&mut **file)?, *separator, visit)
            }
            (Self::Workbook(workbook), Part::Sheet(sheet)) => {
                workbook::scan(workbook, sheet, visit)
            }
            _ => Ok(()),
        }
    }

    fn parts(&self, sheet: Option<&str>) -> Result<Vec<Part>, Problem> {
        let sheets = self.sheets();
        match (self, sheet.map(str::trim).filter(|name| !name.is_empty())) {
            (Self::Text { start, .. }, _) => {
                let first = start.lines().next().unwrap_or_default().trim_matches('"');
                let declared = first.to_ascii_lowercase().strip_prefix("sep=").and_then(|rest| {
                    rest.chars().next().filter(|c| c.is_ascii_punctuation() && *c != '"')
                });
                let others = SEPARATORS.into_iter().filter(|other| Some(*other) != declared);
                Ok(declared.into_iter().chain(others).map(Part::SeparatedBy).collect())
            }
            (_, None) => Ok(sheets.into_iter().map(Part::Sheet).collect()),
            (_, Some(name)) => {
                let exact = sheets.iter().find(|it| *it == name);
                let found = exact.or_else(|| sheets.iter().find(|it| is_same_name(it, name)));
                found.map(|found| vec![Part::Sheet(found.clone())]).ok_or_else(|| {
                    let (name, known) = (preview(name), quoted(&sheets));
                    Problem::of_file(format!("there is no sheet \"{name}\"; use one of {known}"))
                })
            }
        }
    }

    fn sample(&mut self, part: &Part) -> Result<Vec<Row>, Problem> {
        let mut rows = Vec::new();
        let visit = &mut |row: Row| {
            if !row.is_decoration() {
                rows.push(row);
            }
            if rows.len() < SAMPLE_ROWS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        match (self, part) {
            (Self::Text { start, .. }, Part::SeparatedBy(separator)) => {
                delimited::scan(start.as_bytes(), *separator, visit)?;
            }
            (Self::Workbook(workbook), Part::Sheet(sheet)) => {
                workbook::scan(workbook, sheet, visit)?
            }
            _ => {}
        }
        Ok(rows)
    }

    fn table(
        &mut self,
        part: &Part,
        rows: &[Row],
        header: usize,
        is_named: bool,
    ) -> Result<Table, Problem> {
        let header = rows[header].clone();
        let is_one_column = header.cells.len() == 1 && matches!(part, Part::SeparatedBy(_));
        let part = if is_one_column { Part::SeparatedBy(NO_SEPARATOR) } else { part.clone() };
        let rows = if is_one_column { self.sample(&part)? } else { rows.to_vec() };
        let mut table = Table { part, header, sample: Vec::new(), is_named };
        table.sample = rows.into_iter().filter_map(|row| table.tidy(row)).collect();
        Ok(table)
    }
}

impl Table {
    pub fn sheet(&self) -> Option<&str> {
        match &self.part {
            Part::Sheet(name) => Some(name),
            Part::SeparatedBy(_) => None,
        }
    }

    /// Nothing for a row that is not data.
    fn tidy(&self, mut row: Row) -> Option<Row> {
        let names = &self.header.cells;
        // Files that were joined repeat their header.
        let is_repeat = || {
            names.iter().enumerate().all(|(column, name)| is_same_name(row.cell(column), name))
                && row.filled() == self.header.filled()
        };
        let is_comment =
            names.len() > 1 && matches!(&row.cells[..], [one] if one.starts_with("# "));
        if row.line <= self.header.line || row.is_decoration() || is_comment || is_repeat() {
            return None;
        }
        // In a sheet no cell can slip into another's column, and none is guarded.
        if self.sheet().is_none() {
            if row.cells.iter().skip(names.len()).any(|cell| !cell.trim().is_empty()) {
                row.fault.get_or_insert(
                    "this row has more cells than the header; put quotes around text that holds \
                     the separator",
                );
            }
            row.cells.iter_mut().for_each(unguard);
        }
        Some(row)
    }
}

fn unguard(cell: &mut String) {
    let rest = cell.trim_start_matches(' ').strip_prefix('\'');
    if let Some(rest) = rest.filter(|rest| rest.starts_with(GUARDED) || rest.starts_with('\n')) {
        *cell = rest.to_owned();
    }
}

/// The first row that is as full as the rows of the usual width, and how many in a thousand have
/// that width, if it is more than one column.
fn header_by_place(rows: &[Row], is_sheet: bool) -> Option<(usize, usize)> {
    let count = |width| rows.iter().filter(|row| row.cells.len() == width).count();
    let width = rows.iter().map(|row| row.cells.len()).max_by_key(|&it| (count(it), it))?;
    let is_usual = |row: &Row| is_sheet || row.cells.len() == width;
    let most = rows.iter().filter(|row| is_usual(row)).map(Row::filled).max()?;
    // A column of row numbers often has no name.
    let is_full = |row: &Row| {
        let lacks_one = row.filled() + 1 == most && row.filled() > 1;
        row.filled() == most || lacks_one && (most > 3 || row.cell(0).is_empty())
    };
    let index = rows.iter().position(|row| is_usual(row) && is_full(row))?;
    let evenness = if is_sheet || width == 1 { 0 } else { 1000 * count(width) / rows.len() };
    Some((index, evenness))
}

pub(crate) fn is_workbook(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04")
}

/// Some names for a message.
pub(crate) fn quoted(names: &[String]) -> String {
    let names = names.iter().filter(|name| !name.trim().is_empty()).take(20);
    names.map(|name| format!("\"{}\"", preview(name))).collect::<Vec<_>>().join(", ")
}
