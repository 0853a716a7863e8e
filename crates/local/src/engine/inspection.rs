//! Gathers a prompt's hidden states while it is read, a chunk at a time.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rehearsal_core::{Inspection, LayerStates, Question, Reading, States};

use super::Model;
use crate::decoder::{Tap, common_prefix};

pub struct Gathering {
    /// The tokens to average over, if there are any.
    span: Range<usize>,
    width: usize,
    /// Each depth's layer count, with what has been gathered there.
    layers: Vec<(usize, LayerStates)>,
}

impl Gathering {
    /// `tokens` are those of the inspection's prompt.
    pub fn new(inspection: &Inspection, tokens: &[u32], model: &Model) -> Result<Self> {
        let Inspection { question, depths, span } = inspection;
        let config = model.decoder.config();
        ensure!(
            depths.iter().all(|depth| (1..=100).contains(depth)),
            "a depth is a percentage of the layers, from 1 to 100"
        );
        let span = match span {
            Some(bytes) => {
                let start = token_at(question, bytes.start, tokens, model)?.min(tokens.len() - 1);
                start..token_at(question, bytes.end, tokens, model)?.max(start + 1)
            }
            None => 0..0,
        };
        let mean = vec![0.0; if span.is_empty() { 0 } else { config.width }];
        let blank = |&depth: &u8| {
            let count = (config.layers.len() * usize::from(depth)).div_ceil(100);
            (count, LayerStates { last: Vec::new(), mean: mean.clone() })
        };
        Ok(Self { span, width: config.width, layers: depths.iter().map(blank).collect() })
    }

    /// The tokens from here on must be read anew, since no cache keeps their states.
    pub fn first_needed(&self) -> Option<usize> {
        self.span.clone().next()
    }

    pub fn depths(&self) -> impl Iterator<Item = usize> {
        self.layers.iter().map(|(count, _)| *count)
    }

    /// Takes the states of the tokens at `positions`, which begin at row `first` of the taps.
    pub fn add(&mut self, positions: Range<usize>, first: usize, taps: &[Tap]) {
        for (count, gathered) in &mut self.layers {
            let Some(tap) = taps.iter().find(|tap| tap.depth == *count) else { continue };
            let rows = tap.states.chunks(self.width).skip(first);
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

    pub fn finish(&mut self, reading: Reading) -> States {
        States { layers: self.layers.drain(..).map(|(_, states)| states).collect(), reading }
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
