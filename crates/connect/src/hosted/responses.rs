//! OpenAI's Responses format. Nothing is stored with the provider, so each request holds it all.

use rehearsal_core::{Finish, Message, Role, ToolCall};
use reqwest::Url;
use serde_json::{Value, json};

use super::complaint::Complaint;
use super::concession::Concession;
use super::draft::{Draft, Progress};
use super::site::{self, Site};
use super::wire::{Ask, Header, Page, Trouble, Wire, items_of, object, text_of};
use super::{history, schema};

pub(super) struct Responses(pub Site);

impl Wire for Responses {
    fn name(&self) -> &'static str {
        "the Responses"
    }

    fn url(&self, _: &Ask) -> Url {
        self.0.url("responses")
    }

    fn headers(&self, key: Option<&str>) -> Vec<Header> {
        self.0.headers(key)
    }

    fn body(&self, ask: &Ask) -> Value {
        let (system, turns) = history::split_system(&ask.messages);
        let replays = !ask.concedes(Concession::NoReplayedReasoning);
        // Left unsaid, strict mode would make a tool's optional parameters required.
        let tool = |mut tool: Value| {
            (tool["type"], tool["strict"]) = (json!("function"), json!(false));
            tool
        };
        let format = |schema| {
            let mut format = schema::named(schema);
            format["type"] = json!("json_schema");
            json!({ "format": format })
        };
        object([
            ("model", json!(ask.spec.name)),
            ("instructions", json!(system)),
            ("input", turns.iter().flat_map(|turn| items(turn, replays)).collect()),
            ("tools", ask.tools("parameters").map(tool).collect()),
            ("store", json!(false)),
            ("include", json!(replays.then_some(["reasoning.encrypted_content"]))),
            ("stream", json!(ask.streams().then_some(true))),
            ("temperature", json!(ask.temperature())),
            ("top_p", json!(ask.request.top_p)),
            ("max_output_tokens", json!(ask.request.max_tokens)),
            ("reasoning", object([("effort", json!(ask.effort()))])),
            ("text", json!(ask.schema().map(format))),
        ])
    }

    fn take_event(&self, event: &Value, draft: &mut Draft) -> Result<(), Trouble> {
        let kind = text_of(&event["type"]);
        if kind.starts_with("response.") {
            draft.reach(Progress::Open);
        }
        match kind {
            "response.output_text.delta" | "response.refusal.delta" => {
                draft.take_text(text_of(&event["delta"]))?;
            }
            "response.output_item.done" => take_item(&event["item"], draft)?,
            "response.completed" | "response.incomplete" => {
                self.take_whole(&event["response"], draft)?;
                draft.reach(Progress::Closed);
            }
            "response.failed" => {
                return Err(Complaint::within_success(event["response"].to_string()).into());
            }
            _ => {}
        }
        Ok(())
    }

    /// Also ends a stream, where it adds only what the events left out.
    fn take_whole(&self, answer: &Value, draft: &mut Draft) -> Result<(), Trouble> {
        let status = text_of(&answer["status"]);
        if matches!(status, "failed" | "cancelled" | "queued" | "in_progress") {
            return Err(Complaint::within_success(answer.to_string()).into());
        }
        if draft.parts.is_empty() {
            items_of(&answer["output"]).iter().try_for_each(|item| take_item(item, draft))?;
        }
        draft.finish = match text_of(&answer["incomplete_details"]["reason"]) {
            "content_filter" => Finish::Filtered,
            "" if status != "incomplete" => Finish::Complete,
            _ => Finish::Length,
        };
        let usage = &answer["usage"];
        draft.count(usage["input_tokens"].as_u64(), usage["output_tokens"].as_u64());
        if answer["output"].is_array() {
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
}

fn take_item(item: &Value, draft: &mut Draft) -> Result<(), Trouble> {
    match text_of(&item["type"]) {
        // A stream's text has come already, as deltas.
        "message" if !(draft.is_streamed && draft.has_text()) => {
            for part in items_of(&item["content"]) {
                match text_of(&part["type"]) {
                    "output_text" => draft.take_text(text_of(&part["text"]))?,
                    "refusal" => draft.take_text(text_of(&part["refusal"]))?,
                    _ => {}
                }
            }
        }
        "function_call" => {
            let (id, name) = (text_of(&item["call_id"]), text_of(&item["name"]));
            draft.take_call(id, name, &item["arguments"])?;
        }
        _ => {}
    }
    Ok(draft.push_part(item.clone())?)
}

fn items(message: &Message, replays: bool) -> Vec<Value> {
    if message.role == Role::Tool {
        let (id, output) = (&message.tool_call_id, &message.content);
        return vec![json!({ "type": "function_call_output", "call_id": id, "output": output })];
    }
    // Reasoning that came without its content is a reference to what the provider did not store.
    let is_whole = |it: &Value| it["type"] != "reasoning" || it["encrypted_content"].is_string();
    let received = message.as_received.as_ref().map(items_of);
    let mut calls = message.tool_calls.iter();
    if let Some(received) = received.filter(|items| replays && items.iter().all(is_whole)) {
        let replay = |item: &Value| match (item["type"] == "function_call").then(|| calls.next()) {
            Some(Some(call)) => with_call(item.clone(), call),
            _ => item.clone(),
        };
        return received.iter().map(replay).collect();
    }
    let text = (history::has_text(message) || message.tool_calls.is_empty())
        .then(|| json!({ "role": message.role.as_str(), "content": message.content }));
    let calls = calls.map(|call| with_call(json!({ "type": "function_call" }), call));
    text.into_iter().chain(calls).collect()
}

/// The transcript's id is the one that the result answers, and its arguments are well formed.
fn with_call(mut item: Value, call: &ToolCall) -> Value {
    (item["call_id"], item["name"]) = (json!(call.id), json!(call.name));
    if text_of(&item["arguments"]).parse::<Value>().ok().as_ref() != Some(&call.arguments) {
        item["arguments"] = json!(call.arguments.to_string());
    }
    item
}
