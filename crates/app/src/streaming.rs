//! A report whose conversations are read as they are written, so that a run of any size can be printed.

use std::io;

use rehearsal_formats::export::json::List;

use crate::{App, Error, Report, Result};

impl App {
    /// Hands `write` what [`App::report`] gives, to be serialized once.
    pub fn stream_report<T>(&self, name: &str, write: impl FnOnce(Report<List>) -> T) -> Result<T> {
        let run = self.store().find_run(name)?;
        self.store().read_run(&run.id.clone(), |reading| {
            let unread = |error| io::Error::other(Error::from(error));
            let read = |stub| reading.conversation(stub).map_err(unread);
            let mut conversations = reading.stubs()?.into_iter().map(read);
            let (tallies, trials) = (|| Ok(reading.tallies()?), reading.trials()?);
            self.lean_report(run, tallies, trials, List::of(&mut conversations)).map(write)
        })?
    }
}
