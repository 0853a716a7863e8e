//! What a file's contents say of its format.

use std::io::{Read, Seek};

use serde_json::Value;

use super::{Format, archive, chat, exchanges};
use crate::fields::{at, field, list};
use crate::json::Path;
use crate::{Problem, messages, text};

pub(super) enum Container {
    Json,
    /// A zip archive that is not a workbook.
    Archive,
    Other,
}

pub(super) fn container(file: &mut (impl Read + Seek), name: &str) -> Result<Container, Problem> {
    let mut start = Vec::new();
    file.rewind().map_err(text::problem)?;
    file.by_ref().take(4096).read_to_end(&mut start).map_err(text::problem)?;
    if start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06") {
        let is_workbook = name.to_lowercase().ends_with(".xlsx") || archive::is_workbook(file)?;
        return Ok(if is_workbook { Container::Other } else { Container::Archive });
    } else if start.starts_with(b"\x1f\x8b") {
        return Err(Problem::of_file("the file is compressed with gzip; unpack it first"));
    }
    // Leaving out all but visible ASCII makes every encoding look alike.
    start.retain(u8::is_ascii_graphic);
    let brackets = start.iter().take_while(|&&byte| byte == b'[').count();
    let is_json = matches!(start[brackets..], [b'{', b'"' | b'}', ..]) || start == b"[]";
    Ok(if is_json || is_json_name(name) { Container::Json } else { Container::Other })
}

pub(super) fn is_json_name(name: &str) -> bool {
    let name = name.to_lowercase();
    [".json", ".jsonl", ".ndjson"].iter().any(|extension| name.ends_with(extension))
}

pub(super) fn is_report(outline: &Value) -> bool {
    ["version", "run", "summary", "conversations"].iter().all(|key| outline.get(key).is_some())
}

/// Where an object that is no entry itself keeps its entries.
pub(super) fn lists(outline: &Value) -> Vec<Path> {
    if format(outline).is_some() {
        return Vec::new();
    }
    let mut found = Vec::new();
    for (key, value) in outline.as_object().into_iter().flatten() {
        found.push((vec![key.clone()], value));
        let inner = value.as_object().into_iter().flatten();
        found.extend(inner.map(|(inner, value)| (vec![key.clone(), inner.clone()], value)));
    }
    let formats = found
        .into_iter()
        .filter_map(|(path, value)| Some((path, value.as_array()?.iter().find_map(format)?)));
    // Much looks like questions and answers, so any other kind of list comes first.
    let formats: Vec<_> = formats.collect();
    let best = formats.iter().map(|(_, it)| *it).min_by_key(|it| *it == Format::Exchanges);
    let is_wanted =
        |it: Format| Some(it) == best || it.is_chat() && best.is_some_and(Format::is_chat);
    formats.into_iter().filter(|(_, it)| is_wanted(*it)).map(|(path, _)| path).collect()
}

/// The format that one entry is in. The more particular signs are tried first.
pub(super) fn format(entry: &Value) -> Option<Format> {
    if let Some(items) = entry.as_array() {
        return items.first().filter(|it| messages::is_message(it)).map(|_| Format::OpenaiChat);
    }
    let has = |names: &[&str]| field(entry, names).is_some();
    let is_span = |it: &Value| field(it, &["span_id", "context.span_id"]).is_some();
    let format = if has(&["messages"]) && has(&["judgments"]) && has(&["case"]) {
        Format::RehearsalJsonl
    } else if has(&["epoch"]) && has(&["messages"]) && has(&["target", "scores"]) {
        Format::Inspect
    } else if has(&["task_id"])
        && (has(&["traj", "reward_info"]) || has(&["reward"]) && !has(&["criterion", "label"]))
    {
        Format::TauBench
    } else if has(&["messages"]) {
        if chat::is_anthropic(entry) { Format::AnthropicMessages } else { Format::OpenaiChat }
    } else if field(entry, &["mapping"]).is_some_and(Value::is_object) {
        Format::ChatgptExport
    } else if list(entry, &["conversation_history"]).first().is_some_and(Value::is_string) {
        Format::Autochain
    } else if has(&["grading_result", "test_idx", "prompt_idx"])
        || has(&["success"]) && has(&["vars"]) && has(&["prompt"])
    {
        Format::Promptfoo
    } else if has(&["run_type", "dotted_order"])
        || list(entry, &["post", "patch"]).first().is_some_and(Value::is_object)
    {
        Format::Langsmith
    } else if has(&["observations", "html_path", "bookmarked", "parent_observation_id"])
        || has(&["trace_id"]) && has(&["start_time"]) && has(&["type"]) && !is_span(entry)
    {
        Format::Langfuse
    } else if has(&["resource_spans", "batches", "scope_spans"])
        || (is_span(entry) || is_span(at(entry, &["context"]))) && has(&["name", "operation_name"])
        || list(entry, &["spans"]).first().is_some_and(is_span) && has(&["trace_id"])
    {
        Format::OtelGenai
    } else if has(&["actual_output", "metrics_data"])
        || has(&["turns"]) && chat::listed(entry).is_some()
        || has(&["scenario"]) && has(&["expected_outcome", "user_description"])
    {
        Format::Deepeval
    } else if has(&["chat_messages"]) {
        Format::AnthropicMessages
    } else if let Some(items) = chat::listed(entry) {
        match field(&items[0], &["from"]) {
            Some(_) => Format::Sharegpt,
            None => Format::OpenaiChat,
        }
    } else if chat::request(entry).is_some() || messages::is_message(entry) {
        Format::OpenaiChat
    } else if exchanges::is_exchange(entry) {
        Format::Exchanges
    } else {
        return None;
    };
    Some(format)
}

impl Format {
    /// Whether it is one of those that share a reader, and so may share a file.
    pub fn is_chat(self) -> bool {
        matches!(self, Self::OpenaiChat | Self::AnthropicMessages | Self::Sharegpt)
    }
}
