//! The few words around a match.

use std::cmp::Reverse;
use std::ops::Range;

use rehearsal_core::Conversation;
use serde::Serialize;
use ts_rs::TS;

use super::passages::{FoundIn, Passage, passages};
use super::query::Query;
use super::words::each_word;

/// Characters before the first match. They are few, so that it shows in a narrow list.
const LEAD: usize = 20;
const LENGTH: usize = 160;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Snippet {
    pub found_in: FoundIn,
    /// The position among the conversation's messages, if it comes from one.
    pub message: Option<usize>,
    /// Plain text, which makes one line when it is joined.
    pub pieces: Vec<SnippetPiece>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SnippetPiece {
    pub text: String,
    pub matched: bool,
}

/// From the first of the passages that hold the most terms.
pub(super) fn snippet(conversation: &Conversation, query: &Query) -> Option<Snippet> {
    let Conversation { transcript, judgments, labels, .. } = conversation;
    let passages = passages(transcript, judgments.iter().chain(labels));
    let searched = passages.iter().map(|passage| (passage, matches(&passage.text, query)));
    let (Passage { found_in, message, text }, (_, places)) = searched
        .filter(|(_, (terms, _))| *terms > 0)
        .min_by_key(|(_, (terms, _))| Reverse(*terms))?;
    Some(Snippet { found_in: *found_in, message: *message, pieces: pieces(text, &places) })
}

/// How many of the terms the text holds, and their places in order.
fn matches(text: &str, query: &Query) -> (usize, Vec<Range<usize>>) {
    let (mut words, mut places) = (Vec::new(), Vec::new());
    each_word(text, |word, place| {
        words.push(word.to_owned());
        places.push(place);
    });
    let (mut terms, mut found) = (0, Vec::new());
    for term in &query.terms {
        let before = found.len();
        let starts = (0..words.len()).filter(|&at| term.begins(&words[at..]));
        found.extend(starts.map(|at| places[at].start..places[at + term.words.len() - 1].end));
        terms += usize::from(found.len() > before);
    }
    found.sort_by_key(|place| place.start);
    (terms, found)
}

fn pieces(text: &str, places: &[Range<usize>]) -> Vec<SnippetPiece> {
    let first = places[0].start;
    let start = text[..first].char_indices().nth_back(LEAD).map_or(0, |(at, _)| at);
    let next_word = text[start..first].find(' ').filter(|_| start > 0);
    let start = next_word.map_or(start, |space| start + space + 1);

    let mut pieces: Vec<SnippetPiece> = Vec::new();
    let mut push = |character: char, matched: bool| match pieces.last_mut() {
        Some(last) if character == ' ' && last.text.ends_with(' ') => {}
        Some(last) if last.matched == matched => last.text.push(character),
        _ => pieces.push(SnippetPiece { text: character.into(), matched }),
    };
    if start > 0 {
        push('…', false);
    }
    let mut characters = text[start..].char_indices().map(|(at, it)| (start + at, it));
    for (at, character) in characters.by_ref().take(LENGTH) {
        let mut begun = places.iter().take_while(|place| place.start <= at);
        let matched = begun.any(|place| at < place.end);
        push(if character.is_whitespace() { ' ' } else { character }, matched);
    }
    if characters.next().is_some() {
        push('…', false);
    }
    pieces
}
