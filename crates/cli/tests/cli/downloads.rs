//! Downloads from a loopback hub that serves the tiny model. As on Hugging Face, a small file
//! redirects to its commit, and the first shard to a store that knows nothing of commits or hashes.
//! The second shard is served at once, as by a plain mirror.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::sandbox::Ran;
use crate::shelf::{Shelf, sha256, tiny_files};

const MODEL: &str = "someone/tiny";
const SHARD: &str = "model-00001-of-00002.safetensors";
const TOKEN: &str = "hf_made_up_for_this_test";
const PIECE: usize = 100_000;

#[derive(Clone, Copy, Default, PartialEq)]
enum Fault {
    #[default]
    None,
    /// Each connection ends after a piece of the shard.
    Breaks,
    /// It goes silent after the first piece.
    Stalls,
    IgnoresRanges,
    Corrupts,
    ClaimsAPetabyte,
    Gated,
}

#[derive(Default)]
struct State {
    fault: Fault,
    commit: u8,
    /// Where each request for the shard began.
    starts: Vec<usize>,
    stalled: Vec<TcpStream>,
}

struct Hub(Arc<Mutex<State>>);

impl Hub {
    fn start(fault: Fault) -> (Self, Shelf) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shelf = Shelf::with_hub(&format!("http://{}", listener.local_addr().unwrap()));
        let state = Arc::new(Mutex::new(State { fault, ..State::default() }));
        let (shared, files) = (state.clone(), tiny_files().collect());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                answer(stream, &files, &mut shared.lock().unwrap());
            }
        });
        (Self(state), shelf)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }
}

/// Leaves the first piece of the shard on the shelf, if the hub stalls.
fn kill_a_download(shelf: &Shelf) {
    let mut pull = shelf.command(&["models", "pull", MODEL]).spawn().unwrap();
    while shard_bytes(shelf) < PIECE as u64 {
        assert!(pull.try_wait().unwrap().is_none(), "the download ended by itself");
        thread::sleep(Duration::from_millis(20));
    }
    pull.kill().unwrap();
    pull.wait().unwrap();
}

fn shard_bytes(shelf: &Shelf) -> u64 {
    let inside = |folder| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let revisions =
        inside(shelf.sandbox.path("models/.preparing")).flat_map(|it| inside(it.path()));
    revisions.filter_map(|it| it.path().join(SHARD).metadata().ok()).map(|it| it.len()).sum()
}

fn answer(mut stream: TcpStream, files: &HashMap<String, Vec<u8>>, state: &mut State) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let lines = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let header = |name: &str| lines.iter().find_map(|line| line.strip_prefix(name));
    let mut words = lines.first().map_or("", String::as_str).split(' ');
    let (method, path) = (words.next().unwrap(), words.next().unwrap_or_default());
    let (name, token) = (path.rsplit('/').next().unwrap(), header("authorization: Bearer "));

    let (mut status, mut body) = match files.get(name) {
        _ if state.fault == Fault::Gated && token.is_none() => (401, Vec::new()),
        _ if state.fault == Fault::Gated && token != Some(TOKEN) => (403, lines.concat().into()),
        Some(file) => (200, file.clone()),
        None => (404, Vec::new()),
    };
    let fault = if name == SHARD { state.fault } else { Fault::None };
    let mut headers = format!("X-Repo-Commit: {:040}\r\n", state.commit);
    if path.starts_with("/store/") {
        headers.clear();
    } else if status == 200 && (name == SHARD || name.ends_with(".json")) {
        headers += &format!("Location: /store/{name}\r\n");
        if name == SHARD {
            let size = if fault == Fault::ClaimsAPetabyte { 1 << 50 } else { body.len() as u64 };
            headers +=
                &format!("X-Linked-Size: {size}\r\nX-Linked-ETag: \"{}\"\r\n", sha256(&body));
        }
        (status, body) = (302, b"Found".to_vec());
    }
    if name == SHARD && method == "GET" && status == 200 {
        let range = header("range: bytes=").filter(|_| fault != Fault::IgnoresRanges);
        let start = range.map_or(0, |range| range.split('-').next().unwrap().parse().unwrap());
        state.starts.push(start);
        body[PIECE] ^= u8::from(fault == Fault::Corrupts);
        (status, body) = (if start > 0 { 206 } else { 200 }, body.split_off(start));
    }
    let length = body.len();
    match fault {
        _ if method == "HEAD" => body.clear(),
        Fault::Breaks | Fault::Stalls => body.truncate(PIECE),
        _ => {}
    }
    let head = format!(
        "HTTP/1.1 {status} Status\r\nContent-Length: {length}\r\nETag: \"a\"\r\n\
         {headers}Connection: close\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), &body].concat()).ok();
    if fault == Fault::Stalls {
        state.stalled.push(stream);
    }
}

#[track_caller]
fn assert_pulled_whole(shelf: &Shelf) {
    let model = shelf.models(&["pull", MODEL]);
    assert!(shelf.bytes() < model["disk_bytes"].as_u64().unwrap() + 1000);
    shelf.write_tiny("original");
    assert_eq!(model["fingerprint"], shelf.models(&["add", "original"])["fingerprint"]);
}

#[test]
fn a_broken_connection_is_resumed_at_once() {
    let (hub, shelf) = Hub::start(Fault::Breaks);
    assert_pulled_whole(&shelf);
    let starts = &hub.state().starts;
    assert!(starts.len() >= 3 && starts.is_sorted_by(|a, b| a < b), "{starts:?}");
}

#[test]
fn a_killed_download_resumes_unless_the_server_or_the_revision_forbids_it() {
    for (fault, commit, start) in
        [(Fault::None, 0, PIECE), (Fault::IgnoresRanges, 0, 0), (Fault::None, 1, 0)]
    {
        let (hub, shelf) = Hub::start(Fault::Stalls);
        kill_a_download(&shelf);
        hub.state().fault = fault;
        hub.state().commit = commit;
        assert_pulled_whole(&shelf);
        assert_eq!(hub.state().starts.last(), Some(&start));
    }
}

#[test]
fn an_unfinished_download_is_listed_and_can_be_removed() {
    let (_hub, shelf) = Hub::start(Fault::Stalls);
    kill_a_download(&shelf);
    let listed = shelf.listed(MODEL).unwrap();
    assert!(listed["ready"] == false && listed["partial_bytes"].as_u64() >= Some(PIECE as u64));
    shelf.models(&["remove", MODEL]);
    assert_eq!((shelf.bytes(), shelf.listed(MODEL)), (0, None));
}

#[test]
fn a_file_with_the_wrong_hash_is_deleted_and_fetched_again() {
    let (hub, shelf) = Hub::start(Fault::Corrupts);
    shelf.refuses(&["pull", MODEL], &format!("{SHARD} arrived damaged"));
    assert_eq!((shard_bytes(&shelf), &shelf.listed(MODEL).unwrap()["ready"]), (0, &json!(false)));
    hub.state().fault = Fault::None;
    assert_pulled_whole(&shelf);
}

#[test]
fn too_little_disk_or_memory_is_refused_before_the_download() {
    let (hub, shelf) = Hub::start(Fault::ClaimsAPetabyte);
    shelf.refuses(&["pull", MODEL], "of disk space and only");
    let ran = shelf.models_with(&[("REHEARSAL_MEMORY_GB", "0.01")], &["pull", MODEL]);
    assert!(ran.stderr.contains("of memory and there is only 0.01 GB"), "{}", ran.stderr);
    assert_eq!((shelf.bytes(), shelf.listed(MODEL), hub.state().starts.len()), (0, None, 0));
}

#[test]
fn a_gated_model_needs_a_token_which_is_never_shown_or_stored() {
    let (_hub, shelf) = Hub::start(Fault::Gated);
    shelf.refuses(&["pull", MODEL], "set HF_TOKEN");
    let ran = shelf.models_with(&[("HF_TOKEN", "hf_of_someone_else")], &["pull", MODEL, "--json"]);
    assert!(ran.stderr.contains("accept the model's terms"), "{}", ran.stderr);
    assert!(!(ran.stdout + &ran.stderr).contains("hf_of_someone_else"));

    assert_eq!(shelf.models_with(&[("HF_TOKEN", TOKEN)], &["pull", MODEL]).code, 0);
    for (file, text) in [(".env", format!("HF_TOKEN={TOKEN}")), ("hf/token", format!("{TOKEN}\n"))]
    {
        shelf.models(&["remove", MODEL]);
        shelf.write(file, text);
        shelf.models(&["pull", MODEL]);
        std::fs::remove_file(shelf.sandbox.path(file)).unwrap();
    }
    assert!(!shelf.sandbox.stores(TOKEN));
}

#[test]
fn processes_that_pull_one_model_together_download_it_once() {
    let (hub, shelf) = Hub::start(Fault::None);
    let pulls = [(); 2].map(|()| shelf.command(&["models", "pull", MODEL, "--json"]).spawn());
    let [first, second] = pulls.map(|it| Ran::from(it.unwrap().wait_with_output().unwrap()).json());
    assert!(first["ready"] == true && first["fingerprint"] == second["fingerprint"], "{first}");
    assert_eq!(hub.state().starts, [0]);
    assert_pulled_whole(&shelf);
}

#[test]
fn hugging_faces_own_offline_switch_holds() {
    let (hub, shelf) = Hub::start(Fault::None);
    let ran = shelf.models_with(&[("HF_HUB_OFFLINE", "1")], &["pull", MODEL]);
    assert!(ran.stderr.contains("HF_HUB_OFFLINE forbids"), "{}", ran.stderr);
    assert_eq!((shelf.bytes(), hub.state().starts.len()), (0, 0));
}

#[test]
fn removing_one_quantisation_spares_the_download_of_another() {
    let (hub, shelf) = Hub::start(Fault::None);
    let small = format!("{MODEL}@q4_0");
    shelf.models(&["pull", &small]);
    hub.state().fault = Fault::Stalls;
    kill_a_download(&shelf);
    shelf.models(&["remove", &small]);
    assert_eq!(shard_bytes(&shelf), PIECE as u64);
}
