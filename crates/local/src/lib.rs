//! The local inference engine: it downloads and quantises models, and runs them in a worker
//! process that speaks the protocol of [`rehearsal_core::worker`].
//!
//! It depends on `core` and `kernels` alone. Only the binaries depend on it, and only for [`serve`]; the hidden
//! modules are public so that tests can compare each layer with a reference.

#[doc(hidden)]
pub mod chat;
#[doc(hidden)]
pub mod decoder;
mod device;
mod encoder;
mod engine;
mod library;
mod machine;
mod responder;
#[doc(hidden)]
pub mod weights;
mod worker;

pub use worker::serve;
#[doc(hidden)]
pub use worker::serve_streams;
