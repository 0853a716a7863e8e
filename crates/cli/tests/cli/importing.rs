//! Files become runs: whole or not at all, once, and with nothing lost.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::{ROLES, Ran, Sandbox, fail, obliging, said, text};

fn line(id: &str, mut fields: Value) -> String {
    fields["id"] = id.into();
    fields["messages"] = json!([
        { "role": "user", "content": format!("Any {id}?") },
        { "role": "assistant", "content": "Yes.\nPlenty." },
    ]);
    format!("{fields}\n")
}

fn log(ids: &[&str]) -> String {
    ids.iter().map(|id| line(id, json!({}))).collect()
}

/// Runs a command that has no spaces within its words, with `--json`.
fn command(sandbox: &Sandbox, words: &str) -> Ran {
    sandbox.rehearsal(&words.split(' ').chain(["--json"]).collect::<Vec<_>>())
}

fn runs(sandbox: &Sandbox) -> usize {
    command(sandbox, "runs").json().as_array().unwrap().len()
}

fn cases(ran: &Ran) -> Vec<String> {
    ran.conversations().iter().map(|it| text(&it["case"]).to_owned()).collect()
}

fn rewards(rewards: &[(u32, u32, u32)]) -> String {
    let result =
        |(task, trial, reward): &_| json!({ "task_id": task, "trial": trial, "reward": reward });
    Value::from_iter(rewards.iter().map(result)).to_string()
}

#[test]
fn every_sample_gives_its_counts() {
    let Some(data) = std::env::var_os("REHEARSAL_TEST_DATA").map(PathBuf::from) else {
        return eprintln!("skipped: REHEARSAL_TEST_DATA is not set");
    };
    let manifest = std::fs::read(data.join("formats/manifest.json")).unwrap();
    let manifest: Value = serde_json::from_slice(&manifest).unwrap();
    for sample in manifest["files"].as_array().unwrap() {
        let (sandbox, expected) = (Sandbox::new(obliging), &sample["expected"]);
        let path = data.join("formats").join(text(&sample["file"]));
        let ran = sandbox.rehearsal(&["import", path.to_str().unwrap(), "--json"]);
        let (report, stored) = (ran.json(), ran.conversations());
        assert_eq!(
            &json!(stored.len()),
            expected.get("runs").unwrap_or(&expected["conversations"])
        );
        for count in ["messages", "user_messages", "tool_calls"] {
            assert_eq!(report["import"]["files"][0][count], expected[count], "{path:?} {count}");
        }
        let asked =
            stored.iter().flat_map(|it| said(it, "user")).filter(|it| !it.trim().is_empty());
        assert_eq!(json!(asked.count()), expected["user_messages"], "{path:?}");
        for (k, value) in expected["pass_hat_k"].as_object().into_iter().flatten() {
            let found = report["summary"]["pass_hat_k"][k].as_f64().unwrap();
            assert!((found - value.as_f64().unwrap()).abs() < 1e-4, "pass^{k} is {found}");
        }
    }
}

#[test]
fn a_file_that_is_renamed_saved_again_or_grown_doubles_nothing() {
    let sandbox = Sandbox::new(obliging);
    let first = log(&["apples", "pears", "pears"]);
    sandbox.write("log.jsonl", &first);
    let imported = command(&sandbox, "import log.jsonl");
    assert_eq!(
        (imported.code, cases(&imported)),
        (0, ["apples", "pears", "pears [3]"].map(String::from).into())
    );

    let windows = format!("\u{feff}{}", first.replace('\n', "\r\n").replace("\\n", "\\r\\n"));
    sandbox.write("copy.txt", Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)));
    let again = command(&sandbox, "import copy.txt log.jsonl").json();
    assert_eq!((&again["run"], &again["import"]["added"]), (&imported.json()["run"], &json!(0)));
    assert_eq!(runs(&sandbox), 1);

    sandbox.write("log.jsonl", first + &log(&["figs"]));
    assert_eq!(cases(&command(&sandbox, "import log.jsonl copy.txt")), ["figs"]);
    assert_eq!(command(&sandbox, "import log.jsonl").json()["import"]["added"], 0);
    command(&sandbox, "delete latest");
    sandbox.write("other.jsonl", log(&["kiwis"]));
    assert_eq!(cases(&command(&sandbox, "import log.jsonl other.jsonl")), ["figs", "kiwis"]);
    sandbox.write("other.jsonl", log(&["kiwis", "limes"]));
    assert_eq!(cases(&command(&sandbox, "import other.jsonl")), ["limes"]);
}

#[test]
fn results_that_share_some_verdicts_each_keep_all_of_their_own() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write("old.json", rewards(&[(0, 0, 1), (0, 1, 0), (1, 0, 1), (1, 1, 1)]));
    sandbox.write("new.json", rewards(&[(0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 1, 1)]));
    let old = command(&sandbox, "import old.json");
    assert_eq!(old.json()["summary"]["pass_hat_k"], json!({ "1": 0.75, "2": 0.5 }));
    assert_eq!(old.first()["judgments"][0]["judge"], "tau-bench");
    assert_eq!(command(&sandbox, "import new.json").counts(), [4, 0, 0]);
    let judged = command(&sandbox, "judge latest --criterion Kind. --judge openai:judge");
    assert_eq!((judged.code, sandbox.server.calls().len()), (2, 0));
}

#[test]
fn the_list_of_runs_gives_the_summary_of_the_report() {
    let sandbox =
        Sandbox::new(|call| if call.text().contains("pears") { fail() } else { obliging(call) });
    sandbox.write("log.jsonl", log(&["apples", "pears", "figs", "figs", "plums"]));
    let unjudged = command(&sandbox, "import log.jsonl").json();
    assert_eq!(command(&sandbox, "runs").json()[0]["summary"], unjudged["summary"]);
    let judged = command(&sandbox, "judge latest --criterion Kind. --judge openai:judge");
    assert_eq!(
        (judged.counts(), &judged.json()["summary"]["interval_method"]),
        ([4, 1, 0], &json!("clustered"))
    );
    let (listed, judged) =
        (&command(&sandbox, "runs").json()[0]["summary"], &judged.json()["summary"]);
    assert_eq!(
        (&listed["passed"], &listed["cases_at_k"]),
        (&judged["passed"], &judged["cases_at_k"])
    );
    let low = |summary: &Value| summary["interval"][0].as_f64().unwrap();
    assert!((low(listed) - low(judged)).abs() < 1e-12);
}

#[test]
fn a_broken_line_refuses_the_import_unless_it_is_to_be_skipped() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write("good.jsonl", log(&["plums"]));
    sandbox.write("log.jsonl", log(&["apples"]) + "{\"messages\": [\n" + &log(&["pears"]));
    let refused = command(&sandbox, "import good.jsonl log.jsonl");
    assert!(
        refused.stderr.contains("log.jsonl, line 2:") && refused.stderr.contains("--skip-broken")
    );
    assert_eq!((refused.code, command(&sandbox, "import log.jsonl --dry-run").code), (2, 2));
    let previewed = command(&sandbox, "import log.jsonl --dry-run --skip-broken");
    assert_eq!((previewed.code, &previewed.json()["import"]["added"]), (0, &json!(2)));
    assert!(runs(&sandbox) == 0 && !sandbox.stores("apples") && !sandbox.stores("plums"));

    let skipped = command(&sandbox, "import good.jsonl log.jsonl --skip-broken");
    assert_eq!(cases(&skipped), ["plums", "apples", "pears"]);
    assert_eq!(skipped.json()["import"]["files"][1]["broken"]["lines"][0]["line"], 2);
    assert!(text(&skipped.json()["warnings"][0]).contains("1 line of log.jsonl"));
}

#[test]
fn an_import_that_is_killed_leaves_all_or_nothing() {
    let sandbox = Sandbox::new(obliging);
    let ids: Vec<_> = (0..9000).map(|number| format!("fruit{number}")).collect();
    sandbox.write("log.jsonl", log(&Vec::from_iter(ids.iter().map(String::as_str))));
    let mut child = sandbox.command(&["import", "log.jsonl"]).spawn().unwrap();
    let log = sandbox.path("home/rehearsal.db-wal");
    let is_storing = || log.metadata().is_ok_and(|it| it.len() > 2 << 20);
    while !is_storing() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let kept = runs(&sandbox);
    let again = sandbox.rehearsal(&["import", "log.jsonl"]).stdout;
    assert!(again.contains(["Stored 9000 conversations", "Nothing is new"][kept]), "{again}");
    let listed = command(&sandbox, "runs").json();
    assert_eq!((runs(&sandbox), &listed[0]["summary"]["unchecked"]), (1, &json!(9000)));
}

#[test]
fn import_and_judge_take_the_same_mapping() {
    let sandbox = Sandbox::new(obliging);
    let rows =
        "Nr;Wer;Was;Kanal\n1;Ida;Hallo;web\n1;Max;Guten Tag;web\n2;Ida;Hilfe;app\n2;Max;Gern;app\n";
    sandbox.write("chats.csv", rows);
    let unmapped = command(&sandbox, "import chats.csv --dry-run");
    assert_eq!(
        (unmapped.code, &unmapped.json()["import"]["files"][0]["table"]["columns"][1]),
        (2, &json!("Wer"))
    );
    let flags = "--map conversation=Nr --map role=Wer --map text=Was --speaker Ida=user --speaker Max=assistant";
    let imported = command(&sandbox, &format!("import chats.csv {flags}"));
    assert_eq!(
        (said(&imported.first(), "assistant"), &imported.first()["metadata"]["kanal"]),
        (vec!["Guten Tag".to_owned()], &json!("web"))
    );
    assert!(sandbox.rehearsal(&["show", "latest", "--transcripts"]).stdout.contains("kanal: app"));
    let judge = format!("judge chats.csv --criterion Kind. --judge openai:judge {flags}");
    assert_eq!(command(&sandbox, &judge).counts(), [2, 0, 0]);
}

#[test]
fn imported_labels_measure_the_judge_that_comes_later() {
    let sandbox = Sandbox::new(obliging);
    let own = json!({ "criterion": "Brief.", "label": "pass" });
    sandbox.write("log.jsonl", line("apples", json!({ "label": "fail" })) + &line("pears", own));
    command(&sandbox, "import log.jsonl");
    let judged = command(&sandbox, "judge latest --criterion Kind. --judge openai:judge");
    let agreement = &judged.json()["agreement"][0];
    assert_eq!((&agreement["n"], &agreement["false_passes"]), (&json!(2), &json!(1)));
    assert_eq!(judged.first()["labels"].as_array().unwrap().len(), 1);
}

#[test]
fn redacted_text_reaches_no_file() {
    let sandbox = Sandbox::new(obliging);
    let fields = json!({ "metadata": { "from": "ida@example.org" }, "criterion": "It greets ida@example.org" });
    sandbox.write("log.jsonl", line("ida@example.org", fields));
    let imported = command(&sandbox, "import log.jsonl --redact emails");
    assert_eq!(said(&imported.first(), "user"), ["Any [EMAIL_1]?"]);
    assert!(!sandbox.stores("example.org") && !imported.stdout.contains("example.org"));
    assert_eq!(command(&sandbox, "import log.jsonl --redact emails").json()["import"]["added"], 0);

    let (there, case) = (Sandbox::new(obliging), "{ name: a, input: I am max@example.org }");
    let criteria = "criteria: [It names max@example.org]";
    sandbox.write("run.json", there.run(&format!("{criteria}\ncases: [{case}]")).stdout);
    assert_eq!(command(&sandbox, "import run.json --redact emails").counts(), [1, 0, 0]);
    assert_eq!(command(&sandbox, "judge latest").counts(), [1, 0, 0]);
    assert!(
        !sandbox.stores("example.org") && sandbox.calls("judge")[0].text().contains("[EMAIL_1]")
    );
}

const SUITE: &str = "
trials: 2
criteria: [It is kind.]
cases: [{ name: a, input: apples }, { name: b, user: Wants pears., persona: [terse] }]";

#[test]
fn a_run_is_the_same_after_export_and_import() {
    let (there, here) = (Sandbox::new(obliging), Sandbox::new(obliging));
    let id = there.run(SUITE).first()["id"].clone();
    command(&there, "judge latest --criterion Brief.");
    let label =
        json!({ "conversation": id, "check": "Brief.", "label": "fail", "chosen": "picked" });
    there.write("labels.jsonl", label.to_string());
    assert_eq!(command(&there, "labels import latest labels.jsonl --reviewer Ida").code, 0);
    let exported = there.rehearsal(&["export", "latest", "--format", "json"]);
    assert_eq!(exported.first()["labels"][0]["outcome"], "fail");

    here.write("run.json", &exported.stdout);
    assert_eq!(command(&here, "import run.json").code, 0);
    assert_eq!(here.rehearsal(&["export", "latest", "--format", "json"]).json(), exported.json());
    there.write("run.json", &exported.stdout);
    for sandbox in [&here, &there] {
        assert_eq!(command(sandbox, "import run.json").json()["import"]["added"], 0);
        assert_eq!(runs(sandbox), 1);
    }

    // What was added to it elsewhere comes back as a run of its own.
    here.write("more.json", command(&here, "judge latest --criterion Clear.").stdout);
    let more = here.path("more.json");
    for added in [4, 0] {
        let back = there.rehearsal(&["import", more.to_str().unwrap(), "--json"]).json();
        assert_eq!((&back["import"]["added"], runs(&there)), (&json!(added), 2));
    }
}

#[test]
fn a_report_with_no_plans_can_be_judged_and_a_damaged_one_is_refused() {
    let (there, here) = (Sandbox::new(obliging), Sandbox::new(obliging));
    let report = there.run(SUITE).json();
    let damages: [fn(&mut Value); 4] = [
        |it| it["conversations"][0]["case_index"] = 7.into(),
        |it| it["conversations"][1] = it["conversations"][0].clone(),
        |it| drop(it["conversations"].as_array_mut().unwrap().pop()),
        |it| it["archive"]["plans"] = json!([]),
    ];
    for damage in damages {
        let mut damaged = report.clone();
        damage(&mut damaged);
        here.write("run.json", damaged.to_string());
        let refused = command(&here, "import run.json");
        assert!(refused.code == 2 && refused.stderr.contains("damaged"), "{}", refused.stderr);
    }
    let mut older = report.clone();
    older.as_object_mut().unwrap().remove("archive");
    here.write("run.json", older.to_string());
    assert_eq!(command(&here, "import run.json").json()["conversations"], report["conversations"]);
    assert_eq!(command(&here, "judge latest --judge openai:judge").counts(), [4, 0, 0]);
    assert_eq!((here.calls("judge").len(), runs(&here)), (4, 1));
}

#[cfg(unix)]
#[test]
fn an_imported_run_starts_no_program_until_the_user_agrees() {
    let (there, here) = (Sandbox::new(obliging), Sandbox::new(obliging));
    let mark = here.path("started");
    let checks = json!([{ "command": ["touch", mark] }]);
    let cases = "cases: [{ name: a, input: hi }, { name: b, input: ho }, { name: c, input: ha }]";
    there.write("suite.yaml", format!("{ROLES}concurrency: 1\nchecks: {checks}\n{cases}"));
    let paused = command(&there, "run suite.yaml --max-calls 1");
    assert_eq!(paused.json()["status"], "paused");
    let _ = std::fs::remove_file(&mark);

    here.write("run.json", &paused.stdout);
    command(&here, "import run.json");
    assert_eq!(command(&here, "show latest").json(), paused.json());
    let refused = command(&here, "resume latest");
    assert!(refused.code == 2 && refused.stderr.contains("touch"), "{}", refused.stderr);
    assert!(!mark.exists() && here.server.calls().is_empty());
    assert_eq!(command(&here, "agree latest").code, 0);
    assert_eq!((command(&here, "resume latest").counts(), mark.exists()), ([3, 0, 0], true));
}

#[test]
fn a_question_without_an_answer_cannot_lift_a_pass_rate() {
    let sandbox = Sandbox::new(obliging);
    let unanswered = json!({ "messages": [{ "role": "user", "content": "Refund?" }] });
    let answered = line("apples", json!({ "model": "claude" }));
    sandbox.write("log.jsonl", format!("{answered}{unanswered}\n"));
    sandbox.write("log.csv", "question,response\nApples?,Yes.\nRefund?,\n");
    sandbox.write("log.txt", "User: Pears?\nAssistant: Yes.\n---\nUser: Refund?\n");
    let options = "--criterion Kind. --judge openai:judge";
    for file in ["log.jsonl", "log.csv", "log.txt"] {
        let refused = command(&sandbox, &format!("judge {file} {options}"));
        assert!(refused.code == 2 && refused.stderr.contains("says nothing"), "{file}");
        command(&sandbox, &format!("import {file}"));
        let judged = command(&sandbox, &format!("judge latest {options}")).json();
        assert!(judged["warnings"].to_string().contains("that got no reply"), "{file}");
    }
    let mut report = command(&sandbox, "show latest").json();
    report["conversations"][0]["messages"][1]["content"] = "".into();
    sandbox.write("run.json", report.to_string());
    let refused = command(&sandbox, &format!("judge run.json {options}"));
    assert!(refused.code == 2 && refused.stderr.contains("got no reply"), "{}", refused.stderr);
}

#[test]
fn our_jsonl_brings_its_labels() {
    let (there, here) = (Sandbox::new(obliging), Sandbox::new(obliging));
    there.write("log.jsonl", line("apples", json!({ "criterion": "Kind.", "label": "fail" })));
    let labels = command(&there, "judge log.jsonl --judge openai:judge").first()["labels"].clone();
    here.write("run.jsonl", there.rehearsal(&["export", "latest", "--format", "jsonl"]).stdout);
    assert_eq!(command(&here, "import run.jsonl").first()["labels"], labels);
    for source in ["latest", "run.jsonl"] {
        let judge = format!("judge {source} --criterion Kind. --judge openai:judge");
        assert_eq!(command(&here, &judge).json()["agreement"][0]["false_passes"], 1, "{source}");
    }
}

#[test]
fn a_detail_that_is_recognised_late_is_replaced_from_the_start() {
    let sandbox = Sandbox::new(obliging);
    let between: String = (0..250).map(|number| log(&[&format!("fruit{number}")])).collect();
    let first = line("news of 88812345", json!({ "criterion": "It names 88812345" }));
    let last = line("figs", json!({ "account_number": "88812345", "from": "o’neil@example.org" }));
    sandbox.write("log.jsonl", first + &between + &last);
    let imported = command(&sandbox, "import log.jsonl --redact accounts,emails");
    assert_eq!(said(&imported.first(), "user"), ["Any news of [ACCOUNT_1]?"]);
    assert_eq!(imported.conversations()[251]["metadata"]["from"], "[EMAIL_1]");
    assert!(!sandbox.stores("88812345"));
}
