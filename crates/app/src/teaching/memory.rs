//! Keeps what a local model made of labelled conversations, so that refitting is instant.

use std::sync::Arc;

use async_trait::async_trait;
use rehearsal_core::{
    Inspection, Message, Model, ModelError, Question, Reading, Reply, Request, RunId, States,
    TextSink,
};
use rehearsal_store::CacheKey;
use rehearsal_teach::DEPTHS;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::App;

pub(crate) struct Remembering {
    pub app: App,
    pub model: Arc<dyn Model>,
    pub keeps: Keeps,
}

pub(crate) enum Keeps {
    /// A taught judge only looks up, or a large run would fill the disk.
    Nothing,
    /// For as long as this run is kept, or with none until the cache is cleared.
    All(Option<RunId>),
}

impl Remembering {
    fn key(&self, messages: &[Message], opening: &str, settings: impl Serialize) -> CacheKey {
        let said = Vec::from_iter(messages.iter().map(|it| (it.role, &it.content)));
        let all = (self.model.fingerprint(), said, opening, settings);
        Sha256::digest(serde_json::to_vec(&all).expect("questions are plain data")).into()
    }

    /// An entry that cannot be read or written only costs a pass.
    fn recall<T: DeserializeOwned>(&self, key: &CacheKey) -> Option<T> {
        serde_json::from_str(&self.app.store().states(key).ok()??).ok()
    }

    fn keep(&self, key: &CacheKey, answer: &impl Serialize) {
        if let Keeps::All(run) = &self.keeps {
            let answer = serde_json::to_string(answer).expect("states are plain data");
            let _ = self.app.store().keep_states(key, run.as_ref(), &answer);
        }
    }
}

#[async_trait]
impl Model for Remembering {
    fn fingerprint(&self) -> String {
        self.model.fingerprint()
    }

    fn is_local(&self) -> bool {
        self.model.is_local()
    }

    /// A local judge always writes its likeliest words.
    async fn generate(&self, request: Request, on_text: TextSink<'_>) -> Result<Reply, ModelError> {
        let key = self.key(&request.messages, &request.opening, request.max_tokens);
        if let Some(reply) = self.recall::<Reply>(&key) {
            on_text(&reply.content);
            return Ok(Reply { cached: true, ..reply });
        }
        let reply = self.model.generate(request, on_text).await?;
        self.keep(&key, &reply);
        Ok(reply)
    }

    async fn read_answers(&self, question: Question) -> Result<Reading, ModelError> {
        let key = self.key(&question.messages, &question.opening, &question.answers);
        if let Some(reading) = self.recall(&key) {
            return Ok(Reading { cached: true, ..reading });
        }
        let reading = self.model.read_answers(question).await?;
        self.keep(&key, &reading);
        Ok(reading)
    }

    /// Teaching reads every depth, and a taught judge then asks for some of them.
    async fn read_states(&self, inspection: Inspection) -> Result<States, ModelError> {
        let Question { messages, opening, .. } = &inspection.question;
        let key = self.key(messages, opening, (DEPTHS, &inspection.span));
        let chosen = |States { layers, reading }: States| {
            let at = |depth| layers.get(DEPTHS.iter().position(|it| it == depth)?).cloned();
            let layers = inspection.depths.iter().map(at).collect::<Option<_>>()?;
            Some(States { layers, reading: Reading { cached: true, ..reading } })
        };
        if let Some(states) = self.recall(&key).and_then(chosen) {
            return Ok(states);
        }
        let is_whole = inspection.depths == DEPTHS;
        let states = self.model.read_states(inspection).await?;
        if is_whole {
            self.keep(&key, &states);
        }
        Ok(states)
    }
}
