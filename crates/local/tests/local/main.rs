//! Tests of the local engine. Some download SmolLM2-135M, unless the Hugging Face cache has it.

mod chat;
mod decoder;
mod downloads;
mod encoders;
mod families;
mod fixtures;
mod generation;
mod library;
mod measurements;
mod parity;
mod schemas;
mod states;
mod tokenizers;
mod tools;
mod weights;
mod worker;
