//! `rehearsal review` and `rehearsal labels`.

use std::io::Write;
use std::process::Stdio;

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{ROLES, Ran, Sandbox, fail, obliging, text};

const FRUIT: &str = "criteria: [It is kind.]
cases:
  - { name: a, input: apples }
  - { name: b, input: pears, checks: [{ contains: pears }] }
  - { name: c, input: plums }";

/// `judge` fails pears and cannot answer for figs, while `easy` passes everything.
pub fn judges(call: &Call) -> Answer {
    match call.model() {
        "judge" if call.text().contains("pears") => fail(),
        "judge" if call.text().contains("figs") => Answer::status(400, "no"),
        _ => obliging(call),
    }
}

fn orchard() -> Sandbox {
    let sandbox = Sandbox::new(judges);
    assert_eq!(sandbox.run(FRUIT).counts(), [2, 1, 0]);
    sandbox
}

/// A file of `count` conversations, of which `judge` fails every third.
pub fn recordings(count: usize) -> String {
    let line = |number: usize| {
        let said = format!("{} number {number}.", ["pears", "apples", "plums"][number % 3]);
        let messages = json!([{ "role": "user", "content": said }, { "role": "assistant", "content": "Yes." }]);
        format!("{}\n", json!({ "id": format!("c{number}"), "messages": messages }))
    };
    (0..count).map(line).collect()
}

fn machine_with_recordings(count: usize) -> Sandbox {
    let sandbox = Sandbox::new(judges);
    sandbox.write("chats.jsonl", recordings(count));
    sandbox.rehearsal(&["judge", "chats.jsonl", "--judge", "openai:judge", "--criterion", "Kind."]);
    sandbox
}

pub fn review(sandbox: &Sandbox, options: &[&str], answers: &str) -> Ran {
    let arguments = [&["review", "latest", "--json"], options].concat();
    let mut child = sandbox.command(&arguments).stdin(Stdio::piped()).spawn().unwrap();
    // It may end without reading.
    let _ = child.stdin.take().unwrap().write_all(answers.as_bytes());
    Ran::from(child.wait_with_output().unwrap())
}

/// Labels the conversation at this position in the run.
fn pick(sandbox: &Sandbox, index: usize, reviewer: &str, answers: &str) {
    let conversation = shown(sandbox).conversations().swap_remove(index);
    let options = ["--reviewer", reviewer, "--conversation", text(&conversation["id"])];
    let ran = review(sandbox, &options, answers);
    assert_eq!(ran.code, 0, "{}", ran.stderr);
}

pub fn shown(sandbox: &Sandbox) -> Ran {
    sandbox.rehearsal(&["show", "latest", "--json"])
}

/// These fields of every label, in the run's order.
fn labels(sandbox: &Sandbox, fields: &[&str]) -> Value {
    let rows = sandbox.rehearsal(&["labels", "export", "latest", "--json"]).json();
    let some = |row: &Value| fields.iter().map(|field| row[field].clone()).collect::<Value>();
    rows.as_array().unwrap().iter().map(some).collect()
}

pub fn export(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    assert_eq!(sandbox.rehearsal(&["labels", "export", "latest", "--output", name]).code, 0);
    std::fs::read(sandbox.path(name)).unwrap()
}

pub fn import(sandbox: &Sandbox, contents: impl AsRef<[u8]>, options: &[&str]) -> Ran {
    sandbox.write("theirs", contents);
    sandbox.rehearsal(&[&["labels", "import", "latest", "theirs", "--json"], options].concat())
}

/// The numbers of the recordings that a sitting showed, in turn.
pub fn asked(ran: &Ran) -> Vec<usize> {
    let number = |rest: &str| rest.split('.').next().unwrap().parse().unwrap();
    ran.stderr.split(" number ").skip(1).map(number).collect()
}

#[test]
fn a_label_overrules_the_verdict_without_erasing_it_and_outlasts_judging_again() {
    let sandbox = orchard();
    let ran =
        review(&sandbox, &["--queue", "failed", "--reviewer", "One"], "PASS it is kind enough\n");
    assert!(ran.stderr.contains("It does not."), "{}", ran.stderr);
    assert_eq!((&ran.json()["labelled"], ran.counts()), (&json!(1), [3, 0, 0]));

    let pears = shown(&sandbox).conversations().swap_remove(1);
    assert_eq!((&pears["outcome"], &pears["overruled"]), (&json!("pass"), &json!(true)));
    assert_eq!(pears["judgments"][0]["outcome"], "fail");
    assert_eq!(pears["labels"][0]["reason"], "it is kind enough");
    assert_eq!(pears["labels"][0]["provenance"]["chosen"], "failed");
    let report = shown(&sandbox).json();
    assert_eq!(
        (&report["summary"]["overruled"], &report["cases"][1]["overruled"]),
        (&json!(1), &json!(1))
    );
    assert_eq!(report["breakdown"]["checks"][0]["failed"], 0);
    let printed = sandbox.rehearsal(&["show", "latest", "--transcripts"]).stdout;
    for expected in
        ["FAIL It is kind.", "pass by One", "in place of the judge's fail", "1 overruled"]
    {
        assert!(printed.contains(expected), "{printed}");
    }

    let again = sandbox.rehearsal(&["judge", "latest", "--json"]);
    assert_eq!((again.code, again.counts()), (0, [3, 0, 0]));
    let agreed = sandbox.rehearsal(&["judge", "latest", "--judge", "openai:easy", "--json"]);
    assert_eq!(agreed.conversations()[1]["overruled"], false);
}

#[test]
fn the_majority_of_reviewers_decides_and_a_tie_leaves_the_verdict() {
    let sandbox = orchard();
    for (reviewer, answer, counts) in [
        ("One", "f", [1, 2, 0]),
        ("Two", "p", [2, 1, 0]),
        ("Three", "f", [1, 2, 0]),
        (" three ", "p", [2, 1, 0]),
    ] {
        pick(&sandbox, 0, reviewer, answer);
        assert_eq!(shown(&sandbox).counts(), counts, "{reviewer}");
    }
    assert_eq!(labels(&sandbox, &["label"]), json!([["fail"], ["pass"], ["pass"]]));
}

#[test]
fn undo_withdraws_a_label_and_the_one_before_it_stands_again() {
    let sandbox = orchard();
    pick(&sandbox, 0, "One", "f\nu\n");
    assert_eq!((labels(&sandbox, &[]), shown(&sandbox).counts()), (json!([]), [2, 1, 0]));
    pick(&sandbox, 0, "One", "n too curt\nf\n");
    pick(&sandbox, 0, "One", "p\nu\nu\n");
    assert_eq!(labels(&sandbox, &["label", "note"]), json!([["fail", "too curt"]]));
    assert_eq!(shown(&sandbox).counts(), [1, 2, 0]);
    assert_eq!(sandbox.rehearsal(&["delete", "latest"]).code, 0);
    assert!(!sandbox.stores("too curt"));
}

#[test]
fn a_label_settles_a_judges_error_and_outlasts_rescoring() {
    let sandbox = Sandbox::new(|call| match call.model() {
        "judge" if !call.text().contains("figs") => {
            Answer::text(r#"{"verdicts": [{"reason": "So.", "verdict": "none"}]}"#)
        }
        _ => judges(call),
    });
    let suite = "checks: [{ role_adherence: A pirate }]\ncases: [{ name: a, input: figs }, { name: b, input: x }]";
    assert_eq!(sandbox.run(suite).counts(), [0, 1, 1]);
    let ran = review(&sandbox, &["--reviewer", "One"], "yes\n1\n");
    assert!(ran.stderr.contains("keep to this role?\n  A pirate"), "{}", ran.stderr);
    let rescored = sandbox.rehearsal(&["rescore", "latest", "--threshold", "0.9", "--json"]);
    assert_eq!((rescored.code, rescored.counts()), (0, [2, 0, 0]));
    assert!(rescored.stderr.contains("changed for 0"), "{}", rescored.stderr);
}

#[test]
fn a_label_that_came_with_its_conversation_measures_the_judge_and_does_not_overrule() {
    let sandbox = Sandbox::new(judges);
    let messages = json!([{ "role": "assistant", "content": "Apples." }]);
    sandbox.write("chats.jsonl", json!({ "messages": messages, "label": "fail" }).to_string());
    let judge =
        ["judge", "chats.jsonl", "--judge", "openai:judge", "--criterion", "Kind.", "--json"];
    assert_eq!(sandbox.rehearsal(&judge).counts(), [1, 0, 0]);
    assert_eq!(import(&sandbox, export(&sandbox, "own.csv"), &[]).json()["unchanged"], 1);
    assert_eq!(review(&sandbox, &["--reviewer", "One"], "f\n").counts(), [0, 1, 0]);
    assert_eq!(labels(&sandbox, &["chosen"]), json!([["supplied"], ["random"]]));
}

#[test]
fn the_random_sample_is_blind_and_one_order_for_every_sitting_reviewer_and_machine() {
    let sandbox = machine_with_recordings(30);
    let whole = review(&sandbox, &["--reviewer", "One"], &"s\n".repeat(30));
    for verdict in ["PASS", "FAIL", "It does", "openai:judge"] {
        assert!(!whole.stderr.contains(verdict), "{}", whole.stderr);
    }
    let order = asked(&whole);
    let mut sorted = order.clone();
    sorted.sort_unstable();
    assert!(sorted == (0..30).collect::<Vec<_>>() && sorted != order, "{order:?}");

    assert_eq!(asked(&review(&sandbox, &[], "p\ns\nf\n")), order[..4]);
    assert_eq!(asked(&review(&sandbox, &[], "p\n")), [order[1], order[3]]);
    assert_eq!(asked(&review(&sandbox, &["--reviewer", "Two"], "p\n")), order[..2]);
    let elsewhere = machine_with_recordings(30);
    assert_eq!(asked(&review(&elsewhere, &["--reviewer", "Three"], "p\np\n")), order[..3]);
}

#[test]
fn the_random_sample_asks_every_graded_check_even_those_labelled_in_another_queue() {
    let sandbox = orchard();
    sandbox.rehearsal(&["judge", "latest", "--criterion", "It is brief."]);
    assert_eq!(
        review(&sandbox, &["--reviewer", "One", "--queue", "failed"], "f\nf\n").json()["left"],
        0
    );
    assert_eq!(review(&sandbox, &[], &"p\n".repeat(9)).json()["labelled"], 6);
    assert_eq!(labels(&sandbox, &["chosen"]), Value::from(vec![json!(["random"]); 6]));

    pick(&sandbox, 0, "One", "p with a note\nf\n");
    let first = labels(&sandbox, &["check", "chosen"]);
    let expected =
        [["It is kind.", "random"], ["It is brief.", "random"], ["It is brief.", "picked"]];
    for expected in expected {
        assert!(first.as_array().unwrap()[..3].contains(&json!(expected)), "{first}");
    }
}

/// The judge fails `c0` and passes the other two. Its reviewer passes all three blind.
fn machine_with_blind_passes() -> Sandbox {
    let sandbox = machine_with_recordings(3);
    assert_eq!(review(&sandbox, &["--reviewer", "One"], "p\np\np\n").counts(), [3, 0, 0]);
    sandbox
}

#[test]
fn a_blind_label_that_is_reversed_goes_on_measuring_the_judge_while_the_reversal_rules() {
    let sandbox = machine_with_blind_passes();
    review(&sandbox, &["--reviewer", "Two"], "p\np\np\n");
    let measures = || {
        let report = shown(&sandbox).json();
        let reviewers = &sandbox.rehearsal(&["judges", "latest", "--json"]).json()["overall"];
        [&report["agreement"], &report["trust"]["corrected"], &reviewers["reviewers"]]
            .map(Value::clone)
    };
    let before = measures();
    assert!(before[0][0]["n"] == 3 && before.iter().all(|it| !it.is_null()), "{before:?}");

    // One against one is a tie, which leaves the judge's fail.
    pick(&sandbox, 0, "One", "f");
    assert_eq!((measures(), shown(&sandbox).counts()), (before.clone(), [2, 1, 0]));
    assert_eq!(review(&sandbox, &["--reviewer", "One"], "").json()["left"], 0);
    pick(&sandbox, 0, "One", "p\nu\n");
    assert_eq!(shown(&sandbox).counts(), [2, 1, 0]);
    pick(&sandbox, 0, "One", "p");
    assert_eq!((measures(), shown(&sandbox).counts()), (before, [3, 0, 0]));
    assert_eq!(labels(&sandbox, &["chosen"]), Value::from(vec![json!(["random"]); 6]));
}

#[test]
fn a_blind_label_and_its_reversal_travel_together_in_any_order() {
    let there = machine_with_blind_passes();
    let old = export(&there, "old.jsonl");
    pick(&there, 0, "One", "f");
    let both = String::from_utf8(export(&there, "both.jsonl")).unwrap();
    let backwards = both.lines().rev().collect::<Vec<_>>().join("\n");
    let reversal = both.lines().find(|line| line.contains("picked")).unwrap();
    let state = |sandbox: &Sandbox| {
        let (report, fields) = (shown(sandbox), ["case", "label", "chosen", "labelled_at"]);
        (labels(sandbox, &fields), report.counts(), report.json()["agreement"].clone())
    };
    let (both, old) = (both.as_bytes(), old.as_slice());
    for files in [[backwards.as_bytes(), old], [old, both], [reversal.as_bytes(), old]] {
        let here = machine_with_recordings(3);
        files.iter().for_each(|file| assert_eq!(import(&here, file, &[]).code, 0));
        assert_eq!(state(&here), state(&there));
        assert_eq!(import(&here, both, &[]).json()["unchanged"], 4);
    }

    let here = machine_with_recordings(3);
    import(&here, both, &[]);
    pick(&there, 0, "One", "p");
    assert_eq!(import(&here, export(&there, "last.csv"), &[]).json()["added"], 1);
    assert_eq!(import(&here, both, &[]).json()["outdated"], 1);
    assert_eq!((state(&here), state(&there).1), (state(&there), [3, 0, 0]));
}

#[test]
fn the_disputed_queue_holds_what_one_judge_passed_and_another_failed() {
    let sandbox = machine_with_recordings(6);
    let disputed =
        |answers| review(&sandbox, &["--reviewer", "One", "--queue", "disputed"], answers);
    assert!(disputed("").stderr.contains("No judges disagree"));
    sandbox.rehearsal(&["judge", "latest", "--judge", "openai:easy"]);
    assert_eq!(disputed("f\nf\nf\n").counts(), [4, 2, 0]);
    assert_eq!(
        labels(&sandbox, &["case", "chosen"]),
        json!([["c0", "disputed"], ["c3", "disputed"]])
    );
}

#[test]
fn the_least_certain_come_nearest_one_half_first_after_those_that_await_a_person() {
    let sandbox = Sandbox::new(obliging);
    let cases = (0..7).map(|it| format!("  - {{ name: c{it}, input: fruit number {it}. }}\n"));
    sandbox.write(
        "suite.yaml",
        format!("{ROLES}criteria: [Kind.]\ncases:\n{}", cases.collect::<String>()),
    );
    // A shard's report is the way to store verdicts as a local judge gives them, without one.
    let mut report = sandbox.rehearsal(&["run", "suite.yaml", "--shard", "1/1", "--json"]).json();
    let verdicts = [("pass", 0.99), ("fail", 0.45), ("error", 0.7), ("pass", 0.6)];
    for (index, (outcome, probability)) in verdicts.into_iter().enumerate() {
        let verdict = &mut report["conversations"][index]["judgments"][0];
        (verdict["outcome"], verdict["probability"]) = (json!(outcome), json!(probability));
    }
    // Neither has a probability, and only the first was handed on to a person.
    for (index, teamwork) in [(5, json!("awaits_label")), (6, Value::Null)] {
        let verdict = &mut report["conversations"][index]["judgments"][0];
        (verdict["outcome"], verdict["teamwork"]) = (json!("error"), teamwork);
    }
    sandbox.write("report.json", report.to_string());
    assert_eq!(sandbox.rehearsal(&["merge", "report.json", "--json"]).counts(), [3, 1, 3]);

    let ran = review(&sandbox, &["--reviewer", "One", "--queue", "uncertain"], &"p\n".repeat(7));
    let mut order = asked(&ran);
    order.dedup();
    assert_eq!((order, ran.counts()), (vec![5, 2, 1, 3, 0], [6, 0, 1]));
}

#[test]
fn labels_merge_on_a_machine_that_judged_the_same_file_and_importing_twice_doubles_nothing() {
    let (here, there) = (machine_with_recordings(4), machine_with_recordings(4));
    pick(&here, 0, "One", "f");
    pick(&there, 1, "=Two", "f =HYPERLINK(\"x\"), café");
    review(&there, &[], "p '@quoted\n");
    let fields = ["case", "label", "reviewer", "note", "chosen", "labelled_at"];
    let csv = export(&there, "labels.CSV");
    let written = String::from_utf8_lossy(&csv);
    assert!(written.contains(",'=Two,") && !written.contains(",=") && !written.contains(",\"="));

    let first = import(&here, &csv, &[]).json();
    let count = labels(&there, &[]).as_array().unwrap().len();
    assert_eq!((&first["added"], &first["reviewers"]), (&json!(count), &json!(["=Two"])));
    for file in [csv, export(&there, "labels.jsonl")] {
        let again = import(&here, file, &[]).json();
        assert_eq!((&again["added"], &again["unchanged"]), (&json!(0), &json!(count)));
    }
    assert_eq!(import(&there, export(&here, "all.jsonl"), &[]).json()["added"], 1);
    let sorted = |sandbox| {
        let mut all: Vec<_> =
            labels(sandbox, &fields).as_array().unwrap().iter().map(Value::to_string).collect();
        all.sort();
        all
    };
    assert_eq!(sorted(&here), sorted(&there));
    assert_eq!(shown(&here).counts(), shown(&there).counts());
}

#[test]
fn an_old_file_does_not_undo_a_reviewers_later_label() {
    let sandbox = orchard();
    pick(&sandbox, 0, "One", "f");
    let old = export(&sandbox, "old.jsonl");
    pick(&sandbox, 0, "One", "p");
    assert_eq!(import(&sandbox, old, &[]).json()["outdated"], 1);
    assert_eq!(labels(&sandbox, &["label"]), json!([["pass"]]));
}

#[test]
fn a_spreadsheet_of_names_and_labels_is_read_and_is_not_taken_for_blind() {
    let sandbox = machine_with_recordings(4);
    let sheet = "My labels\r\n\r\nID;Criterion;Label\r\nC0;kind.;YES\r\nc1;;0\r\n;;\r\nc2;;\r\n";
    let imported = import(&sandbox, sheet, &["--reviewer", "One"]).json();
    assert_eq!((&imported["added"], &imported["unlabelled"]), (&json!(2), &json!(1)));
    let expected = json!([["c0", "pass", "One", "picked"], ["c1", "fail", "One", "picked"]]);
    assert_eq!(labels(&sandbox, &["case", "label", "reviewer", "chosen"]), expected);
    assert_eq!(import(&sandbox, sheet, &["--reviewer", "ONE"]).json()["unchanged"], 2);
}

#[test]
fn a_file_with_a_mistake_is_refused_whole_by_its_line() {
    let sandbox = orchard();
    for (row, complaint) in [
        ("c,,maybe,One", "line 3: no label \"maybe\""),
        ("z,,pass,One", "has no conversation like \"z\""),
        ("b,contains: pears,pass,One", "line 3: no judge graded \"contains: pears\""),
        ("c,,pass,", "line 3: there is no \"reviewer\""),
        ("a,,pass,one", "line 3: One also has the opposite label"),
        ("c,,pass,One,extra", "line 3: this row has more cells"),
    ] {
        let ran = import(&sandbox, format!("case,check,label,reviewer\na,,fail,One\n{row}\n"), &[]);
        assert!(ran.code == 2 && ran.stderr.contains(complaint), "{}", ran.stderr);
    }
    assert!(import(&sandbox, "a,fail\n", &[]).stderr.contains("no header was found"));
    assert!(import(&sandbox, "", &[]).stderr.contains("has no labels"));
    assert_eq!(labels(&sandbox, &[]), json!([]));

    pick(&sandbox, 0, "One", "f");
    let of_another_run = export(&sandbox, "labels.csv");
    sandbox.run(&FRUIT.replace("apples", "quinces"));
    assert!(import(&sandbox, of_another_run, &[]).stderr.contains("no conversation like \"a\""));
}

#[test]
fn a_sitting_needs_a_name_and_ends_at_an_answer_that_it_does_not_understand() {
    let sandbox = orchard();
    for (options, complaint) in [
        (&[][..], "--reviewer NAME"),
        (&["--reviewer", " "], "name is empty"),
        (&["--reviewer", "One", "--conversation", "abc"], "no conversation \"abc\""),
        (&[], "no answer \"maybe\""),
    ] {
        let ran = review(&sandbox, options, "p\nmaybe\nf\n");
        assert!(ran.code == 2 && ran.stderr.contains(complaint), "{}", ran.stderr);
    }
    assert_eq!(labels(&sandbox, &["label", "reviewer"]), json!([["pass", "One"]]));
}

#[test]
fn labels_survive_the_json_export_and_merging() {
    let sandbox = Sandbox::new(judges);
    sandbox.write("suite.yaml", format!("{ROLES}{FRUIT}"));
    for (file, shard) in [("1.json", "1/2"), ("2.json", "2/2")] {
        sandbox.rehearsal(&["run", "suite.yaml", "--shard", shard]);
        review(&sandbox, &["--reviewer", "One"], "p\np\n");
        review(&sandbox, &["--reviewer", "Two"], "p fine\np fine\n");
        sandbox.rehearsal(&["export", "latest", "--format", "json", "--output", file]);
    }
    let of_a_shard = export(&sandbox, "shard.csv");
    let merged = sandbox.rehearsal(&["merge", "1.json", "2.json", "--json"]);
    assert_eq!((merged.code, merged.counts()), (0, [3, 0, 0]));
    let pair = [json!(["One", null]), json!(["Two", "fine"])];
    assert_eq!(labels(&sandbox, &["reviewer", "note"]), Value::from([&pair[..]; 3].concat()));
    assert_eq!(import(&sandbox, of_a_shard, &[]).json()["added"], 0);
}

#[test]
fn a_judge_test_that_a_panel_missed_gives_the_panels_reason_and_not_each_members() {
    let sandbox = Sandbox::new(|call| if call.model() == "bot" { obliging(call) } else { fail() });
    let suite = "target: { model: openai:bot }
judge: { panel: [openai:a, openai:b, openai:c] }
criteria: [Kind.]
cases: [{ input: hi }]
judge_tests: [{ name: known, input: hi, reply: Hello., expect: pass }]";
    sandbox.write("suite.yaml", suite);
    let ran = sandbox.rehearsal(&["run", "suite.yaml"]);
    assert_eq!(ran.stdout.matches("  known: ").count(), 1, "{}{}", ran.stdout, ran.stderr);
}
