//! What the commands share, and the way from the app's events to the window.

use std::collections::HashMap;
use std::path::PathBuf;

use rehearsal_app::{App, Config, Error, Event, Forecast, PreparedRun, Result};
use tauri::{AppHandle, Emitter, Manager};
use tokio::sync::Mutex;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

/// The name under which the window listens.
const EVENT: &str = "app";

pub struct Shell {
    /// If the data folder cannot be opened, every command says why, and so the window does.
    pub app: Result<App>,
    pub forecasts: Forecasts,
}

pub fn start(tauri: &AppHandle) {
    let app = Config::from_environment().and_then(App::open);
    if let Ok(app) = app.clone() {
        tauri::async_runtime::spawn(forward(app.subscribe(), tauri.clone()));
        tauri::async_runtime::spawn(async move { app.watch_database().await });
    }
    tauri.manage(Shell { app, forecasts: Forecasts::default() });
}

async fn forward(mut events: Receiver<Event>, tauri: AppHandle) {
    loop {
        let batch = match events.recv().await {
            Ok(event) => vec![event],
            // What was missed is unknown, so the window fetches everything again.
            Err(RecvError::Lagged(_)) => vec![Event::RunsChanged, Event::ModelsChanged],
            Err(RecvError::Closed) => return,
        };
        for event in batch {
            // It fails only once the window has gone.
            let _ = tauri.emit(EVENT, event);
        }
    }
}

/// The run that was last forecast for each suite. Start runs what the user saw and agreed to, even
/// if the file has since been pointed at another server.
#[derive(Default)]
pub struct Forecasts(Mutex<HashMap<PathBuf, PreparedRun>>);

impl Forecasts {
    pub async fn show(&self, path: PathBuf, prepared: PreparedRun) -> Forecast {
        let forecast = prepared.forecast.clone();
        self.0.lock().await.insert(path, prepared);
        forecast
    }

    pub async fn shown(&self, path: &PathBuf) -> Result<PreparedRun> {
        let unseen = || Error::input(format!("{} has no forecast; open it again", path.display()));
        self.0.lock().await.get(path).cloned().ok_or_else(unseen)
    }
}

/// Turns the table in `commands.rs` into Tauri commands. All are async, which keeps them off the
/// main thread. The tests read the same table to write the window's types.
macro_rules! commands {
    (|$app:ident, $forecasts:ident| $(
        $name:ident($($argument:ident: $type:ty),*) -> $output:ty => $body:expr;
    )*) => {
        $(
            #[tauri::command(rename_all = "snake_case")]
            async fn $name(
                shell: tauri::State<'_, crate::shell::Shell>,
                $($argument: $type),*
            ) -> Result<$output, rehearsal_app::Error> {
                let $app = shell.app.as_ref().map_err(Clone::clone)?;
                #[allow(unused_variables)]
                let $forecasts = &shell.forecasts;
                $body
            }
        )*

        pub fn handler() -> impl Fn(tauri::ipc::Invoke) -> bool + Send + Sync + 'static {
            tauri::generate_handler![$($name),*]
        }
    };
}
