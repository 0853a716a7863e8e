//! Byte-pair encoding: neighbouring tokens join, the best-ranked pair first.
//!
//! The tokenizers crate has this too, but it cannot rank by SentencePiece's scores, and it lets
//! ordinary text spell a marker that is also in the vocabulary.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::markers::Markers;
use super::spaces::SPACE;

pub struct Merges {
    tokens: HashMap<Box<str>, u32>,
    pairs: HashMap<(u32, u32), Merge>,
    /// By byte, the token such as `<0x0A>` that stands in for part of an unknown character.
    fallback: Vec<Option<u32>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Merge {
    pub rank: u32,
    pub token: u32,
}

impl Merges {
    pub fn new(spellings: &[String], markers: &Markers, falls_back: bool) -> Self {
        let mut tokens = HashMap::with_capacity(spellings.len());
        let mut fallback = vec![None; 256];
        for (token, spelling) in (0..).zip(spellings).filter(|(_, it)| !it.is_empty()) {
            match (fallback_byte(spelling).filter(|_| falls_back), markers.get(token)) {
                (Some(byte), _) => fallback[usize::from(byte)] = Some(token),
                (None, None) => drop(tokens.insert(spelling.as_str().into(), token)),
                (None, Some(marker)) if marker.is_blank() => {
                    let spelling = spelling.replace(' ', &SPACE.to_string());
                    tokens.entry(spelling.into()).or_insert(token);
                }
                (None, Some(_)) => {}
            }
        }
        Self { tokens, pairs: HashMap::new(), fallback }
    }

    /// Adds pairs, the best first.
    pub fn with_pairs<'a>(mut self, pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        self.pairs.reserve(pairs.size_hint().0);
        let mut joined = String::new();
        for (rank, (left, right)) in (0..).zip(pairs) {
            joined.clear();
            joined.extend([left, right]);
            if let (Some(pair), Some(token)) = (self.pair(left, right), self.token(&joined)) {
                self.pairs.insert(pair, Merge { rank, token });
            }
        }
        self
    }

    /// Lets any two tokens join that spell a third, whose score ranks them.
    pub fn with_scores(mut self, scores: &[f32]) -> Self {
        let mut ranked = scores.to_vec();
        ranked.sort_by(|a, b| b.total_cmp(a));
        for (spelling, &token) in &self.tokens {
            let rank = ranked.partition_point(|&score| score > scores[token as usize]) as u32;
            for (at, _) in spelling.char_indices().skip(1) {
                if let Some(pair) = self.pair(&spelling[..at], &spelling[at..]) {
                    self.pairs.insert(pair, Merge { rank, token });
                }
            }
        }
        self
    }

    pub fn token(&self, spelling: &str) -> Option<u32> {
        self.tokens.get(spelling).copied()
    }

    /// Every merge with its two parts, the best first.
    pub fn ranked(&self) -> Vec<(Merge, (u32, u32))> {
        let mut merges = Vec::from_iter(self.pairs.iter().map(|(&pair, &merge)| (merge, pair)));
        merges.sort_unstable();
        merges
    }

    /// A word's tokens. The word may be a whole prompt, so this takes n log n steps.
    pub fn apply(&self, word: &str) -> impl Iterator<Item = u32> + use<> {
        let mut tokens = self.letters(word);
        let mut next = Vec::from_iter(1..=tokens.len());
        let mut previous = Vec::from_iter((0..tokens.len()).map(|at| at.checked_sub(1)));
        let merge_at = |tokens: &[Option<u32>], next: &[usize], at: usize| {
            let merge = self.pairs.get(&(tokens[at]?, (*tokens.get(next[at])?)?))?;
            Some(Reverse((merge.rank, at, merge.token)))
        };
        let mut queue: BinaryHeap<_> =
            (0..tokens.len()).filter_map(|at| merge_at(&tokens, &next, at)).collect();
        while let Some(best @ Reverse((_, at, token))) = queue.pop() {
            if merge_at(&tokens, &next, at) != Some(best) {
                continue;
            }
            (tokens[at], tokens[next[at]]) = (Some(token), None);
            next[at] = next[next[at]];
            if let Some(before_next) = previous.get_mut(next[at]) {
                *before_next = Some(at);
            }
            let changed = previous[at].into_iter().chain([at]);
            queue.extend(changed.filter_map(|at| merge_at(&tokens, &next, at)));
        }
        tokens.into_iter().flatten()
    }

    /// As in transformers, a character that has neither a token nor bytes is left out.
    fn letters(&self, word: &str) -> Vec<Option<u32>> {
        let mut tokens = Vec::with_capacity(word.len());
        for letter in word.split_inclusive(|_| true) {
            match self.token(letter) {
                Some(token) => tokens.push(Some(token)),
                None => tokens.extend(letter.bytes().map(|it| self.fallback[usize::from(it)])),
            }
        }
        tokens.retain(Option::is_some);
        tokens
    }

    fn pair(&self, left: &str, right: &str) -> Option<(u32, u32)> {
        Some((self.token(left)?, self.token(right)?))
    }
}

pub fn fallback_byte(spelling: &str) -> Option<u8> {
    let digits = spelling.strip_prefix("<0x")?.strip_suffix('>').filter(|it| it.len() == 2)?;
    u8::from_str_radix(digits, 16).ok()
}
