//! What the report shows of one conversation.

use rehearsal_core::{Conversation, Judgment, Message, Role, preview};
use serde_json::{Value, json};

use super::charts::Rows;
use crate::export::Overview;
use crate::export::overview::Group;
use crate::export::review::{self, Verdict};

pub(super) fn view(overview: &Overview, conversation: &Conversation, rows: &Rows) -> Value {
    let Conversation { trial, transcript, outcome, labels, overruled, .. } = conversation;
    let suites = &overview.run.suites;
    let has_trials = suites.get(trial.suite_index as usize).is_some_and(|suite| suite.trials > 1);
    let opener = transcript.messages.iter().find(|it| it.role == Role::User && !it.history);
    let gist = review::gist(conversation).or_else(|| opener.map(|it| it.content.clone()));
    let mut replies = 0;
    let messages = transcript.messages.iter().map(|it| {
        replies += u32::from(it.is_reply());
        message(it, it.is_reply().then_some(replies))
    });
    let metadata = transcript.metadata.iter().map(|(name, value)| (name, readable(value)));
    let behind = Group::all_of(conversation).filter_map(|group| rows.get(&group).copied());
    json!({
        "id": trial.id,
        "suite": (suites.len() > 1).then_some(&trial.suite),
        "title": review::title(conversation, has_trials),
        "gist": preview(&gist.unwrap_or_default()),
        "outcome": review::outcome_word(*outcome),
        "overruled": overruled,
        "rows": behind.collect::<Vec<_>>(),
        "messages": messages.collect::<Vec<_>>(),
        "ending": review::ending_words(transcript.ending),
        "fault": review::fault(conversation),
        "verdicts": review::verdicts(conversation).map(verdict).collect::<Vec<_>>(),
        "labels": Judgment::last_words(labels).map(label).collect::<Vec<_>>(),
        "metadata": metadata.collect::<Vec<_>>(),
    })
}

fn message(message: &Message, reply: Option<u32>) -> Value {
    let remarks = [
        reply.map(|number| format!("reply {number}")),
        message.history.then(|| "history".to_owned()),
        message.tool_error.then(|| "error".to_owned()),
        message.truncated.then(|| "cut off at the token limit".to_owned()),
    ];
    let calls = message.tool_calls.iter().map(|call| (&call.name, readable(&call.arguments)));
    json!({
        "role": message.role,
        "speaker": review::speaker(message.role),
        "remarks": remarks.into_iter().flatten().collect::<Vec<_>>().join(", "),
        "text": message.content,
        "original": message.original,
        "calls": calls.collect::<Vec<_>>(),
    })
}

fn verdict(verdict: Verdict) -> Value {
    json!({
        "outcome": verdict.outcome,
        "check": verdict.judgment.check,
        "reason": verdict.reason(),
        "details": review::details(verdict.judgment),
        "particulars": review::particulars(verdict.judgment),
    })
}

fn label(label: &Judgment) -> Value {
    let by = Some(label.reviewer()).filter(|name| !name.is_empty()).unwrap_or("a file");
    json!({
        "outcome": label.outcome,
        "check": label.check,
        "reason": label.reason,
        "details": [],
        "particulars": format!("Labelled by {by}"),
    })
}

fn readable(value: &Value) -> String {
    value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned)
}
