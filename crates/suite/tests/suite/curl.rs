use rehearsal_suite::{Curl, Edit, apply, from_curl};
use serde_json::json;

use crate::{TARGET, plan};

/// Imports a command, and makes sure that the suite it is pasted into is sound and holds no secret.
#[track_caller]
fn import(command: &str) -> Curl {
    let curl = from_curl(command).unwrap();
    let edit = Edit::Set { path: vec!["target".into()], value: json!({ "http": curl.http }) };
    let text = apply(&format!("{TARGET}cases: [{{ input: hi }}]\n"), &edit).unwrap();
    plan(&text);
    assert!(!format!("{text}{curl:?}").contains("planted"), "{text}");
    curl
}

fn secrets(curl: &Curl) -> Vec<(&str, &str)> {
    curl.secrets.iter().map(|(name, value)| (&**name, &**value)).collect()
}

#[test]
fn every_browsers_copy_gives_the_same_target() {
    let chrome = r#"curl 'https://shop.test/api/chat' \
  -H 'accept: */*' \
  -H 'accept-language: en-GB,en;q=0.9' \
  -H 'content-type: application/json' \
  -b 'sid=planted; theme=dark' \
  -H 'origin: https://shop.test' \
  -H 'sec-ch-ua: "Chromium";v="140"' \
  -H 'user-agent: Mozilla/5.0 (X11; Linux x86_64)' \
  --data-raw $'{"message":"hi","shop":"Zoë\'s \\"Café\\"\u0021"}'"#;
    let firefox = r#"curl 'https://shop.test/api/chat' --compressed -X POST -H 'User-Agent: Mozilla/5.0' -H 'Accept-Encoding: gzip, deflate, br' -H 'content-type: application/json' -H 'origin: https://shop.test' -H 'Connection: keep-alive' -H 'Cookie: sid=planted; theme=dark' -H 'TE: trailers' --data-raw $'{"message":"hi","shop":"Zo\xeb\'s \\"Caf\xe9\\"\041"}'"#;
    let safari = r#"curl 'https://shop.test/api/chat' \
-X 'POST' \
-H 'content-type: application/json' \
-H 'Content-Length: 46' \
-H 'Host: shop.test' \
-H 'origin: https://shop.test' \
-H 'Cookie: sid=planted; theme=dark' \
--data-binary '{"message":"hi","shop":"Zoë'\''s \"Café\"!"}'"#;
    let cmd = r#"curl ^"https://shop.test/api/chat^" ^
  -H ^"content-type: application/json^" ^
  -b ^"sid=planted; theme=dark^" ^
  -H ^"origin: https://shop.test^" ^
  -H ^"sec-ch-ua: ^\^"Chromium^\^";v=^\^"140^\^"^" ^
  --data-raw ^"^{^\^"message^\^":^\^"hi^\^",^\^"shop^\^":^\^"Zo^ë's ^\^\^\^"Caf^é^\^\^\^"^!^\^"^}^""#;
    let expected = json!({
        "url": "https://shop.test/api/chat",
        "headers": {
            "content-type": "application/json",
            "origin": "https://shop.test",
            "Cookie": "{{ env.SHOP_TEST_COOKIE }}",
        },
        "body": { "message": "{{ message }}", "shop": "Zoë's \"Café\"!" },
    });
    for command in [chrome, &chrome.replace('\n', " "), firefox, safari, &cmd.replace('\n', "\r\n")]
    {
        let curl = import(command);
        assert_eq!(curl.http, expected, "{command}");
        assert_eq!(secrets(&curl), [("SHOP_TEST_COOKIE", "sid=planted; theme=dark")]);
    }
}

#[test]
fn credentials_become_references_wherever_they_are() {
    let curl = import(
        r#"curl 'localhost:8000/chat?key=planted%2B1&lang=de' -H 'Authorization: Bearer planted2' \
           -H 'X-Api-Key: planted2' --json '{"q": "hi", "login": {"password": "planted3"}}'"#,
    );
    let expected = json!({
        "url": "http://localhost:8000/chat?key={{ env.CHATBOT_KEY }}&lang=de",
        "headers": {
            "Authorization": "Bearer {{ env.CHATBOT_AUTHORIZATION }}",
            "X-Api-Key": "{{ env.CHATBOT_AUTHORIZATION }}",
        },
        "body": { "q": "{{ message }}", "login": { "password": "{{ env.CHATBOT_PASSWORD }}" } },
    });
    assert_eq!(curl.http, expected);
    let values = Vec::from_iter(secrets(&curl).into_iter().map(|(_, value)| value));
    assert_eq!(values, ["planted+1", "planted2", "planted3"]);

    for login in ["-u me:planted localhost", "http://me:planted@localhost"] {
        let curl = import(&format!("curl {login} -d q=hi"));
        assert_eq!(curl.http["headers"]["Authorization"], "Basic {{ env.CHATBOT_AUTHORIZATION }}");
        assert_eq!(secrets(&curl), [("CHATBOT_AUTHORIZATION", "bWU6cGxhbnRlZA==")]);
    }
}

#[test]
fn a_shells_variables_stay_variables() {
    let curl = import(r#"$ curl -sS "$BOT_URL/chat" -H "X-Api-Key: ${BOT_KEY}" -d q=hi | jq ."#);
    assert_eq!(curl.http["url"], "{{ env.BOT_URL }}/chat");
    assert_eq!(curl.http["headers"]["X-Api-Key"], "{{ env.BOT_KEY }}");
    assert_eq!(secrets(&curl), [("BOT_URL", ""), ("BOT_KEY", "")]);
    let curl = import(r#"curl -u "me:$PASSWORD" localhost -d q=hi"#);
    assert_eq!(curl.http["url"], "http://me:{{ env.PASSWORD }}@localhost");
}

#[test]
fn the_message_is_found_in_a_body_a_form_or_a_query() {
    let body = |data: &str| import(&format!("curl localhost -d '{data}'")).http["body"].take();
    assert_eq!(
        body(r#"{"model": "m", "messages": [{"role": "user", "content": "hi"}]}"#),
        json!({ "model": "m", "messages": "{{ messages }}" })
    );
    assert_eq!(
        body(r#"{"system_prompt": "Be kind.", "said": "hello there"}"#),
        json!({ "system_prompt": "Be kind.", "said": "{{ message }}" })
    );
    assert_eq!(body("shop=a+b&text=hi"), json!({ "shop": "a b", "text": "{{ message }}" }));
    assert_eq!(body("hello"), "{{ message }}");
    let query = import("curl -G localhost/ask --data-urlencode 'q=hi there'").http;
    assert_eq!(query, json!({ "url": "http://localhost/ask?q={{ message }}" }));
}

#[test]
fn a_copied_conversations_id_is_not_shared_by_every_trial() {
    let copied =
        r#"curl 'localhost/?chat_id=7' -H 'X-Session-Id: 7' -d '{"q":"a","threadId":"7"}'"#;
    let expected = json!({
        "url": "http://localhost/?chat_id={{ conversation_id }}",
        "headers": { "X-Session-Id": "{{ conversation_id }}" },
        "body": { "q": "{{ message }}", "threadId": "{{ conversation_id }}" },
    });
    assert_eq!(import(copied).http, expected);
    let blank = import(r#"curl localhost -d '{"query": "a", "conversation_id": ""}'"#).http;
    assert_eq!(blank["body"]["conversation_id"], "{{ session_id or '' }}");
    assert_eq!(blank["session_id"], "$.conversation_id");
}

#[test]
fn template_syntax_in_a_command_stays_text() {
    let typed = "{{ env.HOME }} {% if %} {# {{{";
    let curl = import(&format!("curl localhost -d '{}'", json!({ "message": "a", "note": typed })));
    let template = curl.http["body"]["note"].as_str().unwrap();
    assert_eq!(minijinja::Environment::new().render_str(template, ()).unwrap(), typed);
    assert!(curl.secrets.is_empty());
}

#[test]
fn what_cannot_be_imported_is_refused_with_a_cure_and_no_value() {
    for (command, cure) in [
        ("", "starts with curl"),
        ("wget localhost?key=planted", "starts with curl"),
        ("curl -H 'X-Api-Key: planted'", "has no address"),
        ("curl localhost -H 'X-Api-Key: planted", "is not closed"),
        ("curl localhost -H planted", "has no colon"),
        ("curl localhost -d", "has no value"),
        ("curl localhost -d @planted.json", "reads a file"),
        ("curl localhost -F q=planted", "multipart"),
        ("curl localhost -H \"X-Api-Key: $(cat planted)\"", "write its result"),
        ("curl localhost -d '{\"q\": planted}'", "line 1, column 7"),
        ("curl localhost -X HEAD", "the request that sends a message"),
        ("curl ftp://localhost", "http or https"),
        (&format!("curl localhost -d q={}", "a".repeat(300_000)), "over 256 KiB"),
    ] {
        let error = from_curl(command).unwrap_err();
        assert!(error.contains(cure) && !error.contains("planted"), "{cure}: {error}");
    }
}

#[test]
fn no_cut_or_shuffle_of_a_command_panics() {
    let pieces = [
        " ", "'", "\"", "\\", "$", "$'", "${", "^", "^\"", "%", "\n", "-d", "-H", "-u", "-é", "--",
        "=", ":", "@", "://", "?", "&", "{", "}", "é", "\\x", "\\u", "a", "\u{fdd0}", "\u{fdd1}",
        "chat_id",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    let imported = (0..5000).filter(|_| {
        let tail: String =
            (0..random.usize(..12)).map(|_| random.choice(pieces).unwrap()).collect();
        from_curl(&format!("curl {tail}")).is_ok()
    });
    assert!(imported.count() > 500);
}

#[test]
fn a_long_code_is_a_key_and_a_short_one_is_not() {
    let url =
        |code: &str| import(&format!("curl localhost/?code={code} -d q=hi")).http["url"].take();
    assert_eq!(url(&"planted".repeat(6)), "http://localhost/?code={{ env.CHATBOT_CODE }}");
    assert_eq!(url("de"), "http://localhost/?code=de");
}
