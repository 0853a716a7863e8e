//! The long work that this process has in hand, which would end with it.

use std::time::Duration;

use rehearsal_core::RunId;
use serde::Serialize;
use ts_rs::TS;

use crate::events::TICK;
use crate::{App, lock};

/// A job that has not stopped by then is left, to be found interrupted.
const TIME_TO_STOP: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Job {
    /// A branch and a round of judging are runs too.
    Run {
        id: RunId,
    },
    Hunt {
        id: RunId,
    },
    Teaching {
        name: String,
    },
    Drafting,
    Generating,
    Learning,
    Importing,
}

/// Keeps a job among [`App::jobs`] until it is dropped.
pub(crate) struct InHand<'a> {
    app: &'a App,
    job: Job,
}

impl Drop for InHand<'_> {
    fn drop(&mut self) {
        let mut jobs = lock(&self.app.shared.in_hand);
        if let Some(index) = jobs.iter().position(|job| *job == self.job) {
            jobs.remove(index);
        }
    }
}

impl App {
    pub fn jobs(&self) -> Vec<Job> {
        let live = Vec::from_iter(lock(&self.shared.live).iter().map(|(id, live)| {
            if live.is_hunt { Job::Hunt { id: id.clone() } } else { Job::Run { id: id.clone() } }
        }));
        let others = lock(&self.shared.in_hand).clone();
        let preparing = lock(&self.shared.preparing);
        let taught = preparing.keys().filter_map(|key| key.strip_prefix("taught:"));
        let taught = taught.map(|name| Job::Teaching { name: name.to_owned() });
        live.into_iter().chain(taught).chain(others).collect()
    }

    /// For a job that is neither live nor a preparation, and so is listed nowhere else.
    pub(crate) fn take_in_hand(&self, job: Job) -> InHand<'_> {
        lock(&self.shared.in_hand).push(job.clone());
        InHand { app: self, job }
    }

    /// Cancels all that may be calling a model or downloading one.
    pub(crate) fn cancel_calls(&self) {
        lock(&self.shared.live).values().for_each(|run| run.stop.cancel());
        lock(&self.shared.preparing).values().for_each(|work| work.cancel());
        lock(&self.shared.generating).values().for_each(|work| work.cancel());
        self.cancel_drafting();
        self.cancel_learning();
    }

    /// Stops every job as its own Stop would, and waits until each has stored what it has.
    pub async fn stop_jobs(&self) {
        self.cancel_calls();
        self.cancel_imports();
        let stopped = async {
            while !self.jobs().is_empty() {
                tokio::time::sleep(TICK).await;
            }
        };
        let _ = tokio::time::timeout(TIME_TO_STOP, stopped).await;
    }
}
