//! Ollama's own format. Its compatible endpoint cannot set the window, and cuts a long prompt.

use rehearsal_core::{Finish, Message, ModelError, ModelErrorKind, ModelSpec, ToolCall};
use reqwest::Url;
use serde_json::{Value, json};

use super::complaint::Complaint;
use super::draft::{Draft, Progress};
use super::wire::{
    Ask, Cure, Header, Page, Trouble, Wire, bearer, below, items_of, names_in, object, text_of,
};
use super::{chat, history};

/// The same for every request, because a change makes Ollama load the model again.
const DEFAULT_WINDOW: u32 = 8192;
/// No window is so small that it would cut a prompt shorter than this.
const SHORTEST_CUT_PROMPT: u64 = 256;

pub(super) struct Ollama {
    root: Url,
}

impl Ollama {
    /// Also takes the address of the compatible endpoint, which is the one that people know.
    pub fn at(base: &Url) -> Self {
        let mut root = base.clone();
        root.set_path(base.path().trim_end_matches("/v1").trim_end_matches("/api"));
        Self { root }
    }
}

impl Wire for Ollama {
    fn name(&self) -> &'static str {
        "Ollama's"
    }

    fn url(&self, _: &Ask) -> Url {
        below(&self.root, ["api", "chat"])
    }

    fn headers(&self, key: Option<&str>) -> Vec<Header> {
        bearer(key)
    }

    fn body(&self, ask: &Ask) -> Value {
        let think = ask.effort().map(|effort| match effort {
            "none" | "false" => json!(false),
            "true" => json!(true),
            level => json!(level),
        });
        let options = object([
            ("num_ctx", json!(window(ask.spec))),
            ("temperature", json!(ask.temperature())),
            ("top_p", json!(ask.request.top_p)),
            ("num_predict", json!(ask.request.max_tokens)),
            ("seed", json!(ask.seed())),
        ]);
        object([
            ("model", json!(ask.spec.name)),
            ("messages", (0..ask.messages.len()).map(|at| message(&ask.messages, at)).collect()),
            ("tools", chat::tools(ask)),
            ("stream", json!(ask.streams())),
            ("format", json!(ask.schema())),
            ("think", json!(think)),
            ("truncate", json!(false)),
            ("shift", json!(false)),
            ("options", options),
        ])
    }

    fn take_event(&self, event: &Value, draft: &mut Draft) -> Result<(), Trouble> {
        if !event["done"].is_boolean() {
            return Err(Trouble::Foreign(event.to_string()));
        }
        let message = &event["message"];
        let thinking = text_of(&message["thinking"]);
        if !thinking.is_empty() {
            draft.note_reasoning();
            if draft.parts.is_empty() {
                draft.push_part(json!({}))?;
            }
            draft.extend_part("thinking", thinking)?;
        }
        draft.take_text(text_of(&message["content"]))?;
        for call in items_of(&message["tool_calls"]) {
            let (id, function) = (text_of(&call["id"]), &call["function"]);
            draft.take_call(id, text_of(&function["name"]), &function["arguments"])?;
        }
        if event["done"] == true {
            // A count of zero is left out.
            let output = event["eval_count"].as_u64().unwrap_or_default();
            draft.count(event["prompt_eval_count"].as_u64(), Some(output));
            if event["done_reason"] == "length" {
                draft.finish = Finish::Length;
            }
            draft.reach(Progress::Closed);
        }
        Ok(())
    }

    fn list_url(&self, _: Option<&str>) -> Url {
        below(&self.root, ["api", "tags"])
    }

    fn list_page(&self, answer: &Value) -> Option<Page> {
        Some(Page { names: names_in(items_of(answer.get("models")?), "name"), next: None })
    }

    fn answers_at_once(&self) -> bool {
        false
    }

    fn streams_lines(&self) -> bool {
        true
    }

    /// Older servers ignore `truncate`, and cut the prompt with no sign but its count.
    fn verify(&self, ask: &Ask, draft: &Draft) -> Result<(), ModelError> {
        let Some(read) = draft.input_tokens else { return Ok(()) };
        let sent = ask.messages.iter().map(|message| fewest_tokens(&message.content)).sum::<u64>();
        let fills_window = read >= u64::from(window(ask.spec));
        if fills_window || (sent > SHORTEST_CUT_PROMPT && read < sent * 4 / 5) {
            let message = format!(
                "Ollama at {} cut the prompt to {read} tokens; {}",
                draft.host,
                raise_window(ask.spec)
            );
            return Err(ModelError::new(ModelErrorKind::Rejected, message));
        }
        Ok(())
    }

    fn cure(&self, complaint: &Complaint, spec: &ModelSpec) -> Option<Cure> {
        if complaint.is_overflow() {
            return Some((ModelErrorKind::Rejected, raise_window(spec)));
        }
        complaint.is_missing("model").then(|| {
            let cure = format!("the model is not pulled, so run: ollama pull {}", spec.name);
            (ModelErrorKind::Unavailable, cure)
        })
    }

    fn when_absent(&self, host: &str) -> Option<String> {
        Some(format!(
            "Ollama is not running at {host}; start it with \"ollama serve\", or correct base_url \
             or OLLAMA_HOST"
        ))
    }

    fn when_empty(&self, host: &str) -> Option<String> {
        Some(format!("Ollama at {host} has no models; get one with \"ollama pull NAME\""))
    }
}

fn window(spec: &ModelSpec) -> u32 {
    spec.context_length.unwrap_or(DEFAULT_WINDOW)
}

fn raise_window(spec: &ModelSpec) -> String {
    format!(
        "raise the model's context_length from {}, or choose a model trained on a longer window",
        window(spec)
    )
}

/// A word is at least a token, and a script without spaces has one in every few characters.
fn fewest_tokens(text: &str) -> u64 {
    let letters = |word: &str| word.chars().filter(|c| c.is_alphabetic()).map(char::len_utf8).sum();
    text.split_whitespace().map(letters).map(|bytes: usize| 1 + bytes as u64 / 16).sum()
}

fn message(messages: &[Message], at: usize) -> Value {
    let message = &messages[at];
    let call = |call: &ToolCall| {
        let function = json!({ "name": call.name, "arguments": call.arguments });
        json!({ "id": call.id, "function": function })
    };
    let answered = history::answered_call(messages, at);
    object([
        ("role", json!(message.role.as_str())),
        ("content", json!(message.content)),
        ("thinking", json!(message.as_received.as_ref().map(|parts| &parts[0]["thinking"]))),
        ("tool_calls", message.tool_calls.iter().map(call).collect()),
        ("tool_name", json!(answered.map(|(turn, place)| &turn.tool_calls[place].name))),
        ("tool_call_id", json!(message.tool_call_id)),
    ])
}
