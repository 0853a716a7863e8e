use async_trait::async_trait;

use serde_json::Value;

use crate::{Case, Message, ModelError, TextSink};

/// The chatbot under test.
#[async_trait]
pub trait Target: Send + Sync {
    /// Starts a conversation with empty memory. `seed` is for targets that sample locally.
    async fn open(&self, case: &Case, seed: u64) -> Result<Box<dyn Session>, ModelError>;
}

/// One conversation with a [`Target`].
#[async_trait]
pub trait Session: Send {
    /// Answers the transcript's last message by appending to it. What was appended before an
    /// error stays, so that a broken turn can be read.
    async fn reply(
        &mut self,
        transcript: &mut Vec<Message>,
        on_text: TextSink<'_>,
    ) -> Result<(), ModelError>;

    /// What the mock tools have made of their state so far, if there is any.
    fn tool_state(&self) -> Option<Value> {
        None
    }
}
