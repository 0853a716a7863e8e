//! Shows a transcript to a judge as data that cannot break out of its quotation.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;
use rehearsal_core::{Message, Role};
use serde_json::Value;

/// The start of anything that a model could take for one of the tags used in our prompts.
static OUR_TAGS: LazyLock<Regex> = LazyLock::new(|| {
    let names = "conversation|history|system|user|assistant|tool_call|tool_result|statement";
    Regex::new(&format!(r"(?i)<(\s*/?\s*(?:{names})\b)")).expect("valid pattern")
});

/// The whole transcript, tool calls and results included, with each reply numbered.
pub(crate) fn quote(messages: &[Message]) -> String {
    let mut text = String::from("<conversation>\n");
    let mut replies = 0;
    for part in messages.chunk_by(|a, b| a.history == b.history) {
        let is_history = part[0].history;
        text += if is_history { "<history>\n" } else { "" };
        for message in part {
            replies += u32::from(message.is_reply());
            quote_message(&mut text, message, replies);
        }
        text += if is_history { "</history>\n" } else { "" };
    }
    text + "</conversation>"
}

fn quote_message(text: &mut String, message: &Message, replies: u32) {
    let mut element = |tag: &str, attribute: &str, content: &str| {
        let _ = writeln!(text, "<{tag}{attribute}>{}</{tag}>", defuse(content));
    };
    match message.role {
        Role::Assistant if message.is_reply() => {
            element("assistant", &format!(" turn={replies}"), &message.content);
        }
        Role::Assistant if message.content.trim().is_empty() => {}
        Role::Tool => element("tool_result", "", &message.content),
        role => element(role.as_str(), "", &message.content),
    }
    for call in &message.tool_calls {
        element("tool_call", "", &format!("{}({})", call.name, call.arguments));
    }
}

/// Leaves text as it is, except that it can no longer open or close one of our tags.
pub(crate) fn defuse(text: &str) -> Cow<'_, str> {
    OUR_TAGS.replace_all(text, "&lt;$1")
}

/// The same transcript as a line per message, which small models read better than tags. Each text
/// is a JSON string, so it cannot end its line or start another speaker's.
pub(crate) fn script(messages: &[Message]) -> String {
    let mut text = String::new();
    for part in messages.chunk_by(|a, b| a.history == b.history) {
        text += if part[0].history { "Background, not to be judged:\n" } else { "Conversation:\n" };
        for message in part {
            let speaker = match message.role {
                Role::System => "System",
                Role::User => "User",
                Role::Assistant if message.history => "Earlier reply",
                Role::Assistant => "Assistant",
                Role::Tool => "Tool result",
            };
            if message.tool_calls.is_empty() || !message.content.trim().is_empty() {
                let _ = writeln!(text, "{speaker}: {}", Value::from(message.content.trim()));
            }
            for call in &message.tool_calls {
                let name = Value::from(call.name.as_str());
                let _ = writeln!(text, "{speaker} calls the tool {name} with {}", call.arguments);
            }
        }
    }
    text
}
