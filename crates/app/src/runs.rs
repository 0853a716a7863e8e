//! Starts, stops and resumes runs.

use std::path::Path;

use rehearsal_core::{ConversationId, Plan, Run, RunId, RunStatus, SuiteSetup, Trial};
use rehearsal_store::RunLock;
use tokio::task::JoinHandle;

use crate::live::LiveRun;
use crate::runner::Runner;
use crate::suites::read_suite;
use crate::{App, Error, ErrorCode, PreparedRun, Result, lock};

/// A run in progress. Dropping the handle leaves it running.
pub struct RunHandle {
    pub id: RunId,
    /// What to tell the user as it starts.
    pub notes: Vec<String>,
    task: JoinHandle<Result<()>>,
}

impl RunHandle {
    /// Waits until the run has finished or paused. An error means that this could not be stored.
    pub async fn ended(self) -> Result<()> {
        let crashed = |_| Error::new(ErrorCode::Model, format!("run {} crashed", self.id));
        self.task.await.map_err(crashed)?
    }
}

impl App {
    /// Stores the run with all of its trials, and starts it in the background.
    pub fn start_run(&self, prepared: PreparedRun) -> Result<RunHandle> {
        let PreparedRun { plans, setups, forecast } = prepared;
        if let Some(suite) = forecast.suites.iter().find(|suite| suite.cases == 0) {
            let path = suite.path.display();
            return Err(Error::input(format!(
                "{path} has no challenges yet; write them with `rehearsal generate {path}`"
            )));
        }
        let run = new_run(setups, forecast.conversations, forecast.caveats);
        let trials = plans.iter().zip(0..).flat_map(|(plan, index)| trials_of(plan, index));
        let run_lock = self.store().create_run(&run, &plans, trials)?;
        Ok(self.spawn(run, plans, run_lock, Vec::new()))
    }

    /// Carries on with the conversations that a run has not stored, from its stored plan.
    pub fn resume_run(&self, name: &str) -> Result<RunHandle> {
        let run = self.store().find_run(name)?;
        let run_lock = self.store().reopen_run(&run.id)?;
        let edited = run.suites.iter().filter(|suite| {
            read_suite(Path::new(&suite.path)).is_ok_and(|file| file.revision != suite.revision)
        });
        let note = |path| format!("{path} was edited since this run began; the run keeps its plan");
        let notes = edited.map(|suite| note(&suite.path)).collect();
        let plans = self.store().plans(&run.id)?;
        Ok(self.spawn(run, plans, run_lock, notes))
    }

    /// Pauses a run of this process. Conversations in progress start afresh when it resumes.
    pub fn stop_run(&self, id: &RunId) -> Result<()> {
        match lock(&self.shared.live).get(id) {
            Some(live) => live.stop.cancel(),
            None if self.store().find_run(&id.0)?.status == RunStatus::Running => {
                let message = format!("another process is running {id}; stop it there");
                return Err(Error::new(ErrorCode::Conflict, message));
            }
            None => {}
        }
        Ok(())
    }

    pub(crate) fn spawn(
        &self,
        run: Run,
        plans: Vec<Plan>,
        run_lock: RunLock,
        notes: Vec<String>,
    ) -> RunHandle {
        let live = LiveRun::default();
        let stop = live.stop.clone();
        lock(&self.shared.live).insert(run.id.clone(), live);
        let id = run.id.clone();
        let runner = Runner::new(self.clone(), run, plans);
        RunHandle { id, notes, task: tokio::spawn(runner.drive(run_lock, stop)) }
    }
}

pub(crate) fn new_run(suites: Vec<SuiteSetup>, planned: u64, warnings: Vec<String>) -> Run {
    let names: Vec<_> = suites.iter().map(|suite| suite.name.as_str()).collect();
    Run {
        id: RunId::random(),
        name: names.join(", "),
        suites,
        warnings,
        status: RunStatus::Running,
        pause_reason: None,
        started_at: now(),
        ended_at: None,
        planned,
    }
}

pub(crate) fn trials_of(plan: &Plan, suite_index: u32) -> impl Iterator<Item = Trial> {
    plan.cases.iter().zip(0..).flat_map(move |(case, case_index)| {
        (1..=plan.trials).map(move |trial| Trial {
            id: ConversationId::random(),
            suite_index,
            suite: plan.name.clone(),
            case_index,
            case: case.name.clone(),
            persona: case.persona().map(str::to_owned),
            augmenter: case.augmenter.as_ref().map(|augmenter| augmenter.label()),
            lineage: case.lineage.clone(),
            trial,
        })
    })
}

pub(crate) fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
