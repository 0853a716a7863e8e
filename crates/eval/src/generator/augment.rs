use minijinja::context;
use rehearsal_core::{Augmenter, Finish, Message, ModelError, ModelErrorKind, Request, Usage};
use serde_json::json;

use super::typos::with_typos;
use crate::Actor;
use crate::lenient_json::{self, Piece};
use crate::prompt::{object_schema, render};
use crate::trial::required;

const REWRITE: &str = include_str!("prompts/rewrite.txt");

/// Rewrites a user's message, which keeps what it was as its `original`.
pub(crate) async fn augment(
    message: Message,
    augmenter: &Augmenter,
    generator: Option<&Actor>,
    seed: u64,
) -> Result<Message, ModelError> {
    let text = &message.content;
    let (content, usage) = match augmenter {
        Augmenter::Typos { rate } => (with_typos(text, *rate, seed), None),
        Augmenter::Tone { tone } => {
            rewrite(generator, text, format!("in this tone: {tone}")).await?
        }
        Augmenter::Dialect { dialect } => {
            rewrite(
                generator,
                text,
                format!("in this dialect, with its words and spelling: {dialect}"),
            )
            .await?
        }
        Augmenter::Translate { language } => {
            rewrite(generator, text, format!("in {language}")).await?
        }
    };
    let usage = Usage::total([message.usage, usage]);
    Ok(Message { original: Some(message.content), content, usage, ..message })
}

async fn rewrite(
    generator: Option<&Actor>,
    text: &str,
    manner: String,
) -> Result<(String, Option<Usage>), ModelError> {
    let generator = required(generator, "generator")?;
    let prompt =
        vec![Message::user(render(REWRITE, context! { text => json!(text).to_string(), manner }))];
    let schema = Some(object_schema(json!({ "message": { "type": "string" } })));
    let request = Request { schema, ..generator.steady_request(prompt) };
    let reply = generator.ask(&request).await?;
    let rewritten =
        lenient_json::pieces(&reply.content).into_iter().find_map(|piece| match piece {
            Piece::Object(object, _) => Some(object.get("message")?.as_str()?.trim().to_owned()),
            Piece::Prose(_) => None,
        });
    match rewritten.filter(|text| !text.is_empty() && reply.finish == Finish::Complete) {
        Some(text) => {
            generator.model.accept(&request, &reply);
            Ok((text, reply.usage))
        }
        None => {
            let message = "the generator did not rewrite the user's message; try another model";
            Err(ModelError::new(ModelErrorKind::Malformed, message).with_raw(reply.content))
        }
    }
}
