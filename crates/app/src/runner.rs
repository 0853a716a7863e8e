//! Drives a live run through all that it has left: judge tests, trials, and a round of judging.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::{StreamExt, TryStreamExt, stream};
use rehearsal_core::{ConversationId, Plan, Run, Trial};
use rehearsal_eval::{Cast, Progress};
use rehearsal_store::RunLock;
use tokio_util::sync::CancellationToken;

use crate::events::TICK;
use crate::meter::Meter;
use crate::runs::now;
use crate::{App, Error, ErrorCode, Event, LiveConversation, Result, lock};

const STORAGE_CURE: &str = "see that the disk has room";

pub(crate) struct Runner {
    pub app: App,
    pub run: Run,
    pub plans: Vec<Plan>,
    finished: AtomicU64,
}

impl Runner {
    pub fn new(app: App, run: Run, plans: Vec<Plan>) -> Self {
        Self { app, run, plans, finished: AtomicU64::new(0) }
    }

    pub async fn drive(self, run_lock: RunLock, stop: CancellationToken) -> Result<()> {
        let pause_reason = self.play_metered(&stop).await.err().map(|error| match error.code {
            ErrorCode::Storage if error.damaged.is_none() => format!("{error}; {STORAGE_CURE}"),
            _ => error.message,
        });
        let stored = self.app.store().end_run(&self.run.id, pause_reason.as_deref(), &now());
        lock(&self.app.shared.live).remove(&self.run.id);
        drop(run_lock);
        self.app.release_idle_worker();
        self.announce_progress();
        stored.map_err(|problem| {
            if problem.is_damage() {
                return problem.into();
            }
            let next =
                format!("then resume the run (command line: `rehearsal resume {}`)", self.run.id);
            Error::new(ErrorCode::Storage, format!("{problem}; {STORAGE_CURE}, {next}"))
        })
    }

    /// The error is why the run is paused.
    async fn play_metered(&self, stop: &CancellationToken) -> Result<()> {
        let meter = Meter::open(&self.app, &self.run.id)?;
        let played = tokio::select! {
            played = self.play_all(&meter) => played,
            () = stop.cancelled() => Err(Error::new(ErrorCode::Cancelled, "stopped by the user")),
            failure = self.keep_up(&meter) => Err(failure),
        };
        played.and(meter.save())
    }

    async fn play_all(&self, meter: &Arc<Meter>) -> Result<()> {
        let mut pending = self.app.store().pending_trials(&self.run.id)?;
        let awaited = self.app.store().awaited_trials(&self.run.id)?;
        let left = (pending.len() + awaited.len()) as u64;
        self.finished.store(self.run.planned - left, Ordering::Relaxed);
        self.test_judges(meter).await?;
        for (index, plan) in self.plans.iter().enumerate() {
            let own = pending.partition_point(|trial| trial.suite_index as usize <= index);
            if own == 0 {
                continue;
            }
            let mut troupe = self.app.troupe(&self.run.suites[index].path, Some(meter))?;
            let mut casts = Vec::new();
            for number in 1..=plan.trials {
                casts.push(troupe.cast(plan, number).await?);
            }
            stream::iter(pending.drain(..own))
                .map(Ok)
                .try_for_each_concurrent(plan.concurrency as usize, |trial| {
                    self.play(plan, &casts[trial.trial as usize - 1], trial)
                })
                .await?;
        }
        self.judge_awaited(meter, awaited).await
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
        self.count_as_finished(&id);
        Ok(())
    }

    pub fn count_as_finished(&self, id: &ConversationId) {
        self.app.change_live(&self.run.id, |live| live.retain(|other| other.trial.id != *id));
        self.finished.fetch_add(1, Ordering::Relaxed);
    }

    /// Announces changes and saves the ledger, for as long as it can be saved.
    async fn keep_up(&self, meter: &Meter) -> Error {
        let mut announced = None;
        loop {
            if let Err(failure) = meter.save() {
                return failure;
            }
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

    pub fn announce_progress(&self) {
        self.app.emit(Event::RunChanged {
            run: self.run.id.clone(),
            finished: self.finished.load(Ordering::Relaxed),
            planned: self.run.planned,
        });
    }
}
