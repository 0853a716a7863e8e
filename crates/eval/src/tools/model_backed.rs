//! A tool whose result a model writes.

use rehearsal_core::{Finish, Message, ModelError, ModelSpec, Reply, Request, preview};
use serde_json::{Value, json};

use super::template::Scope;
use super::{error_object, result_message};
use crate::Actor;
use crate::lenient_json::{self, Piece};

const DEFAULT_MAX_TOKENS: u32 = 200;

pub(super) struct ModelBacked {
    prompt: String,
    actor: Actor,
    /// Every request, but for its messages and seed.
    settings: Request,
}

impl ModelBacked {
    /// Only a tool's `own` model brings settings: the target's are meant for its replies.
    pub fn new(prompt: &str, actor: &Actor, own: Option<&ModelSpec>) -> Self {
        let temperature = own.and_then(|spec| spec.temperature);
        let settings = Request {
            temperature: temperature.or(Some(0.0)),
            temperature_is_optional: temperature.is_none(),
            top_p: own.and_then(|spec| spec.top_p),
            max_tokens: own.and_then(|spec| spec.max_tokens).or(Some(DEFAULT_MAX_TOKENS)),
            schema: actor.model.is_local().then(|| json!({ "type": "object" })),
            ..Request::default()
        };
        Self { prompt: prompt.to_owned(), actor: actor.clone(), settings }
    }

    pub async fn answer(&self, scope: &Scope, seed: u64) -> Result<Message, ModelError> {
        let request = Request {
            messages: vec![Message::user(scope.render(&self.prompt)?)],
            seed: self.actor.model.is_local().then_some(seed),
            ..self.settings.clone()
        };
        let reply = self.actor.ask(&request).await?;
        let result =
            read_json(&reply.content).inspect(|_| self.actor.model.accept(&request, &reply));
        let result = result.unwrap_or_else(|| unreadable(&reply));
        let latency_ms = Some(reply.latency_ms);
        Ok(Message {
            usage: reply.usage,
            latency_ms,
            cached: reply.cached,
            ..result_message(&result)
        })
    }
}

/// The object in an answer, or the list of them if it has several.
fn read_json(text: &str) -> Option<Value> {
    // The lenient reader lowers the case of keys, so sound JSON is read as it is.
    let sound =
        |text: &str| text.parse::<Value>().ok().filter(|it| it.is_object() || it.is_array());
    if let Some(whole) = sound(text) {
        return Some(whole);
    }
    let mut objects = Vec::new();
    for piece in lenient_json::pieces(text) {
        if let Piece::Object(object, source) = piece {
            objects.push(sound(source).unwrap_or(Value::Object(object)));
        }
    }
    if objects.len() > 1 { Some(objects.into()) } else { objects.pop() }
}

fn unreadable(reply: &Reply) -> Value {
    let mut result = error_object(match reply.finish {
        Finish::Length => "the tool's answer was cut off at its max_tokens",
        Finish::Complete | Finish::Filtered => "the tool's answer was not JSON",
    });
    result["received"] = preview(&reply.content).into();
    result
}
