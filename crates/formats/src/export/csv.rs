//! A table with a row for each conversation, which a spreadsheet opens and `import` reads back.

use std::io::{self, Write};

use csv::{Terminator, WriterBuilder};
use rehearsal_report::counted;
use serde_json::Value;

use super::xlsx::{MOST_ROWS, fits_a_cell};
use super::{Conversations, Notes, printable, review};
use crate::table::guarded;

/// Without it, Excel takes UTF-8 for the computer's old code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn write(conversations: Conversations, out: &mut dyn Write) -> io::Result<Notes> {
    let mut table = begin(out)?;
    table.write_record(review::COLUMNS.iter().chain(&["messages"])).map_err(as_io)?;
    let (mut rows, mut overlong) = (1, 0);
    for conversation in conversations {
        let conversation = conversation?;
        let shown = review::row(&conversation).map(|it| cell(&it));
        let mut cells = Vec::from(shown);
        cells.push(serde_json::to_string(&conversation.transcript.messages)?);
        overlong += cells.iter().filter(|cell| !fits_a_cell(cell)).count() as u64;
        table.write_record(cells).map_err(as_io)?;
        rows += 1;
    }
    table.flush()?;

    let cure = "The file is whole, but for Excel export it as xlsx.";
    let notes = [
        (overlong > 0).then(|| {
            format!("The text of {} is longer than Excel allows. {cure}", counted(overlong, "cell"))
        }),
        (rows > MOST_ROWS).then(|| format!("There are more rows than Excel shows. {cure}")),
    ];
    Ok(notes.into_iter().flatten().collect())
}

/// Any other table. Its rows are as long as `columns`.
pub(super) fn write_table(
    columns: &[&str],
    rows: &[Vec<Value>],
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = begin(out)?;
    table.write_record(columns).map_err(as_io)?;
    for row in rows {
        table.write_record(row.iter().map(cell)).map_err(as_io)?;
    }
    table.flush()
}

fn begin<W: Write>(mut out: W) -> io::Result<csv::Writer<W>> {
    out.write_all(BYTE_ORDER_MARK.as_bytes())?;
    // LibreOffice also splits at semicolons and tabs, unless they are within quotes.
    Ok(WriterBuilder::new()
        .terminator(Terminator::CRLF)
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(out))
}

fn cell(value: &Value) -> String {
    printable(&guarded(value)).into_owned()
}

/// The library's own conversion hides which kind of failure it was.
fn as_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
