use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rehearsal_core::worker::{Event, Preparation, PreparationStage};

use crate::responder::Responder;

/// Reports a preparation about ten times a second, and ends it when it is cancelled.
pub struct Progress<'a> {
    model: &'a str,
    responder: &'a Responder,
    last: Option<(PreparationStage, Instant)>,
}

impl<'a> Progress<'a> {
    pub const INTERVAL: Duration = Duration::from_millis(100);

    pub fn new(model: &'a str, responder: &'a Responder) -> Self {
        Self { model, responder, last: None }
    }

    pub fn report(&mut self, stage: PreparationStage, done: u64, total: u64) -> Result<()> {
        let recent =
            self.last.is_some_and(|(last, at)| last == stage && at.elapsed() < Self::INTERVAL);
        if !recent || done == total {
            self.last = Some((stage, Instant::now()));
            let model = self.model.to_owned();
            self.responder.send(Event::Progress(Preparation { model, stage, done, total }));
        }
        self.go_on()
    }

    pub fn go_on(&self) -> Result<()> {
        ensure!(!self.responder.is_cancelled(), "it was cancelled");
        Ok(())
    }
}
