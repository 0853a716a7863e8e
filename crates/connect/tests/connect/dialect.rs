use std::sync::Barrier;

use rehearsal_core::{ModelErrorKind, Role, ToolCall};

use crate::*;

fn unsupported(field: &str) -> Answer {
    let message = format!("Unsupported parameter: '{field}' is not supported with this model.");
    Answer::status(400, json!({ "error": { "message": message, "param": field } }))
}

fn refusing(field: &'static str) -> Rig {
    Rig::new(move |call| call.body.get(field).map_or(Answer::text("ok"), |_| unsupported(field)))
}

fn judge_request() -> Request {
    let schema = json!({
        "type": "object",
        "properties": { "pass": { "type": "boolean" } },
        "required": ["pass"],
        "additionalProperties": false,
    });
    Request {
        temperature: Some(0.0),
        temperature_is_optional: true,
        max_tokens: Some(64),
        seed: Some(7),
        schema: Some(schema),
        ..hello()
    }
}

#[tokio::test]
async fn only_what_is_set_is_sent() {
    let rig = Rig::answering([Answer::text("ok")]);
    rig.ask(hello()).await.unwrap();
    let expected = json!({
        "model": "tiny",
        "messages": [{ "role": "user", "content": "hello there" }],
        "stream": true,
        "stream_options": { "include_usage": true },
    });
    assert_eq!(rig.bodies(), [expected]);
}

#[tokio::test]
async fn settings_schemas_and_tool_turns_take_their_wire_form() {
    let rig = Rig::with_spec(|s| s.reasoning_effort = Some("low".into()), |_| Answer::text("ok"));
    let call = ToolCall { id: "a".into(), name: "find".into(), arguments: json!({ "n": 1 }) };
    let messages = vec![
        Message { tool_calls: vec![call], ..Message::assistant("") },
        Message { tool_call_id: Some("a".into()), ..Message::new(Role::Tool, "found") },
    ];
    rig.ask(Request { messages, top_p: Some(0.5), ..judge_request() }).await.unwrap();
    let loose = json!({ "type": "object", "properties": { "turn": { "type": "integer" } } });
    rig.ask(Request { schema: Some(loose), ..hello() }).await.unwrap();

    let bodies = rig.bodies();
    let sent = ["temperature", "top_p", "max_tokens", "seed", "reasoning_effort"];
    assert_eq!(json!(sent.map(|field| &bodies[0][field])), json!([0.0, 0.5, 64, 7, "low"]));
    assert_eq!(bodies[0]["messages"][0]["tool_calls"][0]["function"]["arguments"], "{\"n\":1}");
    assert_eq!(bodies[0]["messages"][1]["tool_call_id"], "a");
    assert_eq!(bodies[0]["response_format"]["json_schema"]["strict"], true);
    assert_eq!(bodies[1]["response_format"]["json_schema"]["strict"], false);
}

#[tokio::test]
async fn what_the_user_did_not_ask_for_is_dropped_once_refused() {
    for field in
        ["temperature", "seed", "response_format", "stream_options", "stream", "max_tokens"]
    {
        let rig = refusing(field);
        for _ in 0..2 {
            assert_eq!(rig.ask(judge_request()).await.unwrap().content, "ok");
        }
        let bodies = rig.bodies();
        assert_eq!(bodies.len(), 3, "{field} is refused only once");
        let cap = if field == "max_tokens" { "max_completion_tokens" } else { "max_tokens" };
        assert_eq!(bodies[2][cap], 64);
        assert_eq!(bodies[2].get("seed").is_some(), field != "seed");
    }
}

#[tokio::test]
async fn parallel_calls_all_survive_the_same_refusal() {
    let together = Barrier::new(2);
    let rig = Rig::new(move |call| match call.body.get("max_tokens") {
        Some(_) => {
            together.wait();
            unsupported("max_tokens")
        }
        None => Answer::text("ok"),
    });
    let (first, second) = tokio::join!(rig.ask(judge_request()), rig.ask(judge_request()));
    assert_eq!([first.unwrap().content, second.unwrap().content], ["ok", "ok"]);
}

#[tokio::test]
async fn a_refused_setting_of_the_users_is_named_and_never_dropped() {
    let rig = refusing("temperature");
    rig.ask(judge_request()).await.unwrap();
    let error = rig.ask(Request { temperature: Some(0.7), ..hello() }).await.unwrap_err();
    assert_eq!(error.kind, ModelErrorKind::Rejected);
    assert_says(&error, "remove the model's temperature setting");
}

#[tokio::test]
async fn a_cap_that_is_too_large_is_not_renamed() {
    let rig =
        Rig::answering([Answer::status(400, json!({ "message": "max_tokens is too large" }))]);
    assert_says(&rig.ask(judge_request()).await.unwrap_err(), "model's max_tokens setting");
    assert_eq!(rig.bodies().len(), 1);
}

#[tokio::test]
async fn a_copy_of_the_request_inside_an_error_blames_nothing() {
    let rig = Rig::new(|call| {
        let problem =
            json!({ "loc": ["body", "user"], "msg": "Field required", "input": call.body });
        Answer::status(422, json!({ "detail": [problem] }))
    });
    assert_says(&rig.ask(judge_request()).await.unwrap_err(), "Field required");
    assert_eq!(rig.bodies().len(), 1);
}
