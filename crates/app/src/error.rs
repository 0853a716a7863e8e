use std::io;
use std::path::Path;

use rehearsal_core::{ModelError, ModelErrorKind};
use rehearsal_store::StoreError;
use serde::Serialize;
use ts_rs::TS;

use crate::{DataFile, Diagnostic};

const RECOVER: &str = "recover it in the app's Settings (command line: `rehearsal recover`)";

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure as a front end receives it: a code to act on and a message to show.
#[derive(Debug, Clone, Serialize, TS, thiserror::Error)]
#[error("{message}")]
#[ts(rename = "AppError")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    /// For [`ErrorCode::InvalidSuite`], every problem. The message lists them too.
    pub diagnostics: Vec<Diagnostic>,
    /// The file whose damage is the cause, so that a front end can offer to recover it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub damaged: Option<DataFile>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// Something that the user gave cannot be used.
    BadInput,
    InvalidSuite,
    NotFound,
    /// The file changed on disk since it was read, or the run is in progress.
    Conflict,
    /// The user called it off.
    Cancelled,
    /// A model, a download or a server failed.
    Model,
    /// The database or the disk failed.
    Storage,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), diagnostics: Vec::new(), damaged: None }
    }

    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::BadInput, message)
    }

    /// For `map_err`: says what could not be done to which file.
    pub(crate) fn file(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self + use<> {
        let attempt = format!("cannot {verb} {}", path.display());
        move |error| match error.kind() {
            io::ErrorKind::NotFound => Self::new(
                ErrorCode::NotFound,
                format!("{attempt}: there is no such file or folder; check the path"),
            ),
            io::ErrorKind::IsADirectory => {
                Self::input(format!("{attempt}: it is a folder; name a file inside it"))
            }
            _ => Self::new(ErrorCode::Storage, format!("{attempt}: {error}")),
        }
    }

    /// Adds the cure to what is wrong with a file.
    pub(crate) fn damage(file: DataFile, problem: &str) -> Self {
        let (code, cure) = match file {
            DataFile::Database => (ErrorCode::Storage, ""),
            DataFile::Settings => (ErrorCode::BadInput, "correct it, or "),
        };
        Self { damaged: Some(file), ..Self::new(code, format!("{problem}; {cure}{RECOVER}")) }
    }

    pub(crate) fn invalid_suite(path: &Path, diagnostics: Vec<Diagnostic>) -> Self {
        let lines: Vec<_> = diagnostics.iter().map(|problem| located(path, problem)).collect();
        Self { diagnostics, ..Self::new(ErrorCode::InvalidSuite, lines.join("\n")) }
    }
}

/// A diagnostic as `FILE:LINE:COLUMN: message`, which terminals and editors can follow.
pub(crate) fn located(path: &Path, diagnostic: &Diagnostic) -> String {
    let Diagnostic { line, column, message, severity, .. } = diagnostic;
    let kind = if *severity == crate::Severity::Warning { "warning: " } else { "" };
    format!("{}:{line}:{column}: {kind}{message}", path.display())
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        let code = match error.kind {
            ModelErrorKind::Rejected => ErrorCode::BadInput,
            _ => ErrorCode::Model,
        };
        Self::new(code, error.message)
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        if error.is_damage() {
            let problem = match &error {
                StoreError::Database(how) => format!("the database is damaged ({how})"),
                named => named.to_string(),
            };
            return Self::damage(DataFile::Database, &problem);
        }
        let code = match error {
            StoreError::NoRun(_) | StoreError::NoRuns | StoreError::NoConversation(_) => {
                ErrorCode::NotFound
            }
            StoreError::RunInProgress(_) | StoreError::ImportInProgress | StoreError::InUse => {
                ErrorCode::Conflict
            }
            StoreError::NoHunt(_) => ErrorCode::NotFound,
            StoreError::HuntInProgress(_) => ErrorCode::Conflict,
            StoreError::LongSearch | StoreError::BadBackup { .. } => ErrorCode::BadInput,
            _ => ErrorCode::Storage,
        };
        Self::new(code, error.to_string())
    }
}
