//! Replays the answers that earlier runs got to the same requests.

use std::sync::Arc;

use async_trait::async_trait;
use rehearsal_core::{
    Inspection, Message, Model, ModelError, Question, Reading, Reply, Request, States, TextSink,
};
use rehearsal_store::{CacheKey, CacheSize};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::meter::Account;
use crate::{App, Result};

impl App {
    pub fn cache_size(&self) -> Result<CacheSize> {
        Ok(self.store().cache_size()?)
    }

    /// Empties the cache, and returns what it held.
    pub fn clear_cache(&self) -> Result<CacheSize> {
        let held = self.cache_size()?;
        self.store().clear_cache()?;
        Ok(held)
    }
}

pub(crate) struct Cached {
    model: Arc<dyn Model>,
    account: Account,
    /// Has read the model's fingerprint and the trial's number. Without the number, every trial
    /// would replay the first and look perfectly reliable.
    hasher: Sha256,
    /// Only what was cached before the run began is replayed, so that what it asks does not
    /// depend on which conversation happens to finish first.
    mark: i64,
}

impl Cached {
    pub fn new(model: Arc<dyn Model>, account: Account, trial: u32, mark: i64) -> Self {
        let hasher = Sha256::new_with_prefix(format!("{trial} {}\n", model.fingerprint()));
        Self { model, account, hasher, mark }
    }

    /// It leaves out the seed, which is drawn anew for each run, and the messages' timings.
    fn request_key(&self, request: &Request) -> CacheKey {
        let Request {
            messages,
            tools,
            temperature,
            top_p,
            max_tokens,
            schema,
            opening,
            stop,
            temperature_is_optional: _,
            seed: _,
        } = request;
        self.key(messages, &(tools, temperature, top_p, max_tokens, schema, opening, stop))
    }

    fn key(&self, messages: &[Message], settings: &impl Serialize) -> CacheKey {
        let said: Vec<_> = messages
            .iter()
            .map(|it| (it.role, &it.content, &it.tool_calls, &it.tool_call_id))
            .collect();
        let json = serde_json::to_vec(&(said, settings)).expect("requests are plain data");
        self.hasher.clone().chain_update(json).finalize().into()
    }

    /// An entry that cannot be read only costs a call.
    fn replay<T: DeserializeOwned>(&self, key: impl FnOnce() -> CacheKey) -> Option<T> {
        let store = (self.mark > 0).then(|| self.account.meter.app.store())?;
        let answer = serde_json::from_str(&store.cached(&key(), self.mark).ok()??).ok()?;
        self.account.count_replay();
        Some(answer)
    }

    fn keep(&self, key: CacheKey, answer: &impl Serialize) {
        let answer = serde_json::to_string(answer).expect("answers are plain data");
        self.account.meter.keep_answer(key, answer);
    }
}

#[async_trait]
impl Model for Cached {
    fn fingerprint(&self) -> String {
        self.model.fingerprint()
    }

    fn is_local(&self) -> bool {
        self.model.is_local()
    }

    async fn generate(&self, request: Request, on_text: TextSink<'_>) -> Result<Reply, ModelError> {
        match self.replay::<Reply>(|| self.request_key(&request)) {
            Some(reply) => {
                on_text(&reply.content);
                Ok(Reply { cached: true, ..reply })
            }
            None => self.model.generate(request, on_text).await,
        }
    }

    fn accept(&self, request: &Request, reply: &Reply) {
        if !reply.cached {
            self.keep(self.request_key(request), reply);
        }
    }

    async fn read_answers(&self, question: Question) -> Result<Reading, ModelError> {
        let key = self.key(&question.messages, &(&question.opening, &question.answers));
        if let Some(reading) = self.replay(|| key) {
            return Ok(Reading { cached: true, ..reading });
        }
        let reading = self.model.read_answers(question).await?;
        if reading.is_believable() {
            self.keep(key, &reading);
        }
        Ok(reading)
    }

    /// States are too large for this cache.
    async fn read_states(&self, inspection: Inspection) -> Result<States, ModelError> {
        self.model.read_states(inspection).await
    }
}
