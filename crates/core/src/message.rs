use std::ops::Add;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
        }
    }
}

/// One entry of a transcript or of a prompt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Message {
    pub role: Role,
    pub content: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<ToolCall>>", optional)]
    pub tool_calls: Vec<ToolCall>,
    /// For a tool's result, the call that it answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub tool_call_id: Option<String>,
    /// For a tool's result, that it reports an error: an unknown tool, broken arguments, or the
    /// tool's own refusal. The chatbot is expected to cope.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub tool_error: bool,
    /// What the user's message was before an augmenter rewrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub original: Option<String>,
    /// Part of a case's fixed history: context for a judge, but not the chatbot's own work.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub history: bool,
    /// The reply stopped at its token limit, not where the model meant it to.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub truncated: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub usage: Option<Usage>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub latency_ms: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub first_token_ms: Option<u64>,
    /// It was replayed from the cache, with the usage and the timings of the call that first gave it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub cached: bool,
    /// The turn in its provider's own format, with reasoning and signatures, which the same model
    /// must be given back unchanged. It is no part of a stored conversation, and is never shown.
    /// Only the cache keeps it, so that a replayed turn can be continued.
    #[serde(skip)]
    pub as_received: Option<Value>,
}

impl Message {
    pub fn new(role: Role, content: impl Into<String>) -> Self {
        Self {
            role,
            content: content.into(),
            tool_calls: Vec::new(),
            tool_call_id: None,
            tool_error: false,
            original: None,
            history: false,
            truncated: false,
            usage: None,
            latency_ms: None,
            first_token_ms: None,
            cached: false,
            as_received: None,
        }
    }

    pub fn system(content: impl Into<String>) -> Self {
        Self::new(Role::System, content)
    }

    pub fn user(content: impl Into<String>) -> Self {
        Self::new(Role::User, content)
    }

    pub fn assistant(content: impl Into<String>) -> Self {
        Self::new(Role::Assistant, content)
    }

    /// Whether the user said this during the test. A case or a branch counts its turns by these.
    pub fn opens_turn(&self) -> bool {
        self.role == Role::User && !self.history && !self.content.trim().is_empty()
    }

    /// Whether the chatbot said this to the user during the test.
    ///
    /// A judgment's `turn` counts these messages, from 1.
    pub fn is_reply(&self) -> bool {
        let only_calls_tools = !self.tool_calls.is_empty() && self.content.trim().is_empty();
        self.role == Role::Assistant && !self.history && !only_calls_tools
    }
}

/// How many of the messages are [replies](Message::is_reply).
pub fn count_replies(messages: &[Message]) -> u32 {
    messages.iter().filter(|message| message.is_reply()).count() as u32
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolCall {
    #[serde(default)]
    pub id: String,
    pub name: String,
    /// An object, or the text as received when that was not valid JSON.
    pub arguments: Value,
}

/// Tokens that a call read and wrote. Where a provider does not say, there is no `Usage`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Usage {
    /// The sum of the usages that are known, if any is.
    pub fn total(usages: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        usages.into_iter().flatten().reduce(Add::add)
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
        }
    }
}
