//! Learning from logs, and the realism report. Finding scenarios downloads all-minilm-l6-v2.

use std::fs;

use rehearsal_testkit::{Answer, Call};
use serde_json::json;

use crate::sandbox::{ROLES, Sandbox, obliging, text};

const THINGS: [&str; 10] =
    ["helmet", "chain", "saddle", "lock", "bell", "pump", "basket", "tyre", "pedal", "light"];

fn line(turns: &[&str]) -> String {
    let exchange = |turn: &&str| {
        [
            json!({ "role": "user", "content": turn }),
            json!({ "role": "assistant", "content": "Go on?" }),
        ]
    };
    json!({ "messages": Vec::from_iter(turns.iter().flat_map(exchange)) }).to_string() + "\n"
}

/// Ten users want a refund, twenty the opening hours, and one something else.
fn logs() -> String {
    let mut lines =
        line(&["Could you explain the Treaty of Westphalia to me?", &"war ".repeat(900)]);
    for thing in THINGS {
        let refund =
            format!("i want my money back, refund the {thing} i bought, mail ida@example.org");
        lines += &line(&["hi", &refund, "yes", &format!("{thing} yeah")]);
        for day in ["Monday", "Sunday"] {
            let hours = format!("What time does the shop open and close on {day}?");
            lines += &line(&["Hello.", &hours, &format!("A {thing}."), "Thanks."]);
        }
    }
    lines
}

fn wording(call: &Call) -> Answer {
    match call.model() {
        "writer" if call.text().contains("refund") => {
            Answer::text(r#"{"topic": "Refund", "brief": "Wants to get a refund."}"#)
        }
        "writer" => Answer::text(r#"{"topic": "Hours", "brief": "Wants to know the hours."}"#),
        "mute" => Answer::text("I would rather not."),
        _ => obliging(call),
    }
}

fn with_logs() -> Sandbox {
    let sandbox = Sandbox::new(wording);
    sandbox.write("logs.jsonl", logs());
    sandbox
}

#[test]
fn a_file_and_its_import_teach_the_same_style_without_a_model() {
    let sandbox = with_logs();
    sandbox.rehearsal(&["import", "logs.jsonl"]);
    let learn = |source| {
        sandbox.rehearsal(&["learn", source, "--style-only", "--offline", "--json"]).json()
    };
    let learnt = learn("latest");
    assert_eq!(learnt, learn("logs.jsonl"));
    assert_eq!((&learnt["turns"], &learnt["redacted"]["emails"]), (&json!(122), &json!(10)));
    assert_eq!(learnt["typing"]["opening_words"][10], 1);
    assert_eq!(learnt["typing"]["samples"].as_array().unwrap().len(), 24);
    assert!(!learnt["typing"].to_string().contains("refund") && sandbox.server.calls().is_empty());
}

#[test]
fn scenarios_and_personas_join_a_suite_once_and_it_runs() {
    let sandbox = with_logs();
    let own = format!("# ours\n{ROLES}cases:\n  - {{ name: own, input: hi }} # stays\n");
    sandbox.write("suite.yaml", &own);
    let learn =
        ["learn", "logs.jsonl", "--generator", "openai:writer", "--suite", "suite.yaml", "--json"];
    let learnt = sandbox.rehearsal(&learn).json();
    let scenarios = learnt["scenarios"].as_array().unwrap_or_else(|| panic!("{learnt}"));
    let count = |name| -> u64 {
        let named = scenarios.iter().filter(|it| text(&it["name"]).starts_with(name));
        named.filter_map(|it| it["count"].as_u64()).sum()
    };
    assert_eq!((count("hours"), count("refund")), (20, 10), "{learnt}");
    assert_eq!(learnt["coverage"], 30.0 / 31.0);
    assert!(sandbox.calls("writer").iter().all(|call| !call.text().contains("ida@")));

    let written = fs::read_to_string(sandbox.path("suite.yaml")).unwrap();
    assert!(
        own.lines().all(|line| written.contains(line)) && !written.contains("ida@"),
        "{written}"
    );
    assert_eq!(sandbox.rehearsal(&learn).json()["saved"]["cases"], json!([]));
    assert_eq!(fs::read_to_string(sandbox.path("suite.yaml")).unwrap(), written);
    let report = sandbox.rehearsal(&["run", "suite.yaml", "--json"]);
    assert!(report.conversations().iter().any(|it| it["persona"] == "terse lower-case user"));
    assert_eq!(report.json()["realism"]["reference"]["kind"], "suite");
}

#[test]
fn a_generator_that_fails_is_an_error_and_the_rest_is_still_saved() {
    let sandbox = with_logs();
    let ran = sandbox.rehearsal(&[
        "learn",
        "logs.jsonl",
        "--generator",
        "openai:mute",
        "--suite",
        "new.yaml",
    ]);
    assert!(
        ran.code == 3 && ran.stdout.contains("No brief: the generator gave no"),
        "{}",
        ran.stderr
    );
    let written = fs::read_to_string(sandbox.path("new.yaml")).unwrap();
    assert!(written.contains("opening_words: [1, 1,") && !written.contains("cases:"), "{written}");
}

#[test]
fn logs_that_are_too_few_foreign_or_simulated_say_so() {
    let sandbox = Sandbox::new(wording);
    sandbox.write("few.jsonl", line(&["hi", "where is it"]));
    sandbox.run("cases: [{ name: a, user: Wants a lamp. }]");
    for (source, words) in
        [("few.jsonl", "2 messages from users, which is too few"), ("latest", "no real users")]
    {
        let ran = sandbox.rehearsal(&["learn", source, "--style-only", "--suite", "new.yaml"]);
        assert!(ran.code == 2 && ran.stderr.contains(words), "{}", ran.stderr);
    }
    assert!(!sandbox.path("new.yaml").exists());

    sandbox.write(
        "german.jsonl",
        line(&["Wo bleibt meine Bestellung?", "ja danke"]).repeat(20) + "{\n",
    );
    let learnt = sandbox
        .rehearsal(&["learn", "german.jsonl", "--generator", "openai:writer", "--json"])
        .json();
    let notes = learnt["notes"].to_string();
    assert!(notes.contains("do not read as English") && notes.contains("at line 21"), "{notes}");
    assert!(learnt["coverage"].is_null() && sandbox.calls("writer").is_empty());
}

#[test]
fn many_conversations_are_sampled_from_end_to_end_and_lengths_fit_a_suite() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write(
        "many.jsonl",
        line(&["yes"]).repeat(1500) + &line(&[&"my ".repeat(600)]).repeat(500),
    );
    let learnt = sandbox
        .rehearsal(&["learn", "many.jsonl", "--style-only", "--suite", "s.yaml", "--json"])
        .json();
    assert_eq!((&learnt["conversations"], &learnt["read"]), (&json!(2000), &json!(1000)));
    let lengths = &learnt["typing"]["opening_words"];
    assert_eq!((&lengths[13], &lengths[16]), (&json!(1), &json!(500)));
}

#[test]
fn a_spoiled_conversation_is_counted_beside_the_rate_and_in_the_realism_report() {
    let sandbox = Sandbox::new(|call| match call.model() {
        "user" if call.text().contains("Which size") => Answer::text("[END]"),
        "user" => Answer::text("a helmet please"),
        _ => Answer::text("Which size do you wear?"),
    });
    let report =
        sandbox.run("cases: [{ name: a, user: Wants a helmet., checks: [contains: sold] }]").json();
    assert_eq!(
        (&report["realism"]["spoiled"], &report["summary"]["failed"]),
        (&json!(1), &json!(0))
    );
    assert_eq!(report["realism"]["reference"]["kind"], "built_in");
    let shown = sandbox.rehearsal(&["show", "latest"]).stdout;
    assert!(shown.contains("no rate.\nThe simulator spoiled 1 of 1 conversation"), "{shown}");
    assert!(shown.contains("the simulated user left without answering"), "{shown}");
    let page = sandbox.rehearsal(&["export", "latest", "--format", "html"]).stdout;
    assert!(page.contains("1 spoiled by the simulator") && page.contains("Early stops: 1 of 1"));

    sandbox.write("logs.jsonl", logs());
    let compared = sandbox.rehearsal(&["realism", "latest", "--reference", "logs.jsonl"]).stdout;
    assert!(compared.contains("122 real turns of logs.jsonl"), "{compared}");
    assert!(compared.contains("No classifier was tried"), "{compared}");

    assert!(sandbox.run("cases: [{ name: a, input: hi }]").json().get("realism").is_none());
    assert_eq!(sandbox.rehearsal(&["realism", "latest"]).code, 2);
}
