//! Text to tokens and back, with a tokenizer's added tokens kept apart from ordinary text.

mod json;
mod list;
mod markers;
mod merges;
mod spaces;
mod splitting;

use anyhow::Result;

pub use self::list::{Scheme, TokenKind, TokenList};
use self::markers::Markers;
pub use self::markers::{Marker, Piece};
use self::merges::Merges;
pub use self::spaces::Place;
use self::spaces::{SPACE, Spacing};
use self::splitting::Splitting;

/// A tokenizer as a model's files give it.
#[derive(Debug, Clone)]
pub enum TokenizerSource {
    /// The text of tokenizer.json.
    Json(String),
    List(TokenList),
}

pub struct Vocabulary {
    /// By token; empty where there is none.
    spellings: Vec<String>,
    markers: Markers,
    /// Knows nothing of the markers, so no text can turn into one.
    merges: Merges,
    alphabet: Alphabet,
}

/// What merging starts from.
enum Alphabet {
    /// The bytes of each word.
    Bytes(Box<Splitting>),
    /// Characters, as in SentencePiece, with bytes for those that have no token.
    Characters(Spacing),
}

impl Vocabulary {
    pub fn new(source: &TokenizerSource) -> Result<Self> {
        match source {
            TokenizerSource::Json(text) => json::read(text),
            TokenizerSource::List(list) => list.read(),
        }
    }

    /// Tokenises text as ordinary text, whatever it holds, and adds no space to it.
    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        self.encode_at(text, Place::Within)
    }

    /// As [`Self::encode`], with the space that some tokenizers put before text in this place.
    pub fn encode_at(&self, text: &str, place: Place) -> Result<Vec<u32>> {
        let mut tokens = Vec::new();
        match &self.alphabet {
            Alphabet::Bytes(splitting) => {
                splitting.for_each_word(text, |word| {
                    match splitting.whole_words.then(|| self.merges.token(word)).flatten() {
                        Some(token) => tokens.push(token),
                        None => tokens.extend(self.merges.apply(word)),
                    }
                })?
            }
            Alphabet::Characters(spacing) => {
                spacing.for_each_word(text, place, |word| tokens.extend(self.merges.apply(word)));
            }
        }
        Ok(tokens)
    }

    /// One more than the largest token.
    pub fn size(&self) -> u32 {
        self.spellings.len() as u32
    }

    /// The bytes that a token stands for, which may be part of a character.
    pub fn bytes(&self, token: u32) -> Vec<u8> {
        let spelling = self.spellings.get(token as usize).map_or("", String::as_str);
        match (&self.alphabet, self.marker(token)) {
            (_, Some(marker)) if !marker.is_blank() => marker.content.clone().into_bytes(),
            (Alphabet::Bytes(_), Some(marker)) => marker.content.clone().into_bytes(),
            (Alphabet::Bytes(_), None) => spelling.chars().filter_map(splitting::byte).collect(),
            (Alphabet::Characters(_), _) => match merges::fallback_byte(spelling) {
                Some(byte) => vec![byte],
                None => spelling.replace(SPACE, " ").into_bytes(),
            },
        }
    }

    pub fn marker(&self, token: u32) -> Option<&Marker> {
        self.markers.get(token)
    }

    pub fn marker_named(&self, text: &str) -> Option<u32> {
        self.markers.at_start(text).filter(|marker| marker.content == text).map(|marker| marker.id)
    }

    /// Splits a template's output at its markers.
    pub fn split<'a>(&self, text: &'a str) -> Vec<Piece<'a>> {
        self.markers.split(text)
    }

    /// How many bytes at the start of `text` a template must not see.
    pub fn risky_start(&self, text: &str) -> Option<usize> {
        self.markers.risky_start(text)
    }
}
