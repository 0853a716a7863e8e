use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ConversationId;

/// Where a run's one conversation parts from a stored one. It holds no text of either.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct BranchPoint {
    pub origin: ConversationId,
    /// Which of the user's messages is the first to be played anew, counting from 1.
    pub turn: u32,
    /// None for a plain replay.
    pub changes: Vec<BranchChange>,
    /// The earlier messages were sent again, because the chatbot keeps its own state.
    pub resent: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum BranchChange {
    Message,
    Persona,
    System,
    Chatbot,
}

impl BranchPoint {
    /// Such as `turn 2, with another message and persona`.
    pub fn describe(&self) -> String {
        let noun = |change: &BranchChange| match change {
            BranchChange::Message => "message",
            BranchChange::Persona => "persona",
            BranchChange::System => "system prompt",
            BranchChange::Chatbot => "chatbot",
        };
        let nouns: Vec<_> = self.changes.iter().map(noun).collect();
        let how = match &nouns[..] {
            [] => "unchanged".to_owned(),
            [only] => format!("with another {only}"),
            [others @ .., last] => format!("with another {} and {last}", others.join(", ")),
        };
        format!("turn {}, {how}", self.turn)
    }
}
