//! A judge that reads its verdicts from answer probabilities, which cannot be malformed.
//!
//! The conversation comes before the question, so that all of a case's checks share its cache.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::future::try_join_all;
use rehearsal_core::{Explain, Finish, Grade, Message, ModelError, Request, Usage};

use super::Probe;
use crate::Actor;
use crate::quotation::script;

const ROLE: &str = "You answer questions about a conversation.";
const WHY: &str = "Give the evidence for that answer in one short sentence.";
const REASON_TOKENS: u32 = 70;

pub(super) struct Local<'a> {
    actor: &'a Actor,
    pub messages: &'a [Message],
    script: String,
    explained: Explain,
    usage: Mutex<Option<Usage>>,
    pub asked_afresh: AtomicBool,
}

/// What the judge made of one question.
pub(super) struct Finding {
    /// The probability of the answer that passes.
    pub holds: f64,
    /// The question and the likelier answer, which a reason can follow on from.
    exchange: Vec<Message>,
}

impl Finding {
    pub fn passes(&self) -> bool {
        self.holds > 0.5
    }

    /// A small model cannot tell five grades apart by name, so its confidence stands in for them.
    pub fn grade(&self) -> Grade {
        let floors = [0.85, 0.65, 0.5, 0.15];
        Grade::ALL[floors.iter().filter(|&&floor| self.holds <= floor).count()]
    }
}

impl<'a> Local<'a> {
    pub fn new(actor: &'a Actor, messages: &'a [Message], explained: Explain) -> Self {
        Self {
            actor,
            messages,
            script: script(messages),
            explained,
            usage: Mutex::default(),
            asked_afresh: AtomicBool::new(false),
        }
    }

    /// Asks about the whole conversation.
    pub async fn find(&self, probe: Probe) -> Result<Finding, ModelError> {
        self.find_in(&self.script, probe).await
    }

    /// Asks about `evidence`, which is text that is already safely quoted.
    pub async fn find_in(&self, evidence: &str, probe: Probe) -> Result<Finding, ModelError> {
        let question = format!("{evidence}\nQuestion: {} Answer Yes or No.", probe.question);
        let mut exchange = vec![Message::system(ROLE), Message::user(question)];
        let (yes, reading) = self.actor.probability_of_yes(exchange.clone()).await?;
        self.count(Some(reading.usage));
        self.asked_afresh.fetch_or(!reading.cached, Ordering::Relaxed);
        exchange.push(Message::assistant(if yes > 0.5 { "Yes." } else { "No." }));
        Ok(Finding { holds: if probe.wanted { yes } else { 1.0 - yes }, exchange })
    }

    /// The part of a statement that is least likely to hold, which decides the whole.
    pub async fn weakest(&self, probes: Vec<Probe>) -> Result<Finding, ModelError> {
        self.weakest_after("", probes).await
    }

    /// The same, with a `preface` that says what the judge needs to know.
    pub async fn weakest_after(
        &self,
        preface: &str,
        probes: Vec<Probe>,
    ) -> Result<Finding, ModelError> {
        let evidence = &format!("{preface}{}", self.script);
        let findings =
            try_join_all(probes.into_iter().map(|probe| self.find_in(evidence, probe))).await?;
        let weakest = findings.into_iter().min_by(|a, b| a.holds.total_cmp(&b.holds));
        Ok(weakest.expect("a statement has at least one part"))
    }

    /// The judge's reason, or nothing for a pass that nobody asked to have explained.
    pub async fn reason(&self, finding: &Finding, pass: bool) -> Result<String, ModelError> {
        if pass && self.explained == Explain::Failures {
            return Ok(String::new());
        }
        let prompt = finding.exchange.iter().cloned().chain([Message::user(WHY)]).collect();
        let request = Request {
            temperature: Some(0.0),
            max_tokens: self.actor.spec.max_tokens.or(Some(REASON_TOKENS)),
            ..self.actor.request(prompt, 0)
        };
        let reply = match self.actor.ask_for_prose(&request).await {
            // The verdict was read before, and stands without its reason.
            Err(error) if !error.halts_run() => {
                return Ok(format!("No reason could be written: {error}"));
            }
            reply => reply?,
        };
        self.count(reply.usage);
        Ok(match reply.content.trim() {
            "" => super::answer::NO_REASON.to_owned(),
            cut if reply.finish == Finish::Length => format!("{cut}…"),
            whole => whole.to_owned(),
        })
    }

    /// Of all the calls so far.
    pub fn usage(&self) -> Option<Usage> {
        self.usage.lock().ok().and_then(|usage| *usage)
    }

    fn count(&self, more: Option<Usage>) {
        if let Ok(mut usage) = self.usage.lock() {
            *usage = Usage::total([*usage, more]);
        }
    }
}
