//! Model files: Hugging Face checkpoints, and the GGUF files that are made from them.

mod checkpoint;
mod convert;
mod gguf;
mod metadata;
mod safetensors;

pub use checkpoint::{Checkpoint, weight_files};
pub use convert::write_gguf;
pub use gguf::Gguf;
