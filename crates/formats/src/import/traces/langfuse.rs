//! Langfuse's traces and observations, from its interface, its API or its batch export.

use serde_json::Value;

use super::{Kind, Span, Start, Trace, Traces};
use crate::fields::{at, decoded, field, list, word};
use crate::import::details;
use crate::{OutsideVerdict, Recording};

/// The id of the span that stands for the trace itself.
const ROOT: &str = "\0trace";

/// Whether this is a trace that comes with its observations.
pub(in crate::import) fn is_whole(entry: &Value) -> bool {
    list(entry, &["observations"]).first().is_some_and(Value::is_object)
}

pub(in crate::import) fn read(entry: &Value) -> Result<Recording, String> {
    let own = field(entry, &["trace"]).unwrap_or(entry);
    let mut trace = Trace::default();
    trace.recording.id = word(own, &["id"]);
    describe(&mut trace, own);
    list(entry, &["observations"]).iter().for_each(|it| observe(&mut trace, it));
    Ok(trace.into_recording())
}

/// Adds a trace or an observation that stands alone.
pub(in crate::import) fn add(
    traces: &mut Traces,
    line: usize,
    entry: &Value,
) -> Result<(), String> {
    let entry = field(entry, &["trace"]).filter(|it| it.is_object()).unwrap_or(entry);
    match (word(entry, &["trace_id"]), word(entry, &["id"])) {
        (Some(id), _) if field(entry, &["data_type"]).is_some() => {
            traces.named(&id, line).recording.verdicts.push(verdict(entry));
        }
        (Some(id), _) => observe(traces.named(&id, line), entry),
        (None, Some(id)) => describe(traces.named(&id, line), entry),
        (None, None) => return Err("it has neither an \"id\" nor a \"traceId\"".to_owned()),
    }
    Ok(())
}

fn describe(trace: &mut Trace, own: &Value) {
    let kept = ["name", "timestamp", "session_id", "user_id", "tags", "environment", "release"];
    let mut metadata = details::only(own, &kept);
    // These repeat the spans of OpenTelemetry that the trace was made from.
    metadata
        .retain(|key, _| !["attributes", "resourceAttributes", "scope"].contains(&key.as_str()));
    trace.recording.metadata.extend(metadata);
    let scores = list(own, &["scores"]).iter().filter(|score| score.is_object());
    trace.recording.verdicts.extend(scores.map(verdict));
    let (input, output) = (payload(own, "input"), payload(own, "output"));
    trace.add(Span { id: ROOT.to_owned(), input, output, ..Span::default() });
}

fn observe(trace: &mut Trace, observation: &Value) {
    let kind = match word(observation, &["type"]).unwrap_or_default().to_lowercase().as_str() {
        "generation" => Kind::Model,
        "tool" => Kind::Tool,
        _ => Kind::Other,
    };
    details::keep(&mut trace.recording.metadata, "model", at(observation, &["model"]));
    trace.add(Span {
        id: word(observation, &["id"]).unwrap_or_default(),
        parent: word(observation, &["parent_observation_id"]).or_else(|| Some(ROOT.to_owned())),
        kind,
        name: word(observation, &["name"]).unwrap_or_default(),
        start: Start::of(observation, &["start_time"]),
        input: payload(observation, "input"),
        output: payload(observation, "output"),
        call_id: None,
        has_failed: at(observation, &["level"]) == "ERROR",
    });
}

fn payload(object: &Value, name: &str) -> Value {
    field(object, &[name]).map(decoded).unwrap_or_default()
}

fn verdict(score: &Value) -> OutsideVerdict {
    let label = word(score, &["string_value"]);
    let name = word(score, &["name"]).unwrap_or_else(|| "score".to_owned());
    OutsideVerdict {
        outcome: label.as_deref().and_then(details::outcome_of_label),
        score: details::number(score, &["value"]),
        reason: word(score, &["comment"]).or(label).unwrap_or_default(),
        ..details::verdict("langfuse", name)
    }
}
