//! Values as Python prints them, which is how models saw them in training.

use serde_json::Value;

use super::hidden;

/// As `json.dumps` with `ensure_ascii=False`.
pub fn dumps(value: &Value) -> String {
    print(value, &Value::to_string)
}

/// As `repr`.
pub fn repr(value: &Value) -> String {
    print(value, &|scalar| match scalar {
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        Value::String(text) => quoted(text),
        number => number.to_string(),
    })
}

fn print(value: &Value, scalar: &dyn Fn(&Value) -> String) -> String {
    match value {
        Value::Array(items) => {
            let items = items.iter().map(|item| print(item, scalar));
            format!("[{}]", Vec::from_iter(items).join(", "))
        }
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| {
                format!("{}: {}", scalar(&key.as_str().into()), print(value, scalar))
            });
            format!("{{{}}}", Vec::from_iter(fields).join(", "))
        }
        other => scalar(other),
    }
}

fn quoted(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let characters = text.chars().map(|character| match (character, u32::from(character)) {
        ('\\' | '\n' | '\r' | '\t', _) => character.escape_default().to_string(),
        _ if character == quote => format!("\\{quote}"),
        _ if is_printable(character) => character.to_string(),
        (_, code @ ..=0xff) => format!("\\x{code:02x}"),
        (_, code @ ..=0xffff) => format!("\\u{code:04x}"),
        (_, code) => format!("\\U{code:08x}"),
    });
    format!("{quote}{}{quote}", String::from_iter(characters))
}

/// After a string's first character, Rust escapes the same classes of Unicode as Python does.
fn is_printable(character: char) -> bool {
    ['\'', '"', hidden::OPEN, hidden::CLOSE].contains(&character)
        || format!(" {character}").escape_debug().count() == 2
}
