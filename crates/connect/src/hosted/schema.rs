//! Fits a reply's JSON schema to what a provider can enforce. Callers validate against the whole.

use serde_json::{Map, Value, json};

use super::wire::items_of;

const MOST_ENUMERATED: i64 = 101;

const BOUNDS: [&str; 10] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
];

/// A schema as both of OpenAI's formats name it.
pub(super) fn named(schema: &Value) -> Value {
    json!({ "name": "reply", "schema": schema, "strict": is_strict(schema) })
}

/// Strict mode refuses a schema unless each object requires all its properties and allows no more.
fn is_strict(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().all(is_strict),
        Value::Object(fields) => {
            let required = items_of(&schema["required"]);
            let closed = schema["properties"].as_object().is_none_or(|properties| {
                schema["additionalProperties"] == false
                    && properties.keys().all(|name| required.iter().any(|known| known == name))
            });
            closed && fields.values().all(is_strict)
        }
        _ => true,
    }
}

/// Anthropic takes only closed objects and no bounds, so a scale becomes a list of its values.
pub(super) fn without_bounds(schema: &Value) -> Value {
    let Some(fields) = schema.as_object() else { return schema.clone() };
    let fit = |key: &str, value: &Value| match (key, value) {
        ("properties" | "$defs" | "definitions", Value::Object(named)) => {
            named.iter().map(|(name, inner)| (name.clone(), without_bounds(inner))).collect()
        }
        ("anyOf" | "allOf" | "oneOf", Value::Array(all)) => {
            all.iter().map(without_bounds).collect()
        }
        ("items", _) => without_bounds(value),
        _ => value.clone(),
    };
    let kept = fields.iter().filter(|(key, _)| !BOUNDS.contains(&key.as_str()));
    let mut fitted: Map<_, _> = kept.map(|(key, value)| (key.clone(), fit(key, value))).collect();
    if fields.contains_key("properties") {
        fitted.entry("additionalProperties").or_insert(json!(false));
    }
    if let Some((low, high)) = schema["minimum"].as_i64().zip(schema["maximum"].as_i64())
        && schema["type"] == "integer"
        && high.saturating_sub(low) < MOST_ENUMERATED
    {
        fitted.entry("enum").or_insert((low..=high).collect());
    }
    Value::Object(fitted)
}
