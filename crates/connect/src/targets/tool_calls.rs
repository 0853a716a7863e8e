//! The tools that a chatbot says it called.

use rehearsal_core::{Message, Role, ToolCall, as_text};
use serde_json::{Value, json};

use crate::programs::Secrets;

const MAX_CALLS: usize = 1000;

#[derive(Default)]
pub(super) struct Calls(Vec<Reported>);

struct Reported {
    index: Option<u64>,
    call: ToolCall,
    result: Option<String>,
}

impl Calls {
    /// Takes a call or a list of them, and says whether they could be read.
    pub fn take(&mut self, value: &Value) -> bool {
        match value {
            Value::Null => true,
            Value::Array(calls) => calls.iter().all(|call| self.take(call)),
            _ => self.take_one(value).is_some() && self.0.len() <= MAX_CALLS,
        }
    }

    fn take_one(&mut self, value: &Value) -> Option<()> {
        let function = value.get("function").filter(|it| it.is_object()).unwrap_or(value);
        let arguments = ["arguments", "args", "input"].iter().find_map(|key| function.get(key));
        let index = value["index"].as_u64();
        let Some(name) = function["name"].as_str().filter(|name| !name.is_empty()) else {
            // OpenAI's streams name a call once, and then send its arguments in pieces.
            let begun = self.0.iter_mut().rfind(|begun| index.is_some() && begun.index == index)?;
            let piece = arguments.map(as_text).unwrap_or_default();
            match &mut begun.call.arguments {
                Value::String(text) => text.push_str(&piece),
                other => *other = piece.into(),
            }
            return Some(());
        };
        let arguments = arguments.cloned().unwrap_or_default();
        let call = ToolCall { id: as_text(&value["id"]), name: name.to_owned(), arguments };
        let result = value.get("result").filter(|result| !result.is_null()).map(as_text);
        self.0.push(Reported { index, call, result });
        Some(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The calls, and the results that came with them. `position` keeps made-up ids apart.
    pub fn finish(self, position: usize, secrets: &Secrets) -> (Vec<ToolCall>, Vec<Message>) {
        let (mut calls, mut results) = (Vec::new(), Vec::new());
        for (number, Reported { call, result, .. }) in self.0.into_iter().enumerate() {
            let id = match call.id.as_str() {
                "" => format!("call_{position}_{number}"),
                id => secrets.scrub(id),
            };
            let arguments = match secrets.scrub(&as_text(&call.arguments)) {
                text if text.trim().is_empty() => json!({}),
                text => serde_json::from_str(&text).unwrap_or(Value::String(text)),
            };
            results.extend(result.map(|result| Message {
                tool_call_id: Some(id.clone()),
                ..Message::new(Role::Tool, secrets.scrub(&result))
            }));
            calls.push(ToolCall { id, name: secrets.scrub(&call.name), arguments });
        }
        (calls, results)
    }
}
