//! A text file of conversations, in which each message begins with its speaker.

use std::borrow::Cow;
use std::io::BufRead;
use std::sync::LazyLock;

use regex::Regex;
use rehearsal_core::Role;

use super::speakers::Speakers;
use super::{entry, transcript};
use crate::import::{Entry, Sink};
use crate::rows::lines::{Lines, MAX_ENTRY_BYTES, too_long};
use crate::{Problem, Recording};

pub(super) fn read(
    text: impl BufRead,
    speakers: &mut Speakers,
    sink: Sink<'_>,
) -> Result<(), Problem> {
    let (mut lines, mut line) = (Lines::new(text), String::new());
    let (mut open, mut is_fenced) = (Passage::from_line(1), false);
    while lines.read(&mut line)? {
        let line = without_colours(&line);
        is_fenced |= lines.number == 1 && line.starts_with("```");
        let role = transcript::speech(&line).and_then(|(name, _)| speakers.role(name));
        if role.is_some_and(|role| open.ends_before(role)) {
            let finished = std::mem::replace(&mut open, Passage::from_line(lines.number));
            if sink(finished.entry(speakers)).is_break() {
                return Ok(());
            }
        }
        open.push(&line, role);
        if open.text.len() > MAX_ENTRY_BYTES {
            return Err(too_long(open.line, "conversation", "put a line of --- between two"));
        }
    }
    if let Some(inside) = open.text.trim_end().strip_suffix("```").filter(|_| is_fenced) {
        open.text.truncate(inside.len());
    }
    if !open.text.trim().is_empty() {
        let _ = sink(open.entry(speakers));
    }
    Ok(())
}

/// A log that was captured from a terminal has codes for colours around its speakers.
pub(super) fn without_colours(text: &str) -> Cow<'_, str> {
    static CODE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m").expect("the pattern is valid"));
    if text.contains('\x1b') { CODE.replace_all(text, "") } else { text.into() }
}

/// The lines of one conversation.
#[derive(Default)]
struct Passage {
    line: usize,
    text: String,
    has_reply: bool,
    /// What stands between the last words and the line to come.
    gap: Gap,
    /// The gap above the last message.
    usual_gap: Gap,
}

#[derive(Default, Clone, Copy)]
struct Gap {
    /// Where it begins in the text.
    start: usize,
    empty_lines: usize,
    has_rule: bool,
    has_heading: bool,
}

impl Passage {
    fn from_line(line: usize) -> Self {
        Self { line, ..Self::default() }
    }

    /// A gap parts two conversations if it is unlike the gaps between messages.
    fn ends_before(&self, next: Role) -> bool {
        let (gap, usual) = (self.gap, self.usual_gap);
        let is_wide = gap.has_rule && !usual.has_rule || gap.empty_lines >= usual.empty_lines + 2;
        let opens = matches!(next, Role::User | Role::System);
        self.has_reply && (gap.has_heading || is_wide && opens)
    }

    fn push(&mut self, line: &str, role: Option<Role>) {
        if role.is_some() && self.gap.has_rule {
            // The rule is no part of the message above it. Its lines stay, to be counted.
            let lines = self.text[self.gap.start..].matches('\n').count();
            self.text.truncate(self.gap.start);
            self.text.extend(std::iter::repeat_n('\n', lines));
        }
        self.text.extend([line, "\n"]);
        let words = line.trim();
        if role.is_some() {
            self.has_reply |= role == Some(Role::Assistant);
            self.usual_gap = self.gap;
        } else if words.is_empty() {
            self.gap.empty_lines += 1;
            return;
        } else if words.len() > 2 && words.chars().all(|c| "-=*_#~".contains(c)) {
            self.gap.has_rule = true;
            return;
        } else if is_heading(words) {
            self.gap.has_heading = true;
            return;
        } else if self.gap.has_heading && transcript::speech(line).is_some() {
            // Details beneath a heading, such as "Date: 3 May".
            return;
        }
        self.gap = Gap { start: self.text.len(), ..Gap::default() };
    }

    fn entry(self, speakers: &mut Speakers) -> Entry {
        let text = &self.text[..self.gap.start.min(self.text.len())];
        match transcript::of_lines(text, speakers) {
            Ok(messages) => entry(Recording { line: self.line, messages, ..Recording::default() }),
            Err((offset, problem)) => Entry::Broken(Problem::at(self.line + offset, problem)),
        }
    }
}

/// Such as `Conversation 2` or `=== Chat #17 ===`.
fn is_heading(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let kinds = ["conversation", "chat", "dialogue", "dialog", "session", "transcript"];
    let is_kind = |word: &str| kinds.iter().any(|kind| kind.eq_ignore_ascii_case(word));
    words.next().is_some_and(is_kind)
        && words.next().is_some_and(|word| word.contains(char::is_numeric))
        && !line.ends_with(['.', '?', '!'])
}
