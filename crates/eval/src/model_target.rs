use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use async_trait::async_trait;
use rehearsal_core::{
    Case, Finish, Message, ModelError, ModelErrorKind, Programs, Reply, Request, Session, Target,
    TextSink, ToolCall, Tools,
};
use serde_json::Value;

use crate::Actor;
use crate::actor::derive_seed;
use crate::tools::{Toolbox, refusal};

/// For a chatbot that has no tools, and so no limit of its own, but calls one anyway.
const DEFAULT_MAX_STEPS: u32 = 8;

/// A chatbot that is a model behind a system prompt, perhaps with tools.
pub struct ModelTarget {
    actor: Actor,
    tools: Tools,
    tool_models: HashMap<String, Actor>,
    programs: Arc<dyn Programs>,
}

impl ModelTarget {
    /// `tool_models` holds, by the tool's name, the model of each tool that has one of its own.
    pub fn new(
        actor: Actor,
        tools: Tools,
        tool_models: HashMap<String, Actor>,
        programs: Arc<dyn Programs>,
    ) -> Self {
        Self { actor, tools, tool_models, programs }
    }
}

#[async_trait]
impl Target for ModelTarget {
    async fn open(&self, case: &Case, seed: u64) -> Result<Box<dyn Session>, ModelError> {
        let Self { actor, tools, tool_models, programs } = self;
        let mut toolbox =
            Toolbox::open(tools, actor, tool_models, &**programs, &case.variables).await?;
        toolbox.catch_up(&case.history).await?;
        Ok(Box::new(ModelSession {
            actor: actor.clone(),
            system: case.system.as_deref().map(Message::system),
            toolbox,
            max_steps: if tools.max_steps == 0 { DEFAULT_MAX_STEPS } else { tools.max_steps },
            seed,
        }))
    }
}

struct ModelSession {
    actor: Actor,
    system: Option<Message>,
    toolbox: Toolbox,
    max_steps: u32,
    seed: u64,
}

#[async_trait]
impl Session for ModelSession {
    async fn reply(
        &mut self,
        transcript: &mut Vec<Message>,
        on_text: TextSink<'_>,
    ) -> Result<(), ModelError> {
        let mut steps = 0;
        loop {
            let message = self.next_message(transcript, on_text).await?;
            let calls = message.tool_calls.clone();
            transcript.push(message);
            if calls.is_empty() {
                return Ok(());
            }
            if steps == self.max_steps {
                abandon(&calls, "The limit of tool steps was reached.", transcript);
                let message = format!(
                    "it was still calling tools after {steps} step(s); look for a loop in the \
                     trace, or raise the target's max_tool_steps"
                );
                return Err(ModelError::new(ModelErrorKind::Malformed, message));
            }
            steps += 1;
            self.run_calls(&calls, transcript).await?;
        }
    }

    fn tool_state(&self) -> Option<Value> {
        self.toolbox.state()
    }
}

impl ModelSession {
    async fn next_message(
        &self,
        transcript: &[Message],
        on_text: TextSink<'_>,
    ) -> Result<Message, ModelError> {
        let messages = self.system.iter().chain(transcript).cloned().collect();
        let request = Request {
            tools: self.toolbox.offered().to_vec(),
            ..self.actor.request(messages, self.seed_after(transcript))
        };
        let reply = self.actor.model.generate(request.clone(), on_text).await?;
        if let Some(problem) = why_unusable(&reply) {
            return Err(ModelError::new(ModelErrorKind::Malformed, problem).with_raw(reply.content));
        }
        self.actor.model.accept(&request, &reply);
        Ok(Message {
            first_token_ms: reply.first_token_ms,
            cached: reply.cached,
            as_received: reply.as_received,
            tool_calls: with_unique_ids(reply.tool_calls, transcript),
            truncated: reply.finish == Finish::Length,
            usage: reply.usage,
            latency_ms: Some(reply.latency_ms),
            ..Message::assistant(reply.content)
        })
    }

    async fn run_calls(
        &mut self,
        calls: &[ToolCall],
        transcript: &mut Vec<Message>,
    ) -> Result<(), ModelError> {
        for (index, call) in calls.iter().enumerate() {
            let seed = self.seed_after(transcript);
            match self.toolbox.run(call, seed).await {
                Ok(result) => transcript.push(answering(call, result)),
                Err(error) => {
                    abandon(&calls[index..], "A tool broke.", transcript);
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    fn seed_after(&self, transcript: &[Message]) -> u64 {
        derive_seed(self.seed, &transcript.len().to_string())
    }
}

/// A person can chat on after an error, and servers refuse a transcript with an unanswered call.
fn abandon(calls: &[ToolCall], why: &str, transcript: &mut Vec<Message>) {
    transcript.extend(calls.iter().map(|call| answering(call, refusal("no result", why))));
}

fn answering(call: &ToolCall, result: Message) -> Message {
    Message { tool_call_id: Some(call.id.clone()), ..result }
}

/// Local models give their calls no id, and some servers give every call the same one.
fn with_unique_ids(mut calls: Vec<ToolCall>, transcript: &[Message]) -> Vec<ToolCall> {
    let earlier = transcript.iter().flat_map(|message| &message.tool_calls);
    let mut taken: HashSet<_> = earlier.map(|call| call.id.clone()).collect();
    for call in &mut calls {
        let mut number = taken.len();
        while call.id.is_empty() || !taken.insert(call.id.clone()) {
            number += 1;
            call.id = format!("call_{number}");
        }
    }
    calls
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
