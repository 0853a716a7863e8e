//! Starts, drives, stops and resumes runs.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::{StreamExt, TryStreamExt, stream};
use rehearsal_core::{ConversationId, ModelSpec, Plan, Run, RunId, RunStatus, TargetSpec, Trial};
use rehearsal_eval::{Actor, Cast, ModelTarget, Progress};
use rehearsal_store::RunLock;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::events::TICK;
use crate::live::LiveRun;
use crate::suites::read_suite;
use crate::{App, Error, ErrorCode, Event, LiveConversation, PreparedRun, Result, files, lock};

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
        let PreparedRun { plans, setups, caveats, forecast } = prepared;
        let names: Vec<_> = plans.iter().map(|plan| plan.name.as_str()).collect();
        let run = Run {
            id: RunId::random(),
            name: names.join(", "),
            suites: setups,
            warnings: caveats,
            status: RunStatus::Running,
            pause_reason: None,
            started_at: now(),
            ended_at: None,
            planned: forecast.conversations,
        };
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

    fn spawn(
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
        let runner = Runner { app: self.clone(), run, plans, finished: AtomicU64::new(0) };
        RunHandle { id, notes, task: tokio::spawn(runner.drive(run_lock, stop)) }
    }

    /// Connects one role of the suite at `suite_path`.
    pub(crate) async fn actor(&self, spec: &ModelSpec, suite_path: &str) -> Result<Actor> {
        let environment = self.environment(Some(files::folder_of(Path::new(suite_path))))?;
        let model = self.connect(spec, &environment, &self.network()).await?;
        Ok(Actor { model, spec: spec.clone() })
    }

    async fn cast(&self, plan: &Plan, suite_path: &str) -> Result<Cast> {
        let TargetSpec::Model { model } = &plan.target;
        let target = Box::new(ModelTarget::new(self.actor(model, suite_path).await?));
        let mut cast = Cast { target, simulator: None, judge: None };
        if let Some(spec) = &plan.simulator {
            cast.simulator = Some(self.actor(spec, suite_path).await?);
        }
        if let Some(spec) = &plan.judge {
            cast.judge = Some(self.actor(spec, suite_path).await?);
        }
        Ok(cast)
    }
}

struct Runner {
    app: App,
    run: Run,
    plans: Vec<Plan>,
    finished: AtomicU64,
}

impl Runner {
    async fn drive(self, run_lock: RunLock, stop: CancellationToken) -> Result<()> {
        let pause_reason = tokio::select! {
            played = self.play_all() => played.err().map(|error| error.message),
            () = stop.cancelled() => Some("stopped by the user".to_owned()),
            never = self.announce_changes() => match never {},
        };
        let stored = self.app.store().end_run(&self.run.id, pause_reason.as_deref(), &now());
        let others_are_live = {
            let mut live = lock(&self.app.shared.live);
            live.remove(&self.run.id);
            !live.is_empty()
        };
        drop(run_lock);
        if !others_are_live {
            self.app.release_worker();
        }
        self.announce_progress();
        Ok(stored?)
    }

    async fn play_all(&self) -> Result<()> {
        let mut pending = self.app.store().pending_trials(&self.run.id)?;
        self.finished.store(self.run.planned - pending.len() as u64, Ordering::Relaxed);
        for (index, plan) in self.plans.iter().enumerate() {
            let own = pending.partition_point(|trial| trial.suite_index as usize <= index);
            if own == 0 {
                continue;
            }
            let cast = &self.app.cast(plan, &self.run.suites[index].path).await?;
            stream::iter(pending.drain(..own))
                .map(Ok)
                .try_for_each_concurrent(plan.concurrency as usize, |trial| {
                    self.play(plan, cast, trial)
                })
                .await?;
        }
        Ok(())
    }

    async fn play(&self, plan: &Plan, cast: &Cast, trial: Trial) -> Result<()> {
        let (app, run, id) = (&self.app, &self.run.id, trial.id.clone());
        app.change_live(run, |live| live.push(LiveConversation::new(trial.clone())));
        let follow = |progress: Progress<'_>| {
            app.change_live(run, |live| {
                let this = live.iter_mut().find(|conversation| conversation.trial.id == id);
                this.into_iter().for_each(|conversation| conversation.follow(&progress));
            });
        };
        let conversation = rehearsal_eval::run_trial(plan, trial, cast, &follow).await?;
        app.store().finish_conversation(&conversation)?;
        app.change_live(run, |live| live.retain(|other| other.trial.id != id));
        self.finished.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }

    async fn announce_changes(&self) -> std::convert::Infallible {
        let mut announced = None;
        loop {
            let finished = Some(self.finished.load(Ordering::Relaxed));
            if std::mem::replace(&mut announced, finished) != finished {
                self.announce_progress();
            }
            let said_more = lock(&self.app.shared.live)
                .get_mut(&self.run.id)
                .is_some_and(|live| std::mem::take(&mut live.changed));
            if said_more {
                self.app.emit(Event::LiveChanged { run: self.run.id.clone() });
            }
            tokio::time::sleep(TICK).await;
        }
    }

    fn announce_progress(&self) {
        self.app.emit(Event::RunChanged {
            run: self.run.id.clone(),
            finished: self.finished.load(Ordering::Relaxed),
            planned: self.run.planned,
        });
    }
}

fn trials_of(plan: &Plan, suite_index: u32) -> impl Iterator<Item = Trial> {
    plan.cases.iter().zip(0..).flat_map(move |(case, case_index)| {
        (1..=plan.trials).map(move |trial| Trial {
            id: ConversationId::random(),
            suite_index,
            suite: plan.name.clone(),
            case_index,
            case: case.name.clone(),
            persona: case.persona().map(str::to_owned),
            trial,
        })
    })
}

fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
