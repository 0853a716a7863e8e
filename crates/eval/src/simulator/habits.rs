//! Makes a local model's turns as long, and as carelessly finished, as people's are.

use std::borrow::Cow;

use rehearsal_core::{
    LENGTH_BANDS, Occasion, Persona, Role, Trait, Typing, begins_in_lower_case, count_words,
    is_among, is_closing_mark, is_unpunctuated, length_band,
};

use super::wording::words;
use super::{Moment, Simulator, cues};

/// Fewer samples than this say little about lengths.
const SAMPLES_TO_MEASURE: usize = 20;
/// How many of a person's own turns it takes to outweigh the figures of everyone.
const WEIGHT_OF_EVERYONE: f64 = 2.0;
/// A user who has no more turns than this cannot spend one on a bare greeting.
const TURNS_TO_SPARE: u32 = 4;
/// The `t` is what remains of "don't".
const NEGATIONS: &str = "not never no nor neither t non avoid avoids without than less";

fn typing(persona: &Persona) -> Cow<'_, Typing> {
    let samples = persona.samples.iter().map(|sample| (Occasion::Other, sample.as_str()));
    let own = (persona.samples.len() >= SAMPLES_TO_MEASURE).then(|| Typing::measure(samples));
    match (own.flatten(), &persona.typing) {
        (Some(own), _) => Cow::Owned(own),
        (None, Some(learnt)) => Cow::Borrowed(learnt),
        (None, None) => Cow::Owned(Typing::usual()),
    }
}

/// Whether a persona has a trait, or a style that asks for it in one of these words.
fn leans(persona: &Persona, quality: Trait, signs: &str) -> bool {
    let is_denied = Trait::ALL.iter().any(|it| it.excludes(quality) && persona.has(*it));
    // "Never chatty" asks for the opposite.
    let is_asked_for = persona.style.split(['.', ',', ';', '\n']).any(|clause| {
        let mut affirmed = words(clause).into_iter().take_while(|it| !is_among(NEGATIONS, it));
        affirmed.any(|word| is_among(signs, &word))
    });
    persona.has(quality) || (is_asked_for && !is_denied)
}

/// How many words this turn should have.
pub(super) fn length(simulator: &Simulator<'_>, moment: &Moment<'_>) -> u32 {
    let (user, occasion) = (simulator.user, Occasion::after(&moment.seen));
    let mut lengths = typing(&user.persona).words(occasion).to_vec();
    lengths.sort_unstable();
    let rank = simulator.draws(moment, "length").f64();
    let rank = if leans(&user.persona, Trait::Wordy, "wordy verbose rambling rambles chatty") {
        0.8 + 0.2 * rank
    } else if simulator.has(Trait::Terse) {
        0.75 * rank
    } else {
        rank
    };
    let drawn = lengths.get((rank * lengths.len() as f64) as usize).copied().unwrap_or(1);
    let is_pressed = occasion == Occasion::Opening && user.max_turns <= TURNS_TO_SPARE;
    drawn.max(moment.intent.fewest_words()).max(if is_pressed { 6 } else { 1 })
}

/// Gives a turn the closing mark and the capital that this person would.
pub(super) fn finish(text: &str, simulator: &Simulator<'_>, moment: &Moment<'_>) -> String {
    let persona = &simulator.user.persona;
    let typing = typing(persona);
    let is_tidy = leans(persona, Trait::Tidy, "formal formally punctuated grammatical");
    let mut random = simulator.draws(moment, "finish");
    let mut keeps = |shares, has_habit: fn(&str) -> bool| {
        !is_tidy && random.f64() < chance(shares, has_habit, text, moment)
    };
    let text_is_lower = keeps(&typing.lower_case, begins_in_lower_case);
    let text_is_bare = keeps(&typing.unpunctuated, is_unpunctuated);
    let text = with_first_letter(text, text_is_lower);
    let bare = text.trim_end_matches(is_closing_mark).trim_end();
    let last = text.split_whitespace().next_back().unwrap_or_default();
    // A mark after an address or a code would seem to be part of it.
    let takes_mark = last.is_ascii() && last.chars().all(|c| c.is_alphanumeric() || c == '\'');
    match (text_is_bare, is_unpunctuated(&text)) {
        (true, _) if !bare.is_empty() => bare.to_owned(),
        (false, true) if takes_mark => {
            format!("{text}{}", if cues::sounds_like_question(&text) { '?' } else { '.' })
        }
        _ => text,
    }
}

/// People are consistent, so the share of everyone is moved by what this person has done so far.
/// Over many people it stays what it was.
fn chance(
    shares: &[f64; LENGTH_BANDS],
    has_habit: fn(&str) -> bool,
    text: &str,
    moment: &Moment<'_>,
) -> f64 {
    let usual = |text: &str| shares[length_band(count_words(text))];
    let own = moment.seen.iter().filter(|it| it.role == Role::User).map(|it| it.content.as_str());
    let leaning: f64 = own.clone().map(|turn| f64::from(has_habit(turn)) - usual(turn)).sum();
    usual(text) + leaning / (own.count() as f64 + WEIGHT_OF_EVERYONE)
}

/// A first word that is a code or an address stays as it is.
fn with_first_letter(text: &str, lower: bool) -> String {
    let mut letters = text.chars();
    let Some(first) = letters.next() else { return String::new() };
    let word = letters.as_str().split(char::is_whitespace).next().unwrap_or_default();
    let word = word.trim_end_matches(|c: char| !c.is_alphanumeric());
    match (word.chars().all(|c| c.is_lowercase() || "'’".contains(c)), lower) {
        (false, _) => text.to_owned(),
        (true, true) => first.to_lowercase().chain(letters).collect(),
        (true, false) => first.to_uppercase().chain(letters).collect(),
    }
}
