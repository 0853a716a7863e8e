//! What the templates of a target and those of a mock tool have in common.

use serde_json::Value;

/// The inside of a text that is one `{{ expression }}` and no more, whose value keeps its type.
pub fn sole_expression(text: &str) -> Option<&str> {
    let inside = text.strip_prefix("{{")?.strip_suffix("}}")?;
    let trims_space = inside.starts_with(['-', '+']) || inside.ends_with(['-', '+']);
    (!inside.contains("{{") && !inside.contains("}}") && !trims_space).then_some(inside)
}

/// A text as it is, nothing for null, and anything else as JSON.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        _ => value.to_string(),
    }
}
