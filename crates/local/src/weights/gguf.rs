//! Reads a GGUF file: one that we prepared, or one from llama.cpp's converter.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::chat_metadata;
use super::family::Family;
use super::header::{DAMAGED, Header, Listed};
use super::metadata::{ARCHITECTURE, LLAMA_FACTORS, LONG_FACTORS, Metadata, SHORT_FACTORS, whole};
use super::quantisation::stored_bytes;
use super::tensor::{Tensor, Tensors};
use crate::chat::ChatSetup;
use crate::decoder::{Config, Stored, Weights, format_for};

pub struct Gguf {
    pub chat: ChatSetup,
    config: Config,
    tensors: Tensors,
}

impl Gguf {
    /// Reads the header alone, and checks that every tensor lies within the file.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(path).with_context(|| format!("cannot use {}", path.display()))
    }

    /// What its matrices take in memory, where some formats are wider than in the file.
    pub fn loaded_bytes(&self) -> Result<u64> {
        let matrices = self.config.tensors().into_iter().filter(|(_, shape)| shape.len() == 2);
        let sizes = matrices.map(|(name, shape)| {
            let (format, _) = format_for(self.tensors.get(&name)?.kind);
            Ok(shape[0] as u64 * format.row_bytes(shape[1]) as u64)
        });
        sizes.sum()
    }

    fn read(path: &Path) -> Result<Self> {
        let file = Arc::new(File::open(path)?);
        let Header { metadata: entries, tensors: mut listed } = Header::read(&file)?;
        let parts = entries.get("split.count").and_then(whole).unwrap_or(1);
        ensure!(
            parts <= 1,
            "it is one of {parts} parts; join them with `llama-gguf-split --merge`, or use a \
             model that comes as one file"
        );
        let architecture = entries.get(ARCHITECTURE).and_then(|value| value.to_string().ok());
        let mut metadata = Metadata::new(Family::named(architecture.map_or("unnamed", |it| it))?);
        let shape = entries.iter().filter(|(key, _)| !key.starts_with("tokenizer."));
        metadata.entries.extend(shape.map(|(key, value)| (key.clone(), value.clone())));

        let size = file.metadata()?.len();
        let locate = |name: &str, listed: Listed| {
            let kind = listed.kind()?;
            let has_whole_blocks =
                listed.shape.last().is_some_and(|it| it.is_multiple_of(kind.block_size()));
            let end = listed.start.saturating_add(stored_bytes(kind, &listed.shape));
            ensure!(has_whole_blocks && end <= size, "{DAMAGED} ({name} is incomplete)");
            Ok(Tensor::new(&file, listed.start, kind, listed.shape))
        };
        for name in [LLAMA_FACTORS, SHORT_FACTORS, LONG_FACTORS] {
            if let Some(factors) = listed.remove(name) {
                ensure!(matches!(factors.shape[..], [1..=4096]), "{DAMAGED} ({name} is misshapen)");
                metadata.factors.insert(name, locate(name, factors)?.floats(0..1)?);
            }
        }
        let vocabulary = listed.get("token_embd.weight").and_then(|it| it.shape.first());
        let vocabulary = *vocabulary.context("it has no token_embd.weight")?;
        let config = metadata.config(vocabulary, !listed.contains_key("output.weight"))?;

        let mut tensors = Tensors::default();
        for slot in metadata.family.slots(&config) {
            let (name, shape) = (&slot.name, &slot.shape);
            let found = listed.remove(name).with_context(|| format!("it has no {name}"))?;
            ensure!(
                found.shape == *shape,
                "{name} has the shape {:?}, but the metadata calls for {shape:?}",
                found.shape
            );
            tensors.fill(&slot, &locate(name, found)?);
        }
        // Leaving out anything but a vision tower would silently change what the model says.
        let is_for_text = |name: &&String| !name.starts_with("v.") && !name.starts_with("mm.");
        if let Some(name) = listed.keys().filter(is_for_text).min() {
            bail!(
                "its tensor {name} belongs to a variant that is not supported; choose another model"
            );
        }
        Ok(Self { chat: chat_metadata::chat(&entries)?, config, tensors })
    }
}

impl Weights for Gguf {
    fn config(&self) -> &Config {
        &self.config
    }

    fn vector(&self, name: &str) -> Result<Vec<f32>> {
        let values = self.tensors.get(name)?.floats(0..1)?;
        let is_sound = values.iter().all(|value| value.is_finite());
        ensure!(is_sound, "{DAMAGED} ({name} holds values that are not numbers)");
        Ok(values)
    }

    fn matrix(&self, name: &str) -> Result<Stored<'_>> {
        Ok(self.tensors.get(name)?.rows())
    }
}
