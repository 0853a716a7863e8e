//! Gathers a prompt's hidden states while it is read, a chunk at a time.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rehearsal_core::{Inspection, LayerStates, Question, Reading, States};

use super::Model;
use super::sampler::probabilities;
use crate::decoder::{Tap, common_prefix};

pub struct Gathering {
    /// The tokens to average over.
    span: Range<usize>,
    /// Each depth's layer count, with what has been gathered there.
    layers: Vec<(usize, LayerStates)>,
    surprises: Option<Vec<f32>>,
}

impl Gathering {
    /// `tokens` are those of the inspection's prompt.
    pub fn new(inspection: &Inspection, tokens: &[u32], model: &Model) -> Result<Self> {
        let Inspection { question, depths, span, surprises } = inspection;
        let config = model.decoder.config();
        ensure!(
            depths.iter().all(|depth| (1..=100).contains(depth)),
            "a depth is a percentage of the layers, from 1 to 100"
        );
        let blank = |&depth: &u8| {
            let count = (config.layers.len() * usize::from(depth)).div_ceil(100);
            (count, LayerStates { last: Vec::new(), mean: vec![0.0; config.width] })
        };
        let [start, end] = [span.start, span.end].map(|at| token_at(question, at, tokens, model));
        let start = start?.clamp(1, tokens.len() - 1);
        Ok(Self {
            span: start..end?.max(start + 1),
            layers: depths.iter().map(blank).collect(),
            surprises: surprises.then(Vec::new),
        })
    }

    /// The tokens from here on must be read anew, since no cache keeps their states.
    pub fn first_needed(&self) -> usize {
        self.span.start - 1
    }

    pub fn depths(&self) -> impl Iterator<Item = usize> {
        self.layers.iter().map(|(count, _)| *count)
    }

    /// The positions whose logits are wanted, beside the last one.
    pub fn scored(&self) -> Option<Range<usize>> {
        self.surprises.as_ref().map(|_| self.span.start - 1..self.span.end - 1)
    }

    /// Takes the states of the tokens at `positions`, which begin at row `first` of the taps.
    pub fn add(&mut self, positions: Range<usize>, first: usize, taps: &[Tap]) {
        for (count, gathered) in &mut self.layers {
            let Some(tap) = taps.iter().find(|tap| tap.depth == *count) else { continue };
            let rows = tap.states.chunks(gathered.mean.len()).skip(first);
            for (position, row) in positions.clone().zip(rows) {
                if self.span.contains(&position) {
                    let share = 1.0 / self.span.len() as f32;
                    gathered.mean.iter_mut().zip(row).for_each(|(sum, it)| *sum += it * share);
                }
                if position + 1 == positions.end {
                    gathered.last = row.to_vec();
                }
            }
        }
    }

    /// Takes the logits at `position`, where `next` is the token that follows.
    pub fn score(&mut self, position: usize, logits: &[f32], next: u32) {
        if self.scored().is_some_and(|scored| scored.contains(&position))
            && let Some(surprises) = &mut self.surprises
        {
            let likelihood = probabilities(logits, &[vec![next]])[0];
            surprises.push(-likelihood.max(1e-20).ln() as f32);
        }
    }

    pub fn finish(&mut self, reading: Reading) -> States {
        let layers = self.layers.drain(..).map(|(_, states)| states).collect();
        States { layers, surprises: self.surprises.take().unwrap_or_default(), reading }
    }
}

/// How many of the prompt's tokens come before byte `at` of its last message.
fn token_at(question: &Question, at: usize, tokens: &[u32], model: &Model) -> Result<usize> {
    let mut messages = question.messages.clone();
    let last = messages.last_mut().filter(|last| last.content.is_char_boundary(at));
    last.context("the span is not within the last message")?.content.truncate(at);
    let shorter = model.chat.prompt(&messages, &[], "", usize::MAX / 16)?;
    Ok(common_prefix(&shorter.tokens, tokens))
}
