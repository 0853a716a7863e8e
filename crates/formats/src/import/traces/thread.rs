//! Joins the calls of one conversation, each of which may repeat all, some or none of its history.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use rehearsal_core::{Message, Role, ToolCall};
use serde_json::{Map, Value};

use super::Span;
use crate::fields::{decoded, field};
use crate::import::payload;
use crate::messages::{text_of, tool_result};

/// A message is known again by its words and by the names of the tools that it calls, since
/// libraries drop ids, reformat arguments, and split a message from its calls.
#[derive(PartialEq, Eq, Hash)]
enum Mark {
    Said(Role, String),
    Called(String),
}

fn marks(message: &Message) -> impl Iterator<Item = Mark> {
    let text = message.content.trim();
    let said = (!text.is_empty()).then(|| Mark::Said(message.role, text.to_owned()));
    said.into_iter().chain(message.tool_calls.iter().map(|call| Mark::Called(call.name.clone())))
}

#[derive(Default)]
pub(super) struct Thread {
    messages: Vec<Message>,
    system: Vec<Message>,
    marks: HashMap<Mark, usize>,
    has_user: bool,
    unanswered: Unanswered,
    answered: HashSet<String>,
}

impl Thread {
    pub fn add_input(&mut self, input: Vec<Message>) {
        let (system, input): (Vec<_>, Vec<_>) =
            input.into_iter().partition(|it| it.role == Role::System);
        if self.system.is_empty() {
            self.system = system;
        }
        let mut counts = HashMap::new();
        let mut is_known = |mark| {
            let known = self.marks.get(&mark).copied().unwrap_or(0);
            let count = counts.entry(mark).or_insert(0);
            *count += 1;
            *count <= known
        };
        let mut new = 0;
        for (message, following) in input.iter().zip(1..).filter(|(it, _)| it.role != Role::Tool) {
            if marks(message).filter_map(|mark| is_known(mark).then_some(())).count() > 0 {
                new = following;
            }
        }
        if new > 0 && !self.has_user && input.iter().any(|it| it.role == Role::User) {
            // Only tools were recorded so far, and this history has them in their places.
            *self = Self { system: std::mem::take(&mut self.system), ..Self::default() };
            new = 0;
        }
        for message in input.into_iter().skip(new) {
            if message.role != Role::Tool {
                self.push(message);
            } else if self.unanswered.take_by_id(message.tool_call_id.as_deref()) {
                self.push_result(message);
            }
        }
    }

    pub fn add_output(&mut self, output: Vec<Message>) {
        if output.iter().any(|it| it.role == Role::User) {
            return self.add_input(output);
        }
        for message in output {
            if message.role == Role::Tool {
                self.unanswered.take_by_id(message.tool_call_id.as_deref());
                self.push_result(message);
            } else {
                self.push(message);
            }
        }
    }

    /// Answers the model's call, or adds one that the application made itself.
    pub fn add_tool(&mut self, span: &Span) {
        let name = span.name.trim_start_matches("execute_tool ").trim_end_matches(".tool");
        // Google's ADK adds a span that sums up parallel calls.
        if name.starts_with("(merged")
            || span.call_id.as_ref().is_some_and(|id| self.answered.contains(id))
        {
            return;
        }
        if self.unanswered.calls.is_empty() {
            let arguments = match decoded(&span.input) {
                Value::Null => Map::new().into(),
                given => given,
            };
            let id = span.call_id.clone().unwrap_or_else(|| span.id.clone());
            let call = ToolCall { id, name: name.to_owned(), arguments };
            self.push(Message { tool_calls: vec![call], ..Message::assistant("") });
        }
        if span.output.is_null() {
            return;
        }
        // LangChain wraps a result in a message.
        let wrapped = payload::structured(&decoded(&span.output)).and_then(|mut it| it.pop());
        let result = wrapped.filter(|it| it.role == Role::Tool).unwrap_or_else(|| {
            let is_wrapper = span.output.as_object().is_some_and(|members| members.len() == 1);
            let inner = field(&span.output, &["output"]).filter(|_| is_wrapper);
            tool_result(span.call_id.clone(), text_of(inner.unwrap_or(&span.output)))
        });
        if let Some(id) = self.unanswered.take(result.tool_call_id.as_deref(), name) {
            let tool_error = result.tool_error || span.has_failed;
            self.push_result(Message { tool_error, ..tool_result(Some(id), result.content) });
        }
    }

    fn push(&mut self, message: Message) {
        if marks(&message).next().is_none() {
            return;
        }
        marks(&message).for_each(|mark| *self.marks.entry(mark).or_insert(0) += 1);
        if message.role == Role::User {
            (self.has_user, self.unanswered) = (true, Unanswered::default());
        }
        message.tool_calls.iter().for_each(|call| self.unanswered.add(call));
        self.messages.push(message);
    }

    fn push_result(&mut self, result: Message) {
        self.answered.extend(result.tool_call_id.clone());
        self.messages.push(result);
    }

    pub fn into_messages(mut self) -> Vec<Message> {
        // A tool that ran before the model was first called still ran after the user spoke.
        let early = self.messages.iter().take_while(|it| it.role != Role::User && !it.is_reply());
        let early = early.count();
        if let Some(asked) = self.messages.iter().rposition(|it| it.role == Role::User) {
            self.messages[..=asked].rotate_left(early);
        }
        self.system.append(&mut self.messages);
        self.system
    }
}

/// The calls that wait for a result, by their order.
#[derive(Default)]
struct Unanswered {
    calls: BTreeMap<usize, String>,
    by_id: HashMap<String, usize>,
    by_name: HashMap<String, VecDeque<usize>>,
    count: usize,
}

impl Unanswered {
    fn add(&mut self, call: &ToolCall) {
        self.count += 1;
        self.calls.insert(self.count, call.id.clone());
        self.by_id.insert(call.id.clone(), self.count);
        self.by_name.entry(call.name.clone()).or_default().push_back(self.count);
    }

    /// Whether a result answers a call. Where either has no id, it answers the oldest.
    fn take_by_id(&mut self, id: Option<&str>) -> bool {
        let oldest = self.calls.first_key_value().filter(|(_, own)| id.is_none() || own.is_empty());
        let place =
            id.and_then(|id| self.by_id.get(id)).or(oldest.map(|(place, _)| place)).copied();
        place.is_some_and(|place| self.calls.remove(&place).is_some())
    }

    /// The id of the call that a tool of this name answers.
    fn take(&mut self, id: Option<&str>, name: &str) -> Option<String> {
        if let Some(place) = id.and_then(|id| self.by_id.get(id)) {
            return self.calls.remove(place);
        }
        let places = self.by_name.get_mut(name)?;
        std::iter::from_fn(|| places.pop_front()).find_map(|place| self.calls.remove(&place))
    }
}
