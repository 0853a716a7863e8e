use std::fs;
use std::sync::LazyLock;

use jsonschema::Validator;
use rehearsal_suite::{document, json_schema};
use serde_json::{Value, json};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

static VALIDATOR: LazyLock<Validator> =
    LazyLock::new(|| jsonschema::draft7::new(&json_schema()).unwrap());

/// What an editor would find wrong with a suite.
pub fn objections(text: &str) -> Vec<String> {
    let suite = typed(document(text).unwrap());
    VALIDATOR.iter_errors(&suite).map(|error| error.to_string()).collect()
}

/// An editor reads numbers and booleans where the document has texts.
fn typed(value: Value) -> Value {
    match value {
        Value::String(text) => {
            let read = serde_json::from_str::<Value>(&text).ok();
            let read = read.or_else(|| text.parse::<f64>().ok().map(Value::from));
            read.filter(|it| it.is_number() || it.is_boolean()).unwrap_or(text.into())
        }
        Value::Array(items) => items.into_iter().map(typed).collect(),
        Value::Object(map) => map.into_iter().map(|(key, value)| (key, typed(value))).collect(),
        other => other,
    }
}

#[test]
fn the_published_schema_is_current() {
    let path = format!("{ROOT}/docs/suite.schema.json");
    if std::env::var_os("REHEARSAL_UPDATE_SCHEMA").is_some() {
        fs::write(&path, format!("{:#}\n", json_schema())).unwrap();
    }
    let published: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert!(published == json_schema(), "run this test with REHEARSAL_UPDATE_SCHEMA=1");
}

#[test]
fn every_example_fits_the_schema_and_resolves() {
    let paths = fs::read_dir(format!("{ROOT}/examples")).unwrap().map(|it| it.unwrap().path());
    let suites = Vec::from_iter(paths.filter(|it| it.extension().is_some_and(|it| it == "yaml")));
    assert!(!suites.is_empty());
    for path in suites {
        let text = fs::read_to_string(&path).unwrap();
        assert_eq!(objections(&text), [""; 0], "{path:?}");
        let resolved = crate::resolve(&text);
        assert!(resolved.plan.is_some(), "{path:?}: {:#?}", resolved.diagnostics);
    }
}

#[test]
fn aliases_are_accepted_and_described() {
    let case =
        json!({ "test_name": "a", "scenario": "b", "user_profile": "c", "chatbot_role": "d" });
    assert!(VALIDATOR.is_valid(&json!({ "cases": [case] })));
    let keys = &json_schema()["definitions"]["Case"]["properties"];
    assert!(keys["scenario"]["description"].is_string() && keys["scenario"] == keys["input"]);
}

#[test]
fn typical_mistakes_do_not_fit() {
    for mistake in [
        "trails: 3",
        "trials: 0",
        "judge: gpt",
        "explain: some",
        "cases: [{ inptu: hi }]",
        "cases: [{ history: [{ role: user }] }]",
        "cases: [{ script: [{ say: hi }] }]",
        "checks: [flwo]",
        "checks: [latency]",
        "checks: [{ role_adherence: { temperature: 2 } }]",
        "checks: [{ command: python3 check.py }]",
        "target: { tools: [{ name: a, parameters: { n: { type: int } } }] }",
        "brand: { company: Fern }",
        "matrix: { tier: [] }",
        "augment: [shout]",
        "judge_tests: [{ expect: maybe }]",
    ] {
        assert!(!objections(mistake).is_empty(), "{mistake}");
    }
}
