//! What the commands share, and the way from the app's events to the window.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Poll;

use rehearsal_app::{
    App, Error, ErrorCode, Event, Forecast, PreparedChat, PreparedJudging, PreparedRun, Result,
};
use tauri::{AppHandle, Emitter, Manager};
use tokio::sync::Mutex;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

/// The name under which the window listens.
const EVENT: &str = "app";

pub struct Shell {
    /// If the data folder cannot be opened, every command says why, and so the window does.
    pub app: crate::opened::Opened,
    pub forecasts: Forecasts,
    pub tauri: AppHandle,
}

pub fn start(tauri: &AppHandle) {
    let app = crate::opened::Opened::new(tauri);
    tauri.manage(Shell { app, forecasts: Forecasts::default(), tauri: tauri.clone() });
}

pub async fn forward(mut events: Receiver<Event>, tauri: AppHandle) {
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

/// Tauri never answers a command that panics, and the window would wait for ever.
pub async fn answer<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    const CRASHED: &str = "Rehearsal ran into a fault of its own; try again, or restart it";
    let mut work = std::pin::pin!(work);
    std::future::poll_fn(|context| {
        catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(context)))
            .unwrap_or_else(|_| Poll::Ready(Err(Error::new(ErrorCode::Storage, CRASHED))))
    })
    .await
}

/// Turns the table in `commands.rs` into Tauri commands. All are async, which keeps them off the
/// main thread. The tests read the same table to write the window's types.
macro_rules! commands {
    (|$shell:ident| $(
        $alone:ident($($input:ident: $input_type:ty),*) -> $result:ty => $work:expr;
    )* |$app:ident, $forecasts:ident| $(
        $name:ident($($argument:ident: $type:ty),*) -> $output:ty => $body:expr;
    )*) => {
        $(
            #[tauri::command(rename_all = "snake_case")]
            async fn $alone(
                shell: tauri::State<'_, crate::shell::Shell>,
                $($input: $input_type),*
            ) -> Result<$result, rehearsal_app::Error> {
                #[allow(unused_variables)]
                let $shell = &*shell;
                crate::shell::answer(async { $work }).await
            }
        )*
        $(
            #[tauri::command(rename_all = "snake_case")]
            async fn $name(
                shell: tauri::State<'_, crate::shell::Shell>,
                $($argument: $type),*
            ) -> Result<$output, rehearsal_app::Error> {
                #[allow(unused_variables)]
                let $app = &shell.app.get()?;
                #[allow(unused_variables)]
                let $forecasts = &shell.forecasts;
                crate::shell::answer(async { $body }).await
            }
        )*

        pub fn handler() -> impl Fn(tauri::ipc::Invoke) -> bool + Send + Sync + 'static {
            tauri::generate_handler![$($alone,)* $($name),*]
        }
    };
}
