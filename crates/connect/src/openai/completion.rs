//! Reads a successful response, streamed or whole, into a reply.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rehearsal_core::{Finish, Reply, ToolCall, Usage};
use reqwest::Response;
use serde_json::{Value, json};

use super::complaint::Complaint;
use super::{Trouble, unreadable};
use crate::network::{MAX_REPLY_BYTES, host, read_more, too_large};
use crate::reply_text::ReplyText;
use crate::retry::Failure;
use crate::sse::{self, Event};

/// A stream wraps each token in a few hundred bytes, so it gets more room than the text does.
const MAX_STREAM_BYTES: usize = 256 << 20;
const MAX_TOOL_CALLS: usize = 1024;
/// A connection can be used again only if its body is read to the end.
const WAIT_FOR_END: Duration = Duration::from_millis(100);

pub(super) async fn read(
    mut response: Response,
    text: &mut ReplyText<'_>,
    started: Instant,
) -> Result<Reply, Trouble> {
    let mut completion = Completion::new(host(response.url()), text);
    let mut bytes = Vec::new();
    while read_more(&mut response, &mut bytes).await? && sse::is_stream(&bytes).is_none() {}
    if sse::is_stream(&bytes) == Some(true) {
        completion.read_stream(&mut response, bytes).await?;
    } else {
        while read_more(&mut response, &mut bytes).await? {}
        completion.read_whole(sse::without_bom(&bytes))?;
    }
    let reply = completion.into_reply(started);
    let _ = tokio::time::timeout(WAIT_FOR_END, response.chunk()).await;
    Ok(reply)
}

struct Completion<'t, 'a> {
    host: String,
    text: &'t mut ReplyText<'a>,
    calls: Vec<CallParts>,
    /// For each `index` in the stream, the call that its fragments belong to.
    open_calls: BTreeMap<u64, usize>,
    finish: Finish,
    usage: Option<Usage>,
    has_choice: bool,
    kept_bytes: usize,
}

#[derive(Default)]
struct CallParts {
    id: String,
    name: String,
    arguments: String,
}

impl<'t, 'a> Completion<'t, 'a> {
    fn new(host: String, text: &'t mut ReplyText<'a>) -> Self {
        Self {
            host,
            text,
            calls: Vec::new(),
            open_calls: BTreeMap::new(),
            finish: Finish::Complete,
            usage: None,
            has_choice: false,
            kept_bytes: 0,
        }
    }

    fn read_whole(&mut self, body: &[u8]) -> Result<(), Trouble> {
        let raw = || String::from_utf8_lossy(body);
        match serde_json::from_slice::<Value>(body) {
            Err(error) if error.is_eof() => Err(self.cut_short().or_raw(&raw()).into()),
            Ok(json) if Complaint::is_in(&json) || json["choices"][0]["message"].is_object() => {
                self.take(&json)
            }
            _ => Err(self.unreadable(&raw())),
        }
    }

    async fn read_stream(
        &mut self,
        response: &mut Response,
        mut bytes: Vec<u8>,
    ) -> Result<(), Trouble> {
        let mut decoder = sse::Decoder::default();
        let mut received = 0;
        loop {
            for event in decoder.push(&bytes) {
                match event {
                    Event::Json(chunk) => self.take(&chunk)?,
                    Event::Error(raw) => return Err(Complaint::within_success(raw).into()),
                    Event::Text(marker) if marker == "[DONE]" => return self.close(),
                    Event::Text(raw) => return Err(self.unreadable(&raw)),
                }
            }
            received += bytes.len();
            if received > MAX_STREAM_BYTES {
                return Err(too_large(&self.host, MAX_STREAM_BYTES).into());
            }
            if decoder.pending_bytes() > MAX_REPLY_BYTES {
                return Err(too_large(&self.host, MAX_REPLY_BYTES).into());
            }
            bytes.clear();
            if !read_more(response, &mut bytes).await? {
                return match decoder.finish() {
                    Some(Event::Text(marker)) if marker == "[DONE]" => self.close(),
                    Some(Event::Error(raw)) => Err(Complaint::within_success(raw).into()),
                    Some(Event::Json(chunk)) => self.take(&chunk).and(Err(self.cut_short().into())),
                    _ => Err(self.cut_short().into()),
                };
            }
        }
    }

    fn close(&self) -> Result<(), Trouble> {
        if self.has_choice { Ok(()) } else { Err(self.unreadable("data: [DONE]")) }
    }

    /// Takes in a whole completion or one chunk: they differ only in the name of the message.
    fn take(&mut self, json: &Value) -> Result<(), Trouble> {
        if Complaint::is_in(json) {
            return Err(Complaint::within_success(json.to_string()).into());
        }
        let tokens = |name: &str| json["usage"][name].as_u64();
        if let Some((input_tokens, output_tokens)) =
            tokens("prompt_tokens").zip(tokens("completion_tokens"))
            // No prompt is empty, so zero is a placeholder.
            && input_tokens > 0
        {
            self.usage = Some(Usage { input_tokens, output_tokens });
        }

        let choice = &json["choices"][0];
        match choice["finish_reason"].as_str() {
            Some("length" | "model_length" | "max_tokens") => self.finish = Finish::Length,
            Some("content_filter") => self.finish = Finish::Filtered,
            _ => {}
        }
        let message =
            if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
        self.has_choice |= message.is_object() || self.finish != Finish::Complete;

        let reasoning = [&message["reasoning"], &message["reasoning_content"]];
        if reasoning.iter().any(|field| field.as_str().is_some_and(|text| !text.is_empty())) {
            self.text.note_reasoning_field();
        }
        match &message["content"] {
            Value::Null => {}
            Value::String(text) => self.take_text(text)?,
            // Parts of other types, such as `thinking`, are not the answer.
            Value::Array(parts) => {
                for part in parts {
                    if let Some(kind @ ("text" | "refusal")) = part["type"].as_str() {
                        self.take_text(text_of(&part[kind]))?;
                    }
                }
            }
            _ => return Err(self.unreadable(&json.to_string())),
        }
        self.take_text(text_of(&message["refusal"]))?;

        for (position, call) in (0..).zip(message["tool_calls"].as_array().into_iter().flatten()) {
            let index = call["index"].as_u64().unwrap_or(position);
            self.take_call(index, text_of(&call["id"]), &call["function"])?;
        }
        if message["function_call"].is_object() {
            self.take_call(0, "", &message["function_call"])?;
        }
        Ok(())
    }

    fn take_text(&mut self, text: &str) -> Result<(), Failure> {
        if !text.is_empty() {
            self.keep(text.len())?;
            self.text.push(text);
        }
        Ok(())
    }

    fn take_call(&mut self, index: u64, id: &str, function: &Value) -> Result<(), Failure> {
        let name = text_of(&function["name"]);
        let arguments = match &function["arguments"] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            parsed => parsed.to_string(),
        };
        self.keep(id.len() + name.len() + arguments.len())?;

        // Some servers give every call the same index, and only a new id tells them apart.
        let continues = |&at: &usize| name.is_empty() || id.is_empty() || self.calls[at].id == id;
        let at = self.open_calls.get(&index).copied().filter(continues).unwrap_or(self.calls.len());
        if at == MAX_TOOL_CALLS {
            return Err(unreadable(&self.host, "a reply with at most 1,024 tool calls", name));
        }
        if at == self.calls.len() {
            self.calls.push(CallParts { id: id.to_owned(), ..CallParts::default() });
            self.open_calls.insert(index, at);
        }
        let call = &mut self.calls[at];
        if call.name != name {
            call.name += name;
        }
        call.arguments += &arguments;
        Ok(())
    }

    fn keep(&mut self, bytes: usize) -> Result<(), Failure> {
        self.kept_bytes += bytes;
        if self.kept_bytes > MAX_REPLY_BYTES {
            return Err(too_large(&self.host, MAX_REPLY_BYTES));
        }
        Ok(())
    }

    fn into_reply(self, started: Instant) -> Reply {
        let tool_call = |call: &CallParts| {
            let arguments = self.text.scrub(&call.arguments);
            let arguments = match serde_json::from_str(&arguments) {
                Ok(object @ Value::Object(_)) => object,
                _ if arguments.trim().is_empty() && self.finish == Finish::Complete => json!({}),
                _ => Value::String(arguments),
            };
            ToolCall { id: self.text.scrub(&call.id), name: self.text.scrub(&call.name), arguments }
        };
        Reply {
            tool_calls: self.calls.iter().map(tool_call).collect(),
            latency_ms: started.elapsed().as_millis() as u64,
            content: self.text.finish(self.finish),
            finish: self.finish,
            usage: self.usage,
        }
    }

    fn cut_short(&self) -> Failure {
        let message = format!(
            "the answer from {} stopped before its end; check the server and the network",
            self.host
        );
        Failure::passing("the answer was cut short", message)
    }

    fn unreadable(&self, raw: &str) -> Trouble {
        unreadable(&self.host, "a chat completion", raw).into()
    }
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
