use rehearsal_connect::destination;
use rehearsal_core::ModelErrorKind;

use crate::*;

/// Part of the key, so that one that was only cut short is noticed too.
const TELLTALE: &str = "planted";

#[tokio::test]
async fn an_echoed_key_is_removed_from_errors() {
    let escaped = json!({ "error": { "message": KEY } }).to_string().replace('/', "\\/");
    let answers = [
        Answer::status(401, escaped),
        Answer::status(400, format!("{}{KEY}", "x".repeat(385))),
        Answer::status(200, format!("<p>{}</p>", KEY.replace('/', "%2F"))),
        Answer::status(302, "").header("Location", format!("/login?key={KEY}")),
        Answer::chunks([text_event(&KEY[..20]), "data: oops\n\n".to_owned()]),
    ];
    for answer in answers {
        let error = Rig::answering([answer]).ask(hello()).await.unwrap_err();
        assert!(!format!("{error:?}").contains(TELLTALE), "{error:?}");
    }
}

#[tokio::test]
async fn an_echoed_key_is_removed_from_replies_pieces_and_tool_calls() {
    let echo = by_character(&format!("Use {KEY}, or ask"));
    let tool = Answer::tool_call("log", json!({ "key": KEY }).to_string());
    let rig = Rig::answering([echo.clone(), echo, tool]);
    for _ in 0..2 {
        let (reply, pieces) = rig.stream(hello()).await;
        assert_eq!(reply.unwrap().content, "Use [key removed], or ask");
        assert_eq!(pieces.concat(), "Use [key removed], or ask");
    }
    assert_eq!(rig.ask(hello()).await.unwrap().tool_calls[0].arguments["key"], "[key removed]");
    assert!(!format!("{} {:?}", rig.model.fingerprint(), with_key()).contains(TELLTALE));
}

#[tokio::test]
async fn a_placeholder_key_does_not_alter_replies() {
    let server = ChatServer::start(|_| Answer::text("I run on ollama"));
    let env = Environment::from_pairs([("OPENAI_API_KEY", "ollama")]);
    let model = hosted_model(&spec(&server.base_url()), &env, &Network::new(true)).unwrap();
    assert_eq!(model.generate(hello(), &|_| {}).await.unwrap().content, "I run on ollama");
}

#[tokio::test]
async fn a_redirect_is_named_and_not_followed() {
    let elsewhere = ChatServer::start(|_| Answer::text("ok"));
    let rig = Rig::answering([Answer::status(307, "").header("Location", elsewhere.base_url())]);
    assert_says(&rig.ask(hello()).await.unwrap_err(), &elsewhere.base_url());
    assert!(elsewhere.calls().is_empty());
}

/// Making a model sends nothing, so none of these addresses is contacted.
#[test]
fn offline_allows_loopback_alone() {
    let make = |url| hosted_model(&spec(url), &with_key(), &Network::new(true)).map(drop);
    for url in ["http://LOCALHOST:1/v1", "http://127.0.0.1", "http://[::1]:1", "http://0.0.0.0:1"] {
        assert_eq!(make(url), Ok(()));
    }
    for url in ["https://models.invalid/v1", "http://localhost.invalid", "http://127.0.0.1.invalid"]
    {
        let error = make(url).unwrap_err();
        assert_eq!(error.kind, ModelErrorKind::Unavailable);
        assert_says(&error, "offline mode forbids");
    }
}

#[test]
fn a_secret_in_the_wrong_setting_is_refused_without_being_repeated() {
    let specs = [
        spec(&format!("http://me:{TELLTALE}@localhost/v1")),
        spec(&format!("http://localhost/v1?key={KEY}")),
        spec(KEY),
        ModelSpec { api_key_env: Some(KEY.into()), ..spec("http://localhost/v1") },
    ];
    for spec in specs {
        assert!(!destination(&spec, &with_key()).unwrap_err().message.contains(TELLTALE));
    }
}
