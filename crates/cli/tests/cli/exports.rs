//! `rehearsal export` and `rehearsal schema`.

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{ROLES, Sandbox, obliging};

const AGENT: &str = "name: Tutor
judge: openai:rater
trials: 2
target:
  model: openai:agent
  tools: [{ name: look, description: Looks, parameters: { word: Which }, mock: [{ result: { is: love } }] }]
cases: [{ name: saved, inputs: [one, two], expected_outcome: It explains., checks: [outcome_rating] }]
";

fn script(call: &Call) -> Answer {
    match (call.model(), call.messages().last().unwrap().0.as_str()) {
        ("agent", "user") => Answer::tool_call("look", json!({ "word": call.last() }).to_string()),
        ("agent", _) => Answer::text("Love."),
        ("rater", _) => Answer::text(r#"{"reason": "Nearly.", "rating": 4}"#),
        _ => obliging(call),
    }
}

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn autochain_has_a_line_for_each_trial_with_every_action() {
    let sandbox = Sandbox::new(script);
    sandbox.write("agent.yaml", AGENT);
    let report = sandbox.rehearsal(&["run", "agent.yaml", "--json"]).json();
    assert_eq!(sandbox.rehearsal(&["export", "latest", "--format", "json"]).json(), report);

    let output = &report["conversations"][0]["messages"][2]["content"];
    let action =
        |word| json!({ "tool": "look", "tool_input": { "word": word }, "tool_output": output });
    let expected = json!({
        "test_name": "saved",
        "expected_outcome": "It explains.",
        "conversation_history": ["user: one", "assistant: Love.", "user: two", "assistant: Love."],
        "num_turns": 4,
        "is_agent_helpful": { "rating": 4, "reason": "Nearly." },
        "actions_took": [action("one"), action("two")],
    });
    let exported = sandbox.rehearsal(&["export", "latest", "--format", "autochain"]).stdout;
    assert_eq!(lines(&exported), [expected.clone(), expected]);
}

#[test]
fn several_suites_get_a_file_each_inside_the_folder() {
    let sandbox = Sandbox::new(script);
    let case = "cases: [{ name: a, input: hi, expected_outcome: It greets. }]";
    sandbox.write("a.yaml", format!("{ROLES}name: ../Shop\n{case}"));
    sandbox.write("b.yaml", format!("{ROLES}name: ../shop\n{case}"));
    sandbox.rehearsal(&["run", "a.yaml", "b.yaml"]);
    let export = |to| {
        sandbox.rehearsal(&["export", "latest", "--format", "autochain", "--output", to, "--json"])
    };
    assert_eq!(export("out").json()["files"], json!(["out/-Shop.jsonl", "out/-shop-2.jsonl"]));
    let written = lines(&std::fs::read_to_string(sandbox.path("out/-Shop.jsonl")).unwrap());
    assert_eq!(written[0]["is_agent_helpful"], json!({ "rating": null, "reason": "It does." }));
    assert_eq!(export("a.yaml").code, 2);
}

#[test]
fn the_schema_is_printed_as_json() {
    let schema = Sandbox::new(obliging).rehearsal(&["schema"]).json();
    assert!(schema["$schema"].is_string() && schema.to_string().contains("judge_tests"));
}

#[cfg(unix)]
#[test]
fn a_pipe_is_written_to_and_not_replaced() {
    let sandbox = Sandbox::new(obliging);
    let report = sandbox.run("cases: [{ name: a, input: hi }]").json();
    let pipe = sandbox.path("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn(move || std::fs::read_to_string(pipe).unwrap());
    let exported = sandbox.rehearsal(&["export", "latest", "--format", "json", "--output", "pipe"]);
    assert!(exported.code == 0 && !sandbox.path("pipe").is_file());
    assert_eq!(serde_json::from_str::<Value>(&reader.join().unwrap()).unwrap(), report);
}
