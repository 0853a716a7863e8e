use rehearsal_core::worker::NameWord;
use rehearsal_formats::redaction::{Redactable, Redacted, RedactionOptions, Scrubber};
use serde_json::json;

fn numbers_and_emails() -> RedactionOptions {
    RedactionOptions {
        emails: true,
        phones: true,
        cards: true,
        accounts: true,
        ..Default::default()
    }
}

fn redact(options: &RedactionOptions, batch: &mut impl Redactable) -> Redacted {
    let mut scrubber = Scrubber::new(options).unwrap();
    scrubber.survey(batch);
    scrubber.scrub(batch);
    scrubber.counts()
}

/// Each text is redacted alone.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(text, expected)| {
        let mut redacted = text.to_string();
        redact(&numbers_and_emails(), &mut redacted);
        (redacted != *expected).then(|| format!("{text}\n  became {redacted}"))
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn addresses_are_replaced_however_they_are_cased() {
    check(&[
        ("Ann.Lee+x@Example.co.uk, ann.lee+x@example.co.uk.", "[EMAIL_1], [EMAIL_1]."),
        ("<zoë@bücher.example> or 'o'neil@example.org'", "<[EMAIL_1]> or '[EMAIL_2]'"),
        ("请发到li@example.cn谢谢", "请发到[EMAIL_1]谢谢"),
        ("?to=li%40example.cn&cc=li@example.cn", "?to=[EMAIL_1]&cc=[EMAIL_1]"),
    ]);
}

#[test]
fn phone_numbers_are_replaced_however_they_are_spaced() {
    check(&[
        ("(415) 555-0132, +1 415.555.0132, 4155550132", "[PHONE_1], [PHONE_1], [PHONE_1]"),
        ("+44 (0)20 7946 0958 2 times, or 020 7946 0958.", "[PHONE_1] 2 times, or [PHONE_1]."),
        ("415-555-0132 415-555-0133", "[PHONE_1] [PHONE_2]"),
        ("at home (415-555-0132x12)", "at home ([PHONE_1]x12)"),
        (
            "06 12 34 56 78 / +33 6 12 34 56 78 / 06.12.34.56.78",
            "[PHONE_1] / [PHONE_1] / [PHONE_1]",
        ),
        ("전화는 010-1234-5678입니다", "전화는 [PHONE_1]입니다"),
        ("０９０－１２３４－５６７８ or 090\u{a0}1234\u{2011}5678", "[PHONE_1] or [PHONE_1]"),
        ("Call me on 555-0132 at 10:30", "Call me on [PHONE_1] at 10:30"),
        ("Teléfono: 612 345 678", "Teléfono: [PHONE_1]"),
        ("About my order, 415-555-0132 is best", "About my order, [PHONE_1] is best"),
    ]);
}

#[test]
fn cards_and_accounts_are_replaced() {
    check(&[
        ("4111 1111 1111 1111 123 or 4111-1111-1111-1111", "[CARD_1] 123 or [CARD_1]"),
        ("3782 822463 10005 12/27, 5555555555554444.", "[CARD_1] 12/27, [CARD_2]."),
        ("GB82 WEST 1234 5698 7654 32 or gb82west12345698765432", "[ACCOUNT_1] or [ACCOUNT_1]"),
        ("To BE68 5390 0754 7034 by Monday", "To [ACCOUNT_1] by Monday"),
        ("IBAN DE00 3704 0044 0532 0130 00, mistyped", "IBAN [ACCOUNT_1], mistyped"),
        ("1234 5678 it is. Account no. 12345678", "[ACCOUNT_1] it is. Account no. [ACCOUNT_1]"),
        (
            "**Account number:** AB-99812, sort code 12-34-56",
            "**Account number:** [ACCOUNT_1], sort code [ACCOUNT_2]",
        ),
        (
            "My account is 4155550132. Found 4155550132.",
            "My account is [ACCOUNT_1]. Found [ACCOUNT_1].",
        ),
    ]);
}

#[test]
fn dates_prices_and_references_are_left_alone() {
    let texts = [
        "Call on 2024-05-12 10:30, or 01/02/2024 09:15:00, or 2024-05-12T10:30:00+02:00.",
        "It costs $4155550132, 1,299.00 or 12 345 678 €. The account is 12345.67 short.",
        "Order 415-555-0132, #4155550133, ORD-415-555-0134 and #W2378156.",
        "Items 6086499569 and 9523456873; order 403-1234567-1234567.",
        "4111 1111 1111 1112, 0.4111111111111111, 1715500000 and 1715500000000.",
        "192.168.100.200, v10.200.3000, 37.7749295, 550e8400-e29b-41d4-a716-446655440000",
        "The account ending in 1234 was opened in 2019. Flight BA12 leaves at 0930.",
        "react@18.2.0, @ann, 2+2=4",
    ];
    check(&texts.map(|text| (text, text)));
}

#[test]
fn a_field_or_a_question_says_what_a_number_is() {
    let mut value = json!({
        "accountNumber": 99812345, "phone": { "home": "555 0132" }, "item_id": "6086499569",
        "account": { "balance": 1234567 }, "a@example.org": 1, "A@example.org": 2,
    });
    let talk = ["What is your account number?", "Sure, it's 7700 1234", "I found 77001234."];
    let mut talk = Vec::from(talk.map(String::from));
    let counts = redact(&numbers_and_emails(), &mut (&mut value, &mut talk));
    let expected = json!({
        "accountNumber": "[ACCOUNT_1]", "phone": { "home": "[PHONE_1]" }, "item_id": "6086499569",
        "account": { "balance": 1234567 }, "[EMAIL_1]": 1, "[EMAIL_1] (6)": 2,
    });
    assert_eq!(value, expected);
    assert_eq!(talk[1..], ["Sure, it's [ACCOUNT_2]", "I found [ACCOUNT_2]."]);
    assert_eq!(
        counts.summary,
        "Replaced 2 e-mail addresses, 1 phone number, 0 card numbers, 3 account numbers."
    );
    assert!(counts.caveat.starts_with("Not looked for: names."));
}

#[test]
fn json_in_a_text_stays_json_and_hides_nothing() {
    check(&[
        (
            r#"{"tel": 4155550132, "to": "hi\nzo\u00eb\u0040example.org"}"#,
            r#"{"tel":"[PHONE_1]","to":"hi\n[EMAIL_1]"}"#,
        ),
        (r#"{"to": "a@example.org", "to": "nobody"}"#, r#"{"to": "[EMAIL_1]", "to": "nobody"}"#),
        (
            r#"{"Kettle": "6086499569", "to": "4155550132"}"#,
            r#"{"Kettle":"6086499569","to":"[PHONE_1]"}"#,
        ),
        ("{ \"kept\": 1.50 }", "{ \"kept\": 1.50 }"),
    ]);
}

#[test]
fn patterns_match_in_any_case_and_leave_no_part_of_an_overlap() {
    let patterns = [r"cust[- ]\d+", "", r"org, room \d*", r"\d", "z*"].map(String::from).into();
    let options = RedactionOptions { patterns, ..numbers_and_emails() };
    let mut text = "CUST-12, cust 12, [EMAIL_4], a@example.org, room 7.".to_owned();
    redact(&options, &mut text);
    assert_eq!(text, "[REDACTED_1], [REDACTED_1], [EMAIL_4], [EMAIL_5].");

    let options = RedactionOptions { patterns: vec!["(a".into()], ..Default::default() };
    assert!(Scrubber::new(&options).err().unwrap().contains("\"(a\" is not a regular expression"));
    assert!(RedactionOptions { patterns: vec![" ".into()], ..Default::default() }.is_none());
}

#[test]
fn a_name_found_once_is_replaced_wherever_that_is_safe() {
    const SEEN: &str = "Hi Will Okafor";
    let mut batch = json!([
        "thanks, OKAFOR and okafor",
        SEEN,
        "Will it fit? It will, says Will. Hi, will okafor",
        { "user": "will_okafor_36", "first_name": "Rose" },
        "A rose for Rose",
    ]);
    let mut scrubber =
        Scrubber::new(&RedactionOptions { names: true, ..Default::default() }).unwrap();
    assert!(scrubber.survey(&mut batch).contains(&SEEN.to_owned()));
    let words = [(0..2, true), (3..7, true), (8..14, false)];
    scrubber.learn_names(SEEN.into(), &words.map(|(bytes, everyday)| NameWord { bytes, everyday }));
    scrubber.scrub(&mut batch);
    let expected = json!([
        "thanks, [NAME_1] and [NAME_1]",
        "Hi [NAME_2] [NAME_1]",
        "Will it fit? It will, says [NAME_2]. Hi, [NAME_2] [NAME_1]",
        { "user": "[NAME_2]_[NAME_1]_36", "first_name": "[NAME_3]" },
        "A rose for [NAME_3]",
    ]);
    assert_eq!((batch, scrubber.counts().names), (expected, 8));
}

#[test]
fn an_introduction_without_letter_case_is_put_to_the_model_with_it() {
    let mut text =
        "my name is ann lee. MY LAST NAME IS ÖZ AND my name is wrong, my name is Bo".to_owned();
    let options = RedactionOptions { names: true, ..Default::default() };
    let questions = Scrubber::new(&options).unwrap().survey(&mut text);
    assert_eq!(questions, ["My name is Ann Lee.", "My name is Öz.", &text]);
}

#[test]
fn no_jumble_panics_or_keeps_an_address() {
    let pieces = [
        "4111",
        "0",
        "12",
        "555",
        "+",
        "(",
        ")",
        " ",
        "-",
        ".",
        ":",
        "é",
        "１",
        "\u{200b}",
        "\n",
        "$",
        "account ",
        "call ",
        "gb82",
        "[PHONE_1]",
        "@",
        "{",
        "\"",
        " a@example.org ",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let mut jumble = || String::from_iter((0..40).map(|_| pieces[random.usize(..pieces.len())]));
    let mut texts = Vec::from_iter((0..500).map(|_| jumble()));
    let counts = redact(&numbers_and_emails(), &mut texts);
    assert!(counts.phones > 0 && texts.iter().all(|text| !text.contains("a@example.org")));
}
