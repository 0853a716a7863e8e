//! Redaction on the way in and on the way out. The test of names downloads bert-base-ner.

use serde_json::json;

use crate::sandbox::{Sandbox, obliging, said};
use crate::shelf::Shelf;

const DETAILS: [&str; 4] = ["ingrid.h@example.org", "555-0132", "4111 1111", "77001234"];

fn log() -> String {
    let arguments = json!({ "phone": "415-555-0132", "account_number": 77001234 }).to_string();
    let call = json!({ "id": "c", "type": "function", "function": { "name": "find", "arguments": arguments } });
    let messages = json!([
        { "role": "user", "content": "I am Ingrid Halvorsen, on (415) 555-0132. I paid $49.90 on 2024-05-12 with 4111 1111 1111 1111." },
        { "role": "assistant", "content": "", "tool_calls": [call] },
        { "role": "tool", "tool_call_id": "c", "content": r#"{"email": "ingrid.h@example.org", "user": "ingrid_halvorsen_7"}"# },
        { "role": "assistant", "content": "I found 77001234 under halvorsen." },
    ]);
    json!({ "messages": messages, "metadata": { "from": "Ingrid.H@example.org" } }).to_string()
}

#[test]
fn a_redacted_import_stores_no_detail() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write("log.jsonl", log());
    let ran = sandbox.rehearsal(&["import", "log.jsonl", "--redact", "all"]);
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert!(ran.stdout.contains("Replaced 2 e-mail addresses, 2 phone numbers, 1 card number"));
    assert!(ran.stdout.contains("does not catch street addresses"));

    let conversation = sandbox.rehearsal(&["show", "latest", "--json"]).first();
    assert_eq!(
        said(&conversation, "user"),
        ["I am [NAME_1] [NAME_2], on [PHONE_1]. I paid $49.90 on 2024-05-12 with [CARD_1]."]
    );
    assert_eq!(conversation["messages"][3]["content"], "I found [ACCOUNT_1] under [NAME_2].");
    assert!(sandbox.stores("[CARD_1]"));
    for detail in DETAILS.into_iter().chain(["ngrid", "alvorsen"]) {
        assert!(!sandbox.stores(detail), "{detail}");
    }
}

#[test]
fn a_redacted_export_holds_no_detail_and_the_run_keeps_them() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write("log.jsonl", log());
    sandbox.rehearsal(&["import", "log.jsonl"]);
    let redaction = ["--redact", "emails,phones,cards,accounts", "--redact-pattern", "halvorsen"];
    for file in ["out.json", "out.jsonl", "out.csv", "out.html"] {
        let export = ["export", "latest", "--output", file];
        let ran = sandbox.rehearsal(&[&export[..], &redaction].concat());
        assert!(ran.code == 0 && ran.stderr.contains("Not looked for: names."), "{}", ran.stderr);
        let exported = std::fs::read_to_string(sandbox.path(file)).unwrap();
        assert!(exported.contains("Ingrid [REDACTED_1], on [PHONE_1]"), "{file}");
        for detail in DETAILS.into_iter().chain(["H@example", "alvorsen"]) {
            assert!(!exported.contains(detail), "{detail} is in {file}");
        }
    }
    assert!(sandbox.stores("Halvorsen"));
}

#[test]
fn without_its_model_or_with_a_broken_pattern_nothing_is_imported() {
    let shelf = Shelf::offline();
    shelf.write("log.jsonl", log());
    shelf.write_tiny("decoder");
    shelf.write("decoder/model.safetensors", "");
    let refusals = [
        (["--redact", "names"], "offline mode forbids downloading it"),
        (["--names-model", "nowhere"], "no encoder \"nowhere\""),
        (["--names-model", "decoder"], "choose a model of the type \"bert\""),
        (["--redact-pattern", "(a"], "is not a regular expression"),
    ];
    for (options, words) in refusals {
        let ran = shelf.command(&["import", "log.jsonl"]).args(options).output().unwrap();
        let message = String::from_utf8_lossy(&ran.stderr);
        assert!(!ran.status.success() && message.contains(words), "{message}");
    }
    assert!(!shelf.sandbox.stores("Halvorsen") && shelf.sandbox.server.calls().is_empty());
}
