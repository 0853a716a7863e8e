//! The JSONL that AutoChain's workflow evaluation writes, with a line for each trial.

use rehearsal_core::{Check, Conversation, Detail, Judgment, Message, Plan, Role};
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
struct Line<'a> {
    test_name: &'a str,
    expected_outcome: Option<&'a str>,
    conversation_history: Vec<String>,
    /// Messages, not exchanges.
    num_turns: usize,
    is_agent_helpful: Helpfulness<'a>,
    actions_took: Vec<Action<'a>>,
}

#[derive(Serialize)]
struct Helpfulness<'a> {
    rating: Option<u8>,
    reason: Option<&'a str>,
}

#[derive(Serialize)]
struct Action<'a> {
    tool: &'a str,
    tool_input: &'a Value,
    tool_output: Option<&'a str>,
}

/// The conversations must be of this plan.
pub fn write<'a>(
    plan: &Plan,
    conversations: impl Iterator<Item = &'a Conversation>,
) -> serde_json::Result<String> {
    conversations.map(|it| Ok(serde_json::to_string(&line(plan, it))? + "\n")).collect()
}

fn line<'a>(plan: &'a Plan, conversation: &'a Conversation) -> Line<'a> {
    let messages = &conversation.transcript.messages;
    let is_said = |it: &&Message| match it.role {
        Role::User => true,
        Role::Assistant => it.tool_calls.is_empty() || !it.content.trim().is_empty(),
        Role::System | Role::Tool => false,
    };
    let said = messages.iter().filter(is_said);
    let history: Vec<_> = said.map(|it| format!("{}: {}", it.role.as_str(), it.content)).collect();
    let mut checks = plan.cases[conversation.trial.case_index as usize].checks.iter();
    Line {
        test_name: &conversation.trial.case,
        expected_outcome: checks.find_map(|check| match check {
            Check::OutcomeRating { outcome: text, .. } | Check::ExpectedOutcome { text } => {
                Some(text.as_str())
            }
            _ => None,
        }),
        num_turns: history.len(),
        conversation_history: history,
        is_agent_helpful: helpfulness(conversation),
        actions_took: actions(messages),
    }
}

fn helpfulness(conversation: &Conversation) -> Helpfulness<'_> {
    let of_kind = |kind| Judgment::deciding(&conversation.judgments).find(|it| it.kind == kind);
    let judgment = of_kind("outcome_rating").or_else(|| of_kind("expected_outcome"));
    let fault = conversation.transcript.error.as_ref().map(|fault| fault.message.as_str());
    Helpfulness {
        rating: match judgment.and_then(|judgment| judgment.detail.as_ref()) {
            Some(Detail::Rating { rating, .. }) => Some(*rating),
            _ => None,
        },
        reason: judgment.map(|judgment| judgment.reason.as_str()).or(fault),
    }
}

fn actions(messages: &[Message]) -> Vec<Action<'_>> {
    let mut actions = Vec::new();
    for (index, message) in messages.iter().enumerate().filter(|(_, it)| !it.tool_calls.is_empty())
    {
        let following = messages[index + 1..].iter();
        let mut results: Vec<_> = following.take_while(|it| it.role == Role::Tool).collect();
        for call in &message.tool_calls {
            // A result that names no call answers the next one.
            let answers = |it: &&Message| it.tool_call_id.as_ref().is_none_or(|id| *id == call.id);
            let result = results.iter().position(answers).map(|place| results.remove(place));
            let tool_output = result.map(|result| result.content.as_str());
            actions.push(Action { tool: &call.name, tool_input: &call.arguments, tool_output });
        }
    }
    actions
}
