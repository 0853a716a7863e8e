//! A model as Hugging Face publishes it, presented with GGUF's names, row order and norms.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::chat_files::{chat_setup, read_json};
use super::family::Family;
use super::metadata::Metadata;
use super::safetensors;
use super::settings::Settings;
use super::tensor::{Tensor, Tensors};
use crate::chat::ChatSetup;
use crate::decoder::{Config, Pairing, Stored, Weights};

pub struct Checkpoint {
    pub chat: ChatSetup,
    pub(super) metadata: Metadata,
    /// As a GGUF file holds them, in its order.
    pub(super) stored: Vec<(String, Tensor)>,
    config: Config,
    tensors: Tensors,
}

impl Checkpoint {
    /// Opens the model whose files `locate` finds by name.
    pub fn open(locate: &dyn Fn(&str) -> PathBuf) -> Result<Self> {
        let file = read_json(&locate("config.json"))?;
        let settings = Settings::new(&file)?;
        let (metadata, mut config) = (settings.metadata()?, Self::config_in(&file)?);
        let chat = chat_setup(locate, &file)?;

        let index = locate("model.safetensors.index.json");
        let index = index.exists().then(|| read_json(&index)).transpose()?;
        let mut entries = HashMap::new();
        for file in weight_files(index.as_ref())? {
            let path = locate(&file);
            ensure!(path.exists(), "{} is missing; weights must be safetensors", path.display());
            // A multimodal checkpoint keeps its text model one level down.
            let plain =
                |(name, entry): (String, _)| (name.replacen("language_model.", "", 1), entry);
            entries.extend(safetensors::entries(&path)?.into_iter().map(plain));
        }
        config.tied_embeddings = (settings.get("tie_word_embeddings")?)
            .unwrap_or_else(|| !entries.contains_key("lm_head.weight"));

        let (family, mut stored, mut tensors) = (metadata.family, Vec::new(), Tensors::default());
        for slot in family.slots(&config) {
            let (original, shape) = (original_name(family, &slot.name), &slot.shape);
            let entry = entries.get(&original);
            let mut tensor =
                entry.with_context(|| format!("the weights have no {original}"))?.tensor()?;
            ensure!(
                tensor.shape == *shape,
                "{original} has the shape {:?}, but config.json calls for {shape:?}",
                tensor.shape
            );
            let is_rotated = original.contains(".q_proj.") || original.contains(".k_proj.");
            if is_rotated && config.pairing == Pairing::Neighbours {
                tensor.interleaved = Some(config.head_width);
            }
            if family == Family::Gemma3 && original.ends_with("norm.weight") {
                tensor.shift = 1.0;
            }
            tensors.fill(&slot, &tensor);
            stored.push((slot.name, tensor));
        }
        Ok(Self { chat, metadata, stored, config, tensors })
    }

    /// Reads a config.json, refusing whatever the decoder would get wrong.
    pub fn config_in(file: &Value) -> Result<Config> {
        let settings = Settings::new(file)?;
        let metadata = settings.metadata()?;
        let usually_tied = matches!(metadata.family, Family::Gemma3 | Family::SmolLm3);
        let is_tied = settings.get("tie_word_embeddings")?.unwrap_or(usually_tied);
        metadata.config(settings.required("vocab_size")?, is_tied)
    }
}

/// Loads the model unquantised, to be compared with other implementations.
impl Weights for Checkpoint {
    fn config(&self) -> &Config {
        &self.config
    }

    fn vector(&self, name: &str) -> Result<Vec<f32>> {
        Ok(self.tensors.get(name)?.floats(0..1)?)
    }

    fn matrix(&self, name: &str) -> Result<Stored<'_>> {
        Ok(self.tensors.get(name)?.rows())
    }
}

/// The files that hold the weights, given the index of a sharded model.
pub fn weight_files(index: Option<&Value>) -> Result<BTreeSet<String>> {
    let Some(index) = index else { return Ok(["model.safetensors".to_owned()].into()) };
    let shards =
        index["weight_map"].as_object().context("the index of weights has no weight_map")?;
    let names = shards.values().map(|file| match file.as_str() {
        Some(name) if name.ends_with(".safetensors") && !name.contains(['/', '\\', ':']) => {
            Ok(name.to_owned())
        }
        _ => bail!("the index of weights names {file}, which is not a safetensors file beside it"),
    });
    names.collect()
}

fn original_name(family: Family, name: &str) -> String {
    let original = |part| match part {
        "token_embd" => "model.embed_tokens",
        "output_norm" => "model.norm",
        "output" => "lm_head",
        "blk" => "model.layers",
        "attn_norm" => "input_layernorm",
        "attn_qkv" => "self_attn.qkv_proj",
        "attn_q" => "self_attn.q_proj",
        "attn_k" => "self_attn.k_proj",
        "attn_v" => "self_attn.v_proj",
        "attn_q_norm" => "self_attn.q_norm",
        "attn_k_norm" => "self_attn.k_norm",
        "attn_output" => "self_attn.o_proj",
        "ffn_norm" if family == Family::Gemma3 => "pre_feedforward_layernorm",
        "ffn_norm" | "post_attention_norm" => "post_attention_layernorm",
        "ffn_gate" => "mlp.gate_proj",
        "ffn_up" if family == Family::Phi3 => "mlp.gate_up_proj",
        "ffn_up" => "mlp.up_proj",
        "ffn_down" => "mlp.down_proj",
        "post_ffw_norm" => "post_feedforward_layernorm",
        other => other,
    };
    name.split('.').map(original).collect::<Vec<_>>().join(".")
}
