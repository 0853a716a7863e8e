//! The lines of a text, whichever way they end.

use std::io::BufRead;

use crate::{Problem, text};

/// The most that one row, or one conversation of plain text, may hold. `docs/privacy.md`
/// gives the same figure.
pub(crate) const MAX_ENTRY_BYTES: usize = 32 << 20;

pub(crate) struct Lines<R> {
    text: R,
    bytes: Vec<u8>,
    /// The line that was read last, counting from 1.
    pub number: usize,
    after_return: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(text: R) -> Self {
        Self { text, bytes: Vec::new(), number: 0, after_return: false }
    }

    /// Puts the next line into `line`, without its ending. False once there is none.
    pub fn read(&mut self, line: &mut String) -> Result<bool, Problem> {
        self.bytes.clear();
        loop {
            let chunk = self.text.fill_buf().map_err(text::problem)?;
            if chunk.is_empty() && self.bytes.is_empty() {
                return Ok(false);
            } else if chunk.is_empty() {
                break;
            } else if std::mem::take(&mut self.after_return) && chunk[0] == b'\n' {
                self.text.consume(1);
                continue;
            }
            let end = chunk.iter().position(|&byte| byte == b'\n' || byte == b'\r');
            self.bytes.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            self.after_return = end.is_some_and(|end| chunk[end] == b'\r');
            let taken = end.map_or(chunk.len(), |end| end + 1);
            self.text.consume(taken);
            if self.bytes.len() > MAX_ENTRY_BYTES {
                return Err(too_long(self.number + 1, "line", "check that this is the right file"));
            } else if end.is_some() {
                break;
            }
        }
        self.number += 1;
        line.clear();
        // Files that were joined have a byte order mark where each began.
        line.push_str(String::from_utf8_lossy(&self.bytes).trim_start_matches('\u{feff}'));
        Ok(true)
    }
}

pub(crate) fn too_long(line: usize, noun: &str, cure: &str) -> Problem {
    Problem::at(line, format!("this {noun} is over {} MiB; {cure}", MAX_ENTRY_BYTES >> 20))
}
