//! A table in a workbook, within Excel's limits. Its rows go to a temporary file, not to memory.

use rust_xlsxwriter::{Color, Format, FormatAlign, Workbook, Worksheet, XlsxError};
use serde_json::Value;

/// In UTF-16 units, as Excel counts.
const MOST_IN_CELL: usize = 32_767;
/// The header among them.
pub const MOST_ROWS: u32 = 1_048_576;
const CUT: &str = " [cut at Excel's limit; the JSON export has it whole]";

pub(crate) fn fits_a_cell(text: &str) -> bool {
    text.len() <= MOST_IN_CELL || text.encode_utf16().count() <= MOST_IN_CELL
}

/// The text, or as much as fits with a mark that says so.
pub(super) fn fitted(text: &str) -> String {
    if fits_a_cell(text) {
        return text.to_owned();
    }
    let mut room = MOST_IN_CELL - CUT.len();
    let has_room = |c: &char| room.checked_sub(c.len_utf16()).map(|left| room = left).is_some();
    text.chars().take_while(has_room).collect::<String>() + CUT
}

pub(super) struct Styles {
    pub heading: Format,
    pub text: Format,
    pub number: Format,
    pub share: Format,
    outcomes: [(&'static str, Format); 3],
}

impl Styles {
    pub fn new() -> Self {
        let top = Format::new().set_align(FormatAlign::Top);
        // The format `@` keeps a cell text even when someone edits it.
        let text = top.clone().set_text_wrap().set_num_format("@");
        let tinted = |ink, wash| {
            text.clone().set_font_color(Color::RGB(ink)).set_background_color(Color::RGB(wash))
        };
        Self {
            heading: tinted(0x1b1b24, 0xefedfd).set_bold(),
            outcomes: [
                ("pass", tinted(0x14703f, 0xe3f5ea)),
                ("fail", tinted(0xb9232f, 0xfdebec)),
                ("error", tinted(0x855400, 0xfdf3dc)),
            ],
            share: top.clone().set_num_format("0.0%"),
            number: top,
            text,
        }
    }

    fn of_text(&self, column: &str, text: &str) -> &Format {
        let own =
            self.outcomes.iter().find(|(word, _)| column.ends_with("outcome") && *word == text);
        own.map_or(&self.text, |(_, format)| format)
    }

    fn of_number(&self, column: &str) -> &Format {
        let shares =
            ["pass_rate", "interval", "accuracy", "agreement", "passes_kept", "fails_caught"];
        if shares.iter().any(|name| column.starts_with(name)) { &self.share } else { &self.number }
    }
}

/// It goes on in `NAME 2` when a sheet is full.
pub(super) struct Table<'a> {
    name: &'static str,
    columns: &'static [&'static str],
    styles: &'a Styles,
    most_rows: u32,
    sheets: Vec<Worksheet>,
    /// In the last sheet, with its header.
    rows: u32,
    /// How many cells were too long.
    pub cut: u64,
}

impl<'a> Table<'a> {
    pub fn new(
        book: &mut Workbook,
        name: &'static str,
        columns: &'static [&'static str],
        styles: &'a Styles,
        most_rows: u32,
    ) -> Result<Self, XlsxError> {
        let mut table =
            Self { name, columns, styles, most_rows, sheets: Vec::new(), rows: 0, cut: 0 };
        table.add_sheet(book)?;
        Ok(table)
    }

    /// Starts a new sheet unless so many rows still fit, which keeps a conversation's together.
    pub fn make_room(&mut self, book: &mut Workbook, rows: usize) -> Result<(), XlsxError> {
        let fits = self.rows as usize + rows <= self.most_rows as usize;
        if fits || self.rows == 1 { Ok(()) } else { self.add_sheet(book) }
    }

    pub fn add(&mut self, book: &mut Workbook, cells: &[Value]) -> Result<(), XlsxError> {
        self.make_room(book, 1)?;
        let (row, last) = (self.rows, self.sheets.len() - 1);
        let sheet = &mut self.sheets[last];
        for ((cell, name), column) in cells.iter().zip(self.columns).zip(0..) {
            if let Some(number) = cell.as_f64() {
                sheet.write_number_with_format(row, column, number, self.styles.of_number(name))?;
            } else if let Some(text) = cell.as_str().filter(|text| !text.is_empty()) {
                self.cut += u64::from(!fits_a_cell(text));
                let format = self.styles.of_text(name, text);
                sheet.write_string_with_format(row, column, fitted(text), format)?;
            }
        }
        self.rows += 1;
        Ok(())
    }

    /// Says where the table goes on, if one sheet did not hold it.
    pub fn overflow(&self) -> Option<String> {
        let (name, sheets) = (self.name, self.sheets.len());
        (sheets > 1).then(|| {
            format!("{name} has more rows than Excel allows in a sheet, and takes {sheets} sheets.")
        })
    }

    pub fn finish(mut self, book: &mut Workbook) -> Result<(), XlsxError> {
        self.add_filter()?;
        self.sheets.into_iter().for_each(|sheet| book.push_worksheet(sheet));
        Ok(())
    }

    fn add_sheet(&mut self, book: &mut Workbook) -> Result<(), XlsxError> {
        self.add_filter()?;
        let mut sheet = book.new_worksheet_with_constant_memory()?;
        match self.sheets.len() {
            0 => sheet.set_name(self.name)?,
            full => sheet.set_name(format!("{} {}", self.name, full + 1))?,
        };
        sheet.set_freeze_panes(1, 0)?;
        for (name, column) in self.columns.iter().zip(0..) {
            sheet.set_column_width(column, width(name))?;
            sheet.write_string_with_format(0, column, *name, &self.styles.heading)?;
        }
        self.sheets.push(sheet);
        self.rows = 1;
        Ok(())
    }

    fn add_filter(&mut self) -> Result<(), XlsxError> {
        let Some(sheet) = self.sheets.last_mut() else { return Ok(()) };
        sheet.autofilter(0, 0, self.rows - 1, self.columns.len() as u16 - 1).map(drop)
    }
}

/// In characters. A name needs room for its filter's button.
fn width(column: &str) -> f64 {
    match column {
        "as_read" | "text" => 80.0,
        "reasons" | "reason" | "name" => 60.0,
        "failed_checks" | "check" | "tool_calls" | "error" | "reviews" | "metadata" => 36.0,
        "suite" | "case" | "judge" | "first" | "second" | "better" => 24.0,
        name => name.len().max(8) as f64 + 4.0,
    }
}
