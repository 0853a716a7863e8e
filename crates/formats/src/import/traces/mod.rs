//! Formats that record an application's calls as spans. Each trace gives one conversation.

mod attributes;
mod dialogue;
pub(super) mod langfuse;
pub(super) mod langsmith;
pub(super) mod otel;
mod thread;

use std::collections::HashMap;

use rehearsal_core::as_text;
use serde_json::Value;

use crate::Recording;
use crate::fields::field;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Kind {
    Model,
    Tool,
    #[default]
    Other,
}

#[derive(Debug, Default)]
struct Span {
    id: String,
    parent: Option<String>,
    kind: Kind,
    name: String,
    start: Start,
    input: Value,
    output: Value,
    /// For a tool, the model's call that it answers.
    call_id: Option<String>,
    has_failed: bool,
}

/// Orders the spans of one file, whose times are all numbers or all ISO 8601.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Start(u128, String);

impl Start {
    fn of(span: &Value, names: &[&str]) -> Self {
        let time = field(span, names).map(as_text).unwrap_or_default();
        match time.parse::<f64>() {
            Ok(number) => Self((number * 1e6) as u128, time),
            // A whole second is written without a fraction, and must still come first.
            Err(_) => Self(0, time.trim_end_matches('Z').replace(' ', "T")),
        }
    }
}

#[derive(Default)]
struct Trace {
    /// All but its messages.
    recording: Recording,
    spans: Vec<Span>,
    places: HashMap<String, usize>,
}

impl Trace {
    /// A span may come in two halves, one as it starts and one as it ends.
    fn add(&mut self, span: Span) {
        let Some(&place) = self.places.get(&span.id).filter(|_| !span.id.is_empty()) else {
            self.places.insert(span.id.clone(), self.spans.len());
            return self.spans.push(span);
        };
        let known = &mut self.spans[place];
        for (known, new) in [(&mut known.input, span.input), (&mut known.output, span.output)] {
            if !is_blank(&new) {
                *known = new;
            }
        }
        if span.start != Start::default() {
            known.start = span.start;
        }
        if span.kind != Kind::Other {
            (known.kind, known.name) = (span.kind, span.name);
        }
        known.parent = known.parent.take().or(span.parent);
        known.call_id = known.call_id.take().or(span.call_id);
        known.has_failed |= span.has_failed;
    }

    fn into_recording(mut self) -> Recording {
        self.spans.sort_by(|one, other| one.start.cmp(&other.start));
        dialogue::fill(&mut self.recording, &self.spans);
        self.recording
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(|members| members.is_empty())
}

/// The traces of a file so far, in the order in which they began there.
#[derive(Default)]
pub(super) struct Traces {
    traces: Vec<Trace>,
    places: HashMap<String, usize>,
}

impl Traces {
    fn named(&mut self, id: &str, line: usize) -> &mut Trace {
        let place = *self.places.entry(id.to_owned()).or_insert_with(|| {
            let recording = Recording { line, id: Some(id.to_owned()), ..Recording::default() };
            self.traces.push(Trace { recording, ..Trace::default() });
            self.traces.len() - 1
        });
        &mut self.traces[place]
    }

    pub fn into_recordings(self) -> impl Iterator<Item = Recording> {
        self.traces.into_iter().map(Trace::into_recording)
    }
}
