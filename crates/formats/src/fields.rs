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

/// The value that these fields lead to, one inside the other, or else null.
pub(crate) fn at<'a>(object: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().try_fold(object, |object, name| field(object, &[name])).unwrap_or(&Value::Null)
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

/// Such a field where it is optional, so that a list or an object there is as good as none.
pub(crate) fn word(object: &Value, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| text_field(object, &[name]).ok().flatten())
}

/// The items of a field that holds a list, and otherwise none.
pub(crate) fn list<'a>(object: &'a Value, names: &[&str]) -> &'a [Value] {
    field(object, names).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// A value out of the texts in which tools encode JSON, some of them twice over.
pub(crate) fn decoded(value: &Value) -> Value {
    let encoded = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[', '"']));
    match encoded.and_then(|text| serde_json::from_str(text).ok()) {
        Some(inner @ Value::String(_)) => decoded(&inner),
        Some(inner) => inner,
        None => value.clone(),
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
    // Nearly all names are told apart by their first letters, and readers ask millions of times.
    let initial = |name: &str| name.bytes().next().filter(u8::is_ascii_alphanumeric);
    match (initial(one), initial(other)) {
        (Some(one), Some(other)) if !one.eq_ignore_ascii_case(&other) => false,
        _ => one == other || letters(one).eq(letters(other)),
    }
}

/// Whether a field or column of this name may hold a key, as those of logged requests do.
pub(crate) fn is_secret(name: &str) -> bool {
    const ENDINGS: [&str; 7] =
        ["headers", "apikey", "authorization", "accesstoken", "authtoken", "secretkey", "secret"];
    let name = String::from_iter(letters(name));
    // "Prior authorization" is an insurer's, and no header.
    ENDINGS.iter().any(|it| if *it == "authorization" { name == *it } else { name.ends_with(it) })
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}
