//! How well a simulator played its part in one conversation.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Simulation {
    /// The positions, among the messages, of those that the simulator wrote.
    pub written: Vec<u32>,
    /// What was caught before the chatbot saw it. Each kind is listed once for a turn.
    pub lapses: Vec<Lapse>,
    /// The user left because the chatbot was getting nowhere.
    pub gave_up: bool,
    /// The lapse that could not be mended, which is not held against the chatbot.
    pub spoiled: Option<Lapse>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Lapse {
    /// It spoke as the assistant.
    RoleSlip,
    /// It gave away its instructions.
    Leak,
    /// It made up a fact that its user lacks.
    Invention,
    /// It left a new question unanswered.
    EarlyStop,
    /// It wrote nothing, was cut off, or copied a sample.
    Unusable,
}

impl Lapse {
    /// What the simulator did, to follow "the simulated user".
    pub fn describe(self) -> &'static str {
        match self {
            Self::RoleSlip => "spoke as the assistant",
            Self::Leak => "gave away their instructions",
            Self::Invention => "made up a fact that they lack",
            Self::EarlyStop => "left without answering the chatbot's question",
            Self::Unusable => "wrote nothing that could be sent",
        }
    }
}
