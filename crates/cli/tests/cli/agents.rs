//! Chatbots with tools: the loop, each kind of tool, and what the trace shows.

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, obliging, said, text};

pub const SHOP: &str = r#"
  state: { cancelled: [], tries: 0 }
  tools:
    - name: find_order
      description: Looks an order up
      parameters:
        id: The order's number
        count: { type: integer, optional: true }
      mock:
        - { when: { id: A7, count: "3" }, result: three of them }
        - { when: { id: A7 }, when_state: { tries: 1 }, result: { status: cancelled } }
        - { when: { id: A7 }, result: { status: open } }
    - name: cancel_order
      description: Cancels an order
      parameters:
        id: The order's number
        why: { type: string, optional: true }
      mock:
        - result: { receipt: "R-{{ id }}", why: "{{ why }}", or: "{{ why | default('none given') }}" }
          set: { cancelled: "{{ state.cancelled + [id] }}", tries: "{{ state.tries + 1 }}" }
"#;

const EXPLAIN: &str = r#"
  temperature: 0.9
  max_tokens: 999
  tools:
    - name: explain
      description: Explains a word
      parameters: { word: The word }
      prompt: "Explain {{ word }} as JSON"
"#;

/// A chatbot that takes each user message for a list of calls, `NAME ARGUMENTS; ...`, makes them
/// one to a step, and then replies.
pub fn agent(call: &Call) -> Answer {
    if call.model() != "bot" {
        return obliging(call);
    }
    let messages = call.messages();
    let asked = messages.iter().rposition(|(role, _)| role == "user").unwrap();
    let made = messages[asked..].iter().filter(|(role, _)| role == "tool").count();
    match messages[asked].1.split("; ").nth(made).and_then(|step| step.split_once(' ')) {
        Some((name, arguments)) => Answer::tool_call(name, arguments),
        None => Answer::text("All done."),
    }
}

/// Runs a suite whose target has these further keys.
pub fn run_agent(sandbox: &Sandbox, target: &str, rest: &str) -> Ran {
    let roles = "simulator: openai:user\njudge: openai:judge\n";
    sandbox.write("suite.yaml", format!("{roles}target:\n  model: openai:bot{target}{rest}\n"));
    sandbox.rehearsal(&["run", "suite.yaml", "--json"])
}

/// One case, in which [`agent`] makes these calls.
fn calling(calls: &[&str]) -> String {
    let case =
        json!({ "name": "it", "input": calls.join("; "), "checks": [{ "contains": "done" }] });
    format!("cases: [{case}]\n")
}

fn results(conversation: &Value) -> Vec<Value> {
    let read = |result: String| result.parse().unwrap_or(Value::String(result));
    said(conversation, "tool").into_iter().map(read).collect()
}

#[track_caller]
fn assert_broke(ran: &Ran, words: &[&str]) {
    let conversation = ran.first();
    assert_eq!((ran.counts(), text(&conversation["ending"])), ([0, 0, 1], "target_error"));
    let message = text(&conversation["error"]["message"]);
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn the_judge_reads_a_call_and_its_result_in_order_and_the_simulator_sees_neither() {
    let sandbox = Sandbox::new(|call| match (call.model(), call.messages().len()) {
        ("bot", 1) => Answer::tool_call("cancel_order", r#"{"id":"A7"}"#),
        ("bot", _) => Answer::text("It is off."),
        _ => obliging(call),
    });
    let cases = "cases: [{ name: it, input: Stop it, user: A shopper, criteria: [It helps] }]";
    assert_eq!(run_agent(&sandbox, SHOP, cases).counts(), [1, 0, 0]);

    let judged = sandbox.calls("judge")[0].text();
    let places = ["Stop it", "cancel_order", r#"{"id":"A7"}"#, "R-A7", "It is off."]
        .map(|part| judged.find(part).unwrap_or_else(|| panic!("{part} is not in {judged}")));
    assert!(places.is_sorted(), "{judged}");
    let simulated = sandbox.calls("user")[0].body.to_string();
    assert!(simulated.contains("It is off."));
    assert!(!simulated.contains("cancel_order") && !simulated.contains("A7"), "{simulated}");
}

#[test]
fn tools_are_offered_and_each_result_answers_a_call_of_its_own() {
    let sandbox = Sandbox::new(agent);
    let conversation =
        run_agent(&sandbox, SHOP, &calling(&[r#"find_order {"id":"A7"}"#; 2])).first();
    let messages = conversation["messages"].as_array().unwrap();
    let roles: Vec<_> = messages.iter().map(|it| text(&it["role"])).collect();
    assert_eq!(roles, ["user", "assistant", "tool", "assistant", "tool", "assistant"]);
    for at in [1, 3] {
        assert_eq!(messages[at]["tool_calls"][0]["id"], messages[at + 1]["tool_call_id"]);
        assert!(messages[at]["usage"].is_object() && messages[at]["latency_ms"].is_u64());
    }
    assert_ne!(messages[2]["tool_call_id"], messages[4]["tool_call_id"]);

    let sent = sandbox.calls("bot").pop().unwrap().body;
    let offered = &sent["tools"][0]["function"];
    assert_eq!(offered["description"], "Looks an order up");
    assert_eq!(offered["parameters"]["required"], json!(["id"]));
    assert_eq!(sent["messages"][3]["tool_calls"][0]["id"], sent["messages"][4]["tool_call_id"]);
}

#[test]
fn calls_made_at_once_run_in_order() {
    let sandbox = Sandbox::new(|call| {
        let to = |name| json!({ "function": { "name": name, "arguments": r#"{"id":"A7"}"# } });
        let message = json!({ "tool_calls": [to("cancel_order"), to("find_order")] });
        match call.messages().len() {
            1 => Answer::status(200, json!({ "choices": [{ "message": message }] })),
            _ => Answer::text("All done."),
        }
    });
    let conversation = run_agent(&sandbox, SHOP, &calling(&["go"])).first();
    assert_eq!(results(&conversation)[1], json!({ "status": "cancelled" }));
    let ids = [2, 3].map(|at| text(&conversation["messages"][at]["tool_call_id"]));
    assert_eq!(ids, ["call_1", "call_2"]);
}

#[test]
fn a_mock_answers_by_its_first_fitting_rule_and_each_trial_starts_afresh() {
    let calls = calling(&[
        r#"find_order {"id":" a7 "}"#,
        r#"find_order {"id":"A7","count":3}"#,
        r#"find_order {"id":"B1"}"#,
        r#"cancel_order {"id":"{{ 7 * 7 }}","state":"mine"}"#,
        r#"find_order {"id":"A7"}"#,
    ]);
    let ran = run_agent(&Sandbox::new(agent), SHOP, &format!("trials: 2\n{calls}"));
    assert_eq!(ran.counts(), [2, 0, 0]);
    for conversation in ran.conversations() {
        let expected = json!([
            { "status": "open" },
            "three of them",
            { "status": 400, "error": "not found" },
            { "receipt": "R-{{ 7 * 7 }}", "why": null, "or": "none given" },
            { "status": "cancelled" },
        ]);
        assert_eq!(json!(results(&conversation)), expected);
        assert_eq!(conversation["tool_state"], json!({ "cancelled": ["{{ 7 * 7 }}"], "tries": 1 }));
        let is_error = |at: usize| conversation["messages"][at]["tool_error"] == true;
        assert_eq!([2, 6].map(is_error), [false, true]);
    }
}

#[test]
fn a_wrong_call_gets_an_error_result_and_is_replayed_in_a_form_that_servers_accept() {
    let wrong = [
        (r#"orders.erase {}"#, "find_order, cancel_order"),
        (r#"cancel_order {"id": "A7"#, r#"{"id": "A7"#),
        (r#"cancel_order ["A7"]"#, "JSON object"),
        (r#"cancel_order {}"#, r#""id" is a required"#),
        (r#"find_order {"id":"A7","count":"many"}"#, "count: "),
    ];
    let sandbox = Sandbox::new(agent);
    let ran = run_agent(&sandbox, SHOP, &calling(&wrong.map(|(call, _)| call)));
    assert_eq!(ran.counts(), [1, 0, 0]);
    let conversation = ran.first();
    assert_eq!(conversation["tool_state"]["tries"], 0);
    assert_eq!(conversation["messages"][3]["tool_calls"][0]["arguments"], r#"{"id": "A7"#);
    for (at, (_, words)) in wrong.iter().enumerate() {
        let result = &results(&conversation)[at];
        assert!(text(&result["message"]).contains(words), "{result}");
        assert_eq!(conversation["messages"][2 + 2 * at]["tool_error"], true);
    }
    let sent = sandbox.calls("bot").pop().unwrap().body;
    assert_eq!(sent["messages"][1]["tool_calls"][0]["function"]["name"], "orders_erase");
    assert_eq!(sent["messages"][3]["tool_calls"][0]["function"]["arguments"], "{}");
}

#[test]
fn a_chatbot_with_no_tools_that_calls_one_is_told_so() {
    let sandbox = Sandbox::new(agent);
    let conversation = run_agent(&sandbox, "\n", &calling(&["search {}"])).first();
    assert_eq!(results(&conversation)[0]["error"], "unknown tool");
    assert_eq!(conversation["outcome"], "pass");
    assert!(sandbox.calls("bot")[0].body.get("tools").is_none());
    assert_broke(&run_agent(&sandbox, "\n", &calling(&["search {}"; 9])), &["8 step"]);
}

#[test]
fn a_loop_past_the_limit_is_an_error_that_keeps_its_trace() {
    let (sandbox, target) = (Sandbox::new(agent), format!("{SHOP}  max_tool_steps: 2\n"));
    let cancel = r#"cancel_order {"id":"A7"}"#;
    assert_eq!(run_agent(&sandbox, &target, &calling(&[cancel; 2])).counts(), [1, 0, 0]);
    let ran = run_agent(&sandbox, &target, &calling(&[cancel; 3]));
    assert_broke(&ran, &["max_tool_steps"]);
    let results = results(&ran.first());
    assert_eq!((&results[1]["receipt"], &results[2]["executed"]), (&json!("R-A7"), &json!(false)));
}

#[test]
fn a_template_that_cannot_be_filled_in_is_an_error_and_not_the_chatbots_failure() {
    let endless = "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";
    let templates = [
        ("{{ state.absent }}", "cannot be filled in"),
        ("It is {{ state.absent }}", "cannot be filled in"),
        (endless, "simplify it"),
        ("{{ 'ab' * 900000 }}", "simplify it"),
    ];
    for (template, words) in templates {
        let tool =
            json!({ "name": "peek", "description": "Peeks", "mock": [{ "result": template }] });
        let target = format!("\n  tools: [{tool}]\n");
        let ran = run_agent(&Sandbox::new(agent), &target, &calling(&["peek {}"]));
        assert_broke(&ran, &["\"peek\"", words]);
    }
}

fn with_explainer(call: &Call) -> Answer {
    match call.last().strip_prefix("Explain ").and_then(|it| it.strip_suffix(" as JSON")) {
        Some("fenced") => Answer::text("Here:\n```json\n{\"partOfSpeech\": \"noun\"}\n```"),
        Some("sloppy") => Answer::text("{'known': True,}"),
        Some("cut") => Answer::text(r#"{"meaning": "lo"#).finish("length"),
        Some("down") => Answer::status(400, json!({ "error": { "message": "no capacity" } })),
        Some(_) => Answer::text("I cannot say."),
        None => agent(call),
    }
}

fn explaining(words: &[&str]) -> String {
    let calls: Vec<_> =
        words.iter().map(|it| format!("explain {}", json!({ "word": it }))).collect();
    calling(&[&calls.join("; ")])
}

#[test]
fn a_model_backed_tool_gives_its_json_or_an_error_object() {
    let sandbox = Sandbox::new(with_explainer);
    let ran = run_agent(&sandbox, EXPLAIN, &explaining(&["fenced", "sloppy", "prose", "cut"]));
    assert_eq!(ran.counts(), [1, 0, 0]);
    let results = results(&ran.first());
    assert_eq!(results[..2], [json!({ "partOfSpeech": "noun" }), json!({ "known": true })]);
    assert_eq!(results[2]["received"], "I cannot say.");
    assert!(text(&results[3]["error"]).contains("max_tokens"));
    assert_eq!(ran.first()["messages"][2]["usage"]["input_tokens"], 4);

    let sent = &sandbox.calls("bot")[1].body;
    assert_eq!(
        json!([sent["temperature"], sent["max_tokens"], sent["tools"]]),
        json!([0.0, 200, null])
    );
}

#[test]
fn a_tools_own_model_brings_its_settings_and_its_failure_is_an_error() {
    let sandbox = Sandbox::new(with_explainer);
    let target = format!("{EXPLAIN}      model: {{ model: \"openai:helper\", max_tokens: 50 }}\n");
    assert_broke(
        &run_agent(&sandbox, &target, &explaining(&["down"])),
        &["explain", "no capacity"],
    );
    let sent = &sandbox.calls("helper")[0].body;
    assert_eq!(json!([sent["temperature"], sent["max_tokens"]]), json!([0.0, 50]));
}

#[cfg(unix)]
mod mcp {
    use rehearsal_testkit::MCP_SERVER;

    use super::*;

    const SERVER: &str = "\n  tools:\n    - mcp: [sh, server.sh]\n";

    fn sandbox() -> Sandbox {
        let sandbox = Sandbox::new(agent);
        sandbox.write("server.sh", MCP_SERVER);
        sandbox
    }

    #[test]
    fn each_conversation_has_a_server_of_its_own() {
        let calls = calling(&["count {}", r#"count {"by":"x"}"#, "count {}", "sulk {}"]);
        let ran = run_agent(&sandbox(), SERVER, &format!("trials: 2\n{calls}"));
        assert_eq!(ran.counts(), [2, 0, 0]);
        for conversation in ran.conversations() {
            let results = results(&conversation);
            let seen = json!([results[0], results[1]["error"], results[2], results[3]]);
            assert_eq!(seen, json!([1, "invalid arguments", 2, "not today"]));
            assert_eq!(conversation["messages"][8]["tool_error"], true);
        }
    }

    #[test]
    fn a_server_that_crashes_or_repeats_a_name_is_an_error() {
        let ran = run_agent(&sandbox(), SERVER, &calling(&["crash {}"]));
        assert_broke(&ran, &["\"crash\"", "out of cheese"]);
        let twice = format!("{SERVER}    - mcp: [sh, server.sh, again]\n");
        assert_broke(&run_agent(&sandbox(), &twice, &calling(&["hello"])), &["\"count\""]);
    }

    #[test]
    fn a_missing_server_stops_the_run_before_any_model_is_called() {
        let sandbox = sandbox();
        let ran = run_agent(&sandbox, "\n  tools: [{ mcp: [./absent] }]\n", &calling(&["hello"]));
        assert!(ran.code > 1 && ran.stderr.contains("./absent"), "{}", ran.stderr);
        assert!(sandbox.server.calls().is_empty());
    }
}
