//! `doctor` and `completions`, which work whatever state the data folder is in.

use std::fs;
use std::net::TcpListener;

use rehearsal_testkit::Answer;
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, obliging, text};

const SECRET: &str = "sk-never-to-be-shown-0123456789";

fn with_a_run() -> Sandbox {
    let sandbox = Sandbox::new(obliging);
    assert_eq!(sandbox.run("cases:\n  - name: greeting\n    input: Hello\n").code, 0);
    sandbox
}

fn doctor(sandbox: &Sandbox, flags: &[&str]) -> Ran {
    sandbox.rehearsal(&[&["doctor"], flags].concat())
}

#[track_caller]
fn only_problem(ran: &Ran) -> String {
    let problems = ran.json()["problems"].as_array().unwrap().clone();
    assert_eq!((ran.code, problems.len()), (1, 1), "{problems:?}");
    text(&problems[0]).to_owned()
}

/// A connection for each variable that is to hold a key.
fn set_up(sandbox: &Sandbox, base_url: &str, variables: &[&str]) {
    let connection = |(number, variable): (usize, &&str)| {
        json!({
            "name": format!("server {number}"), "model": "openai:bot", "base_url": base_url,
            "api_key_env": variable, "key_in_keychain": false, "host": "127.0.0.1", "loopback": true,
        })
    };
    let connections: Vec<Value> = variables.iter().enumerate().map(connection).collect();
    fs::create_dir_all(sandbox.path("home")).unwrap();
    sandbox.write("home/settings.json", json!({ "connections": connections }).to_string());
    sandbox.write(".env", format!("SHOP_KEY={SECRET}\n"));
}

#[test]
fn a_new_installation_is_sound_and_is_left_empty() {
    let sandbox = Sandbox::new(obliging);
    let ran = doctor(&sandbox, &["--json"]);
    let checkup = ran.json();
    assert_eq!((ran.code, &checkup["problems"]), (0, &json!([])));
    assert_eq!(checkup["version"], env!("CARGO_PKG_VERSION"));
    assert!(checkup["machine"]["memory_bytes"].as_u64().unwrap() > 0);
    assert_eq!(checkup["database"]["state"], "absent");
    assert_eq!(checkup["settings"]["state"], "absent");
    assert!(!sandbox.path("home").exists());
}

#[test]
fn it_counts_the_runs_and_the_bytes() {
    let sandbox = with_a_run();
    let database = fs::metadata(sandbox.path("home/rehearsal.db")).unwrap().len();
    sandbox.write("home/locks/ballast", vec![0; 5_000_000]);
    let bytes = doctor(&sandbox, &["--json"]).json()["data_folder"]["bytes"].as_u64().unwrap();
    assert!(bytes >= database + 5_000_000);
    let shown = doctor(&sandbox, &[]).stdout;
    assert!(shown.contains("sound, with 1 run\n") && shown.contains("No problems"), "{shown}");
}

#[test]
fn a_damaged_database_is_named_with_its_cure_and_left_as_it_is() {
    let sandbox = with_a_run();
    let whole = fs::read(sandbox.path("home/rehearsal.db")).unwrap();
    let mut spoiled_within = whole.clone();
    spoiled_within[4096..8192].fill(0xff);
    let cut_short = whole[..whole.len() / 2].to_vec();
    for damaged in [b"not a database at all".repeat(50), cut_short, spoiled_within] {
        sandbox.write("home/rehearsal.db", &damaged);
        let ran = doctor(&sandbox, &["--json"]);
        let problem = only_problem(&ran);
        assert!(problem.contains("is damaged") && problem.contains("recover"), "{problem}");
        assert_eq!(ran.json()["database"]["state"], "unusable");
        assert!(fs::read(sandbox.path("home/rehearsal.db")).unwrap() == damaged);
    }
}

#[test]
fn a_database_of_another_release_is_neither_migrated_nor_called_damaged() {
    let sandbox = with_a_run();
    let path = sandbox.path("home/rehearsal.db");
    let mark = |version: u32| {
        let db = rusqlite::Connection::open(&path).unwrap();
        db.pragma_update(None, "user_version", version).unwrap();
    };
    mark(5);
    let before = fs::read(&path).unwrap();
    assert_eq!(doctor(&sandbox, &["--json"]).json()["database"]["state"], "sound");
    assert!(fs::read(&path).unwrap() == before);
    mark(999);
    assert!(only_problem(&doctor(&sandbox, &["--json"])).contains("upgrade"));
}

#[test]
fn damaged_settings_are_named_with_their_cure_and_left_as_they_are() {
    let sandbox = with_a_run();
    for (damaged, cure) in [("{\"offline\": tru", "recover it"), ("{\"judge\": \"x\"}", "judge")] {
        sandbox.write("home/settings.json", damaged);
        let ran = doctor(&sandbox, &["--json"]);
        let problem = only_problem(&ran);
        assert!(problem.contains("settings.json") && problem.contains(cure), "{problem}");
        assert_eq!(ran.json()["runs"], 1);
        assert_eq!(fs::read_to_string(sandbox.path("home/settings.json")).unwrap(), damaged);
    }
}

#[test]
fn a_file_in_the_data_folders_place_is_a_problem() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write("home", "notes");
    let ran = doctor(&sandbox, &[]);
    assert!(ran.code == 1 && ran.stdout.contains("set REHEARSAL_HOME"), "{}", ran.stdout);
}

#[test]
fn a_file_in_the_models_folders_place_is_a_problem() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write("model.gguf", "weights");
    let mut command = sandbox.command(&["doctor", "--json"]);
    let ran = command.env("REHEARSAL_MODELS", sandbox.path("model.gguf")).output().unwrap();
    assert!(only_problem(&ran.into()).contains("set REHEARSAL_MODELS"));
}

#[test]
fn keys_are_found_but_never_shown_and_no_server_is_called() {
    let (sandbox, server) = (Sandbox::new(obliging), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = format!("http://{}/v1", server.local_addr().unwrap());
    // The last is a key that was pasted where a variable's name belongs.
    set_up(&sandbox, &address, &["SHOP_KEY", "UNSET_SHOP_KEY", SECRET]);
    let (json, plain) = (doctor(&sandbox, &["--json"]), doctor(&sandbox, &[]));
    let keys = [0, 1, 2].map(|index| json.json()["connections"][index]["key"].clone());
    assert_eq!(keys, ["present", "missing", "missing"]);
    assert!(plain.stdout.contains("key in SHOP_KEY, not tried"), "{}", plain.stdout);
    assert!(plain.stdout.contains("UNSET_SHOP_KEY, which is not set"), "{}", plain.stdout);
    for ran in [json, plain] {
        assert!(ran.code == 1 && !(ran.stdout + &ran.stderr).contains(SECRET));
    }
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err(), "the server was called");
}

#[test]
fn servers_are_asked_on_request() {
    let refusal = json!({ "error": { "message": format!("Incorrect API key: {SECRET}") } });
    for (answer, works) in [(Answer::models(&["bot"]), true), (Answer::status(401, refusal), false)]
    {
        let sandbox = Sandbox::new(move |_| answer.clone());
        set_up(&sandbox, &sandbox.server.base_url(), &["SHOP_KEY"]);
        let ran = doctor(&sandbox, &["--connect", "--json"]);
        assert_eq!(ran.json()["connections"][0]["answered"], works);
        assert_eq!(ran.code, if works { 0 } else { 1 });
        assert!(!ran.stdout.contains(SECRET));
    }
}

#[test]
fn completions_offer_the_commands_but_not_the_worker() {
    let sandbox = Sandbox::new(obliging);
    for shell in ["bash", "zsh", "fish", "elvish", "PowerShell"] {
        let ran = sandbox.rehearsal(&["completions", shell]);
        assert!(ran.code == 0 && ran.stdout.contains("doctor"), "{shell}: {}", ran.stderr);
        assert!(ran.stdout.contains("retry-errors") && !ran.stdout.contains("worker"), "{shell}");
    }
    assert_eq!(sandbox.rehearsal(&["completions", "bash", "--json"]).json()["shell"], "bash");
    assert_eq!(sandbox.rehearsal(&["completions", "csh"]).code, 2);
    assert!(!sandbox.path("home").exists());
}
