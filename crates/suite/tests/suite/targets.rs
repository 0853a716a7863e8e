//! Chatbots behind the user's own API or program, and the settings of each provider's models.

use rehearsal_core::{
    Api, Caching, CommandTarget, HttpTarget, ReplyPaths, RequestTemplate, StreamFormat, TargetSpec,
};
use rehearsal_suite::Choices;
use serde_json::json;

use crate::{TARGET, model, plan, reports, resolve, resolve_with};

const CASE: &str = "cases: [{ name: a, input: hi, checks: [contains: a] }]";
const URL: &str = "url: http://localhost/chat";
const BODY: &str = "body: { text: '{{ message }}' }";

/// A suite whose keys start on line 3, one to a line.
fn suite(kind: &str, keys: &[&str]) -> String {
    format!("target:\n  {kind}:\n    {}\n{CASE}", keys.join("\n    "))
}

#[test]
fn an_http_target_keeps_its_templates_unfilled_and_its_data_typed() {
    let text = suite(
        "http",
        &[
            "url: '{{ env.BOT_URL }}/chats/{{ session_id }}'",
            "method: Put",
            "headers: { Authorization: 'Bearer {{ env.BOT_KEY }}' }",
            "body: { text: '{{ message }}', shop: 00420, stream: true, top: 3, after: null }",
            "open: { url: '{{ env.BOT_URL }}/chats', method: POST }",
            "reply: choices[0].text",
            "tool_calls: $.actions",
            "session_id: .id",
            "done: \"['is-last']\"",
            "stream: NDJSON",
            "timeout: 2.5",
        ],
    );
    let request = |method: &str, url: &str, body| RequestTemplate {
        method: method.into(),
        url: url.into(),
        headers: vec![("Authorization".into(), "Bearer {{ env.BOT_KEY }}".into())],
        body,
    };
    let body = json!({ "text": "{{ message }}", "shop": "00420", "stream": true, "top": 3, "after": null });
    let expected = HttpTarget {
        request: request("PUT", "{{ env.BOT_URL }}/chats/{{ session_id }}", Some(body)),
        open: Some(request("POST", "{{ env.BOT_URL }}/chats", None)),
        paths: ReplyPaths {
            reply: Some("$.choices[0].text".into()),
            tool_calls: Some("$.actions".into()),
            session_id: Some("$.id".into()),
            done: Some("$['is-last']".into()),
        },
        stream: Some(StreamFormat::Ndjson),
        timeout: Some(2.5),
    };
    assert_eq!(plan(&text).target, TargetSpec::Http(expected));
}

#[test]
fn a_websocket_needs_only_its_address_and_a_command_only_its_words() {
    let TargetSpec::WebSocket(socket) = plan(&suite("websocket", &["url: ws://localhost"])).target
    else {
        panic!("it is no websocket")
    };
    assert_eq!((&*socket.url, socket.body), ("ws://localhost", None));
    let command =
        CommandTarget { command: vec!["sh".into(), "my bot.sh".into()], timeout: Some(9.0) };
    let text = format!("target: {{ command: [sh, my bot.sh], timeout: 9 }}\n{CASE}");
    assert_eq!(plan(&text).target, TargetSpec::Command(command));
}

#[test]
fn a_mistake_in_a_request_is_reported_once_at_its_line_with_its_cure() {
    for (key, cure) in [
        ("metod: post", "method"),
        ("method: fetch", "cannot be \"fetch\""),
        ("stream: yes", "sse"),
        ("timeout: 0", "from 0.001 to 86400"),
        ("reply: $.choices[", "write it like $.answer"),
        ("tool_calls: bot-actions", "$['bot-reply']"),
        ("headers: [a]", "needs keys and values"),
        ("headers: { X Shop: a }", "use letters, digits and -"),
        ("headers: { A: b, a: c }", "given twice"),
        ("headers: { A: \"b\\nc\" }", "join its lines"),
        ("headers: { A: '{{ shop' }", "not a valid template"),
        ("headers: { A: '{{ shop }}' }", "case \"a\" lacks; add it to the \"variables\""),
        ("headers: { A: '{{ env }}' }", "name one variable"),
        ("headers: { A: '{{ session_id }}' }", "session_id: $.session"),
        ("open: { method: post }", "has no \"url\"; add it"),
        ("open: { url: 'http://localhost/{{ message }}' }", "before the first message"),
    ] {
        reports(&suite("http", &[URL, BODY, key]), &[(5, cure)]);
    }
    for (body, cure) in [
        ("body: { text: hello }", "never sends the user's message"),
        ("body: { text: '{{ mesage }}' }", "did you mean \"message\""),
        ("body: { text: {{ message }} }", "put the whole text in quotes"),
    ] {
        reports(&suite("http", &[URL, body]), &[(4, cure)]);
    }
    reports(&suite("http", &["url: localhost/chat", BODY]), &[(3, "start with http or https")]);
    reports(&suite("http", &["url: http://{{ message }}/"]), &[(3, "after a / or a ?")]);
    reports(
        &suite("http", &[URL, BODY, "headers: { A: '{{ b | default(1) | urlencode }}' }"]),
        &[],
    );
    reports(&suite("websocket", &[URL]), &[(3, "start with ws or wss")]);
}

#[test]
fn a_written_credential_is_refused_and_not_repeated() {
    for keys in [
        ["headers: { Authorization: Bearer planted }", URL, BODY],
        ["headers: { X-Api-Key: planted }", URL, BODY],
        ["headers: { Cookie: sid=planted }", URL, BODY],
        ["headers: { X-Who: sk-planted-0123456789 }", URL, BODY],
        ["url: http://localhost/?key=planted", BODY, ""],
        ["url: http://me:planted@localhost/", BODY, ""],
        ["body: { text: '{{ message }}', login: { password: planted } }", URL, ""],
        [r#"body: '{"text": "{{ message }}", "apiKey": "planted"}'"#, URL, ""],
    ] {
        let text = suite("http", &keys);
        reports(&text, &[(3, "write {{ env.NAME }} in its place")]);
        assert!(!format!("{:?}", resolve(&text).diagnostics).contains("planted"));
    }
    let harmless = "body: { text: '{{ message }}', max_tokens: 9, key: C minor, stop_token: END }";
    reports(&suite("http", &["url: 'http://me:{{ env.PASSWORD }}@localhost/'", harmless]), &[]);
}

#[test]
fn what_would_never_reach_the_chatbot_or_be_seen_is_an_error() {
    let history = "cases: [{ history: [{ role: user, content: a }], input: b, criteria: Kind. }]";
    for (body, rest, cure) in [
        ("message", format!("  system: Be kind.\n{CASE}"), Some("or remove \"system\"")),
        ("message", history.into(), Some("or send it as \"inputs\"")),
        ("message", format!("checks: [tool_called: book]\n{CASE}"), Some("tool_calls: $.actions")),
        ("message", format!("  temperature: 0\n{CASE}"), Some("is a model's setting")),
        ("message", format!("  timeout: 3\n{CASE}"), Some("belongs inside \"http\"")),
        ("message", format!("  command: [sh]\n{CASE}"), Some("keep one of them")),
        ("messages", format!("  system: Be kind.\n{history}"), None),
    ] {
        let text = format!("target:\n  http: {{ {URL}, body: '{{{{ {body} }}}}' }}\n{rest}");
        reports(&text, &Vec::from_iter(cure.map(|cure| (3, cure))));
    }
    reports(&format!("target: {{ command: python3 bot.py }}\n{CASE}"), &[(1, "write a list")]);
}

#[test]
fn a_chosen_model_replaces_the_users_own_chatbot() {
    let choices = Choices { target: Some(model("local:other")), ..Choices::default() };
    let target = resolve_with(&suite("http", &[URL, BODY]), &choices).plan.unwrap().target;
    assert!(matches!(target, TargetSpec::Model { model, .. } if model.name == "other"));
}

#[test]
fn a_providers_own_settings_are_read_for_it_and_refused_for_others() {
    let text = |judge: &str| format!("{TARGET}judge: {{ {judge} }}\ncriteria: Kind.\n{CASE}");
    let judge = |judge: &str| plan(&text(judge)).judge.unwrap().members()[0].clone();
    let azure = judge("model: azure:a, api: responses, api_version: 2024-10-21");
    assert_eq!((azure.api, azure.api_version), (Some(Api::Responses), Some("2024-10-21".into())));
    assert_eq!(judge("model: ollama:a, context_length: 8192").context_length, Some(8192));
    assert_eq!(judge("command: [sh, judge.sh]").command.unwrap(), ["sh", "judge.sh"]);

    reports(&text("model: google:a, api: responses"), &[(2, "name an openai or azure model")]);
    reports(&text("model: openai:a, context_length: 9"), &[(2, "name an ollama model")]);
    reports(&text("model: 'command:sh \"judge'"), &[(2, "is not closed")]);
}

#[test]
fn the_cache_follows_the_file_unless_it_is_turned_off() {
    let text = |word: &str| format!("{TARGET}cache: {word}\n{CASE}");
    let read = ["", "off", "false", "all"].map(|word| plan(&text(word)).caching);
    assert_eq!(read, [Caching::Testers, Caching::Off, Caching::Off, Caching::All]);
    let choices = Choices { no_cache: true, ..Choices::default() };
    assert_eq!(resolve_with(&text("all"), &choices).plan.unwrap().caching, Caching::Off);
}

#[test]
fn every_target_in_the_manual_is_sound() {
    let manual = include_str!("../../../../docs/your-chatbot.md");
    let blocks = manual.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let targets = Vec::from_iter(blocks.map(|it| it.split("\ncases:").next().unwrap()));
    assert!(targets.len() >= 4);
    targets.iter().for_each(|target| reports(&format!("{target}\n{CASE}"), &[]));
}
