use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rehearsal_core::worker::{Envelope, Event};
use rehearsal_core::{ModelError, ModelErrorKind};

pub type Output = Arc<Mutex<dyn Write + Send>>;

/// Sends the events of one command, until that is cancelled.
pub struct Responder {
    id: u64,
    output: Output,
    cancelled: AtomicBool,
}

impl Responder {
    pub fn new(id: u64, output: Output) -> Arc<Self> {
        Arc::new(Self { id, output, cancelled: AtomicBool::new(false) })
    }

    pub fn send(&self, event: Event) {
        let mut line = match serde_json::to_vec(&Envelope { id: self.id, body: event }) {
            Ok(line) => line,
            Err(error) => return self.fail(ModelErrorKind::Malformed, &error.into()),
        };
        line.push(b'\n');
        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.is_cancelled() && output.write_all(&line).and_then(|()| output.flush()).is_err() {
            // Nobody is listening any more.
            self.cancel();
        }
    }

    /// Reports an error, as `kind` unless it is a [`ModelError`] with a kind of its own.
    pub fn fail(&self, kind: ModelErrorKind, error: &anyhow::Error) {
        let kind = error.downcast_ref::<ModelError>().map_or(kind, |error| error.kind);
        self.send(Event::Failed(ModelError::new(kind, format!("{error:#}"))));
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}
