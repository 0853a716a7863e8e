//! A few real turns that stand for all of them.

use std::collections::HashSet;

use rehearsal_core::count_words;

use super::{UserTurns, has_placeholder};

const SEED: u64 = 1;
const MOST_WORDS: u32 = 30;
const MOST_CHARACTERS: usize = 200;

/// Up to `wanted` distinct turns as they were typed, spread over occasions and lengths as all turns
/// are. The same logs always give the same ones.
pub fn samples(users: &[UserTurns], wanted: usize) -> Vec<String> {
    let is_fit = |text: &str| {
        count_words(text) <= MOST_WORDS
            && text.chars().count() <= MOST_CHARACTERS
            && !text.contains(char::is_control)
            && !has_placeholder(text)
    };
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut turns = Vec::from_iter(users.iter().flat_map(|it| &it.0).filter(|it| is_fit(&it.1)));
    random.shuffle(&mut turns);
    turns.sort_by_cached_key(|(occasion, text)| (*occasion as u8, count_words(text)));

    let (mut chosen, mut taken) = (Vec::new(), HashSet::new());
    for slice in 0..wanted {
        let middle = (2 * slice + 1) * turns.len() / (2 * wanted);
        // A turn that was taken gives way to its nearest neighbour, which is about as long.
        let outwards = (0..turns.len()).flat_map(|by| [Some(middle + by), middle.checked_sub(by)]);
        let mut nearby = outwards.filter_map(|at| Some(&turns.get(at?)?.1));
        chosen.extend(nearby.find(|text| taken.insert(text.to_lowercase())).cloned());
    }
    random.shuffle(&mut chosen);
    chosen
}
