use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::Call;

/// What the server does with one [`Call`].
#[derive(Debug, Clone)]
pub struct Answer {
    status: u16,
    headers: Vec<(String, String)>,
    body: Body,
    finish: &'static str,
    delay: Duration,
    dropped: bool,
}

#[derive(Debug, Clone)]
enum Body {
    Text(String),
    ToolCall { name: String, arguments: String },
    Whole(String),
    Chunks(Vec<Vec<u8>>),
    Nothing,
}

impl Answer {
    /// A reply, streamed word by word if the request asks for a stream.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Body::Text(text.into()))
    }

    /// A reply with null text and one tool call, whose arguments need not be valid JSON.
    pub fn tool_call(name: impl Into<String>, arguments: impl Into<String>) -> Self {
        let body = Body::ToolCall { name: name.into(), arguments: arguments.into() };
        Self::new(body).finish("tool_calls")
    }

    /// The answer to `GET /v1/models`.
    pub fn models(names: &[&str]) -> Self {
        let data: Vec<_> = names.iter().map(|id| json!({ "id": id, "object": "model" })).collect();
        Self::status(200, json!({ "object": "list", "data": data }))
    }

    /// Exactly this status and body, which may be text or a JSON value.
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self { status, ..Self::new(Body::Whole(body.to_string())) }
    }

    /// An event stream of exactly these bytes, each item in an HTTP chunk of its own.
    pub fn chunks(chunks: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self::new(Body::Chunks(chunks.into_iter().map(|chunk| chunk.as_ref().to_vec()).collect()))
    }

    /// Closes the connection without a word.
    pub fn hang_up() -> Self {
        Self::new(Body::Nothing).dropped()
    }

    /// Closes the connection before the body is whole. A streamed reply gets as far as its text.
    #[must_use]
    pub fn dropped(self) -> Self {
        Self { dropped: true, ..self }
    }

    /// Sets the reply's `finish_reason`.
    #[must_use]
    pub fn finish(self, finish: &'static str) -> Self {
        Self { finish, ..self }
    }

    #[must_use]
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    #[must_use]
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    fn new(body: Body) -> Self {
        let delay = Duration::ZERO;
        Self { status: 200, headers: Vec::new(), body, finish: "stop", delay, dropped: false }
    }

    pub(crate) fn hangs_up(&self) -> bool {
        self.dropped
    }

    pub(crate) fn write(&self, call: &Call, out: &mut impl Write) -> io::Result<()> {
        thread::sleep(self.delay);
        let streams = call.body["stream"] == true;
        match &self.body {
            Body::Nothing => Ok(()),
            Body::Whole(body) => self.write_whole(body, out),
            Body::Chunks(chunks) => self.write_chunks(chunks, out),
            Body::Text(text) if streams => {
                let words = text.split_inclusive(' ').map(|word| json!({ "content": word }));
                self.write_chunks(&self.events(call, words), out)
            }
            Body::Text(text) => {
                let message = json!({ "role": "assistant", "content": text });
                self.write_whole(&self.completion(call, message), out)
            }
            Body::ToolCall { name, arguments } if streams => {
                let opening = tool_call(name, "");
                let rest = arguments
                    .split_inclusive(':')
                    .map(|part| json!({ "index": 0, "function": { "arguments": part } }));
                let deltas =
                    [opening].into_iter().chain(rest).map(|c| json!({ "tool_calls": [c] }));
                self.write_chunks(&self.events(call, deltas), out)
            }
            Body::ToolCall { name, arguments } => {
                let calls = [tool_call(name, arguments)];
                let message = json!({ "role": "assistant", "content": null, "tool_calls": calls });
                self.write_whole(&self.completion(call, message), out)
            }
        }
    }

    fn completion(&self, call: &Call, message: Value) -> String {
        let choices = [json!({ "index": 0, "message": message, "finish_reason": self.finish })];
        json!({ "object": "chat.completion", "choices": choices, "usage": self.usage(call) })
            .to_string()
    }

    fn events(&self, call: &Call, deltas: impl Iterator<Item = Value>) -> Vec<Vec<u8>> {
        let chunk = |delta: Value, finish: Option<&str>| {
            let choices = [json!({ "index": 0, "delta": delta, "finish_reason": finish })];
            json!({ "object": "chat.completion.chunk", "choices": choices }).to_string()
        };
        let mut events = vec![chunk(json!({ "role": "assistant" }), None)];
        events.extend(deltas.map(|delta| chunk(delta, None)));
        if !self.dropped {
            events.push(chunk(json!({}), Some(self.finish)));
            if call.body["stream_options"]["include_usage"] == true {
                events.push(json!({ "choices": [], "usage": self.usage(call) }).to_string());
            }
            events.push("[DONE]".to_owned());
        }
        events.iter().map(|data| format!("data: {data}\n\n").into_bytes()).collect()
    }

    /// Counts a word as a token.
    fn usage(&self, call: &Call) -> Value {
        let words = |text: &str| text.split_whitespace().count();
        let written = if let Body::Text(text) = &self.body { words(text) } else { 1 };
        json!({ "prompt_tokens": words(&call.text()), "completion_tokens": written })
    }

    fn write_whole(&self, body: &str, out: &mut impl Write) -> io::Result<()> {
        let head = self.head("application/json", &format!("content-length: {}", body.len()));
        let sent = if self.dropped { body.len() / 2 } else { body.len() };
        out.write_all(&[head.as_bytes(), &body.as_bytes()[..sent]].concat())
    }

    fn write_chunks(&self, chunks: &[Vec<u8>], out: &mut impl Write) -> io::Result<()> {
        out.write_all(self.head("text/event-stream", "transfer-encoding: chunked").as_bytes())?;
        for chunk in chunks.iter().filter(|chunk| !chunk.is_empty()) {
            out.write_all(&[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat())?;
        }
        if self.dropped { Ok(()) } else { out.write_all(b"0\r\n\r\n") }
    }

    fn head(&self, content_type: &str, framing: &str) -> String {
        let mut head = format!("HTTP/1.1 {} Scripted\r\n{framing}\r\n", self.status);
        if !self.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
            head += &format!("content-type: {content_type}\r\n");
        }
        for (name, value) in &self.headers {
            head += &format!("{name}: {value}\r\n");
        }
        head + "\r\n"
    }
}

fn tool_call(name: &str, arguments: &str) -> Value {
    let function = json!({ "name": name, "arguments": arguments });
    json!({ "index": 0, "id": "call_1", "type": "function", "function": function })
}
