//! Standard output carries the result, as text or as one JSON value. All else goes to standard error.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use console::{measure_text_width, style, truncate_str};
use rehearsal_app::{Conclusion, Error, ErrorCode, percent_range};
pub use rehearsal_app::{counted, percent};
use rehearsal_core::preview;
use serde::Serialize;
use serde_json::json;

#[derive(Debug, Clone, Copy)]
pub enum Exit {
    Passed = 0,
    Failed = 1,
    BadInput = 2,
    NotEvaluated = 3,
}

impl Exit {
    /// A result that could not be written outweighs what it says.
    pub fn concluding(self, conclusion: Conclusion) -> Self {
        match self {
            Self::Passed => conclusion.into(),
            unwritten => unwritten,
        }
    }
}

impl From<Conclusion> for Exit {
    fn from(conclusion: Conclusion) -> Self {
        match conclusion {
            Conclusion::Passed => Self::Passed,
            Conclusion::Failed => Self::Failed,
            Conclusion::Incomplete => Self::NotEvaluated,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a result that is all there is to a command, which has therefore succeeded.
    pub fn print(self, value: &impl Serialize, text: impl FnOnce() -> String) -> Exit {
        let mut out = BufWriter::new(io::stdout().lock());
        let written = if self.json {
            serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from)
        } else {
            write!(out, "{}", text().trim_end())
        };
        match written.and_then(|()| writeln!(out)).and_then(|()| out.flush()) {
            // A reader such as `head` may leave early.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                note(&format!("error: cannot write the result: {error}"));
                Exit::NotEvaluated
            }
            _ => Exit::Passed,
        }
    }

    pub fn fail(self, error: &Error) -> Exit {
        match error.code {
            ErrorCode::InvalidSuite => note(&inert(&error.message)),
            _ => note(&format!("{} {}", style("error:").red().for_stderr(), inert(&error.message))),
        }
        if self.json {
            self.print(&json!({ "error": error }), String::new);
        }
        match error.code {
            ErrorCode::Model | ErrorCode::Storage | ErrorCode::Cancelled => Exit::NotEvaluated,
            _ => Exit::BadInput,
        }
    }
}

/// Writes a line to standard error, if anyone is still reading it.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Text from a user or a model, which must not be able to send commands to the terminal.
pub fn inert(text: &str) -> String {
    let shown = |c: char| if c.is_control() && !matches!(c, '\n' | '\t') { '\u{fffd}' } else { c };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// Lines up the columns of rows that are already safe to print.
pub fn table<const N: usize>(header: [&str; N], rows: &[[String; N]]) -> String {
    let header = header.map(|name| style(name).dim().to_string());
    let all = || std::iter::once(&header).chain(rows);
    let width = |column: usize| all().map(|row| measure_text_width(&row[column])).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |row: &[String; N]| {
        let pad = |(cell, width): (&String, usize)| {
            format!("{cell}{}", " ".repeat(width - measure_text_width(cell) + 2))
        };
        row.iter().zip(widths).map(pad).collect::<String>().trim_end().to_owned() + "\n"
    };
    all().map(line).collect()
}

/// An unknown cost is never shown as zero, and neither is a small one.
pub fn dollars(cost: Option<f64>) -> String {
    match cost {
        None => "unknown".to_owned(),
        Some(cost) if cost <= 0.0 => "$0".to_owned(),
        Some(cost) if cost < 0.0001 => "under $0.0001".to_owned(),
        Some(cost) if cost < 0.1 => format!("${cost:.4}"),
        Some(cost) => format!("${cost:.2}"),
    }
}

/// A plain enum as the report's JSON spells it, with spaces.
pub fn word(value: &impl Serialize) -> String {
    let value = serde_json::to_value(value).unwrap_or_default();
    value.as_str().unwrap_or_default().replace('_', " ")
}

pub fn interval(interval: Option<[f64; 2]>) -> String {
    interval.map_or("-".to_owned(), percent_range)
}

/// Anyone's text, made safe and short enough for a table.
pub fn cell(text: &str) -> String {
    truncate_str(&inert(&preview(text)), 60, "…").into_owned()
}
