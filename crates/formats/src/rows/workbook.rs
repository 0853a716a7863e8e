//! The sheets of an XLSX workbook, a row at a time.

use std::io::{Read, Seek};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::{MAX_COLUMNS, Row, Visit};
use crate::Problem;

/// What a workbook's shared texts and styles, which are held in memory, may unpack to.
/// `docs/privacy.md` gives the same figure.
const MAX_SHARED_BYTES: u64 = 512 << 20;

pub(super) fn open<R: Read + Seek>(mut file: R) -> Result<Xlsx<R>, Problem> {
    let mut archive = zip::ZipArchive::new(&mut file).map_err(damaged)?;
    let mut shared = 0_u64;
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index).map_err(damaged)?;
        if !String::from_utf8_lossy(part.name_raw()).contains("worksheets/") {
            shared = shared.saturating_add(part.size());
        }
    }
    drop(archive);
    if shared > MAX_SHARED_BYTES {
        let limit = MAX_SHARED_BYTES >> 20;
        let message = format!("the workbook unpacks to over {limit} MiB; save the sheet as CSV");
        return Err(Problem::of_file(message));
    }
    file.rewind().map_err(damaged)?;
    Xlsx::new(file).map_err(damaged::<XlsxError>)
}

/// The sheets that hold cells, with the hidden ones last.
pub(super) fn sheets<R: Read + Seek>(workbook: &Xlsx<R>) -> Vec<String> {
    let all = workbook.sheets_metadata().iter();
    let mut sheets: Vec<_> = all.filter(|sheet| sheet.typ == SheetType::WorkSheet).collect();
    sheets.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
    sheets.into_iter().map(|sheet| sheet.name.clone()).collect()
}

pub(super) fn scan<R: Read + Seek>(
    workbook: &mut Xlsx<R>,
    sheet: &str,
    visit: Visit<'_>,
) -> Result<(), Problem> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut row = Row::default();
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let (line, column) = (cell.get_position().0 as usize + 1, cell.get_position().1 as usize);
        if line != row.line {
            let finished = std::mem::replace(&mut row, Row { line, ..Row::default() });
            if !finished.cells.is_empty() && visit(finished).is_break() {
                return Ok(());
            }
        }
        let text = shown(cell.get_value());
        if !text.is_empty() && column < MAX_COLUMNS {
            row.cells.resize(row.cells.len().max(column + 1), String::new());
            row.cells[column] = text;
        }
    }
    if !row.cells.is_empty() {
        let _ = visit(row);
    }
    Ok(())
}

/// A value as a person would have typed it.
fn shown(value: &DataRef) -> String {
    let lines = |text: &str| match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n"),
        false => text.to_owned(),
    };
    match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => lines(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            lines(text)
        }
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if number.fract() == 0.0 => number.to_string(),
        // Spreadsheets keep 15 digits, and so show 0.1 + 0.2 as 0.3.
        DataRef::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::DateTime(moment) => date(moment),
        DataRef::Error(error) => error.to_string(),
    }
}

fn date(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let seconds = (days * 86_400.0).round() as u64;
        return format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}

fn damaged<E: std::fmt::Display>(error: E) -> Problem {
    let cure = "open it in a spreadsheet, and save it as XLSX or CSV";
    Problem::of_file(format!("this is not a sound XLSX workbook ({error}); {cure}"))
}
