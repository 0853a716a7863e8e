use std::fs;
use std::path::Path;
use std::process::Command;

use rehearsal_connect::Worker;
use rehearsal_core::ModelErrorKind;
use tempfile::TempDir;

use crate::*;

fn start() -> (Worker, TempDir) {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/connect/worker.sh");
    let folder = TempDir::new().unwrap();
    (Worker::start(&script, folder.path()).unwrap(), folder)
}

#[tokio::test]
async fn events_reach_the_call_that_they_belong_to() {
    let (worker, _folder) = start();
    let seen = Mutex::new(Vec::new());
    let on_text = |piece: &str| seen.lock().unwrap().push(piece.to_owned());
    let on_progress = |step: rehearsal_core::worker::Preparation| on_text(&step.model);
    let model = worker.model("tiny", "weights".to_owned());
    let (models, pulled, reply, missing, garbled) = tokio::join!(
        worker.list(),
        worker.pull("tiny", &on_progress),
        model.generate(hello(), &on_text),
        worker.describe("missing"),
        worker.remove("garbles"),
    );
    assert_eq!(models.unwrap(), [pulled.unwrap()]);
    assert_eq!(reply.unwrap().content, "Hello");
    assert_eq!(missing.unwrap_err().message, "no such model");
    assert_eq!(garbled.unwrap_err().kind, ModelErrorKind::Malformed);
    let mut seen = seen.lock().unwrap();
    seen.sort();
    assert_eq!(*seen, ["Hel", "lo", "tiny"]);
    assert!(worker.is_alive());
}

#[tokio::test]
async fn the_download_library_is_told_to_send_no_telemetry() {
    let (worker, folder) = start();
    worker.list().await.unwrap();
    assert_eq!(fs::read_to_string(folder.path().join("no-telemetry")).unwrap(), "1");
}

#[tokio::test]
async fn dropping_a_call_cancels_it_and_no_other() {
    let (worker, folder) = start();
    tokio::select! {
        biased;
        _ = worker.describe("stalls") => panic!("this call is never answered"),
        _ = worker.list() => {}
    }
    worker.list().await.unwrap();
    let commands = fs::read_to_string(folder.path().join("commands")).unwrap();
    let cancels: Vec<_> = commands.lines().filter(|line| line.contains("cancel")).collect();
    assert_eq!(cancels, [r#"{"id":1,"body":"cancel"}"#]);
}

#[tokio::test]
async fn a_death_fails_pending_and_later_calls_and_says_what_happened() {
    let deaths =
        [("killed", ["SIGKILL", "smaller model"]), ("crashes", ["101", "bad tensor shape"])];
    for (model, phrases) in deaths {
        let (worker, _folder) = start();
        let (pending, fatal) = tokio::join!(worker.describe("stalls"), worker.describe(model));
        for error in [pending.unwrap_err(), fatal.unwrap_err(), worker.list().await.unwrap_err()] {
            assert!(error.halts_run());
            phrases.iter().for_each(|words| assert_says(&error, words));
        }
        assert!(!worker.is_alive());
    }
}

#[tokio::test]
async fn the_child_leads_its_own_group_and_ends_with_its_last_user() {
    let (worker, folder) = start();
    worker.list().await.unwrap();
    let pid = fs::read_to_string(folder.path().join("pid")).unwrap();
    // Signal 0 only asks whether the group exists.
    let group_exists = || {
        let ask = format!("kill -s 0 -- -{}", pid.trim());
        Command::new("sh").args(["-c", &ask]).output().unwrap().status.success()
    };
    let model = worker.model("tiny", String::new());
    drop(worker);
    assert!(group_exists());
    drop(model);
    assert!(!group_exists());
}

#[test]
fn a_missing_program_is_named() {
    let folder = TempDir::new().unwrap();
    assert_says(&Worker::start(&folder.path().join("gone"), folder.path()).unwrap_err(), "gone");
}
