//! Length, punctuation, politeness and variety.

use std::collections::HashSet;

use rehearsal_core::{
    Occasion, Typing, begins_in_lower_case, count_words, is_among, is_unpunctuated, length_band,
    plain_words,
};
use serde::Serialize;
use ts_rs::TS;

use crate::logs::all_texts;
use crate::{Language, UserTurns, percent};

const SHORT_WORDS: u32 = 3;
const POLITE: &str = "please pls plz thanks thank thx ty cheers sorry appreciate appreciated kindly \
                      grateful apologies apologize apologise";
/// Longer texts repeat more words, so variety is measured in stretches of one length.
const STRETCH: usize = 200;
/// With fewer turns, no difference is pointed out.
pub(super) const FEWEST_TURNS: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum StyleKind {
    MedianWords,
    Short,
    Unpunctuated,
    LowerCase,
    Polite,
    Variety,
}

/// All but the median are shares. What could not be measured is missing.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct StyleMeasure {
    pub kind: StyleKind,
    pub label: &'static str,
    pub simulated: Option<f64>,
    pub reference: Option<f64>,
    /// By over 2 words, or 10 points.
    pub differs: bool,
}

impl StyleMeasure {
    pub fn show(&self, figure: Option<f64>) -> String {
        match (figure, self.kind) {
            (None, _) => "-".to_owned(),
            (Some(words), StyleKind::MedianWords) => words.to_string(),
            (Some(share), _) => percent(share),
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Style {
    median_words: Option<f64>,
    short: Option<f64>,
    unpunctuated: Option<f64>,
    lower_case: Option<f64>,
    polite: Option<f64>,
    variety: Option<f64>,
}

impl Style {
    pub fn of_turns(users: &[UserTurns], language: Language) -> Self {
        let lengths = Vec::from_iter(all_texts(users).map(|text| (count_words(text), 1.0)));
        let share = |has: fn(&str) -> bool| {
            let having = all_texts(users).filter(|text| has(text)).count();
            (!lengths.is_empty()).then(|| having as f64 / lengths.len() as f64)
        };
        Self {
            short: share(|text| count_words(text) <= SHORT_WORDS),
            unpunctuated: share(is_unpunctuated),
            lower_case: share(begins_in_lower_case),
            polite: share(is_polite).filter(|_| language != Language::Other),
            variety: variety(users),
            median_words: median(lengths),
        }
    }

    /// What people who type so would come to on the occasions that `users` met.
    pub fn of_typing(typing: &Typing, users: &[UserTurns]) -> Self {
        let mut lengths = Vec::new();
        for occasion in [Occasion::Opening, Occasion::Answer, Occasion::Other] {
            let met = users.iter().flat_map(|it| &it.0).filter(|turn| turn.0 == occasion).count();
            let each = typing.words(occasion);
            lengths.extend(each.iter().map(|&words| (words, met as f64 / each.len() as f64)));
        }
        let total: f64 = lengths.iter().map(|(_, weight)| weight).sum();
        let share = |chance: &dyn Fn(u32) -> f64| {
            let weighted = lengths.iter().map(|&(words, weight)| chance(words) * weight);
            (total > 0.0).then(|| weighted.sum::<f64>() / total)
        };
        Self {
            short: share(&|words| f64::from(words <= SHORT_WORDS)),
            unpunctuated: share(&|words| typing.unpunctuated[length_band(words)]),
            lower_case: share(&|words| typing.lower_case[length_band(words)]),
            median_words: median(lengths),
            ..Self::default()
        }
    }

    /// Politeness and variety are those of the turns behind [`Typing::usual`].
    pub fn usual(users: &[UserTurns]) -> Self {
        Self { polite: Some(0.18), variety: Some(0.64), ..Self::of_typing(&Typing::usual(), users) }
    }

    pub fn beside(self, reference: Self, can_compare: bool) -> Vec<StyleMeasure> {
        use StyleKind::*;
        let measure = |kind, label, figure: fn(Self) -> Option<f64>| {
            let (simulated, reference) = (figure(self), figure(reference));
            let margin = if kind == MedianWords { 2.0 } else { 0.1 };
            let is_apart = simulated.zip(reference).is_some_and(|(a, b)| (a - b).abs() > margin);
            StyleMeasure { kind, label, simulated, reference, differs: can_compare && is_apart }
        };
        vec![
            measure(MedianWords, "Median words a turn", |it| it.median_words),
            measure(Short, "Turns of 3 words or fewer", |it| it.short),
            measure(Unpunctuated, "No closing punctuation", |it| it.unpunctuated),
            measure(LowerCase, "Begins in lower case", |it| it.lower_case),
            measure(Polite, "Says please, thanks or sorry", |it| it.polite),
            measure(Variety, "Different words in every 200", |it| it.variety),
        ]
    }
}

/// The lower one, of lengths with their weights.
fn median(mut lengths: Vec<(u32, f64)>) -> Option<f64> {
    lengths.retain(|(_, weight)| *weight > 0.0);
    lengths.sort_by_key(|(words, _)| *words);
    let mut left = lengths.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let middle = lengths.into_iter().find(|(_, weight)| {
        left -= weight;
        left <= 1e-9
    });
    middle.map(|(words, _)| f64::from(words))
}

fn is_polite(text: &str) -> bool {
    plain_words(text).any(|word| is_among(POLITE, &word))
}

/// The mean segmental type-token ratio. Turns are shuffled, so that a stretch holds many users.
fn variety(users: &[UserTurns]) -> Option<f64> {
    let mut turns = Vec::from_iter(all_texts(users));
    turns.sort_unstable();
    fastrand::Rng::with_seed(1).shuffle(&mut turns);
    let all = Vec::from_iter(turns.into_iter().flat_map(plain_words));
    let distinct = all.chunks_exact(STRETCH).map(|it| HashSet::<&String>::from_iter(it).len());
    let measured = all.len() - all.len() % STRETCH;
    (measured > 0).then(|| distinct.sum::<usize>() as f64 / measured as f64)
}
