//! Shows on standard error what the app is busy with: a bar on a terminal, plain lines in a log.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use rehearsal_app::{App, Event, HuntStage};
use rehearsal_core::worker::PreparationStage;
use tokio::sync::broadcast::Receiver;
use tokio::task::JoinHandle;

use crate::output::{counted, inert, note, word};

const CONVERSATIONS: &str = "{msg} {bar:30} {pos}/{len} conversations, {elapsed}";
const UNBOUNDED: &str = "{msg} {pos} conversations, {elapsed}";
const ITEMS: &str = "{msg} {bar:30} {pos}/{len}, {elapsed}";
const BYTES: &str = "{msg} {bar:30} {decimal_bytes}/{decimal_total_bytes}, {eta} left";
const REPLY_CHARACTERS: usize = 72;

/// Shows `events` until `work` is done.
pub async fn follow<T>(mut events: Receiver<Event>, work: impl Future<Output = T>) -> T {
    let mut display = Display {
        bar: ProgressBar::new(0),
        task: String::new(),
        tenths: None,
        waits: HashMap::new(),
    };
    let mut work = std::pin::pin!(work);
    let outcome = loop {
        tokio::select! {
            outcome = &mut work => break outcome,
            event = events.recv() => event.into_iter().for_each(|event| display.show(event)),
        }
    };
    display.bar.finish_and_clear();
    outcome
}

/// Has Ctrl-C stop the work in hand, and leave the program to report on it.
pub fn on_ctrl_c<T>(app: &App, stop: impl FnOnce(&App) -> T + Send + 'static) -> JoinHandle<()> {
    let app = app.clone();
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            stop(&app);
        }
    })
}

struct Display {
    bar: ProgressBar,
    task: String,
    /// How far the task had got when a log last heard of it.
    tenths: Option<u64>,
    /// When the wait that was last shown for each host and reason ends.
    waits: HashMap<(String, String), Instant>,
}

impl Display {
    fn show(&mut self, event: Event) {
        match event {
            Event::RunChanged { finished, planned, .. } => {
                self.advance("Running".to_owned(), CONVERSATIONS, finished, planned);
            }
            Event::Preparing { preparation } => {
                let verb = match preparation.stage {
                    PreparationStage::Downloading => "Downloading",
                    PreparationStage::Verifying => "Verifying",
                    PreparationStage::Quantising => "Quantising",
                    PreparationStage::Copying => "Copying",
                };
                let task = format!("{verb} {}", inert(&preparation.model));
                self.advance(task, BYTES, preparation.done, preparation.total);
            }
            Event::Waiting { host, seconds, reason } => self.tell_of_wait(host, seconds, reason),
            Event::Generating { stage, made, wanted, .. } => {
                self.advance(format!("Writing {}", word(&stage)), ITEMS, made, wanted);
            }
            Event::Drafting { done, total } => {
                self.advance("Drafting".to_owned(), ITEMS, done, total);
            }
            Event::Learning { done, total } => {
                self.advance("Writing scenarios".to_owned(), ITEMS, done, total);
            }
            Event::HuntChanged { stage, searched, planned, finds, .. } => {
                let task = match stage {
                    HuntStage::Preparing => return,
                    HuntStage::Searching => {
                        format!("Hunting, {} so far", counted(finds.into(), "find"))
                    }
                    HuntStage::Cutting => "Cutting the finds".to_owned(),
                };
                let template = if planned.is_some() { CONVERSATIONS } else { UNBOUNDED };
                if planned.is_some() || !self.bar.is_hidden() {
                    self.advance(
                        task,
                        template,
                        searched.into(),
                        planned.unwrap_or(searched).into(),
                    );
                } else if std::mem::replace(&mut self.task, task.clone()) != task {
                    note(&task);
                }
            }
            Event::Teaching { done, total, .. } => {
                self.advance("Reading".to_owned(), CONVERSATIONS, done, total);
            }
            Event::Importing { done, total: Some(total) } => {
                self.advance("Storing".to_owned(), CONVERSATIONS, done, total);
            }
            Event::Importing { done, total: None } if !self.bar.is_hidden() => {
                self.advance("Reading".to_owned(), UNBOUNDED, done, done);
            }
            Event::Importing { .. } => {}
            Event::ChatText { text, .. } => self.write_on(&text),
            Event::LiveChanged { .. } | Event::RunsChanged | Event::ModelsChanged => {}
        }
    }

    /// Calls that are refused together wait together, and one line does for them all.
    fn tell_of_wait(&mut self, host: String, seconds: f64, reason: String) {
        let line = inert(&format!("Waiting {seconds:.1} s for {host}: {reason}"));
        let now = Instant::now();
        let until = self.waits.entry((host, reason)).or_insert(now);
        let left = until.saturating_duration_since(now).as_secs_f64();
        if left == 0.0 || seconds > left + 1.0 {
            *until = now + Duration::from_secs_f64(seconds);
            self.bar.suspend(|| note(&line));
        }
    }

    /// Shows the end of a reply that is being written. A log gets it whole, later.
    fn write_on(&mut self, text: &str) {
        if self.task.is_empty() {
            self.bar
                .set_style(ProgressStyle::with_template("  {wide_msg}").expect("valid template"));
        }
        self.task += &inert(text).replace(['\n', '\t'], " ");
        let start = self.task.char_indices().rev().nth(REPLY_CHARACTERS).map_or(0, |(at, _)| at);
        self.bar.set_message(self.task[start..].to_owned());
    }

    fn advance(&mut self, task: String, template: &str, done: u64, total: u64) {
        if task != self.task {
            self.bar.set_style(ProgressStyle::with_template(template).expect("valid template"));
            self.bar.set_message(task.clone());
            self.bar.reset();
            self.bar.enable_steady_tick(Duration::from_millis(500));
            (self.task, self.tenths) = (task, None);
        }
        self.bar.set_length(total);
        self.bar.set_position(done);
        let tenths = Some(done * 10 / total.max(1));
        if self.bar.is_hidden() && std::mem::replace(&mut self.tenths, tenths) != tenths {
            note(&format!("{}: {}%", self.task, done * 100 / total.max(1)));
        }
    }
}
