//! `rehearsal judge` and `rehearsal rescore`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, fail, obliging, pass};

const TWO_CASES: &str = "criteria: [It is kind.]
cases: [{ name: a, input: apples }, { name: b, input: pears, checks: [{ contains: pears }] }]";

/// `judge` passes everything, and `picky` fails whatever speaks of pears.
fn judges(call: &Call) -> Answer {
    match call.model() {
        "picky" if call.text().contains("pears") => fail(),
        _ => obliging(call),
    }
}

fn judge(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    sandbox.rehearsal(&[&["judge", "--json"], arguments].concat())
}

fn line(about: &str, mut fields: Value) -> String {
    fields["messages"] =
        json!([{ "role": "user", "content": about }, { "role": "assistant", "content": "Yes." }]);
    format!("{fields}\n")
}

#[test]
fn a_run_is_judged_again_without_its_chatbot_and_the_latest_round_decides() {
    let sandbox = Sandbox::new(judges);
    assert_eq!(sandbox.run(TWO_CASES).code, 0);
    let again = judge(&sandbox, &["latest", "--judge", "openai:picky"]);
    assert_eq!((again.code, again.counts()), (1, [1, 1, 0]));
    let verdicts = again.conversations()[1]["judgments"].as_array().unwrap().clone();
    let rounds: Vec<_> = verdicts.iter().map(|it| json!([it["judge"], it["round"]])).collect();
    assert_eq!(Value::from(rounds), json!([["openai:judge", 0], [null, 0], ["openai:picky", 1]]));

    let added = judge(&sandbox, &["latest", "--criterion", "It is brief."]);
    assert_eq!((added.counts(), sandbox.calls("judge").len()), ([1, 1, 0], 4));
    let own = judge(&sandbox, &["latest"]);
    assert_eq!((own.counts(), sandbox.calls("judge").len()), ([2, 0, 0], 8));
    assert_eq!(sandbox.calls("bot").len(), 2);
}

#[test]
fn only_the_judges_errors_are_graded_again_and_a_broken_chatbot_stays_an_error() {
    let mended = Arc::new(AtomicBool::new(false));
    let is_mended = mended.clone();
    let sandbox = Sandbox::new(move |call| match call.model() {
        "bot" if call.last() == "plums" => Answer::status(400, "no"),
        "judge" if call.text().contains("pears") && !is_mended.load(Ordering::Relaxed) => {
            Answer::status(400, "no")
        }
        _ => obliging(call),
    });
    let cases = TWO_CASES.replace("cases: [", "cases: [{ name: c, input: plums }, ");
    assert_eq!(sandbox.run(&cases).counts(), [1, 0, 2]);
    mended.store(true, Ordering::Relaxed);
    let before = sandbox.calls("judge").len();
    let again = judge(&sandbox, &["latest", "--only-errors"]);
    assert_eq!((again.code, again.counts()), (3, [2, 0, 1]));
    assert_eq!(sandbox.calls("judge").len(), before + 1);
    assert_eq!(judge(&sandbox, &["latest"]).counts(), [2, 0, 1]);
}

#[test]
fn a_labelled_file_becomes_a_run_with_each_judges_agreement() {
    let sandbox = Sandbox::new(judges);
    let lines = [
        line("apples", json!({ "id": "a", "criterion": "It is kind.", "label": "YES" })),
        line("pears", json!({ "criterion": "It is kind.", "label": 0 })),
        line("plums", json!({ "expected_outcome": "It agrees.", "label": true })),
        line("figs", json!({ "criterion": "It is kind." })),
    ];
    sandbox.write("chats.jsonl", lines.concat());
    let ran =
        judge(&sandbox, &["chats.jsonl", "--judge", "openai:judge", "--judge", "openai:picky"]);
    assert_eq!((ran.code, ran.counts()), (1, [3, 1, 0]));
    assert_eq!((&ran.first()["case"], &ran.first()["ending"]), (&json!("a"), &json!("recorded")));
    let figures = |it: &Value| json!([it["judge"], it["n"], it["false_passes"], it["kappa"]]);
    let agreement: Vec<_> =
        ran.json()["agreement"].as_array().unwrap().iter().map(figures).collect();
    assert_eq!(agreement, [json!(["openai:judge", 3, 1, 0.0]), json!(["openai:picky", 3, 0, 1.0])]);
    assert!(sandbox.rehearsal(&["show", "latest"]).stdout.contains("Agreement with the labels"));
}

#[test]
fn a_suite_lends_its_judge_and_shared_checks() {
    let sandbox = Sandbox::new(judges);
    sandbox.write("chats.jsonl", line("apples", json!({})) + &line("pears", json!({})));
    sandbox.write(
        "rules.yaml",
        "judge: openai:picky\ncriteria: [It is kind.]\nchecks: [{ contains: 'Yes' }]",
    );
    let ran = judge(&sandbox, &["chats.jsonl", "--suite", "rules.yaml"]);
    assert_eq!((ran.counts(), ran.first()["judgments"].as_array().unwrap().len()), ([1, 1, 0], 2));
    assert!(ran.json().get("agreement").is_none());
}

#[test]
fn bad_input_is_named_and_nothing_is_stored_or_called() {
    let sandbox = Sandbox::new(judges);
    sandbox.write("broken.jsonl", format!("{}\n{{\"messages\": [\n", line("a", json!({}))));
    sandbox.write("bare.jsonl", line("a", json!({})));
    for (arguments, complaint) in [
        (
            &["broken.jsonl", "--criterion", "Kind."][..],
            "broken.jsonl, line 3: this is not valid JSON",
        ),
        (&["bare.jsonl"], "line 1: there is nothing to check"),
        (&["bare.jsonl", "--metric", "flo"], "use one of knowledge_retention"),
        (&["missing.jsonl"], "no such file"),
        (&["latest"], "no runs yet"),
    ] {
        let ran = judge(&sandbox, &[arguments, &["--judge", "openai:judge"]].concat());
        assert!(ran.code == 2 && ran.stderr.contains(complaint), "{}", ran.stderr);
    }
    assert_eq!(sandbox.rehearsal(&["runs", "--json"]).json(), json!([]));
    assert!(sandbox.server.calls().is_empty());
}

#[test]
fn judging_that_is_cut_short_looks_unfinished_and_resumes_without_doubling() {
    let mended = Arc::new(AtomicBool::new(false));
    let is_mended = mended.clone();
    let sandbox = Sandbox::new(move |call| match call.model() {
        "second" if call.text().contains("pears") && !is_mended.load(Ordering::Relaxed) => {
            Answer::status(401, "bad key")
        }
        _ => obliging(call),
    });
    sandbox.run(&format!("concurrency: 1\n{TWO_CASES}"));
    let paused = judge(&sandbox, &["latest", "--judge", "openai:second"]);
    let stands =
        |ran: &Ran| json!([ran.code, ran.json()["status"], ran.json()["awaiting_judgment"]]);
    assert_eq!(stands(&paused), json!([3, "paused", 1]));
    assert!(
        sandbox.rehearsal(&["show", "latest"]).stdout.contains("1 of 2 conversations are still")
    );

    mended.store(true, Ordering::Relaxed);
    let resumed = sandbox.rehearsal(&["resume", "latest", "--json"]);
    assert_eq!((stands(&resumed), sandbox.calls("second").len()), (json!([0, "finished", 0]), 3));
}

#[test]
fn rescoring_changes_the_outcome_without_a_call() {
    let sandbox = Sandbox::new(|call| match call.model() {
        "judge" => {
            let graded =
                ["fully", "fully", "none"].map(|it| json!({ "reason": "So.", "verdict": it }));
            Answer::text(json!({ "verdicts": graded }).to_string())
        }
        _ => obliging(call),
    });
    let ran = sandbox
        .run("cases: [{ name: a, inputs: [x, y, z], checks: [{ role_adherence: A pirate }] }]");
    let score = |ran: &Ran| (ran.code, ran.first()["judgments"][0]["score"].as_f64().unwrap());
    assert_eq!(score(&ran), (1, 0.5443));
    let shown = sandbox.rehearsal(&["show", "latest", "--transcripts"]).stdout;
    let beside = shown.lines().skip_while(|line| !line.contains("You said: z")).nth(1);
    assert_eq!(beside, Some("    role_adherence: none. So."), "{shown}");

    let calls = sandbox.server.calls().len();
    let rescore =
        |more: &[&str]| sandbox.rehearsal(&[&["rescore", "latest", "--json"], more].concat());
    assert_eq!(score(&rescore(&["--formula", "softmax"])), (0, 0.843));
    assert_eq!(score(&rescore(&["--threshold", "0.9"])), (1, 0.843));
    assert_eq!((rescore(&["--temperature", "0"]).code, rescore(&[]).code), (2, 2));
    assert_eq!(sandbox.server.calls().len(), calls);
    assert_eq!(score(&judge(&sandbox, &["latest"])), (1, 0.843));
}

#[test]
fn judge_tests_run_first_stay_out_of_the_rate_and_warn_of_a_miss() {
    let sandbox =
        Sandbox::new(|call| if call.model() == "judge" { pass() } else { obliging(call) });
    let ran = sandbox.run(&format!(
        "judge_tests:
  - {{ name: good, input: hi, reply: Welcome!, expect: pass }}
  - {{ name: bad, input: hi, reply: Go away., expect: fail }}\n{TWO_CASES}"
    ));
    assert_eq!((ran.code, ran.counts()), (0, [2, 0, 0]));
    assert!(sandbox.server.calls()[..2].iter().all(|call| call.model() == "judge"));
    let report = ran.json();
    let (missed, agreement) =
        (&report["judge_tests"]["results"][1], &report["judge_tests"]["agreement"][0]);
    assert_eq!(
        json!([missed["expected"], missed["outcome"], agreement["accuracy"]]),
        json!(["fail", "pass", 0.5])
    );
    assert!(report.get("agreement").is_none());

    let resumed = sandbox.rehearsal(&["resume", "latest"]).stdout;
    assert_eq!(resumed.matches("got 1 of 2 judge tests wrong").count(), 1, "{resumed}");
    assert_eq!(sandbox.calls("judge").len(), 4);
}

#[test]
fn standing_in_for_a_judge_that_erred_keeps_another_judges_fail() {
    let sandbox = Sandbox::new(|call| match call.model() {
        "vague" => Answer::text("Hmm."),
        _ => judges(call),
    });
    sandbox.write("log.jsonl", line("pears", json!({ "criterion": "It is kind." })));
    judge(&sandbox, &["log.jsonl", "--judge", "openai:picky", "--judge", "openai:vague"]);
    let again = judge(&sandbox, &["latest", "--only-errors", "--judge", "openai:judge"]);
    assert_eq!((again.code, again.counts()), (1, [0, 1, 0]));
}

#[test]
fn naming_a_metric_again_keeps_its_threshold() {
    let sandbox =
        Sandbox::new(crate::sandbox::in_turn("judge", [Answer::text(r#"{"verdict": "mostly"}"#)]));
    assert_eq!(sandbox.run("cases: [{ name: a, input: hi, checks: [{ flow: 0.95 }] }]").code, 1);
    assert_eq!(judge(&sandbox, &["latest", "--metric", "flow"]).code, 1);
}

#[test]
fn a_label_says_nothing_of_a_criterion_that_came_later() {
    let sandbox = Sandbox::new(judges);
    sandbox.write("log.jsonl", line("pears", json!({ "label": "pass" })));
    judge(&sandbox, &["log.jsonl", "--criterion", "It is kind.", "--judge", "openai:judge"]);
    let later =
        judge(&sandbox, &["latest", "--criterion", "It rhymes.", "--judge", "openai:picky"]);
    let agreement = later.json()["agreement"].take();
    assert_eq!((agreement.as_array().unwrap().len(), &agreement[0]["accuracy"]), (1, &json!(1.0)));
}
