//! Statistics that take a whole run to work out, and are kept until the run changes.

use std::sync::{Arc, Mutex};

use rehearsal_core::{Run, RunId, Tally};
use rehearsal_report::{Conclusion, Summary, Trust};
use serde::{Deserialize, Serialize};

use crate::{App, Result, lock};

/// A digest of the code behind every figure, from `build.rs`.
pub(crate) const FORMULAS: &str = env!("REHEARSAL_FORMULAS");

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
    /// It changes with the run's figures, and with whatever `also` holds.
    pub(crate) fn mark(&self, run: &RunId, also: serde_json::Value) -> Result<Option<String>> {
        let mark = self.store().figures_mark(&self.store().find_run(&run.0)?)?;
        Ok(mark.map(|mark| format!("{mark} {also}")))
    }

    pub(crate) fn figures(&self, run: &Run) -> Result<Figures> {
        self.store().figure(run, "headline", FORMULAS, || {
            let trust = self.trust(run)?;
            Ok(Figures::of(run, &self.store().summary_tallies(&run.id)?, trust))
        })
    }
}

/// The last result of a whole-run reading that is too large for the database to keep. Those who ask
/// for the same one meanwhile share it, and any other is worked out beside it.
pub(crate) struct Latest<T>(Mutex<(String, Arc<Mutex<Option<T>>>)>);

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Latest<T> {
    /// `mark` names all that the result depends on, or nothing if that is changing.
    pub fn get(
        &self,
        mark: impl Fn() -> Result<Option<String>>,
        work_out: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Some(wanted) = mark()? else { return work_out() };
        let place = {
            let mut latest = lock(&self.0);
            if latest.0 != wanted {
                *latest = (wanted.clone(), Arc::default());
            }
            latest.1.clone()
        };
        let mut place = lock(&place);
        if let Some(known) = &*place {
            return Ok(known.clone());
        }
        // Those who waited for a result that was overtaken join whoever works on the present one.
        if mark()?.as_ref() != Some(&wanted) {
            drop(place);
            return self.get(mark, work_out);
        }
        let result = work_out()?;
        if mark()? == Some(wanted) {
            *place = Some(result.clone());
        }
        Ok(result)
    }
}
