use std::path::PathBuf;
use std::time::Duration;

use rehearsal_core::worker::Preparation;
use rehearsal_core::{ConversationId, RunId};
use serde::Serialize;
use tokio::sync::broadcast;
use ts_rs::TS;

use crate::{App, GenerationStage};

/// Events that a slow listener may fall behind by before it misses some.
pub(crate) const BACKLOG: usize = 1024;

/// How often a run says that it changed, at most.
pub(crate) const TICK: Duration = Duration::from_millis(100);

/// Says what changed, so that a front end can fetch it again.
#[derive(Debug, Clone, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(rename = "AppEvent")]
pub enum Event {
    /// A run started, stored more conversations, or ended.
    RunChanged { run: RunId, finished: u64, planned: u64 },
    /// More was said in conversations that are in progress.
    LiveChanged { run: RunId },
    /// Any run may have changed or gone, perhaps through another process.
    RunsChanged,
    /// More personas or challenges were written for the suite at `path`.
    Generating { path: PathBuf, stage: GenerationStage, made: u64, wanted: u64 },
    /// More of the conversations that the judge `name` is taught from have been read.
    Teaching { name: String, done: u64, total: u64 },
    /// More conversations of an import have been read or, once there is a total, stored.
    Importing { done: u64, total: Option<u64> },
    /// More of the scenarios that were found in some logs have been worded.
    Learning { done: u64, total: u64 },
    /// More of the lists that are drafted from a system prompt have been written.
    Drafting { done: u64, total: u64 },
    /// A hunt started, got further, or ended. With a budget of minutes alone, none are `planned`.
    HuntChanged {
        hunt: RunId,
        stage: crate::HuntStage,
        searched: u32,
        planned: Option<u32>,
        finds: u32,
    },
    /// The next piece of a reply in a chat.
    ChatText { chat: ConversationId, text: String },
    /// A model is being made ready, for a run or by request.
    Preparing { preparation: Preparation },
    /// A model became ready, failed to, was taught, or was removed.
    ModelsChanged,
    /// A server is being given time before a retry.
    Waiting { host: String, seconds: f64, reason: String },
}

impl App {
    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.shared.events.subscribe()
    }

    /// Sends [`Event::RunsChanged`] whenever another process writes to the database. Never returns.
    pub async fn watch_database(&self) {
        let mut seen = self.store().data_version().ok();
        loop {
            tokio::time::sleep(Duration::from_millis(500)).await;
            let version = self.store().data_version().ok();
            if std::mem::replace(&mut seen, version) != version {
                self.emit(Event::RunsChanged);
            }
        }
    }

    pub(crate) fn emit(&self, event: Event) {
        // Having no listener is not a failure.
        let _ = self.shared.events.send(event);
    }
}
