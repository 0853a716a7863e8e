//! Hands each entry of a JSON file to its format's reader, and what comes of it to the sink.

use std::collections::HashMap;
use std::io::BufRead;

use serde_json::Value;

use super::traces::{Traces, langfuse, langsmith, otel};
use super::{
    Entry, Format, Sink, autochain, chat, chatgpt, deepeval, detect, inspect, promptfoo,
    rehearsal_jsonl, tau_bench,
};
use crate::json::{Piece, Pieces};
use crate::{MAX_FILE_BYTES, Problem, Recording, UNANSWERED, has_acted, messages};

pub(super) struct Reader<'a> {
    /// Unless the user gave it, that of the first entry that shows one.
    format: Option<Format>,
    is_detected: bool,
    sink: Sink<'a>,
    traces: Traces,
    loose: chat::LooseMessages,
    /// The size of the entries whose conversations may go on further down.
    held_bytes: usize,
    has_entries: bool,
    is_stopped: bool,
}

impl<'a> Reader<'a> {
    pub fn new(format: Option<Format>, sink: Sink<'a>) -> Self {
        Self {
            format,
            is_detected: format.is_none(),
            sink,
            traces: Traces::default(),
            loose: chat::LooseMessages::default(),
            held_bytes: 0,
            has_entries: false,
            is_stopped: false,
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Reads a file, or a member of an archive, given its [outline](crate::json::outline).
    pub fn read(
        &mut self,
        text: impl BufRead,
        outline: &Value,
        member: Option<&str>,
    ) -> Result<(), Problem> {
        for piece in Pieces::new(text, detect::lists(outline)) {
            let piece = piece?;
            let line = piece.line;
            if let Some(outcome) = self.entry(piece, outline).transpose() {
                self.give(line, outcome, member);
            }
            if self.is_stopped {
                break;
            } else if self.held_bytes > MAX_FILE_BYTES {
                let limit = MAX_FILE_BYTES >> 20;
                return Err(Problem::of_file(format!(
                    "the file has over {limit} MiB of spans or single messages, which must be \
                     held to be grouped; export a shorter period"
                )));
            }
        }
        Ok(())
    }

    /// Nothing for an entry that is only part of a conversation.
    fn entry(&mut self, piece: Piece, outline: &Value) -> Result<Option<Recording>, String> {
        let Piece { line, list, bytes, value } = piece;
        let entry = &value?;
        if self.format.is_none() {
            self.format = detect::format(entry);
        } else if self.is_detected
            && self.format == Some(Format::OpenaiChat)
            && chat::is_anthropic(entry)
        {
            self.format = Some(Format::AnthropicMessages);
        }
        // A file that was written for `judge` may have other fields by which it looks like these.
        let asked = |recording| chat::labelled(entry, recording);
        let recording = match self.format {
            Some(Format::ChatgptExport) => chatgpt::read(entry),
            Some(Format::Inspect) => inspect::read(entry, outline).and_then(asked),
            Some(Format::Promptfoo) => promptfoo::read(entry),
            Some(Format::Deepeval) => deepeval::read(entry),
            Some(Format::TauBench) => tau_bench::read(entry).and_then(asked),
            Some(Format::Autochain) => autochain::read(entry),
            Some(Format::RehearsalJsonl) => rehearsal_jsonl::read(entry).and_then(asked),
            Some(Format::Langfuse) if langfuse::is_whole(entry) => langfuse::read(entry),
            Some(Format::Langfuse) => {
                self.held_bytes += bytes;
                return langfuse::add(&mut self.traces, line, entry).map(|()| None);
            }
            Some(Format::Langsmith) => {
                self.held_bytes += bytes;
                return langsmith::add(&mut self.traces, line, entry).map(|()| None);
            }
            Some(Format::OtelGenai | Format::OtelOpeninference) => {
                self.held_bytes += bytes;
                if otel::add(&mut self.traces, line, entry)? && self.is_detected {
                    self.format = Some(Format::OtelOpeninference);
                }
                return Ok(None);
            }
            _ if chat::listed(entry).is_none() && messages::is_message(entry)
                || self.loose.expects(entry) =>
            {
                self.held_bytes += bytes;
                return self.loose.add(line, list, entry).map(|()| None);
            }
            _ => chat::read(entry),
        };
        recording.map(Some)
    }

    fn give(&mut self, line: usize, outcome: Result<Recording, String>, member: Option<&str>) {
        let problem = |message: &str| match member {
            Some(member) => Problem::at(line, format!("in {member}, {message}")),
            None => Problem::at(line, message),
        };
        let entry = match outcome {
            Err(message) => Entry::Broken(problem(&message)),
            // A failed call leaves no reply, yet it belongs in the other tool's counts.
            Ok(recording) if has_acted(&recording.messages) || has_outcome(&recording) => {
                Entry::Conversation(Box::new(Recording { line, ..with_distinct_checks(recording) }))
            }
            Ok(recording) if recording.messages.is_empty() => {
                Entry::Skipped(problem("it holds no messages, so there is nothing to judge"))
            }
            Ok(_) => Entry::Skipped(problem(UNANSWERED)),
        };
        self.has_entries = true;
        self.is_stopped = (self.sink)(entry).is_break();
    }

    /// Gives the conversations that had to wait for the end of the file.
    pub fn finish(mut self) -> Result<Format, Problem> {
        let traces = std::mem::take(&mut self.traces).into_recordings();
        for recording in traces.chain(std::mem::take(&mut self.loose).into_recordings()) {
            if self.is_stopped {
                break;
            }
            self.give(recording.line, Ok(recording), None);
        }
        match self.has_entries {
            true => Ok(self.format.unwrap_or(Format::OpenaiChat)),
            false => Err(Problem::of_file("the file has no conversations")),
        }
    }
}

fn has_outcome(recording: &Recording) -> bool {
    recording.verdicts.iter().any(|verdict| verdict.outcome.is_some())
}

/// A second verdict of the same name would supersede the first.
fn with_distinct_checks(mut recording: Recording) -> Recording {
    let mut seen = HashMap::new();
    for verdict in &mut recording.verdicts {
        let count = seen.entry((verdict.source.clone(), verdict.check.clone())).or_insert(0);
        *count += 1;
        if *count > 1 {
            verdict.check = format!("{} ({count})", verdict.check);
        }
    }
    recording
}
