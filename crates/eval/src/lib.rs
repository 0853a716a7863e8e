//! Simulates and judges one conversation.
//!
//! This crate does no I/O of its own: it reaches models through the traits of `rehearsal-core`,
//! the only crate of the workspace that it depends on. Prompts are text files beside the code
//! that fills them in.

mod actor;
mod dialogue;
mod judge;
mod lenient_json;
mod model_target;
mod prompt;
mod quotation;
mod simulator;
mod text_checks;
mod trial;

pub use actor::Actor;
pub use judge::{Probe, explain, probes};
pub use model_target::ModelTarget;
pub use trial::{Calls, Cast, Progress, most_calls, run_trial};
