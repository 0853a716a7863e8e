//! Text to tokens and back, with a tokenizer's added tokens kept apart from ordinary text.

use anyhow::{Result, anyhow, ensure};
use tokenizers::{AddedToken, AddedVocabulary, DecoderWrapper, ModelWrapper, Tokenizer};

pub struct Vocabulary {
    /// Knows nothing of the markers, so no text can turn into one.
    plain: Tokenizer,
    /// The added tokens, such as `<|im_end|>` and `<think>`, longest first.
    markers: Vec<(u32, AddedToken)>,
    /// By byte, whether some marker begins with it.
    begins_marker: [bool; 256],
}

pub enum Piece<'a> {
    Text(&'a str),
    Marker(u32),
}

impl Vocabulary {
    /// Reads a tokenizer.json.
    pub fn new(json: &str) -> Result<Self> {
        let invalid = |error| anyhow!("tokenizer.json cannot be read: {error}");
        let mut plain = Tokenizer::from_bytes(json).map_err(invalid)?;
        ensure!(
            matches!(plain.get_model(), ModelWrapper::BPE(_))
                && matches!(plain.get_decoder(), Some(DecoderWrapper::ByteLevel(_))),
            "the model's tokenizer is not supported; choose a model that uses byte-level BPE"
        );
        let mut markers: Vec<_> = plain.get_added_tokens_decoder().into_iter().collect();
        markers.retain(|(_, marker)| !marker.content.is_empty());
        markers.sort_by_key(|(id, marker)| (std::cmp::Reverse(marker.content.len()), *id));
        let mut begins_marker = [false; 256];
        for (_, marker) in &markers {
            begins_marker[usize::from(marker.content.as_bytes()[0])] = true;
        }
        plain.with_added_vocabulary(AddedVocabulary::new()).with_padding(None);
        plain.with_truncation(None).map_err(invalid)?;
        Ok(Self { plain, markers, begins_marker })
    }

    /// Tokenises text as ordinary text, whatever it holds.
    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        let encoding = self.plain.encode_fast(text, false);
        Ok(encoding.map_err(|error| anyhow!("cannot tokenise the text: {error}"))?.get_ids().into())
    }

    /// One more than the largest token.
    pub fn size(&self) -> u32 {
        let markers = self.markers.iter().map(|(id, _)| id + 1);
        markers.fold(self.plain.get_vocab_size(false) as u32, u32::max)
    }

    /// The bytes that a token stands for, which may be part of a character.
    pub fn bytes(&self, token: u32) -> Vec<u8> {
        match self.marker(token) {
            Some(marker) => marker.content.clone().into_bytes(),
            None => self.spelling(token).unwrap_or_default().chars().filter_map(byte).collect(),
        }
    }

    /// An ordinary token as tokenizer.json writes it.
    pub fn spelling(&self, token: u32) -> Option<String> {
        self.plain.id_to_token(token)
    }

    pub fn marker(&self, token: u32) -> Option<&AddedToken> {
        self.markers.iter().find(|(id, _)| *id == token).map(|(_, marker)| marker)
    }

    pub fn marker_named(&self, text: &str) -> Option<u32> {
        self.markers.iter().find(|(_, marker)| marker.content == text).map(|(id, _)| *id)
    }

    /// Splits a template's output at its markers.
    pub fn split<'a>(&self, text: &'a str) -> Vec<Piece<'a>> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        for (at, _) in text.char_indices() {
            let Some((id, marker)) = self.marker_at(&text[at..]).filter(|_| at >= start) else {
                continue;
            };
            let (before, after) = (&text[start..at], &text[at + marker.content.len()..]);
            pieces.push(Piece::Text(if marker.lstrip { before.trim_end() } else { before }));
            pieces.push(Piece::Marker(*id));
            start = text.len() - if marker.rstrip { after.trim_start() } else { after }.len();
        }
        pieces.push(Piece::Text(&text[start..]));
        pieces
    }

    /// How many bytes at the start of `text` are a marker, or could become the start of one if a
    /// template joined or removed what follows. Added runs of white space are ordinary text.
    pub fn risky_start(&self, text: &str) -> Option<usize> {
        let first = text.chars().next()?;
        if !self.begins_marker[usize::from(text.as_bytes()[0])] {
            return None;
        }
        match self.marker_at(text) {
            Some((_, marker)) => {
                (!marker.content.trim().is_empty()).then_some(marker.content.len())
            }
            None if first.is_alphanumeric() || first.is_whitespace() => None,
            None => Some(first.len_utf8()),
        }
    }

    fn marker_at(&self, text: &str) -> Option<&(u32, AddedToken)> {
        let first = *text.as_bytes().first()?;
        let found = || self.markers.iter().find(|(_, marker)| text.starts_with(&marker.content));
        self.begins_marker[usize::from(first)].then(found)?
    }
}

/// Byte-level BPE writes a printable byte as itself, and the others in order from U+0100.
fn byte(character: char) -> Option<u8> {
    match u32::from(character) {
        code @ ..=0xff => Some(code as u8),
        code => (0..=0x20).chain(0x7f..=0xa0).chain([0xad]).nth(code as usize - 0x100),
    }
}
