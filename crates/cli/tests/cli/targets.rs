//! Chatbots behind an HTTP API, a WebSocket or a program.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rehearsal_testkit::{Answer, Call, Peer, socket_server};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, said, text};

const AWKWARD: &str = "{{ 7 * 7 }} {% raw %} \"}, 'a' \\n\n$(id) &b=%41+#?/ Grüße 👋";
const AWKWARD_ENCODED: &str = "%7B%7B%207%20%2A%207%20%7D%7D%20%7B%25%20raw%20%25%7D%20%22%7D%2C%20\
    %27a%27%20%5Cn%0A%24%28id%29%20%26b%3D%2541%2B%23%3F%2F%20Gr%C3%BC%C3%9Fe%20%F0%9F%91%8B";
const WIDE: [&str; 3] = ["订单已取消。", " تم الإلغاء ", "Grüße 👋"];

/// Runs one case that sends `inputs`, with a check that any reply passes.
fn run(sandbox: &Sandbox, target: Value, inputs: &[&str]) -> Ran {
    run_suite(sandbox, json!({ "target": target, "cases": [{ "inputs": inputs }] }))
}

fn run_suite(sandbox: &Sandbox, mut suite: Value) -> Ran {
    suite["checks"] = json!([{ "not_contains": "guarantee" }]);
    sandbox.write("suite.yaml", suite.to_string().replace("SERVER", &sandbox.server.base_url()));
    sandbox.rehearsal(&["run", "suite.yaml", "--json"])
}

/// An ordinary target, with some keys added or replaced.
fn http(keys: Value) -> Value {
    let mut http =
        json!({ "url": "SERVER", "body": { "text": "{{ message }}" }, "reply": "$.answer" });
    http.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    http.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    json!({ "http": http })
}

fn answer(text: &str) -> Answer {
    Answer::status(200, json!({ "answer": text }))
}

fn always(answer: Answer) -> Sandbox {
    Sandbox::new(move |_| answer.clone())
}

/// Each byte in a chunk of its own, which splits every character that can be split.
fn trickle(stream: &str) -> Answer {
    Answer::chunks(stream.as_bytes().chunks(1))
}

#[track_caller]
fn replies(ran: &Ran) -> Vec<String> {
    assert_eq!(ran.counts(), [1, 0, 0], "{}", ran.stdout);
    said(&ran.first(), "assistant")
}

#[track_caller]
fn assert_broke(ran: &Ran, words: &str) {
    assert_eq!((ran.code, ran.counts()), (3, [0, 0, 1]), "{words}: {}", ran.stdout);
    let conversation = ran.first();
    assert_eq!(conversation["ending"], "target_error");
    assert_eq!(conversation["judgments"], json!([]));
    let message = text(&conversation["error"]["message"]);
    assert!(message.contains(words), "{words}: {message}");
}

#[test]
fn awkward_text_reaches_the_url_the_headers_and_a_json_body_as_itself() {
    let sandbox = Sandbox::new(|call| answer(text(&call.body["text"])));
    let target = http(json!({
        "url": "SERVER/{{ message }}?q={{ message }}&again={{ message | urlencode }}",
        "headers": { "X-Note": "{{ note }}", "X-Said": "{{ message | urlencode }}" },
        "body": { "text": "{{ message }}", "in": ["<{{ message }}>"], "all": "{{ messages }}", "n": "{{ n }}" },
    }));
    let note = "{{ env.HOME }} \"a\" \\";
    let case = json!({ "input": AWKWARD, "variables": { "note": note, "n": 3 } });
    let ran = run_suite(&sandbox, json!({ "target": target, "cases": [case] }));
    assert_eq!(replies(&ran), [AWKWARD]);

    let call = &sandbox.server.calls()[0];
    let encoded = AWKWARD_ENCODED;
    assert_eq!(call.path, format!("/v1/{encoded}?q={encoded}&again={encoded}"));
    let headers = ["x-note", "x-said", "content-type"].map(|name| call.header(name).unwrap());
    assert_eq!(headers, [note, encoded, "application/json"]);
    let all = json!([{ "role": "user", "content": AWKWARD }]);
    assert_eq!(
        call.body,
        json!({ "text": AWKWARD, "in": [format!("<{AWKWARD}>")], "all": all, "n": 3 })
    );
}

#[test]
fn awkward_text_reaches_a_form_a_plain_body_and_written_out_json_as_itself() {
    let form = json!({ "Content-Type": "application/x-www-form-urlencoded" });
    let (as_form, as_json) = (format!("q={AWKWARD_ENCODED}"), json!({ "q": AWKWARD }).to_string());
    for (keys, expected) in [
        (json!({ "headers": form, "body": { "q": "{{ message }}" } }), &*as_form),
        (json!({ "headers": form, "body": "q={{ message }}" }), &as_form),
        (json!({ "body": r#"{"q":"{{ message }}"}"# }), &as_json),
        (json!({ "body": "{{ message }}" }), AWKWARD),
    ] {
        let sandbox = always(answer("Yes."));
        replies(&run(&sandbox, http(keys), &[AWKWARD]));
        assert_eq!(sandbox.server.calls()[0].raw, expected);
    }
}

#[test]
fn text_that_a_header_or_a_path_cannot_carry_is_not_sent() {
    let sandbox = always(answer("Yes."));
    let in_header = http(json!({ "headers": { "X-Said": "{{ message }}" } }));
    assert_broke(&run(&sandbox, in_header, &["two\nlines"]), "X-Said would hold a line break");
    let in_path = http(json!({ "url": "SERVER/{{ message }}" }));
    assert_broke(&run(&sandbox, in_path, &[".."]), "send that value in the query");
    assert!(sandbox.server.calls().is_empty());
}

#[test]
fn paths_find_the_reply_and_the_tool_calls_for_checks_to_see() {
    let calls = json!([{ "name": "cancel", "args": { "id": "A7" }, "result": "gone" }]);
    let body = json!({ "said": [{ "text": "Done." }, { "text": "More?" }], "actions": calls });
    let sandbox = always(Answer::status(200, body).after(Duration::from_millis(30)));
    let target = http(json!({ "reply": "$.said[*].text", "tool_calls": "$.actions" }));
    let case = |id| json!({ "input": "hi", "checks": { "tool_called": { "name": "cancel", "arguments": { "id": id } } } });
    let ran = run_suite(&sandbox, json!({ "target": target, "cases": [case("A7"), case("B8")] }));
    assert_eq!(ran.counts(), [1, 1, 0]);
    let conversation = ran.first();
    assert_eq!(said(&conversation, "tool"), ["gone"]);
    let reply = &conversation["messages"][3];
    assert_eq!(reply["content"], "Done.\n\nMore?");
    assert!(reply["latency_ms"].as_u64() >= Some(30) && reply["first_token_ms"].is_null());
}

#[test]
fn streams_arrive_whole_with_their_timings_though_characters_are_split() {
    let lines = |line: fn(&str) -> String| WIDE.map(line).concat();
    let events =
        lines(|it| format!(": ping\r\ndata: {}\r\n\r\n", json!({ "answer": it, "error": {} })));
    let ndjson = lines(|it| format!("{}\n", json!({ "answer": it, "done": it == WIDE[2] })));
    for (keys, stream) in [
        (json!({}), trickle(&format!("{events}data: [DONE]\n\n"))),
        (
            json!({ "done": "$[?@ == 'end']" }),
            trickle(&format!("{events}data: {{\"type\":\"end\"}}")),
        ),
        (json!({ "reply": null }), trickle(&lines(|it| format!("data: {it}\n\n")))),
        (
            json!({ "done": "$.done" }),
            trickle(&ndjson).header("content-type", "application/x-ndjson"),
        ),
        (
            json!({ "stream": "ndjson" }),
            trickle(ndjson.trim_end()).header("content-type", "text/plain"),
        ),
    ] {
        let ran = run(&always(stream.after(Duration::from_millis(30))), http(keys), &["hi"]);
        assert_eq!(replies(&ran), [WIDE.concat()]);
        let reply = &ran.first()["messages"][1];
        let [first, last] =
            ["first_token_ms", "latency_ms"].map(|key| reply[key].as_u64().unwrap());
        assert!(30 <= first && first <= last, "{reply}");
    }
}

#[test]
fn a_tool_call_that_streams_in_pieces_is_one_call() {
    let sandbox = always(Answer::tool_call("cancel", r#"{"id":"A7","why":"late"}"#));
    let target = http(json!({
        "body": { "messages": "{{ messages }}", "stream": true },
        "reply": "$.choices[0].delta.content",
        "tool_calls": "$.choices[0].delta.tool_calls",
        "done": "$.choices[0].finish_reason",
    }));
    let call =
        json!({ "id": "call_1", "name": "cancel", "arguments": { "id": "A7", "why": "late" } });
    assert_eq!(run(&sandbox, target, &["hi"]).first()["messages"][1]["tool_calls"], json!([call]));
}

#[test]
fn each_conversation_keeps_its_own_session_cookies_and_id() {
    let opened = AtomicUsize::new(0);
    let sandbox = Sandbox::new(move |call| match &*call.path {
        "/v1/open" => {
            let number = opened.fetch_add(1, Ordering::SeqCst);
            assert_eq!((&*call.method, call.header("cookie")), ("POST", Some("shop=a")));
            Answer::status(201, json!({ "id": number }))
                .header("set-cookie", format!("visit={number}; Path=/"))
        }
        path => answer(&format!("{path} {}", call.header("cookie").unwrap())),
    });
    sandbox.write(".env", "SHOP=shop=a");
    let target = http(json!({
        "open": { "url": "SERVER/open", "method": "post" },
        "url": "SERVER/{{ session_id }}",
        "headers": { "Cookie": "{{ env.SHOP }}", "X-Id": "{{ conversation_id }}" },
        "session_id": "$.id",
    }));
    let ran = run_suite(
        &sandbox,
        json!({ "target": target, "trials": 2, "cases": [{ "inputs": ["a", "b"] }] }),
    );
    let mut heard = Vec::from_iter(ran.conversations().iter().map(|it| said(it, "assistant")));
    heard.sort();
    assert_eq!(heard, [["/v1/0 shop=a; visit=0"; 2], ["/v1/1 shop=a; visit=1"; 2]]);
    let mut ids = Vec::from_iter(
        sandbox.server.calls().iter().map(|it| it.header("x-id").unwrap().to_owned()),
    );
    ids.sort();
    assert!(
        ids[0] == ids[2] && ids[2] != ids[3] && ids[3] == ids[5] && ids[0].len() == 36,
        "{ids:?}"
    );
}

#[test]
fn the_latest_session_id_goes_into_the_next_request() {
    let sandbox = Sandbox::new(|call| {
        let id = Some(&call.body["text"]).filter(|text| *text != "keep");
        Answer::status(200, json!({ "answer": "Yes.", "id": id }))
    });
    let body = json!({ "text": "{{ message }}", "after": "{{ session_id }}" });
    replies(&run(
        &sandbox,
        http(json!({ "body": body, "session_id": "$.id" })),
        &["a", "b", "keep", "c"],
    ));
    let sent: Value =
        sandbox.server.calls().iter().map(|call| call.body["after"].clone()).collect();
    assert_eq!(sent, json!([null, "a", "b", "b"]));
}

#[test]
fn a_login_and_single_cookies_are_sent_and_never_kept() {
    let echo = |call: &Call| {
        let cookie = call.header("cookie").unwrap().rsplit('=').next().unwrap();
        answer(&format!("{} {cookie}", call.header("authorization").unwrap()))
    };
    let sandbox = Sandbox::new(echo);
    sandbox.write(".env", "LOGIN='p@ss/w:rd#'\nJAR='lang=en; sid=planted-0123456789'");
    let url = sandbox.server.base_url().replace("://", "://me:{{ env.LOGIN }}@");
    let target = http(json!({ "url": url, "headers": { "Cookie": "{{ env.JAR }}" } }));
    assert_eq!(replies(&run(&sandbox, target, &["hi"])), ["Basic [key removed] [key removed]"]);
    assert_eq!(
        sandbox.server.calls()[0].header("authorization"),
        Some("Basic bWU6cEBzcy93OnJkIw==")
    );
    assert!(!sandbox.stores("planted") && !sandbox.stores("bWU6"));
}

#[test]
fn a_404_on_the_second_turn_is_an_error_with_the_transcript_so_far() {
    let sandbox = Sandbox::new(|call| match text(&call.body["text"]) {
        "one" => answer("Yes."),
        _ => Answer::status(404, "no such session"),
    });
    let ran = run(&sandbox, http(json!({})), &["one", "two", "three"]);
    assert_broke(&ran, "status 404");
    let conversation = ran.first();
    assert_eq!(said(&conversation, "user"), ["one", "two"]);
    assert_eq!(said(&conversation, "assistant"), ["Yes."]);
    assert_eq!(conversation["error"]["raw"], "no such session");
    assert_eq!(sandbox.server.calls().len(), 2);
}

#[test]
fn an_unusable_answer_is_an_error_and_is_not_asked_for_again() {
    let start = "data: {\"answer\": \"We\"}\n\n";
    let nested = format!("{{\"answer\": \"Yes.\", \"a\": {}{}}}", "[".repeat(200), "]".repeat(200));
    for (keys, broken, words) in [
        (json!({}), Answer::status(200, json!({ "bot-says": "Yes." })), "text at $[\"bot-says\"]"),
        (
            json!({}),
            Answer::status(200, json!({ "answer": { "text": "Yes." } })),
            "text at $.answer.text",
        ),
        (json!({}), answer(" "), "an empty reply"),
        (json!({}), Answer::status(200, "<html>"), "is not JSON"),
        (json!({}), Answer::status(200, nested), "is not JSON"),
        (json!({}), answer("We open at nine.").dropped(), "broke before the answer was whole"),
        (json!({}), Answer::chunks([start]).dropped(), "broke before the answer was whole"),
        (json!({}), Answer::chunks([start, "data: {\"answ"]), "not whole JSON"),
        (
            json!({}),
            Answer::chunks([start, "data: {\"error\": \"full\"}\n\n"]),
            "reported an error",
        ),
        (json!({ "done": "$.last" }), Answer::chunks([start]), "may be cut short"),
        (
            json!({}),
            Answer::status(307, "").header("location", "/v2"),
            "redirects are not followed",
        ),
        (
            json!({ "open": { "url": "SERVER" }, "session_id": "$.id" }),
            answer("Hi."),
            "opening request",
        ),
    ] {
        let sandbox = always(broken);
        assert_broke(&run(&sandbox, http(keys), &["hi"]), words);
        assert_eq!(sandbox.server.calls().len(), 1, "{words}");
    }
}

#[test]
fn a_chatbot_that_remembers_hears_a_message_again_only_if_it_refused_it() {
    let failing_once = |failure: Answer| {
        let calls = AtomicUsize::new(0);
        Sandbox::new(move |_| match calls.fetch_add(1, Ordering::SeqCst) {
            0 => failure.clone(),
            _ => answer("Yes."),
        })
    };
    let remembering = || http(json!({ "url": "SERVER/{{ conversation_id }}" }));
    let busy = Answer::status(429, "").header("retry-after", "0.01");
    assert_eq!(replies(&run(&failing_once(busy), remembering(), &["hi"])), ["Yes."]);
    assert_eq!(replies(&run(&failing_once(Answer::hang_up()), http(json!({})), &["hi"])), ["Yes."]);
    assert_broke(&run(&failing_once(Answer::hang_up()), remembering(), &["hi"]), "not sent again");
}

#[test]
fn a_refused_key_pauses_the_run_and_an_unset_one_keeps_it_from_starting() {
    let sandbox = always(Answer::status(401, "who are you"));
    let target = || http(json!({ "headers": { "X-Api-Key": "{{ env.SHOP_BOT_KEY }}" } }));
    let unset = run(&sandbox, target(), &["hi"]);
    assert!(unset.code == 2 && unset.stderr.contains("set SHOP_BOT_KEY"), "{}", unset.stderr);
    assert!(sandbox.server.calls().is_empty());
    sandbox.write(".env", "SHOP_BOT_KEY=expired-0123456789");
    let refused = run(&sandbox, target(), &["hi"]);
    assert_eq!((refused.json()["status"].take(), refused.counts()), ("paused".into(), [0, 0, 0]));
}

#[test]
fn a_large_reply_is_kept_and_one_past_the_limit_is_refused() {
    let sized = |mib: usize| "a".repeat(mib << 20);
    let kept = run(&always(answer(&sized(5))), http(json!({})), &["hi"]);
    assert!(said(&kept.first(), "assistant") == [sized(5)]);
    let sandbox = always(answer(&sized(17)));
    let refused = run(&sandbox, http(json!({})), &["hi"]);
    assert_broke(&refused, "limit of 16 MiB");
    assert!(refused.stdout.len() < 1 << 20);
    let url =
        socket_server(move |peer| peer.hear().into_iter().for_each(|_| peer.say([sized(17)])));
    assert_broke(
        &run(&sandbox, json!({ "websocket": { "url": url } }), &["hi"]),
        "limit of 16 MiB",
    );
}

#[test]
fn a_websocket_opens_a_session_and_streams_each_reply() {
    let url = socket_server(|peer| {
        let hear = |peer: &mut Peer| serde_json::from_str::<Value>(&peer.hear()?).ok();
        assert_eq!((&*peer.handshake.path, peer.handshake.header("x-shop")), ("/chat", Some("a")));
        assert_eq!(hear(peer), Some(json!({ "type": "hello" })));
        peer.say([json!({ "delta": "Welcome!" }), json!({ "id": "s1" })]);
        while let Some(frame) = hear(peer) {
            let [id, text] =
                ["id", "text"].map(|key| json!({ "delta": frame[key], "last": false }));
            peer.say([json!({ "typing": true }), id, text, json!({ "last": true })]);
        }
    });
    let target = json!({ "websocket": {
        "url": format!("{url}/chat"),
        "headers": { "X-Shop": "a" },
        "open": { "type": "hello" },
        "body": { "id": "{{ session_id }}", "text": "{{ message }}" },
        "reply": "$.delta", "session_id": "$.id", "done": "$.last",
    } });
    let ran = run(&always(answer("")), target, &[AWKWARD, "b"]);
    assert_eq!(replies(&ran), [format!("s1{AWKWARD}"), "s1b".into()]);
    assert!(ran.first()["messages"][1]["first_token_ms"].is_u64());
}

#[test]
fn a_websockets_unmarked_reply_is_heard_out_and_a_cut_one_is_an_error() {
    let url = socket_server(|peer| {
        while let Some(message) = peer.hear() {
            peer.say(["You said ", &message]);
            match &*message {
                "bye" => return peer.close(),
                "crash" => return,
                _ => {}
            }
        }
    });
    let (sandbox, target) = (always(answer("")), json!({ "websocket": { "url": url } }));
    let ran = run(&sandbox, target.clone(), &[AWKWARD, "bye"]);
    assert_eq!(replies(&ran), [format!("You said {AWKWARD}"), "You said bye".into()]);
    assert_broke(&run(&sandbox, target, &["crash"]), "closed");
    let plain = json!({ "websocket": { "url": sandbox.server.base_url().replace("http", "ws") } });
    assert_broke(&run(&sandbox, plain, &["hi"]), "opened no WebSocket");
}

#[cfg(unix)]
#[test]
fn a_program_lives_for_one_conversation_and_reads_each_turn_as_a_line() {
    let sandbox = always(answer(""));
    sandbox.write(
        "bot.sh",
        r#"while read -r line; do
             printf '%s\n' "$line" > heard; n=$((n + 1))
             echo "{\"content\": \"Turn $n\", \"tool_calls\": [{\"name\": \"count\"}]}"
           done"#,
    );
    let target = json!({ "command": ["sh", "bot.sh"], "system": "Sell {{ it }}." });
    let case = json!({ "inputs": ["a", AWKWARD], "variables": { "it": "tea" }, "checks": { "tool_called": "count" } });
    let ran = run_suite(
        &sandbox,
        json!({ "target": target, "trials": 2, "concurrency": 1, "cases": [case] }),
    );
    assert_eq!(ran.counts(), [2, 0, 0]);
    let second = &ran.conversations()[1];
    assert_eq!(said(second, "assistant"), ["Turn 1", "Turn 2"]);
    assert!(second["messages"][1]["latency_ms"].is_u64());
    let messages =
        [("system", "Sell tea."), ("user", "a"), ("assistant", "Turn 1"), ("user", AWKWARD)];
    let messages = messages.map(|(role, content)| json!({ "role": role, "content": content }));
    let heard: Value =
        serde_json::from_slice(&std::fs::read(sandbox.path("heard")).unwrap()).unwrap();
    assert_eq!(heard, json!({ "messages": messages, "variables": { "it": "tea" } }));
}

#[cfg(unix)]
#[test]
fn a_program_that_breaks_the_protocol_is_an_error() {
    let sandbox = always(answer(""));
    for (script, seconds, words) in [
        ("echo out of tea >&2; exit 4", 60.0, "Its last output was: out of tea"),
        ("echo Starting up", 60.0, "write anything else to standard error"),
        (r#"printf '{"content":"a"}\n{"content":"b"}\n'; cat"#, 60.0, "more than one line"),
        ("head -c 5000000 /dev/zero", 60.0, "more than 4 MiB"),
        ("while read -r line; do :; done", 0.2, "flush its output"),
    ] {
        let target = json!({ "command": ["sh", "-c", script], "timeout": seconds });
        assert_broke(&run(&sandbox, target, &["a", "b"]), words);
    }
}

#[cfg(unix)]
#[test]
fn a_program_can_be_the_judge() {
    let sandbox = always(answer("Yes."));
    let verdict = json!({ "content": r#"{"reason": "Too short.", "pass": false}"# });
    sandbox.write("verdict", format!("{verdict}\n"));
    let judge = json!({ "command": ["sh", "-c", "cat > asked; cat verdict"] });
    let cases = json!([{ "input": "hi", "criteria": "It is thorough." }]);
    let ran =
        run_suite(&sandbox, json!({ "target": http(json!({})), "judge": judge, "cases": cases }));
    assert_eq!(ran.counts(), [0, 1, 0]);
    let asked = std::fs::read_to_string(sandbox.path("asked")).unwrap();
    assert!(asked.contains("It is thorough.") && asked.contains("\"schema\""), "{asked}");
}
