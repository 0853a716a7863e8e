use super::*;

fn calling(extra: Value) -> String {
    let function = json!({ "name": "cancel", "arguments": "{}" });
    delta(json!({ "tool_calls": [{ "id": "a", "function": function, "extra_content": extra }] }))
}

#[tokio::test]
async fn reasoning_goes_back_in_the_field_that_it_came_in() {
    let detail = |detail| delta(json!({ "reasoning": "x", "reasoning_details": [detail] }));
    let stream = [
        detail(json!({ "type": "reasoning.text", "index": 0, "text": "Let me " })),
        detail(json!({ "type": "reasoning.text", "index": 0, "text": "see." })),
        detail(json!({ "type": "reasoning.text", "index": 0, "signature": "c2ln" })),
        detail(json!({ "type": "reasoning.encrypted", "index": 0, "data": "opaque" })),
        calling(json!({ "google": { "thought_signature": "one" } })),
        DONE.to_owned(),
    ];
    let rig = Rig::answering([Answer::chunks(stream), Answer::text("ok")]);
    let reply = rig.ask(with_tools()).await.unwrap();
    rig.ask(after(&reply)).await.unwrap();
    let turn = &rig.bodies()[1]["messages"][2];
    let details = json!([
        { "type": "reasoning.text", "index": 0, "text": "Let me see.", "signature": "c2ln" },
        { "type": "reasoning.encrypted", "index": 0, "data": "opaque" },
    ]);
    assert_eq!((&turn["reasoning_details"], turn.get("reasoning")), (&details, None));
    assert_eq!(turn["tool_calls"][0]["extra_content"]["google"]["thought_signature"], "one");
}

#[tokio::test]
async fn a_server_that_refuses_its_own_reasoning_is_spared_it() {
    let thought = |text| delta(json!({ "reasoning_content": text }));
    let rig = Rig::answering([
        Answer::chunks([thought("Let me "), thought("see."), calling(Value::Null), DONE.into()]),
        Answer::status(400, json!({ "message": "property 'reasoning_content' is unsupported" })),
        Answer::text("ok"),
    ]);
    let reply = rig.ask(with_tools()).await.unwrap();
    rig.ask(after(&reply)).await.unwrap();
    let sent =
        rig.bodies().into_iter().map(|body| body["messages"][2]["reasoning_content"].clone());
    assert_eq!(sent.collect::<Value>(), json!([null, "Let me see.", null]));
}

#[tokio::test]
async fn a_history_is_reshaped_only_as_far_as_the_chat_template_demands() {
    let refusal = |message| Answer::status(500, json!({ "error": { "message": message } }));
    let rig = Rig::answering([
        refusal("Conversation roles must alternate user/assistant/user/assistant/..."),
        refusal("System role not supported"),
        Answer::text("ok"),
    ]);
    rig.ask(ragged()).await.unwrap();
    let initials = |call: &Call| call.messages().iter().map(|(role, _)| &role[..1]).collect();
    let calls = rig.server.calls();
    assert_eq!(calls.iter().map(initials).collect::<Vec<String>>(), ["sauasua", "suauau", "uauau"]);
    assert!(calls[2].text().contains("Be brief.") && calls[2].text().contains("Be kind."));
}

#[tokio::test]
async fn an_overflow_is_not_retried_whatever_its_status() {
    let overflow = json!({ "error": { "type": "exceed_context_size_error", "message": "No." } });
    let faults = [400, 500].map(|status| (Answer::status(status, &overflow), Rejected, "shorten"));
    assert_lasting(|_| {}, faults).await;
}
