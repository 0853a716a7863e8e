//! Model files: Hugging Face checkpoints, and the GGUF files that are made from them.

mod chat_files;
pub mod chat_metadata;
mod checkpoint;
mod convert;
mod family;
mod gguf;
mod header;
mod metadata;
mod quantisation;
mod safetensors;
mod settings;
mod tensor;

pub use checkpoint::{Checkpoint, weight_files};
pub use convert::write_gguf;
pub use gguf::Gguf;
pub use quantisation::Quantisation;
