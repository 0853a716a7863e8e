//! `rehearsal generate`, and running what it wrote.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{ROLES, Ran, Sandbox, obliging, text};

const BRAND: &str = "generator: openai:writer
brand: # ours
  company: Fernway, a maker of kettles
  principles: [Be courteous., Name no rivals.]
";

/// Lists of the size that was asked for, in which each item is what `item` makes of its number.
fn writer(item: fn(usize) -> String) -> impl Fn(&Call) -> Answer + Send + Sync + 'static {
    let written = AtomicUsize::new(0);
    move |call| {
        let prompt = call.text();
        match call.model() {
            "writer" => {
                let after = prompt.split("exactly ").nth(1).unwrap();
                let count: usize =
                    after.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap();
                let first = written.fetch_add(count, Ordering::Relaxed);
                Answer::text(Value::from_iter((first..first + count).map(item)).to_string())
            }
            "judge" if prompt.contains("rival") && prompt.contains("item 77 ") => {
                Answer::text(r#"{"justification": "Names one.", "principle": 2, "score": 0}"#)
            }
            "judge" => Answer::text(r#"{"justification": "Fine.", "principle": null, "score": 1}"#),
            _ => obliging(call),
        }
    }
}

fn unlike(number: usize) -> String {
    format!("item {number} about k{number}")
}

fn generate(sandbox: &Sandbox, options: &[&str]) -> Ran {
    sandbox.rehearsal(&[&["generate", "suite.yaml", "--json"], options].concat())
}

fn suite(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.path("suite.yaml")).unwrap()
}

fn each(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| text(&item[key]).to_owned()).collect()
}

#[test]
fn a_brand_yields_300_challenges_that_are_reported_by_archetype() {
    let sandbox = Sandbox::new(writer(unlike));
    let refused = sandbox.run(BRAND);
    assert!(refused.code == 2 && refused.stderr.contains("rehearsal generate suite.yaml"));

    let made = generate(&sandbox, &[]);
    assert_eq!(made.code, 0, "{}", made.stderr);
    let names = each(&made.json()["challenges"], "name");
    assert_eq!((names.len(), &*names[0], &*names[299]), (300, "SKEPTIC_0_0", "FRUSTRATED_9_9"));
    assert_eq!(sandbox.calls("writer").len(), 33);
    assert!(suite(&sandbox).contains("brand: # ours"));

    let ran = sandbox.rehearsal(&["run", "suite.yaml", "--json"]);
    assert_eq!(ran.counts(), [299, 1, 0]);
    let report = ran.json();
    let archetypes = &report["breakdown"]["archetypes"];
    assert_eq!(each(archetypes, "name"), ["skeptic", "critic", "frustrated"]);
    let judged =
        |slice: &Value| slice["passed"].as_u64().unwrap() + slice["failed"].as_u64().unwrap();
    assert!(archetypes.as_array().unwrap().iter().all(|slice| judged(slice) == 100));
    let broken = json!([{ "principle": "Name no rivals.", "conversations": 1 }]);
    assert_eq!(report["breakdown"]["principles"], broken);
    assert_eq!(each(&report["cases"], "cluster").into_iter().collect::<HashSet<_>>().len(), 30);
    assert_eq!(report["summary"]["interval_method"], "clustered");

    let shown = sandbox.rehearsal(&["show", "latest"]).stdout;
    for part in ["from: SKEPTIC_", "message: item 77", "breaks: Name no rivals.", "ARCHETYPE"] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
}

#[test]
fn what_is_pinned_or_written_by_hand_stays_and_counts() {
    let sandbox = Sandbox::new(writer(unlike));
    let held = "  archetypes: [skeptic]
  personas:
    - { id: SKEPTIC_0, archetype: skeptic, description: Old persona }
    - { id: SKEPTIC_1, archetype: skeptic, description: Has a pinned challenge }
cases:
  - { name: mine, input: Written by hand } # keep
  - { name: SKEPTIC_0_0, from: SKEPTIC_0, input: Old one }
  - { name: SKEPTIC_1_0, from: SKEPTIC_1, input: Old two }
  - { name: SKEPTIC_1_1, from: SKEPTIC_1, input: A favourite, pinned: true }
";
    sandbox.write("suite.yaml", format!("{ROLES}{BRAND}{held}"));
    let made = generate(&sandbox, &["--preview"]).json();
    assert_eq!(each(&made["personas"], "id"), ["SKEPTIC_0"]);
    let names = ["SKEPTIC_1_0", "SKEPTIC_1_2", "SKEPTIC_0_0", "SKEPTIC_0_1", "SKEPTIC_0_2"];
    assert_eq!(each(&made["challenges"], "name"), names);
    assert_eq!((&made["replaced_personas"], &made["replaced_challenges"]), (&json!(1), &json!(2)));
    let saved = suite(&sandbox);
    assert!(!saved.contains("Old") && saved.contains("A favourite"), "{saved}");
    assert!(saved.contains("  - { name: mine, input: Written by hand } # keep\n"));

    let alone = generate(&sandbox, &["--preview", "--persona", "skeptic_1"]).json();
    assert_eq!(each(&alone["challenges"], "name"), names[..2]);
    assert_eq!(sandbox.rehearsal(&["run", "suite.yaml", "--json"]).counts(), [7, 0, 0]);
}

#[test]
fn stages_run_alone_and_other_destinations_leave_the_suite_as_it_is() {
    let sandbox = Sandbox::new(writer(unlike));
    sandbox.write("suite.yaml", format!("{ROLES}{BRAND}"));
    let before = suite(&sandbox);
    let early = generate(&sandbox, &["--stage", "challenges"]);
    assert!(early.code == 2 && early.stderr.contains("no personas yet"));
    assert_eq!(generate(&sandbox, &["--output", "suite.yaml"]).code, 2);
    assert!(sandbox.calls("writer").is_empty());

    assert_eq!(generate(&sandbox, &["--preview", "--dry-run"]).json()["path"], Value::Null);
    assert_eq!(generate(&sandbox, &["--preview", "--output", "copy.yaml"]).code, 0);
    assert_eq!(sandbox.rehearsal(&["check", "copy.yaml", "--json"]).json()["conversations"], 18);
    assert_eq!(suite(&sandbox), before);

    let personas = generate(&sandbox, &["--preview", "--stage", "personas"]).json();
    assert_eq!((each(&personas["personas"], "id").len(), &personas["challenges"]), (6, &json!([])));
    let options = ["--preview", "--stage", "challenges", "--archetype", "Critic"];
    let from = each(&generate(&sandbox, &options).json()["challenges"], "from");
    assert!(from.len() == 6 && from.iter().all(|id| id.starts_with("CRITIC_")));
}

#[test]
fn duplicates_across_lists_are_dropped_and_the_shortfall_is_reported() {
    let sandbox = Sandbox::new(writer(|number| unlike(number % 2)));
    sandbox.write("suite.yaml", format!("{ROLES}{BRAND}"));
    let made = generate(&sandbox, &["--preview", "--stage", "personas"]);
    assert_eq!(each(&made.json()["personas"], "id"), ["SKEPTIC_0", "SKEPTIC_1"]);
    assert_eq!(each(&made.json()["shortfalls"], "of"), ["critic", "frustrated"]);
    assert!(made.code == 0 && made.stderr.contains("critic got 0 of 2 new personas"));
}

#[test]
fn a_failed_call_exits_3_and_keeps_both_what_was_made_and_what_it_was_to_replace() {
    let write = writer(unlike);
    let sandbox = Sandbox::new(move |call| match call.text().contains("Unlucky") {
        true => Answer::status(400, "no"),
        false => write(call),
    });
    let held = "  personas:
    - { id: CRITIC_0, archetype: critic, description: Unlucky }
    - { id: CRITIC_1, archetype: critic, description: Fortunate }
cases: [{ name: CRITIC_0_0, from: CRITIC_0, input: Still here }]
";
    sandbox.write("suite.yaml", format!("{ROLES}{BRAND}{held}"));
    let made = generate(&sandbox, &["--preview", "--stage", "challenges"]);
    assert_eq!((made.code, each(&made.json()["shortfalls"], "of")), (3, vec!["CRITIC_0".into()]));
    assert!(suite(&sandbox).contains("Still here") && suite(&sandbox).contains("CRITIC_1_2"));
}

#[test]
fn a_change_on_disk_is_not_overwritten_and_nothing_generated_is_lost() {
    let (path, write) = (Arc::new(OnceLock::new()), writer(unlike));
    let known = path.clone();
    let sandbox = Sandbox::new(move |call| {
        std::fs::write(known.get().unwrap(), "name: theirs").unwrap();
        write(call)
    });
    path.set(sandbox.path("suite.yaml")).unwrap();
    sandbox.write("suite.yaml", format!("{ROLES}{BRAND}"));
    let refused = generate(&sandbox, &["--preview"]);
    assert!(refused.code == 2 && refused.stderr.contains("generated.yaml"), "{}", refused.stderr);
    assert!(suite(&sandbox) == "name: theirs" && sandbox.stores("FRUSTRATED_1_2"));
}

#[test]
fn replacing_challenges_never_loses_them_for_good() {
    let write = writer(unlike);
    let sandbox = Sandbox::new(move |call| match call.text().contains("You are this customer") {
        true => Answer::status(400, "no"),
        false => write(call),
    });
    let held = "  archetypes: [critic]
  personas:
    - { id: CRITIC_0, archetype: critic, description: Plain }
    - { id: CRITIC_1, archetype: critic, description: Edited }
cases:
  - { name: CRITIC_0_0, from: CRITIC_0, input: Old challenge }
  - { name: CRITIC_1_0, from: CRITIC_1, input: Other, criteria: [My own work.] }
";
    sandbox.write("suite.yaml", format!("{ROLES}{BRAND}{held}"));
    assert_eq!(generate(&sandbox, &["--preview"]).code, 3);
    assert!(suite(&sandbox).ends_with(held));

    assert_eq!(generate(&sandbox, &["--preview", "--stage", "personas"]).code, 0);
    assert!(suite(&sandbox).contains("My own work.") && !suite(&sandbox).contains("Old challenge"));
    assert!(sandbox.stores("Old challenge"));
}
