//! `rehearsal chat`, with piped input.

use std::io::Write;
use std::process::Stdio;

use rehearsal_testkit::Answer;
use serde_json::json;

use crate::sandbox::{Ran, Sandbox, in_turn, obliging, said};

fn chat(sandbox: &Sandbox, options: &[&str], typed: &str) -> Ran {
    let mut command = sandbox.command(&[&["chat", "suite.yaml"], options].concat());
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_saved_chat_runs_again_with_its_cases_variables_and_history() {
    let sandbox = Sandbox::new(obliging);
    let suite =
        "target: { model: 'openai:bot', system: '{{ shop }} {{ tier }} {{ age + 1 }}' } # ours
variables: { shop: Spoke }
cases:
  - name: Member
    variables: { tier: pro, age: 41 }
    history: [{ role: user, content: hi }, { role: assistant, content: Hello! }]
    input: unsent
";
    sandbox.write("suite.yaml", suite);
    let typed = "forget this\n/reset\nno: {{ 1 }}\r\n\n//help\n/save kept one\n/quit\nunsent\n";
    let ran = chat(&sandbox, &["--case", "member"], typed);
    assert!(ran.code == 0 && ran.stdout.contains("assistant: You said: /help."), "{}", ran.stderr);
    let chatted = sandbox.calls("bot").pop().unwrap().messages();
    assert_eq!((chatted.len(), chatted[0].1.as_str()), (6, "Spoke pro 42"));

    assert!(std::fs::read_to_string(sandbox.path("suite.yaml")).unwrap().starts_with(suite));
    let saved = &sandbox.rehearsal(&["run", "suite.yaml", "--json"]).conversations()[1];
    assert_eq!(said(saved, "user"), ["hi", "no: {{ 1 }}", "/help"]);
    assert_eq!(sandbox.calls("bot").iter().filter(|call| call.messages() == chatted).count(), 2);
}

#[test]
fn a_suite_with_no_cases_can_be_tried_and_shows_the_trace() {
    let answers = [Answer::tool_call("stock", r#"{"item": "bell"}"#), Answer::text("We have 3.")];
    let sandbox = Sandbox::new(in_turn("bot", answers));
    let tool = "{ name: stock, description: Counts, parameters: { item: What }, mock: [{ result: { left: 3 } }] }";
    sandbox.write("suite.yaml", format!("target: {{ model: 'openai:bot', tools: [{tool}] }}\n"));
    let ran = chat(&sandbox, &[], "/save early\nbells?\n/save bells\n/save bells\n");
    for part in [r#"calls stock({"item":"bell"})"#, "tool: {\"left\"", "We have 3.", "tokens in"] {
        assert!(ran.stdout.contains(part), "{part} is not in {}{}", ran.stdout, ran.stderr);
    }
    assert_eq!((ran.code, ran.stderr.matches("error:").count()), (2, 2), "{}", ran.stderr);
    assert_eq!(sandbox.rehearsal(&["check", "suite.yaml", "--json"]).json()["conversations"], 1);
}

#[test]
fn a_failed_turn_can_be_retried_and_one_left_failed_exits_3() {
    let refusal = || Answer::status(400, "no");
    let sandbox = Sandbox::new(in_turn("bot", [refusal(), Answer::text("Hello."), refusal()]));
    sandbox.write("suite.yaml", "target: openai:bot\n");
    let retried = chat(&sandbox, &["--json"], "hi\n/retry\n");
    assert_eq!((retried.code, &retried.json()["error"]), (0, &json!(null)), "{}", retried.stderr);
    assert_eq!(
        [said(&retried.json(), "user"), said(&retried.json(), "assistant")],
        [["hi"], ["Hello."]]
    );
    assert_eq!(chat(&sandbox, &[], "hi\n").code, 3);
}
