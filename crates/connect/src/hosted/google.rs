//! The format of Google's Gemini API.

use rehearsal_core::{Finish, Message, ModelError, ModelErrorKind, Role};
use reqwest::Url;
use serde_json::{Value, json};

use super::draft::{Draft, Progress};
use super::history;
use super::wire::{Ask, Header, Page, Trouble, Wire, below, items_of, object, text_of, with_query};
use crate::retry::Failure;

/// Gemini demands a signature on each call, and takes this one for a call that it did not write.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub(super) struct Google {
    root: Url,
}

impl Google {
    pub fn at(base: &Url) -> Self {
        let has_version = base.path().rsplit('/').next().is_some_and(|it| it.starts_with("v1"));
        Self { root: below(base, (!has_version).then_some("v1beta")) }
    }
}

impl Wire for Google {
    fn name(&self) -> &'static str {
        "Gemini's"
    }

    fn url(&self, ask: &Ask) -> Url {
        let name = ask.spec.name.trim_start_matches("models/");
        let method = if ask.streams() { "streamGenerateContent" } else { "generateContent" };
        let url = below(&self.root, ["models", &format!("{name}:{method}")]);
        with_query(url, "alt", ask.streams().then_some("sse"))
    }

    fn headers(&self, key: Option<&str>) -> Vec<Header> {
        key.map(|key| ("x-goog-api-key", key.to_owned())).into_iter().collect()
    }

    fn body(&self, ask: &Ask) -> Value {
        let (system, turns) = history::split_system(&ask.messages);
        let mut next = 0;
        let content = |side: &[Message]| {
            let role = if side[0].role == Role::Assistant { "model" } else { "user" };
            let parts: Value = (next..next + side.len()).flat_map(|at| parts(turns, at)).collect();
            next += side.len();
            json!({ "role": role, "parts": parts })
        };
        let thinking = ask.effort().map(|effort| match (effort, effort.parse::<i32>()) {
            ("none", _) => json!({ "thinkingBudget": 0 }),
            (_, Ok(tokens)) => json!({ "thinkingBudget": tokens }),
            (level, _) => json!({ "thinkingLevel": level }),
        });
        let settings = object([
            ("temperature", json!(ask.temperature())),
            ("topP", json!(ask.request.top_p)),
            ("maxOutputTokens", json!(ask.request.max_tokens)),
            ("seed", json!(ask.seed())),
            ("thinkingConfig", json!(thinking)),
            ("responseMimeType", json!(ask.schema().map(|_| "application/json"))),
            ("responseJsonSchema", json!(ask.schema())),
        ]);
        let tools = object([("functionDeclarations", ask.tools("parametersJsonSchema").collect())]);
        object([
            ("systemInstruction", json!(system.map(|text| json!({ "parts": [{ "text": text }] })))),
            ("contents", history::sides(turns).map(content).collect()),
            ("tools", json!((!tools.is_null()).then_some([tools]))),
            ("generationConfig", settings),
        ])
    }

    fn take_event(&self, event: &Value, draft: &mut Draft) -> Result<(), Trouble> {
        let usage = &event["usageMetadata"];
        let tokens = |name: &str| usage[name].as_u64();
        // Reasoning is counted apart, and a count of zero is left out.
        let output = tokens("promptTokenCount").map(|_| {
            let counts = ["candidatesTokenCount", "thoughtsTokenCount"].into_iter();
            counts.filter_map(tokens).fold(0, u64::saturating_add)
        });
        draft.count(tokens("promptTokenCount"), output);

        let candidate = &event["candidates"][0];
        if candidate.is_object() {
            draft.reach(Progress::Open);
        }
        for part in items_of(&candidate["content"]["parts"]) {
            take_part(part, draft)?;
        }
        draft.finish = match text_of(&candidate["finishReason"]) {
            _ if event["promptFeedback"]["blockReason"].is_string() => Finish::Filtered,
            "" | "FINISH_REASON_UNSPECIFIED" => return Ok(()),
            "MAX_TOKENS" => Finish::Length,
            "SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" => {
                Finish::Filtered
            }
            reason @ ("MALFORMED_FUNCTION_CALL"
            | "MALFORMED_RESPONSE"
            | "UNEXPECTED_TOOL_CALL"
            | "TOO_MANY_TOOL_CALLS"
            | "MISSING_THOUGHT_SIGNATURE"
            | "OTHER") => {
                let message = format!(
                    "{} gave up on its reply ({reason}); try again, or simplify the tools or the \
                     prompt",
                    draft.host
                );
                let error = ModelError::new(ModelErrorKind::Malformed, message);
                return Err(error.with_raw(event.to_string()).into());
            }
            _ => Finish::Complete,
        };
        draft.reach(Progress::Whole);
        Ok(())
    }

    fn list_url(&self, page: Option<&str>) -> Url {
        let url = with_query(below(&self.root, ["models"]), "pageSize", Some("1000"));
        with_query(url, "pageToken", page)
    }

    fn list_page(&self, answer: &Value) -> Option<Page> {
        let chats = |model: &&Value| {
            items_of(&model["supportedGenerationMethods"]).iter().any(|it| it == "generateContent")
        };
        let name = |model: &Value| text_of(&model["name"]).trim_start_matches("models/").to_owned();
        (answer["models"].is_array() || *answer == json!({})).then(|| Page {
            names: items_of(&answer["models"]).iter().filter(chats).map(name).collect(),
            next: answer["nextPageToken"].as_str().map(From::from),
        })
    }

    fn demands_alternation(&self) -> bool {
        true
    }
}

fn parts(turns: &[Message], at: usize) -> Vec<Value> {
    let message = &turns[at];
    if message.role == Role::Tool {
        return vec![json!({ "functionResponse": function_response(turns, at) })];
    }
    if let Some(received) = &message.as_received {
        return items_of(received).to_vec();
    }
    let text = history::has_text(message).then(|| json!({ "text": message.content }));
    let calls = message.tool_calls.iter().map(|call| {
        let call = json!({ "name": call.name, "args": call.arguments });
        json!({ "functionCall": call, "thoughtSignature": NO_SIGNATURE })
    });
    text.into_iter().chain(calls).collect()
}

fn function_response(turns: &[Message], at: usize) -> Value {
    let result = &turns[at];
    // A call is answered with the name and the id that it was sent with, and may have had no id.
    let call =
        history::answered_call(turns, at).and_then(|(turn, place)| match &turn.as_received {
            Some(parts) => {
                items_of(parts).iter().filter_map(|it| it.get("functionCall")).nth(place).cloned()
            }
            None => Some(json!({ "name": turn.tool_calls[place].name })),
        });
    let call = call.unwrap_or_else(|| json!({ "name": history::identifier("") }));
    let content = result.content.parse().ok().filter(Value::is_object);
    let content = content.unwrap_or_else(|| json!(result.content));
    let response = object([(if result.tool_error { "error" } else { "output" }, content)]);
    object([("id", call["id"].clone()), ("name", call["name"].clone()), ("response", response)])
}

fn take_part(part: &Value, draft: &mut Draft) -> Result<(), Failure> {
    let (text, call) = (text_of(&part["text"]), &part["functionCall"]);
    if call.is_object() {
        draft.take_call(text_of(&call["id"]), text_of(&call["name"]), &call["args"])?;
    } else if part["thought"] != true {
        draft.take_text(text)?;
    }
    // Plain text is joined again. A part with a signature must go back exactly as it came.
    let is_plain = |part: &Value| {
        part["text"].is_string() && part.as_object().is_some_and(|fields| fields.len() == 1)
    };
    match is_plain(part) {
        true if text.is_empty() => Ok(()),
        true if draft.parts.last().is_some_and(is_plain) => draft.extend_part("text", text),
        _ => draft.push_part(part.clone()),
    }
}
