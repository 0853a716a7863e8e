//! Anthropic's Messages format.

use rehearsal_core::{Finish, Message, Role, ToolCall};
use reqwest::Url;
use serde_json::{Value, json};

use super::concession::Concession;
use super::draft::{Draft, Progress};
use super::history::{self, identifier};
use super::schema;
use super::wire::{
    Ask, Header, Page, Trouble, Wire, below, items_of, names_in, object, text_of, with_query,
};
use crate::retry::Failure;

const VERSION: &str = "2023-06-01";
/// A cap is required. Every model allows the lower one.
const DEFAULT_CAP: u32 = 8192;
const LOWER_DEFAULT_CAP: u32 = 4096;

pub(super) struct Anthropic {
    root: Url,
}

impl Anthropic {
    /// Anthropic's own tools write the address without `/v1`, so both forms are taken.
    pub fn at(base: &Url) -> Self {
        Self { root: below(base, (!base.path().ends_with("/v1")).then_some("v1")) }
    }
}

impl Wire for Anthropic {
    fn name(&self) -> &'static str {
        "Anthropic's"
    }

    fn url(&self, _: &Ask) -> Url {
        below(&self.root, ["messages"])
    }

    fn headers(&self, key: Option<&str>) -> Vec<Header> {
        let key = key.map(|key| ("x-api-key", key.to_owned()));
        key.into_iter().chain([("anthropic-version", VERSION.to_owned())]).collect()
    }

    fn body(&self, ask: &Ask) -> Value {
        let (system, turns) = history::split_system(&ask.messages);
        let turn = |side: &[Message]| {
            let role = if side[0].role == Role::Assistant { "assistant" } else { "user" };
            json!({ "role": role, "content": side.iter().flat_map(blocks).collect::<Value>() })
        };
        let lowered = ask.concedes(Concession::LowerDefaultCap);
        let cap = if lowered { LOWER_DEFAULT_CAP } else { DEFAULT_CAP };
        let (thinking, effort) = match ask.effort().map(|it| (it, it.parse::<u32>())) {
            Some(("none", _)) => (json!({ "type": "disabled" }), None),
            Some((_, Ok(tokens))) => (json!({ "type": "enabled", "budget_tokens": tokens }), None),
            _ => (Value::Null, ask.effort()),
        };
        let format = |it| json!({ "type": "json_schema", "schema": schema::without_bounds(it) });
        let output = [("format", json!(ask.schema().map(format))), ("effort", json!(effort))];
        object([
            ("model", json!(ask.spec.name)),
            ("max_tokens", json!(ask.request.max_tokens.unwrap_or(cap))),
            ("system", json!(system)),
            ("messages", history::sides(turns).map(turn).collect()),
            ("tools", ask.tools("input_schema").collect()),
            ("stream", json!(ask.streams().then_some(true))),
            ("temperature", json!(ask.temperature())),
            ("top_p", json!(ask.request.top_p)),
            ("thinking", thinking),
            ("output_config", object(output)),
        ])
    }

    fn take_event(&self, event: &Value, draft: &mut Draft) -> Result<(), Trouble> {
        let index = event["index"].as_u64().unwrap_or_default();
        let delta = &event["delta"];
        let is_in_call = draft.parts.last().is_some_and(|block| block["type"] == "tool_use");
        match text_of(&event["type"]) {
            "message_start" => {
                take_usage(&event["message"]["usage"], draft);
                // The count of output at the start is a placeholder.
                draft.output_tokens = None;
                draft.reach(Progress::Open);
            }
            "content_block_start" => take_block(index, &event["content_block"], draft)?,
            "content_block_delta" => match text_of(&delta["type"]) {
                "input_json_delta" if is_in_call => {
                    draft.take_call_fragment(index, "", "", &delta["partial_json"])?;
                }
                "text_delta" => {
                    draft.take_text(text_of(&delta["text"]))?;
                    draft.extend_part("text", text_of(&delta["text"]))?;
                }
                "thinking_delta" => draft.extend_part("thinking", text_of(&delta["thinking"]))?,
                "signature_delta" => {
                    draft.extend_part("signature", text_of(&delta["signature"]))?
                }
                _ => {}
            },
            "message_delta" => {
                take_usage(&event["usage"], draft);
                take_stop(&delta["stop_reason"], draft);
            }
            "message_stop" => draft.reach(Progress::Closed),
            _ => {}
        }
        Ok(())
    }

    fn take_whole(&self, answer: &Value, draft: &mut Draft) -> Result<(), Trouble> {
        if let Some(blocks) = answer["content"].as_array() {
            (0..).zip(blocks).try_for_each(|(index, block)| take_block(index, block, draft))?;
            take_usage(&answer["usage"], draft);
            take_stop(&answer["stop_reason"], draft);
            draft.reach(Progress::Whole);
        }
        Ok(())
    }

    fn list_url(&self, page: Option<&str>) -> Url {
        let url = with_query(below(&self.root, ["models"]), "limit", Some("1000"));
        with_query(url, "after_id", page)
    }

    fn list_page(&self, answer: &Value) -> Option<Page> {
        let next = answer["last_id"].as_str().filter(|_| answer["has_more"] == true);
        Some(Page { names: names_in(answer["data"].as_array()?, "id"), next: next.map(From::from) })
    }

    fn demands_alternation(&self) -> bool {
        true
    }
}

fn blocks(message: &Message) -> Vec<Value> {
    if message.role == Role::Tool {
        return vec![object([
            ("type", json!("tool_result")),
            ("tool_use_id", json!(message.tool_call_id.as_deref().map(identifier))),
            ("content", json!(history::has_text(message).then_some(&message.content))),
            ("is_error", json!(message.tool_error.then_some(true))),
        ])];
    }
    let written = [json!({ "type": "text", "text": message.content })];
    let received = message.as_received.as_ref().map_or(&written[..], items_of);
    let mut calls = message.tool_calls.iter().map(tool_use);
    let mut blocks: Vec<_> = received
        .iter()
        .filter_map(|block| match text_of(&block["type"]) {
            "tool_use" => calls.next(),
            "text" if text_of(&block["text"]).trim().is_empty() => None,
            _ => Some(block.clone()),
        })
        .collect();
    blocks.extend(calls);
    blocks
}

fn tool_use(call: &ToolCall) -> Value {
    let ToolCall { id, name, arguments } = call;
    json!({ "type": "tool_use", "id": identifier(id), "name": name, "input": arguments })
}

fn take_block(index: u64, block: &Value, draft: &mut Draft) -> Result<(), Failure> {
    match text_of(&block["type"]) {
        "text" => draft.take_text(text_of(&block["text"]))?,
        "tool_use" => {
            // A stream opens with empty input, which its fragments replace.
            let input = if block["input"] == json!({}) { &Value::Null } else { &block["input"] };
            draft.take_call_fragment(
                index,
                text_of(&block["id"]),
                text_of(&block["name"]),
                input,
            )?;
        }
        _ => {}
    }
    draft.push_part(block.clone())
}

fn take_usage(usage: &Value, draft: &mut Draft) {
    let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"];
    let cached = cached.iter().filter_map(|name| usage[name].as_u64());
    let input = usage["input_tokens"].as_u64().map(|fresh| cached.fold(fresh, u64::saturating_add));
    // Counts only grow, and a later event may leave the cached ones out.
    draft.count(input.max(draft.input_tokens), usage["output_tokens"].as_u64());
}

fn take_stop(reason: &Value, draft: &mut Draft) {
    match text_of(reason) {
        "max_tokens" | "model_context_window_exceeded" | "pause_turn" => {
            draft.finish = Finish::Length;
        }
        "refusal" => draft.finish = Finish::Filtered,
        _ => {}
    }
}
