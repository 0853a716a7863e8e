//! Reads typed values out of the tree. A mistake is noted and reading goes on, so that one pass
//! finds them all.

mod field;
mod maps;
mod values;

use std::collections::HashSet;

pub use field::{Field, Fields, Named};

use crate::diagnostic::{Diagnostic, Locator, Severity, Step};

#[derive(Default)]
pub struct Reader {
    /// Each with its offset, which becomes a line and column at the end.
    found: Vec<(usize, Diagnostic)>,
    errors: usize,
    /// Where each text without quotes ends, and its path.
    plain_ends: Vec<(usize, Vec<Step>)>,
}

impl Reader {
    pub fn error(&mut self, field: &Field, message: impl Into<String>) {
        self.note(Severity::Error, field.node.start, &field.path, message.into());
    }

    pub fn warn(&mut self, field: &Field, message: impl Into<String>) {
        self.note(Severity::Warning, field.node.start, &field.path, message.into());
    }

    pub fn note(&mut self, severity: Severity, offset: usize, path: &[Step], message: String) {
        self.errors += usize::from(severity == Severity::Error);
        let path = path.to_vec();
        self.found.push((offset, Diagnostic { severity, path, ..Diagnostic::of_file(message) }));
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    /// Reads one row of the file that `source` names, and has what is found in it say which.
    /// `counts` keeps the file's errors and warnings so far, of which only the first are kept.
    pub fn in_row<T>(
        &mut self,
        source: &Field,
        place: &str,
        counts: &mut [usize; 2],
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let start = self.found.len();
        let result = read(self);
        for (offset, mut found) in self.found.split_off(start) {
            if found.path.starts_with(&source.path) {
                let (count, most, noun) = match found.severity {
                    Severity::Error => (&mut counts[0], 10, "mistakes"),
                    Severity::Warning => (&mut counts[1], 3, "warnings"),
                };
                *count += 1;
                found.path.truncate(source.path.len());
                found.message = match *count {
                    count if count <= most => format!("{place}: {}", found.message),
                    count if count == most + 1 => format!("{place}: more {noun} follow from here"),
                    _ => continue,
                };
            }
            self.found.push((offset, found));
        }
        result
    }

    /// All that was found, in file order.
    pub fn finish(mut self, text: &str) -> Vec<Diagnostic> {
        for (end, path) in std::mem::take(&mut self.plain_ends) {
            let comment = text.get(end..).and_then(|rest| rest.strip_prefix(" #"));
            if comment.is_some_and(|comment| comment.starts_with(char::is_alphanumeric)) {
                let message = "YAML reads \" #\" as the start of a comment, so the text ends here; \
                               put the whole text in quotes, or a space after the #";
                self.note(Severity::Warning, end, &path, message.to_owned());
            }
        }
        // A mistake in an anchored value is met again at each of its aliases.
        let mut seen = HashSet::new();
        self.found.retain(|(offset, found)| seen.insert((*offset, found.message.clone())));
        self.found.sort_by_key(|(offset, _)| *offset);
        let mut locator = Locator::new(text);
        let located = self.found.into_iter().map(|(offset, found)| {
            let (line, column) = locator.locate(offset);
            Diagnostic { line, column, ..found }
        });
        located.collect()
    }
}
