//! The words and records that every other crate shares: messages, plans, conversations,
//! judgments, and the [`Model`] and [`Target`] traits.
//!
//! This crate does no I/O and depends on no other crate of the workspace.

mod augmenter;
mod branch;
mod brand;
mod check;
mod conversation;
mod encoding;
mod grading;
mod id;
mod judge_spec;
mod judgment;
mod label;
mod ledger;
mod message;
mod model;
mod model_spec;
mod packed;
mod persona;
mod plan;
mod remote;
mod results;
mod run;
mod simulation;
mod target;
mod taught;
mod template;
mod text;
mod tool;
mod typing;
pub mod worker;

pub use augmenter::*;
pub use branch::*;
pub use brand::*;
pub use check::*;
pub use conversation::*;
pub use encoding::*;
pub use grading::*;
pub use id::*;
pub use judge_spec::*;
pub use judgment::*;
pub use label::*;
pub use ledger::*;
pub use message::*;
pub use model::*;
pub use model_spec::*;
pub use persona::*;
pub use plan::*;
pub use remote::*;
pub use results::*;
pub use run::*;
pub use simulation::*;
pub use target::*;
pub use taught::*;
pub use template::*;
pub use text::*;
pub use tool::*;
pub use typing::*;
