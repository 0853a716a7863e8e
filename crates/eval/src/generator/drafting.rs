//! Personas, cases and criteria for a chatbot of which only the system prompt is known.

use minijinja::context;
use rehearsal_core::ModelError;

use super::{Item, List, MOST_CALLS};
use crate::Actor;
use crate::actor::derive_seed;
use crate::prompt::render;

const DRAFT: &str = include_str!("prompts/draft.txt");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DraftedList {
    /// Each has a title, and says how such a user behaves.
    Personas,
    /// Each has a title, and is a simulated user's brief.
    Cases,
    Criteria,
}

impl DraftedList {
    pub const MOST_CALLS: u32 = MOST_CALLS;
}

/// Up to `count` items for a chatbot with these instructions, unlike each other and those `taken`.
pub async fn draft_list(
    generator: &Actor,
    instructions: &str,
    list: DraftedList,
    count: u32,
    taken: &[String],
    seed: u64,
) -> Result<Vec<Item>, ModelError> {
    let (name, title, field, opening) = match list {
        DraftedList::Personas => ("personas", Some("label"), "behaviour", "This customer"),
        DraftedList::Cases => ("cases", Some("topic"), "brief", "Wants to"),
        DraftedList::Criteria => ("criteria", None, "criterion", "The assistant"),
    };
    let list = List {
        subject: render(DRAFT, context! { instructions, list => name }),
        name,
        field,
        // A small model that may not leave out the full stop rambles on in search of one.
        pattern: format!(r#"^{opening} ([^.?"\[{{}}\n]|\.[0-9]){{5,240}}\.?$"#),
        title,
        // Pressed for more rules than a prompt has, a model invents some.
        may_be_short: list == DraftedList::Criteria,
    };
    list.write(generator, count, taken, derive_seed(seed, name)).await
}
