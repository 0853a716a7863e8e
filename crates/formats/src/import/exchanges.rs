//! An object that holds one question and its answer, under any of their usual names.

use rehearsal_core::{Message, as_text};
use serde_json::Value;

use super::payload;
use crate::fields::{field, is_same_name, list, word};
use crate::messages;

pub(super) const QUESTION: &[&str] = &[
    "question",
    "user_input",
    "user_message",
    "instruction",
    "input",
    "prompt",
    "query",
    "request",
    "user",
    "human",
    "customer",
];
/// Beside any of those before it, an `answer` is the one that was hoped for.
pub(super) const ANSWER: &[&str] = &[
    "actual_output",
    "model_output",
    "model_response",
    "model_answer",
    "generated_answer",
    "prediction",
    "assistant_message",
    "bot_response",
    "response",
    "reply",
    "output",
    "completion",
    "answer",
    "assistant",
    "agent",
    "bot",
    "ai",
];
/// The other fields that become messages.
pub(super) const PARTS: &[&str] = &["history", "tools_called", "tool_calls"];

/// Its answer may be null.
pub(super) fn is_exchange(entry: &Value) -> bool {
    let mut keys = entry.as_object().into_iter().flat_map(|members| members.keys());
    field(entry, QUESTION).is_some()
        && keys.any(|key| ANSWER.iter().any(|it| is_same_name(key, it)))
}

/// A reply that is null is missing, and the one that was hoped for must not stand in for it.
pub(super) fn answer(entry: &Value) -> Option<&Value> {
    let members = entry.as_object()?;
    let named = |name: &&str| members.iter().find(|(key, _)| is_same_name(key, name));
    ANSWER.iter().find_map(named).map(|(_, value)| value).filter(|value| !value.is_null())
}

pub(super) fn read(entry: &Value) -> Result<Vec<Message>, String> {
    let mut messages = Vec::new();
    for earlier in list(entry, &["history"]) {
        match earlier.as_array().map(Vec::as_slice) {
            Some([Value::String(asked), Value::String(answered)])
                if messages::role(asked).is_err() =>
            {
                messages.extend([Message::user(asked), Message::assistant(answered)]);
            }
            _ if is_exchange(earlier) => push(&mut messages, earlier)?,
            _ => messages::push(&mut messages, earlier).map_err(|it| format!("history: {it}"))?,
        }
    }
    push(&mut messages, entry)?;
    Ok(messages)
}

pub(super) fn push(messages: &mut Vec<Message>, entry: &Value) -> Result<(), String> {
    // Alpaca's `input` is the material that its `instruction` is about.
    match (word(entry, &["instruction"]), word(entry, &["input"])) {
        (Some(task), Some(input)) => messages.push(Message::user(format!("{task}\n\n{input}"))),
        _ => messages.extend(said(field(entry, QUESTION), Message::user, payload::asked)),
    }
    messages::push_calls(messages, list(entry, &["tools_called", "tool_calls"]))?;
    messages.extend(said(answer(entry), Message::assistant, payload::answered));
    Ok(())
}

/// A text stays as it is, even if it looks like JSON.
fn said(
    value: Option<&Value>,
    plain: fn(String) -> Message,
    structured: fn(&Value) -> Vec<Message>,
) -> Vec<Message> {
    match value {
        None => Vec::new(),
        Some(value @ (Value::Array(_) | Value::Object(_))) => structured(value),
        Some(value) => vec![plain(as_text(value))],
    }
}
