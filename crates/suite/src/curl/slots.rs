//! While a command is taken apart, the places that a template will fill are marked with characters
//! that Unicode keeps for a program's own use. At the end, all other text is made literal.

use serde_json::Value;

const OPEN: char = '\u{fdd0}';
const CLOSE: char = '\u{fdd1}';

pub fn slot(expression: &str) -> String {
    format!("{OPEN}{expression}{CLOSE}")
}

pub fn variable(name: &str) -> String {
    slot(&format!("env.{name}"))
}

pub fn has_slot(text: &str) -> bool {
    text.contains(OPEN)
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The names of the environment's variables that a text refers to.
pub fn variables(text: &str) -> impl Iterator<Item = &str> {
    text.split(OPEN).skip(1).filter_map(|rest| expression(rest)?.strip_prefix("env."))
}

/// Percent-encodes the text around the slots.
pub fn url_encoded(text: &str) -> String {
    let encoded: String = url::form_urlencoded::byte_serialize(text.as_bytes()).collect();
    encoded.replace("%EF%B7%90", &OPEN.to_string()).replace("%EF%B7%91", &CLOSE.to_string())
}

/// Turns each text in a value into a template.
pub fn into_templates(value: &mut Value) {
    match value {
        Value::String(text) => *text = template(text),
        Value::Array(items) => items.iter_mut().for_each(into_templates),
        Value::Object(map) => map.values_mut().for_each(into_templates),
        _ => {}
    }
}

fn template(mut rest: &str) -> String {
    let mut template = String::new();
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        if let Some(expression) = Some(rest).filter(|_| c == OPEN).and_then(expression) {
            template.push_str(&format!("{{{{ {expression} }}}}"));
            rest = &rest[expression.len() + CLOSE.len_utf8()..];
        } else if c == '{' && rest.starts_with(['{', '%', '#', OPEN]) {
            template.push_str("{{ '{' }}");
        } else {
            template.push(c);
        }
    }
    template
}

/// What the slot that has just opened holds.
fn expression(rest: &str) -> Option<&str> {
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.')?;
    let inside = &rest[..end];
    let is_known = matches!(inside, "message" | "messages")
        || inside.strip_prefix("env.").is_some_and(is_name);
    (is_known && rest[end..].starts_with(CLOSE)).then_some(inside)
}
