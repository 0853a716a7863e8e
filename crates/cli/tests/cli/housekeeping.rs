//! Backups, restores, deletions, and the database of an earlier release.

use std::fs;
use std::time::Duration;

use rehearsal_testkit::Answer;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::sandbox::{ROLES, Ran, Sandbox, obliging, said, text};
use crate::search::found;

/// The index shares the beginnings of neighbouring words, so tests look for these ends.
const SECRETS: [&str; 4] = ["ocelotmark", "pangolinmark", "narwhalmark", "gibbonmark"];

/// The case `drop` has a secret in its input, the simulated user's words, a reply and a reason.
fn with_secrets() -> (Sandbox, Value) {
    let sandbox = Sandbox::new(|call| match call.model() {
        _ if !call.text().contains("ocelot") => obliging(call),
        "user" => Answer::text("zqpangolinmark [END]"),
        "bot" => Answer::text(format!("zqnarwhalmark {}", "and so on ".repeat(2000))),
        _ => Answer::text(r#"{"reason": "zqgibbonmark", "pass": true}"#),
    });
    // Many others make the tables and the index split and merge their pages.
    let others = (0..40).map(|n| format!("\n  - {{ name: keep {n}, input: kept words {n} }}"));
    let dropped = "\n  - { name: drop, input: zqocelotmark, user: A shopper }";
    let suite = format!("criteria: [Good.]\ncases:{dropped}{}", others.collect::<String>());
    fs::create_dir(sandbox.path("home")).unwrap();
    let report = sandbox.run(&suite).json();
    SECRETS.iter().for_each(|secret| assert!(sandbox.stores(secret), "{secret}"));
    (sandbox, report)
}

/// As an open window does, it keeps the write-ahead log from going when a command ends.
fn keep_open(sandbox: &Sandbox) -> Connection {
    let db = Connection::open(sandbox.path("home/rehearsal.db")).unwrap();
    db.query_row("SELECT count(*) FROM runs", [], |_| Ok(())).unwrap();
    db
}

#[track_caller]
fn succeed(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let ran = sandbox.rehearsal(&[arguments, &["--json"]].concat());
    assert_eq!(ran.code, 0, "{arguments:?}: {}", ran.stderr);
    ran.json()
}

#[track_caller]
fn assert_refused(ran: Ran, reason: &str) {
    assert!(ran.code == 2 && ran.stderr.contains(reason), "{}: {}", ran.code, ran.stderr);
}

#[test]
fn no_deletion_leaves_the_text_in_any_file() {
    for scope in ["conversation", "run", "everything"] {
        let (sandbox, report) = with_secrets();
        succeed(&sandbox, &["backup", "saved.zip"]);
        let window = keep_open(&sandbox);
        let replaced = succeed(&sandbox, &["restore", "saved.zip"])["replaced"].take();
        let states = "INSERT INTO states SELECT x'00', number, 'zqocelotmark' FROM runs";
        window.execute(states, []).unwrap();
        let copy = sandbox.path("home/rehearsal.v5.backup");
        window.execute("VACUUM INTO ?", [copy.to_str().unwrap()]).unwrap();

        let arguments = match scope {
            "conversation" => vec!["--conversation", text(&report["conversations"][0]["id"])],
            "run" => vec!["latest"],
            _ => vec!["--everything", "--yes"],
        };
        let deleted = succeed(&sandbox, &[&["delete"], &arguments[..]].concat());
        assert_eq!(deleted["removed_backups"].as_array().unwrap().len(), 2);
        assert!(!fs::exists(text(&replaced)).unwrap());
        assert!(sandbox.path("home/rehearsal.db-wal").exists());
        SECRETS.iter().for_each(|secret| assert!(!sandbox.stores(secret), "{scope}: {secret}"));
        let kept = if scope == "conversation" { 40 } else { 0 };
        assert_eq!(succeed(&sandbox, &["search", "kept"])["total"], kept);
        assert_eq!(found(&sandbox, &["zqocelotmark"]), "");
    }
}

#[test]
fn a_run_says_that_it_lost_a_conversation_and_does_not_play_it_again() {
    let sandbox = Sandbox::new(obliging);
    let cases = "cases: [{ name: a, input: one }, { name: b, input: two }]";
    let played = sandbox.run(&format!("criteria: [Good.]\n{cases}")).conversations();
    let delete = ["delete", "--conversation", text(&played[0]["id"])];
    succeed(&sandbox, &delete);
    assert_refused(sandbox.rehearsal(&delete), "no finished conversation");
    let resumed = sandbox.rehearsal(&["resume", "latest", "--json"]);
    assert_eq!((resumed.counts(), sandbox.calls("bot").len()), ([1, 0, 0], 2));
    assert!(resumed.json()["warnings"].to_string().contains("were deleted"));
    assert_eq!(sandbox.rehearsal(&["judge", "latest", "--json"]).counts(), [1, 0, 0]);
    assert_refused(sandbox.rehearsal(&["delete", "--everything"]), "--yes");
    assert_eq!(found(&sandbox, &[]), "b");
}

#[test]
fn a_shard_that_lost_a_conversation_still_merges() {
    let sandbox = Sandbox::new(obliging);
    let cases = "cases: [{ name: a, input: x }, { name: b, input: y }, { name: c, input: z }]";
    sandbox.write("suite.yaml", format!("{ROLES}criteria: [Good.]\n{cases}"));
    let [one, two] =
        ["1/2", "2/2"].map(|it| succeed(&sandbox, &["run", "suite.yaml", "--shard", it]));
    succeed(&sandbox, &["delete", "--conversation", text(&two["conversations"][0]["id"])]);
    let merged = succeed(&sandbox, &["merge", text(&one["run"]), text(&two["run"])]);
    assert_eq!((&merged["status"], &merged["summary"]["passed"]), (&json!("finished"), &json!(2)));
}

#[test]
fn a_restore_brings_all_back_and_can_be_undone() {
    let sandbox = Sandbox::new(obliging);
    let before = sandbox.run("cases: [{ name: old, input: hello, criteria: [Good.] }]").json();
    fs::create_dir_all(sandbox.path("home/suites")).unwrap();
    sandbox.write("home/suites/shop.yaml", "name: old");
    sandbox.write("home/suites/.env", "KEY=secret");
    sandbox.write("home/settings.json", r#"{"reviewer": "Kim", "consents": ["abc"]}"#);
    let backup = succeed(&sandbox, &["backup"]);
    assert_eq!((&backup["runs"], &backup["suite_files"]), (&json!(1), &json!(1)));

    sandbox.run("cases: [{ name: new, input: hello }]");
    sandbox.write("home/suites/shop.yaml", "name: new");
    sandbox.write("home/settings.json", r#"{"offline": true}"#);
    let read = |name: &str| fs::read_to_string(sandbox.path(name)).unwrap();
    succeed(&sandbox, &["restore", text(&backup["path"]), "--check"]);
    assert_eq!(found(&sandbox, &["hello"]), "new old");

    let restored = succeed(&sandbox, &["restore", text(&backup["path"])]);
    assert_eq!(succeed(&sandbox, &["show", "latest"]), before);
    assert_eq!(found(&sandbox, &["hello"]), "old");
    assert_eq!(read("home/suites/shop.yaml"), "name: old");
    let settings: Value = serde_json::from_str(&read("home/settings.json")).unwrap();
    let settings = ["reviewer", "offline", "consents"].map(|key| settings[key].clone());
    assert_eq!(settings, [json!("Kim"), json!(true), json!([])]);

    succeed(&sandbox, &["restore", text(&restored["replaced"])]);
    assert_eq!(found(&sandbox, &["hello"]), "new old");
    assert_eq!(read("home/suites/shop.yaml"), "name: new");
}

#[test]
fn a_bad_backup_is_refused_and_changes_nothing() {
    let sandbox = Sandbox::new(obliging);
    sandbox.run("cases: [{ name: a, input: hello }]");
    succeed(&sandbox, &["backup", "good.zip"]);
    sandbox.run("cases: [{ name: b, input: hello }]");
    let [zip, db] = ["good.zip", "home/rehearsal.db"].map(|it| fs::read(sandbox.path(it)).unwrap());
    let changed = |bytes: &[u8], at: usize| {
        let mut bytes = bytes.to_vec();
        bytes[at] ^= 0x60;
        bytes
    };
    Connection::open(sandbox.path("other.db")).unwrap().execute("CREATE TABLE a (b)", []).unwrap();
    for (bytes, reason) in [
        (Vec::new(), "not a backup"),
        (b"name: a suite".to_vec(), "not a backup"),
        (zip[..zip.len() / 2].to_vec(), "cut short"),
        (changed(&zip, zip.len() / 2), "damaged"),
        (db[..db.len() / 2].to_vec(), "damaged"),
        (changed(&db, 4096), "damaged"),
        // SQLite keeps the schema version in bytes 60 to 63 of the header.
        (changed(&db, 63), "newer release"),
        (fs::read(sandbox.path("other.db")).unwrap(), "no database of Rehearsal's"),
    ] {
        sandbox.write("bad.zip", bytes);
        assert_refused(sandbox.rehearsal(&["restore", "bad.zip"]), reason);
    }
    assert_refused(sandbox.rehearsal(&["restore", "home/rehearsal.db"]), "in use");
    assert_refused(sandbox.rehearsal(&["restore", "missing.zip"]), "no such file");
    for own in ["home/rehearsal.db", "home/settings.json", "suite.yaml"] {
        assert_refused(sandbox.rehearsal(&["backup", own]), ".zip");
    }
    assert_eq!(found(&sandbox, &["hello"]), "a b");
    assert!(!sandbox.path("home/rehearsal.scratch").exists());
}

#[test]
fn exports_never_take_the_place_of_the_database() {
    let sandbox = Sandbox::new(obliging);
    sandbox.run("cases: [{ name: a, input: hello }]");
    let export = ["export", "latest", "--format", "json", "--output", "home/rehearsal.db"];
    assert_refused(sandbox.rehearsal(&export), "holds Rehearsal's runs");
    assert_eq!(succeed(&sandbox, &["search", "hello"])["total"], 1);
}

#[test]
fn a_restore_cures_a_database_that_does_not_open() {
    let sandbox = Sandbox::new(obliging);
    sandbox.run("cases: [{ name: a, input: hello }]");
    succeed(&sandbox, &["backup", "good.zip"]);
    sandbox.write("home/rehearsal.db", [7; 4096]);
    let restored = succeed(&sandbox, &["restore", "good.zip"]);
    assert!(fs::exists(text(&restored["replaced"])).unwrap());
    assert_eq!(found(&sandbox, &["hello"]), "a");
}

#[test]
fn a_live_run_is_backed_up_but_neither_replaced_nor_deleted() {
    let sandbox = Sandbox::new(|call| match call.last().as_str() {
        "two" => Answer::text("late").after(Duration::from_secs(600)),
        _ => obliging(call),
    });
    let cases = "cases: [{ name: a, input: one }, { name: b, input: two }]";
    sandbox.write("suite.yaml", format!("{ROLES}{cases}"));
    let mut running = sandbox.command(&["run", "suite.yaml"]).spawn().unwrap();
    sandbox.await_stored(1);
    let id = succeed(&sandbox, &["search", "one"])["hits"][0]["id"].take();
    succeed(&sandbox, &["backup", "live.zip"]);
    let refusals = [
        &["restore", "live.zip"][..],
        &["delete", "--everything", "--yes"],
        &["delete", "--conversation", text(&id)],
    ]
    .map(|arguments| sandbox.rehearsal(arguments));
    running.kill().unwrap();
    running.wait().unwrap();
    refusals.into_iter().for_each(|ran| assert_refused(ran, "in progress"));
    succeed(&sandbox, &["restore", "live.zip"]);
    assert_eq!(succeed(&sandbox, &["show", "latest"])["status"], "interrupted");
}

#[test]
fn a_deletion_that_was_cut_short_is_finished_at_the_next_start() {
    let (sandbox, _) = with_secrets();
    let db = keep_open(&sandbox);
    db.execute_batch("PRAGMA secure_delete = OFF; DELETE FROM runs").unwrap();
    db.execute_batch("INSERT INTO search (search) VALUES ('delete-all')").unwrap();
    drop(db);
    sandbox.write("home/locks/housekeeping.lock", "\0");
    assert!(sandbox.stores("narwhalmark"));
    succeed(&sandbox, &["runs"]);
    assert!(!sandbox.stores("narwhalmark"));
}

#[test]
fn a_database_of_schema_5_opens_whole_and_is_searchable() {
    let sandbox = Sandbox::new(obliging);
    fs::create_dir(sandbox.path("home")).unwrap();
    let db = Connection::open(sandbox.path("home/rehearsal.db")).unwrap();
    db.execute_batch(include_str!("../fixtures/schema-5.sql")).unwrap();
    drop(db);

    let shown = sandbox.rehearsal(&["show", "latest", "--json"]);
    let [order, refund] = &shown.conversations()[..] else { panic!("{}", shown.stdout) };
    assert_eq!(shown.counts(), [1, 1, 0]);
    assert_eq!(order["messages"][1]["tool_calls"][0]["name"], "cancel_order");
    assert_eq!(said(refund, "user"), ["我想退款", "that is all"]);
    assert_eq!(
        (&refund["overruled"], refund["labels"][0]["reason"].as_str()),
        (&json!(true), Some("Far too curt"))
    );
    assert_eq!(succeed(&sandbox, &["cache"])["entries"], 3);
    for (arguments, cases) in [
        (&["退款"][..], "refund"),
        (&["courteous"], "order refund"),
        (&["curt", "--label", "fail"], "refund"),
        (&["--tool", "cancel_order"], "order"),
    ] {
        assert_eq!(found(&sandbox, arguments), cases, "{arguments:?}");
    }

    fs::copy(sandbox.path("home/rehearsal.v5.backup"), sandbox.path("kept.backup")).unwrap();
    succeed(&sandbox, &["delete", "--conversation", text(&refund["id"])]);
    assert!(!sandbox.stores("退款") && !sandbox.stores("too curt"));
    succeed(&sandbox, &["restore", "kept.backup"]);
    assert_eq!(succeed(&sandbox, &["show", "latest"]), shown.json());
}
