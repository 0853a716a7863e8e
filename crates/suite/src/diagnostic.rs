use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A mistake in a suite, or something in it that is probably not meant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Diagnostic {
    pub severity: Severity,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// The value that it concerns, which may be one that is missing. Empty for the whole file.
    pub path: Vec<Step>,
    /// The problem and its cure.
    pub message: String,
}

impl Diagnostic {
    pub(crate) fn of_file(message: String) -> Self {
        Self { severity: Severity::Error, line: 1, column: 1, path: Vec::new(), message }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// One step from the top of a suite towards a value. Keys have their canonical names.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(untagged)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// Turns ascending byte offsets into lines and columns, in one pass over the text.
pub(crate) struct Locator<'a> {
    text: &'a str,
    offset: usize,
    line: u32,
    column: u32,
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1, column: 1 }
    }

    pub fn locate(&mut self, offset: usize) -> (u32, u32) {
        for c in self.text[self.offset..offset].chars() {
            self.offset += c.len_utf8();
            match c {
                '\r' if self.text[self.offset..].starts_with('\n') => {}
                '\r' | '\n' => (self.line, self.column) = (self.line + 1, 1),
                '\u{feff}' => {}
                _ => self.column += 1,
            }
        }
        (self.line, self.column)
    }
}

/// The cure for a word that is none of the known ones: the nearest of them, or else a list.
pub(crate) fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    // Bounds the work when a file has thousands of names and thousands of mistakes.
    const MOST_COMPARED: usize = 100;
    const MOST_LISTED: usize = 20;
    const LONGEST_WORD: usize = 60;

    let known: Vec<_> = known.into_iter().take(MOST_COMPARED).collect();
    let word: String = word.to_lowercase().chars().take(LONGEST_WORD).collect();
    let nearest = known
        .iter()
        .filter(|name| name.len() <= LONGEST_WORD)
        .map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name))
        .filter(|(distance, name)| *distance <= name.chars().count().div_ceil(3))
        .min_by_key(|(distance, _)| *distance);
    match nearest {
        Some((_, name)) => format!("did you mean \"{name}\"?"),
        None => format!("use one of {}", known[..known.len().min(MOST_LISTED)].join(", ")),
    }
}
