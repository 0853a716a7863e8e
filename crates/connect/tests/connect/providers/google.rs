use super::*;

pub fn model(spec: &mut ModelSpec) {
    spec.provider = Provider::Google;
}

fn chunk(parts: Value) -> String {
    event(json!({ "candidates": [{ "content": { "role": "model", "parts": parts } }] }))
}

fn end(reason: &str) -> String {
    let usage =
        json!({ "promptTokenCount": 5, "candidatesTokenCount": 2, "thoughtsTokenCount": 30 });
    event(json!({ "candidates": [{ "finishReason": reason }], "usageMetadata": usage }))
}

fn says(text: &str) -> Answer {
    let thought = chunk(json!([{ "text": "Hmm.", "thought": true }]));
    by_byte(thought + &chunk(json!([{ "text": text }])) + &end("STOP"))
}

fn error(code: u16, message: &str, details: Value) -> Answer {
    Answer::status(
        code,
        json!({ "error": { "code": code, "message": message, "details": details } }),
    )
}

fn exhausted(quota: &str) -> Answer {
    let details = json!([{ "violations": [{ "quotaId": quota }] }, { "retryDelay": "0.01s" }]);
    error(429, "You exceeded your current quota.", details)
}

#[tokio::test]
async fn a_reply_streams_without_its_thoughts_which_count_as_output() {
    let rig = rig(model, [says(SCRIPTS)]);
    let (reply, pieces) = rig.stream(hello()).await;
    assert_eq!((pieces, reply.unwrap().usage), (vec![SCRIPTS.to_owned()], tokens(5, 32)));
    let call = &rig.server.calls()[0];
    assert_eq!(call.path, "/v1beta/models/tiny:streamGenerateContent?alt=sse");
    assert_eq!(call.header("x-goog-api-key"), Some(KEY));
    let contents = json!([{ "role": "user", "parts": [{ "text": "hello there" }] }]);
    assert_eq!(call.body, json!({ "contents": contents }));
}

#[tokio::test]
async fn settings_take_their_wire_form_and_a_name_stays_in_its_place() {
    let edit = |spec: &mut ModelSpec| {
        model(spec);
        (spec.name, spec.reasoning_effort) = ("models/a/b?c".into(), Some("low".into()));
    };
    let rig = rig(edit, [says("{}")]);
    rig.ask(Request { messages: ragged().messages, ..judging() }).await.unwrap();
    let call = &rig.server.calls()[0];
    assert_eq!(call.path, "/v1beta/models/a%2Fb%3Fc:streamGenerateContent?alt=sse");
    let settings = json!({
        "temperature": 0.0,
        "maxOutputTokens": 64,
        "seed": i32::MAX,
        "thinkingConfig": { "thinkingLevel": "low" },
        "responseMimeType": "application/json",
        "responseJsonSchema": score_schema(),
    });
    assert_eq!(call.body["generationConfig"], settings);
    assert_eq!(call.body["systemInstruction"]["parts"][0]["text"], "Be brief.\n\nBe kind.");
    let roles = call.body["contents"].as_array().unwrap().iter().map(|turn| turn["role"].clone());
    assert_eq!(roles.collect::<Value>(), json!(["user", "model", "user", "model", "user"]));
}

#[tokio::test]
async fn signatures_go_back_on_their_own_parts() {
    let parts = [
        json!({ "functionCall": { "name": "cancel", "args": { "id": "A7" } }, "thoughtSignature": "one" }),
        json!({ "functionCall": { "name": "cancel", "id": "b" } }),
        json!({ "text": "", "thoughtSignature": "two" }),
    ];
    let text = chunk(json!([{ "text": "One " }])) + &chunk(json!([{ "text": "moment." }]));
    let own = rig(model, [by_byte(text + &chunk(json!(parts)) + &end("STOP")), says("ok")]);
    let reply = own.ask(with_tools()).await.unwrap();
    let arguments: Value = reply.tool_calls.iter().map(|call| call.arguments.clone()).collect();
    assert_eq!(arguments, json!([{ "id": "A7" }, {}]));
    own.ask(after(&reply)).await.unwrap();

    let body = &own.bodies()[1];
    let declared = &body["tools"][0]["functionDeclarations"][0];
    assert_eq!(declared["parametersJsonSchema"], cancel_order().parameters);
    let replayed = json!([{ "text": "One moment." }, parts[0], parts[1], parts[2]]);
    assert_eq!(body["contents"][1], json!({ "role": "model", "parts": replayed }));
    let results = json!([
        { "functionResponse": { "name": "cancel", "response": { "output": "done" } } },
        { "functionResponse": { "id": "b", "name": "cancel", "response": { "error": "done" } } },
    ]);
    assert_eq!(body["contents"][2], json!({ "role": "user", "parts": results }));

    let other = rig(model, [says("ok")]);
    other.ask(after(&reply)).await.unwrap();
    let call = &other.bodies()[0]["contents"][1]["parts"][1];
    assert_eq!(call["thoughtSignature"], "skip_thought_signature_validator");
}

#[tokio::test]
async fn finish_reasons_and_blocked_prompts_are_kept() {
    for (stream, finish) in [
        (end("MAX_TOKENS"), Finish::Length),
        (end("RECITATION"), Finish::Filtered),
        (event(json!({ "promptFeedback": { "blockReason": "SAFETY" } })), Finish::Filtered),
        (end("NOVEL"), Finish::Complete),
    ] {
        assert_eq!(
            rig(model, [Answer::chunks([stream])]).ask(hello()).await.unwrap().finish,
            finish
        );
    }
}

#[tokio::test]
async fn a_minutes_quota_passes_and_a_days_stops_the_run() {
    let half = chunk(json!([{ "text": "half" }]));
    let failed = event(json!({ "error": { "code": 503, "message": "Busy" } }));
    let faults = [
        exhausted("GenerateRequestsPerMinutePerProjectPerModel"),
        Answer::chunks([&half]),
        Answer::chunks([&half, &failed]),
    ];
    assert_passing(model, says, faults).await;
    let faults = [
        (exhausted("GenerateRequestsPerDayPerProjectPerModel"), Unavailable, "quota or credit"),
        (error(400, "No.", json!([{ "reason": "API_KEY_INVALID" }])), Unavailable, "check the key"),
        (Answer::chunks([end("MALFORMED_FUNCTION_CALL")]), Malformed, "MALFORMED_FUNCTION_CALL"),
    ];
    assert_lasting(model, faults).await;
}

#[tokio::test]
async fn every_page_is_read_and_only_models_that_chat_are_listed() {
    let entry = |name, method| json!({ "name": name, "supportedGenerationMethods": [method] });
    let first = [entry("models/z", "generateContent"), entry("models/e", "embedContent")];
    let pages = [
        json!({ "models": first, "nextPageToken": "n&2" }),
        json!({ "models": [entry("models/a", "generateContent")] }),
    ];
    let rig = rig(model, pages.map(|page| Answer::status(200, page)));
    assert_eq!(list(&rig, Provider::Google).await.unwrap(), ["a", "z"]);
    assert_eq!(rig.server.calls()[1].path, "/v1beta/models?pageSize=1000&pageToken=n%262");
}
