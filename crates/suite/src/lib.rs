//! Suite files: from YAML text to a resolved [`Plan`](rehearsal_core::Plan), with every mistake
//! reported at its line, and edits that keep the author's comments and layout.
//!
//! This crate does no I/O and depends on no crate of the workspace but `core`.

mod credentials;
mod curl;
mod decode;
mod diagnostic;
mod document;
mod edit;
mod keys;
mod limits;
mod resolve;
mod schema;
mod yaml;

pub use curl::{Curl, from_curl};
pub use decode::decode;
pub use diagnostic::{Diagnostic, Severity, Step};
pub use document::document;
pub use edit::{Edit, EditError, apply};
pub use limits::{MAX_CONCURRENCY, MAX_SUITE_BYTES, MAX_TRIALS};
pub use resolve::{
    Choices, Defaults, ModelUse, Resolved, built_in_archetypes, built_in_personas,
    conversation_free_case, resolve,
};
pub use schema::json_schema;
