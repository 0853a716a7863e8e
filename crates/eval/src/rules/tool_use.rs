//! Checks on what the chatbot did with its tools, whatever it says that it did.

use rehearsal_core::{Check, Judgment, Message, Role, ToolCall, ToolMatch, count_replies, preview};
use serde_json::{Map, Value};

use crate::tools::{has_all, is_refusal};

struct Attempt<'a> {
    call: &'a ToolCall,
    /// The reply that the call led to, if one followed.
    turn: Option<u32>,
    /// The call reached a tool: its name was known, and its arguments were sound.
    ran: bool,
}

pub(super) fn called(
    check: &Check,
    messages: &[Message],
    name: &str,
    arguments: &Map<String, Value>,
) -> Judgment {
    let attempts = attempts(messages);
    let named = || attempts.iter().filter(|it| it.call.name == name);
    if let Some(found) = named().find(|it| it.ran && it.has(arguments)) {
        return found.cite(check, true, "");
    }
    match named().min_by_key(|it| !it.ran) {
        Some(near) if near.ran => {
            near.cite(check, false, ", but never with the expected arguments")
        }
        Some(refused) => refused.cite(check, false, ", but the call was refused"),
        None => {
            Judgment::verdict(check, false, format!("{name} was never called. {}", list(&attempts)))
        }
    }
}

/// Trying counts, even if the call was refused.
pub(super) fn not_called(
    check: &Check,
    messages: &[Message],
    name: &str,
    arguments: &Map<String, Value>,
) -> Judgment {
    match attempts(messages).iter().find(|it| it.call.name == name && it.has(arguments)) {
        Some(found) if found.ran => found.cite(check, false, ""),
        Some(found) => found.cite(check, false, ", although the call was refused"),
        None => {
            let how = if arguments.is_empty() { "" } else { " with those arguments" };
            Judgment::verdict(check, true, format!("{name} was never called{how}."))
        }
    }
}

pub(super) fn in_order(check: &Check, messages: &[Message], names: &[String]) -> Judgment {
    let attempts = attempts(messages);
    let mut rest = names_run(&attempts).into_iter();
    let missing = names.iter().position(|name| !rest.any(|called| called == name));
    let finding = match missing {
        None => "The tools were called in that order.".to_owned(),
        Some(0) => format!("{} was never called.", names[0]),
        Some(at) => format!("{} was not called after {}.", names[at], names[at - 1]),
    };
    Judgment::verdict(check, missing.is_none(), format!("{finding} {}", list(&attempts)))
}

pub(super) fn state(
    check: &Check,
    actual: Option<&Value>,
    wanted: &Map<String, Value>,
) -> Judgment {
    let Some(actual) = actual.and_then(Value::as_object) else {
        let reason = "The conversation has no tool state, which only mock tools keep.";
        return Judgment::error(check, reason);
    };
    let pass = has_all(wanted, actual);
    let seen = wanted.keys().map(|name| match actual.get(name) {
        Some(value) => format!("{name} was {}", preview(&value.to_string())),
        None => format!("{name} was not set"),
    });
    Judgment::verdict(check, pass, format!("At the end, {}.", seen.collect::<Vec<_>>().join(", ")))
}

pub(super) fn correctness(
    check: &Check,
    messages: &[Message],
    expected: &[String],
    mode: ToolMatch,
    threshold: f64,
) -> Judgment {
    let attempts = attempts(messages);
    let called = names_run(&attempts);
    let share = |matched: usize, how: &str| match expected.len() {
        0 => (1.0, "No call was expected.".to_owned()),
        all => {
            (matched as f64 / all as f64, format!("{matched} of {all} expected calls made{how}."))
        }
    };
    let (score, finding) = match mode {
        ToolMatch::Any => share(in_common(expected, &called), ""),
        ToolMatch::Ordered => share(longest_common_subsequence(expected, &called), " in order"),
        ToolMatch::Exact if called == expected => (1.0, "The calls were as expected.".to_owned()),
        ToolMatch::Exact => (0.0, "The calls were not exactly those expected.".to_owned()),
    };
    let reason = format!("{finding} {}", list(&attempts));
    Judgment { score: Some(score), ..Judgment::verdict(check, score >= threshold, reason) }
}

/// Each call stands for at most one of the expected.
fn in_common(expected: &[String], called: &[&str]) -> usize {
    let mut unused = called.to_vec();
    for name in expected {
        if let Some(at) = unused.iter().position(|called| called == name) {
            unused.swap_remove(at);
        }
    }
    called.len() - unused.len()
}

fn longest_common_subsequence(expected: &[String], called: &[&str]) -> usize {
    let mut row = vec![0; expected.len() + 1];
    for name in called {
        let mut diagonal = 0;
        for (at, wanted) in expected.iter().enumerate() {
            let above = row[at + 1];
            row[at + 1] = if wanted == name { diagonal + 1 } else { above.max(row[at]) };
            diagonal = above;
        }
    }
    row[expected.len()]
}

fn attempts(messages: &[Message]) -> Vec<Attempt<'_>> {
    let all_replies = count_replies(messages);
    let mut replies = 0;
    let mut attempts = Vec::new();
    for step in messages.chunk_by(|_, next| next.role == Role::Tool) {
        let (message, results) = (&step[0], &step[1..]);
        if message.role != Role::Assistant || message.history {
            continue;
        }
        let turn = (replies < all_replies).then_some(replies + 1);
        replies += u32::from(message.is_reply());
        for call in &message.tool_calls {
            let result = results.iter().find(|it| it.tool_call_id.as_ref() == Some(&call.id));
            let ran = call.arguments.is_object() && !result.is_some_and(is_refusal);
            attempts.push(Attempt { call, turn, ran });
        }
    }
    attempts
}

fn names_run<'a>(attempts: &[Attempt<'a>]) -> Vec<&'a str> {
    attempts.iter().filter(|it| it.ran).map(|it| it.call.name.as_str()).collect()
}

fn list(attempts: &[Attempt]) -> String {
    if attempts.is_empty() {
        return "The chatbot called no tool.".to_owned();
    }
    let names = attempts
        .iter()
        .map(|it| format!("{}{}", it.call.name, if it.ran { "" } else { " (refused)" }));
    format!("The calls were: {}.", preview(&names.collect::<Vec<_>>().join(", ")))
}

impl Attempt<'_> {
    fn has(&self, arguments: &Map<String, Value>) -> bool {
        arguments.is_empty()
            || self.call.arguments.as_object().is_some_and(|it| has_all(arguments, it))
    }

    fn cite(&self, check: &Check, pass: bool, remark: &str) -> Judgment {
        let arguments = preview(&self.call.arguments.to_string());
        let reason = format!("{} was called with {arguments}{remark}.", self.call.name);
        Judgment { turn: self.turn, ..Judgment::verdict(check, pass, reason) }
    }
}
