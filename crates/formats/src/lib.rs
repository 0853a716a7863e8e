//! Conversations and labels in other programs' formats, a module for each.
//!
//! This crate does no I/O and depends on `rehearsal-core` alone.

pub mod autochain;
mod fields;
pub mod jsonl;
pub mod labels;
mod messages;
mod table;
mod text;

use rehearsal_core::Message;

pub use fields::pass_or_fail;
pub use text::MAX_FILE_BYTES;

/// A conversation that took place elsewhere, with what its file says of it.
#[derive(Debug, Clone, PartialEq)]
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
}

/// Why a line, or a whole file, cannot be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub line: Option<usize>,
    pub message: String,
}

impl Problem {
    fn of_file(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }
}
