//! A run as files that other programs read.

use std::collections::HashSet;
use std::path::{Path, PathBuf, is_separator};

use rehearsal_formats::autochain;
use serde::Deserialize;
use ts_rs::TS;

use crate::{App, Error, ErrorCode, Result, files};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    /// The report.
    Json,
    /// AutoChain's JSONL, in a file for each suite.
    Autochain,
}

#[derive(Debug, Clone)]
pub struct ExportedFile {
    /// What it is called in a folder.
    pub name: String,
    pub text: String,
}

impl App {
    pub fn export(&self, run: &str, format: ExportFormat) -> Result<Vec<ExportedFile>> {
        let report = self.report(run)?;
        let unwritable =
            |problem| Error::new(ErrorCode::Storage, format!("cannot export: {problem}"));
        if format == ExportFormat::Json {
            let text = serde_json::to_string_pretty(&report).map_err(unwritable)? + "\n";
            return Ok(vec![ExportedFile { name: format!("{}.json", report.run), text }]);
        }
        let (mut files, mut taken) = (Vec::new(), HashSet::new());
        for (plan, index) in self.store().plans(&report.run)?.iter().zip(0..) {
            let own = report.conversations.iter().filter(|it| it.trial.suite_index == index);
            let text = autochain::write(plan, own).map_err(unwritable)?;
            files.push(ExportedFile { name: file_stem(&plan.name, &mut taken) + ".jsonl", text });
        }
        Ok(files)
    }

    /// Writes to the file `output`, or into it if it is a folder or there are several files.
    pub fn export_to(
        &self,
        run: &str,
        format: ExportFormat,
        output: &Path,
    ) -> Result<Vec<PathBuf>> {
        let exported = self.export(run, format)?;
        let is_folder = exported.len() > 1
            || output.is_dir()
            || output.to_string_lossy().ends_with(is_separator);
        if is_folder && output.is_file() {
            let message = "the run has a file for each of its suites; name a folder for them";
            return Err(Error::input(format!("{} is a file, but {message}", output.display())));
        }
        let folder = if is_folder { output } else { files::folder_of(output) };
        std::fs::create_dir_all(folder).map_err(Error::file("create", folder))?;
        let write = |file: ExportedFile| {
            let path = if is_folder { output.join(file.name) } else { output.to_owned() };
            files::write(&path, file.text.as_bytes()).map(|()| path)
        };
        exported.into_iter().map(write).collect()
    }
}

/// A suite's name without what a file system would refuse or follow, and unlike those taken.
fn file_stem(name: &str, taken: &mut HashSet<String>) -> String {
    let safe = name.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "-");
    let short: String = safe.trim_matches(['.', ' ']).chars().take(60).collect();
    let stem = if short.is_empty() { "suite".to_owned() } else { short };
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let mut names = std::iter::once(stem.clone()).chain(numbered);
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}
