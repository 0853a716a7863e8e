//! OpenTelemetry's spans, in the conventions of GenAI, OpenLLMetry, OpenInference and the AI SDK.

use rehearsal_core::as_text;
use serde_json::{Value, json};

use super::attributes::Attributes;
use super::{Kind, Span, Start, Traces};
use crate::OutsideVerdict;
use crate::fields::{decoded, field, list, word};
use crate::import::details;
use crate::messages::text_of;

const GROUPS: &[&str] =
    &["resource_spans", "batches", "scope_spans", "instrumentation_library_spans", "spans"];
const OPENINFERENCE_KIND: &str = "openinference.span.kind";
const INPUT: &[&str] = &[
    "gen_ai.input.messages",
    "gen_ai.prompt",
    "gen_ai.tool.call.arguments",
    "gen_ai.tool.args",
    "gcp.vertex.agent.tool_call_args",
    "ai.prompt.messages",
    "ai.prompt",
    "ai.toolCall.args",
    "input.value",
    "traceloop.entity.input",
];
const OUTPUT: &[&str] = &[
    "gen_ai.output.messages",
    "gen_ai.completion",
    "gen_ai.tool.call.result",
    "gen_ai.output",
    "gcp.vertex.agent.tool_response",
    "ai.toolCall.result",
    "output.value",
    "traceloop.entity.output",
];
const METADATA: [(&str, &[&str]); 3] = [
    ("model", &["gen_ai.response.model", "gen_ai.request.model", "llm.model_name"]),
    ("session_id", &["gen_ai.conversation.id", "session.id"]),
    ("user_id", &["user.id", "enduser.id"]),
];

/// Adds a span, or all those of a request. Says whether any follows OpenInference.
pub(in crate::import) fn add(
    traces: &mut Traces,
    line: usize,
    entry: &Value,
) -> Result<bool, String> {
    if let Some(group) = field(entry, GROUPS).and_then(Value::as_array) {
        return group.iter().try_fold(false, |found, it| Ok(add(traces, line, it)? || found));
    } else if field(entry, &["resource", "scope"]).is_some() && field(entry, &["name"]).is_none() {
        // OTLP leaves out a list that is empty.
        return Ok(false);
    }
    let context = field(entry, &["context"]).unwrap_or(entry);
    let trace_id = field(context, &["trace_id", "context.trace_id"]);
    let trace_id = trace_id.ok_or("a span has no \"traceId\"")?;
    let trace = traces.named(&as_text(trace_id), line);
    if trace_id.is_f64() {
        // A number of 128 bits is rounded. It still tells traces apart, but names none.
        trace.recording.id = None;
    }
    let mut attributes = Attributes::of(entry);
    let mut said = Vec::new();
    for event in list(entry, &["events"]) {
        let (name, own) = (word(event, &["name"]).unwrap_or_default(), Attributes::of(event));
        if name == "gen_ai.evaluation.result" {
            trace.recording.verdicts.push(verdict(&own));
        } else if name == "gen_ai.choice"
            || name.starts_with("gen_ai.") && name.ends_with(".message")
        {
            said.push(message_event(name, own));
        } else if name.starts_with("gen_ai.") {
            attributes.absorb(own);
        }
    }
    // Logfire keeps the events in an attribute.
    if let Some(Value::Array(events)) = attributes.get(&["events"]).map(decoded) {
        said.extend(events);
    }
    for (key, names) in METADATA {
        let value = attributes.get(names).unwrap_or(&Value::Null);
        details::keep(&mut trace.recording.metadata, key, value);
    }
    let (replies, history) = said.into_iter().partition(|it| it["event.name"] == "gen_ai.choice");
    let (input, output) = (input(&attributes, history), output(&attributes, replies));
    let name = word(entry, &["name", "operation_name"]).unwrap_or_default();
    let tool = attributes.word(&["gen_ai.tool.name", "tool.name", "ai.toolCall.name"]);
    let parent = field(entry, &["parent"]).or(list(entry, &["references"]).first());
    let status = field(entry, &["status"]).and_then(|it| word(it, &["code", "status_code"]));
    trace.add(Span {
        id: word(context, &["span_id", "context.span_id"]).unwrap_or_default(),
        parent: word(entry, &["parent_span_id", "parent_id"])
            .or_else(|| word(parent?, &["span_id"])),
        kind: kind(entry, &attributes),
        name: tool.unwrap_or(name),
        start: Start::of(entry, &["start_time_unix_nano", "start_time"]),
        input,
        output,
        call_id: attributes.word(&["gen_ai.tool.call.id", "tool_call.id", "ai.toolCall.id"]),
        has_failed: status.is_some_and(|it| it == "2" || it.to_lowercase().ends_with("error")),
    });
    Ok(attributes.get(&[OPENINFERENCE_KIND, "llm.input_messages.0.message.role"]).is_some())
}

fn kind(span: &Value, attributes: &Attributes) -> Kind {
    let names =
        [OPENINFERENCE_KIND, "gen_ai.operation.name", "traceloop.span.kind", "ai.operationId"];
    let named = attributes.word(&names).or_else(|| word(span, &["span_kind"]));
    let model =
        ["gen_ai.request.model", "llm.request.type", "gen_ai.system", "gen_ai.prompt.0.role"];
    match named.unwrap_or_default().to_lowercase().as_str() {
        "tool" | "execute_tool" | "ai.toolcall" => Kind::Tool,
        "llm" | "chat" | "text_completion" | "generate_content" | "call_llm" => Kind::Model,
        "agent" | "invoke_agent" | "create_agent" | "chain" | "workflow" | "embedding"
        | "embeddings" => Kind::Other,
        _ if attributes.word(&["llm.request.type"]).as_deref() == Some("embedding") => Kind::Other,
        _ if attributes.get(&["gen_ai.tool.name"]).is_some() => Kind::Tool,
        _ if attributes.get(&model).is_some() => Kind::Model,
        _ => Kind::Other,
    }
}

fn input(attributes: &Attributes, events: Vec<Value>) -> Value {
    let listed =
        attributes.indexed("llm.input_messages").or_else(|| attributes.indexed("gen_ai.prompt"));
    let input = listed.map(|it| with_role(it, "user")).or_else(|| attributes.get(INPUT).cloned());
    let input = input.or((!events.is_empty()).then(|| events.into())).unwrap_or_default();
    match attributes.get(&["gen_ai.system_instructions"]) {
        Some(system) if !input.is_null() => {
            json!({ "system": text_of(&decoded(system)), "input": decoded(&input) })
        }
        _ => input,
    }
}

fn output(attributes: &Attributes, mut events: Vec<Value>) -> Value {
    let listed = attributes
        .indexed("llm.output_messages")
        .or_else(|| attributes.indexed("gen_ai.completion"));
    let sdk = || {
        let (text, calls) =
            (attributes.get(&["ai.response.text"]), attributes.get(&["ai.response.toolCalls"]));
        text.or(calls)?;
        Some(json!({ "role": "assistant", "content": text, "tool_calls": calls.map(decoded) }))
    };
    let output =
        listed.map(|it| with_role(it, "assistant")).or_else(|| attributes.get(OUTPUT).cloned());
    output.or_else(sdk).or_else(|| events.pop()).unwrap_or_default()
}

/// OpenLLMetry leaves out the role of a plain prompt or completion.
fn with_role(mut messages: Value, role: &str) -> Value {
    for message in messages.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        if !message.contains_key("message") {
            message.entry("role").or_insert(role.into());
        }
    }
    messages
}

/// An event's attributes as a message. Its content is often JSON in a text.
fn message_event(name: String, attributes: Attributes) -> Value {
    let wrapped = attributes.get(&["gen_ai.event.content"]).map(decoded).filter(Value::is_object);
    let mut event = wrapped.unwrap_or_else(|| attributes.into_object());
    for key in ["content", "message", "tool_calls"] {
        if let Some(value) = event.get_mut(key) {
            let inner = decoded(value);
            if inner.is_array() || key == "message" {
                *value = inner;
            }
        }
    }
    if name == "gen_ai.tool.message" {
        event["tool_call_id"] = word(&event, &["tool_call_id", "id"]).into();
    }
    event["event.name"] = name.into();
    event
}

fn verdict(event: &Attributes) -> OutsideVerdict {
    let of = |name: &str| event.word(&[&format!("gen_ai.evaluation.{name}")]);
    let score = of("score.value").and_then(|it| it.parse::<f64>().ok());
    OutsideVerdict {
        outcome: of("score.label").as_deref().and_then(details::outcome_of_label),
        score: score.filter(|score| score.is_finite()),
        reason: of("explanation").or_else(|| of("score.label")).unwrap_or_default(),
        ..details::verdict("opentelemetry", of("name").unwrap_or_else(|| "evaluation".to_owned()))
    }
}
