//! What the commands share, and the way from the app's events to the window.

use std::fmt::Debug;

use rehearsal_app::{
    App, Config, Error, Event, Forecast, PreparedChat, PreparedJudging, PreparedRun, Result,
};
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

/// The jobs that were last forecast. Start runs what the user saw and agreed to, even if a file has
/// since been pointed at another server or program.
#[derive(Default)]
pub struct Forecasts {
    pub run: Shown<PreparedRun>,
    pub judging: Shown<PreparedJudging>,
    pub chat: Shown<PreparedChat>,
    pub hunt: Shown<rehearsal_app::PreparedHunt>,
    pub branch: Shown<rehearsal_app::PreparedBranch>,
}

/// A prepared job, beside the request that it answers.
pub struct Shown<Job>(Mutex<Option<(String, Job)>>);

impl<Job> Default for Shown<Job> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<Job: Clone> Shown<Job> {
    /// Requests are prepared in turn, so that a slow one cannot take the place of a later one.
    pub async fn show(
        &self,
        request: &impl Debug,
        prepare: impl Future<Output = Result<Job>>,
    ) -> Result<Job> {
        let mut last = self.0.lock().await;
        *last = None;
        let job = prepare.await?;
        *last = Some((format!("{request:?}"), job.clone()));
        Ok(job)
    }

    pub async fn shown(&self, request: &impl Debug) -> Result<Job> {
        match &*self.0.lock().await {
            Some((asked, job)) if *asked == format!("{request:?}") => Ok(job.clone()),
            _ => Err(Error::input("this has no forecast; open it again")),
        }
    }
}

/// Lets a job go on only if the user has agreed to all that its forecast asks, and remembers that.
pub fn require_consent(app: &App, forecast: &Forecast, agreed: &[String]) -> Result<()> {
    match forecast.consent.iter().find(|asked| !agreed.contains(asked)) {
        Some(asked) => Err(Error::input(format!("this needs your consent first: {asked}"))),
        None if forecast.consent.is_empty() => Ok(()),
        None => app.consent(forecast),
    }
}

/// Turns the table in `commands.rs` into Tauri commands. All are async, which keeps them off the
/// main thread. The tests read the same table to write the window's types.
macro_rules! commands {
    (|| $(
        $alone:ident($($input:ident: $input_type:ty),*) -> $result:ty => $work:expr;
    )* |$app:ident, $forecasts:ident| $(
        $name:ident($($argument:ident: $type:ty),*) -> $output:ty => $body:expr;
    )*) => {
        $(
            #[tauri::command(rename_all = "snake_case")]
            async fn $alone($($input: $input_type),*) -> Result<$result, rehearsal_app::Error> {
                $work
            }
        )*
        $(
            #[tauri::command(rename_all = "snake_case")]
            async fn $name(
                shell: tauri::State<'_, crate::shell::Shell>,
                $($argument: $type),*
            ) -> Result<$output, rehearsal_app::Error> {
                #[allow(unused_variables)]
                let $app = shell.app.as_ref().map_err(Clone::clone)?;
                #[allow(unused_variables)]
                let $forecasts = &shell.forecasts;
                $body
            }
        )*

        pub fn handler() -> impl Fn(tauri::ipc::Invoke) -> bool + Send + Sync + 'static {
            tauri::generate_handler![$($alone,)* $($name),*]
        }
    };
}
