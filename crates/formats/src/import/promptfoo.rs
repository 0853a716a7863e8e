//! One of promptfoo's results: a test's variables in a prompt, and one provider's output.

use rehearsal_core::{Message, Outcome, Role, as_text, preview};
use serde_json::Value;

use super::details::{self, number};
use super::payload;
use crate::fields::{at, decoded, field, list, word};
use crate::{OutsideVerdict, Recording, messages};

const SOURCE: &str = "promptfoo";
/// The `failureReason` of a call that broke. With the other one, `error` holds a failed assertion.
const CALL_FAILED: f64 = 2.0;

pub(super) fn read(result: &Value) -> Result<Recording, String> {
    let part = |name| at(result, &[name]);
    let provider = word(part("provider"), &["label", "id"]).or_else(|| word(result, &["provider"]));
    let mut metadata = details::only(result, &["vars", "cost", "latency_ms", "score"]);
    metadata.retain(|key, _| !key.starts_with('_') && key != "messages");
    details::keep(&mut metadata, "provider", &provider.clone().into());
    details::keep(&mut metadata, "prompt", at(part("prompt"), &["label"]));
    // Results of other prompts and providers are not trials of the same case.
    let case = details::trial(result, "test_idx", 0).map(|test| {
        let name = word(part("test_case"), &["description"]).map(|it| format!(": {it}"));
        let prompt = details::trial(result, "prompt_idx", 0).unwrap_or(1);
        let provider = provider.map(|it| format!(", {it}")).unwrap_or_default();
        format!("test {test}{} (prompt {prompt}{provider})", name.unwrap_or_default())
    });
    Ok(Recording {
        id: word(result, &["id"]),
        messages: said(part("prompt"), part("response"))?,
        case,
        metadata,
        verdicts: verdicts(result),
        ..Recording::default()
    })
}

fn said(prompt: &Value, response: &Value) -> Result<Vec<Message>, String> {
    // A simulated user or an attacker leaves the whole conversation here.
    if let Some(messages) = payload::structured(&decoded(at(response, &["metadata", "messages"])))
        && messages.last().is_some_and(|last| last.role == Role::Assistant)
    {
        return Ok(messages);
    }
    let raw = field(prompt, &["raw"]).unwrap_or(prompt);
    if raw.is_null() {
        return Err("the result has no \"prompt\"".to_owned());
    }
    let mut messages =
        payload::structured(&decoded(raw)).unwrap_or_else(|| vec![Message::user(as_text(raw))]);
    let Some(output) = field(response, &["output"]) else { return Ok(messages) };
    let is_call = |it| field(it, &["function", "arguments"]).is_some();
    match output {
        Value::Array(calls) if calls.first().is_some_and(is_call) => {
            messages::push_calls(&mut messages, calls)?;
        }
        _ => messages.extend(
            payload::structured(output)
                .unwrap_or_else(|| vec![Message::assistant(as_text(output))]),
        ),
    }
    Ok(messages)
}

fn verdicts(result: &Value) -> Vec<OutsideVerdict> {
    let grading = field(result, &["grading_result"]);
    let error = word(result, &["error"]).or_else(|| word(at(result, &["response"]), &["error"]));
    if number(result, &["failure_reason"]) == Some(CALL_FAILED) || grading.is_none() {
        return error.map(|reason| details::failure(SOURCE, reason)).into_iter().collect();
    }
    let grading = grading.unwrap_or(&Value::Null);
    let mut verdicts: Vec<_> = list(grading, &["component_results"]).iter().map(verdict).collect();
    // promptfoo passes a test that checks nothing.
    if at(grading, &["reason"]) != "No assertions" {
        let whole = OutsideVerdict { check: "result".to_owned(), ..verdict(grading) };
        details::settle(&mut verdicts, whole);
    }
    verdicts
}

fn verdict(grading: &Value) -> OutsideVerdict {
    let assertion = at(grading, &["assertion"]);
    let kind = word(assertion, &["type"]).unwrap_or_else(|| "assertion".to_owned());
    let check = match field(assertion, &["value", "threshold"]) {
        Some(value) => format!("{kind}: {}", preview(&as_text(value))),
        None => kind,
    };
    let outcome = match at(grading, &["metadata", "graderError"]) == true {
        true => Some(Outcome::Error),
        false => number(grading, &["pass"]).map(|pass| Outcome::from_pass(pass > 0.0)),
    };
    OutsideVerdict {
        outcome,
        score: number(grading, &["score"]),
        reason: word(grading, &["reason"]).unwrap_or_default(),
        ..details::verdict(SOURCE, check)
    }
}
