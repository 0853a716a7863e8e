//! An Excel workbook for a reviewer. Text is stored as text, and so is never a formula.

mod sheet;
mod summary;

use std::io::{self, Write};

use rehearsal_core::{Conversation, Judgment};
use rehearsal_report::{Agreement, counted};
use rust_xlsxwriter::{Workbook, XlsxError};
use serde_json::{Value, json};
pub use sheet::MOST_ROWS;
pub(super) use sheet::fits_a_cell;
use sheet::{Styles, Table};

use super::{Conversations, Notes, Overview, review};

const MESSAGES: &[&str] =
    &["conversation_id", "case", "trial", "position", "role", "text", "tool_calls", "tool_call_id"];
const JUDGMENTS: &[&str] = &[
    "conversation_id",
    "case",
    "check",
    "kind",
    "judge",
    "outcome",
    "standing",
    "score",
    "probability",
    "reply",
    "round",
    "reason",
];
const RATES: &[&str] =
    &["by", "name", "pass_rate", "interval_low", "interval_high", "passed", "failed", "errors"];
const AGREEMENT: &[&str] = &[
    "judge",
    "against",
    "n",
    "errors",
    "accuracy",
    "accuracy_low",
    "accuracy_high",
    "kappa",
    "kappa_low",
    "kappa_high",
    "passes_kept",
    "fails_caught",
    "true_passes",
    "true_fails",
    "false_passes",
    "false_fails",
];

/// A table that has more than `most_rows`, which is at most [`MOST_ROWS`], takes several sheets.
pub fn write(
    overview: &Overview,
    conversations: Conversations,
    most_rows: u32,
    out: &mut (dyn Write + Send),
) -> io::Result<Notes> {
    save(|book| fill(book, overview, conversations, most_rows), out)
}

/// A sheet's name, columns and rows.
pub(super) type Sheet = (&'static str, &'static [&'static str], Vec<Vec<Value>>);

/// A workbook of any other tables.
pub(super) fn write_tables(sheets: &[Sheet], out: &mut (dyn Write + Send)) -> io::Result<Notes> {
    let styles = Styles::new();
    let fill = |book: &mut Workbook| -> Result<Notes, XlsxError> {
        let mut tables = Vec::new();
        for (name, columns, rows) in sheets {
            let mut table = Table::new(book, name, columns, &styles, MOST_ROWS)?;
            rows.iter().try_for_each(|row| table.add(book, row))?;
            tables.push(table);
        }
        let notes = limits_met(&tables);
        tables.into_iter().try_for_each(|table| table.finish(book))?;
        Ok(notes)
    };
    save(fill, out)
}

fn save(
    fill: impl FnOnce(&mut Workbook) -> Result<Notes, XlsxError>,
    out: &mut (dyn Write + Send),
) -> io::Result<Notes> {
    let mut book = Workbook::new();
    let written = fill(&mut book).and_then(|notes| book.save_to_writer(out).map(|()| notes));
    written.map_err(|error| match error {
        XlsxError::IoError(error) => error,
        other => io::Error::other(other.to_string()),
    })
}

fn fill(
    book: &mut Workbook,
    overview: &Overview,
    conversations: Conversations,
    most_rows: u32,
) -> Result<Notes, XlsxError> {
    let styles = Styles::new();
    let mut table = |name, columns| Table::new(book, name, columns, &styles, most_rows);
    let mut listed = table("Conversations", &review::COLUMNS)?;
    let mut messages = table("Messages", MESSAGES)?;
    let mut judgments = table("Judgments", JUDGMENTS)?;
    let mut rates = table("Rates", RATES)?;
    let mut agreement = table("Agreement", AGREEMENT)?;

    for conversation in conversations {
        let conversation = conversation.map_err(XlsxError::IoError)?;
        listed.add(book, &review::row(&conversation))?;
        messages.make_room(book, conversation.transcript.messages.len())?;
        message_rows(&conversation).try_for_each(|row| messages.add(book, &row))?;
        judgment_rows(&conversation).try_for_each(|row| judgments.add(book, &row))?;
    }
    rate_rows(overview).try_for_each(|row| rates.add(book, &row))?;
    overview.agreements().try_for_each(|it| agreement.add(book, &agreement_row(it)))?;

    let tables = [listed, messages, judgments, rates, agreement];
    let notes = limits_met(&tables);
    book.push_worksheet(summary::sheet(overview, &notes, &styles)?);
    tables.into_iter().try_for_each(|table| table.finish(book))?;
    Ok(notes)
}

fn limits_met(tables: &[Table]) -> Notes {
    let mut notes: Notes = tables.iter().filter_map(Table::overflow).collect();
    if let cut @ 1.. = tables.iter().map(|table| table.cut).sum::<u64>() {
        let cells = counted(cut, "cell");
        notes.push(format!("The text of {cells} was cut at Excel's limit of 32,767 characters."));
    }
    notes
}

fn message_rows(conversation: &Conversation) -> impl Iterator<Item = [Value; MESSAGES.len()]> {
    let trial = &conversation.trial;
    conversation.transcript.messages.iter().zip(1_u32..).map(move |(message, position)| {
        let calls = Some(&message.tool_calls).filter(|calls| !calls.is_empty());
        [
            json!(trial.id),
            json!(trial.case),
            json!(trial.trial),
            json!(position),
            json!(message.role),
            json!(message.content),
            json!(calls.map(|calls| json!(calls).to_string())),
            json!(message.tool_call_id),
        ]
    })
}

fn judgment_rows(conversation: &Conversation) -> impl Iterator<Item = [Value; JUDGMENTS.len()]> {
    let Conversation { trial, judgments, labels, .. } = conversation;
    let verdicts: Vec<_> = review::verdicts(conversation).collect();
    judgments.iter().chain(labels).map(move |it| {
        let standing = match verdicts.iter().find(|verdict| std::ptr::eq(verdict.judgment, it)) {
            Some(verdict) if verdict.is_overruled() => "overruled",
            Some(_) => "decides",
            None if it.is_label() => "label",
            None if it.is_vote() => "vote",
            None => "earlier round",
        };
        let reason = [it.reason.clone()].into_iter().chain(review::details(it));
        [
            json!(trial.id),
            json!(trial.case),
            json!(it.check),
            json!(it.kind),
            json!(author(it)),
            json!(it.outcome),
            json!(standing),
            json!(it.score),
            json!(it.probability),
            json!(it.turn),
            json!(it.round),
            json!(reason.collect::<Vec<_>>().join("\n").trim()),
        ]
    })
}

fn author(judgment: &Judgment) -> Option<&str> {
    Some(judgment.reviewer()).filter(|name| !name.is_empty()).or(judgment.judge.as_deref())
}

fn rate_rows(overview: &Overview) -> impl Iterator<Item = [Value; RATES.len()]> {
    overview.splits().into_iter().flat_map(move |split| {
        split.rates.into_iter().map(move |rate| {
            let (summary, [low, high]) = (rate.summary, ends(rate.summary.interval));
            [
                json!(split.by),
                json!(overview.name_of(rate.group)),
                json!(summary.pass_rate),
                low,
                high,
                json!(summary.passed),
                json!(summary.failed),
                json!(summary.errors),
            ]
        })
    })
}

fn agreement_row((against, it): (&str, &Agreement)) -> [Value; AGREEMENT.len()] {
    let [accuracy_low, accuracy_high] = ends(it.accuracy_interval);
    let [kappa_low, kappa_high] = ends(it.kappa_interval);
    [
        json!(it.judge),
        json!(format!("{against}s")),
        json!(it.n),
        json!(it.errors),
        json!(it.accuracy),
        accuracy_low,
        accuracy_high,
        json!(it.kappa),
        kappa_low,
        kappa_high,
        json!(it.sensitivity),
        json!(it.specificity),
        json!(it.confusion.true_passes),
        json!(it.confusion.true_fails),
        json!(it.confusion.false_passes),
        json!(it.confusion.false_fails),
    ]
}

pub(super) fn ends(interval: Option<[f64; 2]>) -> [Value; 2] {
    interval.map_or([Value::Null, Value::Null], |ends| ends.map(Value::from))
}
