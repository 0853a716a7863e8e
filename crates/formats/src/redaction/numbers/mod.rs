//! Card, account and phone numbers. Each search looks a bounded way from where it stands.

mod accounts;
mod cards;
mod phones;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::passages::Passage;
use super::skeleton::Skeleton;
use super::{Find, Kind, RedactionOptions};

/// No shorter number is taken to be personal.
const FEWEST_DIGITS: usize = 5;
const MOST_DIGITS: usize = 34;

static DATE_OR_TIME: LazyLock<Regex> = LazyLock::new(|| {
    let (year, day) = (r"(?:19|20)\d\d", r"[0-3]?\d");
    let dates =
        format!(r"{year}[-/.]{day}[-/.]{day}(?:t\d\d?:\d\d|\b)|{day}[-/.]{day}[-/.]{year}\b");
    pattern(&format!(r"\b(?:{dates}|\d\d?:\d\d\b)"))
});

/// Groups of digits with no more than a little punctuation between them.
static RUN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d+(?:[ .()/-]{1,3}\d+)*"));

/// A number in a skeleton, with its value however it is written.
struct Number {
    stretch: Range<usize>,
    kind: Kind,
    value: Vec<u8>,
}

/// The numbers that were seen to be personal, by their digits.
#[derive(Default)]
pub struct Numbers {
    known: HashMap<Vec<u8>, (Kind, Vec<u8>)>,
}

/// The groups of a run from one of them on, which a number may begin with.
#[derive(Clone, Copy)]
struct Groups<'a> {
    skeleton: &'a Skeleton,
    groups: &'a [Range<usize>],
}

impl Numbers {
    pub fn survey(&mut self, passage: Passage<'_>, options: &RedactionOptions) {
        let Some(mut skeleton) = skeleton_of(passage, options) else { return };
        for (digits, Number { kind, value, .. }) in self.search(&mut skeleton, options, false) {
            self.known.entry(digits).or_insert((kind, value));
        }
    }

    pub fn find(&self, passage: Passage<'_>, options: &RedactionOptions) -> Vec<Find> {
        let Some(mut skeleton) = skeleton_of(passage, options) else { return Vec::new() };
        let numbers = self.search(&mut skeleton, options, true).into_iter();
        let find = |(digits, number): (Vec<u8>, Number)| {
            // One that is an account's here and looks like a phone's there is still one number.
            let own = (number.kind, number.value);
            let (kind, value) = self.known.get(&digits).unwrap_or(&own);
            let value = String::from_utf8_lossy(value).into_owned();
            Find { bytes: skeleton.place(&number.stretch), kind: *kind, value }
        };
        numbers.map(find).collect()
    }

    /// Gives each number with its digits. The surest kinds go first, and each hides its finds from
    /// the rest.
    fn search(
        &self,
        skeleton: &mut Skeleton,
        options: &RedactionOptions,
        recall: bool,
    ) -> Vec<(Vec<u8>, Number)> {
        let calendar = Vec::from_iter(DATE_OR_TIME.find_iter(&skeleton.bytes).map(|it| it.range()));
        calendar.into_iter().for_each(|stretch| skeleton.blank(stretch));

        type Search<'a> = &'a dyn Fn(&Skeleton) -> Vec<Number>;
        let searches: [(bool, Search<'_>); 5] = [
            (options.accounts, &accounts::ibans),
            (options.cards, &|skeleton| scan(skeleton, cards::card)),
            (options.accounts, &accounts::introduced),
            (options.phones, &|skeleton| scan(skeleton, phones::phone)),
            (recall && !self.known.is_empty(), &|skeleton| scan(skeleton, |it| self.recurring(it))),
        ];
        let mut numbers = Vec::new();
        for (_, search) in searches.into_iter().filter(|(wanted, _)| *wanted) {
            for number in search(skeleton) {
                let digits = digits(&skeleton.bytes[number.stretch.clone()]);
                skeleton.blank(number.stretch.clone());
                numbers.push((digits, number));
            }
        }
        numbers
    }

    fn recurring(&self, groups: Groups<'_>) -> Option<Number> {
        groups.candidates().into_iter().rev().find_map(|(count, digits)| {
            let (kind, value) = self.known.get(&digits)?.clone();
            let stretch = groups.stretch(count);
            (!is_amount(groups.skeleton, &stretch)).then_some(Number { stretch, kind, value })
        })
    }
}

impl Groups<'_> {
    /// The digits of the first group, of the first two and so on, with how many groups that is.
    fn candidates(self) -> Vec<(usize, Vec<u8>)> {
        let (mut candidates, mut digits) = (Vec::new(), Vec::new());
        for (index, group) in self.groups.iter().enumerate() {
            if digits.len() + group.len() > MOST_DIGITS {
                break;
            }
            digits.extend(&self.skeleton.bytes[group.clone()]);
            if digits.len() >= FEWEST_DIGITS {
                candidates.push((index + 1, digits.clone()));
            }
        }
        candidates
    }

    fn stretch(self, count: usize) -> Range<usize> {
        self.groups[0].start..self.groups[count - 1].end
    }

    fn sizes(self, count: usize) -> Vec<usize> {
        self.groups[..count].iter().map(Range::len).collect()
    }
}

/// Tries `read` at each group of digits that is not part of a number found before it.
fn scan(skeleton: &Skeleton, read: impl Fn(Groups<'_>) -> Option<Number>) -> Vec<Number> {
    let mut numbers: Vec<Number> = Vec::new();
    for run in
        RUN.find_iter(&skeleton.bytes[skeleton.start..]).filter(|it| it.len() >= FEWEST_DIGITS)
    {
        let (mut groups, mut at) = (Vec::new(), skeleton.start + run.start());
        for piece in run.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            groups.extend(piece[0].is_ascii_digit().then_some(at..at + piece.len()));
            at += piece.len();
        }
        for (index, group) in groups.iter().enumerate() {
            if numbers.last().is_none_or(|last| last.stretch.end <= group.start) {
                numbers.extend(read(Groups { skeleton, groups: &groups[index..] }));
            }
        }
    }
    numbers
}

/// Whether it is a sum of money, or one side of a decimal point.
fn is_amount(skeleton: &Skeleton, stretch: &Range<usize>) -> bool {
    let (start, end) = (stretch.start, stretch.end);
    let is_point = |sign, beyond: u8| sign == b'.' && beyond.is_ascii_digit();
    skeleton.before(start, 1) == b'$'
        || skeleton.at(end) == b'$'
        || is_point(skeleton.before(start, 1), skeleton.before(start, 2))
        || is_point(skeleton.at(end), skeleton.at(end + 1))
}

fn skeleton_of(passage: Passage<'_>, options: &RedactionOptions) -> Option<Skeleton> {
    let is_wanted = options.cards || options.accounts || options.phones;
    let has_digits = || passage.text.chars().filter(|it| it.is_numeric()).nth(FEWEST_DIGITS - 1);
    (is_wanted && has_digits().is_some()).then(|| Skeleton::of(passage))
}

fn digits(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().copied().filter(u8::is_ascii_digit).collect()
}

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("our own patterns are valid, and tests use each")
}
