//! A model's shape under llama.cpp's keys, and the decoder's [`Config`] that follows from it.
//!
//! A config.json is translated into these keys too, so both kinds of file share one reading.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use anyhow::{Context, Result, bail, ensure};
use candle_core::quantized::gguf_file::Value;
use rehearsal_kernels::attention::WIDEST_HEAD;

use super::family::Family;
use crate::decoder::{Activation, Config, LayerShape, Rotary};

pub const ARCHITECTURE: &str = "general.architecture";
/// llama.cpp has no key for this.
pub const ROTARY_LAYERS: &str = "rehearsal.rotary_layers";
pub const LLAMA_FACTORS: &str = "rope_freqs.weight";
pub const SHORT_FACTORS: &str = "rope_factors_short.weight";
pub const LONG_FACTORS: &str = "rope_factors_long.weight";
pub const MOST_LAYERS: usize = 1024;

pub struct Metadata {
    pub family: Family,
    /// By their full keys.
    pub entries: BTreeMap<String, Value>,
    /// Divisors of the rotary's frequencies, which GGUF keeps as tensors.
    pub factors: BTreeMap<&'static str, Vec<f32>>,
}

impl Metadata {
    pub fn new(family: Family) -> Self {
        let entries = [(ARCHITECTURE.to_owned(), Value::String(family.name()))].into();
        Self { family, entries, factors: BTreeMap::new() }
    }

    pub fn set(&mut self, key: &str, value: Value) {
        self.entries.insert(self.full(key), value);
    }

    pub fn config(&self, vocabulary: usize, tied_embeddings: bool) -> Result<Config> {
        for key in [
            "expert_count",
            "final_logit_softcapping",
            "attn_logit_softcapping",
            "rope.scaling.yarn_attn_factor",
            "rope.scaling.yarn_ext_factor",
            "rope.scaling.yarn_log_multiplier",
        ] {
            let is_unused = self.number(key)?.is_none_or(|value| value == 0.0);
            ensure!(is_unused, unsupported(key));
        }
        let (family, width) = (self.family, self.required("embedding_length")?);
        let heads = self.required("attention.head_count")?;
        let head_width = self.size("attention.key_length")?.unwrap_or(width / heads.max(1));
        let layers = self.layers()?;
        let is_gemma = family == Family::Gemma3;
        // Gemma 3 27B, known by its 62 layers, is the one model that scales by another size.
        let scale = if is_gemma && layers.len() == 62 { width / heads.max(1) } else { head_width };
        let mut window = self.required("context_length")?;
        if self.factors.contains_key(SHORT_FACTORS) {
            // Past this length every position turns by the long factors, which cached keys cannot.
            window = window.min(self.required("rope.scaling.original_context_length")?);
        }
        let epsilon = "attention.layer_norm_rms_epsilon";
        Config {
            architecture: family.name(),
            vocabulary,
            window,
            width,
            feed_forward_width: self.required("feed_forward_length")?,
            heads,
            key_value_heads: self.size("attention.head_count_kv")?.unwrap_or(heads),
            head_width,
            norm_epsilon: self.number(epsilon)?.with_context(|| self.missing(epsilon))?,
            layers,
            rotaries: self.rotaries(head_width)?,
            pairing: family.pairing(),
            activation: if is_gemma { Activation::Gelu } else { Activation::Silu },
            embedding_scale: if is_gemma { (width as f32).sqrt() } else { 1.0 },
            attention_scale: self.number("attention.scale")?.unwrap_or((scale as f32).powf(-0.5)),
            biases: family == Family::Qwen2,
            head_norms: is_gemma || family == Family::Qwen3,
            post_norms: is_gemma,
            tied_embeddings,
        }
        .checked()
    }

    fn layers(&self) -> Result<Vec<LayerShape>> {
        let (family, count) = (self.family, self.required("block_count")?);
        ensure!(count <= MOST_LAYERS, "the model's number of layers cannot be {count}");
        let window = self.size("attention.sliding_window")?.filter(|&window| window > 0);
        let pattern = self.full("attention.sliding_window_pattern");
        let layer = |layer| {
            let slides = self.flag(&pattern, layer)?.unwrap_or(family.usually_slides(layer));
            let rotates = self.flag(ROTARY_LAYERS, layer)?.unwrap_or(family.usually_rotates(layer));
            let sliding_window = window.filter(|_| slides);
            let is_local = family == Family::Gemma3 && sliding_window.is_some();
            Ok(LayerShape { rotary: rotates.then_some(usize::from(is_local)), sliding_window })
        };
        (0..count).map(layer).collect()
    }

    /// Gemma has a second rotary, never scaled, for its sliding layers.
    fn rotaries(&self, head_width: usize) -> Result<Vec<Rotary>> {
        let dimensions = self.size("rope.dimension_count")?.unwrap_or(head_width);
        ensure!(dimensions <= WIDEST_HEAD, "the model's head size cannot be {dimensions}");
        let base =
            self.number("rope.freq_base")?.with_context(|| self.missing("rope.freq_base"))?;
        let mut rotary = Rotary::plain(base, dimensions);
        if let Some(factors) = self.factors.get(LLAMA_FACTORS).or(self.factors.get(SHORT_FACTORS)) {
            ensure!(factors.len() == dimensions / 2, "the model's rotary settings make no sense");
            rotary.divisors.clone_from(factors);
        }
        rotary.gain = self.number("rope.scaling.attn_factor")?.unwrap_or(1.0);
        let factor = self.number("rope.scaling.factor")?.filter(|&it| it != 0.0).unwrap_or(1.0);
        let scaling = self.read("rope.scaling.type", |value| value.to_string().ok().cloned())?;
        match scaling.as_deref().unwrap_or("linear") {
            "none" | "longrope" => {}
            "linear" => rotary.divisors.iter_mut().for_each(|divisor| *divisor *= factor),
            "yarn" => self.stretch_by_yarn(&mut rotary, factor)?,
            other => bail!(unsupported(&format!("rope_type \"{other}\""))),
        }
        let mut rotaries = vec![rotary];
        if self.family == Family::Gemma3 {
            let base = self.number("rope.freq_base_swa")?.unwrap_or(1e4);
            rotaries.push(Rotary::plain(base, dimensions));
        }
        Ok(rotaries)
    }

    /// YaRN slows the pairs that turned seldom within the original length, spares those that
    /// turned often, and blends those between.
    fn stretch_by_yarn(&self, rotary: &mut Rotary, factor: f32) -> Result<()> {
        let original = self.required("rope.scaling.original_context_length")? as f32;
        let pairs = rotary.divisors.len() as f32;
        let pair_turning = |turns: f32| pairs * (original / (turns * TAU)).ln() / rotary.base.ln();
        let often = self.number("rope.scaling.yarn_beta_fast")?.unwrap_or(32.0);
        let seldom = self.number("rope.scaling.yarn_beta_slow")?.unwrap_or(1.0);
        let first = pair_turning(often).floor().max(0.0);
        let last = pair_turning(seldom).ceil().min(2.0 * pairs - 1.0);
        for (pair, divisor) in rotary.divisors.iter_mut().enumerate() {
            let slowed = ((pair as f32 - first) / (last - first).max(1e-3)).clamp(0.0, 1.0);
            *divisor /= slowed / factor + 1.0 - slowed;
        }
        rotary.gain *= 1.0 + 0.1 * factor.max(1.0).ln();
        Ok(())
    }

    /// A layer's entry in a list of flags. A number n stands for all layers but every nth.
    fn flag(&self, full_key: &str, layer: usize) -> Result<Option<bool>> {
        let flag = |value: &Value| match value {
            Value::Array(flags) => Some(whole(flags.get(layer)?)? != 0),
            period => Some(!(layer + 1).is_multiple_of(whole(period)?)),
        };
        let value = self.entries.get(full_key);
        value.map(|value| flag(value).with_context(|| senseless(full_key))).transpose()
    }

    fn required(&self, key: &str) -> Result<usize> {
        self.size(key)?.with_context(|| self.missing(key))
    }

    fn size(&self, key: &str) -> Result<Option<usize>> {
        self.read(key, whole)
    }

    fn number(&self, key: &str) -> Result<Option<f32>> {
        let number = |value: &Value| match *value {
            Value::F32(number) => Some(number),
            Value::F64(number) => Some(number as f32),
            _ => whole(value).map(|number| number as f32),
        };
        self.read(key, |value| number(value).filter(|it| it.is_finite() && *it >= 0.0))
    }

    fn read<T>(&self, key: &str, convert: impl Fn(&Value) -> Option<T>) -> Result<Option<T>> {
        let value = self.entries.get(&self.full(key));
        value.map(|value| convert(value).with_context(|| senseless(key))).transpose()
    }

    fn missing(&self, key: &str) -> String {
        format!("the model's metadata has no {}", self.full(key))
    }

    fn full(&self, key: &str) -> String {
        format!("{}.{key}", self.family.name())
    }
}

pub fn whole(value: &Value) -> Option<usize> {
    match *value {
        Value::I32(number) => number.try_into().ok(),
        Value::I64(number) => number.try_into().ok(),
        _ => value.to_u64().ok()?.try_into().ok(),
    }
}

pub fn unsupported(setting: &str) -> String {
    format!("the model's {setting} setting is not supported; choose another model")
}

fn senseless(key: &str) -> String {
    format!("the model's {key} setting makes no sense")
}
