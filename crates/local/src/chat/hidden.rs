//! The parts of users' text that a template must not see, because they could be taken for markers.
//! Each passes through it as a number between two Unicode noncharacters.

use serde_json::Value;

use super::Vocabulary;

pub const OPEN: char = '\u{fdd0}';
pub const CLOSE: char = '\u{fdd1}';

pub struct Hidden<'a> {
    vocabulary: &'a Vocabulary,
    parts: Vec<String>,
}

impl<'a> Hidden<'a> {
    pub fn new(vocabulary: &'a Vocabulary) -> Self {
        Self { vocabulary, parts: Vec::new() }
    }

    pub fn hide(&mut self, mut text: &str) -> String {
        let mut shown = String::with_capacity(text.len());
        while let Some(first) = text.chars().next() {
            let own = (first == OPEN).then_some(first.len_utf8());
            let risky = own.or_else(|| self.vocabulary.risky_start(text));
            let part;
            (part, text) = text.split_at(risky.unwrap_or(first.len_utf8()));
            if risky.is_some() {
                shown += &format!("{OPEN}{}{CLOSE}", self.parts.len());
                self.parts.push(part.to_owned());
            } else {
                shown += part;
            }
        }
        shown
    }

    /// Hides every text in a value, keys included.
    pub fn hide_within(&mut self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.hide(text).into(),
            Value::Array(items) => items.iter().map(|item| self.hide_within(item)).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, value)| (self.hide(key), self.hide_within(value)))
                .collect(),
            other => other.clone(),
        }
    }

    pub fn restore(&self, text: &str) -> String {
        let mut parts = text.split(OPEN);
        let mut restored = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let known = part.split_once(CLOSE).and_then(|(number, rest)| {
                Some([self.parts.get(number.parse::<usize>().ok()?)?.as_str(), rest])
            });
            restored.extend(known.unwrap_or([part, ""]));
        }
        restored
    }
}
