//! Everything that leaves the process: hosted models, their keys, the inference worker, and the
//! programs that a suite names.
//!
//! Every HTTP request goes through [`Network`], where the offline policy is applied. A provider
//! owns only its wire format; retries, secrets and the removal of reasoning are shared.
//!
//! This crate depends on `core` alone, and never on the engine, the store or a user interface.

mod child;
mod defaults;
mod destination;
mod environment;
mod hosted;
pub mod keychain;
mod limiter;
mod network;
mod programs;
mod reasoning;
mod reply_text;
mod retry;
mod secret;
mod sse;
mod targets;
mod worker;

pub use defaults::usual_base_url;
pub use destination::{Destination, address, destination};
pub use environment::Environment;
pub use hosted::{hosted_model, hosted_model_names};
pub use network::{Network, Wait};
pub use programs::programs;
pub use targets::{
    Probe, ProbeField, command_model, command_of, remote_target, target_destinations,
    template_uses, try_target,
};
pub use worker::Worker;
