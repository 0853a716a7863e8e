//! What formats say beside their messages: metadata and verdicts.

use rehearsal_core::Outcome;
use serde_json::{Map, Value};

use crate::OutsideVerdict;
use crate::fields::{at, decoded, field, is_same_name, is_secret};

/// Logged requests repeat the same definitions of tools in every entry.
const LEFT_OUT: &[&str] = &["tools", "functions"];

/// An entry's own metadata, and its fields but for those that were read already.
pub(super) fn all_but(entry: &Value, used: &[&[&str]]) -> Map<String, Value> {
    let mut metadata = own(entry);
    for (key, value) in entry.as_object().into_iter().flatten() {
        let mut names = used.iter().copied().flatten().chain(&["metadata"]);
        if !names.any(|name| is_same_name(key, name)) {
            keep(&mut metadata, key, value);
        }
    }
    metadata
}

/// An entry's own metadata, and these of its fields.
pub(super) fn only(entry: &Value, names: &[&str]) -> Map<String, Value> {
    let mut metadata = own(entry);
    for name in names {
        keep(&mut metadata, name, at(entry, &[name]));
    }
    metadata
}

fn own(entry: &Value) -> Map<String, Value> {
    let mut metadata = Map::new();
    match field(entry, &["metadata"]).map(decoded).unwrap_or_default() {
        Value::Object(own) => own.iter().for_each(|(key, value)| keep(&mut metadata, key, value)),
        other => keep(&mut metadata, "metadata", &other),
    }
    metadata
}

/// Adds a value that says something.
pub(super) fn keep(metadata: &mut Map<String, Value>, key: &str, value: &Value) {
    let is_empty = match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    };
    if !is_empty && !is_secret(key) && !LEFT_OUT.iter().any(|name| is_same_name(key, name)) {
        metadata.insert(key.to_owned(), without_secrets(value));
    }
}

fn without_secrets(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_secrets).collect(),
        Value::Object(members) => {
            let open = members.iter().filter(|(key, _)| !is_secret(key));
            open.map(|(key, value)| (key.clone(), without_secrets(value))).collect()
        }
        plain => plain.clone(),
    }
}

pub(super) fn number(object: &Value, names: &[&str]) -> Option<f64> {
    let number = match field(object, names)? {
        Value::Bool(flag) => Some(f64::from(*flag)),
        Value::String(text) => text.trim().parse().ok(),
        other => other.as_f64(),
    };
    number.filter(|number| number.is_finite())
}

/// A trial's number, counting from 1, out of a field that counts from `first`.
pub(super) fn trial(entry: &Value, name: &str, first: u32) -> Option<u32> {
    let counted = number(entry, &[name]).filter(|number| *number >= f64::from(first))?;
    Some((counted as u32 - first).saturating_add(1))
}

pub(super) fn verdict(source: &str, check: impl Into<String>) -> OutsideVerdict {
    OutsideVerdict { source: source.to_owned(), check: check.into(), ..OutsideVerdict::default() }
}

/// The tool could not run or grade the conversation.
pub(super) fn failure(source: &str, reason: String) -> OutsideVerdict {
    OutsideVerdict { outcome: Some(Outcome::Error), reason, ..verdict(source, "result") }
}

/// The outcome of a label that leaves no doubt. `true` does: it may answer "is it toxic?".
pub(super) fn outcome_of_label(label: &str) -> Option<Outcome> {
    match label.to_lowercase().as_str() {
        "pass" | "passed" | "correct" => Some(Outcome::Pass),
        "fail" | "failed" | "incorrect" => Some(Outcome::Fail),
        _ => None,
    }
}

/// Makes the verdicts add up to the tool's own result. Where weights, a threshold or a reviewer
/// made it another, that decides, and the single checks stay as scores.
pub(super) fn settle(verdicts: &mut Vec<OutsideVerdict>, result: OutsideVerdict) {
    let sum = Outcome::combine(verdicts.iter().filter_map(|verdict| verdict.outcome));
    if result.outcome.is_some() && sum != result.outcome {
        verdicts.iter_mut().for_each(|verdict| verdict.outcome = None);
        verdicts.push(result);
    }
}
