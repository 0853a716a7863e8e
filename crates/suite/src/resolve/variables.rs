//! Variables, and the other data in a suite, which is read by the same rule.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::reader::{Field, Fields, Reader};
use crate::diagnostic::{Locator, Severity};
use crate::keys::Shape;
use crate::limits::BYTES_PER_VALUE;
use crate::yaml::{self, Content};

pub type Variables = BTreeMap<String, Value>;

/// Reads the `variables` of a suite or a case.
pub fn read(reader: &mut Reader, owner: &Fields) -> Variables {
    owner.filled("variables").map(|field| entries(reader, field)).unwrap_or_default()
}

/// Reads a map of data that may be left out.
pub fn map(reader: &mut Reader, owner: &Fields, key: &str) -> Map<String, Value> {
    owner.filled(key).map(|field| entries(reader, field)).unwrap_or_default()
}

/// Roughly the memory that variables take.
pub fn size<'a>(variables: impl IntoIterator<Item = (&'a String, &'a Value)>) -> usize {
    variables.into_iter().map(|(name, value)| name.len() + value_size(value)).sum()
}

fn value_size(value: &Value) -> usize {
    let held = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(value_size).sum(),
        Value::Object(map) => size(map),
        _ => 0,
    };
    BYTES_PER_VALUE + held
}

pub fn entries<T: FromIterator<(String, Value)>>(reader: &mut Reader, field: &Field) -> T {
    let fields = reader.fields(field, Shape::Data, "{ name: value }").unwrap_or_default();
    fields.iter().map(|(name, field)| (name.to_owned(), value(reader, field))).collect()
}

pub fn value(reader: &mut Reader, field: &Field) -> Value {
    match field.node.content() {
        Content::Empty => Value::Null,
        Content::Scalar { text, plain: false } => text.as_str().into(),
        Content::Scalar { text, plain: true } if text == "null" => Value::Null,
        Content::Scalar { text, plain: true } => {
            if text != "false" && text.eq_ignore_ascii_case("false") {
                let cure = "write false in small letters, or put it in quotes";
                reader.warn(field, format!("{text} is a text, which counts as true; {cure}"));
            }
            typed(text).unwrap_or_else(|| text.as_str().into())
        }
        Content::List(_) => field.items().iter().map(|item| value(reader, item)).collect(),
        Content::Map(_) => Value::Object(entries(reader, field)),
    }
}

/// A text that is all data, or else its first mistake and the line of that.
pub fn of_yaml(text: &str) -> Result<Value, (u32, String)> {
    let root = yaml::parse(text)
        .map_err(|error| (Locator::new(text).locate(error.offset).0, error.message))?;
    let mut reader = Reader::default();
    let data = value(&mut reader, &Field { node: &root, path: Vec::new() });
    let mistake = reader.finish(text).into_iter().find(|it| it.severity == Severity::Error);
    mistake.map_or(Ok(data), |mistake| Err((mistake.line, mistake.message)))
}

/// The boolean or number that a template would print as exactly this text.
pub fn typed(text: &str) -> Option<Value> {
    if let Ok(flag) = text.parse::<bool>() {
        return Some(flag.into());
    }
    if let Ok(whole) = text.parse::<i64>() {
        return (whole.to_string() == text).then(|| whole.into());
    }
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    (minijinja::Value::from(number).to_string() == text).then(|| number.into())
}
