//! One request, from its prompt to its last event.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use rehearsal_core::worker::Event;
use rehearsal_core::{Finish, ModelErrorKind, Question, Reading, Reply, Request, Usage};

use super::Model;
use super::constraint::Constraint;
use super::sampler::{Sampler, probabilities};
use crate::chat::{CallReader, Prompt, ReplyText, TOOL_RESULT};
use crate::decoder::Cache;
use crate::responder::Responder;

const DEFAULT_TEMPERATURE: f32 = 0.7;
const DEFAULT_MAX_TOKENS: u32 = 512;

pub struct Job {
    /// The prompt, then the reply so far. The cache holds the ones that have been read.
    pub tokens: Vec<u32>,
    pub cache: Cache,
    pub responder: Arc<Responder>,
    goal: Goal,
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

    fn new(tokens: Vec<u32>, goal: Goal, responder: Arc<Responder>) -> Self {
        Self {
            usage: Usage { input_tokens: tokens.len() as u64, output_tokens: 0 },
            tokens,
            cache: Cache::default(),
            responder,
            goal,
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
                let probabilities = probabilities(logits, answers);
                self.end(Event::Reading(Reading {
                    probabilities,
                    usage: self.usage,
                    cached: false,
                }));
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
