//! A message's content: a text, or a list of parts.

use std::collections::HashSet;

use rehearsal_core::{Message, Role, ToolCall, as_text};
use serde_json::Value;

use super::tools::{self, tool_call};
use crate::fields::{at, decoded, field, word};

#[derive(Default)]
pub(super) struct Content {
    pub texts: Vec<String>,
    pub calls: Vec<ToolCall>,
    pub results: Vec<Message>,
}

/// What a tool answered: the text of its parts, or else its JSON.
pub(crate) fn text_of(content: &Value) -> String {
    match Content::read(content, Role::Tool) {
        Ok(read) if read.calls.is_empty() && read.results.is_empty() => read.texts.join("\n"),
        _ => as_text(content),
    }
}

impl Content {
    pub fn read(content: &Value, role: Role) -> Result<Self, String> {
        let mut read = Self::default();
        let outcome = match content {
            Value::Array(parts) if !parts.is_empty() => {
                parts.iter().try_for_each(|part| read.add(part, role))
            }
            Value::Object(_) => read.add(content, role),
            plain => return Ok(Self::text(plain)),
        };
        match outcome {
            Ok(()) => Ok(read),
            // A tool may answer with any JSON, and so may a model that is held to a schema.
            Err(_) if role == Role::Tool || role == Role::Assistant && content.is_object() => {
                Ok(Self::text(content))
            }
            Err(problem) => Err(problem),
        }
    }

    fn text(value: &Value) -> Self {
        Self { texts: vec![as_text(value)], ..Self::default() }
    }

    fn add(&mut self, part: &Value, role: Role) -> Result<(), String> {
        if let Some(text) = part.as_str() {
            self.texts.push(text.to_owned());
            return Ok(());
        }
        let part = field(part, &["message_content"]).unwrap_or(part);
        let kind = word(part, &["type", "content_type"]).unwrap_or_default();
        let kind = kind.to_lowercase().replace('-', "_");
        let is = |endings: &[&str]| endings.iter().any(|ending| kind.ends_with(ending));
        let own = if is(&["text"]) { "content" } else { "refusal" };
        if is(&["thinking", "reasoning"]) || at(part, &["thought"]) == true {
            // The user never saw it.
        } else if is(&["tool_use", "tool_call", "function_call"]) {
            self.calls.push(tool_call(part)?);
        } else if is(&["tool_result", "tool_call_response", "function_call_output"]) {
            self.results.push(tools::result_part(part));
        } else if let Some(text) = field(part, &["text", own]).and_then(Value::as_str) {
            self.texts.push(text.to_owned());
        } else if let Some(call) = field(part, &["function_call", "tool_use"]) {
            self.calls.push(tool_call(call)?);
        } else if let Some(result) = field(part, &["function_response", "tool_result"]) {
            self.results.push(tools::result_part(result));
        } else {
            // What is not text is named, so that a judge knows that something was there.
            let media = ["image", "audio", "video", "file", "document"];
            let medium = media.into_iter().find(|it| kind.contains(it));
            let other = match field(part, &["inline_data", "file_data", "image", "document"]) {
                _ if role == Role::Tool => None,
                _ if !kind.is_empty() => Some(kind.as_str()),
                attachment => attachment.map(|_| "file"),
            };
            let name = medium.or(other).ok_or(
                "a part of its content is neither text nor an attachment; give tool calls as \
                 \"tool_calls\"",
            )?;
            self.texts.push(format!("[{name}]"));
        }
        Ok(())
    }

    /// The calls that a message at this position lists beside its content.
    pub fn add_calls(&mut self, calls: &[Value], position: usize) -> Result<(), String> {
        if let [encoded @ Value::String(_)] = calls
            && let Value::Array(calls) = decoded(encoded)
        {
            return self.add_calls(&calls, position);
        }
        // LangChain lists again the calls that are among the parts.
        let known: HashSet<_> = self.calls.iter().map(|call| call.id.clone()).collect();
        for (listed, number) in calls.iter().zip(1..) {
            let mut call = tool_call(listed)?;
            if known.contains(&call.id) {
                continue;
            }
            if let Some(output) = field(listed, &["output", "tool_output", "result"]) {
                if call.id.is_empty() {
                    call.id = format!("call_{position}_{number}");
                }
                self.results.push(tools::tool_result(Some(call.id.clone()), text_of(output)));
            }
            self.calls.push(call);
        }
        Ok(())
    }
}
