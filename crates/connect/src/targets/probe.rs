//! Sends a target one message and shows all that came back, for setting the target up.

use std::path::Path;

use rehearsal_core::{Case, Message, ModelError, TargetSpec};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::Chatbot;
use super::reading::Reading;
use crate::programs::Secrets;
use crate::{Environment, Network};

const MAX_FIELDS: usize = 200;

/// It holds no secret.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Probe {
    pub status: Option<u16>,
    pub raw: String,
    pub fields: Vec<ProbeField>,
    pub reply: Option<String>,
    pub error: Option<String>,
    pub latency_ms: u64,
}

/// A text in a response. Those at the same place in each piece of a stream are joined.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ProbeField {
    /// A JSONPath.
    pub path: String,
    pub value: String,
}

/// Opens a conversation and sends `message`, once: a failure is not retried.
pub async fn try_target(
    spec: &TargetSpec,
    case: &Case,
    message: &str,
    folder: &Path,
    env: &Environment,
    network: &Network,
) -> Probe {
    let chatbot = match Chatbot::new(spec, folder, env, network) {
        Ok(chatbot) => Chatbot { retries: false, ..chatbot },
        Err(error) => return Probe { error: Some(error.message), ..Probe::default() },
    };
    let mut reading = Reading::new(&chatbot.paths, &chatbot.secrets, &|_| {});
    let (reply, error) = match ask(&chatbot, case, message, &mut reading).await {
        Ok(said) => (said.into_iter().rfind(Message::is_reply).map(|said| said.content), None),
        Err(error) => (None, Some(reading.explain(error).message)),
    };
    let (status, latency_ms) = (reading.status, reading.latency_ms());
    Probe { status, raw: reading.raw(), fields: reading.fields(), reply, error, latency_ms }
}

async fn ask(
    chatbot: &Chatbot,
    case: &Case,
    message: &str,
    reading: &mut Reading<'_>,
) -> Result<Vec<Message>, ModelError> {
    let (mut channel, mut scope) = chatbot.connect(case, reading).await?;
    let transcript = [case.history.as_slice(), &[Message::user(message)]].concat();
    scope.follow(&transcript);
    channel.exchange(chatbot, &scope, reading).await?;
    reading.finish(transcript.len())
}

#[derive(Default)]
pub(super) struct Fields(Vec<ProbeField>);

impl Fields {
    pub fn add(&mut self, json: &Value) {
        self.visit(json, &mut "$".to_owned());
    }

    fn visit(&mut self, value: &Value, path: &mut String) {
        let length = path.len();
        let mut descend = |step: String, child: &Value| {
            path.push_str(&step);
            self.visit(child, path);
            path.truncate(length);
        };
        match value {
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(at, item)| descend(format!("[{at}]"), item));
            }
            Value::Object(fields) => fields.iter().for_each(|(name, it)| descend(step(name), it)),
            Value::String(text) if !text.is_empty() => {
                match self.0.iter().position(|field| field.path == *path) {
                    Some(at) => self.0[at].value.push_str(text),
                    None if self.0.len() < MAX_FIELDS => {
                        self.0.push(ProbeField { path: path.clone(), value: text.clone() });
                    }
                    None => {}
                }
            }
            _ => {}
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|field| field.value.as_str())
    }

    pub fn scrubbed(&self, secrets: &Secrets) -> Vec<ProbeField> {
        let scrub = |field: &ProbeField| ProbeField {
            path: secrets.scrub(&field.path),
            value: secrets.scrub_raw(&field.value),
        };
        self.0.iter().map(scrub).collect()
    }
}

fn step(name: &str) -> String {
    let is_word = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_word { format!(".{name}") } else { format!("[{}]", Value::from(name)) }
}
