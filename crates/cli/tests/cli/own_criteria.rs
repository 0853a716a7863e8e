//! Labelling by a reviewer's own criteria, before any judge has graded the run.

use serde_json::{Value, json};

use crate::labels::{asked, export, import, judges, recordings, review, shown};
use crate::sandbox::{Ran, Sandbox, text};

const KIND: [&str; 4] = ["--reviewer", "One", "--criterion", "Kind."];
const BOTH: [&str; 6] = ["--reviewer", "One", "--criterion", "Kind.", "--criterion", "Brief."];

fn machine_with_log(count: usize) -> Sandbox {
    let sandbox = Sandbox::new(judges);
    sandbox.write("chats.jsonl", recordings(count));
    assert_eq!(sandbox.rehearsal(&["import", "chats.jsonl"]).code, 0);
    sandbox
}

/// Passed, failed and unchecked, on which the list of runs and the conversations must agree.
#[track_caller]
fn standing(sandbox: &Sandbox) -> [u64; 3] {
    let ran = shown(sandbox);
    let with = |outcome: Value| {
        ran.conversations().iter().filter(|it| it["outcome"] == outcome).count() as u64
    };
    let counts = [json!("pass"), json!("fail"), Value::Null].map(with);
    for summary in [&ran.json()["summary"], &review(sandbox, &[], "").json()["summary"]] {
        assert_eq!(["passed", "failed", "unchecked"].map(|it| summary[it].clone()), counts);
        assert_eq!((&summary["errors"], &summary["overruled"]), (&json!(0), &json!(0)));
    }
    counts
}

fn note(sandbox: &Sandbox) -> String {
    text(&shown(sandbox).json()["summary"]["interval_note"]).to_owned()
}

fn checks(ran: &Ran) -> Value {
    let row = |it: &Value| json!([it["check"], it["passed"], it["failed"], it["overruled"]]);
    ran.json()["breakdown"]["checks"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn a_log_is_labelled_with_no_model_and_its_rate_says_what_it_covers() {
    let sandbox = machine_with_log(5);
    let unnamed = review(&sandbox, &["--reviewer", "One"], "p\n");
    assert!(unnamed.stderr.contains("--criterion TEXT"), "{}", unnamed.stderr);
    assert_eq!(review(&sandbox, &["--criterion", " "], "").code, 2);

    review(&sandbox, &KIND, "p\np\n");
    assert_eq!(standing(&sandbox), [2, 0, 3]);
    assert_eq!(shown(&sandbox).json()["conclusion"], "incomplete");
    assert_eq!(
        note(&sandbox),
        "The rate is that of the 2 conversations that people labelled. It leaves out 3 unchecked \
         conversations."
    );

    review(&sandbox, &[], "f It snaps.\nf\nundo\n");
    assert_eq!(standing(&sandbox), [2, 1, 2]);
    assert_eq!(checks(&shown(&sandbox)), json!([["Kind.", 2, 1, 0]]));
    let junit = sandbox.rehearsal(&["export", "latest", "--format", "junit"]).stdout;
    assert!(junit.contains("FAIL: Kind.") && junit.contains("It snaps."), "{junit}");
    assert!(sandbox.calls("judge").is_empty());
    let report = sandbox.rehearsal(&["show", "latest"]).stdout;
    assert!(report.contains("0 errors, 2 unchecked") && !report.contains("Left out"), "{report}");

    let open = shown(&sandbox).conversations().into_iter().find(|it| it["outcome"].is_null());
    review(&sandbox, &["--conversation", text(&open.unwrap()["id"])], "f\n");
    assert!(note(&sandbox).contains("biased, with 1 not drawn at random"));
}

#[test]
fn a_conversation_counts_once_every_criterion_has_a_majority() {
    let sandbox = machine_with_log(3);
    review(&sandbox, &KIND, "p\nf\np\n");
    review(&sandbox, &BOTH, "");
    assert_eq!(standing(&sandbox), [0, 0, 3]);
    review(&sandbox, &[], "f\np\n");
    assert_eq!(standing(&sandbox), [0, 2, 1]);

    review(&sandbox, &KIND, "");
    assert_eq!(standing(&sandbox), [2, 1, 0]);
    assert_eq!(import(&sandbox, export(&sandbox, "all.csv"), &[]).json()["unchanged"], 5);
    review(&sandbox, &["--reviewer", "Two"], "f\n");
    assert_eq!(standing(&sandbox), [1, 1, 1]);
}

#[test]
fn criteria_and_their_labels_travel_in_files_of_labels_reports_and_backups() {
    let sandbox = machine_with_log(4);
    review(&sandbox, &BOTH, "p\np\np\nf\np\n");
    let arrives = |other: &Sandbox| {
        assert_eq!(review(other, &["--reviewer", "One"], "").json()["left"], 3);
        assert_eq!(standing(other), [1, 1, 2]);
    };
    for name in ["labels.csv", "labels.jsonl"] {
        let other = machine_with_log(4);
        assert_eq!(import(&other, export(&sandbox, name), &[]).json()["added"], 5);
        arrives(&other);
    }
    sandbox.rehearsal(&["export", "latest", "--format", "json", "--output", "run.json"]);
    sandbox.rehearsal(&["backup", "saved.zip"]);
    for (command, name) in [("import", "run.json"), ("restore", "saved.zip")] {
        let other = Sandbox::new(judges);
        other.rehearsal(&[command, sandbox.path(name).to_str().unwrap()]);
        arrives(&other);
    }

    let retyped = machine_with_log(4);
    let refused = import(&retyped, "case,criterion,label,reviewer\nc1,Knid.,pass,One", &[]);
    assert!(refused.code == 2 && refused.stderr.contains("name it as a"), "{}", refused.stderr);
}

#[test]
fn a_merged_run_has_the_criteria_of_all_its_shards() {
    let sandbox = Sandbox::new(judges);
    sandbox.write("suite.yaml", "target: openai:bot\ncases: [{ input: a }, { input: b }]");
    let mut stored = Vec::new();
    for (file, shard, criteria) in [("1.json", "1/2", &KIND[..]), ("2.json", "2/2", &BOTH[..])] {
        sandbox.rehearsal(&["run", "suite.yaml", "--shard", shard]);
        stored.push(review(&sandbox, criteria, "p\nf\n").json()["run"].take());
        sandbox.rehearsal(&["export", "latest", "--format", "json", "--output", file]);
    }
    for shards in [["2.json", "1.json"], [text(&stored[0]), text(&stored[1])]] {
        let merged = sandbox.rehearsal(&["merge", shards[0], shards[1], "--json"]).json();
        assert_eq!(merged["criteria"], json!(["Kind.", "Brief."]));
        let counts = ["passed", "failed", "unchecked"].map(|it| merged["summary"][it].clone());
        assert_eq!(counts, [0, 1, 1]);
    }
}

#[test]
fn a_later_judge_grades_the_named_criteria_and_is_measured_by_their_labels() {
    let sandbox = machine_with_log(9);
    let order = asked(&review(&sandbox, &KIND, &"p\n".repeat(6)));
    let pears = order[..6].iter().filter(|number| *number % 3 == 0).count() as u64;

    let judge = |more: &[&str]| {
        sandbox
            .rehearsal(&[&["judge", "latest", "--judge", "openai:judge", "--json"], more].concat())
    };
    let agreement = judge(&["--only-labelled"]).json()["agreement"][0].take();
    assert_eq!(agreement["n"], 6);
    assert_eq!(agreement["accuracy"], (6 - pears) as f64 / 6.0);
    assert_eq!(review(&sandbox, &[], "").json()["left"], 3);

    let all = judge(&[]);
    assert_eq!(all.counts(), [6 + pears, 3 - pears, 0]);
    assert_eq!(all.json()["summary"]["overruled"], pears);
}

#[test]
fn labels_on_an_ungraded_criterion_have_their_own_rate_beside_the_verdicts() {
    let sandbox = Sandbox::new(judges);
    sandbox.run("cases: [{ name: a, input: apples, checks: [{ contains: apples }] }]");
    review(&sandbox, &KIND, "f\n");
    assert_eq!(standing(&sandbox), [1, 0, 0]);
    assert_eq!(
        checks(&shown(&sandbox)),
        json!([["contains: apples", 1, 0, 0], ["Kind.", 0, 1, 0]])
    );
    assert!(note(&sandbox).contains("has a rate of its own"));
}
