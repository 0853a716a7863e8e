//! Conversations and labels in other programs' formats, a module for each.
//!
//! This crate does no I/O and depends on `rehearsal-core` alone.

pub mod autochain;
pub mod export;
mod fields;
pub mod import;
mod json;
pub mod jsonl;
pub mod labels;
mod messages;
pub mod records;
pub mod redaction;
mod rows;
mod table;
pub mod tables;
mod text;

use rehearsal_core::{Judgment, Message, Outcome};
use serde_json::{Map, Value};

pub use fields::pass_or_fail;
pub use messages::has_acted;
pub use text::{MAX_FILE_BYTES, decoding};

/// A conversation that took place elsewhere, with what its file says of it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Recording {
    /// Where it begins in the file, counting from 1.
    pub line: usize,
    pub id: Option<String>,
    pub messages: Vec<Message>,
    pub criterion: Option<String>,
    /// Whether it passes, by someone who knows.
    pub label: Option<bool>,
    /// The role that the chatbot was meant to keep.
    pub role: Option<String>,
    pub expected_outcome: Option<String>,
    /// The trials of one task share it.
    pub case: Option<String>,
    /// Counts from 1.
    pub trial: Option<u32>,
    pub metadata: Map<String, Value>,
    pub verdicts: Vec<OutsideVerdict>,
    /// People's labels as our own export has them, each with its check and its reviewer.
    pub reviews: Vec<Judgment>,
}

/// What another tool made of a conversation.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OutsideVerdict {
    /// The tool, such as `promptfoo`.
    pub source: String,
    pub check: String,
    /// Nothing for a bare score, of which the file does not say whether it passes.
    pub outcome: Option<Outcome>,
    /// On the tool's own scale.
    pub score: Option<f64>,
    pub reason: String,
}

/// Why a line, or a whole file, cannot be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub line: Option<usize>,
    pub message: String,
}

const UNANSWERED: &str = "the assistant says nothing, so there is nothing to judge";

impl Problem {
    pub fn unanswered(line: usize) -> Self {
        Self::at(line, UNANSWERED)
    }

    /// Whether it is about a conversation that took place, and so is missed from a pass rate.
    pub fn is_unanswered(&self) -> bool {
        self.message.ends_with(UNANSWERED)
    }

    fn of_file(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }
}
