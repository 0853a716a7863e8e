use rehearsal_connect::hosted_model_names;
use rehearsal_core::{Finish, ModelErrorKind, Usage};

use crate::*;

#[tokio::test]
async fn a_reply_streams_and_reports_usage() {
    let rig = Rig::answering([Answer::text("We open at nine.")]);
    rig.ask(hello()).await.unwrap();
    let (reply, pieces) = rig.stream(hello()).await;
    let reply = reply.unwrap();
    assert_eq!(pieces, ["We ", "open ", "at ", "nine."]);
    assert_eq!((reply.content.as_str(), reply.finish), ("We open at nine.", Finish::Complete));
    assert_eq!(reply.usage, Some(Usage { input_tokens: 2, output_tokens: 4 }));
    let call = &rig.server.calls()[0];
    assert_eq!((call.method.as_str(), call.path.as_str()), ("POST", "/v1/chat/completions"));
    assert_eq!(call.header("Authorization"), Some(format!("Bearer {KEY}").as_str()));
}

#[tokio::test]
async fn plain_json_answers_a_streaming_request_and_missing_usage_is_unknown() {
    let body = json!({ "choices": [{ "message": { "content": "Hi" }, "finish_reason": "novel" }] });
    let (reply, pieces) = Rig::answering([Answer::status(200, body)]).stream(hello()).await;
    let reply = reply.unwrap();
    assert_eq!((reply.content.as_str(), reply.usage), ("Hi", None));
    assert_eq!(pieces, ["Hi"]);
}

#[tokio::test]
async fn characters_split_across_chunks_arrive_whole() {
    let text = "订单已取消。تم الإلغاء Grüße 👋";
    let bytes = (text_event(text) + DONE).into_bytes();
    let halves = [r"Hi \ud83d", r"\udc4b!"].map(|half| {
        format!("data: {{\"choices\":[{{\"delta\":{{\"content\":\"{half}\"}}}}]}}\n\n")
    });
    let rig = Rig::answering([
        Answer::chunks(bytes.chunks(1)),
        Answer::chunks([&halves[0], &halves[1], DONE]),
    ]);
    assert_eq!(rig.ask(hello()).await.unwrap().content, text);
    assert_eq!(rig.ask(hello()).await.unwrap().content, "Hi 👋!");
}

#[tokio::test]
async fn every_spelling_of_an_event_stream_reads_alike() {
    let plain = text_event("a") + &text_event("b") + DONE;
    let streams = [
        plain.replace('\n', "\r\n"),
        plain.replace("\n\n", "\n"),
        plain.replace("data: ", "data:").trim_end().to_owned(),
        plain.replace("[{", "[\ndata: {"),
        format!("\u{feff}: working\n\nevent: message\nid: 1\n{plain}"),
        event(json!({ "choices": [], "error": null }))
            + &event(json!({ "choices": [{}] }))
            + &plain,
    ];
    for stream in streams {
        let reply =
            Rig::answering([Answer::chunks(stream.as_bytes().chunks(3))]).ask(hello()).await;
        assert_eq!(reply.map(|reply| reply.content).as_deref(), Ok("ab"), "{stream:?}");
    }
}

#[tokio::test]
async fn finish_reasons_and_refusals_are_kept() {
    let rig = Rig::answering([
        Answer::text("The bot ga").finish("length"),
        Answer::text("Well").finish("content_filter"),
        Answer::chunks([&delta(json!({ "content": null, "refusal": "I cannot." })), DONE]),
    ]);
    for expected in [
        ("The bot ga", Finish::Length),
        ("Well", Finish::Filtered),
        ("I cannot.", Finish::Complete),
    ] {
        let reply = rig.ask(hello()).await.unwrap();
        assert_eq!((reply.content.as_str(), reply.finish), expected);
    }
}

#[tokio::test]
async fn tool_calls_are_joined_and_invalid_arguments_stay_text() {
    let part = |index: u8, id: Option<&str>, name: Option<&str>, arguments: &str| {
        let function = json!({ "name": name, "arguments": arguments });
        delta(json!({ "tool_calls": [{ "index": index, "id": id, "function": function }] }))
    };
    let rig = Rig::answering([
        Answer::chunks([
            part(0, Some("a"), Some("cancel"), "{\"id\":"),
            part(1, Some("b"), Some("list"), ""),
            part(0, None, None, "\"A7\"}"),
            part(1, Some("c"), Some("count"), "{}"),
            DONE.to_owned(),
        ]),
        Answer::tool_call("cancel", "{\"id\": A7"),
    ]);
    let reply = rig.ask(hello()).await.unwrap();
    let expected = json!([
        { "id": "a", "name": "cancel", "arguments": { "id": "A7" } },
        { "id": "b", "name": "list", "arguments": {} },
        { "id": "c", "name": "count", "arguments": {} },
    ]);
    assert_eq!((json!(reply.tool_calls), reply.content.as_str()), (expected, ""));
    assert_eq!(rig.ask(hello()).await.unwrap().tool_calls[0].arguments, "{\"id\": A7");
}

#[tokio::test]
async fn an_answer_that_is_no_completion_is_an_error_with_its_raw_text() {
    for body in ["<html>Welcome</html>", r#"{"choices":[]}"#, r#"{"answer":"hi"}"#, "data: hi\n\n"]
    {
        let error = Rig::answering([Answer::status(200, body)]).ask(hello()).await.unwrap_err();
        assert_eq!(error.kind, ModelErrorKind::Malformed);
        assert!(body.contains(&error.raw.unwrap()));
    }
}

#[tokio::test]
async fn a_reply_past_the_size_limit_is_refused_and_not_retried() {
    let body = json!({ "choices": [{ "message": { "content": "a".repeat(17 << 20) } }] });
    let rig = Rig::answering([Answer::status(200, body)]);
    assert_says(&rig.ask(hello()).await.unwrap_err(), "16 MiB");
    assert_eq!(rig.server.calls().len(), 1);
}

#[tokio::test]
async fn models_are_listed_with_the_key_being_tried() {
    let server = ChatServer::start(|_| Answer::models(&["my-tune:latest", "big", "big"]));
    let (spec, network) = (spec(&server.base_url()), Network::new(true));
    let names = hosted_model_names(&spec, Some(" sk-new-key\n"), &with_key(), &network).await;
    assert_eq!(names.unwrap(), ["big", "my-tune:latest"]);
    let call = &server.calls()[0];
    assert_eq!((call.method.as_str(), call.path.as_str()), ("GET", "/v1/models"));
    assert_eq!(call.header("authorization"), Some("Bearer sk-new-key"));
}
