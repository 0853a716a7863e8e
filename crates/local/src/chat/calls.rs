//! Takes tool calls out of a reply while it is written.

use std::collections::HashSet;

use rehearsal_core::{Request, ToolCall};
use serde_json::{Deserializer, Value, json};

use super::tools::{CALL, END_CALL};

const FENCE: &str = "```";
const JSON_FENCE: &str = "```json";

#[derive(Default)]
pub struct CallReader {
    offered: Vec<String>,
    /// The ids of the conversation's earlier calls.
    taken: HashSet<String>,
    /// Text that may yet turn out to be a call.
    unread: String,
    /// The text around the calls, of which `released` bytes have been handed out.
    content: String,
    released: usize,
    calls: Vec<ToolCall>,
    /// Something has been taken out, so white space before the first word means nothing.
    cut: bool,
}

/// What the unread text begins with, and its length.
enum Part {
    Text(usize),
    Calls(usize, Vec<ToolCall>),
}

impl CallReader {
    pub fn new(request: &Request) -> Self {
        let earlier = request.messages.iter().flat_map(|message| &message.tool_calls);
        Self {
            offered: request.tools.iter().map(|tool| tool.name.clone()).collect(),
            taken: earlier.map(|call| call.id.clone()).collect(),
            ..Self::default()
        }
    }

    /// Adds text, and returns what is now certain to be no part of a call.
    pub fn push(&mut self, text: &str) -> String {
        self.read(text, false)
    }

    /// Adds the last text. Returns what was held back, the whole content and the calls.
    pub fn finish(&mut self, text: &str) -> (String, String, Vec<ToolCall>) {
        let rest = self.read(text, true);
        let mut calls = std::mem::take(&mut self.calls);
        let ids = (1..=usize::MAX).map(|number| format!("call_{number}"));
        for (call, id) in calls.iter_mut().zip(ids.filter(|id| !self.taken.contains(id))) {
            call.id = id;
        }
        (rest, self.content[..self.released].to_owned(), calls)
    }

    fn read(&mut self, text: &str, ended: bool) -> String {
        self.unread += text;
        while let Some(part) = self.next_part(ended) {
            match part {
                Part::Text(length) => self.content.extend(self.unread.drain(..length)),
                Part::Calls(length, calls) => {
                    self.unread.drain(..length);
                    self.calls.extend(calls);
                    self.cut = true;
                }
            }
            if self.cut && self.content.trim().is_empty() {
                self.content.clear();
            }
        }
        let fresh = self.content[self.released..].trim_end();
        self.released += fresh.len();
        fresh.to_owned()
    }

    /// Nothing, if more text is needed to tell.
    fn next_part(&self, ended: bool) -> Option<Part> {
        let text = self.unread.as_str();
        let first = text.chars().next()?;
        if self.offered.is_empty() {
            Some(Part::Text(text.len()))
        } else if let Some(body) = text.strip_prefix(CALL) {
            tagged(body, ended)
        } else if text.starts_with(END_CALL) {
            Some(Part::Calls(END_CALL.len(), Vec::new()))
        } else if !ended && [CALL, END_CALL, JSON_FENCE].iter().any(|tag| tag.starts_with(text)) {
            None
        } else if text.starts_with(['{', '[']) || text.starts_with(FENCE) {
            self.bare(text, ended)
        } else {
            Some(Part::Text(first.len_utf8()))
        }
    }

    /// JSON without tags, perhaps in a code fence, is a call only if it names an offered tool.
    fn bare(&self, text: &str, ended: bool) -> Option<Part> {
        let fenced = text.strip_prefix(JSON_FENCE).or_else(|| text.strip_prefix(FENCE));
        let (value, mut rest) = match leading_json(fenced.unwrap_or(text)) {
            Ok(found) => found,
            Err(error) if error.is_eof() && !ended => return None,
            Err(_) => return Some(Part::Text(1)),
        };
        if fenced.is_some() {
            if !ended && FENCE.starts_with(rest.trim_start()) {
                return None;
            }
            rest = rest.trim_start().strip_prefix(FENCE).unwrap_or(rest);
        }
        // A description marks a tool's signature, which small models like to repeat.
        let is_offered = |item: &Value| {
            item.get("description").is_none()
                && self.offered.iter().any(|name| item["name"] == *name)
        };
        let length = text.len() - rest.len();
        Some(match calls_in(&value).filter(|_| items(&value).iter().all(is_offered)) {
            Some(calls) => Part::Calls(length, calls),
            None => Part::Text(length),
        })
    }
}

/// A call runs to its closing tag, to the next call or to the end of the reply.
fn tagged(body: &str, ended: bool) -> Option<Part> {
    // A tag within one of its strings does not end it.
    let mut after_json = 0;
    loop {
        match leading_json(&body[after_json..]) {
            Ok((_, rest)) => after_json = body.len() - rest.len(),
            Err(error) if error.is_eof() && !ended => return None,
            Err(_) => break,
        }
    }
    let tag = [CALL, END_CALL].iter().filter_map(|tag| body[after_json..].find(tag)).min();
    let end = tag.map(|at| after_json + at).or(ended.then_some(body.len()))?;
    let raw = body[..end].trim();
    let values = Deserializer::from_str(raw).into_iter::<Value>();
    let calls: Option<Vec<_>> = values.map(|value| calls_in(&value.ok()?)).collect();
    let calls = match calls {
        Some(calls) if !calls.is_empty() => calls.concat(),
        // An empty list is how some models say that they need no tool.
        _ if raw == "[]" => Vec::new(),
        _ => vec![call(&name_in(raw).unwrap_or_default(), raw.into())],
    };
    Some(Part::Calls(CALL.len() + end, calls))
}

/// The JSON value that a text begins with, and the text after it.
fn leading_json(text: &str) -> serde_json::Result<(Value, &str)> {
    let mut values = Deserializer::from_str(text).into_iter();
    let value = values.next().unwrap_or_else(|| serde_json::from_str(text))?;
    Ok((value, &text[values.byte_offset()..]))
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// One call or a list of them, if that is all that the value holds.
fn calls_in(value: &Value) -> Option<Vec<ToolCall>> {
    let calls = items(value).iter().map(|item| {
        let arguments = match item.get("arguments").or_else(|| item.get("parameters")) {
            None | Some(Value::Null) => json!({}),
            Some(object @ Value::Object(_)) => object.clone(),
            Some(Value::String(text)) => {
                serde_json::from_str(text).map_or_else(|_| text.as_str().into(), Value::Object)
            }
            Some(other) => other.to_string().into(),
        };
        Some(call(item.get("name")?.as_str()?, arguments))
    });
    calls.collect::<Option<Vec<_>>>().filter(|calls| !calls.is_empty())
}

/// The word after the first `name:` of broken JSON, however it is quoted.
fn name_in(raw: &str) -> Option<String> {
    let is_padding = |c: char| c.is_whitespace() || "\"'".contains(c);
    let is_word = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    raw.match_indices("name").filter(|(at, _)| !raw[..*at].ends_with(is_word)).find_map(
        |(at, key)| {
            let value = raw[at + key.len()..].trim_start_matches(is_padding).strip_prefix(':')?;
            Some(value.trim_start_matches(is_padding).chars().take_while(|&c| is_word(c)).collect())
        },
    )
}

fn call(name: &str, arguments: Value) -> ToolCall {
    ToolCall { id: String::new(), name: name.to_owned(), arguments }
}
