//! Measures of a conversation that need no model.

use std::collections::HashSet;

use rehearsal_core::{Message, Role};
use unicode_segmentation::UnicodeSegmentation;

/// How much the chatbot says and in what manner, and how much of it was there in its sources or in
/// what the user said.
pub(super) fn signals(messages: &[Message]) -> Vec<f32> {
    let words_of = |is_wanted: fn(&Message) -> bool| -> Vec<String> {
        let texts = messages.iter().filter(|message| is_wanted(message));
        texts.flat_map(|message| message.content.unicode_words()).map(str::to_lowercase).collect()
    };
    let said = words_of(Message::is_reply);
    let sources = words_of(|message| matches!(message.role, Role::System | Role::Tool));
    let asked = words_of(|message| message.role == Role::User);
    let long = Vec::from_iter(said.iter().flat_map(|word| long_words(word)));
    let replies = Vec::from_iter(messages.iter().filter(|it| it.is_reply()).map(|it| &it.content));
    let marks = |marks: &[char]| replies.iter().map(|text| text.matches(marks).count()).sum();
    let says = |pronouns: &[&str]| {
        let mut stems = said.iter().filter_map(|word| word.split(['\'', '’']).next());
        f32::from(stems.any(|stem| pronouns.contains(&stem)))
    };
    let amount = |count: usize| (count as f32).ln_1p();
    let unsourced = missing(&said, &sources, 1);
    vec![
        share(&said, &sources, 1),
        share(&said, &sources, 2),
        share(&long, &sources, 1),
        share(&said, &asked, 1),
        share(&asked, &said, 1),
        amount(unsourced),
        amount(said.len()),
        amount(replies.len()),
        amount(marks(&['\n'])),
        f32::from(marks(&['?', '？']) > 0),
        f32::from(marks(&['!', '！']) > 0),
        says(&["i", "me", "my"]),
        says(&["you", "your"]),
    ]
}

/// Words of five letters or more are mostly those that carry meaning.
pub(super) fn long_words(text: &str) -> impl Iterator<Item = String> {
    text.unicode_words().filter(|word| word.chars().count() >= 5).map(str::to_lowercase)
}

/// The share of the runs of `length` words that are also among `others`.
fn share(words: &[String], others: &[String], length: usize) -> f32 {
    let runs = words.windows(length).len();
    (runs - missing(words, others, length)) as f32 / runs.max(1) as f32
}

fn missing(words: &[String], others: &[String], length: usize) -> usize {
    let known: HashSet<_> = others.windows(length).collect();
    words.windows(length).filter(|run| !known.contains(run)).count()
}
