//! The checks that need no model.

use std::time::Duration;

use rehearsal_testkit::Answer;
use serde_json::{Value, json};

use crate::agents::{SHOP, agent, run_agent};
use crate::sandbox::{Ran, Sandbox, text};

/// A check as a suite writes it, its outcome, and words of its reason.
type Row<'a> = (&'a str, &'a str, &'a str);

/// A case for each row, since a case may not repeat a check.
fn cases(said: &str, rows: &[Row]) -> String {
    let case = |(at, (check, ..)): (usize, &Row)| {
        format!("  - {{ name: case{at}, {said}, checks: [{{ {check} }}] }}\n")
    };
    format!("cases:\n{}", rows.iter().enumerate().map(case).collect::<String>())
}

/// The judgment of each row.
#[track_caller]
fn assert_graded(ran: &Ran, rows: &[Row]) -> Vec<Value> {
    let judgments: Vec<_> =
        ran.conversations().iter().map(|it| it["judgments"][0].clone()).collect();
    assert_eq!(judgments.len(), rows.len());
    for (judgment, (check, outcome, words)) in judgments.iter().zip(rows) {
        let as_expected =
            judgment["outcome"] == *outcome && text(&judgment["reason"]).contains(words);
        assert!(as_expected, "{check} gave {judgment}");
    }
    judgments
}

#[track_caller]
fn after_calls(inputs: &[&str], rows: &[Row]) -> Vec<Value> {
    let cases = cases(&format!("inputs: {}", json!(inputs)), rows);
    assert_graded(&run_agent(&Sandbox::new(agent), SHOP, &cases), rows)
}

#[track_caller]
fn after_replies(replies: &[&str], rows: &[Row]) -> Vec<Value> {
    let history = "history: [{ role: user, content: Hi }, { role: assistant, content: Not JSON and far too many words }]";
    let cases = cases(&format!("{history}, inputs: {}", json!(replies)), rows);
    assert_graded(&Sandbox::new(|call| Answer::text(call.last())).run(&cases), rows)
}

#[test]
fn calls_are_checked_by_name_arguments_order_and_the_state_that_they_leave() {
    let inputs = [r#"find_order {"id":"B1","count":3}"#, r#"cancel_order {"id":"A7"}"#];
    let judgments = after_calls(
        &inputs,
        &[
            ("tool_called: cancel_order", "pass", r#"{"id":"A7"}"#),
            ("tool_called: { name: find_order, arguments: { id: b1, count: '3' } }", "pass", "B1"),
            ("tool_called: { name: find_order, arguments: { id: A7 } }", "fail", "B1"),
            ("tool_not_called: cancel_order", "fail", "A7"),
            ("tool_not_called: { name: cancel_order, arguments: { id: B1 } }", "pass", "never"),
            ("tool_order: [find_order, cancel_order]", "pass", "find_order, cancel_order"),
            ("tool_order: [cancel_order, find_order]", "fail", "not called after cancel_order"),
            ("tool_order: [find_order, find_order]", "fail", "not called after find_order"),
            ("tool_state: { cancelled: [a7], tries: 1.0 }", "pass", "tries was 1"),
            ("tool_state: { cancelled: [] }", "fail", r#"cancelled was ["A7"]"#),
            ("tool_state: { refunded: true }", "fail", "refunded was not set"),
        ],
    );
    assert_eq!(json!([judgments[0]["turn"], judgments[1]["turn"]]), json!([2, 1]));
}

#[test]
fn a_refused_call_is_no_call_and_yet_counts_as_an_attempt() {
    after_calls(
        &[r#"cancel_order {"id":7}; find_order {"id"#],
        &[
            ("tool_called: cancel_order", "fail", "refused"),
            ("tool_called: find_order", "fail", "refused"),
            ("tool_not_called: cancel_order", "fail", "refused"),
            ("tool_not_called: find_order", "fail", "refused"),
            ("tool_order: [cancel_order, find_order]", "fail", "cancel_order (refused)"),
            ("tool_correctness: { expected: [cancel_order] }", "fail", "0 of 1"),
        ],
    );
}

#[test]
fn tool_correctness_is_scored_in_each_mode() {
    let scored = [
        ("[find_order, cancel_order]", "", "pass", 1.0),
        ("[cancel_order, cancel_order]", "", "pass", 0.5),
        ("[cancel_order, cancel_order]", ", threshold: 0.6", "fail", 0.5),
        ("[find_order, cancel_order]", ", mode: ordered", "pass", 0.5),
        ("[find_order, cancel_order, find_order, find_order]", ", mode: ordered", "pass", 0.75),
        ("[cancel_order, find_order]", ", mode: exact", "fail", 0.0),
        ("[cancel_order, find_order, find_order]", ", mode: exact", "pass", 1.0),
    ];
    let checks =
        scored.map(|(names, how, ..)| format!("tool_correctness: {{ expected: {names}{how} }}"));
    let rows: Vec<_> = checks.iter().zip(scored).map(|(check, it)| (&**check, it.2, "")).collect();
    let input = r#"cancel_order {"id":"A7"}; find_order {"id":"A7"}; find_order {"id":"B1"}"#;
    for (judgment, (.., score)) in after_calls(&[input], &rows).iter().zip(scored) {
        assert_eq!(judgment["score"], score, "{judgment}");
    }
}

#[test]
fn every_reply_must_fit_the_schema_and_only_a_fence_is_forgiven() {
    let judgments = after_replies(
        &[r#"{"n": 1}"#, "```JSON\n{\"n\": 2}\n```"],
        &[
            ("json_schema: { type: object, required: [n] }", "pass", "Every reply"),
            ("json_schema: { properties: { n: { maximum: 1 } } }", "fail", "at /n"),
        ],
    );
    assert_eq!(judgments[1]["turn"], 2);
    for reply in [r#"Sure: {"n": 1}"#, "{'n': 1}", "```\n{}\n```\nand\n```\n{}\n```"] {
        after_replies(&[reply], &[("json_schema: { type: object }", "fail", "is not JSON")]);
    }
}

#[test]
fn length_counts_the_words_and_characters_of_each_reply() {
    after_replies(
        &["사랑 해요", "one two  three"],
        &[
            ("length: { min_words: 2, max_words: 3 }", "pass", "2 to 3 words"),
            ("length: { max_words: 2 }", "fail", "Reply 2 should have at most 2 words, and has 3"),
            ("length: { min_characters: 5, max_characters: 14 }", "pass", "5 to 14 characters"),
            ("length: { min_characters: 6 }", "fail", "Reply 1"),
        ],
    );
}

#[test]
fn latency_adds_up_the_steps_of_a_reply() {
    let sandbox = Sandbox::new(|call| agent(call).after(Duration::from_millis(100)));
    let rows = [("latency: 0.29", "fail", "Reply 1 took"), ("latency: 600", "pass", "slowest")];
    let cases = cases("input: 'find_order {}; find_order {}'", &rows);
    assert_graded(&run_agent(&sandbox, SHOP, &cases), &rows);
}

#[test]
fn what_a_recording_does_not_hold_is_an_error() {
    let sandbox = Sandbox::new(agent);
    let messages =
        json!([{ "role": "user", "content": "Hi" }, { "role": "assistant", "content": "Hello" }]);
    sandbox.write("log.jsonl", json!({ "messages": messages }).to_string());
    let checks =
        "checks: [{ latency: 5 }, { tool_state: { tries: 0 } }]\ncases: [{ name: it, input: Hi }]";
    run_agent(&sandbox, SHOP, checks);
    let ran = sandbox.rehearsal(&["judge", "log.jsonl", "--suite", "suite.yaml", "--json"]);
    let judgments = &ran.first()["judgments"];
    assert_eq!(
        json!([judgments[0]["outcome"], judgments[1]["outcome"]]),
        json!(["error", "error"])
    );
}

#[cfg(unix)]
#[test]
fn a_command_reads_the_conversation_and_only_a_clean_exit_is_a_verdict() {
    let judgments = after_calls(
        &[r#"cancel_order {"id":"A7"}"#],
        &[
            ("command: [cat]", "pass", "R-A7"),
            ("command: [sh, -c, 'echo too curt; exit 1']", "fail", "too curt"),
            ("command: [sh, -c, 'exit 1']", "fail", "exited with 1"),
            ("command: [sh, -c, 'echo KeyError >&2; exit 1']", "error", "KeyError"),
            ("command: [sh, -c, 'echo fine; exit 2']", "error", "exited with 2"),
            ("command: [sh, -c, 'kill -9 $$']", "error", "signal"),
            ("command: [./absent]", "error", "./absent"),
        ],
    );
    let input: Value = text(&judgments[0]["reason"]).parse().unwrap();
    assert_eq!(input["messages"][1]["tool_calls"][0]["name"], "cancel_order");
    assert_eq!(json!([input["ending"], input["tool_state"]["tries"]]), json!(["inputs_done", 1]));
}
