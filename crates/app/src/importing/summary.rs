//! What an import found in its files, and what it left out.

use std::path::{Path, PathBuf};

use rehearsal_core::{Judgment, Message, Role, RunId, preview};
use rehearsal_formats::Problem;
use rehearsal_formats::import::Format;
use rehearsal_formats::tables::TableShape;
use serde::Serialize;
use ts_rs::TS;

use crate::recorded::listed_of;
use crate::{Redacted, counted};

/// The lines that are named, of each file and kind. `docs/importing.md` gives the same figure.
const MOST_LINES: usize = 1000;
const SAMPLES: usize = 3;
const SAMPLE_MESSAGES: usize = 6;

#[derive(Debug, Clone, Default, Serialize, TS)]
pub struct ImportSummary {
    /// The run that holds the conversations. A preview has one only if all are stored already.
    pub run: Option<RunId>,
    /// How many conversations are new, and so are stored.
    pub added: u64,
    pub files: Vec<FileSummary>,
    pub notes: Vec<String>,
    /// Present when redaction was asked for.
    pub redacted: Option<Redacted>,
    /// In a preview, why the import would be refused.
    pub refusal: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, TS)]
pub struct FileSummary {
    pub path: PathBuf,
    /// Nothing if the file could not be read.
    pub format: Option<Format>,
    /// The format and the counts, in words.
    pub sentence: String,
    /// How a table or a plain transcript was understood.
    pub table: Option<TableShape>,
    /// Results that have no messages count too.
    pub conversations: u64,
    /// The user's and the assistant's that hold text.
    pub messages: u64,
    pub user_messages: u64,
    pub tool_calls: u64,
    pub verdicts: u64,
    pub labels: u64,
    /// The conversations that are left out because they were imported before.
    pub repeated: u64,
    /// What is sound, but no conversation.
    pub skipped: LeftOutLines,
    pub broken: LeftOutLines,
    /// In a preview, the first few conversations, shortened.
    pub samples: Vec<ImportSample>,
    #[serde(skip)]
    #[ts(skip)]
    pub(super) unreadable: Option<Problem>,
    /// Of those that were skipped.
    #[serde(skip)]
    #[ts(skip)]
    pub(super) unanswered: u64,
}

#[derive(Debug, Clone, Default, Serialize, TS)]
pub struct LeftOutLines {
    pub count: u64,
    /// The first of them.
    pub lines: Vec<LeftOutLine>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct LeftOutLine {
    pub line: Option<usize>,
    pub reason: String,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct ImportSample {
    pub name: Option<String>,
    pub messages: Vec<Message>,
}

impl LeftOutLines {
    pub(super) fn add(&mut self, Problem { line, message }: Problem) {
        self.count += 1;
        if self.lines.len() < MOST_LINES {
            self.lines.push(LeftOutLine { line, reason: message });
        }
    }

    /// A line for each of the first few, which names its place.
    pub fn listed(&self, path: &Path) -> String {
        let lines = self.lines.iter().map(|it| (it.line, it.reason.as_str()));
        listed_of(path, lines, self.count as usize)
    }
}

impl FileSummary {
    pub(super) fn of(path: &Path) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    pub(super) fn count(&mut self, name: Option<&str>, messages: &[Message], judged: &[Judgment]) {
        self.conversations += 1;
        for message in messages {
            let has_text = !message.content.trim().is_empty();
            let is_said = has_text && matches!(message.role, Role::User | Role::Assistant);
            self.messages += u64::from(is_said);
            self.user_messages += u64::from(is_said && message.role == Role::User);
            self.tool_calls += message.tool_calls.len() as u64;
        }
        let labels = judged.iter().filter(|it| it.is_label()).count();
        self.labels += labels as u64;
        self.verdicts += (judged.len() - labels) as u64;
        if self.samples.len() < SAMPLES && !messages.is_empty() {
            let messages = messages.iter().take(SAMPLE_MESSAGES).map(shortened).collect();
            self.samples.push(ImportSample { name: name.map(preview), messages });
        }
    }

    pub(super) fn understood_as(&mut self, format: Format) {
        let others =
            [(self.tool_calls, "tool call"), (self.verdicts, "verdict"), (self.labels, "label")];
        let others = others.into_iter().filter(|(count, _)| *count > 0);
        let always = [(self.conversations, "conversation"), (self.messages, "message")];
        let counts = always.into_iter().chain(others).map(|(count, noun)| counted(count, noun));
        self.sentence = format!("{}: {}", format.title(), Vec::from_iter(counts).join(", "));
        self.format = Some(format);
    }

    /// Why the file keeps its import from being stored.
    pub(super) fn objection(&self, skip_broken: bool) -> Option<String> {
        if let Some(Problem { line, message }) = &self.unreadable {
            Some(listed_of(&self.path, [(*line, message.as_str())].into_iter(), 1))
        } else if self.broken.count > 0 && (!skip_broken || self.conversations == 0) {
            Some(self.broken.listed(&self.path))
        } else if self.conversations == 0 && self.format != Some(Format::Rehearsal) {
            let why = self.skipped.listed(&self.path);
            Some(format!("{} has no conversations\n{why}", self.path.display()).trim_end().into())
        } else {
            None
        }
    }
}

fn shortened(message: &Message) -> Message {
    let calls = message.tool_calls.iter().map(|call| format!("[calls {}]", call.name));
    let parts: Vec<_> = std::iter::once(preview(&message.content)).chain(calls).collect();
    Message::new(message.role, preview(&parts.join(" ")))
}
