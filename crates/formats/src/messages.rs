//! Messages as OpenAI's Chat Completions write them.

use rehearsal_core::{Message, Role, ToolCall, preview};
use serde_json::Value;

use crate::fields::{field, text_field};

pub(crate) fn read(messages: &Value) -> Result<Vec<Message>, String> {
    let list = messages.as_array().ok_or("\"messages\" must be a list")?;
    let numbered =
        |(it, number)| message(it).map_err(|problem| format!("message {number}: {problem}"));
    list.iter().zip(1..).map(numbered).collect()
}

fn message(message: &Value) -> Result<Message, String> {
    let name = text_field(message, &["role"])?.ok_or("it has no \"role\"")?;
    let content = field(message, &["content", "refusal"]);
    let tool_calls = match field(message, &["tool_calls", "function_call"]) {
        Some(Value::Array(calls)) => calls.iter().map(tool_call).collect::<Result<_, _>>()?,
        call => call.map(tool_call).transpose()?.into_iter().collect::<Vec<_>>(),
    };
    let role = role(&name)?;
    let text = match content {
        None if tool_calls.is_empty() => return Err("it has no \"content\"".to_owned()),
        None => String::new(),
        Some(content) => text(content, role)?,
    };
    let tool_call_id = text_field(message, &["tool_call_id"])?;
    Ok(Message { tool_calls, tool_call_id, ..Message::new(role, text) })
}

fn role(name: &str) -> Result<Role, String> {
    match name.to_lowercase().as_str() {
        "user" | "customer" | "human" | "client" => Ok(Role::User),
        "assistant" | "agent" | "bot" | "chatbot" | "ai" | "model" | "gpt" => Ok(Role::Assistant),
        "system" | "developer" => Ok(Role::System),
        "tool" | "function" => Ok(Role::Tool),
        _ => Err(format!("no role \"{}\"; use user, assistant, system or tool", preview(name))),
    }
}

fn text(content: &Value, role: Role) -> Result<String, String> {
    let parts = match content {
        Value::String(text) => return Ok(text.clone()),
        Value::Array(parts) => parts.iter().map(part).collect(),
        Value::Object(_) => part(content).map(|text| vec![text]),
        plain => return Ok(plain.to_string()),
    };
    match parts {
        Ok(parts) => Ok(parts.join("\n")),
        // A tool may answer with any JSON.
        Err(_) if role == Role::Tool => Ok(content.to_string()),
        Err(problem) => Err(problem),
    }
}

/// What is not text is named, so that a judge knows that something was there.
fn part(part: &Value) -> Result<String, String> {
    let text = part.as_str().or_else(|| field(part, &["text", "refusal"])?.as_str());
    let kind = field(part, &["type"]).and_then(Value::as_str).unwrap_or_default().to_lowercase();
    let medium = ["image", "audio", "video", "file"].into_iter().find(|it| kind.contains(it));
    let shown = text.map(str::to_owned).or(medium.map(|medium| format!("[{medium}]")));
    shown.ok_or_else(|| {
        "a part of its content is neither text nor an attachment; give tool calls \
                         as \"tool_calls\""
            .to_owned()
    })
}

fn tool_call(call: &Value) -> Result<ToolCall, String> {
    let function = field(call, &["function"]).filter(|it| it.is_object()).unwrap_or(call);
    let arguments = match field(function, &["arguments"]) {
        Some(Value::String(text)) => serde_json::from_str(text).unwrap_or(text.as_str().into()),
        other => other.cloned().unwrap_or(Value::Object(Default::default())),
    };
    Ok(ToolCall {
        id: text_field(call, &["id"])?.unwrap_or_default(),
        name: text_field(function, &["name"])?.ok_or("a tool call has no \"name\"")?,
        arguments,
    })
}
