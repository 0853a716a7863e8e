//! Stored runs and conversations, as lists and reports.

use rehearsal_core::{Conversation, ConversationId, Run, RunId, Tally};
use rehearsal_report::{Conclusion, Summary};
use serde::Serialize;
use ts_rs::TS;

use crate::{App, ConversationRow, Event, Filter, Page, Result};

const REPORT_VERSION: u32 = 1;

/// A run and how it went.
#[derive(Debug, Clone, Serialize, TS)]
pub struct RunView {
    #[serde(flatten)]
    pub run: Run,
    pub summary: Summary,
    pub conclusion: Conclusion,
}

/// The whole of a run, in the shape that scripts rely on.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub version: u32,
    pub run: RunId,
    #[serde(flatten)]
    pub view: RunView,
    pub cases: Vec<Tally>,
    pub conversations: Vec<Conversation>,
}

impl App {
    /// A page of the runs, the latest first.
    pub fn runs(&self, offset: u64, limit: u64) -> Result<Page<RunView>> {
        let Page { items, total } = self.store().runs(offset, limit)?;
        let view = |run: Run| Ok(view(self.store().tallies(&run.id)?.as_slice(), run));
        Ok(Page { items: items.into_iter().map(view).collect::<Result<_>>()?, total })
    }

    /// `name` is a run's id, or `latest`.
    pub fn run(&self, name: &str) -> Result<RunView> {
        let run = self.store().find_run(name)?;
        Ok(view(&self.store().tallies(&run.id)?, run))
    }

    /// The outcomes of each case and persona of a run, in the order of its suites.
    pub fn tallies(&self, run: &RunId) -> Result<Vec<Tally>> {
        Ok(self.store().tallies(run)?)
    }

    /// A page of a run's finished conversations, in the order of its suites.
    pub fn conversations(
        &self,
        run: &RunId,
        filter: &Filter,
        offset: u64,
        limit: u64,
    ) -> Result<Page<ConversationRow>> {
        Ok(self.store().conversation_rows(run, filter, offset, limit)?)
    }

    pub fn conversation(&self, id: &ConversationId) -> Result<Conversation> {
        Ok(self.store().conversation(id)?)
    }

    pub fn report(&self, name: &str) -> Result<Report> {
        let run = self.store().find_run(name)?;
        let (cases, conversations) = self.store().results(&run.id)?;
        let (version, id) = (REPORT_VERSION, run.id.clone());
        Ok(Report { version, run: id, view: view(&cases, run), cases, conversations })
    }

    /// Deletes a run with all of its text, and returns what it was.
    pub fn delete_run(&self, name: &str) -> Result<Run> {
        let run = self.store().find_run(name)?;
        self.store().delete_run(&run.id)?;
        self.emit(Event::RunsChanged);
        Ok(run)
    }
}

fn view(tallies: &[Tally], run: Run) -> RunView {
    RunView {
        summary: rehearsal_report::summarise(tallies),
        conclusion: rehearsal_report::conclude(&run, tallies),
        run,
    }
}
