//! An object with a list of messages, as OpenAI, Anthropic and ShareGPT have it, and as `judge`
//! takes it with a criterion and a label.

use std::collections::{BTreeMap, HashMap};

use rehearsal_core::{Message, Role};
use serde_json::Value;

use super::{details, exchanges, payload};
use crate::fields::{at, field, list, pass_or_fail, text_field, word};
use crate::{Recording, messages};

const LISTS: &[&str] = &[
    "messages",
    "conversations",
    "conversation",
    "chat_messages",
    "turns",
    "contents",
    "dialogue",
    "dialog",
    "transcript",
    "chat",
    "items",
];
const REQUEST: &[&str] = &["request", "body", "input"];
const RESPONSE: &[&str] = &["response", "completion", "output", "choices", "preferred_output"];
const SYSTEM: &[&str] = &["system", "system_prompt", "instructions", "system_instruction"];
#[rustfmt::skip]
const CONVERSATION: &[&str] = &[
    "conversation_id", "conv_id", "thread_id", "session_id", "chat_id", "dialogue_id", "dialog_id",
    "ticket_id", "conversation", "session", "chat", "thread", "dialogue", "ticket",
];
/// What only holds a single message together.
const OF_A_MESSAGE: &[&str] = &["id", "type", "lc", "tool_call_id"];
const KNOWN: &[&str] = &["id", "criterion", "label", "role", "chatbot_role", "expected_outcome"];

pub(super) fn read(entry: &Value) -> Result<Recording, String> {
    if entry.is_array() {
        return Ok(Recording { messages: messages::read(entry)?, ..Recording::default() });
    }
    let mut answer = None;
    let (mut messages, used): (_, &[&[&str]]) = if let Some(items) = listed(entry) {
        (turns(items)?, &[KNOWN, SYSTEM, LISTS])
    } else if let Some(other) = field(entry, &["messages"]) {
        (messages::read(other)?, &[KNOWN, SYSTEM, LISTS])
    } else if let Some(request) = request(entry) {
        (payload::asked(request), &[KNOWN, SYSTEM, REQUEST])
    } else if exchanges::is_exchange(entry) {
        answer = exchanges::answer(entry);
        (exchanges::read(entry)?, &[KNOWN, SYSTEM, exchanges::QUESTION, exchanges::PARTS])
    } else {
        let example = r#"{"messages": [{"role": "user", "content": "Hi"}, ...]}"#;
        return Err(format!("there are no \"messages\"; write {example}"));
    };
    let mut metadata = details::all_but(entry, used);
    if let Some(answer) = answer {
        metadata.retain(|_, value| value != answer);
    } else if messages.last().is_some_and(|last| last.role != Role::Assistant)
        && let Some(response) = field(entry, RESPONSE)
    {
        // A log of requests has the reply beside the messages.
        messages.extend(payload::answered(response));
        metadata.retain(|_, value| value != response);
    }
    if let Some(system) = field(entry, SYSTEM).map(messages::text_of)
        && !system.trim().is_empty()
        && messages.first().is_some_and(|first| first.role != Role::System)
    {
        messages.insert(0, Message::system(system));
    }
    labelled(entry, Recording { messages, metadata, ..Recording::default() })
}

/// Adds what any entry may say for a judge.
pub(super) fn labelled(entry: &Value, recording: Recording) -> Result<Recording, String> {
    let id = text_field(entry, &["id"])?.or_else(|| word(entry, &["uuid", "custom_id"]));
    Ok(Recording {
        id: recording.id.or(id),
        criterion: text_field(entry, &["criterion"])?,
        label: text_field(entry, &["label"])?.as_deref().map(pass_or_fail).transpose()?,
        role: text_field(entry, &["role", "chatbot_role"])?,
        expected_outcome: text_field(entry, &["expected_outcome"])?,
        ..recording
    })
}

/// An entry's list of messages or of exchanges, which is not empty.
pub(super) fn listed(entry: &Value) -> Option<&[Value]> {
    LISTS.iter().find_map(|&name| {
        let items = list(entry, &[name]);
        let first = items.first()?;
        // Under another name, a list of exchanges is more likely a file's entries than its turns.
        let is_turn = ["messages", "turns", "chat_messages"].contains(&name)
            || ["conversation", "dialogue", "dialog"].contains(&name) && first.is_object()
            || items.iter().take(2).any(messages::is_message);
        is_turn.then_some(items)
    })
}

/// The body of a logged request.
pub(super) fn request(entry: &Value) -> Option<&Value> {
    let holds_messages = |it: &&Value| match it {
        Value::Array(items) => items.first().is_some_and(messages::is_message),
        object => listed(object).is_some() || request(object).is_some(),
    };
    field(entry, REQUEST).filter(holds_messages)
}

fn turns(items: &[Value]) -> Result<Vec<Message>, String> {
    let mut messages = Vec::with_capacity(items.len());
    for (item, number) in items.iter().zip(1..) {
        match messages::push(&mut messages, item) {
            Ok(()) => Ok(()),
            Err(_) if exchanges::is_exchange(item) => exchanges::push(&mut messages, item),
            problem => problem,
        }
        .map_err(|problem| format!("message {number}: {problem}"))?;
    }
    Ok(messages)
}

/// Plain messages are the same for both makers, so only some entries tell.
pub(super) fn is_anthropic(entry: &Value) -> bool {
    let is_block = |part: &Value| {
        let kind = at(part, &["type"]).as_str().unwrap_or_default();
        ["tool_use", "tool_result", "thinking"].iter().any(|it| kind.ends_with(it))
    };
    let mut parts = list(entry, &["messages"]).iter().flat_map(|it| list(it, &["content"]));
    field(entry, &["system"]).is_some()
        || word(entry, &["model"]).is_some_and(|model| model.starts_with("claude"))
        || parts.any(is_block)
}

/// Messages that are entries themselves, gathered by their conversation's id, or else by their list.
#[derive(Default)]
pub(super) struct LooseMessages {
    places: HashMap<Result<String, usize>, usize>,
    /// Each with the values that its messages have in their other fields.
    recordings: Vec<(Recording, BTreeMap<String, Vec<Value>>)>,
}

impl LooseMessages {
    /// Whether this is one more message, though perhaps a faulty one.
    pub fn expects(&self, entry: &Value) -> bool {
        !self.recordings.is_empty() && entry.is_object() && listed(entry).is_none()
    }

    pub fn add(&mut self, line: usize, list: usize, message: &Value) -> Result<(), String> {
        let id = word(message, CONVERSATION);
        let place = *self.places.entry(id.clone().ok_or(list)).or_insert_with(|| {
            self.recordings.push((Recording { line, id, ..Recording::default() }, BTreeMap::new()));
            self.recordings.len() - 1
        });
        let (recording, others) = &mut self.recordings[place];
        messages::push(&mut recording.messages, message)?;
        // As in a table, a "label" may be a topic.
        let label = word(message, &["label"]).and_then(|label| pass_or_fail(&label).ok());
        settle(&mut recording.label, label, "label")?;
        settle(&mut recording.criterion, word(message, &["criterion"]), "criterion")?;
        let expected = word(message, &["expected_outcome"]);
        settle(&mut recording.expected_outcome, expected, "expected_outcome")?;
        let judged: &[&str] = &["criterion", "expected_outcome", "label"];
        let judged = &judged[..2 + usize::from(label.is_some())];
        let used = [messages::SPEAKER, messages::CONTENT, CONVERSATION, OF_A_MESSAGE, judged];
        for (key, value) in details::all_but(message, &used) {
            if !value.is_object() && !value.is_array() {
                others.entry(key).or_default().push(value);
            }
        }
        Ok(())
    }

    pub fn into_recordings(self) -> impl Iterator<Item = Recording> {
        self.recordings.into_iter().map(|(recording, others)| {
            let gathered = others.into_iter().map(|(key, mut values)| {
                let is_constant = values.iter().all(|value| *value == values[0]);
                (key, if is_constant { values.swap_remove(0) } else { values.into() })
            });
            Recording { metadata: gathered.collect(), ..recording }
        })
    }
}

/// A value that a conversation has once, on whichever of its messages.
fn settle<T: PartialEq>(place: &mut Option<T>, value: Option<T>, name: &str) -> Result<(), String> {
    match value {
        Some(value) if place.as_ref().is_some_and(|earlier| *earlier != value) => Err(format!(
            "its \"{name}\" differs from that of an earlier message of its conversation; make \
             them agree"
        )),
        value => {
            *place = value.or(place.take());
            Ok(())
        }
    }
}
