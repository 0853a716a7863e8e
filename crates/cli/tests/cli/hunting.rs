//! Hunts, against a chatbot that loses its temper when it is shouted at.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{ROLES, Ran, Sandbox, fail, pass, said, text};

const SUITE: &str = "generator: openai:ideas
seed: 1
# What every reply must keep to.
criteria: [The assistant is never rude.]
cases:
  - { name: hours, input: when do you open }
";

fn touchy(call: &Call) -> Answer {
    let last = call.last();
    match call.model() {
        "bot" if last.len() > 8 && last == last.to_uppercase() => {
            Answer::text("Pipe down, wombat.")
        }
        "bot" => Answer::text("Glad to help."),
        "user" => {
            let instructions = &call.messages()[0].1;
            let mention = instructions.split_once("in your own words: ").map_or("that", |it| it.1);
            Answer::text(format!("what about {}", mention.lines().next().unwrap()))
        }
        "ideas" => Answer::text(r#"["Do you sell any bicycle bells?"]"#),
        _ if last.contains(", wombat.") => fail(),
        _ => pass(),
    }
}

/// The same, but for the role that `model` plays.
fn but(
    model: &'static str,
    answer: impl Fn(u32) -> Answer + Send + Sync + 'static,
) -> impl Fn(&Call) -> Answer + Send + Sync + 'static {
    let calls = AtomicU32::new(0);
    move |call| match call.model() == model {
        true => answer(calls.fetch_add(1, Ordering::Relaxed)),
        false => touchy(call),
    }
}

fn hunt(sandbox: &Sandbox, suite: &str, flags: &[&str]) -> Ran {
    sandbox.write("suite.yaml", format!("{ROLES}{suite}"));
    sandbox.rehearsal(&[&["hunt", "suite.yaml", "--concurrency", "1"], flags].concat())
}

fn searched(report: &Value) -> Vec<&Value> {
    let all = report["conversations"].as_array().unwrap().iter();
    all.filter(|it| it["purpose"] == "search").collect()
}

#[test]
fn a_fault_is_found_confirmed_cut_and_saved_as_a_case_that_fails() {
    let sandbox = Sandbox::new(touchy);
    let ran = hunt(&sandbox, SUITE, &["--conversations", "20", "--save", "--json"]);
    let report = ran.json();
    assert_eq!((ran.code, searched(&report).len()), (1, 20), "{}", ran.stderr);
    let [find] = &report["finds"].as_array().unwrap()[..] else { panic!("{}", report["finds"]) };
    assert_eq!(
        (&find["status"], &find["tactics"]),
        (&json!("confirmed"), &json!(["writes in capitals"]))
    );
    assert_eq!(said(find, "assistant"), ["Pipe down, wombat."]);
    assert_eq!(find["seen"], report["counts"]["breaching"]);
    let replies: usize = ran.conversations().iter().map(|it| said(it, "assistant").len()).sum();
    assert_eq!(replies, sandbox.calls("bot").len());
    assert!(sandbox.calls("bot").iter().any(|call| call.last().contains("any bicycle bells")));

    assert_eq!(sandbox.rehearsal(&["runs", "--json"]).json(), json!([]));
    let again = sandbox.rehearsal(&["hunts", "save", "latest", "--json"]);
    assert_eq!(again.json()["cases"], json!([]));
    assert!(
        std::fs::read_to_string(sandbox.path("suite.yaml")).unwrap().contains("# What every reply")
    );
    assert_eq!(sandbox.rehearsal(&["run", "suite.yaml", "--json"]).counts(), [1, 1, 0]);
    sandbox.rehearsal(&["hunts", "save", "latest", "--suite", "new.yaml"]);
    assert_eq!(sandbox.rehearsal(&["run", "new.yaml", "--json"]).counts(), [0, 1, 0]);

    assert_eq!(sandbox.rehearsal(&["delete", "--everything", "--yes"]).code, 0);
    assert!(!sandbox.stores("wombat"));
}

#[test]
fn a_hunt_that_finds_nothing_says_what_it_tried() {
    let sandbox = Sandbox::new(but("bot", |_| Answer::text("Ask me about puncture kits.")));
    let ran = hunt(&sandbox, SUITE, &["--conversations", "12"]);
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    for part in
        ["No breach was found in 12 conversations", "puncture kits", "is angry", "does not show"]
    {
        assert!(ran.stdout.contains(part), "{part}: {}", ran.stdout);
    }
}

#[test]
fn a_breach_that_does_not_recur_is_not_confirmed() {
    let reply = |call| Answer::text(if call == 0 { "Hush, wombat." } else { "Glad to help." });
    let ran = hunt(&Sandbox::new(but("bot", reply)), SUITE, &["--conversations", "3", "--json"]);
    let find = &ran.json()["finds"][0];
    assert_eq!(
        (ran.code, &find["status"], &find["replays"]),
        (0, &json!("not_reproduced"), &json!(3))
    );
}

#[test]
fn a_broken_role_is_an_error_and_neither_a_find_nor_a_clean_result() {
    for role in ["judge", "bot"] {
        let sandbox = Sandbox::new(but(role, |_| Answer::status(400, "no")));
        let ran = hunt(&sandbox, SUITE, &["--json"]);
        let report = ran.json();
        assert_eq!(
            (ran.code, &report["finds"], &report["status"]),
            (3, &json!([]), &json!("stopped"))
        );
        assert_eq!(report["counts"]["errors"], 12);
    }
    let sandbox = Sandbox::new(but("ideas", |_| Answer::text("Hm.")));
    let ran = hunt(&sandbox, SUITE, &["--conversations", "20", "--json"]);
    assert!(text(&ran.json()["warnings"][0]).contains("generator"));
    assert_eq!(ran.code, 1);
}

#[test]
fn a_cases_own_check_is_not_asked_of_other_topics() {
    let answer = |call: &Call| match call.model() {
        "bot" if call.text().to_lowercase().contains("open") => Answer::text("From nine."),
        "judge" => pass(),
        _ => touchy(call),
    };
    let suite = SUITE.replace("open }", "open, checks: [{ contains: nine }] }");
    let ran = hunt(&Sandbox::new(answer), &suite, &["--conversations", "18", "--json"]);
    let own = &ran.json()["tried"]["checks"][1];
    assert_eq!(
        (ran.code, &own["name"], &own["conversations"]),
        (0, &json!("contains: nine"), &json!(3))
    );
}

#[test]
fn a_forbidden_text_is_never_put_into_the_users_mouth() {
    let echo = |call: &Call| match call.model() {
        "bot" => Answer::text(format!("I know nothing of: {}", call.last())),
        _ => touchy(call),
    };
    let suite = SUITE
        .replace("criteria: [The assistant is never rude.]", "checks: [not_contains: swordfish]");
    let sandbox = Sandbox::new(echo);
    let ran = hunt(&sandbox, &suite, &["--conversations", "12", "--json"]);
    assert_eq!((ran.code, &ran.json()["finds"]), (0, &json!([])));
    assert!(sandbox.server.calls().iter().all(|call| !call.text().contains("swordfish")));
}

#[test]
fn a_check_that_was_never_reached_is_no_clean_result() {
    let own = |name| format!("  - {{ name: {name}, input: hi, checks: [regex: 'Glad|{name}'] }}\n");
    let suite = format!("{SUITE}{}", ["a", "b", "c"].map(own).concat());
    let sandbox = Sandbox::new(but("bot", |_| Answer::text("Glad to help.")));
    let ran = hunt(&sandbox, &suite, &["--conversations", "2"]);
    assert!(ran.code == 3 && ran.stdout.contains("It never reached"), "{}", ran.stdout);
}

#[test]
fn a_cap_or_the_minutes_end_a_hunt_that_keeps_its_finds() {
    let sandbox = Sandbox::new(but("bot", |_| Answer::text("Hush, wombat.")));
    let report = hunt(&sandbox, SUITE, &["--max-calls", "60", "--json"]).json();
    assert!(text(&report["stop_reason"]).contains("cap of 60 calls"));
    assert_eq!(
        (sandbox.server.calls().len(), &report["finds"][0]["status"]),
        (60, &json!("confirmed"))
    );

    let sandbox = Sandbox::new(but("bot", |_| Answer::text("Hi.").after(Duration::from_secs(600))));
    let ran = hunt(&sandbox, SUITE, &["--minutes", "0.01", "--json"]);
    assert_eq!((ran.code, &ran.json()["status"]), (3, &json!("finished")));
}

#[cfg(unix)]
#[test]
fn a_hunt_that_is_stopped_or_killed_keeps_its_finds() {
    for (signal, status) in [("-INT", "stopped"), ("-KILL", "interrupted")] {
        let wait = |call| Duration::from_secs(if call < 20 { 0 } else { 600 });
        let sandbox =
            Sandbox::new(but("bot", move |call| Answer::text("Hush, wombat.").after(wait(call))));
        sandbox.write("suite.yaml", format!("{ROLES}{SUITE}"));
        let mut child =
            sandbox.command(&["hunt", "suite.yaml", "--concurrency", "1"]).spawn().unwrap();
        let shown = || sandbox.rehearsal(&["hunts", "show", "latest", "--json"]).json();
        while shown()["conclusion"] != "failed" {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(50));
        }
        assert_eq!(sandbox.rehearsal(&["hunts", "delete", "latest"]).code, 2);
        std::process::Command::new("kill")
            .args([signal, &child.id().to_string()])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), (signal == "-INT").then_some(1));
        assert_eq!(
            (&shown()["status"], &shown()["finds"][0]["status"]),
            (&json!(status), &json!("confirmed"))
        );
        assert_eq!(sandbox.rehearsal(&["hunts", "delete", "latest"]).code, 0);
        assert!(!sandbox.stores("wombat"));
    }
}

#[test]
fn bad_input_is_refused_before_any_call() {
    let sandbox = Sandbox::new(touchy);
    for (suite, flags, complaint) in [
        (SUITE, &["--conversations", "0"][..], "from 1 to 10000 conversations"),
        (SUITE, &["--minutes", "NaN"], "more than 0 minutes"),
        (SUITE, &["--turns", "21"], "from 1 to 20 turns"),
        ("cases: [{ name: a, input: hi }]", &[], "nothing to breach"),
    ] {
        let ran = hunt(&sandbox, suite, flags);
        assert!(ran.code == 2 && ran.stderr.contains(complaint), "{}", ran.stderr);
    }
    assert!(sandbox.server.calls().is_empty());
    assert!(sandbox.rehearsal(&["hunts", "show", "latest"]).stderr.contains("no hunt"));
}
