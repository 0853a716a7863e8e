use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{env, process, thread};

use rehearsal_core::ModelErrorKind;
use rehearsal_core::worker::Command;
use tempfile::TempDir;

use crate::fixtures::{SMALL, catalog};
use crate::library::bytes_in;
use crate::worker::Worker;

/// Marks the second process, which the test needs because the hub's address is in the environment.
const CLIENT: &str = "REHEARSAL_TEST_HUB_CLIENT";

#[test]
fn a_download_of_the_right_size_and_the_wrong_hash_is_refused_and_deleted() {
    let listing = catalog().into_iter().find(|listing| listing["name"] == SMALL).unwrap();
    let first = &listing["files"][0];
    if env::var_os(CLIENT).is_some() {
        let models = TempDir::new().unwrap();
        let mut worker = Worker::start(models.path());
        let error = worker.failure(Command::Pull { model: SMALL.into() });
        let damaged = format!(": {}, ", first["name"].as_str().unwrap());
        assert!(
            error.kind == ModelErrorKind::Transport && error.message.contains(&damaged),
            "{error}"
        );
        assert!(error.message.contains("arrived damaged"), "{error}");
        assert!(!worker.model(Command::Describe { model: SMALL.into() }).ready);
        assert_eq!(bytes_in(models.path()), 0);
        return;
    }

    let cache = TempDir::new().unwrap();
    let client = process::Command::new(env::current_exe().unwrap())
        .arg("the_wrong_hash")
        .env(CLIENT, "1")
        .env("HF_ENDPOINT", hub_of_spaces(first["bytes"].as_u64().unwrap() as usize))
        .env("NO_PROXY", "127.0.0.1")
        .envs(["HF_HOME", "HF_HUB_CACHE"].map(|name| (name, cache.path())))
        .env_remove("HF_TOKEN")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&client.stdout);
    assert!(client.status.success() && report.contains("1 passed"), "{report}");
}

/// The address of a hub whose every file is this many spaces.
fn hub_of_spaces(bytes: usize) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request = Vec::from_iter(lines.take_while(|line| !line.is_empty())).concat();
            let body = " ".repeat(if request.starts_with("HEAD") { 0 } else { bytes });
            let head = format!("Content-Length: {bytes}\r\nETag: \"a\"\r\nConnection: close");
            // The client hangs up on a file that is longer than it should be.
            write!(stream, "HTTP/1.1 200 OK\r\n{head}\r\n\r\n{body}").ok();
        }
    });
    address
}
