mod dialect;
mod environment;
mod failures;
mod privacy;
#[cfg(unix)]
mod programs;
mod providers;
mod reasoning;
mod replies;
#[cfg(unix)]
mod worker;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rehearsal_connect::{Environment, Network, Wait, hosted_model};
use rehearsal_core::{Message, Model, ModelError, ModelSpec, Provider, Reply, Request};
use rehearsal_testkit::{Answer, Call, ChatServer};
use serde_json::{Value, json};

const KEY: &str = "sk-planted/0123456789abcdef";
const DONE: &str = "data: [DONE]\n\n";

/// A hosted model and the scripted server behind it.
struct Rig {
    server: ChatServer,
    model: Arc<dyn Model>,
    waits: Arc<Mutex<Vec<Wait>>>,
}

impl Rig {
    fn new(script: impl Fn(&Call) -> Answer + Send + Sync + 'static) -> Self {
        Self::with_spec(|_| {}, script)
    }

    /// Gives the answers in turn, and then the last one again and again.
    fn answering<const N: usize>(answers: [Answer; N]) -> Self {
        let turn = AtomicUsize::new(0);
        Self::new(move |_| answers[turn.fetch_add(1, Ordering::SeqCst).min(N - 1)].clone())
    }

    fn with_spec(
        edit: impl FnOnce(&mut ModelSpec),
        script: impl Fn(&Call) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let server = ChatServer::start(script);
        let mut spec = spec(&server.base_url());
        edit(&mut spec);
        let waits = Arc::new(Mutex::new(Vec::new()));
        let seen = waits.clone();
        let network = Network::new(true).on_wait(move |wait| seen.lock().unwrap().push(wait));
        let model = hosted_model(&spec, &with_key(), &network).unwrap();
        Self { server, model, waits }
    }

    /// The outcome, and the pieces that reached the sink.
    async fn stream(&self, request: Request) -> (Result<Reply, ModelError>, Vec<String>) {
        let pieces = Mutex::new(Vec::new());
        let sink = |piece: &str| pieces.lock().unwrap().push(piece.to_owned());
        let outcome = self.model.generate(request, &sink).await;
        (outcome, pieces.into_inner().unwrap())
    }

    async fn ask(&self, request: Request) -> Result<Reply, ModelError> {
        self.stream(request).await.0
    }

    fn bodies(&self) -> Vec<Value> {
        self.server.calls().into_iter().map(|call| call.body).collect()
    }
}

fn spec(base_url: &str) -> ModelSpec {
    ModelSpec { base_url: Some(base_url.to_owned()), ..ModelSpec::new(Provider::OpenAi, "tiny") }
}

fn with_key() -> Environment {
    Environment::from_pairs([("OPENAI_API_KEY", KEY)])
}

fn hello() -> Request {
    Request { messages: vec![Message::user("hello there")], ..Request::default() }
}

fn event(data: Value) -> String {
    format!("data: {data}\n\n")
}

fn delta(delta: Value) -> String {
    event(json!({ "choices": [{ "delta": delta }] }))
}

fn text_event(text: impl ToString) -> String {
    delta(json!({ "content": text.to_string() }))
}

/// Streams `text` one character to an event, which cuts every tag and key in every place.
fn by_character(text: &str) -> Answer {
    Answer::chunks(text.chars().map(text_event).chain([DONE.to_owned()]))
}

#[track_caller]
fn assert_says(error: &ModelError, words: &str) {
    assert!(error.message.contains(words), "{words:?} is not in {:?}", error.message);
}
