//! What two texts have in common, word by word.

use std::collections::HashSet;

use rehearsal_core::{is_among, plain_words};

const FILLERS: &str = "a about an and any are as at be can could did do does for from get give has \
     have her his how i in is it its like may me my need of on or our please s tell that the their \
     them there they this to us want was we what when where which who will with would you your";

pub(super) fn words(text: &str) -> Vec<String> {
    plain_words(text).collect()
}

/// The starts of the words that carry meaning, so that "ordered" meets "order".
pub(super) fn stems(text: &str) -> HashSet<String> {
    let meaningful = plain_words(text).filter(|word| !is_among(FILLERS, word));
    let stem = |word: String| match word.chars().all(char::is_alphabetic) {
        true => word.strip_suffix('s').unwrap_or(&word).chars().take(5).collect(),
        false => word,
    };
    meaningful.map(stem).collect()
}

/// Whether `text` has all the words of `part` in a row, and they are at least `shortest`.
pub(super) fn holds(text: &str, part: &str, shortest: usize) -> bool {
    let part = words(part);
    part.len() >= shortest && words(text).windows(part.len()).any(|window| window == part)
}

/// Whether some `length` words in a row are in both.
pub(super) fn share_a_run(one: &str, other: &str, length: usize) -> bool {
    let (one, other) = (words(one), words(other));
    let runs: HashSet<_> = one.windows(length).collect();
    other.windows(length).any(|run| runs.contains(run))
}
