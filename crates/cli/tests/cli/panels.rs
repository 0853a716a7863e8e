//! Panels, cascades, and judging only what is labelled.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rehearsal_testkit::{Answer, Call, ChatServer};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, fail, obliging, text};

const LOCAL: &str = "local:smollm2-135m";
const CASES: &str = "criteria: [The assistant mentions apples.]
cases: [{ name: a, input: apples }, { name: b, input: pears }]";

/// `picky` and `fussy` fail whatever speaks of pears, `broken` breaks, and the rest pass it all.
fn judges(call: &Call) -> Answer {
    match call.model() {
        "picky" | "fussy" if call.text().contains("pears") => fail(),
        "broken" => Answer::status(400, "no"),
        _ => obliging(call),
    }
}

fn command(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.rehearsal(&line.split(' ').chain(["--json"]).collect::<Vec<_>>())
}

fn run(sandbox: &Sandbox, judge: &str, rest: &str) -> Ran {
    sandbox.write("suite.yaml", format!("target: openai:bot\njudge: {judge}\n{rest}"));
    command(sandbox, "run suite.yaml")
}

fn panel(names: &str) -> String {
    format!("{{ panel: [openai:{}] }}", names.replace(' ', ", openai:"))
}

fn judgments(ran: &Ran, conversation: usize) -> Vec<Value> {
    ran.conversations()[conversation]["judgments"].as_array().unwrap().clone()
}

fn columns(rows: &[Value], keys: &[&str]) -> Value {
    rows.iter().map(|row| keys.iter().map(|key| row[key].clone()).collect::<Value>()).collect()
}

#[test]
fn the_majority_decides_and_every_vote_is_kept() {
    let sandbox = Sandbox::new(judges);
    let outvoted = run(&sandbox, &panel("kind picky mild"), CASES);
    assert_eq!((outvoted.code, outvoted.counts()), (0, [2, 0, 0]));
    let pears = judgments(&outvoted, 1);
    assert_eq!(
        columns(&pears, &["judge", "outcome", "teamwork"]),
        json!([
            ["panel(openai:kind, openai:picky, openai:mild)", "pass", "majority"],
            ["openai:kind", "pass", "vote"],
            ["openai:picky", "fail", "vote"],
            ["openai:mild", "pass", "vote"],
        ])
    );
    let reason = text(&pears[0]["reason"]);
    assert!(reason.starts_with("The panel voted 2 for a pass and 1 for a fail."), "{reason}");
    assert!(reason.contains("openai:picky: fail. It does not."), "{reason}");

    let failed = run(&sandbox, &panel("kind picky fussy"), CASES);
    assert_eq!((failed.code, failed.counts()), (1, [1, 1, 0]));
    let spending = failed.json()["ledger"]["spending"].as_array().unwrap().clone();
    let spent = columns(&spending, &["model", "calls", "cached"]);
    for row in [json!(["openai:kind", 0, 2]), json!(["openai:fussy", 2, 0])] {
        assert!(spent.as_array().unwrap().contains(&row), "{spent}");
    }
}

#[test]
fn a_tie_is_an_error_that_only_another_judge_settles() {
    let sandbox = Sandbox::new(judges);
    let tied = run(&sandbox, &panel("kind picky"), CASES);
    assert_eq!((tied.code, tied.counts()), (3, [1, 0, 1]));
    assert!(text(&judgments(&tied, 1)[0]["reason"]).starts_with("The panel is tied"));
    assert!(text(&tied.json()["warnings"][0]).contains("can tie"));

    let calls = sandbox.server.calls().len();
    assert!(command(&sandbox, "judge latest --only-errors").stderr.contains("No judge broke"));
    assert_eq!(command(&sandbox, "resume latest --retry-errors").counts(), [1, 0, 1]);
    assert_eq!(sandbox.server.calls().len(), calls);
    let settled = command(&sandbox, "judge latest --only-errors --judge openai:fussy");
    assert_eq!((settled.counts(), sandbox.server.calls().len()), ([1, 1, 0], calls + 1));
}

#[test]
fn a_missing_vote_is_an_error_only_where_it_matters_and_is_asked_for_alone() {
    let mended = Arc::new(AtomicBool::new(false));
    let is_mended = mended.clone();
    let sandbox = Sandbox::new(move |call| match call.model() {
        "broken" if is_mended.load(Ordering::Relaxed) => fail(),
        _ => judges(call),
    });
    let ran = run(&sandbox, &panel("kind picky broken"), CASES);
    assert_eq!((ran.code, ran.counts()), (3, [1, 0, 1]));
    assert!(text(&judgments(&ran, 1)[0]["reason"]).starts_with("The panel has no majority"));

    mended.store(true, Ordering::Relaxed);
    let calls = sandbox.server.calls().len();
    let again = command(&sandbox, "resume latest --retry-errors");
    assert_eq!((again.counts(), sandbox.server.calls().len()), ([1, 1, 0], calls + 1));
    assert_eq!(judgments(&again, 1).len(), 4);
}

#[test]
fn a_panel_is_forecast_capped_and_resumed_member_by_member() {
    let sandbox = Sandbox::new(judges);
    sandbox.write("suite.yaml", format!("target: openai:bot\nconcurrency: 1\n{CASES}"));
    let flags = "--judge openai:kind --judge openai:picky --judge openai:fussy --panel";
    let forecast = command(&sandbox, &format!("check suite.yaml {flags}")).json();
    assert_eq!(
        columns(forecast["suites"][0]["roles"].as_array().unwrap(), &["model", "calls"]),
        json!([["openai:bot", 2], ["openai:kind", 2], ["openai:picky", 2], ["openai:fussy", 2]])
    );
    let capped = command(&sandbox, &format!("run suite.yaml {flags} --max-calls 6"));
    assert_eq!((text(&capped.json()["status"]), sandbox.server.calls().len()), ("paused", 6));
    assert_eq!(command(&sandbox, "resume latest").counts(), [1, 1, 0]);
}

#[test]
fn judge_tests_measure_the_panel_and_each_member() {
    let sandbox = Sandbox::new(judges);
    let tests = "judge_tests: [{ input: hi, reply: pears, expect: fail }]";
    let report = run(&sandbox, &panel("kind picky fussy"), &format!("{CASES}\n{tests}")).json();
    assert_eq!(
        columns(report["judge_tests"]["agreement"].as_array().unwrap(), &["judge", "accuracy"]),
        json!([
            ["panel(openai:kind, openai:picky, openai:fussy)", 1.0],
            ["openai:kind", 0.0],
            ["openai:picky", 1.0],
            ["openai:fussy", 1.0],
        ])
    );
    assert!(text(&report["warnings"][0]).starts_with("openai:kind got 1 of 1 judge tests wrong"));
}

#[test]
fn rescoring_counts_a_panels_votes_again() {
    let sandbox = Sandbox::new(|call| {
        let verdict = match call.model() {
            "bot" => return obliging(call),
            "kind" => "fully",
            "picky" => "mostly",
            _ => "minor",
        };
        Answer::text(json!({ "verdicts": [{ "reason": "So.", "verdict": verdict }] }).to_string())
    });
    let case = "cases: [{ name: a, input: x, checks: [{ role_adherence: A pirate }] }]";
    assert_eq!(run(&sandbox, &panel("kind picky fussy"), case).counts(), [1, 0, 0]);
    let stricter = command(&sandbox, "rescore latest --threshold 0.95");
    assert_eq!(stricter.counts(), [0, 1, 0]);
    assert!(text(&judgments(&stricter, 0)[0]["reason"]).contains("1 for a pass and 2 for a fail"));
}

#[test]
fn a_cascade_hands_on_only_what_is_uncertain() {
    let sandbox = Sandbox::new(judges);
    let cascade = |band: [f64; 2]| {
        let keys = format!("uncertain_from: {}, uncertain_to: {}", band[0], band[1]);
        run(&sandbox, &format!("{{ model: {LOCAL}, then: openai:picky, {keys} }}"), CASES)
    };
    let sure = cascade([0.5, 0.5]);
    assert_eq!((sure.counts()[2], sandbox.calls("picky").len()), (0, 0));
    assert_eq!(columns(&judgments(&sure, 0), &["teamwork"]), json!([["kept"], ["vote"]]));
    let explained = command(&sandbox, "show latest --explain");
    for both in [0, 1].map(|at| judgments(&explained, at)) {
        assert!(!text(&both[0]["reason"]).is_empty() && both[0]["reason"] == both[1]["reason"]);
    }

    let margins =
        [0, 1].map(|at| (judgments(&sure, at)[0]["probability"].as_f64().unwrap() - 0.5).abs());
    let (between, doubted) =
        ((margins[0] + margins[1]) / 2.0, usize::from(margins[1] < margins[0]));
    let mixed = cascade([0.5 - between, 0.5 + between]);
    assert_eq!(sandbox.calls("picky").len(), 1);
    let handed = judgments(&mixed, doubted);
    assert_eq!(columns(&handed, &["teamwork"]), json!([["handed_on"], ["vote"], ["vote"]]));
    assert_eq!(handed[0]["outcome"], ["pass", "fail"][doubted]);
    let shown = sandbox.rehearsal(&["show", "latest"]).stdout;
    assert!(shown.contains("openai:picky) handed on 1 of 2 checks."), "{shown}");
}

#[test]
fn a_cascade_hands_on_its_errors_and_never_falls_back_on_a_doubted_verdict() {
    let sandbox = Sandbox::new(|call| match call.model() {
        "bot" if call.last() == "pears" => Answer::text("filler words ".repeat(6000)),
        _ => judges(call),
    });
    let to = |second: &str, band: &str| {
        let line = format!("judge latest --judge {LOCAL} --then {second} --uncertain {band}");
        command(&sandbox, &line)
    };
    run(&sandbox, "openai:kind", CASES);
    assert_eq!(to("openai:broken", "0-1").counts(), [0, 0, 2]);
    let helped = to("openai:mild", "0-1");
    assert_eq!((helped.counts(), sandbox.calls("bot").len()), ([2, 0, 0], 2));
    let long = judgments(&helped, 1);
    let verdict = long.iter().rfind(|it| it["teamwork"] == "handed_on").unwrap();
    assert!(text(&verdict["reason"]).ends_with("so openai:mild was asked.\nIt does."), "{verdict}");
}

#[test]
fn what_is_left_for_a_person_is_an_error_until_it_has_a_label() {
    let sandbox = Sandbox::new(judges);
    let judge = format!("{{ model: {LOCAL}, then: person, uncertain_from: 0, uncertain_to: 1 }}");
    let ran = run(&sandbox, &judge, CASES);
    assert_eq!((ran.code, ran.counts()), (3, [0, 0, 2]));
    let left = judgments(&ran, 0);
    assert!(left[0]["probability"].is_f64() && left[0]["probability"] == left[1]["probability"]);
    assert!(text(&left[0]["reason"]).ends_with("awaits a person's label."));
    assert_eq!(ran.json()["cascades"][0]["awaiting_label"], 2);

    label_first(&sandbox, &ran);
    let labelled = command(&sandbox, "show latest");
    assert_eq!(labelled.counts(), [1, 0, 1]);
    assert_eq!(labelled.json()["cascades"][0]["awaiting_label"], 1);
}

fn label_first(sandbox: &Sandbox, ran: &Ran) {
    let (id, check) = (&ran.first()["id"], "The assistant mentions apples.");
    let label =
        json!({ "conversation": id, "criterion": check, "label": "pass", "chosen": "uncertain" });
    sandbox.write("labels.jsonl", label.to_string());
    let imported = command(sandbox, "labels import latest labels.jsonl --reviewer A");
    assert_eq!(imported.code, 0, "{}{}", imported.stdout, imported.stderr);
}

#[test]
fn only_the_labelled_conversations_are_judged_again() {
    let sandbox = Sandbox::new(judges);
    let ran = run(&sandbox, "openai:kind", CASES);
    let line = "judge latest --only-labelled --judge openai:picky --judge openai:mild";
    let refused = command(&sandbox, line);
    assert!(refused.code == 2 && refused.stdout.contains("has no labels"), "{}", refused.stdout);

    label_first(&sandbox, &ran);
    let again = command(&sandbox, line);
    assert_eq!([0, 1].map(|at| judgments(&again, at).len()), [3, 1]);
    assert_eq!(["bot", "picky", "mild"].map(|model| sandbox.calls(model).len()), [2, 1, 1]);
    assert!(again.json()["warnings"].to_string().contains("labelled conversations alone (1 of 2)"));

    let messages =
        json!([{ "role": "user", "content": "hi" }, { "role": "bot", "content": "Yes." }]);
    let lines = [json!({ "messages": messages }), json!({ "messages": messages, "label": "pass" })];
    sandbox.write("chats.jsonl", format!("{}\n{}", lines[0], lines[1]));
    let file = "judge chats.jsonl --only-labelled --criterion Kind --judge openai:kind";
    assert_eq!(command(&sandbox, file).counts(), [1, 0, 0]);
}

#[test]
fn every_member_is_disclosed_and_held_to_offline_mode() {
    let (sandbox, proxy) = (Sandbox::new(judges), ChatServer::start(judges));
    let remote = "{ model: openai:far, base_url: 'http://models.test/v1' }";
    let panel = format!("{{ panel: [openai:kind, openai:mild, {remote}] }}");
    let cascade = format!("{{ model: {LOCAL}, then: {remote} }}");
    for (judge, told) in [(panel, "tool calls and results."), (cascade, "is unsure or gives no")] {
        sandbox.write("suite.yaml", format!("target: openai:bot\njudge: {judge}\n{CASES}"));
        let forecast = sandbox.rehearsal(&["check", "suite.yaml"]).stdout;
        assert!(forecast.contains("models.test receives") && forecast.contains(told), "{forecast}");
        assert_eq!(sandbox.rehearsal(&["models", "pull", "smollm2-135m"]).code, 0);
        // Were offline mode to fail, the request would still only reach `proxy`, which is ours.
        let mut offline = sandbox.command(&["run", "suite.yaml", "--offline"]);
        let address = proxy.base_url().replace("/v1", "");
        offline.env("HTTP_PROXY", &address).env("http_proxy", &address);
        let ran =
            Ran::from(offline.env_remove("NO_PROXY").env_remove("no_proxy").output().unwrap());
        assert!(ran.code == 2 && ran.stderr.contains("forbids contacting models.test"));
    }
    assert!(sandbox.server.calls().is_empty() && proxy.calls().is_empty());
}

#[test]
fn flags_that_make_no_judge_are_refused_before_any_call() {
    let sandbox = Sandbox::new(judges);
    sandbox.write("suite.yaml", format!("target: openai:bot\njudge: openai:kind\n{CASES}"));
    for (flags, words) in [
        ("--judge openai:a --judge openai:b", "add --panel"),
        ("--judge openai:a --panel", "at least two"),
        ("--judge openai:a --judge openai:a --panel", "named twice"),
        ("--judge openai:a --then person", "cannot say how sure it is"),
        ("--judge taught:a --then person --uncertain 20-80", "cannot run from 20 to 80"),
        ("--judge taught:a --then nobody", "write person"),
        ("--judge taught:a --then person", "no taught judge a"),
        ("--target taught:a", "can only judge"),
    ] {
        let ran = command(&sandbox, &format!("run suite.yaml {flags}"));
        assert!(ran.code == 2 && ran.stdout.contains(words), "{flags}: {}", ran.stdout);
    }
    assert!(sandbox.server.calls().is_empty());
}
