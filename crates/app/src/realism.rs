//! Gathers what a realism report needs of a run and of the logs that it is held against.

use rehearsal_core::{Run, RunId};
pub use rehearsal_report::{Discernment, LapseRate, Realism, StyleMeasure, YardstickKind};
use rehearsal_report::{Simulated, UserTurns, Yardstick};
use rehearsal_store::Users;
use tokio_util::sync::CancellationToken;

use crate::logs::Logs;
use crate::{App, Error, ReadOptions, Result};

impl App {
    /// `reference` is an imported run or a file of logs. Without one, the run is held against its
    /// suite's `typing`, or else the built-in figures.
    pub fn realism(
        &self,
        run: &str,
        reference: Option<&str>,
        reading: &ReadOptions,
    ) -> Result<Realism> {
        let run = self.store().find_run(run)?;
        let read = |source| self.logs(source, reading, &CancellationToken::new());
        self.realism_of(&run, reference.map(read).transpose()?)?.ok_or_else(|| {
            let cure = "give a case a \"user\" or a \"persona\", and run it";
            let id = &run.id;
            Error::input(format!("run {id} has no conversation with a simulated user; {cure}"))
        })
    }

    /// How many of a run's conversations its simulator spoiled.
    pub fn spoiled(&self, run: &RunId) -> Result<u64> {
        let store = self.store();
        let count = || store.read_run(run, |reading| reading.spoiled())?;
        Ok(store.figure(&store.find_run(&run.0)?, "spoiled", crate::figures::FORMULAS, count)?)
    }

    pub(crate) fn realism_of(&self, run: &Run, logs: Option<Logs>) -> Result<Option<Realism>> {
        if run.suites.iter().all(|suite| suite.simulator.is_none()) {
            return Ok(None);
        }
        let plans = self.store().plans(&run.id)?;
        let (total, played) =
            self.sample_of_run(&run.id, Users::Simulated, |trial, transcript| {
                let plan = plans.get(trial.suite_index as usize);
                (transcript, plan.and_then(|plan| plan.cases.get(trial.case_index as usize)))
            })?;
        if total == 0 {
            return Ok(None);
        }
        let read = played.iter().map(|(it, case)| (it, case.map_or(0, |case| case.inputs.len())));
        let simulated = Simulated { read: read.collect(), total, spoiled: self.spoiled(&run.id)? };

        let mut typings =
            played.iter().map(|&(_, case)| case?.user.as_ref()?.persona.typing.as_ref());
        let typing = typings.next().flatten();
        let is_shared = typings.all(|other| other == typing);
        let real = logs.iter().flat_map(|logs| &logs.conversations);
        let real = Vec::from_iter(real.map(|messages| UserTurns::of(messages)));
        let yardstick = match (&logs, typing) {
            (Some(logs), _) => Yardstick::Logs { name: &logs.name, users: &real },
            (None, Some(typing)) if is_shared => Yardstick::Suite(typing),
            (None, _) => Yardstick::BuiltIn,
        };
        let mut realism = rehearsal_report::realism(&simulated, yardstick);
        match logs {
            Some(logs) => realism.notes.extend(logs.notes),
            None if is_shared => {}
            None => {
                realism.notes.push("The suites differ in their typing, so none is used.".into())
            }
        }
        Ok(Some(realism))
    }
}
