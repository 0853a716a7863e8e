//! What users typed, and what can be learnt from it without a model.

mod habits;
mod language;
mod requests;
mod samples;

use rehearsal_core::{Message, Occasion};

pub use habits::{Habits, habits_of_each};
pub use language::Language;
pub use requests::{close_members, request_of};
pub use samples::samples;

/// One user's side of one conversation.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct UserTurns(pub Vec<(Occasion, String)>);

impl UserTurns {
    pub fn of(messages: &[Message]) -> Self {
        Self(Occasion::of_turns(messages).map(|(when, text)| (when, text.to_owned())).collect())
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|(_, text)| text.as_str())
    }
}

pub(crate) fn all_texts(users: &[UserTurns]) -> impl Iterator<Item = &str> + Clone {
    users.iter().flat_map(UserTurns::texts)
}

/// Whether redaction left something like `[EMAIL_1]` in it, which nobody typed.
pub(crate) fn has_placeholder(text: &str) -> bool {
    let mut bracketed = text.split('[').skip(1).filter_map(|rest| rest.split_once(']'));
    bracketed.any(|(inside, _)| {
        inside.split_once('_').is_some_and(|(kind, number)| {
            kind.bytes().all(|it| it.is_ascii_uppercase()) && number.parse::<u32>().is_ok()
        })
    })
}
