//! `rehearsal export` and `rehearsal schema`.

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{ROLES, Sandbox, fail, obliging, said, text};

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

const MIXED: &str = "name: For ann@shop.example
cases:
  - { name: good, input: hello, criteria: [It greets.] }
  - { name: bad bob@home.example, input: I am bob@home.example, expected_outcome: It mails cy@work.example. }
  - { name: broken, input: '=1+1', criteria: [It stumps the judge.] }
  - { name: bare, input: \"two\\n\\nUser: lines\" }
";

fn mixed() -> (Sandbox, Value) {
    let sandbox = Sandbox::new(|call| match call.model() {
        "judge" if call.last().contains("It mails") => fail(),
        "judge" if call.last().contains("It stumps") => Answer::text("Ask di@help.example."),
        _ => obliging(call),
    });
    let ran = sandbox.run(MIXED);
    assert_eq!(ran.counts(), [1, 1, 1]);
    let report = ran.json();
    (sandbox, report)
}

#[test]
fn jsonl_has_the_conversations_of_the_report() {
    let (sandbox, report) = mixed();
    let export = |more: &[&str]| sandbox.rehearsal(&[&["export", "latest"], more].concat());
    assert_eq!(json!(lines(&export(&["--format", "jsonl"]).stdout)), report["conversations"]);
    assert_eq!(export(&["--format", "jsonl", "--json"]).json(), report["conversations"]);
    let wrapped = export(&["--format", "junit", "--json"]).json();
    assert!(text(&wrapped["text"]).contains(r#"tests="4" failures="1" errors="1" skipped="1""#));
    assert_eq!(export(&["--format", "xlsx", "--json"]).code, 2);
}

#[test]
fn the_extension_tells_the_format() {
    let (sandbox, _) = mixed();
    let starts =
        [("a.HTML", "<!doctype"), ("a.xml", "<?xml"), ("a.md", "## Failed"), ("new/a.xlsx", "PK")];
    for (name, start) in starts {
        assert_eq!(sandbox.rehearsal(&["export", "latest", "--output", name]).code, 0);
        assert!(std::fs::read(sandbox.path(name)).unwrap().starts_with(start.as_bytes()), "{name}");
    }
    let refused = sandbox.rehearsal(&["export", "latest", "--output", "a.txt"]);
    assert!(refused.code == 2 && refused.stderr.contains("give --format"));
    assert!(!sandbox.path("a.txt").exists());
}

#[test]
fn the_summary_for_a_pull_request_reads_well() {
    let (sandbox, report) = mixed();
    let summary = sandbox.rehearsal(&["export", "latest", "--format", "markdown"]).stdout;
    insta::assert_snapshot!(summary.replace(text(&report["run"]), "RUN"));
}

#[test]
fn redaction_reaches_all_the_text_of_every_format() {
    let (sandbox, _) = mixed();
    for format in ["json", "jsonl", "csv", "html", "junit", "markdown", "autochain"] {
        let export = |more: &[&str]| {
            sandbox.rehearsal(&[&["export", "latest", "--format", format], more].concat())
        };
        assert!(export(&[]).stdout.contains(".example"), "{format}");
        let redacted = export(&["--redact", "emails"]);
        assert!(redacted.stdout.contains("[EMAIL_"), "{format}: {}", redacted.stderr);
        assert!(!redacted.stdout.contains(".example"), "{}", redacted.stdout);
        assert!(redacted.stderr.contains("Replaced"));
    }
}

#[test]
fn tables_read_back_with_the_same_messages() {
    let (sandbox, report) = mixed();
    let talk = |all: &[Value]| -> Vec<_> {
        all.iter().map(|it| (it["case"].clone(), said(it, "user"), said(it, "assistant"))).collect()
    };
    for name in ["out.csv", "out.xlsx"] {
        sandbox.rehearsal(&["export", text(&report["run"]), "--output", name]);
        let elsewhere = Sandbox::new(obliging);
        let path = sandbox.path(name);
        let imported = elsewhere.rehearsal(&["import", path.to_str().unwrap(), "--json"]);
        let before = report["conversations"].as_array().unwrap();
        assert_eq!(talk(&imported.conversations()), talk(before), "{name}");
    }
}
