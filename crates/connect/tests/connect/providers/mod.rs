//! Each provider against a loopback server that answers in its documented format.

mod anthropic;
mod azure;
mod compatible;
mod google;
mod live;
mod ollama;
mod responses;

use rehearsal_connect::hosted_model_names;
use rehearsal_core::ModelErrorKind::{self, Malformed, Rejected, Unavailable};
use rehearsal_core::{Finish, Role, ToolCall, ToolDescription, Usage};

use crate::*;

const SCRIPTS: &str = "订单已取消。تم الإلغاء Grüße 👋";

/// A model whose `base_url` has no path, behind a server that gives the answers in turn.
fn rig<const N: usize>(edit: impl FnOnce(&mut ModelSpec), answers: [Answer; N]) -> Rig {
    let turn = AtomicUsize::new(0);
    let set_up = |spec: &mut ModelSpec| {
        spec.base_url = spec.base_url.as_ref().map(|url| url.replace("/v1", ""));
        spec.api_key_env = Some("OPENAI_API_KEY".into());
        edit(spec);
    };
    Rig::with_spec(set_up, move |_| answers[turn.fetch_add(1, Ordering::SeqCst).min(N - 1)].clone())
}

async fn list(rig: &Rig, provider: Provider) -> Result<Vec<String>, ModelError> {
    let spec = ModelSpec { provider, ..spec(&rig.server.base_url().replace("/v1", "")) };
    hosted_model_names(&spec, Some(KEY), &Environment::default(), &Network::new(true)).await
}

/// A stream in which each byte is a chunk, so that every character is split.
fn by_byte(stream: String) -> Answer {
    Answer::chunks(stream.as_bytes().chunks(1))
}

/// Events that are named for their `type`, as Anthropic and Responses send them.
fn named(events: impl IntoIterator<Item = Value>) -> String {
    let name =
        |data: Value| format!("event: {}\n{}", data["type"].as_str().unwrap(), event(data.clone()));
    events.into_iter().map(name).collect()
}

fn cancel_order() -> ToolDescription {
    let parameters = json!({ "type": "object", "properties": { "id": { "type": "string" } } });
    ToolDescription { name: "cancel".into(), description: "Cancels an order.".into(), parameters }
}

fn with_tools() -> Request {
    let messages = vec![Message::system("Be brief."), Message::user("hello there")];
    Request { messages, tools: vec![cancel_order()], ..Request::default() }
}

/// The request that follows `reply`: its turn, and a result for each call. The second call fails.
fn after(reply: &Reply) -> Request {
    let mut turn = Message::assistant(&reply.content);
    turn.as_received = reply.as_received.clone();
    let mut results = Vec::new();
    for (place, call) in reply.tool_calls.iter().enumerate() {
        let id = if call.id.is_empty() { format!("ours_{place}") } else { call.id.clone() };
        turn.tool_calls.push(ToolCall { id: id.clone(), ..call.clone() });
        let result = Message::new(Role::Tool, "done");
        results.push(Message { tool_call_id: Some(id), tool_error: place == 1, ..result });
    }
    let mut request = with_tools();
    request.messages.extend([turn].into_iter().chain(results));
    request
}

fn score_schema() -> Value {
    json!({
        "type": "object",
        "properties": { "score": { "type": "integer", "minimum": 1, "maximum": 3 } },
        "required": ["score"],
        "additionalProperties": false,
    })
}

fn judging() -> Request {
    Request {
        temperature: Some(0.0),
        temperature_is_optional: true,
        max_tokens: Some(64),
        seed: Some(u64::MAX),
        schema: Some(score_schema()),
        ..hello()
    }
}

/// A history that is not portable: it opens and ends with the assistant, and has gaps.
fn ragged() -> Request {
    let messages = vec![
        Message::system("Be brief."),
        Message::assistant("Welcome"),
        Message::user("a"),
        Message::assistant(" "),
        Message::system("Be kind."),
        Message::user("b"),
        Message::assistant("c"),
    ];
    Request { messages, ..Request::default() }
}

fn tokens(input_tokens: u64, output_tokens: u64) -> Option<Usage> {
    Some(Usage { input_tokens, output_tokens })
}

/// Each fault ends the call after one request, with an error of this kind and these words.
async fn assert_lasting(
    edit: fn(&mut ModelSpec),
    faults: impl IntoIterator<Item = (Answer, ModelErrorKind, &'static str)>,
) {
    for (fault, kind, words) in faults {
        let rig = rig(edit, [fault]);
        let error = rig.ask(hello()).await.unwrap_err();
        assert_says(&error, words);
        assert_eq!((error.kind, rig.bodies().len()), (kind, 1), "{error:?}");
    }
}

/// Each fault is followed by a visible wait, and then by the reply that `good` gives.
async fn assert_passing(
    edit: fn(&mut ModelSpec),
    good: fn(&str) -> Answer,
    faults: impl IntoIterator<Item = Answer>,
) {
    for fault in faults {
        let rig = rig(edit, [fault.clone().header("retry-after-ms", "1"), good("ok")]);
        let reply = rig.ask(hello()).await;
        assert_eq!(reply.map(|reply| reply.content).as_deref(), Ok("ok"), "{fault:?}");
        assert_eq!(rig.waits.lock().unwrap().len(), 1, "{fault:?}");
    }
}

#[test]
fn each_provider_finds_its_usual_address_and_key() {
    let env = Environment::from_pairs([
        ("AZURE_OPENAI_ENDPOINT", "https://mine.invalid/"),
        ("AZURE_OPENAI_API_KEY", KEY),
        ("ANTHROPIC_API_KEY", KEY),
        ("GOOGLE_API_KEY", KEY),
        ("OPENAI_API_KEY", KEY),
    ]);
    // Finding a destination sends nothing.
    let find = |provider, env: &Environment| {
        rehearsal_connect::destination(&ModelSpec::new(provider, "tiny"), env)
    };
    for (provider, host, source) in [
        (Provider::Azure, "mine.invalid", Some("AZURE_OPENAI_API_KEY")),
        (Provider::Anthropic, "api.anthropic.com", Some("ANTHROPIC_API_KEY")),
        (Provider::Google, "generativelanguage.googleapis.com", Some("GOOGLE_API_KEY")),
        (Provider::Ollama, "localhost:11434", None),
    ] {
        let found = find(provider, &env).unwrap();
        assert_eq!((found.host.as_str(), found.key_source.as_deref()), (host, source));
    }
    let unset = Environment::default();
    assert_says(&find(Provider::Azure, &unset).unwrap_err(), "AZURE_OPENAI_ENDPOINT");
    assert_says(&find(Provider::Google, &unset).unwrap_err(), "GEMINI_API_KEY");
    for (written, host) in [
        ("box", "box:11434"),
        (":81", "localhost:81"),
        ("[::1]", "[::1]:11434"),
        ("https://b", "b"),
    ] {
        let env = Environment::from_pairs([("OLLAMA_HOST", written)]);
        assert_eq!(find(Provider::Ollama, &env).unwrap().host, host);
    }
}

#[tokio::test]
async fn an_answer_in_another_format_is_never_an_empty_reply() {
    let others: [fn(&mut ModelSpec); 4] =
        [anthropic::model, google::model, ollama::model, responses::model];
    for edit in others {
        let whole = json!({ "choices": [{ "message": { "content": "Hi" } }] });
        let answers = [
            Answer::status(200, whole),
            Answer::status(200, "<html>Welcome</html>"),
            Answer::chunks([&text_event("Hi"), DONE]),
        ];
        assert_lasting(edit, answers.map(|answer| (answer, Malformed, "check base_url"))).await;
    }
}
