use std::sync::Arc;

use rehearsal_core::{
    Message, Model, ModelError, ModelErrorKind, ModelSpec, Question, Reading, Reply, Request,
    TaughtJudge,
};

/// A model in a role, with the settings that the user chose for it.
#[derive(Clone)]
pub struct Actor {
    pub model: Arc<dyn Model>,
    pub spec: ModelSpec,
    /// For a taught judge, what it learnt on top of `model`.
    pub taught: Option<Arc<Taught>>,
}

pub struct Taught {
    pub judge: TaughtJudge,
    /// Changes whenever it is taught something else.
    pub revision: String,
}

impl Actor {
    /// A request with the user's settings. Only a local model gets the seed, since a hosted one is
    /// sent nothing that the user did not set.
    pub(crate) fn request(&self, messages: Vec<Message>, seed: u64) -> Request {
        Request {
            messages,
            temperature: self.spec.temperature,
            top_p: self.spec.top_p,
            max_tokens: self.spec.max_tokens,
            seed: self.model.is_local().then_some(seed),
            ..Request::default()
        }
    }

    /// A request for the likeliest answer, unless the user set a temperature or the provider
    /// refuses one.
    pub(crate) fn steady_request(&self, messages: Vec<Message>) -> Request {
        Request {
            temperature: self.spec.temperature.or(Some(0.0)),
            temperature_is_optional: self.spec.temperature.is_none(),
            ..self.request(messages, 0)
        }
    }

    /// Generates a reply that nobody watches being written. The caller
    /// [accepts](Model::accept) it if it proves usable.
    pub(crate) async fn ask(&self, request: &Request) -> Result<Reply, ModelError> {
        self.model.generate(request.clone(), &|_| {}).await
    }

    /// The same, for a reply that is usable whatever it says.
    pub(crate) async fn ask_for_prose(&self, request: &Request) -> Result<Reply, ModelError> {
        let reply = self.ask(request).await?;
        if !reply.content.trim().is_empty() {
            self.model.accept(request, &reply);
        }
        Ok(reply)
    }

    /// How likely a local model is to answer Yes and not No.
    pub(crate) async fn probability_of_yes(
        &self,
        messages: Vec<Message>,
    ) -> Result<(f64, Reading), ModelError> {
        self.read_yes(yes_or_no(messages)).await
    }

    /// The same, for a question whose answers are Yes and No.
    pub(crate) async fn read_yes(&self, question: Question) -> Result<(f64, Reading), ModelError> {
        let reading = self.model.read_answers(question).await?;
        match reading.probabilities[..] {
            [yes, no] if reading.is_believable() => Ok((yes / (yes + no), reading)),
            _ => {
                let message = "it would answer neither Yes nor No; try a larger model";
                Err(ModelError::new(ModelErrorKind::Malformed, message))
            }
        }
    }
}

pub(crate) fn yes_or_no(messages: Vec<Message>) -> Question {
    Question { messages, opening: String::new(), answers: vec!["Yes".to_owned(), "No".to_owned()] }
}

/// A seed for one part of a larger job, unrelated to the seeds of the other parts.
pub(crate) fn derive_seed(seed: u64, part: &str) -> u64 {
    fastrand::Rng::with_seed(seed ^ stable_hash(part)).u64(..)
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
pub(crate) fn stable_hash(text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}
