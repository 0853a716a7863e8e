//! The texts of a conversation that can be searched.

use std::borrow::Cow;

use rehearsal_core::{Detail, Judgment, Message, Role, Transcript};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

/// The part of a conversation that a text comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FoundIn {
    System,
    User,
    Assistant,
    ToolCall,
    ToolResult,
    /// What broke.
    Error,
    Metadata,
    /// A judge's.
    Reason,
    /// A reviewer's.
    Note,
}

pub(super) struct Passage<'a> {
    pub found_in: FoundIn,
    /// The position of its message. A tool's result counts with the message that called the tool.
    pub message: Option<usize>,
    pub text: Cow<'a, str>,
}

pub(super) fn passages<'a>(
    transcript: &'a Transcript,
    judgments: impl IntoIterator<Item = &'a Judgment>,
) -> Vec<Passage<'a>> {
    let mut passages = Vec::new();
    let mut add = |found_in, message, text: Cow<'a, str>| {
        if !text.is_empty() {
            passages.push(Passage { found_in, message, text });
        }
    };
    let mut shown_at = 0;
    for (position, message) in transcript.messages.iter().enumerate() {
        if message.role != Role::Tool {
            shown_at = position;
        }
        let (found_in, text) = said(message);
        add(found_in, Some(shown_at), text);
        for call in &message.tool_calls {
            let text = format!("{} {}", call.name, plain(&call.arguments));
            add(FoundIn::ToolCall, Some(shown_at), text.into());
        }
    }
    if let Some(fault) = &transcript.error {
        add(FoundIn::Error, None, fault.message.as_str().into());
    }
    for (key, value) in &transcript.metadata {
        add(FoundIn::Metadata, None, format!("{key}: {}", plain(value)).into());
    }
    for judgment in judgments {
        let found_in = if judgment.is_label() { FoundIn::Note } else { FoundIn::Reason };
        add(found_in, None, judgment.reason.as_str().into());
        if let Some(Detail::Grades { grades, .. }) = &judgment.detail {
            grades.iter().for_each(|grade| add(found_in, None, grade.reason.as_str().into()));
        }
    }
    passages
}

fn said(message: &Message) -> (FoundIn, Cow<'_, str>) {
    let text = message.content.as_str();
    match message.role {
        Role::System => (FoundIn::System, text.into()),
        Role::User => (FoundIn::User, text.into()),
        Role::Assistant => (FoundIn::Assistant, text.into()),
        Role::Tool => {
            // JSON's escapes would hide a word that follows "\n", and all of Chinese.
            let json = text.contains('\\').then(|| serde_json::from_str(text).ok()).flatten();
            (FoundIn::ToolResult, json.map_or(text.into(), |json| plain(&json).into()))
        }
    }
}

/// JSON without its quotes and escapes.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| format!("{key}: {}", plain(value)));
            fields.collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}
