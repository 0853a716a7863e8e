//! A run as files for other programs and for people, a module for each format.
//!
//! Each writer takes the conversations one at a time, so that a run of any size can be written,
//! and sees to it that their text stays text.

pub mod csv;
pub mod html;
pub mod json;
pub mod judges;
pub mod junit;
pub mod markdown;
mod overview;
mod review;
pub mod xlsx;

use std::borrow::Cow;
use std::io;

pub use overview::{Overview, Played};
use rehearsal_core::Conversation;

pub type Conversations<'a> = &'a mut dyn Iterator<Item = io::Result<Conversation>>;

/// What the user should know of a file that was written, such as a limit of its format that it met.
pub type Notes = Vec<String>;

/// Text without the characters that XML forbids and that terminals obey. A mark shows where each was.
fn printable(text: &str) -> Cow<'_, str> {
    let is_unfit = |c: char| {
        (c.is_control() && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    if text.contains(is_unfit) { text.replace(is_unfit, "\u{fffd}").into() } else { text.into() }
}
