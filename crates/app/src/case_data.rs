//! Reads the files that a suite takes cases from, and those that a promptfoo config refers to.

use std::path::Path;

use rehearsal_formats::records::{self, Records};
use rehearsal_formats::{MAX_FILE_BYTES, Problem};
use rehearsal_suite::{CaseData, CaseFile, CaseRows};

use crate::files;

/// `docs/privacy.md` gives the same figure.
const MAX_ROWS: usize = 100_000;
/// A suite may come from anyone, and must not be able to send out just any file.
const TABLES: [&str; 5] = ["csv", "tsv", "xlsx", "jsonl", "ndjson"];

/// The rows of every file that the suite at `path` names.
pub(crate) fn of_suite(path: &Path, text: &str) -> CaseData {
    let read = |file: CaseFile| {
        let place = files::folder_of(path).join(&file.file);
        let records = rows(&place, file.sheet.as_deref(), &|cells| file.header_score(cells));
        (file, records.map(|Records { columns, entries }| CaseRows { columns, rows: entries }))
    };
    rehearsal_suite::case_files(text).into_iter().map(read).collect()
}

pub(crate) fn is_table(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    TABLES.iter().any(|known| ending.eq_ignore_ascii_case(known))
}

pub(crate) fn rows(
    path: &Path,
    sheet: Option<&str>,
    header_score: &dyn Fn(&[String]) -> usize,
) -> Result<Records, String> {
    if !is_table(path) {
        return Err("cases come from a file whose name ends in .csv, .tsv, .xlsx or .jsonl".into());
    }
    let placed = |Problem { line, message }| match line {
        Some(line) => format!("line {line}: {message}"),
        None => message,
    };
    let records = records::read(&bytes(path, MAX_FILE_BYTES)?, sheet, MAX_ROWS, header_score);
    match records.map_err(placed)? {
        records if records.entries.len() <= MAX_ROWS => Ok(records),
        _ => Err(format!("it has over {MAX_ROWS} rows; split it")),
    }
}

pub(crate) fn bytes(path: &Path, limit: usize) -> Result<Vec<u8>, String> {
    if !path.is_file() {
        return Err(format!("there is no file {}; check the path", path.display()));
    }
    files::read_up_to(path, limit).map_err(|error| error.message)
}

/// How the suite at `suite` names a file: from its own folder where it can, so that both can move.
pub fn path_from_suite(suite: &Path, file: &Path) -> String {
    match file.strip_prefix(files::folder_of(suite)) {
        Ok(inside) => {
            inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
        }
        Err(_) => file.to_string_lossy().into_owned(),
    }
}
