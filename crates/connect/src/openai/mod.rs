//! OpenAI's Chat Completions format, as spoken by OpenAI and by compatible servers.

mod complaint;
mod completion;
mod dialect;

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use rehearsal_core::{Model, ModelError, ModelErrorKind, ModelSpec, Reply, Request, TextSink};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use reqwest::{Method, Response};
use serde_json::Value;
use tokio::time::timeout;

use self::complaint::Complaint;
use self::dialect::Dialect;
use crate::destination::{Defaults, Endpoint};
use crate::network::read_more;
use crate::reply_text::{Habits, ReplyText};
use crate::retry::{Failure, Retries};
use crate::{Network, sse};

pub(crate) const DEFAULTS: Defaults = Defaults {
    url: "https://api.openai.com/v1",
    url_variable: "OPENAI_BASE_URL",
    key_variable: "OPENAI_API_KEY",
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
/// A person is waiting for the list of models.
const LIST_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Chat {
    spec: ModelSpec,
    endpoint: Endpoint,
    network: Network,
    timeout: Duration,
    dialect: Mutex<Dialect>,
    habits: Habits,
}

/// Why an exchange with the server gave no reply.
enum Trouble {
    /// The server said why, and a different request may satisfy it.
    Complaint(Box<Complaint>),
    Failure(Failure),
}

impl From<Failure> for Trouble {
    fn from(failure: Failure) -> Self {
        Self::Failure(failure)
    }
}

impl From<Complaint> for Trouble {
    fn from(complaint: Complaint) -> Self {
        Self::Complaint(Box::new(complaint))
    }
}

#[async_trait]
impl Model for Chat {
    fn fingerprint(&self) -> String {
        let effort = self.spec.reasoning_effort.as_ref();
        let effort = effort.map(|effort| format!(" reasoning_effort={effort}")).unwrap_or_default();
        format!("{}@{}{effort}", self.spec, self.endpoint.base)
    }

    async fn generate(&self, request: Request, on_text: TextSink<'_>) -> Result<Reply, ModelError> {
        let mut text = ReplyText::new(on_text, self.endpoint.key.as_ref(), &self.habits);
        let mut retries = Retries::new(&self.network, self.endpoint.host());
        loop {
            let dialect = self.dialect.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let body = dialect.body(&self.spec, &request);
            let failure = match timeout(self.timeout, self.attempt(&body, &mut text)).await {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(Trouble::Complaint(complaint))) => {
                    // Judged by what this call sent, since a parallel one may have adapted already.
                    if let Some(concession) = dialect.concession(&complaint, &body, &request) {
                        let mut shared =
                            self.dialect.lock().unwrap_or_else(PoisonError::into_inner);
                        shared.concede(concession);
                        continue;
                    }
                    let refused = dialect::refused_setting(&complaint, &body);
                    complaint.into_failure(&self.endpoint, refused)
                }
                Ok(Err(Trouble::Failure(failure))) => failure,
                Err(_) => Failure::timed_out(&self.endpoint.host(), self.timeout),
            };
            let failure = failure.or_raw(&text.partial());
            retries.wait(failure).await.map_err(|error| self.endpoint.scrub(error))?;
        }
    }
}

impl Chat {
    pub fn new(spec: &ModelSpec, endpoint: Endpoint, network: Network) -> Result<Self, ModelError> {
        let timeout = spec.timeout.map_or(Ok(DEFAULT_TIMEOUT), Duration::try_from_secs_f64);
        let Some(timeout) = timeout.ok().filter(|timeout| !timeout.is_zero()) else {
            let message = format!("the timeout of {spec} must be a number of seconds above zero");
            return Err(ModelError::new(ModelErrorKind::Rejected, message));
        };
        let dialect = Dialect::of(endpoint.base.host_str().unwrap_or_default());
        let habits =
            if dialect.is_openai() { Habits::answering_at_once() } else { Habits::default() };
        Ok(Self { spec: spec.clone(), endpoint, network, timeout, dialect: dialect.into(), habits })
    }

    async fn attempt(&self, body: &Value, text: &mut ReplyText<'_>) -> Result<Reply, Trouble> {
        text.start_attempt();
        let started = Instant::now();
        let response = send(&self.endpoint, &self.network, "chat/completions", Some(body)).await?;
        completion::read(response, text, started).await
    }
}

pub(crate) async fn model_names(
    endpoint: &Endpoint,
    network: &Network,
) -> Result<Vec<String>, ModelError> {
    let mut retries = Retries::new(network, endpoint.host());
    loop {
        let failure = match timeout(LIST_TIMEOUT, list(endpoint, network)).await {
            Ok(Ok(names)) => return Ok(names),
            Ok(Err(Trouble::Complaint(complaint))) => complaint.into_failure(endpoint, None),
            Ok(Err(Trouble::Failure(failure))) => failure,
            Err(_) => Failure::timed_out(&endpoint.host(), LIST_TIMEOUT),
        };
        retries.wait(failure).await.map_err(|error| endpoint.scrub(error))?;
    }
}

async fn list(endpoint: &Endpoint, network: &Network) -> Result<Vec<String>, Trouble> {
    let mut response = send(endpoint, network, "models", None).await?;
    let mut body = Vec::new();
    while read_more(&mut response, &mut body).await? {}
    let json: Value = serde_json::from_slice(sse::without_bom(&body)).unwrap_or_default();
    if Complaint::is_in(&json) {
        return Err(Complaint::within_success(json.to_string()).into());
    }
    // Ollama's list is null when it has no models, and a few servers send a bare array.
    let entries = match json.get("data").unwrap_or(&json) {
        Value::Array(entries) => entries.as_slice(),
        Value::Null if json.is_object() => &[],
        _ => {
            let raw = String::from_utf8_lossy(&body);
            return Err(unreadable(&endpoint.host(), "a list of models", &raw).into());
        }
    };
    let scrub = |id: &str| endpoint.key.as_ref().map_or(id.to_owned(), |key| key.scrub_reply(id));
    Ok(entries.iter().filter_map(|entry| entry["id"].as_str()).map(scrub).collect())
}

/// Posts `body`, or gets `path` if there is none. Only a successful response is returned.
async fn send(
    endpoint: &Endpoint,
    network: &Network,
    path: &str,
    body: Option<&Value>,
) -> Result<Response, Trouble> {
    let method = if body.is_some() { Method::POST } else { Method::GET };
    let mut request = reqwest::Request::new(method, endpoint.url(path));
    if let Some(key) = &endpoint.key {
        let mut bearer = HeaderValue::try_from(format!("Bearer {}", key.expose()))
            .expect("a secret is printable ASCII");
        bearer.set_sensitive(true);
        request.headers_mut().insert(AUTHORIZATION, bearer);
    }
    if let Some(body) = body {
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        *request.body_mut() = Some(body.to_string().into());
    }
    let response = network.send(request).await?;
    if response.status().is_success() {
        Ok(response)
    } else {
        Err(Complaint::read(response).await.into())
    }
}

fn unreadable(host: &str, expected: &str, raw: &str) -> Failure {
    let message = format!(
        "{host} answered with something other than {expected}; check that base_url is an \
         OpenAI-compatible API, which usually ends in /v1"
    );
    ModelError::new(ModelErrorKind::Malformed, message).with_raw(raw).into()
}
