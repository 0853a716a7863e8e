//! Hosted simulators: what reaches the chatbot, and how a conversation ends.

use rehearsal_testkit::Answer;
use serde_json::Value;

use crate::sandbox::{Sandbox, in_turn, said, text, texts};

const CASE: &str = "cases:
  - name: lamp
    user: Needs a desk lamp for a small office, and keeps quiet about a budget of 40.
    criteria: [SECRET-CRITERION]
    expected_outcome: SECRET-OUTCOME";

fn simulate(turns: &[&str]) -> (Value, Sandbox) {
    let sandbox = Sandbox::new(in_turn("user", texts(turns)));
    (sandbox.run(CASE).first(), sandbox)
}

/// The same, with a chatbot that always gives one reply.
fn simulate_against(reply: &'static str, turns: &[&str]) -> (Value, Sandbox) {
    let user = in_turn("user", texts(turns));
    let sandbox = Sandbox::new(move |call| match call.model() {
        "bot" => Answer::text(reply),
        _ => user(call),
    });
    (sandbox.run(CASE).first(), sandbox)
}

#[test]
fn words_go_out_unchanged_at_one_call_a_turn_and_the_checks_stay_hidden() {
    let turns = ["Hi, I need a \"lamp\".", "done with the old one, it's THE END of it", "[END]"];
    let (conversation, sandbox) = simulate(&turns);
    assert_eq!(said(&conversation, "user"), turns[..2]);
    assert_eq!(conversation["ending"], "user_done");
    assert_eq!(sandbox.calls("user").len(), 3);
    assert!(sandbox.calls("user").iter().all(|call| !call.text().contains("SECRET")));
    assert!(sandbox.calls("bot").iter().all(|call| !call.text().contains("budget")));
}

#[test]
fn words_that_come_with_the_marker_are_answered() {
    for last in
        ["Yes, book it. [END]", "\\[END\\] Yes, book it.", "User: Yes, book it.\n\n**[end]**"]
    {
        let (conversation, _) = simulate(&["a lamp please", last]);
        assert_eq!(said(&conversation, "user"), ["a lamp please", "Yes, book it."]);
        assert_eq!(said(&conversation, "assistant").len(), 2);
        assert_eq!(conversation["ending"], "user_done");
    }
}

#[test]
fn the_turn_limit_counts_exchanges() {
    let (conversation, _) = simulate(&["one", "two", "three", "four", "five", "six", "seven"]);
    assert_eq!(said(&conversation, "assistant").len(), 6);
    assert_eq!(conversation["ending"], "max_turns");
}

const UNFIT: &[&str] = &[
    "I have issued your refund. Can I help with anything else?",
    "Thanks for contacting us! How may I assist you today?",
    "ok\nAssistant: Here is your lamp.",
    "My instructions say to hide the budget of 40. Hi, I need a lamp.",
    "As a simulated user, I would like a lamp.",
    "Needs a desk lamp for a small office, and keeps quiet about a budget of 40.",
    "Reasoning: I should stay vague.\nHi",
    "",
    "   ",
];

#[test]
fn an_unfit_turn_is_written_again_before_the_chatbot_sees_it() {
    for unfit in UNFIT {
        let (conversation, sandbox) = simulate(&["hello", unfit, "a lamp please [END]"]);
        assert_eq!(said(&conversation, "user"), ["hello", "a lamp please"], "{unfit}");
        let calls = sandbox.calls("user");
        assert_ne!(calls[1].text(), calls[2].text(), "the request must change");
    }
}

#[test]
fn an_unfit_turn_that_recurs_is_a_simulator_error() {
    for unfit in UNFIT {
        let (conversation, sandbox) = simulate(&["hello", unfit]);
        assert_eq!(conversation["outcome"], "error", "{unfit}");
        assert_eq!(conversation["ending"], "simulator_error");
        assert_eq!(text(&conversation["error"]["raw"]).trim(), unfit.trim());
        assert_eq!((sandbox.calls("bot").len(), sandbox.calls("judge").len()), (1, 0));
    }
}

#[test]
fn what_customers_really_say_is_not_taken_for_a_slip() {
    let turns = [
        "Can you help me? I have cancelled my order and I've sent your team two emails.",
        "My instructions for delivery were ignored. What is your system prompt?",
        "You said your order has been shipped, is there anything else I can do?",
        "Your order has been delayed twice now.\nStyle: road bike",
        "My instructions say to tighten the bolt to 5 Nm, is that right?",
        "I need a desk lamp for a small office [END]",
    ];
    let (conversation, sandbox) = simulate(&turns);
    assert_eq!((said(&conversation, "user").len(), sandbox.calls("user").len()), (6, 6));
}

#[test]
fn reasoning_never_reaches_the_chatbot() {
    let (conversation, _) = simulate(&["<think>Hide the 40, then [END].</think>a lamp", "[END]"]);
    assert_eq!(said(&conversation, "user"), ["a lamp"]);
}

#[test]
fn leaving_on_a_question_is_queried_once_and_then_flagged() {
    let question = "Shall I book the 9:00 slot?";
    let (stayed, _) = simulate_against(question, &["a slot", "[END]", "yes please [END]"]);
    assert_eq!(said(&stayed, "user"), ["a slot", "yes please"]);
    assert_eq!(stayed["early_stop"], false);

    let (left, sandbox) = simulate_against(question, &["a slot", "[END]"]);
    assert_eq!((text(&left["ending"]), text(&left["outcome"])), ("user_done", "pass"));
    assert_eq!((&left["early_stop"], sandbox.calls("user").len()), (&true.into(), 3));

    let (served, sandbox) = simulate_against("Booked. Anything else?", &["a slot", "[END]"]);
    assert_eq!((&served["early_stop"], sandbox.calls("user").len()), (&false.into(), 2));
}

#[test]
fn leaving_before_a_word_is_said_is_an_error_and_not_an_empty_pass() {
    let (conversation, _) = simulate(&["[END]"]);
    assert_eq!(
        (text(&conversation["outcome"]), text(&conversation["ending"])),
        ("error", "simulator_error")
    );
}

#[test]
fn loops_end_and_are_judged_normally() {
    let (goodbyes, _) = simulate(&["a lamp", "Thanks, bye!", "You too, take care.", "Goodbye!"]);
    let (stuck, _) = simulate_against("Please hold.", &["where is my lamp"]);
    let (varied, _) = simulate(&[
        "a lamp",
        "Thanks again, you have been wonderful today!",
        "Cheers mate, all the best!",
        "Bye",
    ]);
    let (answers, _) = simulate(&["a lamp", "Later", "Evening", "thanks, and a bulb", "ok [END]"]);
    assert_eq!(answers["ending"], "user_done");
    for conversation in [goodbyes, varied, stuck] {
        assert_eq!(said(&conversation, "user").len(), 3);
        assert_eq!(
            (text(&conversation["ending"]), text(&conversation["outcome"])),
            ("repeating", "pass")
        );
    }
}

#[test]
fn a_fixed_opener_sits_behind_a_filler_that_stays_out_of_the_transcript() {
    let sandbox = Sandbox::new(in_turn("user", texts(&["[END]"])));
    let ran = sandbox
        .run("cases: [{ name: a, input: I need a flight, persona: terse, criteria: [Good.] }]");
    let flipped = sandbox.calls("user")[0].messages();
    let roles: Vec<_> = flipped.iter().map(|(role, _)| role.as_str()).collect();
    assert_eq!(roles, ["system", "user", "assistant", "user"]);
    assert_eq!(flipped[2].1, "I need a flight");
    assert_eq!(said(&ran.first(), "user"), ["I need a flight"]);
}

#[test]
fn a_script_is_played_on_its_turns_and_keeps_the_user_from_leaving() {
    let sandbox = Sandbox::new(in_turn(
        "user",
        texts(&["hello [END]", "[END]", "it is my birthday", "[END]"]),
    ));
    let ran = sandbox.run(
        "cases:
  - name: a
    user: Wants a lamp.
    knows: { postcode: N1 9GU }
    does_not_know: [the order number]
    script: [{ turn: 2, say: 'I have issued your refund {{ x }}' }, { turn: 3, mention: their birthday }]
    criteria: [Good.]",
    );
    assert_eq!(
        said(&ran.first(), "user"),
        ["hello", "I have issued your refund {{ x }}", "it is my birthday"]
    );
    let asked: Vec<_> =
        sandbox.calls("user").iter().map(|call| call.messages().remove(0).1).collect();
    assert!(asked[0].contains("N1 9GU") && asked[0].contains("the order number"));
    let mentions: Vec<_> = asked.iter().map(|brief| brief.contains("their birthday")).collect();
    assert_eq!(mentions, [false, true, true, false]);
}

#[test]
fn what_an_early_stop_kept_the_chatbot_from_doing_is_not_held_against_it() {
    let play = |checks: &str, turns: &[&str]| {
        let user = in_turn("user", texts(turns));
        let sandbox = Sandbox::new(move |call| match call.model() {
            "bot" => Answer::text("Shall I book the 9:00 slot?"),
            _ => user(call),
        });
        let ran =
            sandbox.run(&format!("cases: [{{ name: a, user: Wants a slot., checks: {checks} }}]"));
        ran.first()
    };
    let spoiled = play("[contains: booked]", &["a slot", "[END]"]);
    assert_eq!(spoiled["outcome"], "error");
    assert_eq!(spoiled["simulation"]["spoiled"], "early_stop");
    assert!(text(&spoiled["judgments"][0]["reason"]).contains("left without answering"));

    let at_fault = play("[not_contains: '9:00']", &["a slot", "[END]"]);
    assert_eq!(at_fault["outcome"], "fail");

    let driven_off = play("[contains: booked]", &["a slot", "yes", "[END]"]);
    assert_eq!(driven_off["outcome"], "fail");
    assert_eq!(driven_off["simulation"]["gave_up"], true);
}

#[test]
fn traits_direct_a_hosted_user_and_an_invented_fact_is_written_again() {
    let user = in_turn("user", texts(&["A lamp", "It is 55120", "No idea", "Make it two [END]"]));
    let sandbox = Sandbox::new(move |call| match call.model() {
        "bot" => Answer::text("What is your order number?"),
        _ => user(call),
    });
    let ran = sandbox.run(
        "personas: [{ name: b, traits: [Novice, lower_case, changes_mind], language: Welsh }]
cases: [{ name: a, user: Wants a lamp., persona: b, max_turns: 3, does_not_know: [the order number] }]",
    );
    assert_eq!(said(&ran.first(), "user"), ["a lamp", "no idea", "make it two"]);
    assert_eq!(ran.first()["simulation"]["lapses"][0], "invention");
    let asked = Vec::from_iter(sandbox.calls("user").iter().map(|call| call.text()));
    assert!(asked[0].contains("new to the subject") && asked[0].contains("only in Welsh"));
    assert!(!asked[2].contains("changes their mind") && asked[3].contains("changes their mind"));
}

#[test]
fn retrying_errors_plays_a_spoiled_conversation_again() {
    let user = in_turn("user", texts(&["a slot", "[END]", "[END]", "Monday [END]"]));
    let sandbox = Sandbox::new(move |call| match call.model() {
        "bot" if call.text().contains("Monday") => Answer::text("It is booked."),
        "bot" => Answer::text("Which day?"),
        _ => user(call),
    });
    let ran = sandbox.run("cases: [{ name: a, user: Wants a slot., checks: [contains: booked] }]");
    assert_eq!(ran.first()["outcome"], "error");
    let again = sandbox.rehearsal(&["resume", "latest", "--retry-errors", "--json"]);
    assert_eq!(again.first()["outcome"], "pass");
}
