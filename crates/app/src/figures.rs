//! A run's headline statistics, which the store keeps until the run changes.

use rehearsal_core::{Run, Tally};
use rehearsal_report::{Conclusion, Summary, Trust};
use serde::{Deserialize, Serialize};

use crate::{App, Result};

#[derive(Serialize, Deserialize)]
pub(crate) struct Figures {
    pub summary: Summary,
    pub conclusion: Conclusion,
    pub trust: Option<Trust>,
}

impl Figures {
    pub fn of(run: &Run, tallies: &[Tally], trust: Option<Trust>) -> Self {
        let conclusion = rehearsal_report::conclude(run, tallies);
        Self { summary: rehearsal_report::summarise(tallies), conclusion, trust }
    }
}

impl App {
    pub(crate) fn figures(&self, run: &Run) -> Result<Figures> {
        self.store().figure(run, "headline", || {
            let trust = self.trust(run)?;
            Ok(Figures::of(run, &self.store().summary_tallies(&run.id)?, trust))
        })
    }
}
