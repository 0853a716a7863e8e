//! From the rows of one conversation to its messages, and what else they say of it.

use std::collections::BTreeMap;

use rehearsal_core::{Message, Role, preview};
use serde_json::{Value, json};

use super::columns::Columns;
use super::grouping::Group;
use super::speakers::Speakers;
use super::{TableField, TableLayout, entry, order, transcript};
use crate::fields::pass_or_fail;
use crate::import::Entry;
use crate::rows::Row;
use crate::{Problem, Recording, labels, messages};

/// What a spreadsheet leaves of a text that it took for a formula.
const FORMULA_ERRORS: [&str; 4] = ["#NAME?", "#VALUE!", "#REF!", "#ERROR!"];

/// The conversation, or else each of its broken rows: it is never read in part.
pub(super) fn read(group: Group, columns: &Columns, speakers: &mut Speakers) -> Vec<Entry> {
    let Group { id, mut rows } = group;
    let line = rows.first().map_or(0, |row| row.line);
    let mut problems = Vec::new();
    if rows.len() > 1 && columns.has(TableField::Order) {
        let sorted = order::sort(&mut rows, |row| columns.cell(row, TableField::Order));
        problems.extend(sorted.err().map(|problem| Problem::at(line, problem)));
    }
    let mut recording = Recording { line, id, ..Recording::default() };
    for row in &rows {
        let added = add(&mut recording, row, columns, speakers);
        problems.extend(added.err().map(|problem| Problem::at(row.line, problem)));
    }
    if !problems.is_empty() {
        return problems.into_iter().map(Entry::Broken).collect();
    }
    let system =
        rows.iter().map(|row| columns.cell(row, TableField::System)).find(|it| !it.is_empty());
    if let Some(system) = system
        && recording.messages.first().is_none_or(|first| first.role != Role::System)
    {
        recording.messages.insert(0, Message::system(system));
    }
    let others = columns.others.iter();
    let metadata = others.filter_map(|(place, name)| Some((name.clone(), values(&rows, *place)?)));
    recording.metadata = metadata.collect::<BTreeMap<_, _>>().into_iter().collect();
    vec![entry(recording)]
}

fn add(
    recording: &mut Recording,
    row: &Row,
    columns: &Columns,
    speakers: &mut Speakers,
) -> Result<(), String> {
    if let Some(fault) = row.fault {
        return Err(fault.to_owned());
    }
    let cell = |field| columns.cell(row, field);
    let words = |field| match cell(field) {
        error if FORMULA_ERRORS.contains(&error) => {
            Err(format!("a spreadsheet replaced this message with {error}; type it again as text"))
        }
        text => Ok(text),
    };
    let said = |role, text: &str| (!text.is_empty()).then(|| Message::new(role, text));
    let messages = &mut recording.messages;
    match columns.layout {
        Some(TableLayout::Message) => {
            let (name, text) = (cell(TableField::Role), words(TableField::Text)?);
            let calls = tool_use(cell(TableField::ToolCalls))?.into_iter().next();
            if name.is_empty() && !text.is_empty() {
                return Err("this row does not say who speaks; fill that in".to_owned());
            } else if !text.is_empty() || calls.is_some() {
                let id = Some(cell(TableField::ToolCallId).to_owned()).filter(|id| !id.is_empty());
                let tool_calls = calls.map(|calls| calls.tool_calls).unwrap_or_default();
                let message = Message::new(speakers.hear(name)?, text);
                messages.push(Message { tool_calls, tool_call_id: id, ..message });
            }
        }
        Some(TableLayout::Exchange) => {
            messages.extend(said(Role::User, words(TableField::User)?));
            messages.extend(tool_use(cell(TableField::ToolCalls))?);
            messages.extend(said(Role::Assistant, words(TableField::Assistant)?));
        }
        _ => messages.extend(transcript::of_cell(words(TableField::Transcript)?, speakers)?),
    }

    let filled = |field| Some(cell(field)).filter(|text| !text.is_empty());
    let text = |field| filled(field).map(str::to_owned);
    let label = filled(TableField::Label).map(pass_or_fail).transpose()?;
    let trial = filled(TableField::Trial).map(labels::trial).transpose()?;
    settle(&mut recording.label, label, TableField::Label)?;
    settle(&mut recording.trial, trial.filter(|trial| *trial > 0), TableField::Trial)?;
    for (place, field) in [
        (&mut recording.criterion, TableField::Criterion),
        (&mut recording.expected_outcome, TableField::ExpectedOutcome),
        (&mut recording.role, TableField::ChatbotRole),
        (&mut recording.case, TableField::Case),
    ] {
        settle(place, text(field), field)?;
    }
    Ok(())
}

/// A value that a conversation has once, on whichever of its rows.
fn settle<T: PartialEq>(
    place: &mut Option<T>,
    value: Option<T>,
    field: TableField,
) -> Result<(), String> {
    match (&*place, value) {
        (Some(earlier), Some(value)) if *earlier != value => {
            let name = field.as_str();
            return Err(format!(
                "this row's {name} differs from that of an earlier row of its conversation; make \
                 them agree, or leave the column out (command line: `--map {name}=`)"
            ));
        }
        (None, value) => *place = value,
        _ => {}
    }
    Ok(())
}

/// The message that makes some calls, given as JSON or by name, and then their results.
fn tool_use(cell: &str) -> Result<Vec<Message>, String> {
    if cell.is_empty() {
        return Ok(Vec::new());
    }
    let listed = match cell.starts_with(['[', '{']) {
        true => serde_json::from_str(cell).map_err(|error| {
            format!("the tool calls \"{}\" are not valid JSON ({error})", preview(cell))
        })?,
        false => {
            cell.split([',', ';', '|', '\n']).map(str::trim).filter(|it| !it.is_empty()).collect()
        }
    };
    let listed = match listed {
        Value::Array(calls) => calls,
        call => vec![call],
    };
    let named = |call: Value| if call.is_string() { json!({ "name": call }) } else { call };
    let mut used = Vec::new();
    messages::push_calls(&mut used, &listed.into_iter().map(named).collect::<Vec<_>>())?;
    Ok(used)
}

/// A column's one value in these rows, or a list of each row's if they differ.
fn values(rows: &[Row], place: usize) -> Option<Value> {
    let cells = || rows.iter().map(|row| row.cell(place));
    let first = cells().find(|cell| !cell.is_empty())?;
    let is_constant = cells().all(|cell| cell.is_empty() || cell == first);
    Some(if is_constant { first.into() } else { cells().collect() })
}
