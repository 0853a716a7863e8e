use std::path::Path;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    /// The report.
    Json,
    /// AutoChain's JSONL, in a file for each suite.
    Autochain,
    /// The report's conversations, one on each line.
    Jsonl,
    Csv,
    Xlsx,
    Html,
    Junit,
    /// A summary for a pull request.
    Markdown,
}

impl ExportFormat {
    /// The format that a file's extension stands for.
    pub fn of_path(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::Jsonl,
            "csv" => Self::Csv,
            "xlsx" => Self::Xlsx,
            "html" | "htm" => Self::Html,
            "xml" => Self::Junit,
            "md" | "markdown" => Self::Markdown,
            _ => return None,
        })
    }

    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Jsonl | Self::Autochain => "jsonl",
            Self::Csv => "csv",
            Self::Xlsx => "xlsx",
            Self::Html => "html",
            Self::Junit => "xml",
            Self::Markdown => "md",
        }
    }
}
