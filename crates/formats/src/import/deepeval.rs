//! DeepEval's goldens and test cases, of one turn or of many, with the metrics of a test run.

use rehearsal_core::Outcome;
use serde_json::Value;

use super::chat;
use super::details::{self, number};
use crate::fields::{field, is_same_name, list, word};
use crate::{OutsideVerdict, Recording};

const METRICS: &[&str] = &["metrics_data", "metrics_metadata"];

pub(super) fn read(case: &Value) -> Result<Recording, String> {
    let is_golden = field(case, &["scenario", "input"]).is_some()
        && field(case, &["actual_output"]).is_none()
        && chat::listed(case).is_none();
    if is_golden {
        // It is still to be run.
        return Ok(Recording::default());
    }
    let mut recording = chat::read(case)?;
    recording.metadata.retain(|key, _| !METRICS.iter().any(|name| is_same_name(key, name)));
    recording.id = recording.id.or_else(|| word(case, &["name"]));
    recording.verdicts = list(case, METRICS).iter().map(verdict).collect();
    Ok(recording)
}

fn verdict(metric: &Value) -> OutsideVerdict {
    let error = word(metric, &["error"]);
    let success = number(metric, &["success"]).map(|success| Outcome::from_pass(success > 0.0));
    let name = word(metric, &["name", "metric"]).unwrap_or_else(|| "metric".to_owned());
    OutsideVerdict {
        outcome: if error.is_some() { Some(Outcome::Error) } else { success },
        score: number(metric, &["score"]),
        reason: error.or_else(|| word(metric, &["reason"])).unwrap_or_default(),
        ..details::verdict("deepeval", name)
    }
}
