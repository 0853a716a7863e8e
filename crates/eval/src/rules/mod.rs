//! The checks that need no model. A case's fixed history never counts towards any of them.

mod command;
mod form;
mod latency;
mod text;
mod tool_use;

use rehearsal_core::{Check, Judgment, Message, Programs, Transcript};

pub(crate) async fn grade(
    check: &Check,
    transcript: &Transcript,
    programs: &dyn Programs,
) -> Judgment {
    let messages = &transcript.messages;
    match check {
        Check::Contains { text, ignore_case } => {
            text::contains(check, messages, text, *ignore_case, true)
        }
        Check::NotContains { text, ignore_case } => {
            text::contains(check, messages, text, *ignore_case, false)
        }
        Check::Regex { pattern } => text::matches(check, messages, pattern),
        Check::JsonSchema { schema } => form::json_schema(check, messages, schema),
        Check::Length { words, characters } => form::length(check, messages, *words, *characters),
        Check::Latency { max_seconds } => latency::within(check, messages, *max_seconds),
        Check::Command { command } => command::run(check, transcript, command, programs).await,
        Check::ToolCalled { name, arguments } => tool_use::called(check, messages, name, arguments),
        Check::ToolNotCalled { name, arguments } => {
            tool_use::not_called(check, messages, name, arguments)
        }
        Check::ToolOrder { names } => tool_use::in_order(check, messages, names),
        Check::ToolState { state } => tool_use::state(check, transcript.tool_state.as_ref(), state),
        Check::ToolCorrectness { expected, mode, threshold } => {
            tool_use::correctness(check, messages, expected, *mode, *threshold)
        }
        Check::Criterion { .. }
        | Check::ExpectedOutcome { .. }
        | Check::OutcomeRating { .. }
        | Check::Brand { .. }
        | Check::RoleAdherence { .. }
        | Check::TaskSuccess { .. }
        | Check::Metric { .. } => Judgment::error(check, "This check needs a judge; name one."),
    }
}

fn cite(check: &Check, pass: bool, turn: u32, reason: String) -> Judgment {
    Judgment { turn: Some(turn), ..Judgment::verdict(check, pass, reason) }
}

/// Each reply with its turn.
fn replies(messages: &[Message]) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(messages.iter().filter(|it| it.is_reply()).map(|reply| reply.content.as_str()))
}
