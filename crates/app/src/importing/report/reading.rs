//! Reads a report in two passes, so that its conversations are never all in memory.

use std::fmt;
use std::io::BufReader;

use rehearsal_core::{Conversation, Ledger, Run};
use rehearsal_formats::{Problem, decoding};
use rehearsal_store::Part;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::Failure;
use crate::archive::{Archive, Record};
use crate::importing::source::Source;
use crate::review::REPORT_VERSION;

/// All of a report that is stored, but for its conversations.
#[derive(Deserialize)]
pub(super) struct Head {
    version: u32,
    #[serde(flatten)]
    pub about: Run,
    pub archive: Option<Archive>,
    pub judge_tests: Option<Record>,
    #[serde(default)]
    pub ledger: Ledger,
    pub selection: Option<Part>,
    #[serde(default)]
    pub cases: Vec<Clustered>,
    // Flattening would keep a field in memory unless it is named.
    #[serde(rename = "conversations")]
    _conversations: IgnoredAny,
    #[serde(default, rename = "breakdown")]
    _breakdown: IgnoredAny,
    #[serde(default, rename = "grid")]
    _grid: IgnoredAny,
}

#[derive(Deserialize)]
pub(super) struct Clustered {
    pub suite_index: u32,
    pub case: String,
    pub cluster: String,
}

pub(super) fn head(source: &mut Source) -> Result<Head, Failure> {
    let text = BufReader::new(decoding(source).map_err(Failure::File)?);
    let head: Head = serde_json::from_reader(text).map_err(unreadable)?;
    if head.version > REPORT_VERSION {
        let message = "a newer release of Rehearsal wrote this report; upgrade to import it";
        return Err(Failure::File(Problem { line: None, message: message.to_owned() }));
    }
    Ok(head)
}

type Take<'a> = &'a mut dyn FnMut(Vec<Conversation>) -> Result<(), Failure>;

pub(super) fn conversations(
    source: &mut Source,
    at_once: usize,
    take: Take,
) -> Result<(), Failure> {
    let text = BufReader::new(decoding(source).map_err(Failure::File)?);
    let mut walk = Walk { at_once, take, failure: None };
    let walked = serde_json::Deserializer::from_reader(text).deserialize_map(&mut walk);
    walk.failure.map_or(walked.map_err(unreadable), Err)
}

fn unreadable(error: serde_json::Error) -> Failure {
    let said = error.to_string();
    let problem = said.split(" at line ").next().unwrap_or_default();
    let message = format!("this is not a whole report ({problem}); export its run again");
    Failure::File(Problem { line: Some(error.line()).filter(|line| *line > 0), message })
}

/// Visits the report, and then its list of conversations.
struct Walk<'a> {
    at_once: usize,
    take: Take<'a>,
    failure: Option<Failure>,
}

impl Walk<'_> {
    fn hand_over<E: Error>(&mut self, batch: Vec<Conversation>) -> Result<(), E> {
        self.failure = (self.take)(batch).err();
        if self.failure.is_some() { Err(E::custom("stopped")) } else { Ok(()) }
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a report with a list of conversations")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            match key.as_str() {
                "conversations" => fields.next_value_seed(&mut *self)?,
                _ => fields.next_value::<IgnoredAny>().map(|_| ())?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let mut batch = Vec::new();
        while let Some(conversation) = items.next_element()? {
            batch.push(conversation);
            if batch.len() >= self.at_once {
                self.hand_over(std::mem::take(&mut batch))?;
            }
        }
        self.hand_over(batch)
    }
}

impl<'de> DeserializeSeed<'de> for &mut Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, list: D) -> Result<(), D::Error> {
        list.deserialize_seq(self)
    }
}
