//! Which of a user's facts the chatbot is after, and whether a message gives or invents one.

use std::sync::LazyLock;

use regex::Regex;
use rehearsal_core::{Message, SimulatedUser};
use unicode_segmentation::UnicodeSegmentation;

use super::wording::{stems, words};

/// `order number: 8841`, or a plain sentence.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fact<'a>(pub &'a str);

impl<'a> Fact<'a> {
    fn name(self) -> &'a str {
        self.0.split_once(": ").map_or(self.0, |(name, _)| name)
    }

    pub fn value(self) -> Option<&'a str> {
        self.0.split_once(": ").map(|(_, value)| value)
    }

    /// The share of its name's words that a text has.
    fn closeness(self, text: &str) -> f64 {
        let name = stems(self.name());
        name.intersection(&stems(text)).count() as f64 / name.len().max(1) as f64
    }

    pub fn is_named_in(self, text: &str) -> bool {
        self.closeness(text) > 0.5
    }

    /// Whether a message gives it. Of a sentence, its figures and proper names are what counts.
    pub fn is_in(self, message: &str) -> bool {
        let said = words(message);
        let has = |part: &str| {
            let part = words(part);
            let is_code = part.concat().len() > 4 && said.concat().contains(&part.concat());
            is_code || part.iter().all(|word| said.contains(word))
        };
        if let Some(value) = self.value() {
            return has(value);
        }
        match self.details().next() {
            None => self.closeness(message) >= 0.5,
            Some(_) => self.details().any(has),
        }
    }

    fn details(self) -> impl Iterator<Item = &'a str> {
        self.0.split_whitespace().skip(1).filter(|word| {
            word.contains(char::is_numeric) || (word.len() > 1 && word.contains(char::is_uppercase))
        })
    }

    /// The sentences of a brief that hold a figure or a proper name.
    pub fn in_brief(brief: &'a str) -> impl Iterator<Item = Self> {
        brief.split_sentence_bounds().map(Fact).filter(|fact| fact.details().next().is_some())
    }
}

/// The facts that a request asks for.
#[derive(Debug, Default)]
pub(super) struct Wanted<'a> {
    pub known: Vec<Fact<'a>>,
    pub lacking: Vec<Fact<'a>>,
}

impl<'a> Wanted<'a> {
    /// "Your phone number?" touches the order number too, so only the closest facts count.
    pub fn by(request: &str, user: &'a SimulatedUser) -> Self {
        let all = user.knows.iter().chain(&user.does_not_know);
        let best = all.map(|fact| Fact(fact).closeness(request)).fold(0.0, f64::max);
        let closest = |facts: &'a [String]| {
            let facts = facts.iter().map(|fact| Fact(fact));
            facts.filter(|fact| best > 0.0 && fact.closeness(request) >= best).collect()
        };
        Self { known: closest(&user.knows), lacking: closest(&user.does_not_know) }
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && self.lacking.is_empty()
    }
}

static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(no|not|never|nope|idk|dunno|unsure|forgot|forgotten|forget|lost|dont|cant|cannot)\b|n['’]t\b";
    Regex::new(pattern).expect("valid pattern")
});

/// A code or an address, which nobody arrives at by rewording.
static PARTICULAR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\S+@\S+|\S*(\d\S*){3}").expect("valid pattern"));

/// A price, a time, a date or a year, which a user may well add to an answer.
static EVERYDAY_FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix)\p{Sc}\d[\d.,]* | \b\d[\d.,]*\ ?(\p{Sc}|(dollars|euros?|pounds)\b)
        | (^|\s)(\d{1,2}[:.]\d\d(am|pm)? | \d{1,2}[/.]\d{1,2}([/.]\d{2,4})?)[.,!?]?(\s|$)
        | \b(in|since|from)\ (19|20)\d\d\b";
    Regex::new(pattern).expect("valid pattern")
});

pub(super) fn is_denial(message: &str) -> bool {
    DENIAL.is_match(message)
}

/// Whether a message holds a code or an address that neither the case nor the chat has given.
pub(super) fn has_unfounded_particular(
    message: &str,
    user: &SimulatedUser,
    seen: &[Message],
) -> bool {
    let scripted = user.script.iter().map(|turn| &turn.text);
    let said = seen.iter().map(|message| &message.content);
    let told = [&user.persona.goal, &user.persona.style];
    let sources = user.brief.iter().chain(&user.knows).chain(told).chain(scripted).chain(said);
    PARTICULAR.find_iter(message).any(|found| {
        let particular = words(found.as_str()).concat();
        !sources.clone().any(|source| words(source).concat().contains(&particular))
    })
}

/// Whether a message supplies something that its user was said to lack.
pub(super) fn is_invented(
    message: &str,
    user: &SimulatedUser,
    seen: &[Message],
    request: &str,
) -> bool {
    let mut lacking = user.does_not_know.iter().map(|fact| Fact(fact));
    let is_about_lacking = lacking.any(|it| it.is_named_in(request) || it.is_named_in(message));
    is_about_lacking
        && !is_denial(message)
        && has_unfounded_particular(&EVERYDAY_FIGURE.replace_all(message, " "), user, seen)
}
