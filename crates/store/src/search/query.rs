//! What a user typed, as terms that must all be present. Nothing that they type is an operator.

use rusqlite::Connection;

use super::words::each_word;
use crate::selection::{Numbers, numbers};
use crate::{Result, StoreError};

pub(crate) const MAX_CHARACTERS: usize = 500;

/// A shorter beginning would gather much of the index, and narrow nothing.
const SHORTEST_PREFIX: usize = 2;

const QUOTES: [char; 9] = ['"', '“', '”', '„', '«', '»', '「', '」', '＂'];

pub(crate) struct Query {
    pub(super) terms: Vec<Term>,
}

/// Words that follow each other.
#[derive(PartialEq)]
pub(super) struct Term {
    pub words: Vec<String>,
    /// The last may be only the beginning of a word.
    pub is_prefix: bool,
}

impl Query {
    pub fn new(typed: &str) -> Result<Self> {
        if typed.chars().nth(MAX_CHARACTERS).is_some() {
            return Err(StoreError::LongSearch);
        }
        let mut terms = Vec::new();
        for (index, part) in typed.split(QUOTES).enumerate() {
            let is_quoted = index % 2 == 1;
            let parts_terms = |it: char| it.is_whitespace() || matches!(it, '，' | '、');
            let pieces = part.split(|character| !is_quoted && parts_terms(character));
            for term in pieces.filter_map(Term::new) {
                if !terms.contains(&term) {
                    terms.push(term);
                }
            }
        }
        Ok(Self { terms })
    }

    /// For text that is still being typed, whose last word may be unfinished.
    pub fn unfinished(typed: &str) -> Result<Self> {
        let is_mid_word = typed.ends_with(char::is_alphanumeric);
        Self::new(&format!("{typed}{}", if is_mid_word { "*" } else { "" }))
    }

    /// The conversations that hold every term. Punctuation alone finds none.
    pub fn find(&self, db: &Connection) -> Result<Numbers> {
        if self.terms.is_empty() {
            return Ok(Vec::new());
        }
        // A word holds no ASCII but letters and digits, so nothing in it needs escaping.
        let quoted = |Term { words, is_prefix }: &Term| {
            format!("\"{}\"{}", words.join(" "), if *is_prefix { "*" } else { "" })
        };
        let expression = self.terms.iter().map(quoted).collect::<Vec<_>>().join(" AND ");
        numbers(db, "SELECT rowid FROM search WHERE search MATCH ?", [expression])
    }
}

impl Term {
    fn new(typed: &str) -> Option<Self> {
        let mut words = Vec::new();
        each_word(typed, |word, _| words.push(word.to_owned()));
        let is_long_enough = words.last()?.chars().count() >= SHORTEST_PREFIX;
        Some(Self { is_prefix: is_long_enough && typed.trim_end().ends_with('*'), words })
    }

    /// Whether these words begin with the term.
    pub fn begins(&self, words: &[String]) -> bool {
        let last = self.words.len() - 1;
        let is_same = |(index, (own, other)): (usize, (&String, &String))| {
            own == other || (self.is_prefix && index == last && other.starts_with(own.as_str()))
        };
        words.len() > last && self.words.iter().zip(words).enumerate().all(is_same)
    }
}
