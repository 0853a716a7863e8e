//! Chatbots that live behind the user's own API or program.
//!
//! Templates see `message`, `messages`, `conversation_id`, `session_id`, `env.NAME` and the case's
//! variables. They are stored unfilled, so a plan holds no secret that came from the environment.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HttpTarget {
    pub request: RequestTemplate,
    /// Sent once, before the first message.
    pub open: Option<RequestTemplate>,
    pub paths: ReplyPaths,
    /// Without it, the response's content type decides.
    pub stream: Option<StreamFormat>,
    pub timeout: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RequestTemplate {
    /// In capitals.
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// Each text within it is a template. It is sent as JSON, as a form if the content type says
    /// so, or as it is if it is a lone text.
    pub body: Option<Value>,
}

/// JSONPaths into a response, or into each piece of a stream.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ReplyPaths {
    /// Without it, the whole text is the reply.
    pub reply: Option<String>,
    pub tool_calls: Option<String>,
    /// Its latest value is `session_id` in later requests.
    pub session_id: Option<String>,
    /// A piece of a stream in which this finds something not false, null, 0 or empty is the last.
    pub done: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum StreamFormat {
    Sse,
    Ndjson,
}

/// One connection per conversation. Without `paths.done`, a reply ends when the chatbot falls silent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct WebSocketTarget {
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// A frame that is sent once, on connecting.
    pub open: Option<Value>,
    /// The frame for each message. Without it, the message is sent as it is.
    pub body: Option<Value>,
    pub paths: ReplyPaths,
    pub timeout: Option<f64>,
}

/// Started once per conversation. It reads a line of JSON for each turn, and writes one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CommandTarget {
    pub command: Vec<String>,
    pub timeout: Option<f64>,
}
