//! The report's conversations as JSON, which are read only as they are written.

use std::cell::RefCell;
use std::io::{self, Write};

use serde::ser::{Error, SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::Conversations;

/// Serializes, once, as the list of these conversations.
pub struct List<'a>(RefCell<Conversations<'a>>);

impl<'a> List<'a> {
    pub fn of(conversations: Conversations<'a>) -> Self {
        Self(RefCell::new(conversations))
    }
}

impl Serialize for List<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for conversation in &mut **self.0.borrow_mut() {
            list.serialize_element(&conversation.map_err(S::Error::custom)?)?;
        }
        list.end()
    }
}

/// Serializes as a report, with a list in the place of its `conversations`.
pub struct Filled<'a>(pub Map<String, Value>, pub List<'a>);

impl Serialize for Filled<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut report = serializer.serialize_map(None)?;
        for (key, value) in &self.0 {
            match key.as_str() {
                "conversations" => report.serialize_entry(key, &self.1)?,
                _ => report.serialize_entry(key, value)?,
            }
        }
        report.end()
    }
}

pub fn write(report: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, report)?;
    writeln!(out)
}

/// A conversation on each line.
pub fn write_lines(conversations: Conversations, out: &mut dyn Write) -> io::Result<()> {
    for conversation in conversations {
        serde_json::to_writer(&mut *out, &conversation?)?;
        writeln!(out)?;
    }
    Ok(())
}
