//! Makes a request's messages fit to send.

use rehearsal_core::{Message, Request, Role, ToolCall, ToolDescription};
use serde_json::{Value, json};

const LONGEST_TOOL_NAME: usize = 64;
/// Stands where a provider demands a user's turn and the conversation has none. It is never stored.
const FILLER: &str = "(Go on.)";

/// Labels a turn's parts with the model that wrote them, since no other may be given them.
pub(super) fn as_received(model: &str, parts: Value) -> Value {
    json!({ "model": model, "parts": parts })
}

/// The messages with well-formed tool calls. `as_received` is left only on the turns that `model`
/// wrote, as their bare parts.
pub(super) fn sendable(request: &Request, model: &str) -> Vec<Message> {
    let mut messages = request.messages.clone();
    for message in &mut messages {
        let own = message.as_received.take().filter(|turn| turn["model"] == model);
        message.as_received = own.map(|mut turn| turn["parts"].take());
        message.tool_calls.iter_mut().for_each(|call| mend(call, &request.tools));
    }
    messages
}

/// Servers refuse a transcript that holds broken arguments or an impossible name, even one that
/// their own model wrote. The call's result tells the model what it had sent.
fn mend(call: &mut ToolCall, offered: &[ToolDescription]) {
    if !call.arguments.is_object() {
        let parsed = call.arguments.as_str().and_then(|text| text.parse().ok());
        call.arguments = parsed.filter(Value::is_object).unwrap_or_else(|| json!({}));
    }
    if !offered.iter().any(|tool| tool.name == call.name) {
        call.name = identifier(&call.name);
    }
}

/// `text` in the characters that every provider allows in a name or an id.
pub(super) fn identifier(text: &str) -> String {
    let allowed = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    match text {
        "" => "unnamed".to_owned(),
        _ => text.chars().take(LONGEST_TOOL_NAME).map(allowed).collect(),
    }
}

/// For a model that has no system role.
pub(super) fn speak_system_as_user(messages: &mut [Message]) {
    let system = messages.iter_mut().filter(|message| message.role == Role::System);
    system.for_each(|message| message.role = Role::User);
}

/// The history that every model accepts: at most one system prompt, then turns that are not empty
/// and that alternate, from the user's to the user's or a tool's.
pub(super) fn alternating(messages: Vec<Message>) -> Vec<Message> {
    let (mut turns, rest): (Vec<_>, Vec<_>) = messages
        .into_iter()
        .filter(|it| it.role == Role::Tool || !it.tool_calls.is_empty() || has_text(it))
        .partition(|message| message.role == Role::System);
    if rest.first().is_none_or(|first| first.role != Role::User) {
        turns.push(Message::user(FILLER));
    }
    turns.extend(rest);
    if turns.last().is_some_and(|last| last.role == Role::Assistant) {
        turns.push(Message::user(FILLER));
    }
    turns.dedup_by(|next, kept| {
        let joins = next.role == kept.role && kept.role != Role::Tool;
        if joins {
            let gap = if has_text(kept) && has_text(next) { "\n\n" } else { "" };
            kept.content.extend([gap, &next.content]);
            kept.tool_calls.append(&mut next.tool_calls);
            kept.as_received = None;
        }
        joins
    });
    turns
}

pub(super) fn has_text(message: &Message) -> bool {
    !message.content.trim().is_empty()
}

/// The opening system prompt, and the messages after it.
pub(super) fn split_system(messages: &[Message]) -> (Option<&str>, &[Message]) {
    match messages {
        [first, rest @ ..] if first.role == Role::System => (Some(&first.content), rest),
        _ => (None, messages),
    }
}

/// The messages by whose side they are on. Tools' results are on the user's, in one turn.
pub(super) fn sides(messages: &[Message]) -> impl Iterator<Item = &[Message]> {
    messages.chunk_by(|a, b| (a.role == Role::Assistant) == (b.role == Role::Assistant))
}

/// The turn that made the call which `messages[at]` answers, and the call's place in that turn.
pub(super) fn answered_call(messages: &[Message], at: usize) -> Option<(&Message, usize)> {
    let id = messages[at].tool_call_id.as_ref()?;
    let turn = messages[..at].iter().rfind(|message| message.role == Role::Assistant)?;
    Some((turn, turn.tool_calls.iter().position(|call| call.id == *id)?))
}
