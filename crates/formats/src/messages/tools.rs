//! Tool calls and their results.

use rehearsal_core::{Message, Role, ToolCall};
use serde_json::{Map, Value, json};

use super::content::{Content, text_of};
use crate::fields::{at, field, word};

const CALL_ID: &[&str] = &["call_id", "tool_call_id", "tool_use_id", "id"];
const ARGUMENTS: &[&str] =
    &["arguments", "args", "input", "input_parameters", "parameters", "tool_args", "tool_input"];

pub(crate) fn tool_call(call: &Value) -> Result<ToolCall, String> {
    let call = field(call, &["tool_call"]).unwrap_or(call);
    let function = field(call, &["function", "custom"]).filter(|it| it.is_object()).unwrap_or(call);
    let arguments = match field(function, ARGUMENTS) {
        Some(Value::String(text)) => {
            serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into())
        }
        other => other.cloned().unwrap_or_else(|| Map::new().into()),
    };
    let name = word(function, &["name", "function", "tool_name", "tool"]);
    Ok(ToolCall {
        id: word(call, CALL_ID).unwrap_or_default(),
        name: name.ok_or("a tool call has no \"name\"")?,
        arguments,
    })
}

pub(crate) fn tool_result(call: Option<String>, content: String) -> Message {
    Message { tool_call_id: call.filter(|id| !id.is_empty()), ..Message::new(Role::Tool, content) }
}

/// Adds a message that makes these calls, and the results that they carry with them.
pub(crate) fn push_calls(messages: &mut Vec<Message>, calls: &[Value]) -> Result<(), String> {
    let mut content = Content::default();
    content.add_calls(calls, messages.len())?;
    if !content.calls.is_empty() {
        messages.push(Message { tool_calls: content.calls, ..Message::assistant("") });
    }
    messages.append(&mut content.results);
    Ok(())
}

pub(super) fn result_part(part: &Value) -> Message {
    let output = field(part, &["content", "output", "response", "result"]);
    let result = tool_result(word(part, CALL_ID), output.map(text_of).unwrap_or_default());
    Message { tool_error: has_failed(part), ..result }
}

/// Fills in what a tool's own message says beside its content.
pub(super) fn complete_result(result: &mut Message, message: &Value) {
    result.tool_call_id = word(message, &CALL_ID[..3]);
    result.tool_error = has_failed(message);
    if result.content.is_empty() {
        result.content = word(at(message, &["error"]), &["message"]).unwrap_or_default();
    }
}

fn has_failed(result: &Value) -> bool {
    let flag = field(result, &["is_error", "tool_error", "error"]);
    flag.is_some_and(|flag| flag != false && flag != "") || at(result, &["status"]) == "error"
}

/// Adds an item of OpenAI's Responses API that has no speaker, and says whether it was one.
pub(super) fn push_response_item(
    messages: &mut Vec<Message>,
    item: &Value,
) -> Result<bool, String> {
    let kind = word(item, &["type"]).unwrap_or_default();
    if kind.ends_with("_call_output") || kind == "function_call_result" {
        messages.push(result_part(item));
    } else if let Some(tool) = kind.strip_suffix("_call") {
        // A built-in tool is named by the item's type alone.
        let call = json!({
            "id": word(item, CALL_ID),
            "name": word(item, &["name"]).as_deref().unwrap_or(tool),
            "arguments": field(item, ARGUMENTS).or_else(|| field(item, &["action", "queries", "code"])),
            "output": field(item, &["output", "results", "outputs"]),
        });
        push_calls(messages, &[call])?;
    } else {
        return Ok(["reasoning", "item_reference", "mcp_list_tools"].contains(&kind.as_str()));
    }
    Ok(true)
}
