//! The suite that cases, drafts and what logs teach are added to.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::suites::{read_suite, stem};
use crate::{App, Error, Result, SuiteFile};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum CaseDestination {
    /// A suite's file, which is created if it is not there.
    File { path: PathBuf },
    /// A new suite in the data folder.
    New { name: String },
}

/// What is at a destination now.
pub(crate) struct Recipient {
    /// Nothing for a new suite in the data folder.
    pub path: Option<PathBuf>,
    /// What a new suite would be called.
    pub name: String,
    pub existing: Option<SuiteFile>,
}

impl App {
    /// Refuses a file that could take nothing, before any work is done for it.
    pub fn check_destination(&self, path: &Path) -> Result<()> {
        if path.exists() { read_to_add_to(path).map(drop) } else { self.check_new_suite_path(path) }
    }
}

impl CaseDestination {
    pub(crate) fn read(&self) -> Result<Recipient> {
        match self {
            Self::File { path } => {
                let existing = path.exists().then(|| read_to_add_to(path)).transpose()?;
                Ok(Recipient { path: Some(path.clone()), name: stem(path), existing })
            }
            Self::New { name } if name.trim().is_empty() => {
                Err(Error::input("the suite has no name; type one"))
            }
            Self::New { name } => {
                Ok(Recipient { path: None, name: name.trim().to_owned(), existing: None })
            }
        }
    }
}

/// Almost any text is valid YAML, so a slip of the hand would otherwise rewrite a prompt or a log.
fn read_to_add_to(path: &Path) -> Result<SuiteFile> {
    let file = read_suite(path)?;
    if rehearsal_suite::document(&file.text).is_some_and(|document| !is_suite(&document)) {
        let cure = "name a suite, or a file that is not there yet";
        return Err(Error::input(format!("{} is not a suite; {cure}", path.display())));
    }
    Ok(file)
}

/// One that is misspelt or only begun still counts.
fn is_suite(document: &Value) -> bool {
    let Some(map) = document.as_object() else { return false };
    let schema = rehearsal_suite::json_schema();
    let is_known = |key: &String| key.starts_with("x-") || schema["properties"].get(key).is_some();
    ["target", "cases", "cases_from", "brand"].iter().any(|key| map.contains_key(*key))
        || map.keys().all(is_known)
}
