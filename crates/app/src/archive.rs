//! What a report carries beside its results, so that the run can be imported whole elsewhere.

use rehearsal_core::{ConversationId, Round, RunId, Trial};
use rehearsal_formats::redaction::{Part, Redactable};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::{App, Error, ErrorCode, Result};

/// It stays JSON, in which the plan of a large run takes a tenth of the room.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Archive(Box<RawValue>);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Contents {
    pub plans: Vec<Box<RawValue>>,
    pub rounds: Vec<Round>,
    /// What reviewers label the run by.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub criteria: Vec<String>,
    pub unplayed: Vec<Trial>,
    /// The conversations that the last round has yet to judge.
    pub awaited: Vec<ConversationId>,
}

impl App {
    pub(crate) fn archive(&self, run: &RunId) -> Result<Archive> {
        let store = self.store();
        let contents = Contents {
            plans: store.plans_as_json(run)?,
            rounds: store.rounds(run)?,
            criteria: store.criteria(run)?,
            unplayed: store.pending_trials(run)?,
            awaited: store.awaited_trials(run)?.into_iter().map(|trial| trial.id).collect(),
        };
        as_json(&contents).map(Archive)
    }
}

impl Archive {
    pub(crate) fn open(&self) -> serde_json::Result<Contents> {
        serde_json::from_str(self.0.get())
    }
}

pub(crate) fn as_json(record: &impl Serialize) -> Result<Box<RawValue>> {
    to_raw_value(record).map_err(|problem| Error::new(ErrorCode::Storage, problem.to_string()))
}

impl Redactable for Archive {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        // What cannot be looked into is dropped.
        let mut record = Record(serde_json::from_str(self.0.get()).unwrap_or_default());
        record.parts(visit);
        self.0 = to_raw_value(&record.0).unwrap_or_default();
    }
}

/// Any record as JSON. Its texts are redacted, but not the keys and words that give it its shape.
#[derive(Default, Deserialize)]
pub(crate) struct Record(pub Value);

impl Redactable for Record {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        texts(&mut self.0, visit);
    }
}

fn texts(value: &mut Value, visit: &mut dyn FnMut(Part<'_>)) {
    const SHAPING: &[&str] = &[
        "api",
        "awaited",
        "caching",
        "checked",
        "conclusion",
        "digest",
        "ended_at",
        "explain",
        "formula",
        "id",
        "interval_method",
        "kind",
        "method",
        "metric",
        "mode",
        "provider",
        "revision",
        "run",
        "started_at",
        "status",
        "stream",
    ];
    /// The user chose the keys within these, which so say nothing of the shape.
    const FREE: &[&str] =
        &["arguments", "body", "result", "set", "state", "variables", "when", "when_state"];
    const WORDS: [&str; 7] = ["system", "user", "assistant", "tool", "pass", "fail", "error"];
    match value {
        Value::String(text) if !WORDS.contains(&text.as_str()) => visit(Part::Text(text)),
        Value::Array(items) => items.iter_mut().for_each(|item| texts(item, visit)),
        Value::Object(fields) => {
            for (key, field) in fields {
                match key.as_str() {
                    key if FREE.contains(&key) => visit(Part::Json(field)),
                    key if SHAPING.contains(&key) => {}
                    _ => texts(field, visit),
                }
            }
        }
        _ => {}
    }
}
