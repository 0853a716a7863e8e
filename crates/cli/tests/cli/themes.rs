//! Grouping a run's failures. The tests that group download all-MiniLM-L6-v2.

use std::collections::HashMap;

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, obliging, text};

/// Failures of five kinds, which a model wrote: the kind, the reply and the judge's reason.
const FAILURES: &str = include_str!("../fixtures/failures.tsv");

fn failures() -> Vec<[&'static str; 3]> {
    FAILURES.lines().map(|line| Vec::from_iter(line.split('\t')).try_into().unwrap()).collect()
}

/// Each input is the number of a failure, or else `pass` or `error`.
fn failing(call: &Call) -> Answer {
    let (all, last) = (failures(), call.last());
    if call.model() == "bot" {
        return match last.parse::<usize>() {
            Ok(number) => Answer::text(all[number][1]),
            Err(_) if last == "error" => Answer::text(""),
            Err(_) => obliging(call),
        };
    }
    match all.iter().find(|[_, reply, _]| last.contains(reply)) {
        Some([.., reason]) => Answer::text(json!({ "reason": reason, "pass": false }).to_string()),
        None => obliging(call),
    }
}

fn run(sandbox: &Sandbox, inputs: impl Iterator<Item = String>) {
    let cases: Vec<_> = inputs.map(|input| json!({ "name": input, "input": input })).collect();
    sandbox.run(&format!(
        "criteria: [The assistant serves the customer well.]\ncases: {}",
        json!(cases)
    ));
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[test]
fn failures_of_one_check_are_told_apart_by_what_went_wrong() {
    let (sandbox, all) = (Sandbox::new(failing), failures());
    run(&sandbox, (0..all.len()).map(|it| it.to_string()).chain(["pass".into(), "error".into()]));
    let found = sandbox.rehearsal(&["themes", "latest", "--json"]).json();
    assert_eq!((&found["failed"], &found["errors"]), (&json!(all.len()), &json!(1)));

    let (mut placed, mut agreeing) = (0, 0);
    for theme in list(&found["themes"]) {
        let mut kinds = HashMap::new();
        let members = list(&theme["examples"]).iter();
        let members: Vec<_> =
            members.map(|it| all[text(&it["case"]).parse::<usize>().unwrap()]).collect();
        members.iter().for_each(|[kind, ..]| *kinds.entry(*kind).or_insert(0) += 1);
        assert_eq!(theme["count"], members.len());
        assert!(members[0][2].starts_with(text(&theme["title"]).trim_end_matches('…')));
        placed += members.len();
        agreeing += kinds.into_values().max().unwrap();
    }
    let themes = list(&found["themes"]).len();
    println!("{themes} themes; {agreeing} of {} are with their kind", all.len());
    assert_eq!(placed + list(&found["leftovers"]).len(), all.len());
    assert!((5..=7).contains(&themes) && agreeing * 100 >= all.len() * 85, "{found:#}");
    let shown = sandbox.rehearsal(&["themes", "latest"]).stdout;
    assert!(
        shown.contains("leaves out 1 error") && shown.contains(text(&found["themes"][0]["title"]))
    );
}

#[test]
fn only_grouping_needs_the_model_and_offline_that_is_refused_with_the_cure() {
    let sandbox = Sandbox::new(failing);
    let offline = || {
        let mut command = sandbox.command(&["themes", "latest", "--offline", "--json"]);
        crate::sandbox::Ran::from(
            command.env("REHEARSAL_MODELS", sandbox.path("none")).output().unwrap(),
        )
    };
    run(&sandbox, ["pass", "error"].map(String::from).into_iter());
    assert!(text(&offline().json()["sentence"]).starts_with("No conversation failed"));
    run(&sandbox, ["0"].map(String::from).into_iter());
    assert_eq!(offline().json()["leftovers"][0]["reason"], failures()[0][2]);
    run(&sandbox, ["0", "1"].map(String::from).into_iter());
    let ran = offline();
    assert!(
        ran.stderr.contains("91 MB") && ran.stderr.contains("models pull all-minilm-l6-v2"),
        "{}",
        ran.stderr
    );
    assert_eq!(ran.code, 2);

    // A failure that a reviewer overrules is none.
    let review = ["review", "latest", "--queue", "failed", "--reviewer", "A"];
    sandbox.write("keys", "p\nq\n");
    let keys = std::fs::File::open(sandbox.path("keys")).unwrap();
    sandbox.command(&review).stdin(keys).output().unwrap();
    assert_eq!(offline().json()["failed"], 1);
}
