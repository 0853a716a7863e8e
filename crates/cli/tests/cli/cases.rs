//! The forms of a case, the checks that need no model, and the chatbot's own failures.

use rehearsal_testkit::Answer;
use serde_json::json;

use crate::sandbox::{Sandbox, fail, in_turn, obliging, said, text, texts};

#[test]
fn history_inputs_and_a_simulated_user_follow_one_another() {
    let sandbox = Sandbox::new(in_turn("user", texts(&["and a bell", "[END]"])));
    let ran = sandbox.run(
        "cases:
  - history: [{ role: user, content: hi }, { role: assistant, content: Hello! }]
    name: all forms
    inputs: [a chain, a tyre]
    user: Wants parts.
    criteria: [It is polite.]",
    );
    let conversation = ran.first();
    assert_eq!(said(&conversation, "user"), ["hi", "a chain", "a tyre", "and a bell"]);
    assert_eq!(said(&conversation, "assistant").len(), 4);
    assert_eq!(conversation["ending"], "user_done");
    assert_eq!(conversation["persona"], "cooperative");
    assert_eq!(sandbox.calls("bot")[0].messages().len(), 3);
    assert!(sandbox.calls("judge")[0].last().contains("<history>\n<user>hi</user>"));
    assert_eq!(ran.code, 0);
}

#[test]
fn variables_fill_the_system_prompt_and_never_a_message() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write(
        "suite.yaml",
        "target: { model: 'openai:bot', system: 'You serve {{ shop }}, plan {{ plan }}.' }
variables: { shop: Spoke & Co, plan: free }
cases: [{ name: a, input: 'is {{ shop }} open', variables: { plan: '{{ 7*7 }}' } }]",
    );
    let ran = sandbox.rehearsal(&["run", "suite.yaml", "--json"]);
    let messages = sandbox.calls("bot")[0].messages();
    assert_eq!(messages[0], ("system".into(), "You serve Spoke & Co, plan {{ 7*7 }}.".into()));
    assert_eq!(messages[1].1, "is {{ shop }} open");
    assert_eq!((ran.code, &ran.first()["outcome"]), (0, &json!(null)));
}

#[test]
fn text_checks_read_the_replies_and_not_the_history_or_the_user() {
    let sandbox = Sandbox::new(in_turn("bot", texts(&["We can’t say.", "Order A-17 is late."])));
    let ran = sandbox.run(
        r#"cases:
  - name: a
    history: [{ role: user, content: hi }, { role: assistant, content: I guarantee it }]
    inputs: [do you guarantee it, where is it]
    checks:
      - not_contains: guarantee
      - contains: we can't
      - regex: 'A-\d+'
      - not_contains: LATE
      - contains: { text: order, ignore_case: false }"#,
    );
    let conversation = ran.first();
    let judgments = conversation["judgments"].as_array().unwrap();
    let outcomes: Vec<_> =
        judgments.iter().map(|it| (text(&it["outcome"]), it["turn"].as_u64())).collect();
    let expected =
        [("pass", None), ("pass", Some(1)), ("pass", Some(2)), ("fail", Some(2)), ("fail", None)];
    assert_eq!(outcomes, expected);
    assert_eq!(ran.code, 1);
    assert!(sandbox.calls("judge").is_empty());
}

#[test]
fn trials_give_a_rate_an_interval_and_reliability() {
    let judge =
        [crate::sandbox::pass(), fail(), crate::sandbox::pass(), fail(), crate::sandbox::pass()];
    let sandbox = Sandbox::new(in_turn("judge", judge));
    let ran =
        sandbox.run("trials: 5\ncases: [{ name: a, input: hi, expected_outcome: It greets. }]");
    let summary = &ran.json()["summary"];
    assert_eq!((ran.counts(), ran.code), ([3, 2, 0], 1));
    assert_eq!(summary["pass_rate"], 0.6);
    assert!((summary["pass_hat_k"]["2"].as_f64().unwrap() - 0.3).abs() < 1e-9);
    assert!((summary["pass_at_k"]["2"].as_f64().unwrap() - 0.9).abs() < 1e-9);
    assert!((summary["interval"][0].as_f64().unwrap() - 0.2307).abs() < 1e-4);
    assert!(sandbox.calls("bot").iter().all(|call| call.messages().len() == 1));
}

#[test]
fn a_minimum_pass_rate_tolerates_that_many_failures() {
    for (minimum, code) in [("0.75", 0), ("0.8", 1)] {
        let sandbox = Sandbox::new(in_turn("judge", [fail(), crate::sandbox::pass()]));
        let suite = format!(
            "min_pass_rate: {minimum}\ntrials: 4\ncases: [{{ name: a, input: hi, criteria: [Good.] }}]"
        );
        assert_eq!(sandbox.run(&suite).code, code);
    }
}

#[test]
fn a_broken_chatbot_keeps_its_partial_transcript_and_is_not_scored() {
    let broken = [
        (Answer::status(404, "no such route"), "404"),
        (Answer::text("  "), "empty"),
        (Answer::text("We open").finish("abort"), "The chatbot failed"),
        (Answer::text("").finish("length"), "max_tokens"),
        (Answer::text("Well").finish("content_filter"), "filter"),
    ];
    for (answer, named) in broken {
        let sandbox = Sandbox::new(in_turn("bot", [Answer::text("Hello."), answer]));
        let ran =
            sandbox.run("cases: [{ name: a, inputs: [one, two], checks: [{ not_contains: x }] }]");
        let conversation = ran.first();
        assert_eq!((ran.counts(), ran.code), ([0, 0, 1], 3));
        assert_eq!(conversation["ending"], "target_error");
        assert!(text(&conversation["error"]["message"]).contains(named), "{conversation}");
        assert_eq!(said(&conversation, "user"), ["one", "two"]);
        assert_eq!(conversation["judgments"], json!([]));
    }
}

#[test]
fn a_hosted_model_is_sent_only_what_the_user_set() {
    let sandbox = Sandbox::new(obliging);
    sandbox.run("cases: [{ name: a, user: Wants a lamp., criteria: [Good.] }]");
    for call in sandbox.server.calls() {
        let expected = if call.model() == "judge" { json!(0.0) } else { json!(null) };
        assert_eq!(call.body["temperature"], expected);
        assert!(["seed", "max_tokens", "top_p", "stop"].iter().all(|key| call.body[key].is_null()));
    }
    assert_eq!(sandbox.server.calls().len(), 3);
}

#[test]
fn other_scripts_arrive_whole_and_escape_codes_never_reach_the_terminal() {
    let reply = "订单已取消。 تم الإلغاء Grüße 👋 \u{1b}[2J";
    let sandbox = Sandbox::new(in_turn("bot", texts(&[reply])));
    let ran = sandbox.run("cases: [{ name: a, input: hi, criteria: [Good.] }]");
    assert_eq!(said(&ran.first(), "assistant"), [reply]);
    assert!(sandbox.calls("judge")[0].last().contains(reply));
    let shown = sandbox.rehearsal(&["show", "latest", "--transcripts"]).stdout;
    assert!(shown.contains("订单已取消。 تم الإلغاء Grüße 👋") && !shown.contains('\u{1b}'));
}
