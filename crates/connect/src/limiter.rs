//! How many requests a host gets at once. The limit halves when the host is overloaded, and creeps
//! back up while it copes, so that it settles near what the host can take.

use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

/// Requests that were sent together are refused together, which is one sign and not several.
const SAME_OVERLOAD: Duration = Duration::from_millis(200);

pub(crate) struct Limiter {
    state: Mutex<State>,
    freed: Notify,
}

struct State {
    limit: f64,
    ceiling: f64,
    active: u32,
    /// No request starts before this.
    resume_at: Option<Instant>,
    lowered_at: Option<Instant>,
}

/// A place within a host's limit, held for one attempt.
pub(crate) struct Turn(Arc<Limiter>);

impl Default for Limiter {
    fn default() -> Self {
        let (limit, ceiling) = (f64::INFINITY, f64::INFINITY);
        let state = State { limit, ceiling, active: 0, resume_at: None, lowered_at: None };
        Self { state: state.into(), freed: Notify::new() }
    }
}

impl Limiter {
    pub async fn turn(self: Arc<Self>) -> Turn {
        loop {
            let mut freed = pin!(self.freed.notified());
            freed.as_mut().enable();
            let resume_at = {
                let mut state = self.state();
                let resume_at = state.resume_at.filter(|at| *at > Instant::now());
                if resume_at.is_none() && f64::from(state.active + 1) <= state.limit {
                    state.active += 1;
                    return Turn(self.clone());
                }
                resume_at
            };
            match resume_at {
                Some(at) => sleep_until(at).await,
                None => freed.await,
            }
        }
    }

    pub fn keep_to(&self, most: u32) {
        let mut state = self.state();
        state.ceiling = f64::from(most.max(1));
        state.limit = state.limit.min(state.ceiling);
    }

    /// Lowers the limit, and has every request wait out `pause`.
    pub fn overloaded(&self, pause: Duration) {
        let (mut state, now) = (self.state(), Instant::now());
        state.resume_at = state.resume_at.max(Some(now + pause));
        if state.lowered_at.is_none_or(|at| now - at > SAME_OVERLOAD) {
            state.limit = (state.limit.min(f64::from(state.active + 1)) / 2.0).max(1.0);
            state.lowered_at = Some(now);
        }
    }

    /// Whether the host is busy with other requests of ours.
    pub fn is_busy(&self) -> bool {
        self.state().active > 0
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.active -= 1;
        // One more place for every two rounds of requests.
        state.limit = (state.limit + 0.5 / state.limit).min(state.ceiling);
        self.0.freed.notify_waiters();
    }
}
