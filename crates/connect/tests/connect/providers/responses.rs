use rehearsal_core::Api;

use super::*;

pub fn model(spec: &mut ModelSpec) {
    spec.api = Some(Api::Responses);
}

fn message(text: &str) -> Value {
    let content = [json!({ "type": "output_text", "text": text })];
    json!({ "type": "message", "id": "msg_1", "role": "assistant", "content": content })
}

fn events(items: &[Value]) -> Vec<Value> {
    let mut events = vec![json!({ "type": "response.created", "response": { "error": null } })];
    for item in items {
        let words = item["content"][0]["text"].as_str().unwrap_or_default().split_inclusive(' ');
        events.extend(words.map(|it| json!({ "type": "response.output_text.delta", "delta": it })));
        events.push(json!({ "type": "response.output_item.done", "item": item }));
    }
    let usage = json!({ "input_tokens": 5, "output_tokens": 9 });
    let response = json!({ "status": "completed", "output": items, "usage": usage });
    events.push(json!({ "type": "response.completed", "response": response }));
    events
}

pub fn says(text: &str) -> Answer {
    by_byte(named(events(&[message(text)])))
}

#[tokio::test]
async fn a_reply_streams_once_and_nothing_is_stored() {
    let rig = rig(model, [says(SCRIPTS)]);
    let (reply, pieces) = rig.stream(judging()).await;
    assert_eq!((pieces.len(), pieces.concat().as_str()), (4, SCRIPTS));
    assert_eq!(reply.unwrap().usage, tokens(5, 9));
    let call = &rig.server.calls()[0];
    assert_eq!(call.path, "/responses");
    let format =
        json!({ "type": "json_schema", "name": "reply", "schema": score_schema(), "strict": true });
    let body = json!({
        "model": "tiny",
        "input": [{ "role": "user", "content": "hello there" }],
        "store": false,
        "include": ["reasoning.encrypted_content"],
        "stream": true,
        "temperature": 0.0,
        "max_output_tokens": 64,
        "text": { "format": format },
    });
    assert_eq!(call.body, body);
}

#[tokio::test]
async fn reasoning_goes_back_and_calls_are_answered_by_call_id() {
    let bare = json!({
        "type": "function_call",
        "call_id": "call_1",
        "name": "cancel",
        "arguments": "{\"id\":\"A7\"}",
    });
    let mut call = bare.clone();
    call["id"] = json!("fc_1");
    let result = json!({ "type": "function_call_output", "call_id": "call_1", "output": "done" });
    for content in [json!("opaque"), Value::Null] {
        let reasoning = json!({ "type": "reasoning", "id": "rs_1", "encrypted_content": content });
        let calls = by_byte(named(events(&[reasoning.clone(), call.clone()])));
        let rig = rig(model, [calls, says("ok")]);
        let reply = rig.ask(with_tools()).await.unwrap();
        assert_eq!(reply.tool_calls[0].arguments, json!({ "id": "A7" }));
        rig.ask(after(&reply)).await.unwrap();

        let body = &rig.bodies()[1];
        assert_eq!([&body["instructions"], &body["tools"][0]["name"]], ["Be brief.", "cancel"]);
        let turn = if content.is_null() {
            json!([bare, result])
        } else {
            json!([reasoning, call, result])
        };
        assert_eq!(json!(body["input"].as_array().unwrap()[1..]), turn);
    }
}

#[tokio::test]
async fn a_model_without_reasoning_is_not_asked_for_it_twice() {
    let message = "Encrypted content is not supported with this model.";
    let refusal = json!({ "error": { "message": message, "param": "include" } });
    let rig = rig(model, [Answer::status(400, refusal), says("ok")]);
    rig.ask(hello()).await.unwrap();
    assert_eq!(rig.bodies()[1].get("include"), None);
}

#[tokio::test]
async fn an_incomplete_response_says_why_whole_or_streamed() {
    for (reason, finish) in
        [("max_output_tokens", Finish::Length), ("content_filter", Finish::Filtered)]
    {
        let details = json!({ "reason": reason });
        let whole = json!({ "status": "incomplete", "incomplete_details": details, "output": [message("Well")] });
        let stream = named([json!({ "type": "response.incomplete", "response": whole })]);
        for answer in [Answer::status(200, whole), Answer::chunks([stream])] {
            let reply = rig(model, [answer]).ask(hello()).await.unwrap();
            assert_eq!((reply.content.as_str(), reply.finish), ("Well", finish));
        }
    }
}

#[tokio::test]
async fn failures_within_a_stream_are_told_apart() {
    let failed = |code| {
        let response = json!({ "status": "failed", "error": { "code": code, "message": "No." } });
        Answer::chunks([named([json!({ "type": "response.failed", "response": response })])])
    };
    let mut unclosed = events(&[message("half")]);
    unclosed.pop();
    assert_passing(model, says, [failed("server_error"), Answer::chunks([named(unclosed)])]).await;
    let spent = json!({ "type": "error", "code": "insufficient_quota", "message": "No." });
    let faults = [
        (Answer::chunks([event(spent)]), Unavailable, "quota"),
        (failed("invalid_prompt"), Rejected, "No."),
    ];
    assert_lasting(model, faults).await;
}
