//! How well logistic regression on word and character n-grams tells simulated turns from real ones.

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use rehearsal_core::plain_words;
use serde::Serialize;
use ts_rs::TS;

use crate::logs::has_placeholder;
use crate::{CONFIDENCE, UserTurns};

const FOLDS: usize = 5;
const FEWEST_CONVERSATIONS: usize = 2 * FOLDS;
const FEWEST_REAL_TURNS: usize = 100;
const FEWEST_SIMULATED_TURNS: usize = 30;
/// On each side. These keep the work under a second, however large the run.
const MOST_TURNS: usize = 1500;
const MOST_TURNS_OF_ONE: usize = 20;
const MOST_CHARACTERS: usize = 300;

const EPOCHS: usize = 12;
const RESAMPLES: usize = 400;
/// Each pair of conversations meets twice, as either teaches the fold that scores the other. Where
/// the sides are alike that doubles the variance, which resampling fixed scores does not see.
const WIDENING: f64 = std::f64::consts::SQRT_2;
const TELLING_WORDS: usize = 8;
/// A rarer word may be one person's name.
const FEWEST_USERS_OF_A_WORD: usize = 3;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Discernment {
    /// The chance that a simulated turn is ranked above a real one. 0.5 is guessing.
    pub auc: f64,
    /// At 95%, from resampling whole conversations.
    pub interval: [f64; 2],
    pub simulated_turns: u64,
    pub real_turns: u64,
    /// The words that count most towards each side, the strongest first.
    pub simulated_words: Vec<String>,
    pub real_words: Vec<String>,
    pub sentence: String,
}

struct Turn {
    is_simulated: bool,
    /// Counts on its own side.
    conversation: usize,
    /// Numbers of n-grams, with their weights.
    features: Vec<(usize, f32)>,
}

/// The error says which side has too few turns.
pub(super) fn discern(simulated: &[UserTurns], real: &[UserTurns]) -> Result<Discernment, String> {
    let mut random = Rng::with_seed(1);
    let simulated = usable(simulated, "the run has", FEWEST_SIMULATED_TURNS, &mut random)?;
    let real = usable(real, "the logs have", FEWEST_REAL_TURNS, &mut random)?;
    let (mut grams, mut turns) = (Grams::default(), Vec::new());
    for (is_simulated, side) in [(true, &simulated), (false, &real)] {
        for (conversation, texts) in side.iter().enumerate() {
            for text in texts {
                let features = grams.count(text, (is_simulated, conversation));
                turns.push(Turn { is_simulated, conversation, features });
            }
        }
    }
    let all = turns.len();
    turns.iter_mut().for_each(|turn| grams.weigh(&mut turn.features, all));

    let (mut scored, mut summed) = (Vec::new(), vec![0.0; grams.uses.len()]);
    for fold in 0..FOLDS {
        let (held_out, known): (Vec<&Turn>, Vec<&Turn>) =
            turns.iter().partition(|turn| turn.conversation % FOLDS == fold);
        let model = Regression::fit(known, summed.len(), &mut random);
        scored.extend(held_out.into_iter().map(|turn| (model.score(turn), turn)));
        summed.iter_mut().zip(model.weights).for_each(|(sum, weight)| *sum += weight);
    }
    scored.sort_by(|a, b| a.0.total_cmp(&b.0));

    let auc = area(&scored, |_| 1.0);
    let interval = resampled(&scored, [real.len(), simulated.len()], &mut random)
        .map(|end| (auc + WIDENING * (end - auc)).clamp(0.0, 1.0));
    let simulated_turns = turns.iter().filter(|turn| turn.is_simulated).count() as u64;
    let telling = |sign| if interval[0] > 0.5 { grams.telling(&summed, sign) } else { Vec::new() };
    Ok(Discernment {
        auc,
        interval,
        simulated_turns,
        real_turns: all as u64 - simulated_turns,
        simulated_words: telling(1.0),
        real_words: telling(-1.0),
        sentence: sentence(auc, interval),
    })
}

/// Conversations in a random order, up to the limit. A placeholder would give its turn away.
fn usable<'a>(
    users: &'a [UserTurns],
    side: &str,
    fewest: usize,
    random: &mut Rng,
) -> Result<Vec<Vec<&'a str>>, String> {
    let typed = |user: &'a UserTurns| {
        Vec::from_iter(user.texts().filter(|it| !has_placeholder(it)).take(MOST_TURNS_OF_ONE))
    };
    let mut chosen = Vec::from_iter(users.iter().map(typed).filter(|texts| !texts.is_empty()));
    random.shuffle(&mut chosen);
    let mut turns = 0;
    chosen.retain(|texts| {
        let fits = turns < MOST_TURNS;
        turns += if fits { texts.len() } else { 0 };
        fits
    });
    if turns < fewest || chosen.len() < FEWEST_CONVERSATIONS {
        return Err(format!(
            "No classifier was tried: it needs {fewest} turns in {FEWEST_CONVERSATIONS} \
             conversations, and {side} {turns} in {}.",
            chosen.len()
        ));
    }
    Ok(chosen)
}

#[derive(Default)]
struct Grams {
    /// Keys begin with `w` for a word, `p` for a pair of words, and `c` for characters.
    numbers: HashMap<String, usize>,
    uses: Vec<Uses>,
}

#[derive(Default, Clone)]
struct Uses {
    turns: usize,
    users: usize,
    last_user: Option<(bool, usize)>,
}

impl Grams {
    fn count(&mut self, text: &str, user: (bool, usize)) -> Vec<(usize, f32)> {
        let letters = Vec::from_iter(text.chars().take(MOST_CHARACTERS));
        let words = Vec::from_iter(plain_words(&String::from_iter(&letters)));
        let marked = [&['\u{2}'][..], &letters, &['\u{3}']].concat();
        let runs = (2..=4).flat_map(|length| marked.windows(length));
        let keys = (words.iter().map(|word| format!("w{word}")))
            .chain(words.windows(2).map(|pair| format!("p{}", pair.join(" "))))
            .chain(runs.map(|run| ['c'].iter().chain(run).collect::<String>()));
        let mut counts = BTreeMap::<usize, f32>::new();
        for key in keys {
            let next = self.numbers.len();
            *counts.entry(*self.numbers.entry(key).or_insert(next)).or_default() += 1.0;
        }
        self.uses.resize(self.numbers.len(), Uses::default());
        for &number in counts.keys() {
            let uses = &mut self.uses[number];
            uses.turns += 1;
            uses.users += usize::from(uses.last_user.replace(user) != Some(user));
        }
        counts.into_iter().collect()
    }

    /// Turns counts into TF-IDF weights of length 1. No label has a say in them.
    fn weigh(&self, features: &mut [(usize, f32)], turns: usize) {
        for (number, value) in &mut *features {
            let rarity = ((1 + turns) as f32 / (1 + self.uses[*number].turns) as f32).ln() + 1.0;
            *value = (1.0 + value.ln()) * rarity;
        }
        let length = features.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
        features.iter_mut().for_each(|(_, value)| *value /= length);
    }

    fn telling(&self, weights: &[f32], sign: f32) -> Vec<String> {
        let words = self.numbers.iter().filter_map(|(key, &number)| {
            let (word, weight) = (key.strip_prefix('w')?, sign * weights[number]);
            let is_common = self.uses[number].users >= FEWEST_USERS_OF_A_WORD;
            (weight > 0.0 && is_common && !word.contains(char::is_numeric))
                .then_some((weight, word))
        });
        let mut words = Vec::from_iter(words);
        words.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        words.into_iter().take(TELLING_WORDS).map(|(_, word)| word.to_owned()).collect()
    }
}

struct Regression {
    weights: Vec<f32>,
}

impl Regression {
    /// Stochastic gradient descent, in which both sides weigh the same. Stopping early stands in
    /// for a penalty, and the n-grams that every turn has for an intercept.
    fn fit(mut turns: Vec<&Turn>, features: usize, random: &mut Rng) -> Self {
        let mut model = Self { weights: vec![0.0; features] };
        let simulated =
            turns.iter().filter(|it| it.is_simulated).count() as f32 / turns.len() as f32;
        for epoch in 0..EPOCHS {
            random.shuffle(&mut turns);
            for turn in &turns {
                let miss = f32::from(turn.is_simulated) - 1.0 / (1.0 + (-model.score(turn)).exp());
                let share = if turn.is_simulated { simulated } else { 1.0 - simulated };
                let step = miss / (4.0 * share * (1 + epoch) as f32);
                turn.features.iter().for_each(|&(at, value)| model.weights[at] += step * value);
            }
        }
        model
    }

    fn score(&self, turn: &Turn) -> f32 {
        turn.features.iter().map(|&(at, value)| self.weights[at] * value).sum()
    }
}

/// The area under the ROC curve of turns in rising order of score. A tie counts half.
fn area(scored: &[(f32, &Turn)], weight: impl Fn(&Turn) -> f64) -> f64 {
    let (mut real, mut simulated, mut wins) = (0.0, 0.0, 0.0);
    for tied in scored.chunk_by(|a, b| a.0 == b.0) {
        let mut here = [0.0; 2];
        tied.iter().for_each(|(_, turn)| here[usize::from(turn.is_simulated)] += weight(turn));
        wins += here[1] * (real + here[0] / 2.0);
        (real, simulated) = (real + here[0], simulated + here[1]);
    }
    wins / (real * simulated)
}

/// `conversations` counts the real ones, then the simulated.
fn resampled(scored: &[(f32, &Turn)], conversations: [usize; 2], random: &mut Rng) -> [f64; 2] {
    let mut areas = Vec::from_iter((0..RESAMPLES).map(|_| {
        let drawn = conversations.map(|count| {
            let mut times = vec![0.0; count];
            (0..count).for_each(|_| times[random.usize(..count)] += 1.0);
            times
        });
        area(scored, |turn| drawn[usize::from(turn.is_simulated)][turn.conversation])
    }));
    areas.sort_by(f64::total_cmp);
    let tail = ((1.0 - CONFIDENCE) / 2.0 * RESAMPLES as f64) as usize;
    [areas[tail], areas[RESAMPLES - 1 - tail]]
}

fn sentence(auc: f64, [low, high]: [f64; 2]) -> String {
    let finding = match auc {
        _ if low <= 0.5 => "was not shown to tell simulated turns from real ones",
        ..=0.75 => "tells simulated turns from real ones only some of the time",
        ..=0.9 => "mostly tells simulated turns from real ones",
        _ => "easily tells simulated turns from real ones",
    };
    format!(
        "A simple classifier {finding}: AUC {auc:.2}, 95% interval {low:.2} to {high:.2}, where 0.5 \
         is guessing and 1 is always right. Other topics than those of the logs raise it by \
         themselves, so see whether the telling words are of manner or of subject."
    )
}
