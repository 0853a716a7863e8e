//! Continuous batching for one model: each step writes a token of every reply and reads a chunk
//! of the prompts.

use std::collections::{BTreeSet, VecDeque};
use std::time::Instant;

use rehearsal_core::ModelErrorKind;

use super::Model;
use super::job::Job;
use super::prefixes::Prefixes;
use crate::decoder::{Cache, Depth, Step, Tap, common_prefix};

/// Enough tokens to pay for fetching the weights, and few enough that replies keep flowing.
pub const ROWS_PER_STEP: usize = 128;
const MOST_RUNNING: usize = 32;
/// A job waits for another to read their common prefix only if that saves this many tokens.
const WORTH_WAITING: usize = 8;

pub struct Scheduler {
    waiting: VecDeque<Job>,
    running: Vec<Job>,
    prefixes: Prefixes,
    /// Tokens of cache for finished sequences, and as many again for running ones.
    room: usize,
    logits: Vec<f32>,
}

impl Scheduler {
    pub fn new(model: &Model, cache_bytes: u64) -> Self {
        let room = cache_bytes as usize / Cache::bytes_per_token(model.decoder.config());
        let prefixes = Prefixes::new(room);
        Self { waiting: VecDeque::new(), running: Vec::new(), prefixes, room, logits: Vec::new() }
    }

    pub fn add(&mut self, job: Job) {
        self.waiting.push_back(job);
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.running.is_empty()
    }

    pub fn step(&mut self, model: &Model) {
        self.waiting.retain(|job| !job.is_over());
        self.retire();
        self.admit();
        if let Err(error) = self.advance(model) {
            // The caches of a failed pass cannot be trusted, so they are not kept.
            for job in self.running.drain(..) {
                job.responder.fail(ModelErrorKind::Unavailable, &error);
            }
        }
        self.retire();
    }

    fn retire(&mut self) {
        for job in self.running.extract_if(.., |job| job.is_over()) {
            self.prefixes.keep(job.cache);
        }
    }

    /// Starts waiting jobs in order, each from the longest prefix that has been read already.
    fn admit(&mut self) {
        let mut index = 0;
        while index < self.waiting.len() && self.has_spare_rows() {
            let next = &self.waiting[index];
            let (tokens, prefix) = (&next.tokens, next.shareable());
            let deep_enough = || self.running.iter().filter(|job| job.depth >= next.depth);
            let running = deep_enough().map(|job| &job.cache);
            let caches = running.chain(self.prefixes.best_for(prefix, next.depth));
            let best = caches.max_by_key(|cache| cache.shared_with(prefix));
            let cache = best.map(|cache| cache.fork(cache.shared_with(prefix))).unwrap_or_default();

            let shared = cache.tokens().len();
            let soon = deep_enough().map(|job| common_prefix(&job.tokens, prefix)).max();
            if soon.is_some_and(|soon| soon >= shared + WORTH_WAITING) {
                index += 1;
                continue;
            }
            let held: usize = self.running.iter().map(Job::own_tokens).sum();
            if !self.running.is_empty() && held + tokens.len() - shared > self.room {
                return;
            }
            self.running.extend(self.waiting.remove(index).map(|job| job.start(cache)));
        }
    }

    /// A job that could not read anything yet is better left waiting: more of it may be cached soon.
    fn has_spare_rows(&self) -> bool {
        self.running.len() < MOST_RUNNING
            && self.running.iter().map(Job::unread).sum::<usize>() < ROWS_PER_STEP
    }

    /// Jobs that stop at different layers cannot share a pass.
    fn advance(&mut self, model: &Model) -> anyhow::Result<()> {
        let mut next = self.running.iter().map(|job| job.depth).min();
        while let Some(depth) = next {
            self.pass(depth, model)?;
            next = self.running.iter().map(|job| job.depth).filter(|&it| it > depth).min();
        }
        Ok(())
    }

    fn pass(&mut self, depth: Depth, model: &Model) -> anyhow::Result<()> {
        let mut jobs = Vec::from_iter(self.running.iter_mut().filter(|job| job.depth == depth));
        // Every job gets one row, and the oldest prompts get the rest.
        let mut spare = ROWS_PER_STEP - jobs.len();
        let counts = Vec::from_iter(jobs.iter().map(|job| {
            let count = job.unread().min(1 + spare);
            spare -= count - 1;
            count
        }));
        let tapped: BTreeSet<_> = jobs.iter().flat_map(|job| job.tapped()).collect();
        let mut taps =
            Vec::from_iter(tapped.into_iter().map(|depth| Tap { depth, states: Vec::new() }));
        let steps = jobs.iter_mut().zip(&counts).map(|(job, &count)| {
            let unread = &job.tokens[job.cache.tokens().len()..];
            let wants_logits = count == unread.len() && depth == Depth::Logits;
            let rows = if wants_logits { count - 1..count } else { 0..0 };
            Step { cache: &mut job.cache, tokens: &unread[..count], rows }
        });
        let started = Instant::now();
        model.decoder.read_to(depth, &mut Vec::from_iter(steps), &mut taps, &mut self.logits)?;
        let per_row = started.elapsed() / (ROWS_PER_STEP - spare) as u32;

        let (mut first, mut logits) = (0, self.logits.chunks(model.decoder.config().vocabulary));
        for (job, count) in jobs.into_iter().zip(counts) {
            job.busy += per_row * count as u32;
            job.gather(count, first, &taps);
            first += count;
            if job.unread() == 0 {
                job.take(logits.next().unwrap_or_default(), model);
            }
        }
        Ok(())
    }
}
