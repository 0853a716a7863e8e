//! A sample of an Inspect log, in one of its epochs.

use rehearsal_core::{Outcome, as_text};
use serde_json::Value;

use super::details;
use crate::fields::{at, field, word};
use crate::{MAX_FILE_BYTES, OutsideVerdict, Recording, messages};

const SOURCE: &str = "inspect";

pub(super) fn read(sample: &Value, log: &Value) -> Result<Recording, String> {
    let listed = field(sample, &["messages"]).ok_or("the sample has no \"messages\"")?;
    let mut messages = messages::read(listed)?;
    // An attachment or an explanation is written once, and may be used any number of times.
    let mut room = MAX_FILE_BYTES;
    let mut spend = |bytes: usize| {
        let too_much = || format!("the sample unfolds to over {} MiB", MAX_FILE_BYTES >> 20);
        room.checked_sub(bytes).map(|left| room = left).ok_or_else(too_much)
    };
    let attachments = at(sample, &["attachments"]);
    for message in &mut messages {
        let hash = message.content.strip_prefix("attachment://");
        if let Some(text) = hash.and_then(|hash| attachments[hash].as_str()) {
            spend(text.len())?;
            text.clone_into(&mut message.content);
        }
    }
    let mut metadata = details::only(sample, &["target", "choices", "total_time", "limit"]);
    for key in ["task", "model"] {
        details::keep(&mut metadata, key, at(log, &["eval", key]));
    }
    let mut verdicts = Vec::new();
    for (name, score) in field(sample, &["scores"]).and_then(Value::as_object).into_iter().flatten()
    {
        let reason = word(score, &["explanation", "answer"]).unwrap_or_default();
        match at(score, &["value"]) {
            Value::Object(values) => {
                spend((name.len() + reason.len()).saturating_mul(values.len()))?;
                let each = |(key, value)| verdict(format!("{name}: {key}"), value, &reason);
                verdicts.extend(values.iter().map(each));
            }
            value => verdicts.push(verdict(name.clone(), value, &reason)),
        }
    }
    if let Some(error) = field(sample, &["error"]) {
        let reason = word(error, &["message"]).unwrap_or_else(|| as_text(error));
        details::settle(&mut verdicts, details::failure(SOURCE, reason));
    }
    let (case, trial) = (word(sample, &["id"]), details::trial(sample, "epoch", 1));
    let id = case.as_ref().map(|case| format!("{case}_epoch_{}", trial.unwrap_or(1)));
    Ok(Recording { id, messages, case, trial, metadata, verdicts, ..Recording::default() })
}

fn verdict(check: String, value: &Value, reason: &str) -> OutsideVerdict {
    let (outcome, points) = match as_text(value).to_lowercase().as_str() {
        "c" | "true" | "yes" => (Some(Outcome::Pass), Some(1.0)),
        "p" => (Some(Outcome::Fail), Some(0.5)),
        "i" | "n" | "false" | "no" => (Some(Outcome::Fail), Some(0.0)),
        // The scorer could not read its grader's answer.
        "" => (Some(Outcome::Error), None),
        other => {
            (details::outcome_of_label(other), other.parse().ok().filter(|it: &f64| it.is_finite()))
        }
    };
    let reason = reason.to_owned();
    OutsideVerdict { outcome, score: points, reason, ..details::verdict(SOURCE, check) }
}
