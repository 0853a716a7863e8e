//! Times a model's forward passes, and scores how well it predicts a text.

use std::time::Instant;

use anyhow::{Result, ensure};
use rehearsal_core::worker::{Bench, Speeds};
use rehearsal_kernels::threads::{self, MOST_THREADS};

use super::Model;
use super::sampler::probabilities;
use super::scheduler::ROWS_PER_STEP;
use crate::decoder::{Cache, Step};
use crate::device;
use crate::library::Prepared;
use crate::responder::Responder;

const USUAL_PROMPT: usize = 256;
const BATCH: usize = 8;
/// Each decoded sequence has a prompt of its own this long, and then writes as many tokens.
const DECODED: usize = 32;
/// Perplexity is over the second half of each piece of this many tokens, as llama.cpp has it.
const PIECE: usize = 512;

struct Run<'a> {
    model: &'a Model,
    responder: &'a Responder,
    logits: Vec<f32>,
}

pub fn speeds(
    prepared: &Prepared,
    model: &Model,
    bench: &Bench,
    responder: &Responder,
) -> Result<Speeds> {
    let window = model.decoder.config().window;
    let prompt = bench.prompt_tokens.map_or(USUAL_PROMPT, |tokens| tokens as usize);
    ensure!((1..=window).contains(&prompt), "the prompt must have from 1 to {window} tokens");
    let usual = threads::count();
    let count = bench.threads.map_or(usual, |count| count as usize);
    ensure!((1..=MOST_THREADS).contains(&count), "there must be from 1 to {MOST_THREADS} threads");

    threads::set_count(count);
    let mut run = Run { model, responder, logits: Vec::new() };
    let mut measure = || {
        // Untimed, because the first pass also makes its buffers and starts the threads.
        run.rate(&mut [Cache::default()], DECODED, DECODED)?;
        Ok(Speeds {
            model: prepared.name.clone(),
            file: prepared.path.clone(),
            device: model.gpu.clone().unwrap_or_else(device::cpu_name),
            threads: count as u32,
            prompt_tokens: prompt as u32,
            prefill: run.rate(&mut [Cache::default()], prompt, ROWS_PER_STEP)?,
            decode: run.decoding_rate(1)?,
            batch_decode: run.decoding_rate(BATCH)?,
            perplexity: bench.text.as_deref().map(|text| run.perplexity(text)).transpose()?,
        })
    };
    let speeds = measure();
    threads::set_count(usual);
    speeds
}

impl Run<'_> {
    fn decoding_rate(&mut self, sequences: usize) -> Result<f64> {
        let mut caches = vec![Cache::default(); sequences];
        self.rate(&mut caches, DECODED, DECODED)?;
        self.rate(&mut caches, DECODED, 1)
    }

    /// Tokens a second, when each sequence reads `count` of them, `at_once` in a pass.
    fn rate(&mut self, caches: &mut [Cache], count: usize, at_once: usize) -> Result<f64> {
        let (mut rng, vocabulary) =
            (fastrand::Rng::with_seed(1), self.model.decoder.config().vocabulary);
        let mut random = |_| Vec::from_iter((0..count).map(|_| rng.u32(..vocabulary as u32)));
        let texts = Vec::from_iter((0..caches.len()).map(&mut random));
        let started = Instant::now();
        for first in (0..count).step_by(at_once) {
            let end = count.min(first + at_once);
            let rows =
                if at_once == 1 || end == count { end - first - 1..end - first } else { 0..0 };
            let steps = caches.iter_mut().zip(&texts);
            let steps = steps.map(|(cache, text)| Step {
                cache,
                tokens: &text[first..end],
                rows: rows.clone(),
            });
            self.read(&mut Vec::from_iter(steps))?;
        }
        Ok((caches.len() * count) as f64 / started.elapsed().as_secs_f64())
    }

    fn perplexity(&mut self, text: &str) -> Result<f64> {
        let (chat, vocabulary) = (&self.model.chat, self.model.decoder.config().vocabulary);
        let mut tokens = chat.vocabulary.encode(text)?;
        let (length, mut surprises) = (tokens.len(), Vec::new());
        ensure!(length >= PIECE, "the text has {length} tokens; give one of at least {PIECE}");
        for piece in tokens.as_chunks_mut::<PIECE>().0 {
            piece[0] = chat.opening_token.unwrap_or(piece[0]);
            let cache = &mut Cache::default();
            for (first, tokens) in (0..).step_by(ROWS_PER_STEP).zip(piece.chunks(ROWS_PER_STEP)) {
                let rows = 0..if first < PIECE / 2 { 0 } else { tokens.len() };
                self.read(&mut [Step { cache, tokens, rows }])?;
                let scored = self.logits.chunks(vocabulary).zip(&piece[first + 1..]);
                surprises
                    .extend(scored.map(|(row, &next)| -probabilities(row, &[vec![next]])[0].ln()));
            }
        }
        Ok((surprises.iter().sum::<f64>() / surprises.len() as f64).exp())
    }

    fn read(&mut self, steps: &mut [Step<'_>]) -> Result<()> {
        ensure!(!self.responder.is_cancelled(), "it was cancelled");
        self.model.decoder.read(steps, &mut self.logits)
    }
}
