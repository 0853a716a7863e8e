//! One request, from its prompt to its last event.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rehearsal_core::worker::Event;
use rehearsal_core::{
    Finish, Inspection, ModelErrorKind, Question, Reading, Reply, Request, Usage,
};

use super::Model;
use super::constraint::Constraint;
use super::inspection::Gathering;
use super::sampler::{Sampler, probabilities};
use crate::chat::{CallReader, Prompt, ReplyText, TOOL_RESULT};
use crate::decoder::{Cache, Depth, Tap};
use crate::responder::Responder;

const DEFAULT_TEMPERATURE: f32 = 0.7;
const DEFAULT_MAX_TOKENS: u32 = 512;

pub struct Job {
    /// The prompt, then the reply so far. The cache holds the ones that have been read.
    pub tokens: Vec<u32>,
    pub cache: Cache,
    pub responder: Arc<Responder>,
    pub depth: Depth,
    /// Its share of the passes that it has been in.
    pub busy: Duration,
    goal: Goal,
    gathering: Option<Gathering>,
    usage: Usage,
    /// How many tokens the cache had when the job started.
    inherited: usize,
    started: Instant,
    first_token_ms: Option<u64>,
    finished: bool,
}

enum Goal {
    Reply(Box<Writing>),
    /// The tokens that count towards each answer.
    Answers(Vec<Vec<u32>>),
}

struct Writing {
    sampler: Sampler,
    constraint: Option<Constraint>,
    text: ReplyText,
    calls: CallReader,
    max_tokens: u64,
}

impl Job {
    pub fn writing(request: Request, model: &Model, responder: Arc<Responder>) -> Result<Self> {
        let Request { messages, tools, opening, .. } = &request;
        let prompt = model.chat.prompt(messages, tools, opening, model.decoder.config().window)?;
        let writing = Writing::new(request, &prompt, model)?;
        Ok(Self::new(prompt.tokens, Goal::Reply(Box::new(writing)), responder))
    }

    pub fn reading(question: &Question, model: &Model, responder: Arc<Responder>) -> Result<Self> {
        let Question { messages, opening, answers } = question;
        let prompt = model.chat.prompt(messages, &[], opening, model.decoder.config().window)?;
        Ok(Self::new(prompt.tokens, Goal::Answers(model.chat.answer_tokens(answers)?), responder))
    }

    pub fn inspecting(
        inspection: &Inspection,
        model: &Model,
        responder: Arc<Responder>,
    ) -> Result<Self> {
        let Question { messages, opening, answers } = &inspection.question;
        let prompt = model.chat.prompt(messages, &[], opening, model.decoder.config().window)?;
        let gathering = Gathering::new(inspection, &prompt.tokens, model)?;
        let (depth, answers) = match gathering.depths().max() {
            Some(deepest) if answers.is_empty() => (Depth::Layers(deepest), Vec::new()),
            _ => (Depth::Logits, model.chat.answer_tokens(answers)?),
        };
        let job = Self::new(prompt.tokens, Goal::Answers(answers), responder);
        Ok(Self { depth, gathering: Some(gathering), ..job })
    }

    fn new(tokens: Vec<u32>, goal: Goal, responder: Arc<Responder>) -> Self {
        Self {
            usage: Usage { input_tokens: tokens.len() as u64, output_tokens: 0 },
            tokens,
            cache: Cache::default(),
            responder,
            depth: Depth::Logits,
            busy: Duration::ZERO,
            goal,
            gathering: None,
            inherited: 0,
            started: Instant::now(),
            first_token_ms: None,
            finished: false,
        }
    }

    /// Leaves the queue, with a cache that has read some of the prompt.
    pub fn start(self, cache: Cache) -> Self {
        Self { inherited: cache.tokens().len(), cache, started: Instant::now(), ..self }
    }

    pub fn unread(&self) -> usize {
        self.tokens.len() - self.cache.tokens().len()
    }

    /// What it could take from another's cache. The last token is always read, for its logits.
    pub fn shareable(&self) -> &[u32] {
        let first_needed = self.gathering.as_ref().and_then(Gathering::first_needed);
        &self.tokens[..first_needed.unwrap_or(self.tokens.len() - 1)]
    }

    /// The layer counts after which it wants states.
    pub fn tapped(&self) -> impl Iterator<Item = usize> {
        self.gathering.iter().flat_map(Gathering::depths)
    }

    /// Takes the states of the `count` tokens that it has just read, from row `first` of the taps.
    pub fn gather(&mut self, count: usize, first: usize, taps: &[Tap]) {
        let read = self.cache.tokens().len();
        if let Some(gathering) = &mut self.gathering {
            gathering.add(read - count..read, first, taps);
        }
    }

    /// The tokens whose cache it shares with no earlier sequence.
    pub fn own_tokens(&self) -> usize {
        self.tokens.len() - self.inherited
    }

    pub fn is_over(&self) -> bool {
        self.finished || self.responder.is_cancelled()
    }

    /// Acts on the logits that follow the last token.
    pub fn take(&mut self, logits: &[f32], model: &Model) {
        // A schema may prove too complex only now, which is no reason to fail the whole batch.
        if let Err(error) = self.advance(logits, model) {
            self.responder.fail(ModelErrorKind::Rejected, &error);
            self.finished = true;
        }
    }

    fn advance(&mut self, logits: &[f32], model: &Model) -> Result<()> {
        let writing = match &mut self.goal {
            Goal::Reply(writing) => writing,
            Goal::Answers(answers) => {
                let reading = Reading {
                    probabilities: probabilities(logits, answers),
                    usage: self.usage,
                    cached: false,
                    latency_ms: self.busy.as_millis() as u64,
                };
                let event = match &mut self.gathering {
                    Some(gathering) => Event::States(gathering.finish(reading)),
                    None => Event::Reading(reading),
                };
                self.end(event);
                return Ok(());
            }
        };
        let stream = |text: String| {
            if !text.is_empty() {
                self.responder.send(Event::Text(text));
            }
        };
        let token = match &mut writing.constraint {
            Some(constraint) => writing.sampler.sample(&constraint.restrict(logits)?)?,
            None => writing.sampler.sample(logits)?,
        };
        self.usage.output_tokens += 1;
        self.first_token_ms.get_or_insert(self.started.elapsed().as_millis() as u64);
        let mut ended = model.chat.ends_reply(token);
        if !ended {
            stream(writing.calls.push(&writing.text.push(&model.chat.reply_bytes(token))));
            if let Some(constraint) = &mut writing.constraint {
                ended = constraint.advance(token)?;
            }
        }
        let finish = if ended || writing.text.is_stopped() {
            Finish::Complete
        } else if self.usage.output_tokens == writing.max_tokens {
            Finish::Length
        } else {
            self.tokens.push(token);
            return Ok(());
        };
        let (rest, content, tool_calls) = writing.calls.finish(&writing.text.finish().0);
        stream(rest);
        let (usage, latency_ms) = (Some(self.usage), self.started.elapsed().as_millis() as u64);
        self.end(Event::Reply(Reply {
            content,
            tool_calls,
            finish,
            usage,
            latency_ms,
            first_token_ms: self.first_token_ms,
            share_ms: Some(self.busy.as_millis() as u64),
            ..Reply::default()
        }));
        Ok(())
    }

    fn end(&mut self, event: Event) {
        self.responder.send(event);
        self.finished = true;
    }
}

impl Writing {
    fn new(mut request: Request, prompt: &Prompt, model: &Model) -> Result<Self> {
        let (sampler, calls) = (sampler(&request, model)?, CallReader::new(&request));
        let max_tokens = request.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS);
        ensure!(max_tokens > 0, "max_tokens must be at least 1");
        let room = model.decoder.config().window - prompt.tokens.len();
        let max_tokens = u64::from(max_tokens).min(room as u64);

        if !request.tools.is_empty() {
            ensure!(
                request.schema.is_none(),
                "a reply that is held to a JSON schema cannot call tools; ask for one or the other"
            );
            // What follows would be a result that the model made up.
            request.stop.push(TOOL_RESULT.into());
        }
        let compile = |schema| model.constraints.compile(schema, &request.opening, &model.chat);
        let constraint = request.schema.as_ref().map(compile).transpose()?;
        let text = match constraint {
            Some(_) => ReplyText::verbatim(),
            None => ReplyText::new(request.stop, !request.opening.is_empty(), prompt.reasoning),
        };
        Ok(Self { sampler, constraint, text, calls, max_tokens })
    }
}

fn sampler(request: &Request, model: &Model) -> Result<Sampler> {
    let usual = model.temperature.unwrap_or(DEFAULT_TEMPERATURE);
    Sampler::new(
        request.seed.unwrap_or_else(|| fastrand::u64(..)),
        request.temperature.unwrap_or(usual.into()),
        request.top_p.or(model.top_p.map(f64::from)),
    )
}
