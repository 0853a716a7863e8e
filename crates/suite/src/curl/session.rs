//! A copied request names the one conversation that it was copied from. Left in, that id would put
//! every trial into the same conversation.

use serde_json::Value;

use super::slots;
use crate::credentials;

const NAMES: [&str; 4] = ["session", "conversation", "chat", "thread"];

/// Gives each conversation its own id, in a request whose texts are templates already.
pub fn mark(http: &mut Value) {
    if let Some((address, query)) = http["url"].as_str().and_then(|url| url.split_once('?')) {
        let pairs = query.split('&').map(|pair| match pair.split_once('=') {
            Some((name, id)) if names_session(name) && is_copied(id) => {
                format!("{name}={{{{ conversation_id }}}}")
            }
            _ => pair.to_owned(),
        });
        http["url"] = format!("{address}?{}", Vec::from_iter(pairs).join("&")).into();
    }
    let awaited = ["headers", "body"].map(|part| mark_within(http.get_mut(part)?));
    if let Some(name) = awaited.into_iter().flatten().next() {
        http["session_id"] = format!("$.{name}").into();
    }
}

/// Returns the name of an id that was left blank, which the server is expected to hand out.
fn mark_within(value: &mut Value) -> Option<String> {
    let mut awaited = None;
    for (name, value) in value.as_object_mut()? {
        let is_blank = value.is_null() || value.as_str() == Some("");
        if !names_session(name) || value.is_object() {
            awaited = awaited.or(mark_within(value));
        } else if is_blank && slots::is_name(name) {
            let id = if value.is_null() { "{{ session_id }}" } else { "{{ session_id or '' }}" };
            (*value, awaited) = (id.into(), Some(name.clone()));
        } else if value.as_str().is_some_and(is_copied) {
            *value = "{{ conversation_id }}".into();
        }
    }
    awaited
}

fn names_session(name: &str) -> bool {
    match &credentials::words(name)[..] {
        [.., kind, last] => NAMES.contains(&&**kind) && (last == "id" || last == "uuid"),
        [only] => only == "session" || only == "sender",
        [] => false,
    }
}

fn is_copied(id: &str) -> bool {
    !id.is_empty() && !id.contains("{{")
}
