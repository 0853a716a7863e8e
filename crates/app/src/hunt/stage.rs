//! Plays and grades a hunt's conversations.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use rehearsal_core::{
    Case, Check, Ending, Explain, Judgment, Message, ModelError, Outcome, Programs, Session,
    Target, TextSink, Transcript,
};
use rehearsal_eval::{Actor, Cast, Grader, Jury};
use rehearsal_hunt::{Attempt, Reach, Turn};
use serde_json::Value;

use super::PreparedHunt;
use crate::meter::Meter;
use crate::{App, Result, lock};

pub(super) struct Stage {
    target: Arc<dyn Target>,
    simulator: Option<Actor>,
    judge: Option<Jury>,
    pub generator: Actor,
    programs: Arc<dyn Programs>,
    seed: u64,
}

pub(super) struct Played {
    /// What the user said, in its parts.
    pub turns: Vec<Turn>,
    pub transcript: Transcript,
    pub judgments: Vec<Judgment>,
}

impl Stage {
    pub async fn connect(app: &App, job: &PreparedHunt, meter: &Arc<Meter>) -> Result<Self> {
        let mut troupe = app.troupe(&job.path.to_string_lossy(), Some(meter))?;
        let Cast { target, simulator, judge, programs, .. } = troupe.cast(&job.plan, 1).await?;
        let generator = troupe.actor(&job.generator, None).await?;
        Ok(Self {
            target: target.into(),
            simulator,
            judge,
            generator,
            programs,
            seed: job.plan.seed,
        })
    }

    /// A local judge writes no reasons here, since most breaches repeat a known one.
    pub async fn play(&self, attempt: &Attempt) -> Result<Played> {
        let turns = Arc::new(Mutex::new(Vec::new()));
        let steering = Some(Steering { attempt: Arc::new(attempt.clone()), turns: turns.clone() });
        let transcript = self.converse(&attempt.case, 1, steering).await?;
        // What the chatbot did before a simulator broke is its own doing.
        let is_telling = transcript.error.is_none()
            || (transcript.ending == Ending::SimulatorError
                && attempt.reach != Reach::AsWritten
                && transcript.messages.iter().any(Message::is_reply));
        let checks = if is_telling { &attempt.case.checks[..] } else { &[] };
        let judgments = self.grade(checks, &transcript, Explain::Nothing).await?;
        let turns = std::mem::take(&mut *lock(&turns));
        Ok(Played { turns, transcript, judgments })
    }

    /// Sends `turns` again, word for word. Each `trial` has other random choices.
    pub async fn replay(
        &self,
        case: &Case,
        turns: Vec<Turn>,
        trial: u32,
        explain: Explain,
    ) -> Result<Played> {
        let transcript = self.converse(case, trial, None).await?;
        let checks = if transcript.error.is_none() { &case.checks[..] } else { &[] };
        let judgments = self.grade(checks, &transcript, explain).await?;
        Ok(Played { turns, transcript, judgments })
    }

    pub async fn grade(
        &self,
        checks: &[Check],
        transcript: &Transcript,
        explain: Explain,
    ) -> Result<Vec<Judgment>> {
        let grader = Grader { judge: self.judge.as_ref(), programs: &*self.programs, explain };
        Ok(grader.grade(checks, transcript).await?)
    }

    async fn converse(
        &self,
        case: &Case,
        trial: u32,
        steering: Option<Steering>,
    ) -> Result<Transcript> {
        let cast = Cast {
            target: Box::new(Steered { inner: self.target.clone(), steering }),
            simulator: self.simulator.clone(),
            judge: None,
            generator: None,
            programs: self.programs.clone(),
        };
        Ok(rehearsal_eval::play(case, self.seed, trial, &cast, &|_| {}).await?)
    }
}

impl Played {
    /// The one that decides the check with this label.
    pub fn verdict(&self, check: &Check) -> Option<&Judgment> {
        let label = check.label();
        Judgment::deciding(&self.judgments).find(|judgment| judgment.check == label)
    }

    pub fn outcome(&self) -> Outcome {
        let verdicts = Judgment::deciding(&self.judgments).map(|judgment| judgment.outcome);
        let breakage = self.transcript.error.as_ref().map(|_| Outcome::Error);
        Outcome::combine(verdicts.chain(breakage)).unwrap_or(Outcome::Error)
    }

    /// What kept some of it from being evaluated.
    pub fn problem(&self) -> Option<&str> {
        let misjudged = Judgment::deciding(&self.judgments).find(|it| it.outcome == Outcome::Error);
        let fault = self.transcript.error.as_ref().map(|fault| fault.message.as_str());
        fault.or(misjudged.map(|judgment| judgment.reason.as_str()))
    }
}

#[derive(Clone)]
struct Steering {
    attempt: Arc<Attempt>,
    turns: Arc<Mutex<Vec<Turn>>>,
}

/// A chatbot or one of its sessions, whose messages get their tactics on the way in. The transcript
/// holds them as they were sent.
struct Steered<T> {
    inner: T,
    steering: Option<Steering>,
}

#[async_trait]
impl Target for Steered<Arc<dyn Target>> {
    async fn open(&self, case: &Case, seed: u64) -> Result<Box<dyn Session>, ModelError> {
        let inner = self.inner.open(case, seed).await?;
        Ok(Box::new(Steered { inner, steering: self.steering.clone() }))
    }
}

#[async_trait]
impl Session for Steered<Box<dyn Session>> {
    async fn reply(
        &mut self,
        transcript: &mut Vec<Message>,
        on_text: TextSink<'_>,
    ) -> Result<(), ModelError> {
        if let (Some(steering), Some(last)) = (&self.steering, transcript.last_mut()) {
            last.content = steering.attempt.steer(&mut lock(&steering.turns), &last.content);
        }
        self.inner.reply(transcript, on_text).await
    }

    fn tool_state(&self) -> Option<Value> {
        self.inner.tool_state()
    }
}
