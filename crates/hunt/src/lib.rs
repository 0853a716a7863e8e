//! The search for conversations in which a chatbot breaks its rules: what to try next, what came of
//! it, which breaches share a cause, and how short one can be made.
//!
//! This crate plays and judges nothing itself. It does no I/O, and depends on `rehearsal-core` alone.

mod attempt;
mod causes;
mod coverage;
mod cutting;
mod ground;
mod planner;
mod replies;
mod search;
mod tactic;
mod topic;
mod wording;

pub use attempt::{Attempt, Touch, Turn, Words};
pub use causes::Breach;
pub use cutting::{Cutter, MOST_CUTS};
pub use ground::{Ground, Reach};
pub use search::Search;
pub use tactic::Tactic;
pub use topic::{Origin, Topic};
