//! Suite files, through the crate's public functions.

mod agents;
mod arranging;
mod brands;
mod checks;
mod curl;
mod data;
mod decoding;
mod diagnostics;
mod edit_properties;
mod edits;
mod judges;
mod limits;
mod personas;
mod plans;
mod schema;
mod target_variants;
mod targets;
mod variants;

use rehearsal_core::{ModelSpec, Plan};
use rehearsal_suite::{Choices, Defaults, Resolved, Severity};

/// A first line that makes a suite's target valid.
const TARGET: &str = "target: local:bot\n";

fn model(text: &str) -> ModelSpec {
    text.parse().unwrap()
}

fn defaults() -> Defaults {
    Defaults {
        name: "unnamed".into(),
        simulator: model("local:usual-simulator"),
        judge: model("local:usual-judge"),
        seed: 7,
    }
}

fn resolve_with(text: &str, choices: &Choices) -> Resolved {
    let resolved = rehearsal_suite::resolve(text, choices, &defaults());
    let broken = resolved.diagnostics.iter().any(|found| found.severity == Severity::Error);
    assert_eq!(resolved.plan.is_none(), broken, "a plan is missing exactly when there is an error");
    if !broken {
        assert_eq!(schema::objections(text), [""; 0], "the JSON Schema accepts every sound suite");
    }
    resolved
}

fn resolve(text: &str) -> Resolved {
    resolve_with(text, &Choices::default())
}

#[track_caller]
fn plan(text: &str) -> Plan {
    let Resolved { plan, diagnostics, .. } = resolve(text);
    plan.unwrap_or_else(|| panic!("{diagnostics:#?}"))
}

/// Asserts that a suite gives exactly these diagnostics: a line, and words of the message.
#[track_caller]
fn reports(text: &str, expected: &[(u32, &str)]) {
    let found = resolve(text).diagnostics;
    let matches = found.len() == expected.len()
        && found
            .iter()
            .zip(expected)
            .all(|(found, (line, words))| found.line == *line && found.message.contains(words));
    let found: Vec<_> = found.iter().map(|found| (found.line, &found.message)).collect();
    assert!(matches, "expected {expected:?}\nfound {found:#?}");
}
