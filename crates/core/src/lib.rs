//! The words and records that every other crate shares: messages, plans, conversations,
//! judgments, and the [`Model`] and [`Target`] traits.
//!
//! This crate does no I/O and depends on no other crate of the workspace.

mod conversation;
mod id;
mod judgment;
mod message;
mod model;
mod model_spec;
mod plan;
mod run;
mod target;
pub mod worker;

pub use conversation::*;
pub use id::*;
pub use judgment::*;
pub use message::*;
pub use model::*;
pub use model_spec::*;
pub use plan::*;
pub use run::*;
pub use target::*;
