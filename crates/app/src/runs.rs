//! Starts, stops and resumes runs.

use std::path::Path;

use rehearsal_core::{
    Caps, ConversationId, Explain, Judgment, Plan, Round, Run, RunId, RunStatus, SuiteSetup, Trial,
    TrialResult,
};
use rehearsal_store::RunLock;
use serde::Deserialize;
use tokio::task::JoinHandle;
use ts_rs::TS;

use crate::importing::Use;
use crate::live::LiveRun;
use crate::prices::check_caps;
use crate::rounds::is_worth_retrying;
use crate::runner::Runner;
use crate::selection::suffix;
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

/// What to change about a run as it carries on.
#[derive(Debug, Clone, Copy, Default, Deserialize, TS)]
#[serde(default)]
pub struct Resumption {
    /// Plays again the conversations whose chatbot or simulator broke, and asks a judge again
    /// where it gave no verdict.
    pub retry_errors: bool,
    /// They take the place of the run's earlier caps, and count what it has spent already. With
    /// none, the earlier ones hold unless they have been reached.
    pub caps: Caps,
}

impl App {
    /// Stores the run with all of its trials, and starts it in the background.
    pub fn start_run(&self, prepared: PreparedRun) -> Result<RunHandle> {
        if prepared.part.is_none() {
            require_cases(&prepared)?;
        }
        let PreparedRun { plans, setups, forecast, caps, part, .. } = prepared;
        check_caps(caps, &forecast.unpriced)?;
        let mut run = new_run(setups, forecast.conversations, forecast.caveats);
        run.name += &suffix(part.as_ref());
        let trials = plans.iter().zip(0..).flat_map(|(plan, index)| trials_of(plan, index));
        let run_lock = self.store().create_run(&run, &plans, part.as_ref(), trials)?;
        self.set_caps(&run.id, caps)?;
        Ok(self.spawn(run, plans, run_lock, Vec::new()))
    }

    /// Carries on with the conversations that a run has not stored, from its stored plan.
    pub fn resume_run(&self, name: &str) -> Result<RunHandle> {
        self.resume_run_with(name, Resumption::default())
    }

    pub fn resume_run_with(&self, name: &str, resumption: Resumption) -> Result<RunHandle> {
        let run = self.store().find_run(name)?;
        self.require_agreement(&run.id, Use::Playing)?;
        let run_lock = self.store().lock_run(&run.id)?;
        let plans = self.store().plans(&run.id)?;
        let lifted = self.renew_caps(&run.id, resumption.caps)?;
        self.store().reopen_run(&run.id, &run_lock)?;
        let edited = run.suites.iter().filter(|suite| {
            read_suite(Path::new(&suite.path)).is_ok_and(|file| file.revision != suite.revision)
        });
        let note = |path| format!("{path} was edited since this run began; the run keeps its plan");
        let mut notes: Vec<_> = edited.map(|suite| note(&suite.path)).collect();
        notes.extend(lifted);
        if resumption.retry_errors {
            notes.push(self.queue_errors(&run.id, &plans, &run_lock)?);
        }
        Ok(self.spawn(run, plans, run_lock, notes))
    }

    /// Puts a run's errors among what it has left to do, and says so.
    fn queue_errors(&self, id: &RunId, plans: &[Plan], held: &RunLock) -> Result<String> {
        let store = self.store();
        let rounds = store.rounds(id)?;
        let replayed = store.forget_broken(id, held)?;
        if replayed > 0 && !rounds.iter().all(|round| round.only_errors) {
            let warning = "Some conversations were played again after this run was judged again. \
                           They have only the suite's own checks and judge; judge it once more.";
            store.add_warning(id, warning)?;
        }
        // A new round would give up the one that is under way.
        if store.count_awaited(id)? > 0 && !rounds.last().is_some_and(only_retries) {
            return Ok(format!(
                "Retrying errors: {replayed} to play again. A round of judging is finished first, \
                 so retry once more for the judges' errors."
            ));
        }
        let is_misjudged = |result: &TrialResult| {
            Judgment::deciding(&result.judgments).any(|it| is_worth_retrying(it, &result.judgments))
        };
        let misjudged = store.trial_results(id)?.into_iter().filter(is_misjudged);
        let awaited: Vec<_> = misjudged.map(|result| result.trial.id).collect();
        if !awaited.is_empty() {
            let explains_all = plans.iter().any(|plan| plan.explain == Explain::All);
            let round = Round {
                number: rounds.last().map_or(1, |last| last.number + 1),
                judges: Vec::new(),
                checks: Vec::new(),
                only_errors: true,
                only_labelled: false,
                only_criteria: Vec::new(),
                explain: if explains_all { Explain::All } else { Explain::Failures },
                suite_path: None,
            };
            store.start_round(id, held, &round, &awaited)?;
        }
        Ok(format!("Retrying errors: {replayed} to play again, {} to judge again.", awaited.len()))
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

pub(crate) fn require_cases(prepared: &PreparedRun) -> Result<()> {
    let Some(suite) = prepared.forecast.suites.iter().find(|suite| suite.cases == 0) else {
        return Ok(());
    };
    let path = suite.path.display();
    Err(Error::input(format!(
        "{path} has no challenges yet; generate them from its brand \
         (command line: `rehearsal generate {path}`)"
    )))
}

/// Such a round has each judge try again, and so asks nothing that was not asked before.
pub(crate) fn only_retries(round: &Round) -> bool {
    round.only_errors && round.judges.is_empty()
}

pub(crate) fn new_run(suites: Vec<SuiteSetup>, planned: u64, warnings: Vec<String>) -> Run {
    let by_suite = suites.chunk_by(|a, b| a.variant.is_some() && a.path == b.path);
    let names: Vec<_> = by_suite.map(|variants| variants[0].suite_name()).collect();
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
