//! Turns a promptfoo config into a suite.

use std::path::{Path, PathBuf};

use rehearsal_suite::{MAX_SUITE_BYTES, Referred, Unconverted};
use serde::Serialize;
use ts_rs::TS;

use crate::suites::{read_suite, stem};
use crate::{App, Choices, Diagnostic, Error, Result, SuiteFile, case_data, files};

/// A suite that is not saved yet.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Conversion {
    pub name: String,
    pub text: String,
    pub cases: usize,
    pub left_out: Vec<Unconverted>,
    /// What must be mended in the suite before it runs, and what is odd in it.
    pub diagnostics: Vec<Diagnostic>,
}

impl App {
    /// Reads a config and the files that it refers to. It runs nothing and reaches no server.
    pub fn convert_promptfoo(&self, config: &Path) -> Result<Conversion> {
        let load = |name: &str| referred(files::folder_of(config), name);
        let model = self.default_local_model().to_string();
        let text = read_suite(config)?.text;
        let converted = rehearsal_suite::from_promptfoo(&text, &stem(config), &model, &load)
            .map_err(|problem| Error::input(format!("{}: {problem}", config.display())))?;
        let resolved = self.resolve_text(config, &converted.text, &Choices::default())?;
        Ok(Conversion {
            name: converted.name,
            text: converted.text,
            cases: converted.cases,
            left_out: converted.left_out,
            diagnostics: resolved.diagnostics,
        })
    }

    /// Writes a suite to a path that is free, or else into the data folder, and opens it.
    pub fn save_new_suite(
        &self,
        name: &str,
        text: &str,
        path: Option<PathBuf>,
    ) -> Result<SuiteFile> {
        let Some(path) = path else { return self.create_suite_from_text(name, text) };
        self.check_new_suite_path(&path)?;
        self.save_suite(&path, text, "")?;
        self.open_suite(&path)
    }
}

fn referred(folder: &Path, name: &str) -> Result<Referred, String> {
    let (name, sheet) = name.split_once('#').map_or((name, None), |(name, it)| (name, Some(it)));
    let path = folder.join(name);
    if case_data::is_table(&path) {
        let score =
            |cells: &[String]| cells.iter().filter(|it| it.trim().starts_with("__")).count();
        let rows = case_data::rows(&path, sheet, &score)?.entries.into_iter();
        let rows = rows.map(|(line, row)| row.map_err(|problem| format!("line {line}: {problem}")));
        return rows.collect::<Result<_, _>>().map(Referred::Rows);
    }
    // A config may come from anyone, and must not be able to copy a key into the suite.
    let texts = ["txt", "md", "j2", "yaml", "yml", "json"];
    if !texts.iter().any(|known| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(known)))
    {
        return Err("it is not a text, YAML or JSON file, nor a table".to_owned());
    }
    let text = rehearsal_suite::decode(&case_data::bytes(&path, MAX_SUITE_BYTES)?);
    text.map(Referred::Text).map_err(|problem| problem.message)
}
