//! The conversation that a trace's user had, among all the calls that served it.

use std::collections::{HashMap, HashSet};

use rehearsal_core::{Message, Role};

use super::thread::Thread;
use super::{Kind, Span, is_blank};
use crate::Recording;
use crate::import::payload;

/// Also ends the walk where parents form a loop.
const MAX_ANCESTORS: usize = 64;

struct Call<'a> {
    span: &'a Span,
    input: Vec<Message>,
    output: Vec<Message>,
}

struct Tree<'a>(HashMap<&'a str, &'a Span>);

impl<'a> Tree<'a> {
    fn ancestors(&self, span: &'a Span) -> impl Iterator<Item = &'a Span> {
        let parent = |span: &&'a Span| self.0.get(span.parent.as_deref()?).copied();
        std::iter::successors(Some(span), parent).skip(1).take(MAX_ANCESTORS)
    }

    /// What happens inside a tool, such as another agent's work, is not part of the conversation.
    fn is_inside_tool(&self, span: &'a Span) -> bool {
        self.ancestors(span).any(|it| it.kind == Kind::Tool)
    }
}

/// The spans must be in the order of their starts.
pub(super) fn fill(recording: &mut Recording, spans: &[Span]) {
    let tree = Tree(spans.iter().map(|span| (span.id.as_str(), span)).collect());
    let calls = model_calls(spans, &tree);
    // The outermost span that says so knows what the user typed, and what they were shown.
    let mut outer: Vec<_> = match calls.last() {
        Some(call) => tree.ancestors(call.span).collect(),
        None => spans.iter().filter(|it| it.kind == Kind::Other).rev().collect(),
    };
    outer.reverse();
    let mut ends = outer.iter().filter_map(|it| Some((payload::question(&it.input)?, &it.output)));
    let (asked, answered) = match ends.find(|(asked, _)| last_of(asked, Role::User).is_some()) {
        Some((asked, output)) if calls.is_empty() => (asked, payload::answered(output)),
        Some((asked, output)) => (asked, payload::answer(output).unwrap_or_default()),
        None => Default::default(),
    };
    let (question, answer) = (last_of(&asked, Role::User), last_of(&answered, Role::Assistant));
    let count = calls.len();
    let main = main_calls(calls, question, answer);
    if main.len() < count {
        recording.metadata.insert("other_model_calls".to_owned(), (count - main.len()).into());
    }

    let mut thread = Thread::default();
    let mut main = main.into_iter().peekable();
    if main.peek().is_none() {
        thread.add_input(asked.clone());
        if spans.iter().all(|it| it.kind != Kind::Tool) {
            thread.add_output(answered.clone());
        }
    }
    for span in spans {
        if let Some(call) = main.next_if(|call| std::ptr::eq(call.span, span)) {
            thread.add_input(call.input);
            thread.add_output(call.output);
        } else if span.kind == Kind::Tool && !tree.is_inside_tool(span) {
            thread.add_tool(span);
        }
    }
    let mut messages = thread.into_messages();

    if last_of(&answered, Role::User).is_some() {
        // An agent's final state is the whole conversation, but for the system prompt.
        messages.retain(|it| it.role == Role::System && answered[0].role != Role::System);
        messages.extend(answered);
        recording.messages = messages;
        return;
    }
    if let Some(question) = question.filter(|it| !has_said(&messages, Role::User, it)) {
        match messages.iter_mut().rfind(|it| it.role == Role::User) {
            // A function's argument may as well be an id as a question.
            Some(prompt) if !prompt.content.contains(question) => {
                recording.metadata.insert("trace_input".to_owned(), question.into());
            }
            // The model was given the question inside a template.
            Some(prompt) => {
                let prompt = std::mem::replace(&mut prompt.content, question.to_owned());
                recording.metadata.insert("prompt".to_owned(), prompt.into());
            }
            None => {
                let place = messages.iter().take_while(|it| it.role == Role::System).count();
                messages.insert(place, Message::user(question));
            }
        }
    }
    if let Some(answer) = answer {
        match messages.last_mut().filter(|it| it.is_reply() && it.tool_calls.is_empty()) {
            Some(reply) if reply.content.trim() == answer => {}
            // The application changed the model's reply before showing it.
            Some(reply) => {
                let reply = std::mem::replace(&mut reply.content, answer.to_owned());
                recording.metadata.insert("model_reply".to_owned(), reply.into());
            }
            None => messages.push(Message::assistant(answer)),
        }
    }
    recording.messages = messages;
}

/// Where several libraries each recorded a call, the innermost span stands for it.
fn model_calls<'a>(spans: &'a [Span], tree: &Tree<'a>) -> Vec<Call<'a>> {
    let is_call =
        |it: &&Span| it.kind == Kind::Model && !(is_blank(&it.input) && is_blank(&it.output));
    let mut spans: Vec<_> = spans.iter().filter(is_call).collect();
    spans.retain(|span| !tree.is_inside_tool(span));
    let wrappers: HashSet<_> =
        spans.iter().flat_map(|it| tree.ancestors(it)).map(|it| &it.id).collect();
    let innermost = spans.iter().filter(|span| !wrappers.contains(&span.id));
    let call = |&span: &&'a Span| Call {
        span,
        input: payload::asked(&span.input),
        output: payload::answered(&span.output),
    };
    innermost.map(call).collect()
}

/// Leaves out routers, guards and titles. Calls that begin with the same user message belong
/// together, and one with no such message goes on from the call before.
fn main_calls<'a>(
    calls: Vec<Call<'a>>,
    question: Option<&str>,
    answer: Option<&str>,
) -> Vec<Call<'a>> {
    let mut groups: Vec<Vec<Call<'a>>> = Vec::new();
    let (mut places, mut place) = (HashMap::new(), 0);
    for call in calls {
        if let Some(opening) = call.input.iter().find(|it| it.role == Role::User) {
            place = *places.entry(opening.content.trim().to_owned()).or_insert(groups.len());
        }
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(call);
    }
    let rank = |group: &Vec<Call<'a>>| {
        let answers =
            |it: &Call| answer.is_some_and(|text| has_said(&it.output, Role::Assistant, text));
        let asks = |it: &Call| question.is_some_and(|text| has_said(&it.input, Role::User, text));
        (group.iter().any(answers), group.iter().any(asks), group.len())
    };
    let mut main = groups.into_iter().max_by_key(rank).unwrap_or_default();
    // A guard or a router may be given the user's very words. Its reply is in no later history.
    let mut later_replies = HashSet::new();
    let mut has_later = false;
    let answering = main.iter().rposition(|it| last_of(&it.output, Role::Assistant) == answer);
    main.truncate(answering.filter(|_| answer.is_some()).map_or(usize::MAX, |place| place + 1));
    main.reverse();
    main.retain(|call| {
        let calls_tools = call.output.iter().any(|it| !it.tool_calls.is_empty());
        let reply = last_of(&call.output, Role::Assistant);
        if has_later && !calls_tools && reply.is_none_or(|it| !later_replies.contains(it)) {
            return false;
        }
        let replies = call.input.iter().filter(|it| it.role == Role::Assistant);
        later_replies.extend(replies.map(|it| it.content.trim().to_owned()));
        has_later |= call.input.iter().any(|it| it.role == Role::User);
        true
    });
    main.reverse();
    main
}

fn last_of(messages: &[Message], role: Role) -> Option<&str> {
    let said = messages.iter().rev().filter(|it| it.role == role);
    said.map(|it| it.content.trim()).find(|text| !text.is_empty())
}

fn has_said(messages: &[Message], role: Role, text: &str) -> bool {
    messages.iter().any(|it| it.role == role && it.content.trim() == text)
}
