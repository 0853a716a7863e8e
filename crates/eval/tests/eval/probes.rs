use rehearsal_eval::probes;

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
