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
}

impl App {
    pub fn jobs(&self) -> Vec<Job> {
        let live = Vec::from_iter(lock(&self.shared.live).iter().map(|(id, live)| {
            if live.is_hunt { Job::Hunt { id: id.clone() } } else { Job::Run { id: id.clone() } }
        }));
        let preparing = lock(&self.shared.preparing);
        let taught = preparing.keys().filter_map(|key| key.strip_prefix("taught:"));
        live.into_iter().chain(taught.map(|name| Job::Teaching { name: name.to_owned() })).collect()
    }

    /// Stops every job as its own Stop would, and waits until each has stored what it has.
    pub async fn stop_jobs(&self) {
        lock(&self.shared.live).values().for_each(|run| run.stop.cancel());
        lock(&self.shared.preparing).values().for_each(|work| work.cancel());
        let stopped = async {
            while !self.jobs().is_empty() {
                tokio::time::sleep(TICK).await;
            }
        };
        let _ = tokio::time::timeout(TIME_TO_STOP, stopped).await;
    }
}
