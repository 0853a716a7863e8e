//! A tokenizer as GGUF lists it, which is all that llama.cpp reads.

use anyhow::{Context, Result, ensure};

use super::merges::fallback_byte;
use super::{Alphabet, Marker, Markers, Merges, SPACE, Spacing, Splitting, Vocabulary};

#[derive(Debug, Clone)]
pub struct TokenList {
    pub tokens: Vec<(String, TokenKind)>,
    pub scheme: Scheme,
}

#[derive(Debug, Clone)]
pub enum Scheme {
    /// Each merge is its two parts with a space between them.
    Bytes {
        splitting: Option<String>,
        merges: Vec<String>,
    },
    Characters {
        adds_space: bool,
        scores: Vec<f32>,
    },
}

/// With GGUF's numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TokenKind {
    Normal = 1,
    Unknown = 2,
    Control = 3,
    UserDefined = 4,
    Unused = 5,
    Byte = 6,
}

impl TokenList {
    pub(super) fn read(&self) -> Result<Vocabulary> {
        self.vocabulary().context("the file's tokenizer cannot be used")
    }

    fn vocabulary(&self) -> Result<Vocabulary> {
        let (mut spellings, mut markers) = (Vec::with_capacity(self.tokens.len()), Vec::new());
        for (id, (text, kind)) in (0..).zip(&self.tokens) {
            spellings.push(if *kind == TokenKind::Unused { String::new() } else { text.clone() });
            if matches!(kind, TokenKind::Unknown | TokenKind::Control | TokenKind::UserDefined) {
                let special = *kind != TokenKind::UserDefined;
                markers.push(Marker { id, content: text.clone(), special, ..Marker::default() });
            }
        }
        let markers = Markers::new(markers);
        let (alphabet, merges) = match &self.scheme {
            Scheme::Bytes { splitting, merges } => {
                let name = splitting.as_deref().context(
                    "it does not name its pre-tokenizer; get a newer conversion of the model",
                )?;
                let pairs = merges.iter().filter_map(|pair| pair.split_once(' '));
                (
                    Alphabet::Bytes(Splitting::named(name)?.into()),
                    Merges::new(&spellings, &markers, false).with_pairs(pairs),
                )
            }
            Scheme::Characters { adds_space, scores } => {
                ensure!(scores.len() == spellings.len(), "it does not have a score for each token");
                (
                    Alphabet::Characters(Spacing::from_flag(*adds_space)),
                    Merges::new(&spellings, &markers, true).with_scores(scores),
                )
            }
        };
        Ok(Vocabulary { spellings, markers, merges, alphabet })
    }
}

impl Vocabulary {
    /// Lists `size` tokens, one for each row of a model's embeddings.
    pub fn list(&self, size: usize) -> TokenList {
        let tokens = (0..size as u32).map(|id| self.listed(id)).collect();
        let mut ranked = self.merges.ranked();
        ranked.retain(|(merge, _)| (merge.token as usize) < size);
        let scheme = match &self.alphabet {
            Alphabet::Bytes(splitting) => {
                let spelt = |token: u32| &self.spellings[token as usize];
                let merges = ranked.iter().map(|&(_, (a, b))| format!("{} {}", spelt(a), spelt(b)));
                let splitting = splitting.name.map(str::to_owned);
                Scheme::Bytes { splitting, merges: merges.collect() }
            }
            Alphabet::Characters(spacing) => {
                const NEVER_MERGED: f32 = -1e9;
                let mut scores = vec![NEVER_MERGED; size];
                for (merge, _) in ranked.iter().rev() {
                    scores[merge.token as usize] = -1.0 - merge.rank as f32;
                }
                Scheme::Characters { adds_space: spacing.flag(), scores }
            }
        };
        TokenList { tokens, scheme }
    }

    fn listed(&self, id: u32) -> (String, TokenKind) {
        let characters = matches!(self.alphabet, Alphabet::Characters(_));
        let spelling = self.spellings.get(id as usize).cloned().unwrap_or_default();
        match self.marker(id) {
            _ if spelling.is_empty() => (format!("[PAD{id}]"), TokenKind::Unused),
            _ if characters && fallback_byte(&spelling).is_some() => (spelling, TokenKind::Byte),
            None => (spelling, TokenKind::Normal),
            Some(marker) if marker.special => (marker.content.clone(), TokenKind::Control),
            // llama.cpp looks for these in the text before it rewrites the spaces.
            Some(marker) if characters && marker.is_blank() => {
                (marker.content.replace(SPACE, " "), TokenKind::UserDefined)
            }
            Some(marker) => (marker.content.clone(), TokenKind::UserDefined),
        }
    }
}
