//! Makes a reply of what a chatbot sends back, whole or in pieces.

use std::time::Instant;

use rehearsal_core::{Message, ModelError, ModelErrorKind, ReplyPaths, TextSink, preview};
use serde_json::Value;
use serde_json_path::JsonPath;

use super::probe::{Fields, ProbeField};
use super::rejected;
use super::tool_calls::Calls;
use crate::network::MAX_REPLY_BYTES;
use crate::programs::Secrets;
use crate::sse::without_bom;

/// How much of a response is kept for showing.
const MAX_RAW_BYTES: usize = 256 << 10;
const PATHS_SUGGESTED: usize = 8;

pub(super) struct Paths {
    reply: Option<JsonPath>,
    tool_calls: Option<JsonPath>,
    session_id: Option<JsonPath>,
    done: Option<JsonPath>,
    pub written: ReplyPaths,
}

impl Paths {
    pub fn parse(written: &ReplyPaths) -> Result<Self, ModelError> {
        let parse = |path: &Option<String>| {
            let Some(path) = path else { return Ok(None) };
            JsonPath::parse(path).map(Some).map_err(|error| {
                rejected(format!("{path} is not a JSONPath ({error}); write it like $.answer"))
            })
        };
        Ok(Self {
            reply: parse(&written.reply)?,
            tool_calls: parse(&written.tool_calls)?,
            session_id: parse(&written.session_id)?,
            done: parse(&written.done)?,
            written: written.clone(),
        })
    }
}

/// One answer while it arrives.
pub(super) struct Reading<'a> {
    pub paths: &'a Paths,
    secrets: &'a Secrets,
    on_text: TextSink<'a>,
    pub status: Option<u16>,
    pub session_id: Option<Value>,
    /// The chatbot has marked the end of its answer.
    pub is_done: bool,
    raw: Vec<u8>,
    received: usize,
    fields: Fields,
    /// Nothing until the reply's path has found a text, even an empty one.
    text: Option<String>,
    shown: usize,
    calls: Calls,
    started: Instant,
    first_token_ms: Option<u64>,
    last_token_ms: Option<u64>,
}

impl<'a> Reading<'a> {
    pub fn new(paths: &'a Paths, secrets: &'a Secrets, on_text: TextSink<'a>) -> Self {
        Self {
            paths,
            secrets,
            on_text,
            status: None,
            session_id: None,
            is_done: false,
            raw: Vec::new(),
            received: 0,
            fields: Fields::default(),
            text: None,
            shown: 0,
            calls: Calls::default(),
            started: Instant::now(),
            first_token_ms: None,
            last_token_ms: None,
        }
    }

    /// Forgets all but the session's id, and starts the clock.
    pub fn restart(&mut self) {
        let session_id = self.session_id.take();
        *self = Self { session_id, ..Self::new(self.paths, self.secrets, self.on_text) };
    }

    /// Counts bytes against the limit, and keeps the first of them for showing.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<(), ModelError> {
        self.received += bytes.len();
        self.raw.extend(bytes.iter().take(MAX_RAW_BYTES - self.raw.len()));
        if self.received > MAX_REPLY_BYTES {
            return Err(self.too_large());
        }
        Ok(())
    }

    pub fn too_large(&self) -> ModelError {
        let limit = MAX_REPLY_BYTES >> 20;
        self.malformed(&format!("the answer is past the limit of {limit} MiB; have it send less"))
    }

    /// Looks through something that is not a reply, such as a greeting, for the session's id.
    pub fn notice(&mut self, json: &Value) {
        self.fields.add(json);
        let is_id = |id: &&Value| id.is_number() || id.as_str().is_some_and(|id| !id.is_empty());
        if let Some(id) = find(&self.paths.session_id, json).into_iter().rfind(is_id) {
            self.session_id = Some(id.clone());
        }
    }

    /// Takes a whole response.
    pub fn take_whole(&mut self, body: &[u8]) -> Result<(), ModelError> {
        let body = String::from_utf8_lossy(without_bom(body));
        match serde_json::from_str(&body) {
            Ok(json) if is_error(&json) => return Err(self.reported(&json.to_string())),
            // Some chatbots answer with several messages at once.
            Ok(json) => self.take_json(&json, "\n\n")?,
            Err(_) if self.paths.reply.is_some() => {
                return Err(self.malformed(
                    "the answer is not JSON; check the url, set `stream` if it is a stream, or leave \
                     out `reply` if the whole text is the reply",
                ));
            }
            Err(_) if is_web_page(&body) => {
                return Err(self.malformed(
                    "the answer is a whole web page, such as a login form; check the url and the \
                     credentials",
                ));
            }
            Err(_) => {}
        }
        if self.paths.reply.is_none() {
            self.add_text(&body);
        }
        Ok(())
    }

    /// Takes an event, a line or a frame, which may or may not be JSON.
    pub fn take_piece(&mut self, piece: &str) -> Result<(), ModelError> {
        if piece.trim() == "[DONE]" {
            self.is_done = true;
            return Ok(());
        }
        match serde_json::from_str(piece) {
            Ok(json) => self.take_json_piece(&json)?,
            // Passing over it would leave a hole in the reply.
            Err(_) if self.paths.reply.is_some() && piece.starts_with('{') => {
                return Err(self.malformed("a piece is not whole JSON; see the chatbot's logs"));
            }
            Err(_) => {}
        }
        if self.paths.reply.is_none() && !self.is_done {
            self.add_text(piece);
            self.show_progress();
        }
        Ok(())
    }

    pub fn take_json_piece(&mut self, json: &Value) -> Result<(), ModelError> {
        if is_error(json) {
            return Err(self.reported(&json.to_string()));
        }
        self.take_json(json, "")?;
        self.is_done |= find(&self.paths.done, json).into_iter().any(is_set);
        self.show_progress();
        Ok(())
    }

    fn take_json(&mut self, json: &Value, between: &str) -> Result<(), ModelError> {
        self.notice(json);
        let found = find(&self.paths.reply, json).into_iter().filter(|found| !found.is_null());
        let Some(texts) = found.map(Value::as_str).collect::<Option<Vec<_>>>() else {
            return Err(self.no_reply("finds something that is not text"));
        };
        if !texts.is_empty() {
            self.add_text(&texts.join(between));
        }
        if !find(&self.paths.tool_calls, json).into_iter().all(|calls| self.calls.take(calls)) {
            let path = self.paths.written.tool_calls.as_deref().unwrap_or_default();
            return Err(self.malformed(&format!(
                "{path} finds something other than tool calls, each with a name and arguments"
            )));
        }
        Ok(())
    }

    fn add_text(&mut self, text: &str) {
        self.text.get_or_insert_default().push_str(text);
    }

    /// Passes on the new text, but for an end that may turn out to be the start of a secret.
    fn show_progress(&mut self) {
        let new = &self.text.as_deref().unwrap_or_default()[self.shown..];
        if new.is_empty() {
            return;
        }
        let ready = &new[..self.secrets.settled(new)];
        if !ready.is_empty() {
            (self.on_text)(&self.secrets.scrub(ready));
        }
        self.shown += ready.len();
        self.first_token_ms = self.first_token_ms.or(Some(self.elapsed_ms()));
    }

    pub fn has_text(&self) -> bool {
        self.text.as_ref().is_some_and(|text| !text.trim().is_empty())
    }

    pub fn text_length(&self) -> usize {
        self.text.as_ref().map_or(0, String::len)
    }

    /// The latency ends here, unless this is called again.
    pub fn stop_clock(&mut self) {
        self.last_token_ms = Some(self.elapsed_ms());
    }

    pub fn latency_ms(&self) -> u64 {
        self.last_token_ms.unwrap_or_else(|| self.elapsed_ms())
    }

    pub fn elapsed_ms(&self) -> u64 {
        u64::try_from(self.started.elapsed().as_millis()).unwrap_or(u64::MAX)
    }

    /// What the answer adds to a transcript of `position` messages.
    pub fn finish(&mut self, position: usize) -> Result<Vec<Message>, ModelError> {
        if !self.has_text() && self.calls.is_empty() {
            return Err(match (&self.paths.reply, &self.text) {
                (None, _) => self.malformed("the answer is empty"),
                (_, None) => self.no_reply("finds nothing"),
                (_, Some(_)) => self.no_reply("finds an empty reply"),
            });
        }
        let text = self.text.as_deref().unwrap_or_default();
        if self.shown < text.len() {
            (self.on_text)(&self.secrets.scrub(&text[self.shown..]));
        }
        let (tool_calls, results) = std::mem::take(&mut self.calls).finish(position, self.secrets);
        let reply = Message {
            latency_ms: Some(self.latency_ms()),
            first_token_ms: self.first_token_ms,
            ..Message::assistant(self.secrets.scrub(text))
        };
        if results.is_empty() || !self.has_text() {
            return Ok([vec![Message { tool_calls, ..reply }], results].concat());
        }
        Ok([vec![Message { tool_calls, ..Message::assistant("") }], results, vec![reply]].concat())
    }

    pub fn no_reply(&self, problem: &str) -> ModelError {
        let path = self.paths.written.reply.as_deref().unwrap_or_default();
        let fields = self.fields().into_iter().take(PATHS_SUGGESTED);
        let others: Vec<_> = fields.map(|field| field.path).collect();
        let hint = match others.as_slice() {
            [] => "no path holds any text".to_owned(),
            _ => format!("there is text at {}", others.join(", ")),
        };
        self.malformed(&format!("the reply's path, {path}, {problem}; {hint}"))
    }

    /// The chatbot itself said that it failed.
    pub fn reported(&self, error: &str) -> ModelError {
        let error = preview(&self.secrets.scrub_raw(error));
        ModelError::new(ModelErrorKind::Transport, format!("it reported an error: {error}"))
    }

    pub fn malformed(&self, problem: &str) -> ModelError {
        self.fault(ModelErrorKind::Malformed, problem)
    }

    /// An error that quotes the start of the answer.
    pub fn fault(&self, kind: ModelErrorKind, problem: &str) -> ModelError {
        match preview(&self.raw()).as_str() {
            "" => ModelError::new(kind, problem),
            start => ModelError::new(kind, format!("{problem}. It sent: {start}")),
        }
    }

    /// Makes an error fit to leave this crate: with what was received, and with no secret.
    pub fn explain(&self, error: ModelError) -> ModelError {
        let raw = Some(self.raw()).filter(|raw| !raw.is_empty());
        self.secrets.scrub_error(ModelError { raw: raw.or(error.raw), ..error })
    }

    pub fn raw(&self) -> String {
        let raw = String::from_utf8_lossy(without_bom(&self.raw));
        let is_cut = self.received > self.raw.len();
        let scrubbed = self
            .secrets
            .scrub_raw(&raw[..if is_cut { self.secrets.settled(&raw) } else { raw.len() }]);
        // A secret that came in pieces, or in escapes, shows only once the text is put together.
        let hidden = |text: &str| self.secrets.hides_in(text, &raw);
        if self.fields.texts().chain(self.text.as_deref()).any(hidden) {
            return "(not shown, because it holds a key)".to_owned();
        }
        scrubbed
    }

    pub fn fields(&self) -> Vec<ProbeField> {
        self.fields.scrubbed(self.secrets)
    }
}

fn find<'v>(path: &Option<JsonPath>, json: &'v Value) -> Vec<&'v Value> {
    path.as_ref().map(|path| path.query(json).all()).unwrap_or_default()
}

/// Some APIs send an `error` with every answer, and give it the code 0 when all is well.
fn is_error(json: &Value) -> bool {
    json["type"] == "error" || (is_set(&json["error"]) && json["error"]["code"] != 0)
}

/// Servers have many ways to write "not yet" and "no error".
fn is_set(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    }
}

/// A reply may be marked up, but only a page opens like this.
fn is_web_page(body: &str) -> bool {
    let opening: String = body.trim_start().chars().take(14).flat_map(char::to_lowercase).collect();
    opening == "<!doctype html" || opening.starts_with("<html")
}
