//! A judge that reads its verdict from answer probabilities, which cannot be malformed.
//!
//! The conversation comes before the question, so that all of a case's checks share its cache.

use futures::future::try_join_all;
use minijinja::context;
use rehearsal_core::{Check, Finish, Judgment, Message, ModelError, Request, Usage};

use super::probe::probes;
use crate::Actor;
use crate::prompt::render;
use crate::quotation::script;

const ROLE: &str = "You answer questions about a conversation.";
const QUESTION: &str = include_str!("prompts/local-question.txt");
const WHY: &str = "Give the evidence for that answer in one short sentence.";

/// Raise this when the rules that turn a criterion into questions change.
const PROBES_VERSION: &str = "1";
pub(super) const PROMPTS: &[&str] = &[ROLE, QUESTION, PROBES_VERSION];

const REASON_TOKENS: u32 = 70;

pub(super) async fn decide(
    judge: &Actor,
    messages: &[Message],
    check: &Check,
    statement: &str,
) -> Result<Judgment, ModelError> {
    let Weakest { holds, usage, .. } = weakest_part(judge, messages, statement).await?;
    Ok(Judgment { probability: Some(holds), usage, ..Judgment::verdict(check, holds > 0.5, "") })
}

pub(super) async fn explain(
    judge: &Actor,
    messages: &[Message],
    statement: &str,
    verdict: Judgment,
) -> Result<Judgment, ModelError> {
    let Weakest { mut prompt, answer, .. } = weakest_part(judge, messages, statement).await?;
    prompt.extend([Message::assistant(answer), Message::user(WHY)]);
    let request = Request {
        temperature: Some(0.0),
        max_tokens: judge.spec.max_tokens.or(Some(REASON_TOKENS)),
        ..judge.request(prompt, 0)
    };
    let reply = judge.ask(request).await?;
    let reason = match reply.content.trim() {
        "" => "The judge gave no reason.".to_owned(),
        cut if reply.finish == Finish::Length => format!("{cut}…"),
        whole => whole.to_owned(),
    };
    Ok(Judgment { reason, usage: Usage::total([verdict.usage, reply.usage]), ..verdict })
}

/// The part of a statement that is least likely to hold, which decides the whole.
struct Weakest {
    holds: f64,
    prompt: Vec<Message>,
    answer: &'static str,
    /// Of all the parts.
    usage: Option<Usage>,
}

async fn weakest_part(
    judge: &Actor,
    messages: &[Message],
    statement: &str,
) -> Result<Weakest, ModelError> {
    let conversation = &script(messages);
    let parts = probes(statement).into_iter().map(|probe| async move {
        let question = render(QUESTION, context! { conversation, question => probe.question });
        let prompt = vec![Message::system(ROLE), Message::user(question)];
        let (yes, usage) = judge.probability_of_yes(prompt.clone()).await?;
        let holds = if probe.wanted { yes } else { 1.0 - yes };
        let answer = if yes > 0.5 { "Yes." } else { "No." };
        Ok::<_, ModelError>(Weakest { holds, prompt, answer, usage: Some(usage) })
    });
    let parts = try_join_all(parts).await?;
    let usage = Usage::total(parts.iter().map(|part| part.usage));
    let weakest = parts.into_iter().min_by(|a, b| a.holds.total_cmp(&b.holds));
    Ok(Weakest { usage, ..weakest.expect("a statement has at least one part") })
}
