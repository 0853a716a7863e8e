//! A line of AutoChain's workflow evaluation. [`crate::autochain`] writes them.

use rehearsal_core::{Message, Role, as_text, preview};
use serde_json::Value;

use super::{chat, details};
use crate::fields::{field, list, word};
use crate::{OutsideVerdict, Recording, messages};

pub(super) fn read(entry: &Value) -> Result<Recording, String> {
    let history = field(entry, &["conversation_history"]).and_then(Value::as_array);
    let history = history.ok_or("there is no \"conversation_history\" list")?;
    let mut messages = history.iter().map(message).collect::<Result<Vec<_>, _>>()?;
    // The file does not say when the tools were called, so they go before the last reply.
    let last_reply = messages.iter().rposition(|it| it.role == Role::Assistant);
    let ending = messages.split_off(last_reply.unwrap_or(messages.len()));
    messages::push_calls(&mut messages, list(entry, &["actions_took"]))?;
    messages.extend(ending);
    let rated = field(entry, &["is_agent_helpful"]).and_then(|rated| {
        Some(OutsideVerdict {
            score: Some(details::number(rated, &["rating"])?),
            reason: word(rated, &["reason"]).unwrap_or_default(),
            ..details::verdict("autochain", "is_agent_helpful")
        })
    });
    Ok(Recording {
        messages,
        case: word(entry, &["test_name"]),
        metadata: details::only(entry, &[]),
        verdicts: rated.into_iter().collect(),
        ..chat::labelled(entry, Recording::default())?
    })
}

fn message(line: &Value) -> Result<Message, String> {
    let line = as_text(line);
    let unnamed =
        || format!("\"{}\" does not begin with \"user:\" or \"assistant:\"", preview(&line));
    let (speaker, text) = line.split_once(':').ok_or_else(unnamed)?;
    Ok(Message::new(messages::role(speaker)?, text.strip_prefix(' ').unwrap_or(text)))
}
