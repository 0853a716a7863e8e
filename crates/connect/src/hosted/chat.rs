//! OpenAI's Chat Completions format.

use rehearsal_core::{Finish, Message, ToolCall};
use reqwest::Url;
use serde_json::{Value, json};

use super::concession::Concession;
use super::draft::{Draft, Progress};
use super::schema;
use super::site::{self, Site, Vendor};
use super::wire::{Ask, Header, Page, Trouble, Wire, items_of, object, text_of};
use crate::retry::Failure;

const REASONING_FIELDS: [&str; 2] = ["reasoning", "reasoning_content"];

pub(super) struct Chat(pub Site);

impl Wire for Chat {
    fn name(&self) -> &'static str {
        "the Chat Completions"
    }

    fn url(&self, _: &Ask) -> Url {
        self.0.chat_url()
    }

    fn headers(&self, key: Option<&str>) -> Vec<Header> {
        self.0.headers(key)
    }

    fn body(&self, ask: &Ask) -> Value {
        let counts = ask.streams() && !ask.concedes(Concession::NoStreamOptions);
        let has_new_cap = matches!(self.0.vendor, Vendor::OpenAi | Vendor::Azure)
            != ask.concedes(Concession::OtherCapName);
        let cap = if has_new_cap { "max_completion_tokens" } else { "max_tokens" };
        let format = |it| json!({ "type": "json_schema", "json_schema": schema::named(it) });
        // OpenRouter would otherwise cut the middle out of a long transcript without saying so.
        let plugins = (self.0.vendor == Vendor::OpenRouter)
            .then(|| json!([{ "id": "context-compression", "enabled": false }]));
        let replays = !ask.concedes(Concession::NoReplayedReasoning);
        object([
            ("model", json!(ask.spec.name)),
            ("messages", ask.messages.iter().map(|it| message(it, replays)).collect()),
            ("tools", tools(ask)),
            ("stream", json!(ask.streams().then_some(true))),
            ("stream_options", json!(counts.then(|| json!({ "include_usage": true })))),
            ("temperature", json!(ask.temperature())),
            ("top_p", json!(ask.request.top_p)),
            (cap, json!(ask.request.max_tokens)),
            ("seed", json!(ask.seed())),
            ("reasoning_effort", json!(ask.effort())),
            ("response_format", json!(ask.schema().map(format))),
            ("plugins", json!(plugins)),
        ])
    }

    /// A whole completion and a chunk differ only in the name of the message.
    fn take_event(&self, event: &Value, draft: &mut Draft) -> Result<(), Trouble> {
        let usage = &event["usage"];
        draft.count(usage["prompt_tokens"].as_u64(), usage["completion_tokens"].as_u64());
        let choice = &event["choices"][0];
        match text_of(&choice["finish_reason"]) {
            "length" | "model_length" | "max_tokens" => draft.finish = Finish::Length,
            "content_filter" => draft.finish = Finish::Filtered,
            _ => {}
        }
        let message =
            if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
        if message.is_object() || draft.finish != Finish::Complete {
            draft.reach(Progress::Open);
        }

        take_reasoning(message, draft)?;
        match &message["content"] {
            Value::Null => {}
            Value::String(text) => draft.take_text(text)?,
            // Parts of other types, such as `thinking`, are not the answer.
            Value::Array(parts) => {
                for part in parts {
                    if let kind @ ("text" | "refusal") = text_of(&part["type"]) {
                        draft.take_text(text_of(&part[kind]))?;
                    }
                }
            }
            _ => return Err(Trouble::Foreign(event.to_string())),
        }
        draft.take_text(text_of(&message["refusal"]))?;

        for (position, call) in (0..).zip(items_of(&message["tool_calls"])) {
            let index = call["index"].as_u64().unwrap_or(position);
            let at = take_call(index, text_of(&call["id"]), &call["function"], draft)?;
            // Gemini's compatible endpoint keeps a call's signature here.
            if call["extra_content"].is_object() {
                draft.push_part(json!({ "call": at, "extra_content": call["extra_content"] }))?;
            }
        }
        if message["function_call"].is_object() {
            take_call(0, "", &message["function_call"], draft)?;
        }
        Ok(())
    }

    fn take_whole(&self, answer: &Value, draft: &mut Draft) -> Result<(), Trouble> {
        self.take_event(answer, draft)?;
        if draft.progress == Progress::Open {
            draft.reach(Progress::Whole);
        }
        Ok(())
    }

    fn list_url(&self, _: Option<&str>) -> Url {
        self.0.url("models")
    }

    fn list_page(&self, answer: &Value) -> Option<Page> {
        site::list_page(answer)
    }

    fn answers_at_once(&self) -> bool {
        self.0.vendor == Vendor::OpenAi
    }

    fn closes_with_done(&self) -> bool {
        true
    }
}

pub(super) fn tools(ask: &Ask) -> Value {
    ask.tools("parameters").map(|tool| json!({ "type": "function", "function": tool })).collect()
}

fn message(message: &Message, replays: bool) -> Value {
    let mut json = json!({ "role": message.role.as_str(), "content": message.content });
    if !message.tool_calls.is_empty() {
        json["tool_calls"] = message.tool_calls.iter().map(tool_call).collect();
        if message.content.is_empty() {
            json["content"] = Value::Null;
        }
    }
    if let Some(id) = &message.tool_call_id {
        json["tool_call_id"] = json!(id);
    }
    if let Some(parts) = message.as_received.as_ref().filter(|_| replays) {
        replay(items_of(parts), &mut json);
    }
    json
}

fn tool_call(call: &ToolCall) -> Value {
    let function = json!({ "name": call.name, "arguments": call.arguments.to_string() });
    json!({ "id": call.id, "type": "function", "function": function })
}

fn take_call(index: u64, id: &str, function: &Value, draft: &mut Draft) -> Result<usize, Failure> {
    draft.take_call_fragment(index, id, text_of(&function["name"]), &function["arguments"])
}

/// Keeps reasoning as parts: a field's text, or one of OpenRouter's details, which have a `type`.
fn take_reasoning(message: &Value, draft: &mut Draft) -> Result<(), Failure> {
    let details = items_of(&message["reasoning_details"]);
    for detail in details {
        draft.note_reasoning();
        let field = ["text", "summary"].into_iter().find(|field| detail.get(field).is_some());
        let is_fragment = field.is_some() || detail.get("signature").is_some();
        let continues = |last: &Value| ["type", "index"].iter().all(|it| last[it] == detail[it]);
        if is_fragment && draft.parts.last().is_some_and(continues) {
            for field in field.into_iter().chain(["signature"]) {
                detail[field].as_str().map(|more| draft.extend_part(field, more)).transpose()?;
            }
        } else {
            draft.push_part(detail.clone())?;
        }
    }
    // Servers repeat the same words in each of these places.
    let filled = |field: &&str| details.is_empty() && !text_of(&message[field]).is_empty();
    if let Some(field) = REASONING_FIELDS.into_iter().find(filled) {
        draft.note_reasoning();
        if draft.parts.last().is_none_or(|last| last.get(field).is_none()) {
            draft.push_part(json!({}))?;
        }
        draft.extend_part(field, text_of(&message[field]))?;
    }
    Ok(())
}

fn replay(parts: &[Value], message: &mut Value) {
    let details: Vec<_> = parts.iter().filter(|part| part.get("type").is_some()).collect();
    if !details.is_empty() {
        message["reasoning_details"] = json!(details);
    }
    for field in REASONING_FIELDS {
        let text: String = parts.iter().map(|part| text_of(&part[field])).collect();
        if !text.is_empty() {
            message[field] = json!(text);
        }
    }
    for part in parts {
        let place = part["call"].as_u64().map(|at| format!("/tool_calls/{at}"));
        if let Some(call) = place.and_then(|place| message.pointer_mut(&place)) {
            call["extra_content"] = part["extra_content"].clone();
        }
    }
}
