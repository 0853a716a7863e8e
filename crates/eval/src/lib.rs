//! Simulates and judges one conversation, and generates the personas and challenges of a brand.
//!
//! This crate does no I/O of its own: it reaches models and programs through the traits of
//! `rehearsal-core`, the only crate of the workspace that it depends on. Prompts are text files
//! beside the code that fills them in.

mod actor;
mod calls;
mod dialogue;
mod generator;
mod judge;
mod lenient_json;
mod model_target;
mod panel;
mod prompt;
mod quotation;
mod rules;
mod simulator;
mod tools;
mod trial;

pub use actor::{Actor, Taught};
pub use calls::{Calls, judge_calls, most_calls, most_judge_calls, replies};
pub use generator::{DraftedList, Item, draft_list};
pub use generator::{Generated, generate_challenges, generate_personas, without_near_duplicates};
pub use generator::{Portrait, generate_topics};
pub use generator::{ScenarioWording, word_scenario};
pub use judge::{Lens, Probe, QUESTIONS_VERSION, example_id, explain, probes, rescore, views};
pub use model_target::ModelTarget;
pub use panel::{Jury, recount};
pub use trial::{Cast, Grader, Progress, play, run_trial};
