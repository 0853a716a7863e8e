//! Translates a config.json, as transformers 4 or 5 spells it, into llama.cpp's keys.

use std::f32::consts::TAU;

use anyhow::{Context, Result, bail, ensure};
use candle_core::quantized::gguf_file::Value;
use rehearsal_kernels::attention::WIDEST_HEAD;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

use super::family::Family;
use super::metadata::{
    LLAMA_FACTORS, LONG_FACTORS, MOST_LAYERS, Metadata, ROTARY_LAYERS, SHORT_FACTORS, unsupported,
};
use crate::decoder::Rotary;

/// The text model's settings, over the defaults that transformers gives its family.
pub struct Settings {
    family: Family,
    values: Map<String, Json>,
}

impl Settings {
    pub fn new(file: &Json) -> Result<Self> {
        let model_type = file["model_type"].as_str().unwrap_or("unnamed");
        let family = match model_type {
            "mistral" => Family::Llama,
            "gemma3_text" => Family::Gemma3,
            other => Family::named(other)?,
        };
        let mut settings = Self { family, values: Map::new() };
        settings.lay(&json!({ "rms_norm_eps": 1e-6, "rope_theta": 1e4 }));
        settings.lay(&match family {
            Family::Llama if model_type == "mistral" => {
                json!({ "sliding_window": 4096, "use_sliding_window": true })
            }
            Family::Llama | Family::Qwen2 => Json::Null,
            Family::SmolLm3 => json!({ "rope_theta": 2e6 }),
            Family::Qwen3 => json!({ "head_dim": 128 }),
            Family::Phi3 => json!({ "rms_norm_eps": 1e-5, "use_sliding_window": true }),
            // The multimodal checkpoints list only what differs from these.
            Family::Gemma3 => json!({
                "vocab_size": 262_208, "max_position_embeddings": 131_072, "head_dim": 256,
                "num_attention_heads": 8, "num_key_value_heads": 4, "query_pre_attn_scalar": 256,
                "rope_theta": 1e6, "sliding_window": 4096, "use_sliding_window": true,
            }),
        });
        settings.lay(file);
        settings.lay(&file["text_config"]);
        Ok(settings)
    }

    fn lay(&mut self, over: &Json) {
        self.values.extend(over.as_object().cloned().unwrap_or_default());
    }

    /// Refuses whatever the decoder would get wrong.
    pub fn metadata(&self) -> Result<Metadata> {
        self.refuse_any(&[
            "attention_bias",
            "mlp_bias",
            "quantization_config",
            "attn_logit_softcapping",
            "final_logit_softcapping",
            "use_bidirectional_attention",
        ])?;
        let (key, usual) = match self.family {
            Family::Gemma3 => ("hidden_activation", "gelu_pytorch_tanh"),
            _ => ("hidden_act", "silu"),
        };
        ensure!(self.get::<String>(key)?.is_none_or(|it| it == usual), unsupported(key));

        let mut metadata = Metadata::new(self.family);
        for (key, original) in [
            ("vocab_size", "vocab_size"),
            ("context_length", "max_position_embeddings"),
            ("block_count", "num_hidden_layers"),
            ("embedding_length", "hidden_size"),
            ("feed_forward_length", "intermediate_size"),
            ("attention.head_count", "num_attention_heads"),
        ] {
            metadata.set(key, Value::U32(self.required(original)?));
        }
        let (width, heads): (u32, u32) =
            (self.required("hidden_size")?, self.required("num_attention_heads")?);
        let head_width = self.get("head_dim")?.unwrap_or(width / heads.max(1));
        let key_value_heads = self.get("num_key_value_heads")?.unwrap_or(heads);
        metadata.set("attention.head_count_kv", Value::U32(key_value_heads));
        metadata.set("attention.key_length", Value::U32(head_width));
        metadata.set("attention.value_length", Value::U32(head_width));
        let epsilon = self.required("rms_norm_eps")?;
        metadata.set("attention.layer_norm_rms_epsilon", Value::F32(epsilon));
        if self.family == Family::Gemma3 {
            let scalar: f32 = self.required("query_pre_attn_scalar")?;
            metadata.set("attention.scale", Value::F32(scalar.powf(-0.5)));
            let local = self.values.get("rope_parameters").map(|it| &it["sliding_attention"]);
            let local = local.unwrap_or(&Json::Null);
            let is_plain = local["rope_type"].as_str().is_none_or(|kind| kind == "default");
            ensure!(is_plain, unsupported("sliding_attention rope_type"));
            let base = local["rope_theta"].as_f64().or(self.get("rope_local_base_freq")?);
            metadata.set("rope.freq_base_swa", Value::F32(base.unwrap_or(1e4) as f32));
        }
        self.describe_layers(&mut metadata)?;
        self.rotary().describe_rotary(head_width, &mut metadata)?;
        Ok(metadata)
    }

    /// Lists the layers that rotate or slide only where they are not the family's usual ones.
    fn describe_layers(&self, metadata: &mut Metadata) -> Result<()> {
        let (family, count) = (self.family, self.required::<usize>("num_hidden_layers")?);
        ensure!(count <= MOST_LAYERS, "the model's number of layers cannot be {count}");
        let each = |flag: &dyn Fn(usize) -> bool| Vec::from_iter((0..count).map(flag));
        let all_but_every = |nth: usize| each(&|layer| !(layer + 1).is_multiple_of(nth));
        let array = |flags: Vec<bool>| Value::Array(flags.into_iter().map(Value::Bool).collect());

        let rotating = match self.get::<Vec<u8>>("no_rope_layers")? {
            _ if family != Family::SmolLm3 => vec![true; count],
            Some(flags) => flags.into_iter().map(|flag| flag != 0).collect(),
            None => all_but_every(self.get("no_rope_layer_interval")?.unwrap_or(4)),
        };
        let is_sliding = self.get("use_sliding_window")? == Some(true);
        if let Some(window) = self.get("sliding_window")?.filter(|_| is_sliding) {
            let first = self.get("max_window_layers")?.unwrap_or(28);
            let sliding = match (self.get::<Vec<String>>("layer_types")?, family) {
                (Some(types), _) => types.iter().map(|it| it == "sliding_attention").collect(),
                (_, Family::Gemma3) => {
                    all_but_every(self.get("sliding_window_pattern")?.unwrap_or(6))
                }
                (_, Family::Qwen2 | Family::Qwen3) => each(&|layer| layer >= first),
                (_, Family::SmolLm3) => rotating.iter().map(|rotates| !rotates).collect(),
                (_, Family::Llama | Family::Phi3) => vec![true; count],
            };
            metadata.set("attention.sliding_window", Value::U32(window));
            if sliding != each(&|layer| family.usually_slides(layer)) {
                metadata.set("attention.sliding_window_pattern", array(sliding));
            }
        }
        if rotating != each(&|layer| family.usually_rotates(layer)) {
            metadata.entries.insert(ROTARY_LAYERS.to_owned(), array(rotating));
        }
        Ok(())
    }

    /// These settings with the rotary's own laid over them, wherever the file keeps those.
    fn rotary(&self) -> Self {
        let mut rotary = Self { family: self.family, values: self.values.clone() };
        for key in ["rope_parameters", "rope_scaling"] {
            let own = self.values.get(key).unwrap_or(&Json::Null);
            rotary.lay(own.get("full_attention").unwrap_or(own));
        }
        // Phi keeps this outside, and that one counts.
        let original = "original_max_position_embeddings";
        rotary.values.extend(self.values.get(original).map(|it| (original.to_owned(), it.clone())));
        rotary
    }

    fn describe_rotary(&self, head_width: u32, metadata: &mut Metadata) -> Result<()> {
        ensure!(head_width as usize <= WIDEST_HEAD, "the model's head size cannot be {head_width}");
        let share: f64 = self.get("partial_rotary_factor")?.unwrap_or(1.0);
        ensure!(share <= 1.0, unsupported("partial_rotary_factor"));
        let (base, dimensions) =
            (self.required("rope_theta")?, (f64::from(head_width) * share) as u32);
        metadata.set("rope.freq_base", Value::F32(base));
        metadata.set("rope.dimension_count", Value::U32(dimensions));

        let length: u32 = self.required("max_position_embeddings")?;
        let original = self.get("original_max_position_embeddings")?.unwrap_or(length);
        let kind: Option<String> = self.get("rope_type")?.or(self.get("type")?);
        match kind.as_deref().unwrap_or("default") {
            "default" => return Ok(()),
            "llama3" => {
                let plain = Rotary::plain(base, dimensions as usize);
                metadata.factors.insert(LLAMA_FACTORS, self.llama3_factors(&plain, original)?);
                return Ok(());
            }
            kind @ ("linear" | "yarn") => {
                self.refuse_any(&["attention_factor", "mscale", "mscale_all_dim"])?;
                ensure!(self.get("truncate")? != Some(false), unsupported("truncate"));
                metadata.set("rope.scaling.type", Value::String(kind.to_owned()));
                metadata.set("rope.scaling.factor", Value::F32(self.required("factor")?));
                for key in ["beta_fast", "beta_slow"] {
                    if let Some(turns) = self.get(key)? {
                        metadata.set(&format!("rope.scaling.yarn_{key}"), Value::F32(turns));
                    }
                }
            }
            "longrope" | "su" => {
                let factor: f32 = self.get("factor")?.unwrap_or(length as f32 / original as f32);
                let usual = (1.0 + factor.max(1.0).ln() / (original as f32).ln()).sqrt();
                let gain = self.get("attention_factor")?.unwrap_or(usual);
                metadata.set("rope.scaling.attn_factor", Value::F32(gain));
                metadata.factors.insert(SHORT_FACTORS, self.required("short_factor")?);
                metadata.factors.insert(LONG_FACTORS, self.required("long_factor")?);
            }
            other => bail!(unsupported(&format!("rope_type \"{other}\""))),
        }
        metadata.set("rope.scaling.original_context_length", Value::U32(original));
        Ok(())
    }

    /// Pairs that turn seldom within the original length are slowed by the whole factor.
    fn llama3_factors(&self, plain: &Rotary, original: u32) -> Result<Vec<f32>> {
        let factor: f32 = self.required("factor")?;
        let seldom: f32 = self.required("low_freq_factor")?;
        let often: f32 = self.required("high_freq_factor")?;
        let divisor = |frequency: f32| {
            let turns = original as f32 * frequency / TAU;
            let spared = ((turns - seldom) / (often - seldom)).clamp(0.0, 1.0);
            1.0 / ((1.0 - spared) / factor + spared)
        };
        Ok(plain.frequencies().into_iter().map(divisor).collect())
    }

    fn refuse_any(&self, keys: &[&str]) -> Result<()> {
        let is_used = |value: &Json| !matches!(value, Json::Null | Json::Bool(false));
        match keys.iter().find(|&&key| self.values.get(key).is_some_and(is_used)) {
            Some(key) => bail!(unsupported(key)),
            None => Ok(()),
        }
    }

    pub fn required<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        self.get(key)?.with_context(|| format!("config.json has no {key}"))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let value = self.values.get(key).cloned().unwrap_or_default();
        serde_json::from_value(value).with_context(|| format!("config.json has a bad {key}"))
    }
}
