//! A judge that writes its verdict as JSON.

use minijinja::context;
use rehearsal_core::{
    Check, Finish, Judgment, Message, ModelError, ModelErrorKind, Reply, Request, Usage,
};
use serde_json::{Value, json};

use super::verdict;
use crate::Actor;
use crate::prompt::render;
use crate::quotation::{defuse, quote};

const INSTRUCTIONS: &str = include_str!("prompts/hosted-instructions.txt");
const QUESTION: &str = include_str!("prompts/hosted-question.txt");
const REMINDER: &str = include_str!("prompts/hosted-reminder.txt");
pub(super) const PROMPTS: &[&str] = &[INSTRUCTIONS, QUESTION, REMINDER];

pub(super) async fn decide(
    judge: &Actor,
    messages: &[Message],
    check: &Check,
    statement: &str,
) -> Result<Judgment, ModelError> {
    let conversation = quote(messages);
    let question = render(QUESTION, context! { conversation, statement => defuse(statement) });
    let prompt = vec![Message::system(INSTRUCTIONS.trim()), Message::user(question)];
    let schema = json!({
        "type": "object",
        "properties": {
            "reason": { "type": "string" },
            "turn": { "type": ["integer", "null"] },
            "pass": { "type": "boolean" },
        },
        "required": ["reason", "turn", "pass"],
        "additionalProperties": false,
    });
    let read = |answer: &str| verdict::read(answer, messages);
    let (verdict, usage) = ask_until_readable(judge, prompt, schema, read).await?;
    let replies = messages.iter().filter(|message| message.is_reply()).count() as u32;
    Ok(Judgment {
        turn: verdict.turn.filter(|turn| (1..=replies).contains(turn)),
        usage,
        ..Judgment::verdict(check, verdict.pass, verdict.reason)
    })
}

/// Asks for JSON, and asks once more if the answer was cut off or `read` cannot use it.
async fn ask_until_readable<T>(
    judge: &Actor,
    prompt: Vec<Message>,
    schema: Value,
    read: impl Fn(&str) -> Result<T, String>,
) -> Result<(T, Option<Usage>), ModelError> {
    let mut request = Request {
        temperature: judge.spec.temperature.or(Some(0.0)),
        temperature_is_optional: judge.spec.temperature.is_none(),
        schema: Some(schema),
        ..judge.request(prompt, 0)
    };
    let first = judge.ask(request.clone()).await?;
    let problem = match read_whole(&first, &request, &read) {
        Ok(answer) => return Ok((answer, first.usage)),
        Err(problem) => problem,
    };

    if first.finish == Finish::Length {
        request.max_tokens = Some(more_room(&request, &first));
    } else if let Some(question) = request.messages.last_mut() {
        question.content += &format!("\n\n{}", render(REMINDER, context! { problem }));
    }
    let second = judge.ask(request.clone()).await?;
    match read_whole(&second, &request, &read) {
        Ok(answer) => Ok((answer, Usage::total([first.usage, second.usage]))),
        Err(problem) => {
            let message = format!("asked twice, but {problem}");
            Err(ModelError::new(ModelErrorKind::Malformed, message).with_raw(second.content))
        }
    }
}

/// An answer that was cut off is never read, even if a verdict shows in it.
fn read_whole<T>(
    reply: &Reply,
    request: &Request,
    read: impl Fn(&str) -> Result<T, String>,
) -> Result<T, String> {
    let cap = request
        .max_tokens
        .map_or("its token limit".to_owned(), |cap| format!("the cap of {cap} tokens"));
    match reply.finish {
        Finish::Complete => read(&reply.content),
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
