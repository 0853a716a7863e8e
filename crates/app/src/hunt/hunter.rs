//! Drives a live hunt: topics, then the search, then the cutting of what it found.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::stream::FuturesUnordered;
use futures::{StreamExt, stream};
use rehearsal_core::RunId;
use rehearsal_eval::{generate_topics, without_near_duplicates};
use rehearsal_store::RunLock;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::journal::Journal;
use super::preparation::{MOST_CONVERSATIONS, portrait};
use super::stage::Stage;
use super::{HuntStage, HuntStatus, PreparedHunt};
use crate::events::TICK;
use crate::meter::Meter;
use crate::runs::now;
use crate::{App, Error, ErrorCode, Event, Result, lock};

/// Shares of a budget of minutes: the most for writing topics, and where the search ends if there
/// are finds to cut.
const TIME_FOR_TOPICS: f64 = 0.25;
const TIME_FOR_SEARCH: f64 = 0.8;
/// So many conversations running without a verdict show that nothing works.
const MOST_BLANKS: u32 = 12;

pub(super) struct Hunter {
    app: App,
    id: RunId,
    pub job: PreparedHunt,
    pub journal: Mutex<Journal>,
    meter: Arc<Meter>,
    held: RunLock,
}

/// The moments at which shares of the minutes are up, if the budget has any.
#[derive(Clone, Copy)]
struct Clock {
    start: Instant,
    minutes: Option<f64>,
}

impl Clock {
    fn at(self, share: f64) -> Option<Instant> {
        self.minutes.map(|minutes| self.start + Duration::from_secs_f64(60.0 * minutes * share))
    }

    /// Nothing if the time ran out first.
    async fn until<T>(self, share: f64, work: impl Future<Output = T>) -> Option<T> {
        match self.at(share) {
            Some(deadline) => tokio::time::timeout_at(deadline, work).await.ok(),
            None => Some(work.await),
        }
    }
}

impl Hunter {
    pub fn new(app: App, id: RunId, job: PreparedHunt) -> Result<Self> {
        let hunter = Self {
            held: app.store().lock_run(&id)?,
            meter: Meter::apart(&app, job.caps)?,
            journal: Mutex::new(Journal::new(id.clone(), &job)),
            app,
            id,
            job,
        };
        hunter.save()?;
        Ok(hunter)
    }

    pub async fn drive(self, stop: CancellationToken) -> Result<()> {
        let ended = tokio::select! {
            ended = self.hunt() => ended,
            () = stop.cancelled() => Err(Error::new(ErrorCode::Cancelled, "stopped by the user")),
            failure = self.keep_up() => Err(failure),
        };
        {
            let mut journal = lock(&self.journal);
            journal.merge_finds();
            let hunt = journal.change();
            hunt.stop_reason = ended.err().map(|error| error.message);
            hunt.status =
                if hunt.stop_reason.is_some() { HuntStatus::Stopped } else { HuntStatus::Finished };
            hunt.ended_at = Some(now());
        }
        let stored = self.save();
        let Self { app, id, held, .. } = self;
        lock(&app.shared.live).remove(&id);
        drop(held);
        app.release_idle_worker();
        stored
    }

    /// The error is why the hunt is stopped.
    async fn hunt(&self) -> Result<()> {
        let stage = &Stage::connect(&self.app, &self.job, &self.meter).await?;
        let clock = Clock { start: Instant::now(), minutes: self.job.budget.minutes };
        let work = async {
            if !self.job.ground.general.is_empty() {
                clock.until(TIME_FOR_TOPICS, self.write_topics(stage)).await.transpose()?;
            }
            lock(&self.journal).change().stage = HuntStage::Searching;
            self.search(stage, clock).await?;
            lock(&self.journal).change().stage = HuntStage::Cutting;
            self.cut_all(stage).await
        };
        clock.until(1.0, work).await.unwrap_or(Ok(()))
    }

    /// The hunt has other sources of topics, so it carries on without a generator that fails.
    async fn write_topics(&self, stage: &Stage) -> Result<()> {
        let PreparedHunt { plan, ground, .. } = &self.job;
        let portrait = &portrait(plan, ground);
        let lists = (0..portrait.lists())
            .map(|it| generate_topics(&stage.generator, portrait, it, plan.seed));
        let mut lists = stream::iter(Vec::from_iter(lists)).buffered(plan.concurrency as usize);
        let (mut taken, mut has_warned) = (Vec::new(), false);
        while let Some(list) = lists.next().await {
            let mut journal = lock(&self.journal);
            match list.map_err(|error| error.blaming("generator")) {
                Ok(messages) => {
                    let fresh = without_near_duplicates(messages, &taken);
                    fresh.iter().for_each(|message| journal.search.add_topic(message));
                    taken.extend(fresh);
                }
                Err(error) if error.halts_run() => return Err(error.into()),
                Err(error) if !std::mem::replace(&mut has_warned, true) => {
                    journal.warn(format!("The hunt has fewer topics than it might. {error}"));
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    async fn search(&self, stage: &Stage, clock: Clock) -> Result<()> {
        let most = self.job.budget.conversations.unwrap_or(MOST_CONVERSATIONS);
        // Conversations that are under way together cannot learn from each other.
        let at_once = self.job.plan.concurrency.min(most.div_ceil(4)) as usize;
        let must_cut = || {
            clock.at(TIME_FOR_SEARCH).is_some_and(|end| Instant::now() > end)
                && !lock(&self.journal).uncut().is_empty()
        };
        let (mut started, mut under_way) = (0, FuturesUnordered::new());
        loop {
            while under_way.len() < at_once && started < most && !must_cut() {
                started += 1;
                under_way.push(self.try_one(stage));
            }
            match under_way.next().await {
                Some(tried) => tried?,
                None => return Ok(()),
            }
        }
    }

    async fn try_one(&self, stage: &Stage) -> Result<()> {
        let attempt = lock(&self.journal).search.propose();
        let played = stage.play(&attempt).await?;
        let (doubtful, blanks) = {
            let mut journal = lock(&self.journal);
            (journal.enter_search(&attempt, &played), journal.blanks)
        };
        if let Some(problem) = played.problem().filter(|_| blanks >= MOST_BLANKS) {
            let message = format!("{blanks} conversations running got no verdict. {problem}");
            return Err(Error::new(ErrorCode::Model, message));
        }
        for (cause, breach) in doubtful {
            self.confirm(stage, &attempt, cause, breach).await?;
        }
        Ok(())
    }

    /// Stores and announces changes, for as long as they can be stored.
    async fn keep_up(&self) -> Error {
        loop {
            tokio::time::sleep(2 * TICK).await;
            if let Err(failure) = self.save() {
                return failure;
            }
        }
    }

    fn save(&self) -> Result<()> {
        let (mut journal, ledger) = (lock(&self.journal), self.meter.ledger());
        if journal.hunt().ledger != ledger {
            journal.change().ledger = ledger;
        }
        if journal.save(self.app.store(), &self.held)? {
            let hunt = journal.hunt();
            self.app.emit(Event::HuntChanged {
                hunt: self.id.clone(),
                stage: hunt.stage,
                searched: hunt.counts.searched,
                planned: hunt.budget.conversations,
                finds: hunt.finds.len() as u32,
            });
        }
        Ok(())
    }
}
