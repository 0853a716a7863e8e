use std::time::{Duration, SystemTime};

use rehearsal_core::{ModelError, ModelErrorKind};
use reqwest::header::HeaderMap;

use crate::{Network, Wait};

const MAX_ATTEMPTS: u32 = 5;
/// Each costs the whole timeout, and the provider may charge for it.
const MAX_TIMEOUTS: u32 = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
/// Rate limits are counted by the minute, so a quick retry would be wasted.
const FIRST_BACK_OFF_WHEN_LIMITED: Duration = Duration::from_secs(2);

/// Why one attempt gave no answer.
pub(crate) enum Failure {
    /// Trying again would not help.
    Lasting(ModelError),
    Passing(Setback),
}

pub(crate) struct Setback {
    /// What the caller gets if this was the last attempt.
    pub error: ModelError,
    /// A few words of our own, shown during the wait. They never quote the server.
    pub reason: String,
    pub pace: Pace,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    Soon,
    RateLimited,
    TimedOut,
    /// The server said how long to wait.
    After(Duration),
}

impl Failure {
    pub fn passing(reason: &str, message: String) -> Self {
        let error = ModelError::new(ModelErrorKind::Transport, message);
        Self::Passing(Setback { error, reason: reason.to_owned(), pace: Pace::Soon })
    }

    pub fn timed_out(host: &str, limit: Duration) -> Self {
        let message = format!(
            "{host} timed out after {} s; raise the model's timeout, or lower the concurrency if \
             the server takes one request at a time",
            limit.as_secs_f64()
        );
        let error = ModelError::new(ModelErrorKind::Transport, message);
        Self::Passing(Setback { error, reason: "timed out".to_owned(), pace: Pace::TimedOut })
    }

    /// Keeps `received` as the error's raw text, unless it has some already.
    pub fn or_raw(mut self, received: &str) -> Self {
        let (Self::Lasting(error) | Self::Passing(Setback { error, .. })) = &mut self;
        if error.raw.is_none() && !received.is_empty() {
            error.raw = Some(received.to_owned());
        }
        self
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        Self::Lasting(error)
    }
}

/// Counts the attempts at one call.
pub(crate) struct Retries<'a> {
    network: &'a Network,
    host: String,
    attempts: u32,
    timeouts: u32,
}

impl<'a> Retries<'a> {
    pub fn new(network: &'a Network, host: String) -> Self {
        Self { network, host, attempts: 0, timeouts: 0 }
    }

    /// Waits until the next attempt is due, or gives the error that ends the call.
    pub async fn wait(&mut self, failure: Failure) -> Result<(), ModelError> {
        let Setback { mut error, reason, pace } = match failure {
            Failure::Lasting(error) => return Err(error),
            Failure::Passing(setback) => setback,
        };
        self.attempts += 1;
        let limiter = self.network.limiter(&self.host);
        // A request that timed out behind our others says nothing of how long it takes alone.
        self.timeouts += u32::from(pace == Pace::TimedOut && !limiter.is_busy());
        let back_off = |first: Duration| first * 2u32.pow(self.attempts - 1);
        let pause = match pace {
            Pace::After(hint) if hint > LONGEST_WAIT => {
                error.kind = ModelErrorKind::Unavailable;
                error.message = format!(
                    "{} asks for a wait of {} s, so try again after that: {}",
                    self.host,
                    hint.as_secs(),
                    error.message
                );
                return Err(error);
            }
            // Jitter keeps parallel calls from coming back together, and never shortens a hint.
            Pace::After(hint) => hint.mul_f64(1.0 + 0.1 * fastrand::f64()),
            Pace::RateLimited => jitter(back_off(FIRST_BACK_OFF_WHEN_LIMITED)),
            Pace::Soon | Pace::TimedOut => jitter(back_off(FIRST_BACK_OFF)),
        };
        match pace {
            Pace::After(hint) => limiter.overloaded(hint),
            Pace::RateLimited | Pace::TimedOut => limiter.overloaded(Duration::ZERO),
            Pace::Soon => {}
        }
        if self.attempts == MAX_ATTEMPTS || self.timeouts == MAX_TIMEOUTS {
            error.message += &format!(" (tried {} times)", self.attempts);
            return Err(error);
        }
        let seconds = pause.as_secs_f64();
        self.network.announce(Wait { host: self.host.clone(), seconds, reason });
        tokio::time::sleep(pause).await;
        Ok(())
    }
}

fn jitter(pause: Duration) -> Duration {
    pause.mul_f64(0.5 + 0.5 * fastrand::f64())
}

/// How long a response's headers ask us to wait.
pub(crate) fn wait_hint(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let milliseconds = header("retry-after-ms").and_then(seconds).map(|number| number / 1000);
    milliseconds.or_else(|| {
        let text = header("retry-after")?;
        seconds(text).or_else(|| {
            httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok()
        })
    })
}

pub(crate) fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}
