//! ChatGPT's data export, in which a conversation is a tree of edits and regenerated replies.

use rehearsal_core::{Message, Role, ToolCall};
use serde_json::Value;

use super::details;
use crate::fields::{at, decoded, field, list, word};
use crate::{Recording, messages};

/// The model's notes to itself.
const UNSEEN: &[&str] = &["thoughts", "reasoning_recap", "model_editable_context"];

pub(super) fn read(entry: &Value) -> Result<Recording, String> {
    let mut messages = Vec::new();
    for node in branch(entry)? {
        messages.extend(field(node, &["message"]).map(message).transpose()?.flatten());
    }
    let kept = ["title", "create_time", "update_time", "default_model_slug", "gizmo_id"];
    Ok(Recording {
        id: word(entry, &["conversation_id", "id"]),
        messages,
        metadata: details::only(entry, &kept),
        ..Recording::default()
    })
}

/// The nodes that the user last had on screen.
fn branch(entry: &Value) -> Result<Vec<&Value>, String> {
    let nodes = field(entry, &["mapping"]).and_then(Value::as_object);
    let nodes = nodes.ok_or("there is no \"mapping\" of messages")?;
    let named = |object, name| nodes.get(&word(object, &[name])?);
    let time =
        |node: &Value| details::number(at(node, &["message"]), &["create_time"]).unwrap_or(0.0);
    let leaves = nodes.values().filter(|node| list(node, &["children"]).is_empty());
    let last =
        named(entry, "current_node").or_else(|| leaves.max_by(|a, b| time(a).total_cmp(&time(b))));
    let upwards = std::iter::successors(last, |&node| named(node, "parent"));
    let mut branch: Vec<_> = upwards.take(nodes.len() + 1).collect();
    if branch.len() > nodes.len() {
        return Err("its messages' parents form a loop".to_owned());
    }
    branch.reverse();
    Ok(branch)
}

fn message(message: &Value) -> Result<Option<Message>, String> {
    let author = field(message, &["author"]).and_then(|author| word(author, &["role"]));
    let role = messages::role(&author.ok_or("a message has no author")?)?;
    let content = at(message, &["content"]);
    let kind = word(content, &["content_type"]).unwrap_or_default();
    let is_hidden = at(message, &["metadata", "is_visually_hidden_from_conversation"]) == true;
    let text = match list(content, &["parts"]) {
        [] => word(content, &["text", "result", "user_instructions"]).unwrap_or_default(),
        parts => parts.iter().map(messages::text_of).collect::<Vec<_>>().join("\n"),
    };
    let tool = word(message, &["recipient"]).filter(|it| it != "all" && role == Role::Assistant);
    Ok(match tool {
        Some(name) => {
            let id = word(message, &["id"]).unwrap_or_default();
            let call = ToolCall { id, name, arguments: decoded(&text.into()) };
            Some(Message { tool_calls: vec![call], ..Message::assistant("") })
        }
        None if text.trim().is_empty() || UNSEEN.contains(&kind.as_str()) => None,
        // Custom instructions are filed as the user's, who did not type them here.
        None if is_hidden && role == Role::User || kind == "user_editable_context" => {
            Some(Message::system(text))
        }
        None if is_hidden && role == Role::Assistant => None,
        None => Some(Message::new(role, text)),
    })
}
