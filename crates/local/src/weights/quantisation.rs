//! How finely a prepared model keeps its weights.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result};
use candle_core::quantized::GgmlDType;
use serde::{Deserialize, Serialize};

use crate::decoder::Config;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(non_camel_case_types, reason = "these are the formats' names everywhere")]
pub enum Quantisation {
    #[default]
    Q8_0,
    Q6_K,
    Q4_K,
    Q4_0,
    F16,
}

impl Quantisation {
    pub const ALL: [Self; 5] = [Self::Q8_0, Self::Q6_K, Self::Q4_K, Self::Q4_0, Self::F16];

    /// The size of the prepared file: exact for the weights, and generous for the tokenizer.
    pub fn file_bytes(self, config: &Config) -> u64 {
        const BYTES_PER_TOKEN: u64 = 200;
        const OTHER_METADATA: u64 = 1 << 16;
        let tensors = config.tensors().into_iter();
        let sizes = tensors.map(|(name, shape)| stored_bytes(self.kind_for(&name, &shape), &shape));
        let metadata = OTHER_METADATA + BYTES_PER_TOKEN * config.vocabulary as u64;
        sizes.fold(metadata, u64::saturating_add)
    }

    /// Vectors are kept whole. The tables of tokens suffer most from rounding, and get six bits
    /// or more. The K formats need rows of whole 256-value blocks.
    pub(super) fn kind_for(self, name: &str, shape: &[usize]) -> GgmlDType {
        let &[_, columns] = shape else { return GgmlDType::F32 };
        let has_whole_blocks = columns.is_multiple_of(GgmlDType::Q6K.block_size());
        let is_table = matches!(name, "token_embd.weight" | "output.weight");
        match self {
            Self::F16 => GgmlDType::F16,
            Self::Q4_0 if !is_table => GgmlDType::Q4_0,
            Self::Q4_K if !is_table && has_whole_blocks => GgmlDType::Q4K,
            Self::Q6_K | Self::Q4_K | Self::Q4_0 if has_whole_blocks => GgmlDType::Q6K,
            _ => GgmlDType::Q8_0,
        }
    }

    /// llama.cpp's `general.file_type`.
    pub(super) fn file_type(self) -> u32 {
        match self {
            Self::F16 => 1,
            Self::Q4_0 => 2,
            Self::Q8_0 => 7,
            Self::Q4_K => 14,
            Self::Q6_K => 18,
        }
    }
}

pub(super) fn stored_bytes(kind: GgmlDType, shape: &[usize]) -> u64 {
    let values = shape.iter().fold(1, |values: u64, &size| values.saturating_mul(size as u64));
    (values / kind.block_size() as u64).saturating_mul(kind.type_size() as u64)
}

impl fmt::Display for Quantisation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Quantisation {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let names = Self::ALL.map(|it| it.to_string());
        let found = names.iter().position(|known| known.eq_ignore_ascii_case(name));
        found.map(|index| Self::ALL[index]).with_context(|| {
            format!("there is no quantisation \"{name}\"; use one of {}", names.join(", "))
        })
    }
}
