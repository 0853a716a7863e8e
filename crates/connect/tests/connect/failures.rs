use std::time::{Duration, SystemTime};

use rehearsal_core::ModelErrorKind::{Rejected, Transport, Unavailable};

use crate::*;

fn error_body(code: &str) -> Value {
    json!({ "error": { "message": "No.", "type": null, "code": code } })
}

#[tokio::test]
async fn a_wait_hint_is_obeyed_and_shown() {
    let limited = || Answer::status(429, error_body("rate_limit_exceeded"));
    let rig = Rig::answering([
        limited().header("Retry-After", "0.05"),
        limited().header("Retry-After", "500").header("retry-after-ms", "20"),
        Answer::status(429, json!([{ "error": { "details": [{ "retryDelay": "0.01s" }] } }])),
        Answer::text("ok"),
    ]);
    assert_eq!(rig.ask(hello()).await.unwrap().content, "ok");
    let waits = rig.waits.lock().unwrap();
    assert_eq!(waits.len(), 3);
    for (wait, hint) in waits.iter().zip([0.05, 0.02, 0.01]) {
        assert!((hint..hint * 1.11).contains(&wait.seconds), "{wait:?}");
        assert_eq!(wait.reason, "rate limited");
        assert!(rig.server.base_url().contains(&wait.host));
    }
}

#[tokio::test]
async fn what_will_not_pass_is_not_retried() {
    let tomorrow = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(86_400));
    let in_stream = event(json!({ "error": { "code": 400, "message": "Too long" } }));
    let cases = [
        (Answer::status(401, error_body("invalid_api_key")), Unavailable, "key in OPENAI_API_KEY"),
        (Answer::status(429, error_body("insufficient_quota")), Unavailable, "quota"),
        (Answer::status(402, "Pay"), Unavailable, "credit"),
        (Answer::status(429, "").header("Retry-After", "121"), Unavailable, "wait of 121 s"),
        (Answer::status(503, "").header("Retry-After", tomorrow), Unavailable, "wait of"),
        (Answer::status(200, error_body("insufficient_quota")), Unavailable, "quota"),
        (Answer::status(404, "<h1>Not found</h1>"), Rejected, "status 404"),
        (Answer::status(403, json!({ "error": "Flagged" })), Rejected, "403: \"Flagged\""),
        (Answer::chunks([&text_event("Hi"), &in_stream, DONE]), Rejected, "Too long"),
        (Answer::status(500, "").header("x-should-retry", "false"), Transport, "status 500"),
    ];
    for (answer, kind, words) in cases {
        let rig = Rig::answering([answer]);
        let error = rig.ask(hello()).await.unwrap_err();
        assert_says(&error, words);
        assert_eq!((error.kind, rig.server.calls().len()), (kind, 1), "{error:?}");
    }
}

#[tokio::test]
async fn passing_faults_are_retried() {
    let failed = event(json!({ "choices": [{ "delta": {}, "finish_reason": "error" }] }));
    let faults = [
        Answer::hang_up(),
        Answer::status(502, "Bad gateway"),
        Answer::status(200, ""),
        Answer::status(200, "{\"choices\": [{\"mess"),
        Answer::status(200, json!({ "error": { "code": 502, "message": "Upstream" } })),
        Answer::text("half a").dropped(),
        Answer::chunks([text_event("no end")]),
        Answer::chunks([&failed, DONE]),
        Answer::chunks(["event: error\ndata: {\"message\": \"Overloaded\"}\n\n"]),
    ];
    for fault in faults {
        let rig = Rig::answering([fault.clone(), Answer::text("ok")]);
        assert_eq!(rig.ask(hello()).await.unwrap().content, "ok", "{fault:?}");
    }
}

#[tokio::test]
async fn a_stream_that_never_ends_properly_is_an_error_that_keeps_its_text() {
    let rig = Rig::answering([Answer::chunks([text_event("Half a reply")])]);
    let error = rig.ask(hello()).await.unwrap_err();
    assert_eq!((error.kind, error.raw.as_deref()), (Transport, Some("Half a reply")));
    assert_eq!(rig.server.calls().len(), 5);
    assert!(rig.waits.lock().unwrap().iter().map(|wait| wait.seconds).sum::<f64>() < 4.0);
}

#[tokio::test]
async fn a_retried_reply_is_not_streamed_twice() {
    for (retried, shown) in [("We open at nine.", "We open at nine."), ("We shut.", "We open ")] {
        let cut = Answer::chunks([text_event("We op"), text_event("en ")]);
        let rig = Rig::answering([Answer::text("Hi"), cut, Answer::text(retried)]);
        rig.ask(hello()).await.unwrap();
        let (reply, pieces) = rig.stream(hello()).await;
        assert_eq!(reply.unwrap().content, retried);
        assert_eq!(pieces.concat(), shown);
    }
}

#[tokio::test]
async fn a_stalled_server_times_out_and_the_setting_is_named() {
    let stall = |_: &Call| Answer::text("late").after(Duration::from_secs(600));
    let error = Rig::with_spec(|s| s.timeout = Some(0.05), stall).ask(hello()).await.unwrap_err();
    assert_eq!(error.kind, Transport);
    assert_says(&error, "timed out after 0.05 s; raise the model's timeout");
    assert_says(&error, "tried 2 times");
}

#[test]
fn an_impossible_timeout_is_refused() {
    for timeout in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let spec = ModelSpec { timeout: Some(timeout), ..spec("http://localhost/v1") };
        let error = hosted_model(&spec, &with_key(), &Network::new(true)).err().unwrap();
        assert_says(&error, "timeout");
    }
}
