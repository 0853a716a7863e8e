//! The fields of a JSON object, however their names are spelt.

use rehearsal_core::preview;
use serde_json::Value;

/// The first of these fields that is there and not null. `Expected Outcome` is `expected_outcome`.
pub(crate) fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    let object = object.as_object()?;
    names.iter().find_map(|name| {
        let is_it = |(key, value): &(&String, &Value)| !value.is_null() && is_same_name(key, name);
        object.iter().find(is_it).map(|(_, value)| value)
    })
}

/// A field that holds a word, a number or a text. A blank one is as good as none.
pub(crate) fn text_field(object: &Value, names: &[&str]) -> Result<Option<String>, String> {
    match field(object, names) {
        None => Ok(None),
        Some(Value::String(text)) => Ok(Some(text.trim().to_owned()).filter(|it| !it.is_empty())),
        Some(Value::Array(_) | Value::Object(_)) => {
            Err(format!("\"{}\" must be one text", names[0]))
        }
        Some(plain) => Ok(Some(plain.to_string())),
    }
}

/// A label in any of its usual spellings.
pub fn pass_or_fail(word: &str) -> Result<bool, String> {
    match word.to_lowercase().as_str() {
        "pass" | "passed" | "yes" | "true" | "1" | "1.0" => Ok(true),
        "fail" | "failed" | "no" | "false" | "0" | "0.0" => Ok(false),
        _ => Err(format!(
            "no label \"{}\"; use pass or fail, yes or no, true or false, 1 or 0",
            preview(word)
        )),
    }
}

pub(crate) fn is_same_name(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other))
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}
