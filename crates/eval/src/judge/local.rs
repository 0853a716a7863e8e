//! A judge that reads its verdict from answer probabilities, which cannot be malformed.

use minijinja::context;
use rehearsal_core::{
    Check, Judgment, Message, ModelError, ModelErrorKind, Outcome, Question, Request, Usage,
};

use crate::Actor;
use crate::prompt::render;
use crate::quotation::{defuse, quote};

const QUESTION: &str = include_str!("prompts/local-question.txt");
pub(super) const PROMPTS: &[&str] = &[QUESTION];

pub(super) async fn decide(
    judge: &Actor,
    messages: &[Message],
    check: &Check,
    statement: &str,
) -> Result<Judgment, ModelError> {
    let question = Question {
        messages: prompt(messages, statement),
        opening: String::new(),
        answers: vec!["Yes".to_owned(), "No".to_owned()],
    };
    let reading = judge.model.read_answers(question).await?;
    let (yes, no) = (reading.probabilities[0], reading.probabilities[1]);
    if yes + no < 0.01 {
        return Err(ModelError::new(ModelErrorKind::Malformed, "it would say neither Yes nor No"));
    }
    let probability = yes / (yes + no);
    Ok(Judgment {
        probability: Some(probability),
        usage: Some(reading.usage),
        ..Judgment::verdict(check, probability > 0.5, "")
    })
}

pub(super) async fn explain(
    judge: &Actor,
    messages: &[Message],
    statement: &str,
    verdict: Judgment,
) -> Result<Judgment, ModelError> {
    let opening = if verdict.outcome == Outcome::Pass { "Yes." } else { "No." }.to_owned();
    let request = Request {
        opening,
        temperature: Some(0.0),
        max_tokens: Some(80),
        ..judge.request(prompt(messages, statement), 0)
    };
    let reply = judge.ask(request).await?;
    let usage = Usage::total([verdict.usage, reply.usage]);
    Ok(Judgment { reason: reply.content, usage, ..verdict })
}

fn prompt(messages: &[Message], statement: &str) -> Vec<Message> {
    let values = context! { conversation => quote(messages), statement => defuse(statement) };
    vec![Message::user(render(QUESTION, values))]
}
