//! Whether some text is English, which our word lists and the embedding model take for granted.

use std::collections::HashSet;
use std::sync::LazyLock;

use rehearsal_core::plain_words;

use super::{UserTurns, all_texts};

/// Common in English chat, and rare in other languages.
static COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let list = "about and any are at be but can could did does for from get got has have hello help \
                how if it just like much my need not our please should thank thanks that the there \
                they this want what when where which why with would yes you your";
    list.split_whitespace().collect()
});

const FEWEST_WORDS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    English,
    Other,
    /// Too little was said, or several languages are mixed.
    Unclear,
}

impl Language {
    pub fn of(users: &[UserTurns]) -> Self {
        let (mut all, mut common) = (0, 0);
        for word in
            all_texts(users).flat_map(plain_words).filter(|it| !it.contains(char::is_numeric))
        {
            // Scripts without spaces give long runs, each of which is several words.
            all += rehearsal_core::count_words(&word) as usize;
            common += usize::from(COMMON.contains(word.as_str()));
        }
        match (100 * common).checked_div(all).filter(|_| all >= FEWEST_WORDS) {
            Some(..5) => Self::Other,
            Some(12..) => Self::English,
            _ => Self::Unclear,
        }
    }
}
