//! People's names: where a model saw them, and wherever else their words recur.
//!
//! Each word has its own placeholder, so that "Maria", "Ms Garcia" and a tool's `first_name` can
//! still be matched with "Maria Garcia".

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rehearsal_core::worker::NameWord;

use super::passages::Passage;
use super::{Find, Kind, pattern};

/// A field that holds more than this is not only a name.
const LONGEST_NAME: usize = 80;

const DETERMINERS: [&str; 8] = ["a", "an", "the", "my", "your", "our", "their", "any"];

/// Taggers often take these for the start of the name that follows.
const GREETINGS: [&str; 16] = [
    "hi", "hello", "hey", "dear", "thanks", "thank", "cheers", "regards", "sorry", "welcome", "mr",
    "mrs", "ms", "miss", "dr", "sir",
];

static NAME_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    let whose = "first|last|middle|given|family|sur|fore|full|customer|passenger|guest|patient|\
                 recipient|holder|cardholder";
    pattern(&format!(r"(?-u)\b(?:{whose})s? ?name: $"))
});

static INTRODUCTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)my (?:\w+ )?name(?: is|['’]s) (\p{L}{2,30})(?: (\p{L}{2,30}))?")
});

/// What follows "my name is" without being the name.
const NOT_NAMES: [&str; 20] = [
    "and",
    "but",
    "im",
    "my",
    "not",
    "on",
    "in",
    "the",
    "also",
    "still",
    "now",
    "actually",
    "wrong",
    "spelled",
    "spelt",
    "misspelled",
    "misspelt",
    "incorrect",
    "missing",
    "from",
];

#[derive(Default)]
pub struct Names {
    /// The model's finds in this batch's texts.
    found: HashMap<String, Vec<Range<usize>>>,
    /// Each word of a name, in lower case, with whether the model knows it as an everyday word.
    words: HashMap<String, bool>,
    /// Words that followed each other in a name, which together are a name in any letter case.
    pairs: HashSet<(String, String)>,
    /// Words that these texts use as "the refund" uses refund, and so are everyday words too.
    nouns: HashSet<String>,
}

struct Word<'a> {
    bytes: Range<usize>,
    written: &'a str,
    lower: String,
}

impl Names {
    /// Returns the texts that the model should read.
    pub fn survey(&mut self, passage: Passage<'_>) -> Vec<String> {
        let words = words_in(passage.text);
        if passage.is_key || words.iter().all(|word| word.letters() < 2) {
            return Vec::new();
        }
        for [first, second] in words.array_windows::<2>() {
            let follows = &passage.text[first.bytes.end..second.bytes.start] == " ";
            if follows && DETERMINERS.contains(&&*first.lower) && second.written == second.lower {
                self.nouns.insert(second.lower.clone());
            }
        }
        if !is_name_field(passage) {
            return introductions(passage.text).chain([passage.text.to_owned()]).collect();
        }
        for word in &words {
            self.words.entry(word.lower.clone()).or_insert(true);
        }
        self.learn_pairs(passage.text, &words);
        // Only the model can say that these are no everyday words, and it needs a sentence.
        vec![format!("My name is {}.", passage.text)]
    }

    pub fn learn(&mut self, text: String, found: &[NameWord]) {
        let mut words = words_in(&text);
        // Without spaces a run of letters is a whole clause, of which the model knows few.
        let is_clause =
            |word: &Word<'_>| word.letters() > 4 && word.written.starts_with(is_unspaced);
        words.retain(|word| !GREETINGS.contains(&&*word.lower) && !is_clause(word));
        words.retain(|word| {
            let next = found.get(found.partition_point(|it| it.bytes.end <= word.bytes.start));
            let Some(name) = next.filter(|it| it.bytes.start < word.bytes.end) else {
                return false;
            };
            // Such as the "van der" of a surname.
            let is_particle = word.written == word.lower && word.letters() <= 3;
            self.words.insert(word.lower.clone(), name.everyday || is_particle);
            true
        });
        self.learn_pairs(&text, &words);
        let places = Vec::from_iter(words.into_iter().map(|word| word.bytes));
        if !places.is_empty() {
            self.found.insert(text, places);
        }
    }

    fn learn_pairs(&mut self, text: &str, words: &[Word<'_>]) {
        for [first, second] in words.array_windows::<2>() {
            if joins(&text[first.bytes.end..second.bytes.start]) {
                self.pairs.insert((first.lower.clone(), second.lower.clone()));
            }
        }
    }

    pub fn end_batch(&mut self) {
        self.found.clear();
    }

    pub fn find(&self, passage: Passage<'_>) -> Vec<Find> {
        let (text, mut words) = (passage.text, words_in(passage.text));
        words.retain(|word| self.words.contains_key(&word.lower));
        let found = self.found.get(text).map_or(&[][..], Vec::as_slice);
        let is_all_name = !words.is_empty() && is_name_field(passage);
        let mut is_name = Vec::from_iter(words.iter().map(|word| {
            is_all_name
                || found.binary_search_by_key(&word.bytes.start, |it| it.start).is_ok()
                || self.is_name_alone(word, text)
        }));
        for (index, [first, second]) in words.array_windows::<2>().enumerate() {
            let between = &text[first.bytes.end..second.bytes.start];
            let is_handle = matches!(between, "_" | ".") && (is_name[index] || is_name[index + 1]);
            let is_pair = || self.pairs.contains(&(first.lower.clone(), second.lower.clone()));
            if is_handle || (joins(between) && is_pair()) {
                is_name[index..=index + 1].fill(true);
            }
        }
        let names = words.into_iter().zip(is_name).filter(|(_, is_name)| *is_name);
        names
            .map(|(word, _)| Find { bytes: word.bytes, kind: Kind::Name, value: word.lower })
            .collect()
    }

    /// "Will" is a name in "thanks, Will" and in "Will, hello", but not in "Will it fit?".
    fn is_name_alone(&self, word: &Word<'_>, text: &str) -> bool {
        let is_everyday = self.words[&word.lower] || self.nouns.contains(&word.lower);
        let mut letters = word.written.chars();
        let is_titled = letters.next().is_some_and(char::is_uppercase)
            && letters.next().is_some_and(char::is_lowercase);
        if !is_everyday {
            return is_titled || word.letters() >= 3;
        }
        let before = text[..word.bytes.start].trim_end_matches([' ', '*', '"', '“', '-']);
        let opens_sentence = before.is_empty() || before.ends_with(['.', '!', '?', '\n']);
        let after = &text[word.bytes.end..];
        is_titled && (!opens_sentence || !after.starts_with(' '))
    }
}

impl Word<'_> {
    fn letters(&self) -> usize {
        self.written.chars().count()
    }
}

/// The model relies on letter case, so "my name is ann lee" is put to it again as it would be printed.
fn introductions(text: &str) -> impl Iterator<Item = String> {
    INTRODUCTION.captures_iter(text).filter_map(|found| {
        let words = found.iter().skip(1).flatten().map(|word| word.as_str().to_lowercase());
        let titled = words.take_while(|word| !NOT_NAMES.contains(&word.as_str())).map(|word| {
            let mut letters = word.chars();
            String::from_iter(
                letters.next().into_iter().flat_map(char::to_uppercase).chain(letters),
            )
        });
        let name = Vec::from_iter(titled).join(" ");
        let is_printed = found.get(1).is_some_and(|first| name.starts_with(first.as_str()));
        (!name.is_empty() && !is_printed).then(|| format!("My name is {name}."))
    })
}

/// Whether two words with this between them can be parts of one name.
pub fn joins(between: &str) -> bool {
    matches!(between, "" | " " | "\u{a0}" | "-" | "'" | "’" | "." | ". " | "_")
}

fn is_name_field(passage: Passage<'_>) -> bool {
    passage.text.len() <= LONGEST_NAME && NAME_FIELD.is_match(passage.lead)
}

/// Runs of letters. One ends where Chinese, Japanese or Korean begins or ends.
fn words_in(text: &str) -> Vec<Word<'_>> {
    let script = |it: char| {
        let is_accent = ('\u{300}'..='\u{36f}').contains(&it);
        (it.is_alphabetic() || is_accent).then_some(is_unspaced(it))
    };
    let (mut words, mut start, mut current) = (Vec::new(), 0, None);
    for (at, character) in text.char_indices().chain([(text.len(), ' ')]) {
        if script(character) != current {
            if current.is_some() {
                let written = &text[start..at];
                words.push(Word { bytes: start..at, written, lower: written.to_lowercase() });
            }
            (start, current) = (at, script(character));
        }
    }
    words
}

fn is_unspaced(letter: char) -> bool {
    letter >= '\u{2e80}'
}
