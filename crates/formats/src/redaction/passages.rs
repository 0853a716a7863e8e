//! Breaks a batch into texts, each with what introduces it, and puts their replacements back.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::{Part, Redactable, pattern};

/// Of a key, only its end says what its value is.
const LONGEST_LEAD: usize = 40;

static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)\b(?:(account)|phone|telephone|mobile|cell|contact) (?:number|no\b|id\b|#)")
});

#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub text: &'a str,
    /// Words to read as if they stood before it: its field's name, or what was just asked for.
    pub lead: &'a str,
    pub is_key: bool,
}

type Edit<'a> = &'a mut dyn FnMut(Passage<'_>) -> Option<String>;

/// Gives `edit` each passage, and replaces those for which it returns a text.
pub fn rewrite<T: Redactable + ?Sized>(batch: &mut T, edit: Edit<'_>) {
    let mut asked = "";
    batch.parts(&mut |part| match part {
        Part::Text(text) => {
            let lead = std::mem::replace(&mut asked, asked_for(text));
            rewrite_text(text, lead, ["", ""], edit);
        }
        Part::Json(value) => _ = rewrite_value(value, ["", ""], edit),
        Part::Fields(fields) => _ = rewrite_fields(fields, "", edit),
    });
}

/// The answer to "What is your account number?" is often the number alone.
fn asked_for(text: &str) -> &'static str {
    match REQUEST.captures(text) {
        Some(request) if request.get(1).is_some() => "account number: ",
        Some(_) => "phone number: ",
        None => "",
    }
}

/// `keys` are the last two on the way to the text. Each of these functions says whether it
/// changed anything.
fn rewrite_text(text: &mut String, lead: &str, keys: [&str; 2], edit: Edit<'_>) -> bool {
    let replacement = match json_in(text) {
        Some(mut value) => rewrite_value(&mut value, keys, edit).then(|| value.to_string()),
        None => edit(Passage { text, lead, is_key: false }),
    };
    replacement.map(|replacement| *text = replacement).is_some()
}

/// A tool's result is often JSON, which must stay valid and whose escapes could hide a detail.
fn json_in(text: &str) -> Option<Value> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let value: Value = serde_json::from_str(text).ok()?;
    // Parsing drops the first value of a key that is repeated, which would then go unseen.
    let colons = |text: &str| text.matches(':').count();
    (colons(&value.to_string()) >= colons(text)).then_some(value)
}

fn rewrite_value(value: &mut Value, keys: [&str; 2], edit: Edit<'_>) -> bool {
    let lead = || format!("{} {}: ", keys[0], keys[1]);
    match value {
        Value::String(text) => rewrite_text(text, &lead(), keys, edit),
        Value::Number(number) => {
            let replacement =
                edit(Passage { text: &number.to_string(), lead: &lead(), is_key: false });
            replacement.map(|replacement| *value = replacement.into()).is_some()
        }
        Value::Array(items) => {
            let changed = items.iter_mut().map(|item| rewrite_value(item, keys, edit));
            changed.filter(|&changed| changed).count() > 0
        }
        Value::Object(fields) => rewrite_fields(fields, keys[1], edit),
        Value::Null | Value::Bool(_) => false,
    }
}

fn rewrite_fields(fields: &mut Map<String, Value>, parent: &str, edit: Edit<'_>) -> bool {
    let mut changed = false;
    for (key, mut value) in std::mem::take(fields) {
        let replacement = edit(Passage { text: &key, lead: "id: ", is_key: true });
        changed |= replacement.is_some();
        changed |= rewrite_value(&mut value, [parent, &words_of(&key)], edit);
        let mut key = replacement.unwrap_or(key);
        // Two spellings of one address share a placeholder, and neither's value may be lost.
        while fields.contains_key(&key) {
            key = format!("{key} ({})", fields.len() + 1);
        }
        fields.insert(key, value);
    }
    changed
}

/// `accountNumber` and `ACCOUNT_NUMBER` become `account number`.
fn words_of(key: &str) -> String {
    let start = key.char_indices().rev().nth(LONGEST_LEAD).map_or(0, |(at, _)| at);
    let (mut words, mut previous) = (String::new(), ' ');
    for letter in key[start..].chars() {
        if previous.is_lowercase() && letter.is_uppercase() {
            words.push(' ');
        }
        words.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    words
}
