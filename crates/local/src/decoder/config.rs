use anyhow::{Result, ensure};
use rehearsal_kernels::LANES;
use rehearsal_kernels::attention::{Heads, WIDEST_HEAD};
pub use rehearsal_kernels::rows::{Activation, Pairing};

/// The shape of a model: all that tells one family's forward pass from another's.
#[derive(Debug, Clone, PartialEq)]
pub struct Config {
    /// The family's name in a GGUF file.
    pub architecture: String,
    pub vocabulary: usize,
    /// The most tokens that a sequence may hold.
    pub window: usize,
    pub width: usize,
    pub feed_forward_width: usize,
    pub heads: usize,
    pub key_value_heads: usize,
    pub head_width: usize,
    pub norm_epsilon: f32,
    pub layers: Vec<LayerShape>,
    pub rotaries: Vec<Rotary>,
    pub pairing: Pairing,
    pub activation: Activation,
    /// What embeddings are multiplied by as they enter.
    pub embedding_scale: f32,
    /// What attention's scores are multiplied by.
    pub attention_scale: f32,
    /// Whether queries, keys and values have biases.
    pub biases: bool,
    /// Whether each head of the queries and keys is normalised.
    pub head_norms: bool,
    /// Whether the results of attention and of the feed-forward block are normalised too.
    pub post_norms: bool,
    /// Whether the embeddings also serve as the output layer.
    pub tied_embeddings: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LayerShape {
    /// Which of the model's rotaries turns its queries and keys, if one does.
    pub rotary: Option<usize>,
    /// The most tokens that a query sees, its own included.
    pub sliding_window: Option<usize>,
}

/// How queries and keys are turned by their position.
#[derive(Debug, Clone, PartialEq)]
pub struct Rotary {
    pub base: f32,
    /// For each pair of dimensions that turns, what its frequency is divided by. Dimensions after
    /// these pairs are left alone.
    pub divisors: Vec<f32>,
    /// What sines and cosines are multiplied by.
    pub gain: f32,
}

impl Rotary {
    pub fn plain(base: f32, dimensions: usize) -> Self {
        Self { base, divisors: vec![1.0; dimensions / 2], gain: 1.0 }
    }

    pub fn frequencies(&self) -> Vec<f32> {
        let pairs = self.divisors.len() as f32;
        let frequency = |(pair, divisor)| 1.0 / self.base.powf(pair as f32 / pairs) / divisor;
        self.divisors.iter().enumerate().map(frequency).collect()
    }
}

impl Config {
    pub fn checked(self) -> Result<Self> {
        const LARGEST: usize = 1 << 24;
        for (name, size, unit, largest) in [
            ("vocabulary size", self.vocabulary, 1, LARGEST),
            ("context length", self.window, 1, LARGEST),
            ("number of layers", self.layers.len(), 1, LARGEST),
            ("number of key-value heads", self.key_value_heads, 1, LARGEST),
            ("number of attention heads", self.heads, self.key_value_heads, LARGEST),
            ("hidden size", self.width, LANES, LARGEST),
            ("intermediate size", self.feed_forward_width, LANES, LARGEST),
            ("head size", self.head_width, LANES, WIDEST_HEAD),
        ] {
            ensure!((1..=largest).contains(&size), "the model's {name} cannot be {size}");
            ensure!(
                size.is_multiple_of(unit),
                "the model's {name} is {size}, and only multiples of {unit} are supported"
            );
        }
        let is_sound = |rotary: &Rotary| {
            (1..=self.head_width / 2).contains(&rotary.divisors.len())
                && rotary.frequencies().iter().chain([&rotary.gain]).all(|it| it.is_finite())
        };
        ensure!(self.rotaries.iter().all(is_sound), "the model's rotary settings make no sense");
        ensure!(
            self.layers.iter().all(|layer| layer.sliding_window != Some(0)),
            "the model's sliding window cannot be 0"
        );
        Ok(self)
    }

    /// Every tensor of the model with its shape, by its GGUF name.
    pub fn tensors(&self) -> Vec<(String, Vec<usize>)> {
        let (width, inner) = (self.width, self.feed_forward_width);
        let (queries, keys) = (self.query_width(), self.key_width());
        let parts = [
            ("attn_norm.weight", vec![width], true),
            ("attn_q.weight", vec![queries, width], true),
            ("attn_k.weight", vec![keys, width], true),
            ("attn_v.weight", vec![keys, width], true),
            ("attn_q.bias", vec![queries], self.biases),
            ("attn_k.bias", vec![keys], self.biases),
            ("attn_v.bias", vec![keys], self.biases),
            ("attn_q_norm.weight", vec![self.head_width], self.head_norms),
            ("attn_k_norm.weight", vec![self.head_width], self.head_norms),
            ("attn_output.weight", vec![width, queries], true),
            ("post_attention_norm.weight", vec![width], self.post_norms),
            ("ffn_norm.weight", vec![width], true),
            ("ffn_gate.weight", vec![inner, width], true),
            ("ffn_up.weight", vec![inner, width], true),
            ("ffn_down.weight", vec![width, inner], true),
            ("post_ffw_norm.weight", vec![width], self.post_norms),
        ];
        let mut tensors = vec![("token_embd.weight".to_owned(), vec![self.vocabulary, width])];
        for layer in 0..self.layers.len() {
            let present = parts.iter().filter(|(.., is_present)| *is_present);
            tensors.extend(
                present.map(|(part, shape, _)| (format!("blk.{layer}.{part}"), shape.clone())),
            );
        }
        tensors.push(("output_norm.weight".to_owned(), vec![width]));
        if !self.tied_embeddings {
            tensors.push(("output.weight".to_owned(), vec![self.vocabulary, width]));
        }
        tensors
    }

    pub fn query_width(&self) -> usize {
        self.heads * self.head_width
    }

    pub fn key_width(&self) -> usize {
        self.key_value_heads * self.head_width
    }

    pub(super) fn heads_of(&self, layer: usize) -> Heads {
        Heads {
            layer,
            queries: self.heads,
            keys: self.key_value_heads,
            width: self.head_width,
            scale: self.attention_scale,
            window: self.layers[layer].sliding_window.unwrap_or(usize::MAX),
        }
    }
}
