//! A span's attributes by their dotted names, however an exporter wrote them.

use std::collections::BTreeMap;

use rehearsal_core::as_text;
use serde_json::{Map, Value};

use crate::fields::{field, list};

/// Deeper than any convention's names go.
const MAX_SEGMENTS: usize = 12;

#[derive(Default)]
pub(super) struct Attributes(BTreeMap<String, Value>);

impl Attributes {
    /// Those of a span or an event.
    pub fn of(owner: &Value) -> Self {
        let mut attributes = Self::default();
        match field(owner, &["attributes", "tags"]) {
            Some(Value::Array(pairs)) => {
                for (key, value) in pairs.iter().filter_map(pair) {
                    attributes.0.insert(key, value);
                }
            }
            Some(Value::Object(members)) => {
                members.iter().for_each(|(key, value)| attributes.flatten(key.clone(), value));
            }
            _ => {}
        }
        // Phoenix's data frames have a column for each.
        for (key, value) in owner.as_object().into_iter().flatten() {
            if let Some(key) = key.strip_prefix("attributes.") {
                attributes.flatten(key.to_owned(), value);
            }
        }
        attributes
    }

    fn flatten(&mut self, key: String, value: &Value) {
        match value {
            Value::Null => {}
            // Long names would be copied for each of their members.
            Value::Object(members) if key.len() < 200 => {
                members.iter().for_each(|(name, it)| self.flatten(format!("{key}.{name}"), it));
            }
            Value::Array(items) if key.starts_with("llm.") && key.len() < 200 => {
                items.iter().zip(0..).for_each(|(it, n)| self.flatten(format!("{key}.{n}"), it));
            }
            _ => _ = self.0.insert(key, value.clone()),
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn get(&self, names: &[&str]) -> Option<&Value> {
        names.iter().find_map(|name| self.0.get(*name).filter(|it| !it.is_null() && *it != ""))
    }

    pub fn word(&self, names: &[&str]) -> Option<String> {
        self.get(names).map(as_text)
    }

    /// The list that is spread over `NAME.0.…`, `NAME.1.…` and so on.
    pub fn indexed(&self, name: &str) -> Option<Value> {
        let prefix = format!("{name}.");
        let mut tree = Value::Null;
        for (key, value) in self.0.range(prefix.clone()..) {
            let Some(path) = key.strip_prefix(&prefix) else { break };
            if !path.starts_with(|first: char| first.is_ascii_digit()) {
                continue;
            }
            let leaf = path.splitn(MAX_SEGMENTS, '.').fold(&mut tree, |node, segment| {
                if !node.is_object() {
                    *node = Map::new().into();
                }
                &mut node[segment]
            });
            *leaf = value.clone();
        }
        Some(with_lists(tree)).filter(Value::is_array)
    }

    pub fn into_object(self) -> Value {
        self.0.into_iter().collect::<Map<_, _>>().into()
    }
}

/// Turns the objects whose keys are all numbers into lists.
fn with_lists(tree: Value) -> Value {
    let Value::Object(members) = tree else { return tree };
    let is_list = !members.is_empty() && members.keys().all(|key| key.parse::<u64>().is_ok());
    let mut members: Vec<_> = members.into_iter().map(|(key, it)| (key, with_lists(it))).collect();
    if !is_list {
        return members.into_iter().collect::<Map<_, _>>().into();
    }
    members.sort_by_key(|(key, _)| key.parse::<u64>().ok());
    members.into_iter().map(|(_, item)| item).collect()
}

fn pair(pair: &Value) -> Option<(String, Value)> {
    Some((field(pair, &["key"])?.as_str()?.to_owned(), untyped(field(pair, &["value"])?)))
}

/// OTLP wraps every value in an object that names its type.
fn untyped(value: &Value) -> Value {
    if let Some(array) = field(value, &["array_value"]) {
        list(array, &["values"]).iter().map(untyped).collect()
    } else if let Some(object) = field(value, &["kvlist_value"]) {
        list(object, &["values"]).iter().filter_map(pair).collect::<Map<_, _>>().into()
    } else {
        let plain = ["string_value", "int_value", "double_value", "bool_value"];
        field(value, &plain).unwrap_or(value).clone()
    }
}
