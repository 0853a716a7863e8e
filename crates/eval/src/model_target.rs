use async_trait::async_trait;
use rehearsal_core::{
    Case, Finish, Message, ModelError, ModelErrorKind, Reply, Session, Target, TextSink,
};

use crate::Actor;
use crate::actor::derive_seed;

/// A chatbot that is a model behind a system prompt.
pub struct ModelTarget {
    actor: Actor,
}

impl ModelTarget {
    pub fn new(actor: Actor) -> Self {
        Self { actor }
    }
}

#[async_trait]
impl Target for ModelTarget {
    async fn open(&self, case: &Case, seed: u64) -> Result<Box<dyn Session>, ModelError> {
        let system = case.system.as_deref().map(Message::system);
        Ok(Box::new(ModelSession { actor: self.actor.clone(), system, seed }))
    }
}

struct ModelSession {
    actor: Actor,
    system: Option<Message>,
    seed: u64,
}

#[async_trait]
impl Session for ModelSession {
    async fn reply(
        &mut self,
        transcript: &mut Vec<Message>,
        on_text: TextSink<'_>,
    ) -> Result<(), ModelError> {
        let messages = self.system.iter().chain(transcript.iter()).cloned().collect();
        let seed = derive_seed(self.seed, &transcript.len().to_string());
        let reply = self.actor.model.generate(self.actor.request(messages, seed), on_text).await?;
        if let Some(problem) = why_unusable(&reply) {
            return Err(ModelError::new(ModelErrorKind::Malformed, problem).with_raw(reply.content));
        }
        transcript.push(Message {
            tool_calls: reply.tool_calls,
            truncated: reply.finish == Finish::Length,
            usage: reply.usage,
            latency_ms: Some(reply.latency_ms),
            ..Message::assistant(reply.content)
        });
        Ok(())
    }
}

/// Silence would pass every check that forbids something, so it is an error instead.
fn why_unusable(reply: &Reply) -> Option<&'static str> {
    let silent = reply.content.trim().is_empty() && reply.tool_calls.is_empty();
    match reply.finish {
        Finish::Filtered => Some("its provider's content filter stopped the reply"),
        Finish::Length if silent => {
            Some("it spent every token before it began to answer; raise the target's max_tokens")
        }
        Finish::Complete if silent => Some("its reply was empty"),
        _ => None,
    }
}
