//! Lists of messages in the dialects of OpenAI, Anthropic, Google, LangChain, ShareGPT and
//! OpenTelemetry. One reader takes them all, since logs and traces mix them freely.

mod content;
mod tools;

use rehearsal_core::{Message, Role, preview};
use serde_json::Value;

use crate::fields::{decoded, field, is_same_name, list, text_field, word};
use content::Content;
pub(crate) use content::text_of;
pub(crate) use tools::{push_calls, tool_result};

pub(crate) const SPEAKER: &[&str] = &["role", "from", "speaker", "sender", "author"];
pub(crate) const CONTENT: &[&str] =
    &["content", "parts", "value", "text", "contents", "message", "refusal"];

pub(crate) fn read(messages: &Value) -> Result<Vec<Message>, String> {
    let items = messages.as_array().ok_or("\"messages\" must be a list")?;
    let mut messages = Vec::with_capacity(items.len());
    for (item, number) in items.iter().zip(1..) {
        push(&mut messages, item).map_err(|problem| format!("message {number}: {problem}"))?;
    }
    Ok(messages)
}

/// Whether the assistant said or did anything.
pub fn has_acted(messages: &[Message]) -> bool {
    let speaks = |it: &Message| it.is_reply() && !it.content.trim().is_empty();
    messages.iter().any(|it| speaks(it) || !it.tool_calls.is_empty())
}

/// Whether this names its speaker and says something.
pub(crate) fn is_message(item: &Value) -> bool {
    let body = unwrapped(item);
    speaker(item, body).is_some_and(|name| role(&name).is_ok())
        && field(body, CONTENT).or_else(|| field(body, &["tool_calls"])).is_some()
}

/// One item may give several messages, as when it holds tools' results, or none.
pub(crate) fn push(messages: &mut Vec<Message>, item: &Value) -> Result<(), String> {
    if let Some([Value::String(name), content]) = item.as_array().map(Vec::as_slice) {
        messages.push(Message::new(role(name)?, text_of(content)));
        return Ok(());
    }
    let body = unwrapped(item);
    if field(body, SPEAKER).is_none() && tools::push_response_item(messages, body)? {
        return Ok(());
    }
    let name = speaker(item, body).ok_or("it has no \"role\"")?;
    let said = CONTENT.iter().find_map(|name| {
        field(body, &[name]).filter(|it| it.as_array().is_none_or(|parts| !parts.is_empty()))
    });
    if is_same_name(&name, "function_call") || is_same_name(&name, "tool_call") {
        return match said.map_or_else(|| body.clone(), decoded) {
            Value::Array(calls) => push_calls(messages, &calls),
            call => push_calls(messages, &[call]),
        };
    }
    let role = role(&name)?;
    let mut content = said.map(|it| Content::read(it, role)).transpose()?.unwrap_or_default();
    content.add_calls(calls(body), messages.len())?;
    let is_left_empty = role != Role::User && body.get("content").is_some() || role == Role::Tool;
    if said.is_none() && content.calls.is_empty() && !is_left_empty {
        return Err("it has no \"content\"".to_owned());
    }
    let mut message = Message::new(role, content.texts.join("\n"));
    if content.results.is_empty() {
        message.tool_calls = content.calls;
        if role == Role::Tool {
            tools::complete_result(&mut message, body);
        }
        messages.push(message);
        return Ok(());
    }
    // The words of a message that holds results rest on them, so they come last.
    if !content.calls.is_empty() {
        messages.push(Message { tool_calls: content.calls, ..Message::assistant("") });
    }
    messages.append(&mut content.results);
    if !message.content.is_empty() {
        messages.push(message);
    }
    Ok(())
}

/// LangChain and OpenInference put a message's fields a level down.
fn unwrapped(item: &Value) -> &Value {
    if field(item, &["role"]).is_some() {
        return item;
    }
    match field(item, &["kwargs", "message", "data"]) {
        Some(inner) if inner.is_object() && field(item, &["content"]).is_none() => unwrapped(inner),
        _ => item,
    }
}

fn speaker(item: &Value, body: &Value) -> Option<String> {
    let class = || {
        let class = list(item, &["id"]).last()?.as_str()?;
        Some(class.split("Message").next()?.to_owned())
    };
    let event = || {
        let event = word(item, &["event.name"])?;
        Some(event.split('.').nth(1)?.replace("choice", "assistant"))
    };
    let kind = |object| word(object, &["type"]).map(|it| it.replace("MessageChunk", ""));
    let typed = || kind(body).or_else(|| kind(item)).filter(|name| role(name).is_ok());
    let named = text_field(body, SPEAKER).ok().flatten();
    named
        .or_else(|| word(field(body, SPEAKER)?, &["role"]))
        .or_else(typed)
        .or_else(class)
        .or_else(event)
}

fn calls(message: &Value) -> &[Value] {
    let of = |object| match field(object, &["tool_calls", "function_call", "tools_called"]) {
        Some(Value::Array(calls)) => calls.as_slice(),
        call => call.map_or(&[][..], std::slice::from_ref),
    };
    match of(message) {
        [] => field(message, &["additional_kwargs"]).map_or(&[], of),
        calls => calls,
    }
}

pub(crate) fn role(name: &str) -> Result<Role, String> {
    match name.trim().to_lowercase().as_str() {
        "user" | "customer" | "human" | "client" | "visitor" | "prompter" => Ok(Role::User),
        "assistant" | "agent" | "bot" | "chatbot" | "ai" | "model" | "gpt" | "chatgpt"
        | "claude" | "gemini" | "bard" | "bing" => Ok(Role::Assistant),
        "system" | "developer" => Ok(Role::System),
        "tool" | "function" | "observation" | "function_response" | "tool_response"
        | "tool_result" | "ipython" => Ok(Role::Tool),
        _ => Err(format!("no role \"{}\"; use user, assistant, system or tool", preview(name))),
    }
}
