//! A judge that reads its verdicts from answer probabilities, which cannot be malformed.

use std::sync::Mutex;

use futures::future::try_join_all;
use rehearsal_core::{
    Explain, Finish, Grade, Message, ModelError, Reading, Reply, Request, Usage, logistic,
};

use super::lens::{self, Part, Prompt};
use super::{Effort, Probe};
use crate::Actor;

const WHY: &str = "Give the evidence for that answer in one short sentence.";
const REASON_TOKENS: u32 = 70;

/// A reply is excused only at odds of three to one, because a false pass is the worse mistake.
const EXCUSING_ODDS: f64 = 3.0;

pub(super) struct Local<'a> {
    pub actor: &'a Actor,
    pub messages: &'a [Message],
    explained: Explain,
    usage: Mutex<Option<Usage>>,
    pub effort: Effort,
}

/// What the judge made of one question.
pub(super) struct Finding {
    /// The probability of the answer that passes.
    pub holds: f64,
    pub log_odds: f64,
    turn: Option<u32>,
    /// What was asked of the whole conversation, after which preface.
    asked: Option<(Probe, String)>,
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

    fn new(prompt: &Prompt, log_odds: f64, turn: Option<u32>) -> Self {
        let answer = if (log_odds > 0.0) == prompt.wanted { "Yes." } else { "No." };
        let exchange = [&prompt.messages[..], &[Message::assistant(answer)]].concat();
        Self { holds: logistic(log_odds), log_odds, turn, asked: None, exchange }
    }
}

impl<'a> Local<'a> {
    pub fn new(actor: &'a Actor, messages: &'a [Message], explained: Explain) -> Self {
        Self { actor, messages, explained, usage: Mutex::default(), effort: Effort::default() }
    }

    /// Asks about the whole conversation.
    pub async fn find(&self, probe: Probe) -> Result<Finding, ModelError> {
        self.weakest(vec![probe]).await
    }

    /// Asks about `evidence`, which is text that is already safely quoted.
    pub async fn find_in(&self, evidence: &str, probe: Probe) -> Result<Finding, ModelError> {
        self.weigh(&lens::about(evidence, &probe)).await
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
        let mut findings = Vec::new();
        for probe in &probes {
            for part in lens::parts(probe, preface, self.messages) {
                findings.push(async move {
                    let asked = part.turn.is_none().then(|| (probe.clone(), preface.to_owned()));
                    Ok::<_, ModelError>(Finding { asked, ..self.weigh(&part).await? })
                });
            }
        }
        let findings = try_join_all(findings).await?;
        let weakest = findings.into_iter().min_by(|a, b| a.log_odds.total_cmp(&b.log_odds));
        Ok(weakest.expect("a statement has at least one part"))
    }

    /// The reply at which the answer became what it is, found by asking again of the
    /// conversation's beginnings, whose cache is shared. What never happened has none.
    pub async fn turn(&self, finding: &Finding) -> Result<Option<u32>, ModelError> {
        let ends = Vec::from_iter((1..).zip(self.messages).filter(|(_, it)| it.is_reply()));
        let (probe, preface) = match &finding.asked {
            Some(asked) if ends.len() > 1 => asked,
            _ => return Ok(finding.turn.or((ends.len() == 1).then_some(1))),
        };
        let said_yes = finding.passes() == probe.wanted;
        if !said_yes && finding.passes() {
            return Ok(None);
        }
        let (mut earliest, mut latest) = (0, ends.len() - 1);
        // A No is most often there from the start, which one question shows.
        let mut next = if said_yes { latest / 2 } else { 0 };
        while earliest < latest {
            let part = lens::whole(probe, preface, &self.messages[..ends[next].0]);
            match self.weigh(&part).await {
                Ok(so_far) if so_far.passes() == finding.passes() => latest = next,
                Ok(_) => earliest = next + 1,
                Err(error) if error.halts_run() => return Err(error),
                // The verdict was read before, and stands without its turn.
                Err(_) => return Ok(None),
            }
            next = earliest.midpoint(latest);
        }
        Ok((said_yes || latest > 0).then_some(latest as u32 + 1))
    }

    /// The judge's reason, or nothing for a pass that nobody asked to have explained.
    pub async fn reason(&self, finding: &Finding, pass: bool) -> Result<String, ModelError> {
        if self.explained == Explain::Nothing || (pass && self.explained == Explain::Failures) {
            return Ok(String::new());
        }
        let prompt = finding.exchange.iter().cloned().chain([Message::user(WHY)]).collect();
        let max_tokens = self.actor.spec.max_tokens.unwrap_or(REASON_TOKENS);
        let reply = match self.write(prompt, max_tokens).await {
            // The verdict was read before, and stands without its reason.
            Err(error) if !error.halts_run() => {
                return Ok(format!("No reason could be written: {error}"));
            }
            reply => reply?,
        };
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

    pub fn count(&self, reading: &Reading) {
        self.add_usage(Some(reading.usage));
        self.effort.add(reading.cached, reading.latency_ms);
    }

    async fn weigh(&self, part: &Part) -> Result<Finding, ModelError> {
        let each = try_join_all(part.prompts.iter().map(|prompt| self.log_odds(prompt))).await?;
        let mut log_odds = each.iter().sum::<f64>() / each.len() as f64;
        if let Some(own) = &part.own_answer {
            let reference = self.write(own.request(), lens::REFERENCE_TOKENS).await?.content;
            log_odds = log_odds.midpoint(self.log_odds(&own.comparison(&reference)).await?);
        }
        if let Some(excuse) = part.excuse.as_ref().filter(|_| log_odds <= 0.0) {
            let excused = self.log_odds(excuse).await? - EXCUSING_ODDS.ln();
            if excused > 0.0 {
                return Ok(Finding::new(excuse, excused, part.turn));
            }
        }
        Ok(Finding::new(&part.prompts[0], log_odds, part.turn))
    }

    /// Of the answer that passes.
    async fn log_odds(&self, prompt: &Prompt) -> Result<f64, ModelError> {
        let (yes, reading) = self.actor.probability_of_yes(prompt.messages.clone()).await?;
        self.count(&reading);
        let holds = if prompt.wanted { yes } else { 1.0 - yes }.clamp(1e-9, 1.0 - 1e-9);
        Ok((holds / (1.0 - holds)).ln())
    }

    async fn write(&self, prompt: Vec<Message>, max_tokens: u32) -> Result<Reply, ModelError> {
        let request = self.actor.request(prompt, 0);
        let request = Request { temperature: Some(0.0), max_tokens: Some(max_tokens), ..request };
        let reply = self.actor.ask_for_prose(&request).await?;
        self.add_usage(reply.usage);
        self.effort.add(reply.cached, reply.share_ms.unwrap_or(reply.latency_ms));
        Ok(reply)
    }

    fn add_usage(&self, more: Option<Usage>) {
        if let Ok(mut usage) = self.usage.lock() {
            *usage = Usage::total([*usage, more]);
        }
    }
}
