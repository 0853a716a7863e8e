use std::time::Duration;

use super::*;

pub fn model(spec: &mut ModelSpec) {
    spec.provider = Provider::Ollama;
}

fn line(message: Value) -> String {
    format!("{}\n", json!({ "model": "tiny", "message": message, "done": false }))
}

fn end(reason: &str, read: u32) -> String {
    let end =
        json!({ "done": true, "done_reason": reason, "prompt_eval_count": read, "eval_count": 2 });
    format!("{end}\n")
}

fn says(text: &str) -> Answer {
    let thinking = line(json!({ "content": "", "thinking": "Hmm." }));
    by_byte(thinking + &line(json!({ "content": text })) + &end("stop", 5))
}

fn error(text: &str) -> Value {
    json!({ "error": text })
}

#[tokio::test]
async fn a_reply_streams_and_the_window_is_always_set() {
    let rig = rig(model, [says(SCRIPTS), Answer::chunks([end("length", 5).trim_end()])]);
    let (reply, pieces) = rig.stream(hello()).await;
    assert_eq!((pieces, reply.unwrap().usage), (vec![SCRIPTS.to_owned()], tokens(5, 2)));
    assert_eq!(rig.ask(judging()).await.unwrap().finish, Finish::Length);
    let calls = rig.server.calls();
    assert_eq!(calls[0].path, "/api/chat");
    let body = json!({
        "model": "tiny",
        "messages": [{ "role": "user", "content": "hello there" }],
        "stream": true,
        "truncate": false,
        "shift": false,
        "options": { "num_ctx": 8192 },
    });
    assert_eq!(calls[0].body, body);
    let options =
        json!({ "num_ctx": 8192, "temperature": 0.0, "num_predict": 64, "seed": i32::MAX });
    assert_eq!([&calls[1].body["options"], &calls[1].body["format"]], [&options, &score_schema()]);
}

#[tokio::test]
async fn calls_without_ids_stay_apart_and_are_answered_by_name() {
    let call = |id| json!({ "function": { "name": "cancel", "arguments": { "id": id } } });
    let message = json!({ "thinking": "Hmm.", "tool_calls": [call("A7"), call("B2")] });
    let rig = rig(model, [by_byte(line(message) + &end("stop", 5)), says("ok")]);
    let reply = rig.ask(with_tools()).await.unwrap();
    rig.ask(after(&reply)).await.unwrap();
    let messages = &rig.bodies()[1]["messages"];
    assert_eq!(messages[2]["thinking"], "Hmm.");
    assert_eq!(messages[2]["tool_calls"][1]["function"], call("B2")["function"]);
    assert_eq!([&messages[4]["role"], &messages[4]["tool_name"]], ["tool", "cancel"]);
}

#[tokio::test]
async fn a_prompt_that_an_older_server_cut_is_an_error() {
    let long = || Request { messages: vec![Message::user("word ".repeat(6000))], ..hello() };
    let reading = |read| Answer::chunks([line(json!({ "content": "ok" })), end("stop", read)]);
    let rig = rig(model, [reading(2048), reading(8192), reading(6020)]);
    for read in [2048, 8192] {
        let error = rig.ask(long()).await.unwrap_err();
        assert_says(&error, &format!("cut the prompt to {read} tokens; raise the model's context"));
    }
    assert_eq!(rig.ask(long()).await.unwrap().content, "ok");
}

#[tokio::test]
async fn a_full_queue_passes_and_an_overflow_does_not() {
    let half = line(json!({ "content": "half" }));
    let faults = [
        Answer::status(503, error("server busy, please try again")),
        Answer::chunks([&half]),
        Answer::chunks([&half, "{\"message\":{\"cont"]),
        Answer::chunks([half.clone(), format!("{}\n", error("the runner stopped"))]),
    ];
    assert_passing(model, says, faults).await;
    let overflow = error("the input length exceeds the context length");
    let faults = [400, 200]
        .map(|status| (Answer::status(status, &overflow), Rejected, "context_length from 8192"));
    assert_lasting(model, faults).await;
}

#[tokio::test]
async fn not_running_no_models_and_not_pulled_are_three_messages() {
    let tags = |models| Answer::status(200, json!({ "models": models }));
    let rig = rig(model, [tags(json!([{ "name": "my-tune:latest" }])), tags(json!([]))]);
    assert_eq!(list(&rig, Provider::Ollama).await.unwrap(), ["my-tune:latest"]);
    assert_eq!(rig.server.calls()[0].path, "/api/tags");
    assert_says(&list(&rig, Provider::Ollama).await.unwrap_err(), "has no models");

    let missing = Answer::status(404, error("model 'tiny' not found"));
    assert_lasting(model, [(missing, Unavailable, "not pulled, so run: ollama pull tiny")]).await;

    // A port that is ours, and that refuses connections because it does not listen.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let mut spec = spec(&format!("http://{}", socket.local_addr().unwrap()));
    model(&mut spec);
    let absent = hosted_model_names(&spec, None, &with_key(), &Network::new(true)).await;
    assert_says(&absent.unwrap_err(), "Ollama is not running");
}

#[tokio::test]
async fn requests_wait_in_our_queue_and_not_in_ollamas() {
    let (active, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let rig = Rig::with_spec(model, move |_| {
        seen.fetch_max(active.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::sleep(Duration::from_millis(10));
        active.fetch_sub(1, Ordering::SeqCst);
        says("ok")
    });
    futures::future::try_join_all((0..20).map(|_| rig.ask(hello()))).await.unwrap();
    let allowed = std::env::var("OLLAMA_NUM_PARALLEL").map_or(1, |it| it.parse().unwrap());
    assert!(most.load(Ordering::SeqCst) <= allowed);
}
