//! LangSmith's runs: whole, nested in their parents, or in the halves that its SDK uploads.

use serde_json::Value;

use super::{Kind, Span, Start, Traces};
use crate::OutsideVerdict;
use crate::fields::{at, field, list, word};
use crate::import::details;

pub(in crate::import) fn add(
    traces: &mut Traces,
    line: usize,
    entry: &Value,
) -> Result<(), String> {
    if field(entry, &["post", "patch"]).is_none() {
        return add_run(traces, line, entry, None);
    }
    let mut halves = list(entry, &["post"]).iter().chain(list(entry, &["patch"]));
    halves.try_for_each(|run| add_run(traces, line, run, None))
}

/// A nested run is given the ids of its trace and its parent.
fn add_run(
    traces: &mut Traces,
    line: usize,
    run: &Value,
    within: Option<(&str, &str)>,
) -> Result<(), String> {
    let id = word(run, &["id", "run_id"]).ok_or("a run has no \"id\"")?;
    let parent = word(run, &["parent_run_id"]).or(within.map(|(_, parent)| parent.to_owned()));
    // The dotted order begins with the root's time, a Z and the root's id.
    let root =
        || Some(word(run, &["dotted_order"])?.split('.').next()?.split_once('Z')?.1.to_owned());
    let trace_id = within.map(|(trace, _)| trace.to_owned()).or_else(|| word(run, &["trace_id"]));
    let trace_id = trace_id.or_else(root).or(parent.clone()).unwrap_or_else(|| id.clone());
    let trace = traces.named(&trace_id, line);
    let extra = at(run, &["extra"]);
    details::keep(
        &mut trace.recording.metadata,
        "model",
        at(extra, &["metadata", "ls_model_name"]),
    );
    if parent.is_none() {
        let metadata = &mut trace.recording.metadata;
        metadata
            .extend(details::only(run, &["name", "start_time", "tags", "session_name", "error"]));
        let own = details::only(extra, &[]).into_iter();
        // The SDK copies in its own settings from the environment.
        let is_setting =
            |key: &str| ["ls_", "LANGSMITH_", "LANGCHAIN_"].iter().any(|it| key.starts_with(it));
        metadata.extend(own.filter(|(key, _)| !is_setting(key)));
        let feedback = field(run, &["feedback_stats"]).and_then(Value::as_object);
        trace.recording.verdicts.extend(feedback.into_iter().flatten().map(verdict));
    }
    let kind = match word(run, &["run_type"]).unwrap_or_default().to_lowercase().as_str() {
        "llm" | "chat_model" => Kind::Model,
        "tool" => Kind::Tool,
        _ => Kind::Other,
    };
    trace.add(Span {
        id: id.clone(),
        parent,
        kind,
        name: word(run, &["name"]).unwrap_or_default(),
        start: Start::of(run, &["start_time"]),
        input: field(run, &["inputs"]).cloned().unwrap_or_default(),
        output: field(run, &["outputs"]).cloned().unwrap_or_default(),
        call_id: word(extra, &["tool_call_id"]),
        has_failed: word(run, &["error"]).is_some(),
    });
    let mut children = list(run, &["child_runs"]).iter();
    children.try_for_each(|child| add_run(traces, line, child, Some((&trace_id, &id))))
}

fn verdict((key, stats): (&String, &Value)) -> OutsideVerdict {
    let comments = list(stats, &["comments"]).iter().filter_map(Value::as_str);
    OutsideVerdict {
        score: details::number(stats, &["avg"]),
        reason: comments.collect::<Vec<_>>().join("\n"),
        ..details::verdict("langsmith", key)
    }
}
