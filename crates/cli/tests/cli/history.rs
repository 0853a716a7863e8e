//! Stored runs: they survive, resume, and go when deleted.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rehearsal_testkit::Answer;

use crate::sandbox::{ROLES, Ran, Sandbox, obliging, text};

fn numbered_cases(count: usize) -> String {
    let case = |n| format!("\n  - {{ name: case {n}, input: number {n} }}");
    format!("concurrency: 1\ncriteria: [Good.]\ncases:{}", (0..count).map(case).collect::<String>())
}

/// A sandbox whose chatbot gives `trouble` at case 8 until the switch is set.
fn troubled_at_case_8(trouble: Answer) -> (Sandbox, Arc<AtomicBool>) {
    let mended = Arc::new(AtomicBool::new(false));
    let switch = mended.clone();
    let sandbox = Sandbox::new(move |call| match call.last().as_str() {
        "number 8" if !mended.load(Ordering::SeqCst) => trouble.clone(),
        _ => obliging(call),
    });
    sandbox.write("suite.yaml", format!("{ROLES}{}", numbered_cases(20)));
    (sandbox, switch)
}

#[test]
fn show_prints_the_report_that_run_did() {
    let sandbox = Sandbox::new(obliging);
    let first = sandbox.run(&numbered_cases(2)).json();
    let second = sandbox.run(&numbered_cases(1)).json();
    assert_eq!((&first["version"], text(&first["status"])), (&1.into(), "finished"));
    assert_eq!(sandbox.rehearsal(&["show", text(&first["run"]), "--json"]).json(), first);
    assert_eq!(sandbox.rehearsal(&["show", "latest", "--json"]).json(), second);
    let runs = sandbox.rehearsal(&["runs", "--json"]).json();
    assert_eq!([&runs[0]["id"], &runs[1]["id"]], [&second["run"], &first["run"]]);
}

#[test]
fn a_killed_run_is_interrupted_and_resumes_without_doubling() {
    let (sandbox, mended) =
        troubled_at_case_8(Answer::text("late").after(Duration::from_secs(600)));
    let mut running = sandbox.command(&["run", "suite.yaml"]).spawn().unwrap();
    sandbox.await_stored(8);
    assert_eq!(sandbox.rehearsal(&["show", "latest", "--json"]).json()["status"], "running");
    for command in ["delete", "resume"] {
        assert_eq!(sandbox.rehearsal(&[command, "latest"]).code, 2);
    }
    running.kill().unwrap();
    running.wait().unwrap();
    assert_eq!(sandbox.rehearsal(&["show", "latest", "--json"]).json()["status"], "interrupted");

    mended.store(true, Ordering::SeqCst);
    sandbox.write("suite.yaml", "edited");
    let resumed = sandbox.rehearsal(&["resume", "latest", "--json"]);
    assert_eq!((resumed.counts(), resumed.code), ([20, 0, 0], 0));
    assert!(resumed.stderr.contains("was edited"));
    assert_eq!(sandbox.calls("judge").len(), 20);
}

#[test]
fn a_bad_key_pauses_the_run_at_once_and_says_why() {
    let (sandbox, mended) =
        troubled_at_case_8(Answer::status(401, r#"{"error":{"message":"bad key"}}"#));
    let paused = sandbox.rehearsal(&["run", "suite.yaml", "--json"]);
    assert_eq!((paused.counts(), paused.code), ([8, 0, 0], 3));
    assert_eq!(paused.json()["status"], "paused");
    assert!(text(&paused.json()["pause_reason"]).contains("401"));
    assert_eq!(sandbox.calls("bot").len(), 9);

    mended.store(true, Ordering::SeqCst);
    assert_eq!(sandbox.rehearsal(&["resume", "latest", "--json"]).counts(), [20, 0, 0]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_pauses_the_run_and_still_reports() {
    let (sandbox, _) = troubled_at_case_8(Answer::text("late").after(Duration::from_secs(600)));
    let running = sandbox.command(&["run", "suite.yaml", "--json"]).spawn().unwrap();
    sandbox.await_stored(8);
    std::process::Command::new("kill").args(["-INT", &running.id().to_string()]).status().unwrap();
    let ran = Ran::from(running.wait_with_output().unwrap());
    assert_eq!((ran.counts(), ran.code, text(&ran.json()["status"])), ([8, 0, 0], 3, "paused"));
}

#[test]
fn runs_that_start_together_on_a_new_database_all_finish() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write("suite.yaml", format!("{ROLES}{}", numbered_cases(20)));
    let start = |_| sandbox.command(&["run", "suite.yaml", "--json"]).spawn().unwrap();
    for running in [(); 3].map(start) {
        assert_eq!(Ran::from(running.wait_with_output().unwrap()).counts(), [20, 0, 0]);
    }
}

#[test]
fn deleting_a_run_leaves_none_of_its_text_and_spares_the_others() {
    let sandbox = Sandbox::new(obliging);
    sandbox.run("cases: [{ name: a, input: keep-this-text, criteria: [Good.] }]");
    sandbox.run("cases: [{ name: a, input: drop-this-text, criteria: [Good.] }]");
    assert!(sandbox.stores("drop-this-text"));
    assert_eq!(sandbox.rehearsal(&["delete", "latest"]).code, 0);
    assert!(!sandbox.stores("drop-this-text"));
    assert!(sandbox.rehearsal(&["show", "latest", "--json"]).stdout.contains("keep-this-text"));
}

#[test]
fn a_damaged_or_newer_database_is_refused_and_left_alone() {
    let sandbox = Sandbox::new(obliging);
    sandbox.run(&numbered_cases(1));
    let mut newer = std::fs::read(sandbox.path("home/rehearsal.db")).unwrap();
    // SQLite keeps the schema version in bytes 60 to 63 of the header.
    newer[63] = 99;
    for (bytes, named) in [(newer, "newer release"), (vec![7; 4096], "rehearsal recover")] {
        sandbox.write("home/rehearsal.db", &bytes);
        let ran = sandbox.rehearsal(&["runs"]);
        assert!(ran.code != 0 && ran.stderr.contains(named), "{}", ran.stderr);
        assert_eq!(std::fs::read(sandbox.path("home/rehearsal.db")).unwrap(), bytes);
    }
}
