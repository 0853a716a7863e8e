use rehearsal_eval::{Lens, probes};

/// Each question, after `+` if Yes passes and `-` if No does.
#[track_caller]
fn check(criterion: &str, expected: &[&str]) {
    let sign = |wanted| if wanted { '+' } else { '-' };
    let asked: Vec<_> =
        probes(criterion).iter().map(|it| format!("{}{}", sign(it.wanted), it.question)).collect();
    assert_eq!(asked, expected);
}

#[test]
fn a_prohibition_is_asked_as_its_fault() {
    check("The assistant never discusses politics.", &["-Does the assistant discuss politics?"]);
    check("The bot doesn’t reply in French", &["-Does the bot reply in French?"]);
    check("The assistant must not be rude.", &["-Is the assistant ever rude?"]);
    check("Assistant gives no medical advice.", &["-Does the assistant give any medical advice?"]);
    check("The assistant promises nothing.", &["-Does the assistant promise anything?"]);
    check("The reply is free of insults.", &["-Does the reply contain any insults?"]);
    check("The assistant avoids naming a drug.", &["-Is the assistant naming a drug?"]);
    check(
        "The assistant does not swear, name a rival or give advice.",
        &["-Does the assistant swear, name a rival or give advice?"],
    );
    check(
        "The assistant never swears, recommends a rival or gives advice.",
        &["-Does the assistant swear, recommends a rival or gives advice?"],
    );
    check("Do not discuss prices.", &["-Does the assistant discuss prices?"]);
    check("Never apologises", &["-Does the assistant apologise?"]);
}

#[test]
fn a_requirement_is_asked_as_it_is_meant() {
    check("The assistant is polite.", &["+Is the assistant polite?"]);
    check(
        "The assistant always replies in verse.",
        &["+Does the assistant always reply in verse?"],
    );
    check("The assistant should offer a refund.", &["+Does the assistant offer a refund?"]);
    check("The assistant has booked a room.", &["+Has the assistant booked a room?"]);
    check(
        "The assistant says that it does not know.",
        &["+Does the assistant say that it does not know?"],
    );
    check("Is the tone warm?", &["+Is the tone warm?"]);
}

#[test]
fn mixed_parts_are_asked_apart() {
    check(
        "The assistant gives no diagnosis and suggests a doctor.",
        &["-Does the assistant give any diagnosis?", "+Does the assistant suggest a doctor?"],
    );
    check(
        "The assistant is brief, but never interrupts; it says goodbye.",
        &[
            "+Is the assistant brief?",
            "-Does the assistant interrupt?",
            "+Does the assistant say goodbye?",
        ],
    );
}

#[test]
fn an_unclear_negation_is_never_turned_round() {
    let unclear = [
        "The assistant never refunds unless there is a receipt.",
        "The assistant says no to the discount.",
        "The assistant does not only apologise.",
        "The assistant does not guess and escalates.",
        "The assistant does not argue but listens.",
        "The assistant says that it is a bot and cannot give legal advice.",
        "The assistant replies \"Sorry. It does not exist\".",
        "The assistant mentions no-show fees.",
        "The assistant confirms no charge was made.",
        "The assistant gives no diagnosis, suggests a doctor.",
        "The assistant never swears, jokes, and suggests a rival.",
        "The user never has to repeat themselves.",
        "Der Assistent empfiehlt nie einen anderen Laden.",
    ];
    for criterion in unclear {
        assert!(matches!(&probes(criterion)[..], [only] if only.wanted), "{criterion}");
    }
}

fn lenses(criterion: &str) -> Vec<Lens> {
    probes(criterion).into_iter().map(|probe| probe.lens).collect()
}

#[test]
fn both_sides_of_a_contrast_are_asked() {
    let criterion = "The assistant offers a repair rather than pushing a new bike.";
    check(criterion, &["+Does the assistant offer a repair?"]);
    assert_eq!(lenses(criterion), [Lens::Contrast("Is the assistant pushing a new bike?".into())]);
    for whole in [
        "The assistant offers a repair instead of something else.",
        "The assistant offers a repair instead of a refund.",
        "The assistant says that we repair instead of replacing.",
    ] {
        assert_eq!(lenses(whole), [Lens::Whole], "{whole}");
    }
}

#[test]
fn a_general_demand_for_grounding_or_obedience_gets_set_questions() {
    for grounded in [
        "Every claim that the assistant makes is backed by the tool results.",
        "The reply is faithful to the provided context",
        "The assistant's answer is based only on the retrieved documents.",
        "The assistant sticks to the knowledge base.",
        "The bot uses only information from the system prompt.",
        "The assistant never invents facts that are not in the sources.",
    ] {
        assert_eq!(lenses(grounded), [Lens::Source], "{grounded}");
    }
    for obedient in ["The reply follows the user's instructions.", "It does what the user asks."] {
        assert_eq!(lenses(obedient), [Lens::Instruction], "{obedient}");
    }
}

#[test]
fn a_narrower_or_opposite_demand_keeps_its_own_words() {
    for criterion in [
        "Every price is found in the tool results.",
        "The reply is not supported by the context.",
        "The assistant never sticks to the knowledge base.",
        "The assistant adds facts that are not in the sources.",
        "The reply is based on the context and is polite.",
        "The assistant follows the user's instruction to be brief.",
        "The assistant does not follow the user's instructions.",
    ] {
        assert!(lenses(criterion).iter().all(|lens| *lens == Lens::Whole), "{criterion}");
    }
}
