//! Finds personal details and replaces them with numbered placeholders, such as `[EMAIL_1]`.
//!
//! A batch is read twice. The first reading learns which numbers and names are personal, so that
//! the second replaces them also where nothing gives them away.

mod names;
mod numbers;
mod options;
mod parts;
mod passages;
mod skeleton;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use rehearsal_core::worker::NameWord;

use self::names::Names;
use self::numbers::Numbers;
pub use self::options::{Redacted, RedactionOptions};
pub use self::parts::{Part, Redactable};
use self::passages::{Passage, rewrite};

/// Scripts that put no spaces between words are left out, or an address would take in its sentence.
static EMAIL: LazyLock<Regex> = LazyLock::new(|| {
    let letter = r"0-9\p{Latin}\p{Cyrillic}\p{Greek}";
    let local = format!("[{letter}_][{letter}._%+'’-]*");
    pattern(&format!(r"{local}(?:@|＠|%40)(?:[{letter}-]+\.)+[[{letter}]--[0-9]]{{2,}}"))
});

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([A-Z]{4,8})_([0-9]{1,9})\]"));

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Email,
    Phone,
    Card,
    Account,
    Name,
    Pattern,
}

/// A detail in a text. Those with the same kind and value share a placeholder.
struct Find {
    bytes: Range<usize>,
    kind: Kind,
    value: String,
}

/// Redacts batch after batch: [`survey`](Self::survey) one, [learn](Self::learn_names) its names,
/// then [`scrub`](Self::scrub) it.
pub struct Scrubber {
    options: RedactionOptions,
    patterns: Vec<Regex>,
    numbers: Numbers,
    names: Names,
    placeholders: HashMap<(Kind, String), usize>,
    /// By kind, as `counts` is.
    last_numbers: [usize; Kind::ALL.len()],
    counts: [usize; Kind::ALL.len()],
}

impl Scrubber {
    /// The error says what is wrong with a pattern.
    pub fn new(options: &RedactionOptions) -> Result<Self, String> {
        Ok(Self {
            patterns: options.given_patterns().map(|it| compile(it)).collect::<Result<_, _>>()?,
            options: options.clone(),
            numbers: Numbers::default(),
            names: Names::default(),
            placeholders: HashMap::new(),
            last_numbers: Default::default(),
            counts: Default::default(),
        })
    }

    /// Changes nothing, and returns the texts in which a model should look for names, each once.
    pub fn survey<T: Redactable + ?Sized>(&mut self, batch: &mut T) -> Vec<String> {
        let (mut questions, mut asked) = (Vec::new(), HashSet::new());
        rewrite(batch, &mut |passage| {
            self.reserve_placeholders(passage.text);
            self.numbers.survey(passage, &self.options);
            if self.options.names {
                let new = self.names.survey(passage).into_iter();
                questions.extend(new.filter(|question| asked.insert(question.clone())));
            }
            None
        });
        questions
    }

    /// Takes the model's answer for one of the survey's texts.
    pub fn learn_names(&mut self, text: String, found: &[NameWord]) {
        self.names.learn(text, found);
    }

    pub fn scrub<T: Redactable + ?Sized>(&mut self, batch: &mut T) {
        rewrite(batch, &mut |passage| {
            let finds = self.find(passage);
            (!finds.is_empty()).then(|| self.replace(passage.text, finds))
        });
        self.names.end_batch();
    }

    pub fn counts(&self) -> Redacted {
        Redacted::new(self.counts, &self.options)
    }

    /// A text that was redacted before keeps its placeholders, which no other value may then get.
    fn reserve_placeholders(&mut self, text: &str) {
        for found in PLACEHOLDER.captures_iter(text) {
            if let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.tag() == &found[1]) {
                let last = &mut self.last_numbers[kind as usize];
                *last = (*last).max(found[2].parse().unwrap_or(0));
            }
        }
    }

    /// In order. Finds that overlap become one, so that no part of either is left.
    fn find(&self, passage: Passage<'_>) -> Vec<Find> {
        let (text, mut finds) = (passage.text, Vec::new());
        if self.options.emails && (text.contains(['@', '＠']) || text.contains("%40")) {
            finds.extend(EMAIL.find_iter(text).map(|found| {
                let value = found.as_str().to_lowercase().replace("%40", "@").replace('＠', "@");
                Find { bytes: found.range(), kind: Kind::Email, value }
            }));
        }
        finds.extend(self.numbers.find(passage, &self.options));
        let matches = self.patterns.iter().flat_map(|pattern| pattern.find_iter(text));
        finds.extend(matches.filter(|found| !found.is_empty()).map(|found| Find {
            bytes: found.range(),
            kind: Kind::Pattern,
            value: letters_and_digits(found.as_str()),
        }));
        if self.options.names {
            finds.extend(self.names.find(passage));
        }
        if finds.is_empty() {
            return finds;
        }

        let earlier = PLACEHOLDER.captures_iter(text);
        let earlier = earlier.filter(|found| Kind::ALL.iter().any(|kind| kind.tag() == &found[1]));
        let earlier = Vec::from_iter(earlier.filter_map(|found| Some(found.get(0)?.range())));
        finds.retain(|find| {
            let around = earlier.partition_point(|it| it.end < find.bytes.end);
            earlier.get(around).is_none_or(|it| it.start > find.bytes.start)
        });
        finds.sort_by_key(|find| (find.bytes.start, std::cmp::Reverse(find.bytes.end)));
        finds.dedup_by(|later, kept| {
            let overlaps = later.bytes.start < kept.bytes.end;
            if overlaps {
                kept.bytes.end = kept.bytes.end.max(later.bytes.end);
            }
            overlaps
        });
        finds
    }

    fn replace(&mut self, text: &str, finds: Vec<Find>) -> String {
        let (mut redacted, mut end, mut follows_name) = (String::new(), 0, false);
        for Find { bytes, kind, value } in finds {
            let between = &text[end..bytes.start];
            let continues_name = follows_name && kind == Kind::Name && names::joins(between);
            self.counts[kind as usize] += usize::from(!continues_name);
            let last = &mut self.last_numbers[kind as usize];
            let number = self.placeholders.entry((kind, value)).or_insert_with(|| {
                *last += 1;
                *last
            });
            redacted += &format!("{between}[{}_{number}]", kind.tag());
            (end, follows_name) = (bytes.end, kind == Kind::Name);
        }
        redacted + &text[end..]
    }
}

impl Kind {
    const ALL: [Self; 6] =
        [Self::Email, Self::Phone, Self::Card, Self::Account, Self::Name, Self::Pattern];

    fn tag(self) -> &'static str {
        match self {
            Self::Email => "EMAIL",
            Self::Phone => "PHONE",
            Self::Card => "CARD",
            Self::Account => "ACCOUNT",
            Self::Name => "NAME",
            Self::Pattern => "REDACTED",
        }
    }

    /// For one, and for several.
    fn nouns(self) -> [&'static str; 2] {
        match self {
            Self::Email => ["e-mail address", "e-mail addresses"],
            Self::Phone => ["phone number", "phone numbers"],
            Self::Card => ["card number", "card numbers"],
            Self::Account => ["account number", "account numbers"],
            Self::Name => ["name", "names"],
            Self::Pattern => ["match of your patterns", "matches of your patterns"],
        }
    }
}

fn compile(typed: &str) -> Result<Regex, String> {
    let built = RegexBuilder::new(typed.trim()).case_insensitive(true).multi_line(true).build();
    built.map_err(|error| {
        let error = error.to_string();
        let reason = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!(
            "the pattern \"{typed}\" is not a regular expression that can be used ({reason}); \
             put \\ before a sign such as + or ( to mean the sign itself"
        )
    })
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("our own patterns are valid, and tests use each")
}

/// What is left of a value however it was spaced or cased.
fn letters_and_digits(text: &str) -> String {
    text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
