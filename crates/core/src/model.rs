use std::ops::Range;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Message, ToolCall, ToolDescription, Usage};

/// Receives a reply piece by piece while it is written. A piece never splits a character.
pub type TextSink<'a> = &'a (dyn Fn(&str) + Send + Sync);

/// A language model, local or hosted.
///
/// Dropping a call's future cancels the call.
#[async_trait]
pub trait Model: Send + Sync {
    /// Tells this model from any other that could answer differently: its weights or its endpoint.
    fn fingerprint(&self) -> String;

    /// Whether the model runs in our own engine, which offers [`Request::opening`],
    /// [`Model::read_answers`] and [`Model::read_states`].
    fn is_local(&self) -> bool {
        false
    }

    async fn generate(&self, request: Request, on_text: TextSink<'_>) -> Result<Reply, ModelError>;

    /// Says that a reply proved usable. A cache keeps only such replies, so it never replays an error.
    fn accept(&self, _request: &Request, _reply: &Reply) {}

    /// Reads how likely each of a few answers is, from one forward pass.
    async fn read_answers(&self, _question: Question) -> Result<Reading, ModelError> {
        let message = "only a local model can report the probabilities of given answers";
        Err(ModelError::new(ModelErrorKind::Rejected, message))
    }

    /// Reads hidden states, from one forward pass.
    async fn read_states(&self, _inspection: Inspection) -> Result<States, ModelError> {
        let message = "only a local model can show its hidden states";
        Err(ModelError::new(ModelErrorKind::Rejected, message))
    }
}

/// Asks a model for the next assistant message. A hosted model is sent only what is set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub messages: Vec<Message>,
    /// What the model may call.
    #[serde(default)]
    pub tools: Vec<ToolDescription>,
    pub temperature: Option<f64>,
    /// The temperature is our preference and not the user's, so a provider may refuse it.
    pub temperature_is_optional: bool,
    pub top_p: Option<f64>,
    pub max_tokens: Option<u32>,
    pub seed: Option<u64>,
    /// A JSON schema for the reply, which a local model is held to. Callers still validate what comes back.
    pub schema: Option<Value>,
    /// Local models only: the reply's first words, which the model continues and does not repeat.
    pub opening: String,
    /// Local models only: the reply ends before the first of these.
    pub stop: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The answer, without any reasoning that came before it.
    pub content: String,
    pub tool_calls: Vec<ToolCall>,
    pub finish: Finish,
    pub usage: Option<Usage>,
    /// The time the call took, without waits in our own queue or between retries.
    pub latency_ms: u64,
    /// How much of that passed before the answer began, if it was streamed.
    #[serde(default)]
    pub first_token_ms: Option<u64>,
    /// For a local model, its share of the time of the batches that it was written in.
    #[serde(default)]
    pub share_ms: Option<u64>,
    /// See [`Message::as_received`].
    #[serde(default)]
    pub as_received: Option<Value>,
    /// It was replayed from the cache, and no call was made.
    #[serde(default)]
    pub cached: bool,
}

/// Why a model stopped writing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    #[default]
    Complete,
    /// It ran into the token limit.
    Length,
    /// The provider's content filter cut it short.
    Filtered,
}

/// A prompt whose reply should begin, after `opening`, with one of `answers`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub messages: Vec<Message>,
    pub opening: String,
    /// Each answer is a word. Its usual spellings (capitals, a leading space) count towards it.
    pub answers: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// One per answer, out of the whole vocabulary: a low sum means that the model would rather
    /// have said something else.
    pub probabilities: Vec<f64>,
    pub usage: Usage,
    #[serde(default)]
    pub cached: bool,
    /// Its share of the time of the batches that it was read in.
    #[serde(default)]
    pub latency_ms: u64,
}

impl Reading {
    /// When the answers together are very unlikely, their ratio is noise.
    pub fn is_believable(&self) -> bool {
        self.probabilities.iter().sum::<f64>() >= 0.001
    }
}

/// Asks what a prompt stirs up inside a model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    /// With no answers, the pass stops at the greatest depth.
    pub question: Question,
    /// Percentages of the model's layers, rounded up to a whole layer.
    pub depths: Vec<u8>,
    /// The bytes of the last message whose states are averaged.
    pub span: Option<Range<usize>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct States {
    /// One for each depth.
    pub layers: Vec<LayerStates>,
    pub reading: Reading,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LayerStates {
    /// At the prompt's last token.
    #[serde(with = "crate::packed")]
    pub last: Vec<f32>,
    /// Over the span. With none, it is empty.
    #[serde(with = "crate::packed")]
    pub mean: Vec<f32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    pub kind: ModelErrorKind,
    /// Names the thing, the problem and the next step. It never holds a secret.
    pub message: String,
    /// What was received, when something was.
    pub raw: Option<String>,
}

impl ModelError {
    pub fn new(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), raw: None }
    }

    #[must_use]
    pub fn with_raw(self, raw: impl Into<String>) -> Self {
        Self { raw: Some(raw.into()), ..self }
    }

    /// Says whose failure it is. A cap is nobody's.
    #[must_use]
    pub fn blaming(self, who: &str) -> Self {
        match self.kind {
            ModelErrorKind::Capped => self,
            _ => Self { message: format!("The {who} failed: {}", self.message), ..self },
        }
    }

    /// Whether every further call would fail too, so that the run should pause.
    pub fn halts_run(&self) -> bool {
        matches!(self.kind, ModelErrorKind::Unavailable | ModelErrorKind::Capped)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelErrorKind {
    /// No whole answer arrived, retries included.
    Transport,
    /// This request was refused: a setting, a name, or a prompt longer than the window.
    Rejected,
    /// An answer arrived but could not be used.
    Malformed,
    /// Nothing will work until a person acts: a bad key, a spent quota, a dead worker.
    Unavailable,
    /// The call was not made, because the run has spent what it may.
    Capped,
}
