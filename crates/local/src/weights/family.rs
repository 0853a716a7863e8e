//! What each family of models does that no setting says.

use anyhow::{Result, bail};

use crate::decoder::{Config, Pairing};

/// Named as in GGUF files, where Mistral and SmolLM2 count as Llama and Phi-4-mini as Phi3.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Family {
    Llama,
    SmolLm3,
    Qwen2,
    Qwen3,
    Gemma3,
    Phi3,
}

/// A tensor of a file, which holds one or more of the decoder's, row after row.
pub struct Slot {
    pub name: String,
    pub shape: Vec<usize>,
    /// Their names and their numbers of rows.
    pub parts: Vec<(String, usize)>,
}

impl Family {
    const ALL: [Self; 6] =
        [Self::Llama, Self::SmolLm3, Self::Qwen2, Self::Qwen3, Self::Gemma3, Self::Phi3];

    pub fn named(architecture: &str) -> Result<Self> {
        match Self::ALL.into_iter().find(|family| family.name() == architecture) {
            Some(family) => Ok(family),
            None => bail!(
                "the architecture \"{architecture}\" is not supported; choose a Llama, Mistral, \
                 Qwen 2.5, Qwen 3, Gemma 3, Phi-4-mini or SmolLM model"
            ),
        }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// transformers pairs halves everywhere; GGUF reorders the rows of some families.
    pub fn pairing(self) -> Pairing {
        match self {
            Self::Llama | Self::SmolLm3 => Pairing::Neighbours,
            _ => Pairing::Halves,
        }
    }

    pub fn usually_rotates(self, layer: usize) -> bool {
        self != Self::SmolLm3 || !(layer + 1).is_multiple_of(4)
    }

    /// Whether a layer keeps to the sliding window, if the model has one.
    pub fn usually_slides(self, layer: usize) -> bool {
        self != Self::Gemma3 || !(layer + 1).is_multiple_of(6)
    }

    /// The tensors that a file of this model holds, by their GGUF names.
    pub fn slots(self, config: &Config) -> Vec<Slot> {
        let mut slots: Vec<Slot> = Vec::new();
        for (part, shape) in config.tensors() {
            let mut name = part.clone();
            if self == Self::Phi3 {
                name = name.replace(".ffn_gate.", ".ffn_up.");
                for fused in [".attn_q.", ".attn_k.", ".attn_v."] {
                    name = name.replace(fused, ".attn_qkv.");
                }
            }
            let rows = shape[0];
            match slots.last_mut().filter(|slot| slot.name == name) {
                Some(slot) => {
                    slot.shape[0] += rows;
                    slot.parts.push((part, rows));
                }
                None => slots.push(Slot { name, shape, parts: vec![(part, rows)] }),
            }
        }
        slots
    }
}
