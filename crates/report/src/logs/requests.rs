//! What a user came for, and which requests belong together.

use rehearsal_core::{count_words, on_one_line};

use super::UserTurns;

/// Shorter turns are mostly greetings and answers.
const TELLING_WORDS: u32 = 3;
/// A request often takes a few turns to come out, and what follows it is detail.
const ENOUGH_WORDS: u32 = 12;
const MOST_CHARACTERS: usize = 300;
/// Unrelated sentences score under 0.3 with MiniLM, and paraphrases over 0.6.
const CLOSE: f32 = 0.45;

/// The first turns that say something, on one line.
pub fn request_of(user: &UserTurns) -> String {
    let says_more = user.texts().any(|text| count_words(text) >= TELLING_WORDS);
    let (mut pieces, mut words) = (Vec::new(), 0);
    for text in user.texts().filter(|text| !says_more || count_words(text) >= TELLING_WORDS) {
        pieces.push(on_one_line(text));
        words += count_words(text);
        if words >= ENOUGH_WORDS {
            break;
        }
    }
    pieces.join(" / ").chars().take(MOST_CHARACTERS).collect()
}

/// The members of a cluster that are like the rest of it, in their order. Clustering puts every
/// vector somewhere, which alone would make any logs seem covered.
pub fn close_members(vectors: &[Vec<f32>], members: &[usize]) -> Vec<usize> {
    let mut sum = vec![0.0; vectors.first().map_or(0, Vec::len)];
    for &member in members {
        sum.iter_mut().zip(&vectors[member]).for_each(|(total, value)| *total += value);
    }
    let is_close = |member: &usize| {
        let own = &vectors[*member];
        let others = || sum.iter().zip(own).map(|(total, value)| total - value);
        let length = others().map(|value| value * value).sum::<f32>().sqrt();
        length > 0.01 && others().zip(own).map(|(a, b)| a * b).sum::<f32>() >= CLOSE * length
    };
    members.iter().copied().filter(is_close).collect()
}
