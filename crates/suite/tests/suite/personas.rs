//! The keys that say who simulated users are, and how they type.

use rehearsal_core::{Persona, Trait, Typing};

use crate::{TARGET, plan, reports};

fn suite(first_line: &str) -> String {
    format!(
        "{first_line}\n{TARGET}cases: [{{ user: Wants a lamp., persona: terse, criteria: Kind }}]"
    )
}

/// It takes the place of the built-in one.
fn with_persona(keys: &str) -> String {
    suite(&format!("personas: [{{ name: terse, {keys} }}]"))
}

fn persona(text: &str) -> Persona {
    plan(text).cases.remove(0).user.unwrap().persona
}

#[test]
fn traits_or_a_language_are_enough_to_describe_a_persona() {
    let mixed = persona(&with_persona("traits: [novice, typos, novice, changes_mind]"));
    assert_eq!(mixed.traits, [Trait::Novice, Trait::Typos, Trait::ChangesMind]);
    for (name, quality) in Trait::NAMES.into_iter().zip(Trait::ALL) {
        assert_eq!(persona(&with_persona(&format!("traits: {name}"))).traits, [quality]);
    }
    assert!(!persona(&with_persona("traits: wordy")).has(Trait::Terse));
    assert_eq!(persona(&with_persona("language: ' German '")).language.unwrap(), "German");
}

#[test]
fn a_bad_trait_or_language_is_reported_with_its_cure() {
    for (keys, words) in [
        ("traits: [novise]", "\"novice\""),
        ("traits: [patient, impatient]", "both \"patient\" and \"impatient\"; remove one"),
        ("traits: [typos, terse, tidy]", "both \"typos\" and \"tidy\""),
        ("traits: { patient: true }", "must be a text"),
        ("language: [German, French]", "must be one text"),
        ("language: ''", "is not described"),
    ] {
        reports(&with_persona(keys), &[(1, words)]);
    }
}

#[test]
fn typing_reaches_every_persona_and_what_it_leaves_out_is_as_usual() {
    assert_eq!(persona(&suite("")).typing, None);
    let typing = "typing: { opening_words: 7, answer_words: [1, 500], unpunctuated: 1, \
                  lower_case: [0, 0.1, 0.2, 0.3, 0.4], samples: [no, 我想退货, '007'] }";
    let expected = Typing {
        opening_words: vec![7],
        answer_words: vec![1, 500],
        unpunctuated: [1.0; 5],
        lower_case: [0.0, 0.1, 0.2, 0.3, 0.4],
        samples: ["no", "我想退货", "007"].map(str::to_owned).into(),
        ..Typing::usual()
    };
    assert_eq!(persona(&suite(typing)).typing.as_ref(), Some(&expected));
    let own = format!("{typing}\n{}", with_persona("style: Dry."));
    assert_eq!(persona(&own).typing, Some(expected));
}

#[test]
fn bad_typing_is_reported_with_its_cure() {
    for (typing, words) in [
        ("fast", "needs keys and values"),
        ("{ answer_words: [3, 0] }", "item 2 of \"answer_words\" must be a whole number from 1"),
        ("{ opening_words: 501 }", "from 1 to 500"),
        ("{ other_words: [2.5] }", "a whole number"),
        ("{ unpunctuated: 52 }", "a number from 0 to 1"),
        ("{ unpunctuated: NaN }", "a number from 0 to 1"),
        ("{ lower_case: [0.1, 0.2] }", "give one share, or five"),
        ("{ sampels: [hi] }", "\"samples\""),
        ("{ samples: [[hi]] }", "must be one text"),
    ] {
        reports(&suite(&format!("typing: {typing}")), &[(1, words)]);
    }
}

#[test]
fn typing_that_many_personas_would_multiply_is_refused() {
    let personas = String::from_iter((0..300).map(|it| format!("{{ name: p{it}, style: a }},")));
    let typing = format!("typing: {{ samples: {} }}\npersonas: [{personas}]", "a".repeat(1 << 20));
    reports(&suite(&typing), &[(1, "keep fewer samples")]);
}
