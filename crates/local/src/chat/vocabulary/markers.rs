//! A tokenizer's added tokens, such as `<|im_end|>` and `<think>`. Gemma has thousands.

use std::collections::HashMap;

use serde::Deserialize;

use super::spaces::SPACE;

#[derive(Debug, Default, Deserialize)]
pub struct Marker {
    pub id: u32,
    pub content: String,
    #[serde(default)]
    pub special: bool,
    /// It swallows the white space before it.
    #[serde(default)]
    pub lstrip: bool,
    /// It swallows the white space after it.
    #[serde(default)]
    pub rstrip: bool,
}

pub enum Piece<'a> {
    Text(&'a str),
    Marker(u32),
}

pub struct Markers {
    /// Sorted by content, so that those with the same beginning are neighbours.
    sorted: Vec<Marker>,
    places: HashMap<u32, usize>,
}

impl Marker {
    /// An added run of white space is ordinary text.
    pub fn is_blank(&self) -> bool {
        !self.special && self.content.chars().all(|it| it.is_whitespace() || it == SPACE)
    }
}

impl Markers {
    pub fn new(mut sorted: Vec<Marker>) -> Self {
        sorted.retain(|marker| !marker.content.is_empty());
        sorted.sort_by(|a, b| (&a.content, a.id).cmp(&(&b.content, b.id)));
        let places = sorted.iter().enumerate().map(|(at, marker)| (marker.id, at)).collect();
        Self { sorted, places }
    }

    pub fn get(&self, token: u32) -> Option<&Marker> {
        self.places.get(&token).map(|&at| &self.sorted[at])
    }

    /// The longest marker that `text` begins with.
    pub fn at_start(&self, text: &str) -> Option<&Marker> {
        let (mut candidates, mut longest) = (&self.sorted[..], None);
        for (at, byte) in text.bytes().enumerate() {
            candidates = having(candidates, at, byte);
            match candidates.first() {
                Some(marker) if marker.content.len() == at + 1 => longest = Some(marker),
                Some(_) => {}
                None => break,
            }
        }
        longest
    }

    pub fn split<'a>(&self, text: &'a str) -> Vec<Piece<'a>> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        for (at, _) in text.char_indices() {
            let Some(marker) = (at >= start).then(|| self.at_start(&text[at..])).flatten() else {
                continue;
            };
            let (before, after) = (&text[start..at], &text[at + marker.content.len()..]);
            pieces.push(Piece::Text(if marker.lstrip { before.trim_end() } else { before }));
            pieces.push(Piece::Marker(marker.id));
            start = text.len() - if marker.rstrip { after.trim_start() } else { after }.len();
        }
        pieces.push(Piece::Text(&text[start..]));
        pieces
    }

    /// How many bytes at the start of `text` are a marker, or could become the start of one if a
    /// template joined or removed what follows.
    pub fn risky_start(&self, text: &str) -> Option<usize> {
        let first = text.chars().next()?;
        match self.at_start(text) {
            Some(marker) => (!marker.is_blank()).then_some(marker.content.len()),
            None if first.is_alphanumeric() || first.is_whitespace() => None,
            None => having(&self.sorted, 0, text.as_bytes()[0]).first().map(|_| first.len_utf8()),
        }
    }
}

/// Of sorted markers that agree before `at`, those that have `byte` there.
fn having(markers: &[Marker], at: usize, byte: u8) -> &[Marker] {
    let own = |marker: &Marker| marker.content.as_bytes().get(at).copied();
    let markers = &markers[markers.partition_point(|marker| own(marker) < Some(byte))..];
    &markers[..markers.partition_point(|marker| own(marker) == Some(byte))]
}
