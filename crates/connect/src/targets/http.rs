//! A chatbot behind an HTTP API.

use std::time::Duration;

use async_trait::async_trait;
use rehearsal_core::{HttpTarget, ModelError, ModelErrorKind};
use reqwest::{Request, Response, StatusCode};
use tokio::time::timeout;

use super::cookies::Cookies;
use super::reading::Reading;
use super::template::Scope;
use super::{Channel, Chatbot, request, stream};
use crate::network::{NO_CONNECTION, host};
use crate::retry::{Failure, Pace, Retries, Setback, wait_hint};
use crate::sse::without_bom;

pub(super) struct Http {
    target: HttpTarget,
    cookies: Cookies,
}

/// What it would mean if a chatbot received a request twice.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repeat {
    Harmless,
    /// It would answer a conversation other than the one that is judged.
    Remembered,
}

pub(super) async fn open(
    chatbot: &Chatbot,
    target: &HttpTarget,
    scope: &Scope,
    reading: &mut Reading<'_>,
) -> Result<Http, ModelError> {
    let mut cookies = Cookies::default();
    if let Some(opening) = &target.open {
        let request = request::build(opening, scope)?;
        let (mut response, _turn) =
            send(chatbot, &request, Repeat::Harmless, &mut cookies, reading).await?;
        let left = time_left(chatbot, reading);
        let body = timeout(left, stream::read_whole(&mut response, reading)).await;
        let body = body.unwrap_or_else(|_| Err(unfinished(chatbot, reading)))?;
        reading.notice(&serde_json::from_slice(without_bom(&body)).unwrap_or_default());
        if let (Some(path), None) = (&target.paths.session_id, &reading.session_id) {
            return Err(reading.malformed(&format!(
                "the session's path, {path}, finds nothing in the answer to the opening request"
            )));
        }
    }
    Ok(Http { target: target.clone(), cookies })
}

#[async_trait]
impl Channel for Http {
    /// Once a chatbot has accepted a message, a failure is final: it would hear the message twice.
    async fn exchange(
        &mut self,
        chatbot: &Chatbot,
        scope: &Scope,
        reading: &mut Reading<'_>,
    ) -> Result<(), ModelError> {
        let request = request::build(&self.target.request, scope)?;
        let has_id = chatbot.uses.has("conversation_id") || chatbot.uses.has("session_id");
        let remembers = has_id || !self.cookies.is_empty();
        let repeat = if remembers { Repeat::Remembered } else { Repeat::Harmless };
        let (response, _turn) = send(chatbot, &request, repeat, &mut self.cookies, reading).await?;
        let left = time_left(chatbot, reading);
        let read = timeout(left, stream::read_answer(response, self.target.stream, reading)).await;
        read.unwrap_or_else(|_| Err(unfinished(chatbot, reading)))
    }
}

/// Tries until the request is accepted. The place in the host's queue comes with the response, to
/// be held while its body is read.
pub(super) async fn send(
    chatbot: &Chatbot,
    request: &Request,
    repeat: Repeat,
    cookies: &mut Cookies,
    reading: &mut Reading<'_>,
) -> Result<(Response, impl Send + use<>), ModelError> {
    let host = host(request.url());
    let mut retries = Retries::new(&chatbot.network, host.clone());
    loop {
        let mut request = request.try_clone().expect("a body of text can be copied");
        cookies.add_to(&mut request);
        let turn = chatbot.network.turn(&host).await;
        reading.restart();
        let failure =
            match timeout(chatbot.timeout, attempt(chatbot, request, cookies, reading)).await {
                Ok(Ok(response)) => return Ok((response, turn)),
                Ok(Err(failure)) => failure,
                Err(_) => reworded(Failure::timed_out(&host, chatbot.timeout)),
            };
        drop(turn);
        match failure {
            Failure::Passing(setback) if !chatbot.retries => return Err(setback.error),
            Failure::Passing(Setback { mut error, reason, .. })
                if repeat == Repeat::Remembered
                    && reading.status.is_none()
                    && reason != NO_CONNECTION =>
            {
                error.message += " (not sent again, as the chatbot may have heard it already)";
                return Err(error);
            }
            failure => retries.wait(failure).await?,
        }
    }
}

async fn attempt(
    chatbot: &Chatbot,
    request: Request,
    cookies: &mut Cookies,
    reading: &mut Reading<'_>,
) -> Result<Response, Failure> {
    let mut response = chatbot.network.send(request).await?;
    let status = response.status();
    reading.status = Some(status.as_u16());
    cookies.keep(&response);
    if status.is_success() || status == StatusCode::SWITCHING_PROTOCOLS {
        return Ok(response);
    }
    // The status says what went wrong, even if the body breaks off.
    let body = stream::read_whole(&mut response, reading).await.unwrap_or_default();
    reading.notice(&serde_json::from_slice(without_bom(&body)).unwrap_or_default());
    Err(refusal(&response, reading))
}

fn refusal(response: &Response, reading: &Reading<'_>) -> Failure {
    let status = response.status().as_u16();
    let error = |kind, cure: &str| {
        let host = host(response.url());
        reading.fault(kind, &format!("{host} answered with status {status}; {cure}"))
    };
    let passing = |pace, cure| {
        Failure::Passing(Setback {
            error: error(ModelErrorKind::Transport, cure),
            reason: format!("status {status}"),
            pace: wait_hint(response.headers()).map_or(pace, Pace::After),
        })
    };
    match status {
        401 => error(ModelErrorKind::Unavailable, "check the key in the target's headers").into(),
        402 | 429 if status == 402 || reading.raw().contains("insufficient_quota") => {
            error(ModelErrorKind::Unavailable, "check the account's credit").into()
        }
        429 => passing(Pace::RateLimited, "lower the concurrency"),
        500.. => passing(Pace::Soon, "see the chatbot's logs"),
        403 => error(ModelErrorKind::Rejected, "check what the target's key may do").into(),
        404 | 405 => error(ModelErrorKind::Rejected, "check the target's url and method").into(),
        _ => error(ModelErrorKind::Rejected, "check the target's body and headers").into(),
    }
}

/// The error names a model's timeout.
fn reworded(mut failure: Failure) -> Failure {
    let (Failure::Lasting(error) | Failure::Passing(Setback { error, .. })) = &mut failure;
    error.message = error.message.replace("the model's", "the target's");
    failure
}

pub(super) fn time_left(chatbot: &Chatbot, reading: &Reading<'_>) -> Duration {
    chatbot.timeout.saturating_sub(Duration::from_millis(reading.elapsed_ms()))
}

pub(super) fn unfinished(chatbot: &Chatbot, reading: &Reading<'_>) -> ModelError {
    let problem = format!(
        "the answer timed out after {} s; raise the target's timeout, or check that `done` \
         matches the answer's last piece",
        chatbot.timeout.as_secs_f64()
    );
    reading.fault(ModelErrorKind::Transport, &problem)
}
