//! Drives a live run through all that it has left: judge tests, trials, and a round of judging.

use std::sync::atomic::{AtomicU64, Ordering};

use futures::{StreamExt, TryStreamExt, stream};
use rehearsal_core::{ConversationId, Plan, Run, Trial};
use rehearsal_eval::{Cast, Progress};
use rehearsal_store::RunLock;
use tokio_util::sync::CancellationToken;

use crate::events::TICK;
use crate::runs::now;
use crate::{App, Event, LiveConversation, Result, lock};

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
        let pause_reason = tokio::select! {
            played = self.play_all() => played.err().map(|error| error.message),
            () = stop.cancelled() => Some("stopped by the user".to_owned()),
            never = self.announce_changes() => match never {},
        };
        let stored = self.app.store().end_run(&self.run.id, pause_reason.as_deref(), &now());
        lock(&self.app.shared.live).remove(&self.run.id);
        drop(run_lock);
        self.app.release_idle_worker();
        self.announce_progress();
        Ok(stored?)
    }

    async fn play_all(&self) -> Result<()> {
        let mut pending = self.app.store().pending_trials(&self.run.id)?;
        let awaited = self.app.store().awaited_trials(&self.run.id)?;
        let left = (pending.len() + awaited.len()) as u64;
        self.finished.store(self.run.planned - left, Ordering::Relaxed);
        self.test_judges().await?;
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
        self.judge_awaited(awaited).await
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

    pub fn announce_progress(&self) {
        self.app.emit(Event::RunChanged {
            run: self.run.id.clone(),
            finished: self.finished.load(Ordering::Relaxed),
            planned: self.run.planned,
        });
    }
}
