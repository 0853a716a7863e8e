//! A judge that writes its verdict as JSON.

use minijinja::context;
use rehearsal_core::{
    Finish, Message, ModelError, ModelErrorKind, Reply, Request, Usage, count_replies,
};
use serde_json::Value;

use super::Effort;
use super::answer::Answer;
use crate::Actor;
use crate::prompt::render;
use crate::quotation::quote;

pub(super) const INSTRUCTIONS: &str = include_str!("prompts/instructions.txt");
pub(super) const REMINDER: &str = include_str!("prompts/reminder.txt");

pub(super) struct Hosted<'a> {
    pub actor: &'a Actor,
    pub messages: &'a [Message],
    pub effort: Effort,
}

/// What a hosted judge is asked to do with a conversation.
pub(super) struct Task {
    pub text: String,
    pub schema: Value,
    /// The names that the verdict's field may go by.
    pub keys: &'static [&'static str],
}

impl Hosted<'_> {
    /// Asks, and asks once more if the answer was cut off or `read` cannot use it.
    pub async fn ask<T>(
        &self,
        task: Task,
        read: impl Fn(Answer) -> Result<T, String>,
    ) -> Result<(T, Option<Usage>), ModelError> {
        let question = format!("{}\n\n{}", quote(self.messages), task.text);
        let prompt = vec![Message::system(INSTRUCTIONS.trim()), Message::user(question)];
        let mut request =
            Request { schema: Some(task.schema), ..self.actor.steady_request(prompt) };
        let read = |reply: &Reply, request: &Request| {
            read(Answer::read(whole(reply, request)?, self.messages, task.keys)?)
        };
        let first = self.actor.ask(&request).await?;
        self.effort.add(first.cached, first.latency_ms);
        let problem = match read(&first, &request) {
            Ok(verdict) => {
                self.actor.model.accept(&request, &first);
                return Ok((verdict, first.usage));
            }
            Err(problem) => problem,
        };

        let original = request.clone();
        if first.finish == Finish::Length {
            request.max_tokens = Some(more_room(&request, &first));
        } else if let Some(question) = request.messages.last_mut() {
            question.content += &format!("\n\n{}", render(REMINDER, context! { problem }));
        }
        let second = self.actor.ask(&request).await?;
        self.effort.add(second.cached, second.latency_ms);
        match read(&second, &request) {
            Ok(verdict) => {
                // A later run asks the first question, and should find this answer.
                self.actor.model.accept(&original, &second);
                Ok((verdict, Usage::total([first.usage, second.usage])))
            }
            Err(problem) => {
                let message = format!("asked twice, but {problem}");
                Err(ModelError::new(ModelErrorKind::Malformed, message).with_raw(second.content))
            }
        }
    }

    pub fn replies(&self) -> u32 {
        count_replies(self.messages)
    }
}

/// An answer that was cut off is never read, even if a verdict shows in it.
fn whole<'a>(reply: &'a Reply, request: &Request) -> Result<&'a str, String> {
    let cap = request
        .max_tokens
        .map_or("its token limit".to_owned(), |cap| format!("the cap of {cap} tokens"));
    match reply.finish {
        Finish::Complete => Ok(&reply.content),
        Finish::Filtered => Err("its provider's content filter stopped the answer".to_owned()),
        Finish::Length if reply.content.trim().is_empty() => Err(format!(
            "it reached {cap} before it began to answer; \
             raise the judge's max_tokens, or lower its reasoning_effort"
        )),
        Finish::Length => {
            Err(format!("its answer was cut off at {cap}; raise the judge's max_tokens"))
        }
    }
}

fn more_room(request: &Request, cut: &Reply) -> u32 {
    let written = cut.usage.and_then(|usage| u32::try_from(usage.output_tokens).ok());
    match request.max_tokens {
        Some(cap) => cap.saturating_mul(4),
        None => written.unwrap_or(0).saturating_mul(2).max(4096),
    }
}
