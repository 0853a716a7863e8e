//! A resolved check, back in the words of a suite.

use rehearsal_core::{Check, Scoring};
use serde_json::{Value, json};

/// The item of `checks` that gives this check. A statement or a brand is no such item.
pub fn written_check(check: &Check) -> Option<Value> {
    let scored = |mut settings: Value, scoring: &Scoring| {
        settings["threshold"] = scoring.threshold.into();
        settings["formula"] = json!(scoring.formula);
        settings["temperature"] = scoring.temperature.into();
        settings
    };
    let mut settings = match check {
        Check::Criterion { .. } | Check::ExpectedOutcome { .. } | Check::Brand { .. } => {
            return None;
        }
        Check::OutcomeRating { outcome, pass_mark } => {
            json!({ "outcome": outcome, "pass_mark": pass_mark })
        }
        Check::RoleAdherence { role, scoring } => scored(json!({ "role": role }), scoring),
        Check::TaskSuccess { goal, criteria, scoring } => {
            scored(json!({ "goal": goal, "criteria": criteria }), scoring)
        }
        Check::Metric { threshold, .. } => json!(threshold),
        Check::Contains { text, ignore_case } | Check::NotContains { text, ignore_case } => {
            if *ignore_case {
                json!(text)
            } else {
                json!({ "text": text, "ignore_case": false })
            }
        }
        Check::Regex { pattern } => json!(pattern),
        Check::JsonSchema { schema } => return Some(json!({ check.kind(): schema })),
        Check::ToolState { state } => return Some(json!({ check.kind(): state })),
        Check::Length { words, characters } => json!({
            "min_words": words.min,
            "max_words": words.max,
            "min_characters": characters.min,
            "max_characters": characters.max,
        }),
        Check::Latency { max_seconds } => json!(max_seconds),
        Check::Command { command } => json!(command),
        Check::ToolCalled { name, arguments } | Check::ToolNotCalled { name, arguments } => {
            if arguments.is_empty() {
                json!(name)
            } else {
                json!({ "name": name, "arguments": arguments })
            }
        }
        Check::ToolOrder { names } => json!(names),
        Check::ToolCorrectness { expected, mode, threshold } => {
            json!({ "expected": expected, "mode": mode, "threshold": threshold })
        }
    };
    if let Value::Object(settings) = &mut settings {
        settings.retain(|_, value| !value.is_null());
    }
    Some(json!({ check.kind(): settings }))
}
