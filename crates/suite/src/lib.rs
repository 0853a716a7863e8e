//! Suite files: from YAML text to a resolved [`Plan`](rehearsal_core::Plan), with every mistake
//! reported at its line, and edits that keep the author's comments and layout.
//!
//! This crate does no I/O and depends on no crate of the workspace but `core`.

mod case_files;
mod credentials;
mod curl;
mod decode;
mod diagnostic;
mod document;
mod edit;
mod keys;
mod limits;
mod promptfoo;
mod resolve;
mod schema;
mod written;
mod yaml;

pub use case_files::{CaseData, CaseFile, CaseRows};
pub use curl::{Curl, from_curl};
pub use decode::decode;
pub use diagnostic::{Diagnostic, Severity, Step};
pub use document::document;
pub use edit::{Edit, EditError, apply};
pub use limits::{MAX_CONCURRENCY, MAX_SUITE_BYTES, MAX_TRIALS, MAX_TURN_WORDS};
pub use promptfoo::{Converted, Loader, Referred, Unconverted, from_promptfoo};
pub use resolve::{
    Choices, Defaults, ModelUse, Resolved, Variant, built_in_archetypes, built_in_personas,
    case_files, conversation_free_case, name_after, resolve, resolve_with_data,
};
pub use schema::json_schema;
pub use written::written_check;
