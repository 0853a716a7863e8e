//! The keys of a chatbot that is reached over HTTP or a WebSocket.

use super::Kind::*;
use super::{Key, Shape, key};

const HEADERS: Key = key("headers", Values, "Each value is a template. Use env.NAME for a secret.");

pub const METHODS: &[&str] = &["get", "post", "put", "patch", "delete"];

pub const REQUEST: &[Key] = &[
    key("url", Text, "An http or https address, which is a template.").required(),
    key("method", Choice(METHODS), "How to send it.").otherwise("POST with a body, and else GET"),
    HEADERS,
    key("body", Value, "What to send. Each text in it is a template."),
];

pub const HTTP: &[Key] = &[
    key("stream", Choice(&["sse", "ndjson"]), "How replies stream.")
        .otherwise("what the content type says"),
    key("open", One(Shape::Request), "A request that is sent once, before the first message."),
];

pub const WEBSOCKET: &[Key] = &[
    key("url", Text, "A ws or wss address, which is a template.").required(),
    HEADERS,
    key("open", Value, "A frame that is sent once, on connecting."),
    key("body", Value, "The frame for each message. Each text in it is a template.")
        .otherwise("the message itself"),
];

pub const RESPONSE: &[Key] = &[
    key("reply", Text, "The JSONPath of the reply.").otherwise("the whole answer"),
    key("tool_calls", Text, "The JSONPath of the tool calls, which checks of tools need."),
    key("session_id", Text, "The JSONPath of a value that later requests see as session_id."),
    key("done", Text, "The JSONPath of what marks the last piece of a stream."),
    key("timeout", Number(0.001, 86_400.0), "Seconds that one reply may take.").otherwise("120"),
];
