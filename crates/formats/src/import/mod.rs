//! Finds out what kind of file holds some conversations, and reads them one at a time.

mod archive;
mod autochain;
mod chat;
mod chatgpt;
mod deepeval;
mod details;
mod detect;
mod exchanges;
mod format;
mod inspect;
mod payload;
mod promptfoo;
mod reader;
mod rehearsal_jsonl;
mod tau_bench;
mod traces;

use std::io::{Read, Seek};
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Problem, Recording, json, tables, text};
use detect::Container;
pub use format::Format;
use reader::Reader;

/// What the user says of a file where it cannot speak for itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ReadOptions {
    /// Takes the place of detection.
    pub format: Option<Format>,
    pub mapping: tables::Mapping,
}

/// What a file holds next.
#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    Conversation(Box<Recording>),
    /// Something sound that is no conversation, such as a trace with no messages.
    Skipped(Problem),
    /// Something that cannot be read. The entries after it still can.
    Broken(Problem),
}

/// Receives a file's entries in order, and may stop the reading.
pub type Sink<'a> = &'a mut dyn FnMut(Entry) -> ControlFlow<()>;

/// How a file was understood.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Understanding {
    pub format: Format,
    pub table: Option<tables::TableShape>,
}

/// Gives the file's entries to the sink. An error is about the whole file, and may come after some
/// entries. A [`Format::Rehearsal`] report is only recognised, and gives none.
pub fn read(
    file: &mut (impl Read + Seek),
    name: &str,
    options: &ReadOptions,
    sink: Sink<'_>,
) -> Result<Understanding, Problem> {
    let format = match (options.format, detect::container(file, name)?) {
        (Some(Format::Rehearsal), _) => Format::Rehearsal,
        (Some(Format::Table | Format::Text), _) | (None, Container::Other) => {
            file.rewind().map_err(text::problem)?;
            return tables::read(file, name, &options.mapping, sink);
        }
        (format, Container::Archive) => {
            let mut reader = Reader::new(format, sink);
            archive::read(file, &mut reader)?;
            reader.finish()?
        }
        (format, _) => {
            let outline = json::outline(text::decoding(file)?).map_err(text::problem)?;
            if format.is_none() && detect::is_report(&outline) {
                Format::Rehearsal
            } else {
                let mut reader = Reader::new(format, sink);
                reader.read(text::decoding(file)?, &outline, None)?;
                reader.finish()?
            }
        }
    };
    Ok(Understanding { format, table: None })
}
