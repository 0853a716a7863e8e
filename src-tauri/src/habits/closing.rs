//! The window closes only once the page has saved its work and asked about any jobs.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rehearsal_app::Job;
use tauri::{AppHandle, Manager};

use super::{app, lock, tell_page};
use crate::wire::ShellEvent;

/// A page that has been silent for this long has hung or crashed, and must not hold the window open.
const SILENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Closing {
    unanswered_since: Mutex<Option<Instant>>,
    is_quitting: AtomicBool,
}

pub(super) fn request(tauri: &AppHandle) {
    let closing = tauri.state::<Closing>();
    let since = *lock(&closing.unanswered_since).get_or_insert_with(Instant::now);
    if since.elapsed() < SILENCE {
        tell_page(tauri, ShellEvent::Closing);
    } else {
        let tauri = tauri.clone();
        tauri::async_runtime::spawn(async move { quit(&tauri).await });
    }
}

/// The jobs that quitting would stop. By asking, the page shows that it is alive.
pub fn jobs_at_stake(tauri: &AppHandle) -> Vec<Job> {
    let closing = tauri.state::<Closing>();
    lock(&closing.unanswered_since).take();
    app(tauri).map(|app| app.jobs()).unwrap_or_default()
}

pub(super) fn is_quitting(tauri: &AppHandle) -> bool {
    tauri.state::<Closing>().is_quitting.load(Ordering::Relaxed)
}

pub async fn quit(tauri: &AppHandle) {
    tauri.state::<Closing>().is_quitting.store(true, Ordering::Relaxed);
    if let Some(app) = app(tauri) {
        app.stop_jobs().await;
    }
    tauri.exit(0);
}
