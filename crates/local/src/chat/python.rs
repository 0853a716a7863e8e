//! Values as Python prints them, which is how models saw them in training.

use serde_json::Value;

use super::hidden;

pub struct Layout<'a> {
    pub comma: &'a str,
    pub colon: &'a str,
    pub indent: Option<usize>,
}

const ONE_LINE: Layout<'static> = Layout { comma: ", ", colon: ": ", indent: None };

/// As `json.dumps` with `ensure_ascii=False`.
pub fn dumps(value: &Value) -> String {
    ONE_LINE.dumps(value)
}

/// As `repr`.
pub fn repr(value: &Value) -> String {
    ONE_LINE.print(value, 0, &|scalar| match scalar {
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        Value::String(text) => quoted(text),
        number => number.to_string(),
    })
}

/// JSON as `ensure_ascii=True` leaves it.
pub fn ascii_json(json: &str) -> String {
    let characters = json.chars().map(|character| match character {
        ..='~' | hidden::OPEN | hidden::CLOSE => character.to_string(),
        _ => character.encode_utf16(&mut [0; 2]).iter().map(|it| format!("\\u{it:04x}")).collect(),
    });
    characters.collect()
}

impl Layout<'_> {
    pub fn dumps(&self, value: &Value) -> String {
        self.print(value, 0, &Value::to_string)
    }

    fn print(&self, value: &Value, depth: usize, scalar: &dyn Fn(&Value) -> String) -> String {
        let inner = |value| self.print(value, depth + 1, scalar);
        let (open, parts, close) = match value {
            Value::Array(items) => ('[', Vec::from_iter(items.iter().map(inner)), ']'),
            Value::Object(fields) => {
                let fields = fields.iter().map(|(key, value)| {
                    format!("{}{}{}", scalar(&key.as_str().into()), self.colon, inner(value))
                });
                ('{', fields.collect(), '}')
            }
            other => return scalar(other),
        };
        let line = |depth: usize| match self.indent {
            Some(width) if !parts.is_empty() => format!("\n{}", " ".repeat(width * depth)),
            _ => String::new(),
        };
        let joined = parts.join(&format!("{}{}", self.comma, line(depth + 1)));
        format!("{open}{}{joined}{}{close}", line(depth + 1), line(depth))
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
