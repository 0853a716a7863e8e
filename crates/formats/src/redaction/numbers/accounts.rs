//! IBANs, and whatever is introduced as an account's number.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{FEWEST_DIGITS, Kind, Number, Skeleton, digits, is_amount, pattern};

/// Norway's are the shortest.
const IBAN_LENGTHS: std::ops::RangeInclusive<usize> = 15..=34;

static IBAN_START: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b[a-z]{2} ?\d\d"));

static INTRODUCED: LazyLock<Regex> = LazyLock::new(|| {
    let cue =
        "accounts?|acct|acc|a/c|iban|routing|sort ?code|bsb|konto|compte|cuenta|conta|rekening";
    let filler = "numbers?|nummer|numero|num|no|nr|id|is|was|ist|est|es|it|it's|its|that's|here|\
                  here's|my|the|sure|yes|ok|okay|should|be|would";
    let number = r"(?:[a-z]{2}\d\d ?[a-z]{4} ?|[a-z]{1,6}[-_]?)?\d[a-z0-9]*(?:-[a-z]*\d[a-z0-9]*|[ /]\d{2,}\b|\.\d{3,}\b)*";
    pattern(&format!(
        r#"\b(?:{cue})(?:number|nummer|no|id)?(?:\b|_)(?:[\s:#=.,!_*`"'(~-]|{filler}){{0,16}}?({number})"#
    ))
});

pub fn ibans(skeleton: &Skeleton) -> Vec<Number> {
    let mut ibans: Vec<Number> = Vec::new();
    for start in IBAN_START.find_iter(&skeleton.bytes).map(|found| found.start()) {
        if start >= ibans.last().map_or(skeleton.start, |last| last.stretch.end) {
            ibans.extend(iban_at(skeleton, start));
        }
    }
    ibans
}

/// The longest stretch of whole groups whose check digits are right. A shorter one can pass by
/// chance, and would leave the rest to be read.
fn iban_at(skeleton: &Skeleton, start: usize) -> Option<Number> {
    let (mut value, mut at, mut iban) = (Vec::new(), start, None);
    while value.len() < *IBAN_LENGTHS.end() {
        let is_new_group = matches!(skeleton.at(at), b' ' | b'-');
        at += usize::from(is_new_group);
        let is_word = is_new_group && iban.is_some() && !skeleton.at(at).is_ascii_digit();
        if is_word || !skeleton.at(at).is_ascii_alphanumeric() {
            break;
        }
        value.push(skeleton.at(at));
        at += 1;
        let is_whole =
            IBAN_LENGTHS.contains(&value.len()) && !skeleton.at(at).is_ascii_alphanumeric();
        // The words that follow a flight's number would otherwise pass one time in 97.
        if is_whole && digits(&value).len() * 5 >= value.len() * 3 && checks(&value) {
            iban = Some(Number { stretch: start..at, kind: Kind::Account, value: value.clone() });
        }
    }
    iban
}

/// ISO 7064's MOD 97-10, with the country and the check digits moved to the end.
fn checks(iban: &[u8]) -> bool {
    let values = iban[4..].iter().chain(&iban[..4]).filter_map(|&it| char::from(it).to_digit(36));
    values.fold(0, |rest, value| (rest * if value > 9 { 100 } else { 10 } + value) % 97) == 1
}

pub fn introduced(skeleton: &Skeleton) -> Vec<Number> {
    let found = INTRODUCED.captures_iter(&skeleton.bytes).filter_map(|found| found.get(1));
    let numbers = found.filter(|found| {
        found.start() >= skeleton.start
            && digits(found.as_bytes()).len() >= FEWEST_DIGITS
            && !is_amount(skeleton, &found.range())
    });
    let number = |found: regex::bytes::Match<'_>| Number {
        stretch: found.range(),
        kind: Kind::Account,
        value: found.as_bytes().iter().copied().filter(u8::is_ascii_alphanumeric).collect(),
    };
    numbers.map(number).collect()
}
