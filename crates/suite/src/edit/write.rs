//! Writes new values as YAML. Lines end in `\n`, and the last one is left open.

use serde_json::Value;

const INDENT: usize = 2;

#[derive(Clone, Copy)]
pub struct Writer {
    /// Whether a text of several lines may be written after `|`.
    pub block_texts: bool,
}

pub fn new_line(indent: usize) -> String {
    format!("\n{:indent$}", "")
}

impl Writer {
    /// `key: value`, for a key in the column `indent`.
    pub fn entry(self, key: &str, value: &Value, indent: usize) -> String {
        format!("{}:{}", scalar(key, Place::Key), self.after_colon(value, indent))
    }

    /// `- value`, for a dash in the column `indent`.
    pub fn item(self, value: &Value, indent: usize) -> String {
        format!("-{}", self.after_dash(value, indent))
    }

    pub fn after_colon(self, value: &Value, indent: usize) -> String {
        match self.block(value, indent + INDENT).filter(|_| !is_figures(value)) {
            Some(block) => new_line(indent + INDENT) + &block,
            None => self.leaf(value, indent),
        }
    }

    pub fn after_dash(self, value: &Value, indent: usize) -> String {
        match self.block(value, indent + INDENT) {
            Some(block) => format!(" {block}"),
            None => self.leaf(value, indent),
        }
    }

    /// A list or map that holds something, with its first line not indented.
    pub fn block(self, value: &Value, indent: usize) -> Option<String> {
        let lines: Vec<_> = match value {
            Value::Array(items) => items.iter().map(|item| self.item(item, indent)).collect(),
            Value::Object(map) => map.iter().map(|(k, v)| self.entry(k, v, indent)).collect(),
            _ => return None,
        };
        (!lines.is_empty()).then(|| lines.join(&new_line(indent)))
    }

    fn leaf(self, value: &Value, indent: usize) -> String {
        match value {
            Value::Null => String::new(),
            Value::String(text) if self.block_texts && suits_block(text) => {
                let mut block = if text.ends_with('\n') { " |" } else { " |-" }.to_owned();
                for line in text.lines() {
                    block += &new_line(if line.is_empty() { 0 } else { indent + INDENT });
                    block += line;
                }
                block
            }
            Value::String(text) => format!(" {}", scalar(text, Place::Block)),
            _ => format!(" {}", flow(value)),
        }
    }
}

/// A list of several numbers, which reads best on one line. A document holds them as text.
fn is_figures(value: &Value) -> bool {
    let is_figure = |item: &Value| item.as_str().is_some_and(|text| text.parse::<f64>().is_ok());
    value.as_array().is_some_and(|items| items.len() > 2 && items.iter().all(is_figure))
}

/// A value on one line, for use between brackets.
pub fn flow(value: &Value) -> String {
    match value {
        // Nothing at all cannot stand between commas, and a plain null is a text to us.
        Value::Null => "!!null ".to_owned(),
        Value::String(text) => scalar(text, Place::Flow),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::Object(map) if !map.is_empty() => {
            let entries: Vec<_> = map.iter().map(|(key, value)| flow_entry(key, value)).collect();
            format!("{{ {} }}", entries.join(", "))
        }
        _ => value.to_string(),
    }
}

pub fn flow_entry(key: &str, value: &Value) -> String {
    format!("{}: {}", scalar(key, Place::Key), flow(value))
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Block,
    Flow,
    Key,
}

fn scalar(text: &str, place: Place) -> String {
    if suits_plain(text, place) {
        return text.to_owned();
    }
    // Single quotes leave backslashes alone, which keeps patterns readable.
    if text.contains(['\\', '"']) && !text.contains(needs_escape) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted += "\\n",
            '\t' => quoted += "\\t",
            _ if needs_escape(c) => quoted += &format!("\\u{:04x}", u32::from(c)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

fn suits_plain(text: &str, place: Place) -> bool {
    let negative = text.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_numeric));
    let is_indicator = |c| "-?:,[]{}#&*!|>'\"%@`".contains(c);
    let misread = text.is_empty()
        || text.trim() != text
        || (text.starts_with(is_indicator) && !negative)
        || text.starts_with("...")
        || text.ends_with(':')
        || text.contains(": ")
        || text.contains(" #")
        || text.contains(needs_escape)
        || ["~", "null", "<<"].iter().any(|word| word.eq_ignore_ascii_case(text))
        || (place != Place::Block
            && (text.contains([',', '[', ']', '{', '}']) || text.ends_with(" -")));
    !misread
}

/// White space at either end of a block would need indicators that few people can read.
fn suits_block(text: &str) -> bool {
    let last_line = text.strip_suffix('\n').unwrap_or(text).rsplit('\n').next().unwrap_or_default();
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !last_line.trim().is_empty()
        && !text.contains(|c| needs_escape(c) && c != '\n' && c != '\t')
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
