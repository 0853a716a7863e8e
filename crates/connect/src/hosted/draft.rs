//! A reply while it arrives, in terms that all providers share.

use std::collections::BTreeMap;
use std::time::Instant;

use rehearsal_core::{Finish, ModelError, ModelErrorKind, Reply, ToolCall, Usage};
use serde_json::{Value, json};

use super::history;
use crate::network::{MAX_REPLY_BYTES, too_large};
use crate::reply_text::ReplyText;
use crate::retry::Failure;

const MAX_TOOL_CALLS: usize = 1024;

pub(super) struct Draft<'t, 'a> {
    pub host: String,
    pub progress: Progress,
    pub finish: Finish,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub is_streamed: bool,
    /// What the model must be given back with this turn, in the provider's own format.
    pub parts: Vec<Value>,
    text: &'t mut ReplyText<'a>,
    calls: Vec<CallParts>,
    /// For each index in the stream, the call that its fragments belong to.
    open_calls: BTreeMap<u64, usize>,
    started: Instant,
    first_token_ms: Option<u64>,
    has_text: bool,
    answer_bytes: usize,
    part_bytes: usize,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Progress {
    /// Nothing in the provider's format has come.
    Unopened,
    Open,
    /// The reply is whole, though more may be said about it.
    Whole,
    /// The closing marker has come.
    Closed,
}

#[derive(Default)]
struct CallParts {
    id: String,
    name: String,
    arguments: String,
}

impl<'t, 'a> Draft<'t, 'a> {
    pub fn new(host: String, text: &'t mut ReplyText<'a>, started: Instant) -> Self {
        Self {
            host,
            progress: Progress::Unopened,
            finish: Finish::Complete,
            input_tokens: None,
            output_tokens: None,
            is_streamed: false,
            parts: Vec::new(),
            text,
            calls: Vec::new(),
            open_calls: BTreeMap::new(),
            started,
            first_token_ms: None,
            has_text: false,
            answer_bytes: 0,
            part_bytes: 0,
        }
    }

    pub fn reach(&mut self, progress: Progress) {
        if progress > self.progress {
            self.progress = progress;
        }
    }

    /// Later counts replace earlier ones. No prompt is empty, so zero for it is a placeholder.
    pub fn count(&mut self, input: Option<u64>, output: Option<u64>) {
        self.input_tokens = input.filter(|&tokens| tokens > 0).or(self.input_tokens);
        if input != Some(0) || output != Some(0) {
            self.output_tokens = output.or(self.output_tokens);
        }
    }

    pub fn take_text(&mut self, text: &str) -> Result<(), Failure> {
        if text.is_empty() {
            return Ok(());
        }
        keep(&mut self.answer_bytes, text.len(), &self.host)?;
        self.text.push(text);
        self.has_text = true;
        // Text may open with tagged reasoning, which is not the answer's beginning.
        let is_news = self.first_token_ms.is_none() && !text.trim().is_empty();
        if is_news && !self.text.partial().trim().is_empty() {
            self.first_token_ms = Some(self.elapsed_ms());
        }
        Ok(())
    }

    /// The server sent reasoning in a field of its own, so the text is all answer.
    pub fn note_reasoning(&mut self) {
        self.text.note_reasoning_field();
    }

    /// Takes a call that arrives in one piece.
    pub fn take_call(&mut self, id: &str, name: &str, arguments: &Value) -> Result<(), Failure> {
        self.open_calls.remove(&u64::MAX);
        self.take_call_fragment(u64::MAX, id, name, arguments).map(drop)
    }

    /// Adds to the call at `index` of the stream, and gives that call's place in the reply.
    pub fn take_call_fragment(
        &mut self,
        index: u64,
        id: &str,
        name: &str,
        arguments: &Value,
    ) -> Result<usize, Failure> {
        let arguments = match arguments {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            parsed => parsed.to_string(),
        };
        keep(&mut self.answer_bytes, id.len() + name.len() + arguments.len(), &self.host)?;
        self.first_token_ms = self.first_token_ms.or_else(|| Some(self.elapsed_ms()));

        // Some servers give every call the same index, and only a new id tells them apart.
        let continues = |&at: &usize| name.is_empty() || id.is_empty() || self.calls[at].id == id;
        let at = self.open_calls.get(&index).copied().filter(continues).unwrap_or(self.calls.len());
        if at == MAX_TOOL_CALLS {
            let message = format!(
                "the reply from {} is past the limit of 1,024 tool calls; set max_tokens to keep \
                 it shorter",
                self.host
            );
            return Err(ModelError::new(ModelErrorKind::Malformed, message).into());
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
        Ok(at)
    }

    pub fn has_text(&self) -> bool {
        self.has_text
    }

    pub fn push_part(&mut self, part: Value) -> Result<(), Failure> {
        keep(&mut self.part_bytes, part.to_string().len(), &self.host)?;
        self.parts.push(part);
        Ok(())
    }

    /// Adds to the text in a field of the last part.
    pub fn extend_part(&mut self, field: &str, more: &str) -> Result<(), Failure> {
        keep(&mut self.part_bytes, more.len(), &self.host)?;
        if let Some(Value::Object(part)) = self.parts.last_mut() {
            match part.entry(field).or_insert(Value::Null) {
                Value::String(text) => text.push_str(more),
                unset => *unset = json!(more),
            }
        }
        Ok(())
    }

    /// `model` is the fingerprint of the model that wrote it.
    pub fn into_reply(self, model: &str) -> Reply {
        let tool_call = |call: &CallParts| {
            let arguments = self.text.scrub(&call.arguments);
            let arguments = match serde_json::from_str(&arguments) {
                Ok(object @ Value::Object(_)) => object,
                _ if arguments.trim().is_empty() && self.finish == Finish::Complete => json!({}),
                _ => Value::String(arguments),
            };
            ToolCall { id: self.text.scrub(&call.id), name: self.text.scrub(&call.name), arguments }
        };
        // The parts reach the cache, so they must not hold an echoed key either.
        let parts = (!self.parts.is_empty()).then(|| json!(self.parts).to_string());
        let parts = parts.and_then(|parts| self.text.scrub(&parts).parse().ok());
        let tokens = self.input_tokens.zip(self.output_tokens);
        Reply {
            tool_calls: self.calls.iter().map(tool_call).collect(),
            latency_ms: self.elapsed_ms(),
            first_token_ms: self.first_token_ms.filter(|_| self.is_streamed),
            as_received: parts.map(|parts| history::as_received(model, parts)),
            content: self.text.finish(self.finish),
            finish: self.finish,
            usage: tokens
                .map(|(input_tokens, output_tokens)| Usage { input_tokens, output_tokens }),
            ..Reply::default()
        }
    }

    fn elapsed_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}

fn keep(kept: &mut usize, bytes: usize, host: &str) -> Result<(), Failure> {
    *kept += bytes;
    if *kept > MAX_REPLY_BYTES { Err(too_large(host, MAX_REPLY_BYTES)) } else { Ok(()) }
}
