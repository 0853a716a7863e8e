use super::*;

pub fn model(spec: &mut ModelSpec) {
    spec.provider = Provider::Anthropic;
}

fn block(index: u8, start: Value, deltas: &[Value]) -> Vec<Value> {
    let delta = |it| json!({ "type": "content_block_delta", "index": index, "delta": it });
    let start = json!({ "type": "content_block_start", "index": index, "content_block": start });
    let stop = json!({ "type": "content_block_stop", "index": index });
    [start].into_iter().chain(deltas.iter().map(delta)).chain([stop]).collect()
}

fn text_block(text: &str) -> Vec<Value> {
    block(
        0,
        json!({ "type": "text", "text": "" }),
        &[json!({ "type": "text_delta", "text": text })],
    )
}

fn events(blocks: Vec<Value>, stop_reason: &str) -> Vec<Value> {
    let usage = json!({
        "input_tokens": 5,
        "cache_creation_input_tokens": 10,
        "cache_read_input_tokens": 100,
        "output_tokens": 1,
    });
    let opening = [
        json!({ "type": "message_start", "message": { "usage": usage } }),
        json!({ "type": "ping" }),
    ];
    let (delta, usage) = (json!({ "stop_reason": stop_reason }), json!({ "output_tokens": 9 }));
    let closing = [
        json!({ "type": "message_delta", "delta": delta, "usage": usage }),
        json!({ "type": "message_stop" }),
    ];
    opening.into_iter().chain(blocks).chain(closing).collect()
}

fn says(text: &str) -> Answer {
    by_byte(named(events(text_block(text), "end_turn")))
}

fn error(kind: &str, message: &str) -> Value {
    json!({ "type": "error", "error": { "type": kind, "message": message }, "request_id": "r" })
}

#[tokio::test]
async fn a_reply_streams_and_counts_cached_tokens() {
    let rig = rig(model, [says(SCRIPTS)]);
    let (reply, pieces) = rig.stream(hello()).await;
    let reply = reply.unwrap();
    assert_eq!((reply.content.as_str(), reply.usage), (SCRIPTS, tokens(115, 9)));
    assert_eq!(pieces, [SCRIPTS]);
    assert!(reply.first_token_ms.is_some_and(|first| first <= reply.latency_ms));
    let call = &rig.server.calls()[0];
    assert_eq!(call.path, "/v1/messages");
    let headers = ["x-api-key", "anthropic-version", "authorization"].map(|it| call.header(it));
    assert_eq!(headers, [Some(KEY), Some("2023-06-01"), None]);
    let messages =
        json!([{ "role": "user", "content": [{ "type": "text", "text": "hello there" }] }]);
    let body = json!({ "model": "tiny", "max_tokens": 8192, "messages": messages, "stream": true });
    assert_eq!(call.body, body);
}

#[tokio::test]
async fn thinking_goes_back_signed_and_only_to_the_model_that_wrote_it() {
    let fragment = |it| json!({ "type": "input_json_delta", "partial_json": it });
    let call =
        |id, input| json!({ "type": "tool_use", "id": id, "name": "cancel", "input": input });
    let thoughts = [
        json!({ "type": "thinking_delta", "thinking": "Let me " }),
        json!({ "type": "thinking_delta", "thinking": "see." }),
        json!({ "type": "signature_delta", "signature": "c2ln" }),
    ];
    let redacted = json!({ "type": "redacted_thinking", "data": "opaque" });
    let blocks = [
        block(0, json!({ "type": "thinking", "thinking": "" }), &thoughts),
        block(1, redacted.clone(), &[]),
        block(2, json!({ "type": "text", "text": "" }), &[]),
        block(3, call("a", json!({})), &[fragment("{\"id\":"), fragment("\"A7\"}")]),
        block(4, call("b", json!({})), &[fragment("")]),
    ];
    let own = rig(model, [by_byte(named(events(blocks.concat(), "tool_use"))), says("ok")]);
    let reply = own.ask(with_tools()).await.unwrap();
    assert_eq!(reply.content, "");
    own.ask(after(&reply)).await.unwrap();

    let body = &own.bodies()[1];
    assert_eq!(body["system"], "Be brief.");
    assert_eq!(body["tools"][0]["input_schema"], cancel_order().parameters);
    let calls = [call("a", json!({ "id": "A7" })), call("b", json!({}))];
    let thinking = json!({ "type": "thinking", "thinking": "Let me see.", "signature": "c2ln" });
    assert_eq!(body["messages"][1]["content"], json!([thinking, redacted, calls[0], calls[1]]));
    let results = json!([
        { "type": "tool_result", "tool_use_id": "a", "content": "done" },
        { "type": "tool_result", "tool_use_id": "b", "content": "done", "is_error": true },
    ]);
    assert_eq!(body["messages"][2], json!({ "role": "user", "content": results }));

    let other = rig(model, [says("ok")]);
    other.ask(after(&reply)).await.unwrap();
    assert_eq!(other.bodies()[0]["messages"][1]["content"], json!(calls));
}

#[tokio::test]
async fn a_history_is_made_to_alternate() {
    let rig = rig(model, [says("ok")]);
    rig.ask(ragged()).await.unwrap();
    let body = &rig.bodies()[0];
    assert_eq!(body["system"], "Be brief.\n\nBe kind.");
    let turns = body["messages"].as_array().unwrap().iter();
    let turns: Value = turns.map(|it| json!([it["role"], it["content"][0]["text"]])).collect();
    let expected = json!([
        ["user", "(Go on.)"],
        ["assistant", "Welcome"],
        ["user", "a\n\nb"],
        ["assistant", "c"],
        ["user", "(Go on.)"],
    ]);
    assert_eq!(turns, expected);
}

#[tokio::test]
async fn a_judge_gets_a_scale_as_values_and_loses_a_refused_temperature() {
    let refusal = error("invalid_request_error", "`temperature` is deprecated for this model.");
    let whole = json!({ "content": [{ "type": "text", "text": "{}" }], "stop_reason": "end_turn" });
    let rig = rig(model, [Answer::status(400, refusal), Answer::status(200, whole)]);
    let reply = rig.ask(judging()).await.unwrap();
    assert_eq!((reply.content.as_str(), reply.usage, reply.first_token_ms), ("{}", None, None));
    let body = &rig.bodies()[1];
    assert_eq!([body.get("temperature"), body.get("seed")], [None, None]);
    let score = &body["output_config"]["format"]["schema"]["properties"]["score"];
    assert_eq!(*score, json!({ "type": "integer", "enum": [1, 2, 3] }));
}

#[tokio::test]
async fn our_own_cap_is_lowered_for_a_model_that_allows_less() {
    let refusal = error("invalid_request_error", "max_tokens: 8192 > 4096, which is the maximum");
    let rig = rig(model, [Answer::status(400, refusal), says("ok")]);
    rig.ask(hello()).await.unwrap();
    assert_eq!(rig.bodies()[1]["max_tokens"], 4096);
}

#[tokio::test]
async fn stop_reasons_are_kept() {
    for (reason, finish) in [
        ("max_tokens", Finish::Length),
        ("model_context_window_exceeded", Finish::Length),
        ("refusal", Finish::Filtered),
        ("novel", Finish::Complete),
    ] {
        let rig = rig(model, [Answer::chunks([named(events(text_block("Well"), reason))])]);
        assert_eq!(rig.ask(hello()).await.unwrap().finish, finish);
    }
}

#[tokio::test]
async fn limits_pass_and_a_spent_quota_stops_the_run() {
    let mut unclosed = events(text_block("half"), "end_turn");
    unclosed.pop();
    let faults = [
        Answer::status(429, error("rate_limit_error", "Slow down")),
        Answer::status(529, error("overloaded_error", "Overloaded")),
        Answer::chunks([named(unclosed.iter().cloned().chain([error("api_error", "Oops")]))]),
        Answer::chunks([named(unclosed.clone())]),
        Answer::chunks([named(unclosed) + DONE]),
    ];
    assert_passing(model, says, faults).await;

    let mut enforced = error("rate_limit_error", "No");
    enforced["error"]["details"] = json!({ "error_code": "enforced_spend_limit_reached" });
    let invalid = |message| error("invalid_request_error", message);
    let limit = invalid("You have reached your specified API usage limits.");
    let faults = [
        (Answer::status(402, error("billing_error", "Pay")), Unavailable, "quota"),
        (Answer::status(429, enforced), Unavailable, "quota"),
        (Answer::status(400, limit), Unavailable, "quota"),
        (Answer::status(401, error("authentication_error", KEY)), Unavailable, "[key removed]"),
        (Answer::status(413, error("request_too_large", "Big")), Rejected, "shorten"),
        (Answer::chunks([named([invalid("Bad turn")])]), Rejected, "Bad turn"),
    ];
    assert_lasting(model, faults).await;
}

#[tokio::test]
async fn an_echoed_key_is_not_kept_with_the_turn() {
    let reply = rig(model, [says(KEY)]).ask(hello()).await.unwrap();
    assert_eq!(reply.as_received.unwrap()["parts"][0]["text"], "[key removed]");
}

#[tokio::test]
async fn every_page_of_models_is_read() {
    let page = |id, has_more| {
        Answer::status(200, json!({ "data": [{ "id": id }], "has_more": has_more, "last_id": id }))
    };
    let paged = rig(model, [page("z", true), page("a", false)]);
    assert_eq!(list(&paged, Provider::Anthropic).await.unwrap(), ["a", "z"]);
    assert_eq!(paged.server.calls()[1].path, "/v1/models?limit=1000&after_id=z");
    let endless = rig(model, [page("z", true)]);
    assert_says(&list(&endless, Provider::Anthropic).await.unwrap_err(), "100 pages");
}
