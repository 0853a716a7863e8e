//! The call loop that all providers share.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use rehearsal_core::{Api, Model, ModelError, ModelErrorKind, Reply, Request, TextSink};
use serde_json::Value;
use tokio::time::timeout;

use super::complaint::Complaint;
use super::concession::{self, Concession, Concessions};
use super::draft::Draft;
use super::server::Server;
use super::wire::{Ask, Trouble};
use super::{history, response};
use crate::reply_text::{Habits, ReplyText};
use crate::retry::{Failure, Retries};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

pub(super) struct HostedModel {
    server: Server,
    fingerprint: String,
    timeout: Duration,
    concessions: Mutex<Concessions>,
    habits: Habits,
}

#[async_trait]
impl Model for HostedModel {
    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    async fn generate(&self, request: Request, on_text: TextSink<'_>) -> Result<Reply, ModelError> {
        let Server { endpoint, network, wire, .. } = &self.server;
        let mut text = ReplyText::new(on_text, endpoint.key.as_ref(), &self.habits);
        let mut retries = Retries::new(network, endpoint.host());
        loop {
            let turn = network.turn(endpoint.host()).await;
            let concessions = self.concessions().clone();
            let ask = self.ask(&request, &concessions);
            let body = wire.body(&ask);
            let outcome = timeout(self.timeout, self.attempt(&ask, &body, &mut text)).await;
            drop(turn);
            let failure = match outcome {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(Trouble::Complaint(complaint))) => {
                    if let Some(concession) = self.concession(&complaint, &ask, &body) {
                        self.concessions().add(concession);
                        continue;
                    }
                    let setting = concession::refused_setting(&complaint, &ask);
                    complaint.into_failure(&self.server, setting)
                }
                Ok(Err(trouble)) => self.server.failure(trouble),
                Err(_) => Failure::timed_out(&endpoint.host(), self.timeout),
            };
            let failure = failure.or_raw(&text.partial());
            retries.wait(failure).await.map_err(|error| endpoint.scrub(error))?;
        }
    }
}

impl HostedModel {
    pub fn new(server: Server) -> Result<Self, ModelError> {
        let spec = &server.spec;
        let timeout = spec.timeout.map_or(Ok(DEFAULT_TIMEOUT), Duration::try_from_secs_f64);
        let Some(timeout) = timeout.ok().filter(|timeout| !timeout.is_zero()) else {
            let message = format!("the timeout of {spec} must be a number of seconds above zero");
            return Err(ModelError::new(ModelErrorKind::Rejected, message));
        };
        let at_once = server.wire.answers_at_once();
        Ok(Self {
            fingerprint: fingerprint(&server),
            timeout,
            concessions: Mutex::default(),
            habits: if at_once { Habits::answering_at_once() } else { Habits::default() },
            server,
        })
    }

    fn ask<'a>(&'a self, request: &'a Request, concessions: &'a Concessions) -> Ask<'a> {
        let mut messages = history::sendable(request, &self.fingerprint);
        let without_system = concessions.has(Concession::NoSystemRole);
        if without_system {
            history::speak_system_as_user(&mut messages);
        }
        if without_system
            || concessions.has(Concession::Alternation)
            || self.server.wire.demands_alternation()
        {
            messages = history::alternating(messages);
        }
        Ask { spec: &self.server.spec, request, messages, concessions }
    }

    async fn attempt(
        &self,
        ask: &Ask<'_>,
        body: &Value,
        text: &mut ReplyText<'_>,
    ) -> Result<Reply, Trouble> {
        let wire = self.server.wire.as_ref();
        text.start_attempt();
        let mut draft = Draft::new(self.server.endpoint.host(), text, Instant::now());
        let mut response = self.server.send(wire.url(ask), Some(body)).await?;
        response::read(&mut response, wire, &mut draft).await?;
        wire.verify(ask, &draft)?;
        let reply = draft.into_reply(&self.fingerprint);
        response::drain(response).await;
        Ok(reply)
    }

    /// The concession that answers a complaint. It must change what this call sent, whatever a
    /// parallel call has conceded since; so none is made twice, and adapting comes to an end.
    fn concession(&self, complaint: &Complaint, sent: &Ask, body: &Value) -> Option<Concession> {
        let wire = &self.server.wire;
        Concession::answering(complaint).find(|&concession| {
            let mut concessions = sent.concessions.clone();
            concessions.add(concession);
            let next = self.ask(sent.request, &concessions);
            wire.body(&next) != *body || wire.url(&next) != wire.url(sent)
        })
    }

    fn concessions(&self) -> MutexGuard<'_, Concessions> {
        self.concessions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Holds the settings that shape a reply and are not part of a [`Request`].
fn fingerprint(Server { spec, endpoint, .. }: &Server) -> String {
    let settings = [
        spec.reasoning_effort.as_ref().map(|effort| format!(" reasoning_effort={effort}")),
        (spec.api == Some(Api::Responses)).then(|| " api=responses".to_owned()),
        spec.api_version.as_ref().map(|version| format!(" api_version={version}")),
        spec.context_length.map(|tokens| format!(" context_length={tokens}")),
    ];
    format!("{spec}@{}{}", endpoint.base, settings.into_iter().flatten().collect::<String>())
}
