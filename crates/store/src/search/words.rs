//! Splits text into the words that are indexed, looked for and marked.
//!
//! A change here needs a migration that puts every conversation back among the `unindexed`.

use std::ops::Range;

use icu_normalizer::DecomposingNormalizer;
use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

/// What a character does to the word that is being read.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Letter,
    /// It begins a word that no letter continues, because its script leaves no spaces.
    Alone,
    /// It is a part of the character before it.
    Mark,
    Ignored,
    Gap,
}

/// Stands between two characters that are words alone when something parts them. Without it 환불
/// (refund) would be found in 교환 불가 (no exchanges). No text yields it otherwise.
const PARTING: &str = "·";

/// Shows `visit` each word, in lower case and without accents, with its place in the text.
pub(super) fn each_word(text: &str, mut visit: impl FnMut(&str, Range<usize>)) {
    let (mut word, mut place, mut takes_letters) = (String::new(), 0..0, false);
    let (mut follows_alone, mut is_parted) = (false, false);
    let mut read = |character: char, kind: Kind, at: Range<usize>| {
        let ends_word = match kind {
            Kind::Letter => !takes_letters,
            Kind::Alone | Kind::Gap => true,
            Kind::Mark | Kind::Ignored => false,
        };
        if ends_word {
            if !word.is_empty() {
                visit(&word, place.clone());
                word.clear();
            }
            if kind == Kind::Alone && follows_alone && is_parted {
                visit(PARTING, at.start..at.start);
            }
            takes_letters = kind == Kind::Letter;
            is_parted = kind == Kind::Gap;
            follows_alone = kind == Kind::Alone || (is_parted && follows_alone);
        }
        if word.is_empty() {
            place.start = at.start;
        }
        place.end = at.end;
        if !matches!(kind, Kind::Gap | Kind::Ignored) {
            push_folded(&mut word, character);
        }
    };
    let decomposer = DecomposingNormalizer::new_nfkd();
    for (start, character) in text.char_indices() {
        let at = start..start + character.len_utf8();
        // Decomposing a symbol would join "™" to the name before it.
        if matches!(character, '\0'..='\x7f' | '\u{4e00}'..='\u{9fff}') || is_symbol(character) {
            read(character, kind_of(character), at);
        } else {
            let parts = decomposer.normalize_iter(std::iter::once(character));
            parts.for_each(|part| read(part, kind_of(part), at.clone()));
        }
    }
    read(' ', Kind::Gap, text.len()..text.len());
}

/// Adds the text's words in a form that FTS5's `ascii` tokenizer splits as [`each_word`] does.
pub(super) fn push_words(words: &mut String, text: &str) {
    if text.is_ascii() {
        words.push_str(text);
    } else {
        each_word(text, |word, _| words.extend([word, " "]));
    }
}

fn kind_of(character: char) -> Kind {
    match character {
        'a'..='z' | 'A'..='Z' | '0'..='9' => Kind::Letter,
        '\0'..='\x7f' => Kind::Gap,
        '\u{4e00}'..='\u{9fff}' => Kind::Alone,
        // Accents, the soft hyphen, Arabic's stretching and vowels, joiners and variation selectors.
        '\u{300}'..='\u{36f}'
        | '\u{ad}'
        | '\u{640}'
        | '\u{64b}'..='\u{65f}'
        | '\u{200c}'..='\u{200f}'
        | '\u{fe00}'..='\u{fe0f}'
        | '\u{e0100}'..='\u{e01ef}' => Kind::Ignored,
        // The vowel and the final consonant of a Korean syllable.
        '\u{1160}'..='\u{11ff}' => Kind::Mark,
        _ => match category(character) {
            // Hebrew's vowels.
            GeneralCategory::NonspacingMark if matches!(character, '\u{591}'..='\u{5c7}') => {
                Kind::Ignored
            }
            GeneralCategory::NonspacingMark | GeneralCategory::SpacingMark => Kind::Mark,
            GeneralCategory::OtherSymbol => Kind::Alone,
            _ if !character.is_alphanumeric() => Kind::Gap,
            _ if is_unspaced(character) => Kind::Alone,
            _ => Kind::Letter,
        },
    }
}

/// Thai, Lao, Burmese, Korean, Khmer, Japanese and Chinese. Korean has spaces, but writes its
/// particles onto its words.
fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1100}'..='\u{115f}'
        | '\u{1780}'..='\u{17ff}' | '\u{3000}'..='\u{9fff}' | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{3ffff}')
}

fn is_symbol(character: char) -> bool {
    category(character) == GeneralCategory::OtherSymbol
}

fn category(character: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(character)
}

fn push_folded(word: &mut String, character: char) {
    if character.is_ascii() {
        return word.push(character.to_ascii_lowercase());
    }
    for lower in character.to_lowercase() {
        // Unicode does not decompose these, but people type them so.
        match lower {
            'ß' => word.push_str("ss"),
            'æ' => word.push_str("ae"),
            'œ' => word.push_str("oe"),
            'ø' => word.push('o'),
            'ł' => word.push('l'),
            'đ' => word.push('d'),
            'ı' => word.push('i'),
            'ς' => word.push('σ'),
            other => word.push(other),
        }
    }
}
