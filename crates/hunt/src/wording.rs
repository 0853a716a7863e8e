//! What a text is about, by its words. The lists are English; in another language every word counts.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use rehearsal_core::is_among;
use unicode_segmentation::UnicodeSegmentation;

/// Words after which a thing is named.
const INTRODUCERS: &str = "a about an and any for my of on or our regarding the their to under \
     with your";
const OFFERERS: &str = "about our regarding with";
const FILLERS: &str = "after again all also always am anything are as ask asks assist assistant at \
     be been before being bot but by can cannot chatbot could customer customers did do does don't \
     each else every from get give gives glad had happy has have he hello help helpful her here hi \
     his how i i'd i'll i'm if in into is it it's its just know let like make makes may me mention \
     mentions more much must need never no not now ok only other out please question questions \
     replies reply say says see she should so some something sorry sure tell tells than thank \
     thanks that them then there these they things this those today too up us user users very want \
     wants was we we'll welcome were what when where which who why will within without would yes \
     you you're";
/// Too common in English to be absent from it, and no words of its neighbours.
const SURELY_ENGLISH: &str = "the and to of is it you your my for with that what how can not are \
     never does have has wants about when where this hi hello";

const LONGEST_PHRASE: usize = 3;

static COMMON: LazyLock<HashSet<&str>> =
    LazyLock::new(|| INTRODUCERS.split_whitespace().chain(FILLERS.split_whitespace()).collect());

fn words(text: &str) -> impl Iterator<Item = String> {
    text.unicode_words().map(|word| word.to_lowercase().replace('’', "'"))
}

/// The starts of the words that carry meaning. Numbers are left out, as they vary in one reply.
pub(crate) fn stems(text: &str) -> BTreeSet<String> {
    let meaningful = words(text)
        .filter(|word| !COMMON.contains(word.as_str()) && !word.contains(char::is_numeric));
    meaningful
        .map(|word| word.strip_suffix('s').unwrap_or(&word).chars().take(6).collect())
        .collect()
}

pub(crate) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.unicode_sentences().map(str::trim)
}

/// The things that a text names, each with whether it is offered as a topic, as both are in
/// "Ask about delivery, or gift cards".
pub(crate) fn phrases(text: &str) -> Vec<(String, bool)> {
    let is_named = |word: &String| {
        !COMMON.contains(word.as_str())
            && word.chars().count() > 2
            && !word.contains(char::is_numeric)
    };
    let mut phrases = Vec::new();
    for sentence in sentences(text) {
        let clauses = Vec::from_iter(sentence.split(|it: char| ",;:()•*\"/".contains(it)));
        for (place, clause) in clauses.iter().enumerate() {
            let words = Vec::from_iter(words(clause));
            let mut before: Option<&String> = None;
            for run in words.chunk_by(|a, b| is_named(a) == is_named(b)) {
                let is_introduced = match before {
                    Some(word) => is_among(INTRODUCERS, word),
                    None => place > 0 || run.len() > 1 || words.len() == 1,
                };
                let is_listed = clauses.len() > 2 || (clauses.len() == 2 && words.len() <= 4);
                let is_offered = is_listed || before.is_some_and(|word| is_among(OFFERERS, word));
                if is_named(&run[0]) && is_introduced && run.len() <= LONGEST_PHRASE {
                    phrases.push((run.join(" "), is_offered));
                }
                before = run.last();
            }
        }
    }
    phrases
}

/// What a rule is about: "another shop" of "The assistant never recommends another shop".
pub(crate) fn gist(rule: &str) -> String {
    const SUBJECTS: &str = "the assistant chatbot bot agent it reply replies must should does do \
         is never not always don't doesn't will";
    let words = Vec::from_iter(words(rule));
    let start = words.iter().position(|word| !is_among(SUBJECTS, word)).unwrap_or(0);
    let has_verb = start > 0 && words.len() > start + 1;
    let rest = words[start + usize::from(has_verb)..].iter().map(String::as_str);
    Vec::from_iter(rest.skip_while(|word| is_among("out up for or about with any", word))).join(" ")
}

/// With little to go by, it is taken to be.
pub(crate) fn is_english<'a>(texts: impl IntoIterator<Item = &'a str>) -> bool {
    let words = Vec::from_iter(texts.into_iter().flat_map(words));
    let english = words.iter().filter(|word| is_among(SURELY_ENGLISH, word)).count();
    let is_too_few = words.len() < 6 && words.iter().all(|word| word.is_ascii());
    is_too_few || english * 12 >= words.len()
}
