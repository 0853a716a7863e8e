//! A model in memory, and how much memory that is.

use std::thread;

use anyhow::{Context, Result};

use super::constraint::Constraints;
use crate::chat::Chat;
use crate::decoder::{Cache, Decoder};
use crate::library::Prepared;
use crate::weights::Gguf;
use crate::{device, machine};

/// The tokenizer, and the rows of a batch.
const OVERHEAD: u64 = 150 << 20;

pub struct Model {
    pub decoder: Decoder,
    pub chat: Chat,
    pub constraints: Constraints,
    pub temperature: Option<f32>,
    pub top_p: Option<f32>,
    /// The name of the GPU that it runs on, if any.
    pub gpu: Option<String>,
}

impl Model {
    pub fn load(prepared: &Prepared) -> Result<Self> {
        machine::require_memory(&prepared.name, least_memory(prepared.bytes))?;
        let model = Gguf::open(&prepared.path).and_then(|file| {
            let (chat, decoder) = thread::scope(|scope| {
                let chat = scope.spawn(|| Chat::new(&file.chat));
                let decoder = device::load(&prepared.name, &file);
                (chat.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), decoder)
            });
            let ((decoder, gpu), constraints) = (decoder?, Constraints::default());
            let (temperature, top_p) = (file.chat.temperature, file.chat.top_p);
            Ok(Self { decoder, chat: chat?, constraints, temperature, top_p, gpu })
        });
        model.with_context(|| {
            format!(
                "cannot load {} from {}; if memory is not short, remove the model and prepare it again",
                prepared.name,
                prepared.path.display()
            )
        })
    }

    /// A prompt that the window takes may still be more than the memory does, and the system would
    /// then end the worker with all its other requests.
    pub fn require_memory_for(&self, tokens: usize, weights: u64) -> Result<()> {
        let cache = tokens as u64 * Cache::bytes_per_token(self.decoder.config()) as u64;
        let what = format!("with a prompt of {tokens} tokens, it");
        machine::require_memory(&what, least_memory(weights) + cache)
    }
}

/// The most memory that a model of this size keeps finished sequences in.
pub fn cache_budget(weights: u64) -> u64 {
    (weights / 4).clamp(256 << 20, 1 << 30)
}

/// What a model of this size takes before it has read anything.
pub fn least_memory(weights: u64) -> u64 {
    weights.saturating_add(OVERHEAD)
}

/// Roughly what a model of this size takes once its cache has filled.
pub fn memory_needed(weights: u64) -> u64 {
    weights + cache_budget(weights) + OVERHEAD
}
