//! People often close a list in the column of its key, which most YAML readers allow:
//!
//! ```yaml
//! inputs: [
//!   "hello",
//! ]
//! ```
//!
//! Our parser keeps to the standard and refuses that, so it reads a copy with such brackets moved
//! one space to the right.

use std::collections::HashSet;

use saphyr_parser::{Event, Parser};

/// The copy that the parser reads. Positions are in characters, as the parser's are.
pub struct Indented {
    pub text: String,
    /// Where each moved bracket is in the copy.
    moved: Vec<usize>,
}

impl Indented {
    pub fn new(text: &str) -> Self {
        let trial = Self::moving(text, |_| true);
        if trial.moved.is_empty() {
            return trial;
        }
        // Only a parse tells a bracket that closes something from one inside a text.
        let closing: HashSet<_> = Parser::new_from_str(&trial.text)
            .map_while(Result::ok)
            .filter(|(event, _)| matches!(event, Event::SequenceEnd | Event::MappingEnd))
            .map(|(_, span)| trial.original(span.start.index()))
            .collect();
        Self::moving(text, |index| closing.contains(&index))
    }

    /// The position in the original text of one in the copy.
    pub fn original(&self, index: usize) -> usize {
        index - self.moved.partition_point(|bracket| *bracket <= index)
    }

    fn moving(original: &str, chosen: impl Fn(usize) -> bool) -> Self {
        let (mut text, mut moved) = (String::with_capacity(original.len()), Vec::new());
        let mut opens_line = false;
        for (index, c) in original.chars().enumerate() {
            if opens_line && matches!(c, ']' | '}') && chosen(index) {
                text.push(' ');
                moved.push(index + moved.len() + 1);
            }
            opens_line = matches!(c, '\r' | '\n') || (opens_line && c == ' ');
            text.push(c);
        }
        Self { text, moved }
    }
}
