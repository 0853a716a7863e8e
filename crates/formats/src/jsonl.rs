//! A whole file of conversations at once, for callers that hold it in memory.

use std::io::Cursor;
use std::ops::ControlFlow;

use crate::import::{self, Entry, Format, ReadOptions};
use crate::{Problem, Recording, text};

const MAX_CONVERSATIONS: usize = 100_000;

/// Every conversation of a file, or else every problem.
pub fn read(bytes: &[u8]) -> Result<Vec<Recording>, Vec<Problem>> {
    text::check_size(bytes).map_err(|problem| vec![problem])?;
    let (mut recordings, mut problems) = (Vec::new(), Vec::new());
    let options = ReadOptions { format: Some(Format::OpenaiChat), ..ReadOptions::default() };
    let outcome = import::read(&mut Cursor::new(bytes), "", &options, &mut |entry| {
        match entry {
            Entry::Conversation(recording) => recordings.push(*recording),
            Entry::Skipped(problem) | Entry::Broken(problem) => problems.push(problem),
        }
        if recordings.len() + problems.len() <= MAX_CONVERSATIONS {
            return ControlFlow::Continue(());
        }
        let message = format!("the file has over {MAX_CONVERSATIONS} conversations; split it");
        problems = vec![Problem::of_file(message)];
        ControlFlow::Break(())
    });
    problems.extend(outcome.err());
    if problems.is_empty() { Ok(recordings) } else { Err(problems) }
}
