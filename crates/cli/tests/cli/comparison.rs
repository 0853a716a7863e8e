//! `rehearsal judges`, and what stands beside a pass rate.

use std::io::Write;
use std::process::Stdio;

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, fail, obliging, pass, text};

const KIND: &str = "It is kind.";

/// `keen` and `twin` fail what is rude or curt, `lax` only what is rude, and `judge` nothing.
fn judges(call: &Call) -> Answer {
    let says = |word| call.text().contains(word);
    match call.model() {
        "keen" | "twin" if says("<curt>") => fail(),
        "keen" | "twin" | "lax" if says("<rude>") => fail(),
        "keen" | "twin" | "lax" => pass(),
        _ => obliging(call),
    }
}

/// Writes so many conversations of each manner, with their label if they have one.
fn write(sandbox: &Sandbox, file: &str, kinds: &[(usize, &str, Option<&str>)]) {
    let all = kinds.iter().flat_map(|(count, manner, label)| vec![(manner, label); *count]);
    let line = |(number, (manner, label))| {
        let messages = json!([
            { "role": "user", "content": format!("{file} {number}") },
            { "role": "assistant", "content": format!("<{manner}>") },
        ]);
        format!("{}\n", json!({ "messages": messages, "criterion": KIND, "label": label }))
    };
    sandbox.write(file, all.enumerate().map(line).collect::<String>());
}

fn labelled() -> Sandbox {
    let sandbox = Sandbox::new(judges);
    let kinds =
        [(30, "nice", Some("pass")), (18, "rude", Some("fail")), (12, "curt", Some("fail"))];
    write(&sandbox, "labelled.jsonl", &kinds);
    sandbox
}

fn judge(sandbox: &Sandbox, source: &str, judges: &[&str]) -> Ran {
    let options = judges.iter().flat_map(|judge| ["--judge", judge]);
    sandbox.rehearsal(&["judge", source].into_iter().chain(options).collect::<Vec<_>>())
}

fn report(sandbox: &Sandbox) -> Value {
    sandbox.rehearsal(&["show", "latest", "--json"]).json()
}

#[track_caller]
fn assert_says(ran: &Ran, words: &str) {
    assert!(ran.stdout.contains(words), "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn judges_are_compared_with_people_and_each_other_and_it_ends_in_a_sentence() {
    let sandbox = labelled();
    let judged = judge(&sandbox, "labelled.jsonl", &["openai:keen", "openai:lax"]);
    let sentence = "openai:lax cannot replace openai:keen for this criterion: it catches 18 of 30 \
                    labelled failures (the other judge 30).";
    assert_says(&judged, sentence);
    let shown = sandbox.rehearsal(&["judges", "latest"]);
    assert!(shown.code == 0 && shown.stdout.trim_end().ends_with(sentence), "{}", shown.stdout);
    assert_says(&shown, "The first 10 of 12 disagreements");

    let all = sandbox.rehearsal(&["judges", "latest", "--json"]).json()["overall"].take();
    let (lax, pair) = (&all["agreement"][1], &all["pairs"][0]);
    assert_eq!(json!([lax["accuracy"], lax["kappa"], lax["specificity"]]), json!([0.8, 0.6, 0.6]));
    assert_eq!(json!([pair["agreed"], pair["test"]["better"]]), json!([48, "openai:keen"]));
    assert!((pair["test"]["p"].as_f64().unwrap() - 2.0 / 4096.0).abs() < 1e-12);
    assert_eq!(all["disagreements"].as_array().unwrap().len(), 12);
    let report = report(&sandbox);
    assert_eq!(all["disagreements"][0]["conversation"], report["conversations"][48]["id"]);
    assert_eq!(all["agreement"], report["agreement"]);
}

#[test]
fn the_table_of_judges_is_saved_in_the_format_that_its_name_tells() {
    let sandbox = labelled();
    judge(&sandbox, "labelled.jsonl", &["openai:keen", "openai:lax"]);
    let save = |file| sandbox.rehearsal(&["judges", "latest", "--output", file]);
    let saved = |file| {
        assert_says(&save(file), &format!("Wrote {file}"));
        String::from_utf8_lossy(&std::fs::read(sandbox.path(file)).unwrap()).into_owned()
    };
    let (csv, markdown) = (saved("paper/judges.csv"), saved("judges.MD"));
    assert!(csv.contains(r#""It is kind.","openai:lax","no",60,42,0,60,48,0.8,0.682"#), "{csv}");
    let lax = "| `openai:lax` | 42 of 60 | 0 | 48 of 60, 80.0% (68.2% to 88.2%) | 18 of 30, 60.0%";
    assert!(
        markdown.contains(lax) && markdown.contains("| 12 and 0 of 60 | -20.0 ("),
        "{markdown}"
    );
    assert!(saved("judges.xlsx").starts_with("PK"));

    let refused = save("judges.html");
    assert!(refused.code == 2 && refused.stderr.contains(".csv, .xlsx or .md"));
    assert!(!sandbox.path("judges.html").exists());
}

#[test]
fn the_cheaper_judge_is_the_candidate_once_prices_are_known() {
    let sandbox = labelled();
    judge(&sandbox, "labelled.jsonl", &["openai:twin", "openai:keen"]);
    let compare = || sandbox.rehearsal(&["judges", "latest", "--json"]).json()["overall"].take();
    assert_eq!(compare()["judges"][0]["cost_per_verdict"], Value::Null);
    sandbox.rehearsal(&["prices", "set", "openai:twin", "1", "1"]);
    sandbox.rehearsal(&["prices", "set", "openai:keen", "10", "10"]);
    let priced = compare();
    let cost = |index: usize| priced["judges"][index]["cost_per_verdict"].as_f64().unwrap();
    assert!((cost(1) / cost(0) - 10.0).abs() < 1e-9);
    assert!(text(&priced["advice"]["sentence"]).starts_with("openai:twin can replace openai:keen"));
}

#[test]
fn labels_of_another_run_correct_the_same_judge_until_that_run_is_deleted() {
    let sandbox = labelled();
    judge(&sandbox, "labelled.jsonl", &["openai:lax"]);
    let calibration = report(&sandbox)["run"].take();
    write(&sandbox, "new.jsonl", &[(20, "nice", None), (8, "curt", None), (12, "rude", None)]);
    assert_says(&judge(&sandbox, "new.jsonl", &["openai:lax"]), "Corrected pass rate 50.0%");
    let corrected = report(&sandbox);
    let how = &corrected["trust"]["corrected"];
    assert_eq!(
        json!([corrected["summary"]["pass_rate"], how["method"], how["labels"]]),
        json!([0.7, "rogan_gladen", 60])
    );
    assert_eq!(&corrected["trust_by_check"][0]["corrected"], how);
    assert_says(&sandbox.rehearsal(&["runs"]), "corrected 50.0%");

    sandbox.rehearsal(&["delete", text(&calibration)]);
    assert_eq!(report(&sandbox)["trust"]["checked"], "no");
}

#[test]
fn a_file_that_was_judged_twice_does_not_correct_itself() {
    let sandbox = labelled();
    judge(&sandbox, "labelled.jsonl", &["openai:lax"]);
    judge(&sandbox, "labelled.jsonl", &["openai:lax"]);
    let trust = report(&sandbox)["trust"].take();
    assert_eq!(json!([trust["corrected"], trust["judges"][0]["labels"]]), json!([null, 60]));
}

#[test]
fn an_unchecked_judge_says_so_and_a_spot_check_gives_the_rate_by_people() {
    let sandbox = Sandbox::new(judges);
    write(&sandbox, "new.jsonl", &[(30, "nice", None)]);
    let judged = judge(&sandbox, "new.jsonl", &["openai:judge"]);
    assert_says(&judged, "openai:judge is unchecked");
    assert_says(&judged, "Spot-check it with: rehearsal review");
    assert_says(&sandbox.rehearsal(&["runs"]), "unchecked");
    assert_eq!(sandbox.rehearsal(&["runs", "--json"]).json()[0]["trust"]["checked"], "no");

    let mut review = sandbox.command(&["review", "latest", "--reviewer", "A"]);
    let mut review = review.stdin(Stdio::piped()).spawn().unwrap();
    review
        .stdin
        .take()
        .unwrap()
        .write_all(("p\n".repeat(15) + &"f\n".repeat(5)).as_bytes())
        .unwrap();
    review.wait_with_output().unwrap();
    let shown = sandbox.rehearsal(&["show", "latest"]);
    assert_says(&shown, "25 passed, 5 failed, 0 errors; 5 overruled");
    assert_says(&shown, "Pass rate by people's labels 75.0%, 95% interval 53.1% to 88.8%");
    assert_says(&shown, "openai:judge agrees with 15 of 20 blind labels.");
    assert_eq!(report(&sandbox)["trust"]["spot_check"], Value::Null);
}

#[test]
fn a_run_of_rules_alone_has_no_judge_to_doubt_or_compare() {
    let sandbox = Sandbox::new(judges);
    let ran = sandbox.run("cases: [{ name: a, input: pears, checks: [{ contains: pears }] }]");
    assert!(ran.json().get("trust").is_none());
    assert_says(&sandbox.rehearsal(&["judges", "latest"]), "No judge has graded this run");
    assert_eq!(sandbox.rehearsal(&["judges", "nonsense"]).code, 2);
    assert_eq!(sandbox.rehearsal(&["judges", "latest", "--output", "judges.csv"]).code, 2);
}
