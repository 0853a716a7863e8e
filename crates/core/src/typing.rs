//! How people type, as figures that can be measured in logs and followed by a simulator.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Message, Role};

/// The most words in each band of lengths but the last, which has no limit.
const BAND_LIMITS: [u32; 4] = [1, 3, 6, 12];
pub const LENGTH_BANDS: usize = BAND_LIMITS.len() + 1;

/// How many lengths stand for the turns of one occasion.
const QUANTILES: usize = 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Typing {
    /// Lengths in words, each as likely as any other, of a conversation's first turn.
    pub opening_words: Vec<u32>,
    /// The same after the chatbot has asked something.
    pub answer_words: Vec<u32>,
    pub other_words: Vec<u32>,
    /// The share without closing punctuation, among turns of 1, 2-3, 4-6, 7-12 and more words.
    pub unpunctuated: [f64; LENGTH_BANDS],
    /// The share that begins in lower case, in the same bands.
    pub lower_case: [f64; LENGTH_BANDS],
    pub samples: Vec<String>,
}

/// What a user's turn follows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Opening,
    Answer,
    Other,
}

impl Occasion {
    pub fn after(earlier: &[Message]) -> Self {
        match earlier.iter().rposition(|message| message.role == Role::User) {
            None => Self::Opening,
            Some(last) => {
                let mut replies = earlier[last..].iter().filter(|it| it.role == Role::Assistant);
                let asks = replies.any(|reply| reply.content.contains(['?', '？', '؟']));
                if asks { Self::Answer } else { Self::Other }
            }
        }
    }

    /// What the user said in a conversation, and when.
    pub fn of_turns(messages: &[Message]) -> impl Iterator<Item = (Self, &str)> {
        let is_turn = |it: &Message| it.role == Role::User && !it.content.trim().is_empty();
        let turns = messages.iter().enumerate().filter(move |(_, message)| is_turn(message));
        turns.map(|(at, message)| (Self::after(&messages[..at]), message.content.trim()))
    }
}

impl Typing {
    /// Measured on 1,324 turns of 150 dialogues of the STAR dataset (Mosig, Mehri and Kober, 2020),
    /// in which paid workers typed to a task-oriented assistant in English.
    pub fn usual() -> Self {
        Self {
            opening_words: vec![1, 1, 1, 1, 1, 1, 1, 5, 7, 8, 9, 9, 10, 12, 14, 15, 17, 19, 23, 27],
            answer_words: vec![1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 11, 13, 14, 17, 21, 25],
            other_words: vec![1, 1, 1, 2, 3, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 15, 17, 20, 27],
            unpunctuated: [0.92, 0.73, 0.5, 0.37, 0.31],
            lower_case: [0.38, 0.27, 0.22, 0.11, 0.09],
            samples: Vec::new(),
        }
    }

    /// The figures of some turns, with no samples. An occasion or a band that has no turns takes
    /// the figure of them all. No turns give nothing.
    pub fn measure<'a>(turns: impl IntoIterator<Item = (Occasion, &'a str)>) -> Option<Self> {
        let turns = Vec::from_iter(turns.into_iter().map(|(occasion, text)| {
            (
                occasion,
                count_words(text).max(1),
                [is_unpunctuated(text), begins_in_lower_case(text)],
            )
        }));
        let lengths = |wanted: Option<Occasion>| {
            let chosen = turns.iter().filter(|turn| wanted.is_none_or(|it| it == turn.0));
            quantiles(chosen.map(|turn| turn.1).collect())
        };
        let share = |habit: usize, band: Option<usize>| {
            let chosen =
                turns.iter().filter(|turn| band.is_none_or(|it| it == length_band(turn.1)));
            let (having, all) = chosen.fold((0_u32, 0_u32), |(having, all), it| {
                (having + u32::from(it.2[habit]), all + 1)
            });
            (all > 0).then(|| (100.0 * f64::from(having) / f64::from(all)).round() / 100.0)
        };
        let shares = |habit| {
            let overall = share(habit, None)?;
            Some(std::array::from_fn(|band| share(habit, Some(band)).unwrap_or(overall)))
        };
        let words = |occasion| lengths(Some(occasion)).or_else(|| lengths(None));
        Some(Self {
            opening_words: words(Occasion::Opening)?,
            answer_words: words(Occasion::Answer)?,
            other_words: words(Occasion::Other)?,
            unpunctuated: shares(0)?,
            lower_case: shares(1)?,
            samples: Vec::new(),
        })
    }

    pub fn words(&self, occasion: Occasion) -> &[u32] {
        match occasion {
            Occasion::Opening => &self.opening_words,
            Occasion::Answer => &self.answer_words,
            Occasion::Other => &self.other_words,
        }
    }
}

fn quantiles(mut lengths: Vec<u32>) -> Option<Vec<u32>> {
    lengths.sort_unstable();
    let middle_of = |slice: usize| lengths.get((2 * slice + 1) * lengths.len() / (2 * QUANTILES));
    (0..QUANTILES).map(|slice| middle_of(slice).copied()).collect()
}

/// The position of a length in [`Typing::unpunctuated`] and [`Typing::lower_case`].
pub fn length_band(words: u32) -> usize {
    BAND_LIMITS.partition_point(|&limit| limit < words)
}

/// What white space sets apart. Chinese and Japanese have none, so two of their characters count
/// as a word.
pub fn count_words(text: &str) -> u32 {
    let is_unspaced = |c: &char| matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    let words = |piece: &str| piece.chars().filter(is_unspaced).count().div_ceil(2).max(1);
    text.split_whitespace().map(words).sum::<usize>() as u32
}

pub fn is_closing_mark(character: char) -> bool {
    ".!?…。！？؟।".contains(character)
}

pub fn is_unpunctuated(text: &str) -> bool {
    !text.trim_end().ends_with(is_closing_mark)
}

pub fn begins_in_lower_case(text: &str) -> bool {
    text.trim_start().starts_with(char::is_lowercase)
}
