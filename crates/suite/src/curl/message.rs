//! Guesses where in a request the user's message goes.

use serde_json::Value;

use super::slots;
use crate::credentials;

/// The last words of names that hold a message, likeliest first.
const NAMES: [&str; 13] = [
    "message",
    "question",
    "prompt",
    "query",
    "input",
    "inputs",
    "utterance",
    "text",
    "content",
    "msg",
    "q",
    "parts",
    "body",
];
/// Words of names that hold something else, whatever they end with.
const OTHER: [&str; 6] = ["system", "instructions", "previous", "last", "model", "template"];

/// How likely a text is to be the message. Greater is likelier.
pub type Likelihood = (usize, bool);

/// Marks the place in a body, and returns false if there is none that is likelier than `rival`.
pub fn mark(body: &mut Value, rival: Option<Likelihood>) -> bool {
    if let Some(list) = conversation(body) {
        *list = slots::slot("messages").into();
        return true;
    }
    let mut texts = Vec::new();
    collect(body, "", &mut texts);
    // Of equals the last wins, as the latest message comes after those before it.
    let best = texts.into_iter().max_by_key(|(likelihood, _)| *likelihood);
    if let Some((_, text)) = best.filter(|(likelihood, _)| Some(*likelihood) >= rival) {
        *text = slots::slot("message");
        return true;
    }
    let list = body.get_mut("messages").filter(|list| list.is_array());
    list.map(|list| *list = slots::slot("messages").into()).is_some()
}

/// None if the text is surely something else.
pub fn likelihood(name: &str, text: &str) -> Option<Likelihood> {
    let words = credentials::words(name);
    let place = words.last().and_then(|last| NAMES.iter().position(|name| name == last));
    let is_sentence = text.trim().contains(' ');
    let is_graphql = name == "query" && text.contains('{') && text.trim_end().ends_with('}');
    let is_other = is_graphql || words.iter().any(|word| OTHER.contains(&&**word));
    let is_possible = place.is_some() || is_sentence && !slots::has_slot(text);
    (is_possible && !is_other).then(|| (place.map_or(0, |at| NAMES.len() - at), is_sentence))
}

/// A list in the form that `{{ messages }}` gives.
fn conversation(value: &mut Value) -> Option<&mut Value> {
    let is_message = |item: &Value| item["role"].is_string() && item["content"].is_string();
    value.as_object_mut()?.iter_mut().find_map(|(name, value)| {
        let items = value.as_array().filter(|_| name == "messages" || name == "input");
        let is_asking = |items: &Vec<Value>| items.last().is_some_and(|it| it["role"] == "user");
        match items.is_some_and(|items| items.iter().all(is_message) && is_asking(items)) {
            true => Some(value),
            false => conversation(value),
        }
    })
}

fn collect<'a>(value: &'a mut Value, name: &str, found: &mut Vec<(Likelihood, &'a mut String)>) {
    match value {
        Value::String(text) => found.extend(likelihood(name, text).map(|it| (it, text))),
        Value::Array(items) => items.iter_mut().for_each(|item| collect(item, name, found)),
        Value::Object(map) => map.iter_mut().for_each(|(name, value)| collect(value, name, found)),
        _ => {}
    }
}
