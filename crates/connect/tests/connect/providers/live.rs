//! Real servers, where a variable gives their address. Each should hold one small model that can
//! call tools or ignore them; llama-server needs a window of at most 8,192 tokens.

use std::io::Write;

use super::*;

#[tokio::test]
async fn llama_server() {
    try_server("REHEARSAL_TEST_LLAMA_SERVER", Provider::OpenAi, None).await;
}

#[tokio::test]
async fn ollama() {
    try_server("REHEARSAL_TEST_OLLAMA", Provider::Ollama, Some(2048)).await;
}

async fn try_server(variable: &str, provider: Provider, context_length: Option<u32>) {
    let Ok(url) = std::env::var(variable) else {
        // Written past the test runner, which hides what a passing test prints.
        let note = format!("skipped: set {variable} to a server's address\n");
        std::io::stderr().write_all(note.as_bytes()).unwrap();
        return;
    };
    let (env, network) = (Environment::default(), Network::new(true));
    let mut spec = ModelSpec { provider, context_length, timeout: Some(300.0), ..spec(&url) };
    spec.name = hosted_model_names(&spec, None, &env, &network).await.unwrap().remove(0);
    let model = hosted_model(&spec, &env, &network).unwrap();
    let ask = |request| model.generate(request, &|_| {});
    let greedy = |cap| Request { schema: None, max_tokens: Some(cap), ..judging() };
    let asking = |text: &str, request| Request { messages: vec![Message::user(text)], ..request };

    let scored =
        ask(asking("Score the word \"good\" from 1 to 3, as JSON.", judging())).await.unwrap();
    assert_eq!(scored.finish, Finish::Complete, "{scored:?}");
    let score = scored.content.parse::<Value>().unwrap()["score"].as_u64().unwrap();
    assert!((1..=3).contains(&score), "{scored:?}");

    let pieces = Mutex::new(Vec::new());
    let sink = |piece: &str| pieces.lock().unwrap().push(piece.to_owned());
    let story = model.generate(asking("Tell a long story.", greedy(8)), &sink).await.unwrap();
    let pieces = pieces.into_inner().unwrap();
    assert!(pieces.len() > 1 && pieces.concat() == story.content, "{pieces:?} {story:?}");
    assert_eq!((story.finish, story.usage.unwrap().output_tokens), (Finish::Length, 8));
    assert!(story.first_token_ms.is_some_and(|first| first <= story.latency_ms));

    let overflow = ask(asking(&"word ".repeat(10_000), greedy(8))).await.unwrap_err();
    assert_eq!(overflow.kind, Rejected, "{overflow:?}");
    assert_says(&overflow, context_length.map_or("larger context window", |_| "context_length"));

    let call = ToolCall { id: "a".into(), name: "cancel".into(), arguments: json!({ "id": "A7" }) };
    let mut traced = after(&Reply { tool_calls: vec![call], ..Reply::default() });
    traced.messages.extend([Message::assistant("It is cancelled."), Message::user("Thank you!")]);
    let reply = ask(Request { messages: traced.messages, tools: traced.tools, ..greedy(32) }).await;
    let reply = reply.unwrap();
    assert!(!reply.content.is_empty() || !reply.tool_calls.is_empty(), "{reply:?}");
}
