//! The conversations that are in progress, which are not in the database yet.

use std::collections::HashMap;

use rehearsal_core::{ConversationId, Message, Role, RunId, Trial, count_replies, preview};
use rehearsal_eval::Progress;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::{App, lock};

pub(crate) type LiveRuns = HashMap<RunId, LiveRun>;

#[derive(Default)]
pub(crate) struct LiveRun {
    pub stop: CancellationToken,
    pub is_hunt: bool,
    /// In the order in which they began.
    pub conversations: Vec<LiveConversation>,
    /// Something was said since the last event.
    pub changed: bool,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct LiveConversation {
    #[serde(flatten)]
    pub trial: Trial,
    pub stage: LiveStage,
    pub messages: Vec<Message>,
    /// The chatbot's reply as far as it has been written.
    pub writing: String,
}

/// A [`LiveConversation`] without its text, for a list.
#[derive(Debug, Clone, Serialize, TS)]
pub struct LiveRow {
    #[serde(flatten)]
    pub trial: Trial,
    pub stage: LiveStage,
    pub replies: u32,
    /// The start of the latest message.
    pub preview: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LiveStage {
    UserWriting,
    TargetWriting,
    Judging,
}

impl App {
    /// The conversations in progress, if this process is running the run.
    pub fn live_conversations(&self, run: &RunId) -> Vec<LiveRow> {
        let runs = lock(&self.shared.live);
        let conversations = runs.get(run).into_iter().flat_map(|live| &live.conversations);
        conversations.map(LiveConversation::row).collect()
    }

    /// Nothing once the conversation has ended; [`App::conversation`] has it from then on.
    pub fn live_conversation(&self, id: &ConversationId) -> Option<LiveConversation> {
        let runs = lock(&self.shared.live);
        let mut conversations = runs.values().flat_map(|live| &live.conversations);
        conversations.find(|conversation| conversation.trial.id == *id).cloned()
    }

    pub(crate) fn change_live(&self, run: &RunId, change: impl FnOnce(&mut Vec<LiveConversation>)) {
        if let Some(live) = lock(&self.shared.live).get_mut(run) {
            change(&mut live.conversations);
            live.changed = true;
        }
    }
}

impl LiveConversation {
    pub(crate) fn new(trial: Trial) -> Self {
        Self { trial, stage: LiveStage::UserWriting, messages: Vec::new(), writing: String::new() }
    }

    pub(crate) fn follow(&mut self, progress: &Progress<'_>) {
        let (stage, messages) = match *progress {
            Progress::Text(text) => return self.writing.push_str(text),
            Progress::Awaiting(Role::User, messages) => (LiveStage::UserWriting, messages),
            Progress::Awaiting(_, messages) => (LiveStage::TargetWriting, messages),
            Progress::Judging(messages) => (LiveStage::Judging, messages),
        };
        self.stage = stage;
        self.writing.clear();
        self.messages.extend_from_slice(messages.get(self.messages.len()..).unwrap_or_default());
    }

    fn row(&self) -> LiveRow {
        LiveRow {
            trial: self.trial.clone(),
            stage: self.stage,
            replies: count_replies(&self.messages),
            preview: self.messages.last().map(|last| preview(&last.content)).unwrap_or_default(),
        }
    }
}
