//! The messages in whatever a program logged as a call's input or output.

use rehearsal_core::{Message, Role, as_text};
use serde_json::Value;

use super::exchanges::{ANSWER, QUESTION};
use crate::fields::{at, decoded, field};
use crate::messages;

/// Where providers and frameworks keep messages, the outermost first.
const HOLDERS: &[&str] = &[
    "messages",
    "choices",
    "generations",
    "candidates",
    "contents",
    "output",
    "input",
    "content",
    "message",
    "new_message",
    "body",
    "kwargs",
];
const TEXT: &[&str] = &["content", "text", "message", "result", "final_output", "value"];

/// An input's messages. One that has none is the user's, whole.
pub(super) fn asked(input: &Value) -> Vec<Message> {
    question(input).unwrap_or_else(|| whole(input, Role::User))
}

/// An output's messages. One that has none is the assistant's, whole.
pub(super) fn answered(output: &Value) -> Vec<Message> {
    answer(output).unwrap_or_else(|| whole(output, Role::Assistant))
}

/// Nothing unless the input clearly holds what was asked.
pub(super) fn question(input: &Value) -> Option<Vec<Message>> {
    let input = &decoded(input);
    let mut messages = structured(input).or_else(|| {
        let earlier = field(input, &["chat_history", "history"]).and_then(structured);
        Some([earlier.unwrap_or_default(), vec![Message::user(text(input, QUESTION)?)]].concat())
    })?;
    let system = field(input, &["system", "instructions", "system_instruction"]);
    if let Some(system) = system.or_else(|| field(at(input, &["config"]), &["system_instruction"]))
        && messages.first().is_some_and(|first| first.role != Role::System)
    {
        let parts = field(system, &["parts"]).unwrap_or(system);
        messages.insert(0, Message::system(messages::text_of(parts)));
    }
    Some(messages)
}

/// Nothing unless the output clearly holds what was answered.
pub(super) fn answer(output: &Value) -> Option<Vec<Message>> {
    let output = &decoded(output);
    let calls = || {
        let calls = field(output, &["tool_calls"]).unwrap_or(output).as_array()?;
        let is_call = |it| field(it, &["tool_name", "function", "arguments"]).is_some();
        let mut messages = Vec::new();
        (!calls.is_empty() && calls.iter().all(is_call)).then_some(())?;
        messages::push_calls(&mut messages, calls).ok().map(|()| messages)
    };
    structured(output)
        .or_else(calls)
        .or_else(|| Some(vec![Message::assistant(text(output, ANSWER)?)]))
}

fn whole(value: &Value, role: Role) -> Vec<Message> {
    let is_empty =
        value.is_null() || value == "" || value.as_object().is_some_and(|it| it.is_empty());
    if is_empty { Vec::new() } else { vec![Message::new(role, as_text(value))] }
}

pub(super) fn structured(value: &Value) -> Option<Vec<Message>> {
    let mut found = Vec::new();
    match value {
        Value::Array(items) => match items.first()? {
            // A batch of prompts, or alternative replies, of which the first was used.
            first @ Value::Array(inner) if !inner.first()?.is_string() => return structured(first),
            first if field(first, &["message"]).is_some() && first.get("index").is_some() => {
                return structured(first);
            }
            _ => match messages::read(value) {
                Ok(messages) => found = messages,
                Err(_) => found = items.iter().filter_map(structured).flatten().collect(),
            },
        },
        Value::Object(_) if messages::push(&mut found, value).is_err() => {
            return HOLDERS.iter().find_map(|name| structured(field(value, &[name])?));
        }
        _ => {}
    }
    Some(found).filter(|found| !found.is_empty())
}

/// A text, or the one that an object has under a telling name.
fn text(value: &Value, names: &[&str]) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()).filter(|text| !text.trim().is_empty()),
        Value::Array(items) if items.len() == 1 => text(&items[0], names),
        Value::Object(_) => {
            let wrappers = ["prompts", "contents", "choices", "generations", "kwargs", "args"];
            let mut all = names.iter().chain(TEXT).chain(&wrappers);
            all.find_map(|name| text(field(value, &[name])?, names))
        }
        _ => None,
    }
}
