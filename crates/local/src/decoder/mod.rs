//! One transformer decoder for every supported family, set by the model's [`Config`].

mod attention;
mod cache;
mod config;

use std::ops::Range;

use anyhow::{Result, ensure};
use candle_core::{Device, Tensor};

use self::attention::{Place, self_attention};
pub use self::cache::{Cache, common_prefix};
pub use self::config::{ARCHITECTURES, Config};
use crate::kernels::q8::Q8Matrix;
use crate::kernels::rows::{add, rms_norm, swiglu};

/// A source of tensors by their GGUF names, in the shapes of [`Config::tensors`].
pub trait Weights {
    fn config(&self) -> &Config;
    fn vector(&self, name: &str) -> Result<Vec<f32>>;
    /// The rows of several matrices, one under the other.
    fn matrix(&self, names: &[String]) -> Result<Matrix>;
}

pub enum Matrix {
    Q8(Q8Matrix),
    Unquantised(Tensor),
}

/// One sequence's part in a batch.
pub struct Step<'a> {
    pub cache: &'a mut Cache,
    /// What the sequence reads next.
    pub tokens: &'a [u32],
    /// Which of `tokens` to return a row for.
    pub rows: Range<usize>,
}

pub struct Decoder {
    config: Config,
    embeddings: Matrix,
    layers: Vec<Layer>,
    output_norm: Vec<f32>,
    output: Option<Matrix>,
}

struct Layer {
    attention_norm: Vec<f32>,
    query_key_value: Matrix,
    attention_output: Matrix,
    feed_forward_norm: Vec<f32>,
    gate_and_up: Matrix,
    down: Matrix,
}

impl Decoder {
    pub fn load(weights: &impl Weights) -> Result<Self> {
        let config = weights.config().clone();
        let layers = (0..config.layers()).map(|layer| {
            let name = |part: &&str| format!("blk.{layer}.{part}.weight");
            let matrix = |parts: &[&str]| weights.matrix(&Vec::from_iter(parts.iter().map(name)));
            Ok(Layer {
                attention_norm: weights.vector(&name(&"attn_norm"))?,
                query_key_value: matrix(&["attn_q", "attn_k", "attn_v"])?,
                attention_output: matrix(&["attn_output"])?,
                feed_forward_norm: weights.vector(&name(&"ffn_norm"))?,
                gate_and_up: matrix(&["ffn_gate", "ffn_up"])?,
                down: matrix(&["ffn_down"])?,
            })
        });
        let output = || weights.matrix(&["output.weight".into()]);
        Ok(Self {
            embeddings: weights.matrix(&["token_embd.weight".into()])?,
            layers: layers.collect::<Result<_>>()?,
            output_norm: weights.vector("output_norm.weight")?,
            output: (!config.tied_embeddings).then(output).transpose()?,
            config,
        })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Reads each step's tokens into its cache, and returns the logits of the chosen rows in order.
    pub fn logits(&self, steps: &mut [Step<'_>]) -> Result<Vec<Vec<f32>>> {
        let Some(states) = self.forward(steps, self.layers.len())? else { return Ok(Vec::new()) };
        let states = rms_norm(&states, &self.output_norm, self.config.norm_epsilon)?;
        Ok(self.output.as_ref().unwrap_or(&self.embeddings).apply(&states)?.to_vec2()?)
    }

    /// The chosen rows' states after `depth` layers. The deeper layers never see the tokens, so
    /// the caches are left as they were.
    pub fn hidden_states(&self, steps: &mut [Step<'_>], depth: usize) -> Result<Vec<Vec<f32>>> {
        let layers = self.layers.len();
        ensure!((1..=layers).contains(&depth), "the depth must be from 1 to {layers}, not {depth}");
        let states = self.forward(steps, depth)?;
        for step in steps {
            step.cache.cut(step.cache.tokens().len() - step.tokens.len());
        }
        Ok(states.map(|states| states.to_vec2()).transpose()?.unwrap_or_default())
    }

    fn forward(&self, steps: &mut [Step<'_>], depth: usize) -> Result<Option<Tensor>> {
        let config = &self.config;
        let (mut tokens, mut places, mut chosen) = (Vec::new(), Vec::new(), Vec::new());
        for (index, step) in steps.iter().enumerate() {
            ensure!(step.rows.end <= step.tokens.len(), "a chosen row has no token");
            chosen.extend(step.rows.clone().map(|row| (tokens.len() + row) as u32));
            tokens.extend(step.tokens);
            let positions = (step.cache.tokens().len()..).take(step.tokens.len());
            places.extend(positions.map(|position| Place::new(config, index, position)));
        }
        ensure!(!tokens.is_empty(), "there is nothing to read");
        ensure!(
            tokens.iter().all(|&token| (token as usize) < config.vocabulary),
            "the tokenizer has more tokens than the model's vocabulary"
        );
        for step in steps.iter_mut() {
            step.cache.extend(config, step.tokens);
        }

        let mut states = self.embeddings.rows(&tokens, config.width)?;
        for (index, layer) in self.layers[..depth].iter().enumerate() {
            let normed = rms_norm(&states, &layer.attention_norm, config.norm_epsilon)?;
            let projected = layer.query_key_value.apply(&normed)?;
            let mut attended = self_attention(config, index, &projected, &places, steps)?;
            // With the last keys and values stored, nothing needs the other rows.
            if index + 1 == depth {
                if chosen.is_empty() {
                    return Ok(None);
                }
                let chosen = Tensor::new(chosen.as_slice(), &Device::Cpu)?;
                states = states.index_select(&chosen, 0)?;
                attended = attended.index_select(&chosen, 0)?;
            }
            states = add(&states, &layer.attention_output.apply(&attended)?)?;
            let normed = rms_norm(&states, &layer.feed_forward_norm, config.norm_epsilon)?;
            let activated = swiglu(&layer.gate_and_up.apply(&normed)?)?;
            states = add(&states, &layer.down.apply(&activated)?)?;
        }
        Ok(Some(states))
    }
}

impl Matrix {
    fn apply(&self, rows: &Tensor) -> candle_core::Result<Tensor> {
        match self {
            Self::Q8(matrix) => rows.apply_op1_no_bwd(matrix),
            Self::Unquantised(matrix) => rows.matmul(&matrix.t()?),
        }
    }

    fn rows(&self, rows: &[u32], width: usize) -> candle_core::Result<Tensor> {
        match self {
            Self::Q8(matrix) => {
                let values = rows.iter().flat_map(|&row| matrix.row(row as usize)).collect();
                Tensor::from_vec(values, (rows.len(), width), &Device::Cpu)
            }
            Self::Unquantised(matrix) => matrix.index_select(&Tensor::new(rows, &Device::Cpu)?, 0),
        }
    }
}
