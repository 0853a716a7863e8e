//! What differs between providers.

use rehearsal_core::{Message, ModelError, ModelErrorKind, ModelSpec, Request};
use reqwest::Url;
use serde_json::{Value, json};

use super::complaint::Complaint;
use super::concession::{Concession, Concessions};
use super::draft::Draft;
use crate::retry::Failure;

pub(super) trait Wire: Send + Sync {
    /// The format's name, for the error when a server speaks another.
    fn name(&self) -> &'static str;

    fn url(&self, ask: &Ask) -> Url;

    fn headers(&self, key: Option<&str>) -> Vec<Header>;

    fn body(&self, ask: &Ask) -> Value;

    /// Takes in one event of a stream.
    fn take_event(&self, event: &Value, draft: &mut Draft) -> Result<(), Trouble>;

    /// Takes in an answer that was not streamed.
    fn take_whole(&self, answer: &Value, draft: &mut Draft) -> Result<(), Trouble> {
        self.take_event(answer, draft)
    }

    fn list_url(&self, page: Option<&str>) -> Url;

    /// Nothing, if `answer` is not a list of models.
    fn list_page(&self, answer: &Value) -> Option<Page>;

    /// Whether turns must alternate from the first request on, and not only after a refusal.
    fn demands_alternation(&self) -> bool {
        false
    }

    /// Whether the text is known never to open with untagged reasoning.
    fn answers_at_once(&self) -> bool {
        true
    }

    /// Whether a stream is lines of JSON, and not server-sent events.
    fn streams_lines(&self) -> bool {
        false
    }

    /// Whether `data: [DONE]` is the format's closing marker.
    fn closes_with_done(&self) -> bool {
        false
    }

    /// Refuses a reply that looks whole, but cannot be trusted.
    fn verify(&self, _ask: &Ask, _draft: &Draft) -> Result<(), ModelError> {
        Ok(())
    }

    /// The provider's own cure for a complaint, where it has a better one than the general.
    fn cure(&self, _complaint: &Complaint, _spec: &ModelSpec) -> Option<Cure> {
        None
    }

    /// What to say when nothing listens at `host`, where there is a likely cause.
    fn when_absent(&self, _host: &str) -> Option<String> {
        None
    }

    /// What to say of an empty list of models, where that is a fault.
    fn when_empty(&self, _host: &str) -> Option<String> {
        None
    }
}

pub(super) type Header = (&'static str, String);
pub(super) type Cure = (ModelErrorKind, String);

pub(super) struct Page {
    pub names: Vec<String>,
    pub next: Option<String>,
}

/// A request, less what its server has refused before.
pub(super) struct Ask<'a> {
    pub spec: &'a ModelSpec,
    pub request: &'a Request,
    /// The request's messages, made fit to send.
    pub messages: Vec<Message>,
    pub concessions: &'a Concessions,
}

impl Ask<'_> {
    pub fn concedes(&self, concession: Concession) -> bool {
        self.concessions.has(concession)
    }

    pub fn streams(&self) -> bool {
        !self.concedes(Concession::NoStream)
    }

    pub fn temperature(&self) -> Option<f64> {
        let dropped = self.request.temperature_is_optional
            && self.concedes(Concession::NoOptionalTemperature);
        self.request.temperature.filter(|_| !dropped)
    }

    /// The seed in 31 bits, which is all that some servers read.
    pub fn seed(&self) -> Option<u64> {
        let seed = self.request.seed.filter(|_| !self.concedes(Concession::NoSeed));
        seed.map(|seed| seed & i32::MAX as u64)
    }

    pub fn schema(&self) -> Option<&Value> {
        self.request.schema.as_ref().filter(|_| !self.concedes(Concession::NoSchema))
    }

    pub fn effort(&self) -> Option<&str> {
        self.spec.reasoning_effort.as_deref()
    }

    /// Each tool's name, description and parameters, the last under the provider's name for them.
    pub fn tools(&self, parameters: &str) -> impl Iterator<Item = Value> {
        self.request.tools.iter().map(move |tool| {
            json!({ "name": tool.name, "description": tool.description, parameters: tool.parameters })
        })
    }
}

/// Why an exchange with the server gave no reply.
pub(super) enum Trouble {
    /// The server said why, and a different request may satisfy it.
    Complaint(Box<Complaint>),
    /// This is what came, and it is not in the provider's format.
    Foreign(String),
    Failure(Failure),
}

impl From<Failure> for Trouble {
    fn from(failure: Failure) -> Self {
        Self::Failure(failure)
    }
}

impl From<ModelError> for Trouble {
    fn from(error: ModelError) -> Self {
        Self::Failure(error.into())
    }
}

impl From<Complaint> for Trouble {
    fn from(complaint: Complaint) -> Self {
        Self::Complaint(Box::new(complaint))
    }
}

/// An object of the fields that are set, or null if none is.
pub(super) fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let is_set = |value: &Value| !(value.is_null() || value.as_array().is_some_and(Vec::is_empty));
    let fields: Vec<_> = fields.into_iter().filter(|(_, value)| is_set(value)).collect();
    if fields.is_empty() { Value::Null } else { fields.into_iter().collect() }
}

pub(super) fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text that each of `entries` has in `field`.
pub(super) fn names_in(entries: &[Value], field: &str) -> Vec<String> {
    entries.iter().filter_map(|entry| entry[field].as_str()).map(str::to_owned).collect()
}

/// `base` with more segments in its path, each escaped.
pub(super) fn below<'a>(base: &Url, segments: impl IntoIterator<Item = &'a str>) -> Url {
    let mut url = base.clone();
    url.path_segments_mut().expect("a web address has a path").pop_if_empty().extend(segments);
    url
}

pub(super) fn with_query(mut url: Url, name: &str, value: Option<&str>) -> Url {
    if let Some(value) = value {
        url.query_pairs_mut().append_pair(name, value);
    }
    url
}

pub(super) fn bearer(key: Option<&str>) -> Vec<Header> {
    key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
}
