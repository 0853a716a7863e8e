//! `recover`, and what every other command does with a damaged data folder.

use std::fs;

use rehearsal_testkit::Answer;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, fail, obliging, text};
use crate::search::found;

const DATABASE: &str = "home/rehearsal.db";
const SETTINGS: &str = "home/settings.json";
const PAGE: usize = 4096;
const CASES: usize = 60;

/// One run, in which only the case `c7` fails, and only its first criterion.
fn with_a_run() -> Sandbox {
    let sandbox = Sandbox::new(|call| match call.model() {
        "bot" => Answer::text(format!("reply-to-{}. {}", call.last(), "and so on ".repeat(60))),
        "judge" if call.text().contains("reply-to-c7.") && call.text().contains("Kind.") => fail(),
        _ => obliging(call),
    });
    let cases: String =
        (0..CASES).map(|n| format!("\n  - {{ name: c{n}, input: c{n} }}")).collect();
    let ran = sandbox.run(&format!("concurrency: 1\ncriteria: [Kind., Brief.]\ncases:{cases}"));
    assert_eq!(ran.counts(), [59, 1, 0]);
    sandbox
}

fn read(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    fs::read(sandbox.path(name)).unwrap()
}

#[track_caller]
fn recover(sandbox: &Sandbox, flags: &[&str]) -> Value {
    let ran = sandbox.rehearsal(&[&["recover", "--json"], flags].concat());
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert_eq!(ran.json()["recovered"].as_array().unwrap().len(), 1);
    ran.json()["recovered"][0].take()
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, arguments: &[&str], reason: &str) {
    let ran = sandbox.rehearsal(arguments);
    assert!(ran.code > 1 && ran.stderr.contains(reason), "{}: {}", ran.code, ran.stderr);
}

#[track_caller]
fn assert_sound(sandbox: &Sandbox) {
    let ran = sandbox.rehearsal(&["recover"]);
    assert_eq!(ran.code, 0, "{}", ran.stdout);
}

fn ask<T: rusqlite::types::FromSql>(sandbox: &Sandbox, query: &str) -> Vec<T> {
    let db = Connection::open(sandbox.path(DATABASE)).unwrap();
    let mut query = db.prepare(query).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// Fills the page that `query` numbers with garbage, and returns the file as it then is.
fn spoil_page(sandbox: &Sandbox, query: &str) -> Vec<u8> {
    let page = ask::<u32>(sandbox, query)[0] as usize;
    let mut bytes = read(sandbox, DATABASE);
    bytes[(page - 1) * PAGE..page * PAGE].fill(0xab);
    sandbox.write(DATABASE, &bytes);
    bytes
}

#[test]
fn a_database_that_does_not_open_is_left_alone_and_then_set_aside() {
    let sandbox = with_a_run();
    let whole = read(&sandbox, DATABASE);
    Connection::open(sandbox.path("other.db")).unwrap().execute("CREATE TABLE a (b)", []).unwrap();
    let foreign = read(&sandbox, "other.db");
    let all = [vec![7; 9000], Vec::new(), vec![b'S'], whole[..whole.len() / 2].to_vec(), foreign];
    for bytes in &all {
        sandbox.write(DATABASE, bytes);
        let refused = sandbox.rehearsal(&["runs", "--json"]);
        assert!(refused.stderr.contains("rehearsal recover"), "{}", refused.stderr);
        assert_eq!((refused.code, &refused.json()["error"]["damaged"]), (3, &json!("database")));
        let diagnosis = sandbox.rehearsal(&["recover"]);
        assert!(diagnosis.code == 1 && diagnosis.stdout.contains("--salvage"));
        assert!(read(&sandbox, DATABASE) == *bytes);
        recover(&sandbox, &["--afresh"]);
        assert_eq!(found(&sandbox, &[]), "");
    }
    let deleted = sandbox.rehearsal(&["delete", "--everything", "--yes"]);
    assert!(deleted.stderr.contains("rehearsal.damaged-1.db may hold"), "{}", deleted.stderr);
    for (bytes, number) in all.iter().zip(1..) {
        assert!(read(&sandbox, &format!("home/rehearsal.damaged-{number}.db")) == *bytes);
    }

    sandbox.write("home/rehearsal.damaged-1.db.zip", "the user's own");
    assert_refused(&sandbox, &["delete", "--damaged"], "--yes");
    let removed = sandbox.rehearsal(&["delete", "--damaged", "--yes", "--json"]).json();
    assert_eq!(removed["files"].as_array().unwrap().len(), all.len());
    assert!(!sandbox.path("home/rehearsal.damaged-1.db").exists());
    assert!(sandbox.path("home/rehearsal.damaged-1.db.zip").exists());
}

#[test]
fn a_recovery_that_was_cut_short_is_finished_by_the_next_command() {
    let sandbox = Sandbox::new(obliging);
    sandbox.run("cases: [{ name: kept, input: hello }]");
    let sound = read(&sandbox, DATABASE);
    sandbox.write("home/rehearsal.recovered.db", &sound);
    sandbox.write(DATABASE, [7; 9000]);
    sandbox.write("home/rehearsal.db-wal", [9; 5000]);
    assert_eq!(found(&sandbox, &["hello"]), "kept");
    assert_eq!(read(&sandbox, "home/rehearsal.damaged-1.db"), [7; 9000]);
    assert_eq!(read(&sandbox, "home/rehearsal.damaged-1.db-wal"), [9; 5000]);

    // Now it had set the damaged file aside, and so left no database.
    fs::rename(sandbox.path(DATABASE), sandbox.path("home/rehearsal.recovered.db")).unwrap();
    assert_refused(&sandbox, &["recover", "--afresh"], "nothing is damaged");
    assert_eq!(found(&sandbox, &["hello"]), "kept");
    assert_eq!(read(&sandbox, "home/rehearsal.damaged-1.db"), [7; 9000]);
}

#[test]
fn a_bad_page_in_the_middle_costs_only_its_own_conversations() {
    let sandbox = with_a_run();
    let before = sandbox.rehearsal(&["show", "latest", "--json"]).conversations();
    let leaf = "SELECT pageno FROM dbstat WHERE name = 'transcripts' AND pagetype = 'leaf' \
                LIMIT 1 OFFSET 5";
    spoil_page(&sandbox, leaf);
    assert_eq!(sandbox.rehearsal(&["runs"]).code, 0);
    assert_refused(&sandbox, &["show", "latest", "--json"], "rehearsal recover");

    let damaged = read(&sandbox, DATABASE);
    let recovered = recover(&sandbox, &["--salvage"]);
    assert!(fs::read(text(&recovered["set_aside"])).unwrap() == damaged);
    let shown = sandbox.rehearsal(&["show", "latest", "--json"]);
    let (after, lost) = (shown.conversations(), &recovered["salvage"]["lost_conversations"]);
    assert!((CASES - 5..CASES).contains(&after.len()), "{}", after.len());
    assert!(*lost == CASES - after.len() && after.iter().all(|it| before.contains(it)));
    assert!(shown.json()["warnings"].to_string().contains("were lost"));
    assert_eq!(found(&sandbox, &["c59"]), "c59");
    assert_sound(&sandbox);
}

#[test]
fn a_database_that_was_cut_short_keeps_its_beginning() {
    let sandbox = with_a_run();
    // As after any deletion, the tables then lie in order, with the verdicts after the transcripts.
    Connection::open(sandbox.path(DATABASE)).unwrap().execute_batch("VACUUM").unwrap();
    let pages = ask::<u32>(&sandbox, "SELECT max(pageno) FROM dbstat WHERE name = 'transcripts'");
    sandbox.write(DATABASE, &read(&sandbox, DATABASE)[..(pages[0] as usize - 3) * PAGE + 100]);
    let kept = recover(&sandbox, &["--salvage"])["salvage"]["conversations"].take();
    let shown = sandbox.rehearsal(&["show", "latest", "--json"]).conversations();
    assert!(kept == shown.len() && (10..CASES).contains(&shown.len()), "{kept}");
    assert_sound(&sandbox);
}

#[test]
fn a_lost_verdict_never_turns_a_failure_into_a_pass() {
    let sandbox = with_a_run();
    let garble = "UPDATE judgments SET judgment = replace(judgment, 'fail', 'f@il')";
    Connection::open(sandbox.path(DATABASE)).unwrap().execute(garble, []).unwrap();
    assert_refused(&sandbox, &["show", "latest", "--json"], "rehearsal recover");
    recover(&sandbox, &["--salvage"]);
    let shown = sandbox.rehearsal(&["show", "latest", "--json"]);
    assert_eq!(shown.counts(), [59, 0, 0]);
    let kept = &shown.conversations()[7];
    assert_eq!((&kept["case"], &kept["outcome"]), (&json!("c7"), &Value::Null));
    assert!(shown.json()["warnings"].to_string().contains("may lack some verdicts"));
    assert_eq!(sandbox.rehearsal(&["judge", "latest", "--json"]).counts(), [59, 1, 0]);
}

#[test]
fn a_run_outlives_its_plan_and_a_garbled_column_name() {
    let sandbox = with_a_run();
    let garble = "UPDATE plans SET plan = 'x'; DELETE FROM transcripts WHERE conversation = 2";
    Connection::open(sandbox.path(DATABASE)).unwrap().execute_batch(garble).unwrap();
    let mut bytes = read(&sandbox, DATABASE);
    let column = bytes.windows(14).position(|it| it == b"case_name   TE").unwrap();
    bytes[column] = 0xff;
    sandbox.write(DATABASE, bytes);
    recover(&sandbox, &["--salvage"]);
    let judged = sandbox.rehearsal(&["judge", "latest", "--judge", "openai:judge", "--json"]);
    assert_eq!(judged.counts(), [58, 1, 0]);
    assert!(judged.json()["warnings"].to_string().contains("not played on"));
    assert_sound(&sandbox);
}

/// A table that a migration adds must be salvaged or rebuilt too.
#[test]
fn a_salvage_keeps_every_table_if_only_an_index_is_damaged() {
    let sandbox = with_a_run();
    sandbox.rehearsal(&["export", "latest", "--format", "jsonl", "--output", "log.jsonl"]);
    for command in [&["baseline", "pin", "latest"][..], &["import", "log.jsonl"]] {
        assert_eq!(sandbox.rehearsal(command).code, 0);
    }
    let sizes = || {
        let own = "SELECT name FROM pragma_table_list \
                   WHERE type = 'table' AND name NOT GLOB 'sqlite*' AND name <> 'figures' \
                   ORDER BY name";
        let size =
            |name: String| (ask::<i64>(&sandbox, &format!("SELECT count(*) FROM {name}")), name);
        ask(&sandbox, own).into_iter().map(size).collect::<Vec<_>>()
    };
    let before = (sizes(), sandbox.rehearsal(&["runs", "--json"]).json());
    spoil_page(&sandbox, "SELECT rootpage FROM sqlite_schema WHERE name = 'conversations_by_run'");
    assert_eq!(recover(&sandbox, &["--salvage"])["salvage"]["has_losses"], false);
    assert_eq!((sizes(), sandbox.rehearsal(&["runs", "--json"]).json()), before);
}

#[test]
fn a_garbled_log_is_kept_too() {
    let sandbox = with_a_run();
    sandbox.write("home/rehearsal.db-wal", [9; 5000]);
    assert_refused(&sandbox, &["runs"], "rehearsal recover");
    assert_eq!(recover(&sandbox, &["--salvage"])["salvage"]["conversations"], CASES);
    assert_eq!(read(&sandbox, "home/rehearsal.damaged-1.db-wal"), [9; 5000]);
    assert_sound(&sandbox);
}

#[test]
fn a_backup_replaces_only_what_is_damaged() {
    let sandbox = with_a_run();
    sandbox.write(SETTINGS, r#"{"reviewer": "Kim", "consents": ["abc"]}"#);
    sandbox.rehearsal(&["backup", "good.zip"]);
    fs::copy(sandbox.path(DATABASE), sandbox.path("home/rehearsal.v9.backup")).unwrap();
    sandbox.write(SETTINGS, r#"{"reviewer": "Lee"}"#);
    sandbox.write(DATABASE, [7; 9000]);
    assert_refused(&sandbox, &["recover", "--salvage"], "no run can be read");
    assert_refused(&sandbox, &["recover", "--restore", "suite.yaml"], "not a backup");
    let listed = sandbox.rehearsal(&["recover", "--json"]).json()["backups"][0]["path"].take();
    recover(&sandbox, &["--restore", text(&listed)]);
    assert_eq!(read(&sandbox, "home/rehearsal.damaged-1.db"), [7; 9000]);
    assert_eq!(read(&sandbox, SETTINGS), br#"{"reviewer": "Lee"}"#);

    sandbox.run("cases: [{ name: later, input: hello }]");
    sandbox.write(SETTINGS, "{");
    assert_refused(&sandbox, &["recover", "--restore", text(&listed)], "no usable settings");
    recover(&sandbox, &["--restore", "good.zip"]);
    let settings: Value = serde_json::from_slice(&read(&sandbox, SETTINGS)).unwrap();
    assert_eq!((&settings["reviewer"], &settings["consents"]), (&json!("Kim"), &json!([])));
    assert_eq!(found(&sandbox, &["hello"]), "later");
}

#[test]
fn offline_mode_is_on_after_any_recovery_of_the_settings() {
    let sandbox = Sandbox::new(obliging);
    sandbox.rehearsal(&["offline", "off"]);
    sandbox.rehearsal(&["backup", "online.zip"]);
    let cures: [&[&str]; 4] = [
        &["recover", "--salvage"],
        &["recover", "--afresh"],
        &["recover", "--restore", "online.zip"],
        &["restore", "online.zip"],
    ];
    let damages: [&[u8]; 4] = [b"{\"offline\": tr", b"", &[0xff; 50], b"[1]"];
    for ((cure, damaged), number) in cures.into_iter().zip(damages).zip(1..) {
        sandbox.write(SETTINGS, damaged);
        assert_refused(&sandbox, &["offline", "off"], "rehearsal recover");
        let ran = sandbox.rehearsal(cure);
        assert!(ran.code == 0 && (ran.stdout + &ran.stderr).contains("Offline mode is on"));
        assert_eq!(sandbox.rehearsal(&["offline", "--json"]).json()["offline"], true);
        assert_eq!(read(&sandbox, &format!("home/settings.damaged-{number}.json")), damaged);
    }
}

#[test]
fn settings_on_both_sides_of_the_damage_are_salvaged() {
    let sandbox = Sandbox::new(obliging);
    fs::create_dir(sandbox.path("home")).unwrap();
    let damaged = b"\xef\xbb\xbf{\r\n\"reviewer\" : \"Zo\xc3\xab\", \"judge\": 5, \0\0\xff \
        \"prices\": {\"openai:bot\": {\"input\": 1, \"output\": 2}}, \"recent_suites\": [\"/a";
    sandbox.write(SETTINGS, damaged);
    sandbox.write(DATABASE, [7; 9000]);
    let recovered = recover(&sandbox, &["--salvage", "--only", "settings"]);
    assert!(text(&recovered["summary"]).starts_with("Salvaged these settings"));
    let settings: Value = serde_json::from_slice(&read(&sandbox, SETTINGS)).unwrap();
    assert_eq!((&settings["reviewer"], &settings["judge"]), (&json!("Zoë"), &Value::Null));
    assert_eq!(settings["prices"]["openai:bot"]["output"], 2.0);
    assert_eq!(read(&sandbox, DATABASE), [7; 9000]);
}

#[test]
fn what_is_sound_newer_or_out_of_reach_is_never_set_aside() {
    let sandbox = Sandbox::new(obliging);
    sandbox.run("cases: [{ name: a, input: hello }]");
    assert_refused(&sandbox, &["recover", "--afresh"], "nothing is damaged");
    let kind = || sandbox.rehearsal(&["recover", "--json"]).json()["faults"][0]["kind"].take();

    let mut newer = read(&sandbox, DATABASE);
    // SQLite keeps the schema version in bytes 60 to 63 of the header.
    newer[63] = 99;
    sandbox.write(DATABASE, &newer);
    assert_eq!(kind(), "newer");
    assert_refused(&sandbox, &["recover", "--afresh"], "upgrade");
    assert!(read(&sandbox, DATABASE) == newer);

    fs::remove_file(sandbox.path(DATABASE)).unwrap();
    fs::create_dir(sandbox.path(SETTINGS)).unwrap();
    assert_eq!(kind(), "unreadable");
    assert_refused(&sandbox, &["recover", "--afresh"], "cannot read");
}

#[test]
fn a_database_is_not_taken_from_under_an_open_app() {
    let sandbox = with_a_run();
    let index = "SELECT rootpage FROM sqlite_schema WHERE name = 'cache_by_run'";
    let damaged = spoil_page(&sandbox, index);
    let config = rehearsal_app::Config {
        home: sandbox.path("home"),
        models: sandbox.path("models"),
        worker_program: env!("CARGO_BIN_EXE_rehearsal").into(),
        offline: true,
    };
    let app = rehearsal_app::App::open(config).unwrap();
    assert_refused(&sandbox, &["recover", "--salvage"], "another program");
    assert_eq!(app.storage().unwrap().runs, 1);

    let recovered = app.recover(None, &rehearsal_app::Remedy::Salvage).unwrap();
    assert!(fs::read(&recovered[0].set_aside).unwrap() == damaged);
    assert_eq!(app.delete_everything().unwrap(), 1);
    assert_eq!(app.storage().unwrap().runs, 0);
    assert_eq!(found(&sandbox, &[]), "");
}
