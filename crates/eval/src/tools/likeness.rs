//! Whether arguments or a state hold the values that a suite names.
//!
//! A model may write `"3"` for 3 or `paris` for Paris and mean the same, so spelling is forgiven.

use serde_json::{Map, Number, Value};

/// Whether `actual` has each of the `wanted` values. A missing one counts as null.
pub(crate) fn has_all(wanted: &Map<String, Value>, actual: &Map<String, Value>) -> bool {
    wanted.iter().all(|(name, value)| fits(value, actual.get(name).unwrap_or(&Value::Null)))
}

fn fits(wanted: &Value, actual: &Value) -> bool {
    use Value::{Array, Bool, Object, String as Text};
    match (wanted, actual) {
        (Object(wanted), Object(actual)) => has_all(wanted, actual),
        (Array(wanted), Array(actual)) => {
            wanted.len() == actual.len() && wanted.iter().zip(actual).all(|(a, b)| fits(a, b))
        }
        // Two texts are never read as numbers: 00420 and 420 are different codes.
        (Text(a), Text(b)) => a.trim().to_uppercase() == b.trim().to_uppercase(),
        (Value::Number(a), Value::Number(b)) => same_number(a, b),
        (Value::Number(number), Text(text)) | (Text(text), Value::Number(number)) => {
            text.trim().parse().is_ok_and(|other| same_number(number, &other))
        }
        (Bool(truth), Text(text)) | (Text(text), Bool(truth)) => {
            text.trim().eq_ignore_ascii_case(&truth.to_string())
        }
        _ => wanted == actual,
    }
}

/// Whole numbers are compared exactly, since long identifiers differ beyond a float's precision.
fn same_number(a: &Number, b: &Number) -> bool {
    match (a.as_i128(), b.as_i128()) {
        (Some(a), Some(b)) => a == b,
        _ => a.as_f64() == b.as_f64(),
    }
}
