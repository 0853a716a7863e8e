//! The kinds of file that hold conversations.

use std::fmt;
use std::str::FromStr;

use rehearsal_core::preview;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::fields::is_same_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    OpenaiChat,
    AnthropicMessages,
    Sharegpt,
    ChatgptExport,
    Langfuse,
    Langsmith,
    OtelGenai,
    OtelOpeninference,
    Inspect,
    Promptfoo,
    Deepeval,
    TauBench,
    Autochain,
    /// An object for each question and its answer.
    Exchanges,
    /// CSV, TSV or a workbook.
    Table,
    /// Lines that begin with their speaker.
    Text,
    /// Our own report, which holds a whole run.
    Rehearsal,
    /// Our own conversations, one to a line.
    RehearsalJsonl,
}

impl Format {
    pub const ALL: [Self; 18] = [
        Self::OpenaiChat,
        Self::AnthropicMessages,
        Self::Sharegpt,
        Self::ChatgptExport,
        Self::Langfuse,
        Self::Langsmith,
        Self::OtelGenai,
        Self::OtelOpeninference,
        Self::Inspect,
        Self::Promptfoo,
        Self::Deepeval,
        Self::TauBench,
        Self::Autochain,
        Self::Exchanges,
        Self::Table,
        Self::Text,
        Self::Rehearsal,
        Self::RehearsalJsonl,
    ];

    /// As it is typed and stored.
    pub fn as_str(self) -> &'static str {
        self.names().0
    }

    /// As it is shown to people.
    pub fn title(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::OpenaiChat => ("openai-chat", "OpenAI messages"),
            Self::AnthropicMessages => ("anthropic-messages", "Anthropic messages"),
            Self::Sharegpt => ("sharegpt", "ShareGPT"),
            Self::ChatgptExport => ("chatgpt-export", "ChatGPT export"),
            Self::Langfuse => ("langfuse", "Langfuse traces"),
            Self::Langsmith => ("langsmith", "LangSmith runs"),
            Self::OtelGenai => ("otel-genai", "OpenTelemetry GenAI traces"),
            Self::OtelOpeninference => ("otel-openinference", "OpenInference traces"),
            Self::Inspect => ("inspect", "Inspect log"),
            Self::Promptfoo => ("promptfoo", "promptfoo results"),
            Self::Deepeval => ("deepeval", "DeepEval test cases"),
            Self::TauBench => ("tau-bench", "tau-bench results"),
            Self::Autochain => ("autochain", "AutoChain results"),
            Self::Exchanges => ("exchanges", "Questions and answers"),
            Self::Table => ("table", "Table"),
            Self::Text => ("text", "Plain text"),
            Self::Rehearsal => ("rehearsal", "Rehearsal report"),
            Self::RehearsalJsonl => ("rehearsal-jsonl", "Rehearsal conversations"),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let is_table = ["csv", "tsv", "xlsx"].iter().any(|kind| is_same_name(kind, name));
        let found = Self::ALL.into_iter().find(|format| is_same_name(format.as_str(), name));
        found.or(is_table.then_some(Self::Table)).ok_or_else(|| {
            let known = Self::ALL.map(Self::as_str).join(", ");
            format!("no format \"{}\"; use one of {known}", preview(name))
        })
    }
}
