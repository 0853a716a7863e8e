//! Shows a model its tools, its earlier calls and their results.

use rehearsal_core::{Message, Role, ToolDescription};
use serde_json::{Value, json};

use super::hidden::Hidden;
use super::python::dumps;

pub const CALL: &str = "<tool_call>";
pub const END_CALL: &str = "</tool_call>";
pub const RESULT: &str = "<tool_response>";
const END_RESULT: &str = "</tool_response>";

/// A message as a template sees it.
pub type Turn = (Role, String);

/// Writes calls and results into the text of ordinary turns, since many templates drop them.
pub fn turns(messages: &[Message], hidden: &mut Hidden<'_>) -> Vec<Turn> {
    let mut turns = Vec::new();
    for group in messages.chunk_by(|a, b| a.role == Role::Tool && b.role == Role::Tool) {
        let mut lines = Vec::new();
        for message in group {
            let content = hidden.hide(&message.content);
            if message.role == Role::Tool {
                lines.push(format!("{RESULT}\n{content}\n{END_RESULT}"));
            } else if !content.is_empty() {
                lines.push(content);
            }
            for call in &message.tool_calls {
                let call = dumps(&json!({ "name": call.name, "arguments": call.arguments }));
                lines.push(format!("{CALL}\n{}\n{END_CALL}", hidden.hide(&call)));
            }
        }
        let role = if group[0].role == Role::Tool { Role::User } else { group[0].role };
        turns.push((role, lines.join("\n")));
    }
    turns
}

/// A tool in the shape that transformers hands to templates.
pub fn signature(tool: &ToolDescription) -> Value {
    let ToolDescription { name, description, parameters } = tool;
    let function = json!({ "name": name, "description": description, "parameters": parameters });
    json!({ "type": "function", "function": function })
}

/// Adds the tools to the system prompt, for a template that does not.
pub fn describe(signatures: &[Value], turns: &mut Vec<Turn>) {
    let listed = Vec::from_iter(signatures.iter().map(dumps)).join("\n");
    let text = format!(
        "You can call these functions to help the user:\n<tools>\n{listed}\n</tools>\n\n\
         To call one, write its name and arguments as JSON between these tags:\n\
         {CALL}\n{{\"name\": <function-name>, \"arguments\": <args-json-object>}}\n{END_CALL}"
    );
    match turns.first_mut() {
        Some((Role::System, system)) => *system += &format!("\n\n{text}"),
        _ => turns.insert(0, (Role::System, text)),
    }
}
