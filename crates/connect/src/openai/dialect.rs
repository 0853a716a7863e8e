//! Writes requests in the form that one server accepts, learning from what it refuses.

use rehearsal_core::{Message, ModelSpec, Request, ToolCall, ToolDescription};
use serde_json::{Value, json};

use super::complaint::Complaint;

const CAP_NAMES: [&str; 2] = ["max_tokens", "max_completion_tokens"];
const LONGEST_TOOL_NAME: usize = 64;

#[derive(Clone)]
pub(super) struct Dialect {
    vendor: Vendor,
    concessions: Vec<Concession>,
}

#[derive(Clone, Copy, PartialEq)]
enum Vendor {
    OpenAi,
    OpenRouter,
    Other,
}

/// A change that we may make to a request without changing what the user asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Concession {
    NoStreamOptions,
    NoStream,
    OtherCapName,
    NoOptionalTemperature,
    NoSeed,
    NoSchema,
}

impl Dialect {
    pub fn of(host: &str) -> Self {
        let vendor = match host {
            "openrouter.ai" => Vendor::OpenRouter,
            _ if host.ends_with(".openai.com") => Vendor::OpenAi,
            _ => Vendor::Other,
        };
        Self { vendor, concessions: Vec::new() }
    }

    pub fn is_openai(&self) -> bool {
        self.vendor == Vendor::OpenAi
    }

    pub fn body(&self, spec: &ModelSpec, request: &Request) -> Value {
        let keeps = |concession| !self.concessions.contains(&concession);
        let streams = keeps(Concession::NoStream);
        let counts = streams && keeps(Concession::NoStreamOptions);
        let temperature = request.temperature.filter(|_| {
            !request.temperature_is_optional || keeps(Concession::NoOptionalTemperature)
        });
        // Servers read the seed as a signed number.
        let seed = request.seed.filter(|_| keeps(Concession::NoSeed)).map(|s| s & (u64::MAX >> 1));
        let schema = request.schema.as_ref().filter(|_| keeps(Concession::NoSchema));
        // OpenRouter would otherwise cut the middle out of a long transcript without saying so.
        let plugins = (self.vendor == Vendor::OpenRouter)
            .then(|| json!([{ "id": "context-compression", "enabled": false }]));
        let tools: Vec<_> = request.tools.iter().map(tool).collect();

        let fields = [
            ("model", json!(spec.name)),
            ("messages", request.messages.iter().map(|it| message(it, &request.tools)).collect()),
            ("tools", json!((!tools.is_empty()).then_some(tools))),
            ("stream", json!(streams.then_some(true))),
            ("stream_options", json!(counts.then(|| json!({ "include_usage": true })))),
            ("temperature", json!(temperature)),
            ("top_p", json!(request.top_p)),
            (self.cap_name(), json!(request.max_tokens)),
            ("seed", json!(seed)),
            ("reasoning_effort", json!(spec.reasoning_effort)),
            ("response_format", json!(schema.map(response_format))),
            ("plugins", json!(plugins)),
        ];
        fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
    }

    /// The change that answers a complaint about `body`, which this dialect wrote. None is offered
    /// twice, so adapting comes to an end.
    pub fn concession(
        &self,
        complaint: &Complaint,
        body: &Value,
        request: &Request,
    ) -> Option<Concession> {
        let refused = |field: &str, words: &[&str]| {
            body.get(field).is_some()
                && (complaint.blames(field) || words.iter().any(|word| complaint.blames(word)))
        };
        let schema_words = ["json_schema", "schema", "structured", "response format", "grammar"];
        let candidates = [
            (Concession::NoStreamOptions, refused("stream_options", &["include_usage"])),
            (Concession::NoStream, refused("stream", &["streaming"])),
            // "Too large" names the cap too, and its other name would not cure that.
            (Concession::OtherCapName, refused(self.cap_name(), &[]) && complaint.is_unsupported()),
            (
                Concession::NoOptionalTemperature,
                request.temperature_is_optional && refused("temperature", &[]),
            ),
            (Concession::NoSeed, refused("seed", &[])),
            (Concession::NoSchema, refused("response_format", &schema_words)),
        ];
        let mut fitting =
            candidates.into_iter().filter_map(|(change, fits)| fits.then_some(change));
        fitting.find(|concession| !self.concessions.contains(concession))
    }

    pub fn concede(&mut self, concession: Concession) {
        if !self.concessions.contains(&concession) {
            self.concessions.push(concession);
        }
    }

    fn cap_name(&self) -> &'static str {
        let switched = self.concessions.contains(&Concession::OtherCapName);
        CAP_NAMES[usize::from(self.is_openai() != switched)]
    }
}

/// The setting that a complaint is about, by its name in a suite.
pub(super) fn refused_setting(complaint: &Complaint, body: &Value) -> Option<&'static str> {
    let mut fields = ["temperature", "top_p", "reasoning_effort"].into_iter().chain(CAP_NAMES);
    let field = fields.find(|field| body.get(field).is_some() && complaint.blames(field))?;
    Some(if CAP_NAMES.contains(&field) { "max_tokens" } else { field })
}

fn message(message: &Message, offered: &[ToolDescription]) -> Value {
    let mut json = json!({ "role": message.role.as_str(), "content": message.content });
    if !message.tool_calls.is_empty() {
        json["tool_calls"] = message.tool_calls.iter().map(|it| tool_call(it, offered)).collect();
        if message.content.is_empty() {
            json["content"] = Value::Null;
        }
    }
    if let Some(id) = &message.tool_call_id {
        json["tool_call_id"] = json!(id);
    }
    json
}

/// Servers refuse a transcript that holds broken arguments or an impossible name, even one that
/// their own model wrote. The call's result tells the model what it had sent.
fn tool_call(call: &ToolCall, offered: &[ToolDescription]) -> Value {
    let arguments = match &call.arguments {
        Value::Object(_) => call.arguments.to_string(),
        Value::String(text) if text.parse::<Value>().is_ok_and(|it| it.is_object()) => text.clone(),
        _ => "{}".to_owned(),
    };
    let allowed = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let name = match call.name.as_str() {
        "" => "unnamed".to_owned(),
        name if offered.iter().any(|tool| tool.name == name) => name.to_owned(),
        name => name.chars().take(LONGEST_TOOL_NAME).map(allowed).collect(),
    };
    let function = json!({ "name": name, "arguments": arguments });
    json!({ "id": call.id, "type": "function", "function": function })
}

fn tool(tool: &ToolDescription) -> Value {
    let ToolDescription { name, description, parameters } = tool;
    let function = json!({ "name": name, "description": description, "parameters": parameters });
    json!({ "type": "function", "function": function })
}

fn response_format(schema: &Value) -> Value {
    let format = json!({ "name": "reply", "schema": schema, "strict": is_strict(schema) });
    json!({ "type": "json_schema", "json_schema": format })
}

/// Strict mode refuses a schema unless each object requires all its properties and allows no more.
fn is_strict(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().all(is_strict),
        Value::Object(fields) => {
            let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
            let closed = schema["properties"].as_object().is_none_or(|properties| {
                schema["additionalProperties"] == false
                    && properties.keys().all(|name| required.iter().any(|known| known == name))
            });
            closed && fields.values().all(is_strict)
        }
        _ => true,
    }
}
