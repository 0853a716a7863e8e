//! One window per data folder.
//!
//! The first launch holds a file lock. A later one leaves a request beside it and ends once that is
//! taken. Tauri's plugin for this needs a session bus on Linux, and elsewhere allows one window per
//! user whatever the folder.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use tauri::{AppHandle, Manager};

use super::{closing, lock, tell_page, window, write_whole};
use crate::wire::ShellEvent;

const REQUEST: &str = "request";
const LOOK_EVERY: Duration = Duration::from_millis(200);
const TIME_TO_ANSWER: Duration = Duration::from_secs(30);

pub enum Launch {
    First(Instance),
    /// The first launch has come to the front.
    HandedOver,
    Unanswered,
}

pub struct Instance {
    /// The folder and its lock. One that cannot be locked does not keep the window from opening.
    held: Option<(PathBuf, File)>,
    suite: Option<PathBuf>,
}

/// The suite that a launch named, until the page takes it.
struct NamedSuite(Mutex<Option<PathBuf>>);

/// `suite` is absolute, since the first launch may have another working folder.
pub fn launch(folder: Option<&Path>, suite: Option<PathBuf>) -> Launch {
    let contest = folder.and_then(|folder| contend(folder, &suite).ok());
    contest.unwrap_or(Launch::First(Instance { held: None, suite }))
}

fn contend(folder: &Path, suite: &Option<PathBuf>) -> io::Result<Launch> {
    fs::create_dir_all(folder)?;
    let file =
        File::options().create(true).write(true).truncate(false).open(folder.join("lock"))?;
    if !takes_lock(&file)? {
        let request = folder.join(std::process::id().to_string()).with_extension(REQUEST);
        let path = suite.as_deref().unwrap_or(Path::new(""));
        write_whole(&request, path.to_string_lossy().as_bytes())?;
        let asked = Instant::now();
        // The holder may be on its way out, and then this launch takes its place.
        while !takes_lock(&file)? {
            if !request.exists() {
                return Ok(Launch::HandedOver);
            }
            if asked.elapsed() > TIME_TO_ANSWER {
                let _ = fs::remove_file(&request);
                return Ok(Launch::Unanswered);
            }
            sleep(LOOK_EVERY);
        }
        let _ = fs::remove_file(&request);
    }
    Ok(Launch::First(Instance { held: Some((folder.to_owned(), file)), suite: suite.clone() }))
}

fn takes_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

impl Instance {
    /// Holds the lock and answers later launches for as long as the process lives.
    pub(super) fn serve(self, tauri: &AppHandle) {
        tauri.manage(NamedSuite(Mutex::new(self.suite)));
        let Some((folder, file)) = self.held else { return };
        let tauri = tauri.clone();
        thread::spawn(move || {
            let _held = file;
            loop {
                // A launch that is left waiting takes this one's place.
                if !closing::is_quitting(&tauri) {
                    take_requests(&folder).for_each(|suite| answer(&tauri, suite));
                }
                sleep(LOOK_EVERY);
            }
        });
    }
}

/// Each is the path of a suite, or empty.
fn take_requests(folder: &Path) -> impl Iterator<Item = String> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|it| it == REQUEST)).filter_map(|path| {
        let suite = fs::read_to_string(&path).unwrap_or_default();
        fs::remove_file(&path).ok().map(|()| suite)
    })
}

fn answer(tauri: &AppHandle, suite: String) {
    if !suite.is_empty() {
        *lock(&tauri.state::<NamedSuite>().inner().0) = Some(suite.into());
        tell_page(tauri, ShellEvent::SuiteNamed);
    }
    window::raise(tauri);
}

pub fn take_named_suite(tauri: &AppHandle) -> Option<PathBuf> {
    lock(&tauri.state::<NamedSuite>().inner().0).take()
}
