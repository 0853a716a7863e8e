//! The worker's child process: its pipes, the calls that wait on it, and its death.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{self, Child, ChildStderr, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rehearsal_core::worker::{Command, Envelope, Event, WORKER_ARGUMENT};
use rehearsal_core::{ModelError, ModelErrorKind};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::{HUB_TOKEN, out_of_step};
use crate::child::{LogTail, shield_from_ctrl_c};
use crate::secret::Secret;

/// How long a worker whose output has closed gets to exit and to finish its last words.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Process {
    shared: Arc<Shared>,
    /// Lines for the child's input. A thread writes them, so that a full pipe blocks no caller.
    input: mpsc::Sender<String>,
}

struct Shared {
    child: Mutex<Child>,
    calls: Mutex<Calls>,
    log_tail: LogTail,
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    waiting: HashMap<u64, UnboundedSender<Event>>,
    death: Option<ModelError>,
}

impl Process {
    pub fn start(
        program: &Path,
        models_folder: &Path,
        token: Option<&Secret>,
    ) -> Result<Self, ModelError> {
        let mut command = process::Command::new(program);
        command.arg(WORKER_ARGUMENT).arg(models_folder);
        command.envs(token.map(|token| (HUB_TOKEN, token.expose())));
        // hf-hub finds its cache and token file by this variable alone, which Windows does not set.
        command.envs(std::env::home_dir().map(|home| ("HOME", home)));
        // Otherwise hf-hub reports the speed of each download from Xet storage to Hugging Face.
        command.env("HF_HUB_DISABLE_TELEMETRY", "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        shield_from_ctrl_c(&mut command);
        let mut child = command.spawn().map_err(|error| {
            let message = format!(
                "{} cannot be started to run local models ({error}); if Rehearsal was moved or \
                 updated while it was open, start it again",
                program.display()
            );
            ModelError::new(ModelErrorKind::Unavailable, message)
        })?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            unreachable!("all three were piped")
        };

        let shared = Arc::new(Shared {
            child: Mutex::new(child),
            calls: Mutex::default(),
            log_tail: LogTail::default(),
        });
        let (input, lines) = mpsc::channel();
        thread::spawn(move || write_lines(stdin, &lines));
        let (for_log, for_events) = (shared.clone(), shared.clone());
        let log = thread::spawn(move || for_log.keep_log_tail(stderr));
        thread::spawn(move || {
            for_events.deliver_events(stdout);
            for_events.report_death(&log);
        });
        Ok(Self { shared, input })
    }

    pub fn is_alive(&self) -> bool {
        let reported_dead = lock(&self.shared.calls).death.is_some();
        !reported_dead && self.shared.exit_status().is_none()
    }

    pub fn send(&self, command: Command) -> Result<Call<'_>, ModelError> {
        let (sender, events) = unbounded_channel();
        let id = {
            let mut calls = lock(&self.shared.calls);
            if let Some(death) = &calls.death {
                return Err(death.clone());
            }
            calls.last_id += 1;
            let id = calls.last_id;
            calls.waiting.insert(id, sender);
            id
        };
        let call = Call { process: self, id, events };
        self.write(id, command)?;
        Ok(call)
    }

    fn write(&self, id: u64, body: Command) -> Result<(), ModelError> {
        let line = serde_json::to_string(&Envelope { id, body }).map_err(|error| {
            let message = format!("that folder cannot be used ({error}); rename it");
            ModelError::new(ModelErrorKind::Rejected, message)
        })?;
        // If the child has gone, the thread that reads its output tells every call.
        let _ = self.input.send(line + "\n");
        Ok(())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.shared.kill();
    }
}

/// A command under way. Dropping it before its final event cancels it.
pub(super) struct Call<'a> {
    process: &'a Process,
    id: u64,
    events: UnboundedReceiver<Event>,
}

impl Call<'_> {
    pub async fn next(&mut self) -> Event {
        self.events.recv().await.unwrap_or_else(|| Event::Failed(out_of_step()))
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        let unfinished = lock(&self.process.shared.calls).waiting.remove(&self.id).is_some();
        if unfinished {
            let _ = self.process.write(self.id, Command::Cancel);
        }
    }
}

impl Shared {
    fn deliver_events(&self, stdout: ChildStdout) {
        for line in BufReader::new(stdout).split(b'\n').map_while(Result::ok) {
            let Some(Envelope { id, body }) = read_event(&line) else { continue };
            let mut calls = lock(&self.calls);
            let is_final = body.is_final();
            if let Some(call) = calls.waiting.get(&id) {
                let _ = call.send(body);
            }
            if is_final {
                calls.waiting.remove(&id);
            }
        }
    }

    fn keep_log_tail(&self, mut stderr: ChildStderr) {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = stderr.read(&mut buffer) {
            self.log_tail.push(&buffer[..length]);
        }
    }

    fn report_death(&self, log: &JoinHandle<()>) {
        let deadline = Instant::now() + GRACE;
        while (self.exit_status().is_none() || !log.is_finished()) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
        let status = self.exit_status();
        self.kill();
        let death = explain_death(status, &self.log_tail.text());

        let mut calls = lock(&self.calls);
        for (_, call) in calls.waiting.drain() {
            let _ = call.send(Event::Failed(death.clone()));
        }
        calls.death = Some(death);
    }

    fn exit_status(&self) -> Option<ExitStatus> {
        lock(&self.child).try_wait().ok().flatten()
    }

    fn kill(&self) {
        let mut child = lock(&self.child);
        if child.kill().is_ok() {
            let _ = child.wait();
        }
    }
}

fn write_lines(mut stdin: ChildStdin, lines: &mpsc::Receiver<String>) {
    let _ = lines.iter().try_for_each(|line| stdin.write_all(line.as_bytes()));
}

/// A line that names a call but cannot be read fails that call, which would otherwise wait for
/// ever. Any other line is a library's chatter.
fn read_event(line: &[u8]) -> Option<Envelope<Event>> {
    serde_json::from_slice(line).ok().or_else(|| {
        let id = serde_json::from_slice::<Envelope<Value>>(line).ok()?.id;
        let error = out_of_step().with_raw(String::from_utf8_lossy(line));
        Some(Envelope { id, body: Event::Failed(error) })
    })
}

fn explain_death(status: Option<ExitStatus>, last_words: &str) -> ModelError {
    let how = status.map_or("it closed its output".to_owned(), |status| status.to_string());
    let cure = if status.is_some_and(was_killed) || last_words.contains("memory allocation") {
        ", most likely for lack of memory; close other programs, or choose a smaller model or a \
         lower concurrency, then run again"
    } else {
        "; run again, and if it recurs, remove the model and download it afresh"
    };
    let mut message = format!("the process that runs local models stopped ({how}){cure}");
    if !last_words.is_empty() {
        message += &format!(". Its last output was: {last_words}");
    }
    ModelError::new(ModelErrorKind::Unavailable, message)
}

/// SIGKILL is how the system ends a process when memory runs out.
#[cfg(unix)]
fn was_killed(status: ExitStatus) -> bool {
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(9)
}

#[cfg(windows)]
fn was_killed(status: ExitStatus) -> bool {
    const STATUS_NO_MEMORY: u32 = 0xC000_0017;
    status.code() == Some(STATUS_NO_MEMORY.cast_signed())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
