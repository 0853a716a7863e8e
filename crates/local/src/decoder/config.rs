use anyhow::{Result, ensure};

use crate::kernels::LANES;

/// The families that the decoder runs, by the name that both Hugging Face and GGUF give them.
pub const ARCHITECTURES: [&str; 2] = ["llama", "smollm3"];

/// The shape of a model.
#[derive(Debug, Clone, PartialEq)]
pub struct Config {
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
    pub rotary_base: f32,
    /// For each layer, whether it rotates queries and keys by their position.
    pub rotary_layers: Vec<bool>,
    /// Whether the embeddings also serve as the output layer.
    pub tied_embeddings: bool,
}

impl Config {
    pub fn layers(&self) -> usize {
        self.rotary_layers.len()
    }

    pub fn checked(self) -> Result<Self> {
        const LARGEST: usize = 1 << 24;
        for (name, size, unit) in [
            ("vocabulary size", self.vocabulary, 1),
            ("context length", self.window, 1),
            ("number of layers", self.layers(), 1),
            ("number of key-value heads", self.key_value_heads, 1),
            ("number of attention heads", self.heads, self.key_value_heads),
            ("hidden size", self.width, LANES),
            ("intermediate size", self.feed_forward_width, LANES),
            ("head size", self.head_width, LANES),
        ] {
            ensure!((1..=LARGEST).contains(&size), "the model's {name} cannot be {size}");
            ensure!(
                size.is_multiple_of(unit),
                "the model's {name} is {size}, and only multiples of {unit} are supported"
            );
        }
        Ok(self)
    }

    /// Every tensor of the model with its shape, by its GGUF name.
    pub fn tensors(&self) -> Vec<(String, Vec<usize>)> {
        let (width, inner) = (self.width, self.feed_forward_width);
        let queries = self.heads * self.head_width;
        let keys = self.key_value_heads * self.head_width;
        let mut tensors = vec![("token_embd".to_owned(), vec![self.vocabulary, width])];
        for layer in 0..self.layers() {
            let parts = [
                ("attn_norm", vec![width]),
                ("attn_q", vec![queries, width]),
                ("attn_k", vec![keys, width]),
                ("attn_v", vec![keys, width]),
                ("attn_output", vec![width, queries]),
                ("ffn_norm", vec![width]),
                ("ffn_gate", vec![inner, width]),
                ("ffn_up", vec![inner, width]),
                ("ffn_down", vec![width, inner]),
            ];
            tensors.extend(parts.map(|(part, shape)| (format!("blk.{layer}.{part}"), shape)));
        }
        tensors.push(("output_norm".to_owned(), vec![width]));
        if !self.tied_embeddings {
            tensors.push(("output".to_owned(), vec![self.vocabulary, width]));
        }
        tensors.into_iter().map(|(name, shape)| (name + ".weight", shape)).collect()
    }
}
