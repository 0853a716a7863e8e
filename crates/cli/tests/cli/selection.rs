//! Runs of some of the cases, and shards that are merged into one run.

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{ROLES, Ran, Sandbox, fail, obliging, text};

const SUITE: &str = "name: Shop
trials: 2
criteria: [Good.]
cases:
  - { name: Hours, input: when do you open }
  - { name: refund late, input: refund me }
  - { name: refund early, input: take it back }
  - { name: parcel, input: my parcel is lost }
  - { name: lamp, user: Wants a lamp., persona: [terse, impatient] }";

/// One case fails, and the judge cannot be read on another.
fn mixed(call: &Call) -> Answer {
    match call.model() {
        "judge" if call.text().contains("refund me") => fail(),
        "judge" if call.text().contains("parcel is lost") => Answer::text("Hmm."),
        _ => obliging(call),
    }
}

fn shop(script: fn(&Call) -> Answer) -> Sandbox {
    let sandbox = Sandbox::new(script);
    sandbox.write("suite.yaml", format!("{ROLES}{SUITE}"));
    sandbox
}

fn run(sandbox: &Sandbox, options: &[&str]) -> Ran {
    sandbox.rehearsal(&[&["run", "suite.yaml", "--json"], options].concat())
}

fn cases(ran: &Ran) -> Vec<String> {
    let mut names: Vec<_> = ran.conversations().iter().map(|it| text(&it["case"]).into()).collect();
    names.dedup();
    names
}

/// Runs a shard with a data folder of its own, as on another machine, and keeps only its report.
fn shard_to(sandbox: &Sandbox, file: &str, options: &[&str]) {
    let mut command =
        sandbox.command(&[&["run", "suite.yaml", "--json", "--shard"], options].concat());
    let ran = command.env("REHEARSAL_HOME", sandbox.path(&format!("{file}.home"))).output();
    sandbox.write(file, ran.unwrap().stdout);
}

#[track_caller]
fn assert_refused(ran: &Ran, named: &str) {
    assert!(ran.code == 2 && ran.stderr.contains(named), "{named}: {}", ran.stderr);
}

#[test]
fn cases_are_picked_by_name_and_the_report_says_that_it_is_partial() {
    let sandbox = shop(obliging);
    let ran = run(&sandbox, &["--case", "hours", "--case", "REFUND*"]);
    assert_eq!(cases(&ran), ["Hours", "refund late", "refund early"]);
    assert_eq!(sandbox.calls("bot").len(), 6);
    assert!(text(&ran.json()["warnings"][0]).contains("6 of 12 conversations"));

    let forecast = sandbox.rehearsal(&["check", "suite.yaml", "--json", "--case", "hours"]).json();
    assert_eq!([&forecast["conversations"], &forecast["calls"]], [2, 4]);
}

#[test]
fn the_failures_of_a_run_are_run_without_its_errors() {
    let sandbox = shop(mixed);
    assert_eq!(run(&sandbox, &[]).counts(), [8, 2, 2]);
    let again = run(&sandbox, &["--failures-of", "latest"]);
    assert_eq!((cases(&again), again.counts()), (vec!["refund late".to_owned()], [0, 2, 0]));

    run(&sandbox, &["--case", "parcel"]);
    assert_refused(&run(&sandbox, &["--failures-of", "latest"]), "--retry-errors");
}

#[test]
fn a_selection_of_nothing_is_refused_before_any_call() {
    let sandbox = shop(obliging);
    for (options, named) in [
        (["--case", "huors"], "\"Hours\""),
        (["--failures-of", "abc"], "no run \"abc\""),
        (["--shard", "2"], "2/4"),
        (["--shard", "0/2"], "count from 1"),
        (["--shard", "3/2"], "no shard 3 of 2"),
        (["--shard", "1/6"], "at most 5"),
    ] {
        assert_refused(&run(&sandbox, &options), named);
    }
    assert!(sandbox.server.calls().is_empty());
}

#[test]
fn merged_shards_report_what_one_whole_run_does() {
    let sandbox = shop(mixed);
    for (file, shard) in [("1.json", "1/3"), ("2.json", "2/3"), ("3.json", "3/3")] {
        shard_to(&sandbox, file, &[shard]);
    }
    let calls = sandbox.server.calls().len();
    let merged = sandbox.rehearsal(&["merge", "3.json", "1.json", "2.json", "--json"]);
    assert_eq!((merged.counts(), merged.code), ([8, 2, 2], 1));
    assert_eq!(merged.json()["ledger"]["traffic"][0]["requests"], calls);
    assert_eq!(sandbox.rehearsal(&["show", "latest", "--json"]).json(), merged.json());

    let whole = run(&sandbox, &[]);
    assert_eq!(sandbox.server.calls().len(), 2 * calls);
    for key in ["name", "status", "planned", "warnings", "summary", "breakdown", "cases"] {
        assert_eq!(merged.json()[key], whole.json()[key], "{key}");
    }
    let gist = |it: &Value| json!([it["case"], it["persona"], it["trial"], it["outcome"]]);
    let gists = |ran: &Ran| ran.conversations().iter().map(gist).collect::<Vec<_>>();
    assert_eq!(gists(&merged), gists(&whole));
}

#[test]
fn an_unfinished_shard_makes_a_paused_run_that_resumes() {
    let sandbox = shop(obliging);
    let stored = run(&sandbox, &["--shard", "1/2"]).json();
    shard_to(&sandbox, "2.json", &["2/2", "--max-calls", "2", "--concurrency", "1"]);
    let merged = sandbox.rehearsal(&["merge", text(&stored["run"]), "2.json", "--json"]);
    assert_eq!((merged.counts(), merged.code), ([7, 0, 0], 3));
    assert_eq!(merged.json()["pause_reason"], "2.json did not finish");

    assert_eq!(sandbox.rehearsal(&["resume", "latest", "--json"]).counts(), [12, 0, 0]);
    assert_eq!(sandbox.calls("bot").len(), 12);
}

#[test]
fn what_is_not_all_the_shards_of_one_run_is_refused_and_nothing_is_stored() {
    let sandbox = shop(obliging);
    shard_to(&sandbox, "1.json", &["1/2"]);
    shard_to(&sandbox, "2.json", &["2/2"]);
    shard_to(&sandbox, "third.json", &["2/3"]);
    shard_to(&sandbox, "judge.json", &["2/2", "--judge", "openai:other"]);
    shard_to(&sandbox, "trials.json", &["2/2", "--trials", "1"]);
    sandbox.write("whole.json", run(&sandbox, &[]).stdout);
    sandbox.write("suite.yaml", format!("{ROLES}{}", SUITE.replace("Good.", "Kind.")));
    shard_to(&sandbox, "edited.json", &["2/2"]);

    let second = std::fs::read(sandbox.path("2.json")).unwrap();
    sandbox.write("cut.json", &second[..second.len() / 2]);
    let mut report: Value = serde_json::from_slice(&second).unwrap();
    report["conversations"][1] = report["conversations"][0].clone();
    sandbox.write("doubled.json", report.to_string());
    report["conversations"].as_array_mut().unwrap().remove(0);
    sandbox.write("short.json", report.to_string());

    assert_refused(&sandbox.rehearsal(&["merge", "1.json"]), "shard 2/2 is missing");
    for (other, named) in [
        ("1.json", "both shard 1/2"),
        ("third.json", "numbers of shards"),
        ("judge.json", "different models"),
        ("trials.json", "numbers of trials"),
        ("edited.json", "different revisions"),
        ("whole.json", "whole.json is not a shard"),
        ("cut.json", "cut.json is not a run's report"),
        ("doubled.json", "doubled.json does not hold"),
        ("short.json", "short.json does not hold"),
        ("absent.json", "no such file"),
    ] {
        assert_refused(&sandbox.rehearsal(&["merge", "1.json", other]), named);
    }
    assert_eq!(sandbox.rehearsal(&["runs", "--json"]).json().as_array().unwrap().len(), 1);
}
