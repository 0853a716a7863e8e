//! Edits that change one value of a suite and leave the rest of its text alone.
//!
//! An edit is made twice: to the document (`change`), which says what the file must come to mean,
//! and to the text (`splice`, or `arrange` for whole items). The new text is returned only if the
//! two agree.

mod arrange;
mod change;
mod splice;
mod write;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::diagnostic::{Locator, Step};
use crate::yaml::scan;
use crate::{document, yaml};
use splice::Splicer;
use write::Writer;

/// A change to the [`document`](crate::document()). Paths use canonical key names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Edit {
    /// Replaces a value, or adds it along with any parents that are missing.
    Set { path: Vec<Step>, value: Value },
    /// Removes a key or an item. Removing what is not there changes nothing.
    Remove { path: Vec<Step> },
    /// Adds an item at the index that ends the path; an index past the end appends. A missing list
    /// is created.
    Insert { path: Vec<Step>, value: Value },
    /// Appends items to the list at the path. A missing list is created.
    Extend { path: Vec<Step>, values: Vec<Value> },
    /// Removes the items at these indices of the list at the path. An index past the end changes
    /// nothing.
    RemoveItems { path: Vec<Step>, indices: Vec<usize> },
    /// Moves an item of the list at the path, with its comments, so that its index becomes `to`.
    Move { path: Vec<Step>, from: usize, to: usize },
    /// Puts a copy of an item of the list at the path just after it.
    Duplicate { path: Vec<Step>, index: usize },
}

impl Edit {
    fn path(&self) -> &[Step] {
        let (Self::Set { path, .. }
        | Self::Remove { path }
        | Self::Insert { path, .. }
        | Self::Extend { path, .. }
        | Self::RemoveItems { path, .. }
        | Self::Move { path, .. }
        | Self::Duplicate { path, .. }) = self;
        path
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("line {line} of the YAML must be mended first: {message}")]
    Syntax { line: u32, message: String },
    #[error("this change does not fit the suite: {0}")]
    Path(&'static str),
    #[error(
        "this change would alter other parts of the file, as when a value is shared through an \
         anchor; make it in the YAML"
    )]
    Entangled,
    #[error(
        "moving or copying this item would break a value that is shared through an anchor (&name) \
         and its aliases (*name); write the value out in the YAML, or make the change there"
    )]
    Anchored,
}

/// Makes an edit to a suite's text, keeping its comments, order, quoting and line endings.
pub fn apply(text: &str, edit: &Edit) -> Result<String, EditError> {
    let body = text.trim_start_matches('\u{feff}');
    let mark = &text[..text.len() - body.len()];
    let root = yaml::parse(body).map_err(|error| {
        let (line, _) = Locator::new(body).locate(error.offset);
        EditError::Syntax { line, message: error.message }
    })?;
    let before = document::of_root(&root);
    let mut expected = before.clone();
    change::apply(&mut expected, edit)?;
    let is_right = |edited: &String| document::document(edited).as_ref() == Some(&expected);
    if let Some(edited) = arrange::run(body, &root, edit).transpose()? {
        // A block of text that comes to end the file needs its last line break.
        let closed = format!("{edited}{}", scan::line_ending(body));
        let error =
            if root.holds_used_anchor() { EditError::Anchored } else { EditError::Entangled };
        let edited = [edited, closed].into_iter().find(is_right).ok_or(error)?;
        return Ok(format!("{mark}{edited}"));
    }
    if expected == before {
        return Ok(text.to_owned());
    }
    // A block of text would swallow an indented comment below it, and then quotes have to do.
    for block_texts in [true, false] {
        let splicer = Splicer { text: body, edit, writer: Writer { block_texts } };
        let edited = splicer.run(&root, &expected);
        if is_right(&edited) {
            return Ok(format!("{mark}{edited}"));
        }
    }
    Err(EditError::Entangled)
}
