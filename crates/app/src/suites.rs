use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use rehearsal_core::{ModelErrorKind, Persona, Provider};
use rehearsal_suite::{Defaults, MAX_SUITE_BYTES, Resolved};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::casting::DefaultModels;
use crate::models::locate;
use crate::{App, Choices, Diagnostic, Edit, Error, ErrorCode, Result, Severity, Step, files};

const RECENT_SUITES: usize = 30;

/// A suite as it is on disk.
#[derive(Debug, Clone, Serialize, TS)]
pub struct SuiteFile {
    pub path: PathBuf,
    pub text: String,
    /// Give this back when saving, so that a change made on disk meanwhile is noticed.
    pub revision: String,
}

/// A suite's text, saved or not, as the editor shows it.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Draft {
    pub text: String,
    /// The text as forms see it, with every scalar a string. Null if it is not valid YAML.
    pub document: Option<Value>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct RecentSuite {
    pub path: PathBuf,
    pub name: String,
}

impl App {
    /// The suites opened lately that still exist, the latest first.
    pub fn recent_suites(&self) -> Result<Vec<RecentSuite>> {
        let describe = |path: PathBuf| {
            let document = rehearsal_suite::document(&read_suite(&path).ok()?.text);
            let name = document.as_ref().and_then(|document| document["name"].as_str());
            Some(RecentSuite { name: name.map_or_else(|| stem(&path), str::to_owned), path })
        };
        Ok(self.settings()?.recent_suites.into_iter().filter_map(describe).collect())
    }

    /// Takes a suite off the list of recent ones, and leaves its file alone.
    pub fn forget_suite(&self, path: &Path) -> Result<()> {
        self.change_settings(|settings| settings.recent_suites.retain(|recent| recent != path))
    }

    /// Starts a suite with no cases in the data folder, and opens it.
    pub async fn create_suite(&self, name: &str) -> Result<SuiteFile> {
        let name = name.trim();
        if name.is_empty() {
            return Err(Error::input("the suite has no name; type one"));
        }
        let set =
            |path: &[&str], value: String| Edit::Set { path: keys(path), value: value.into() };
        let target = self.default_local_model().to_string();
        let edits = [set(&["name"], name.to_owned()), set(&["target", "model"], target)];
        self.create_suite_file(&slug(name), &apply("version: 1\n", &edits)?, false)
    }

    /// Writes a suite into the data folder, under a name that is free, and opens it.
    pub fn create_suite_from_text(&self, name: &str, text: &str) -> Result<SuiteFile> {
        self.create_suite_file(&slug(name), text, false)
    }

    pub fn open_suite(&self, path: &Path) -> Result<SuiteFile> {
        let path = std::path::absolute(path).map_err(Error::file("find", path))?;
        let file = read_suite(&path)?;
        self.change_settings(|settings| {
            settings.recent_suites.retain(|recent| *recent != path);
            settings.recent_suites.insert(0, path);
            settings.recent_suites.truncate(RECENT_SUITES);
        })?;
        Ok(file)
    }

    /// Saves the text, mistakes and all, unless the file is no longer at `revision`.
    pub fn save_suite(&self, path: &Path, text: &str, revision: &str) -> Result<SuiteFile> {
        if text.len() > MAX_SUITE_BYTES {
            let limit = MAX_SUITE_BYTES >> 20;
            return Err(Error::input(format!("the suite is over {limit} MiB; split it in two")));
        }
        if path.exists() && files::revision(&files::read_up_to(path, MAX_SUITE_BYTES)?) != revision
        {
            let message = format!("{} changed on disk since it was opened", path.display());
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        files::replace(path, text.as_bytes())?;
        let revision = files::revision(text.as_bytes());
        Ok(SuiteFile { path: path.to_owned(), text: text.to_owned(), revision })
    }

    /// Refuses a place for a new suite that is taken, or whose folder is missing.
    pub fn check_new_suite_path(&self, path: &Path) -> Result<()> {
        if path.exists() {
            let message = format!("{} is already there; name a new file", path.display());
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        fs::read_dir(files::folder_of(path)).map(drop).map_err(Error::file("write", path))
    }

    /// Applies edits, which may be none, to the text of the suite at `path`, and checks the result.
    pub async fn draft_suite(&self, path: &Path, text: &str, edits: &[Edit]) -> Result<Draft> {
        let text = apply(text, edits)?;
        let diagnostics = self.resolve(path, &text, &Choices::default()).await?.diagnostics;
        Ok(Draft { document: rehearsal_suite::document(&text), diagnostics, text })
    }

    pub fn built_in_personas(&self) -> Vec<Persona> {
        rehearsal_suite::built_in_personas()
    }

    /// The JSON Schema with which editors check and complete suites.
    pub fn suite_schema(&self) -> Value {
        rehearsal_suite::json_schema()
    }

    /// Resolves a suite against the user's defaults, and checks that its local models exist.
    pub(crate) async fn resolve(
        &self,
        path: &Path,
        text: &str,
        choices: &Choices,
    ) -> Result<Resolved> {
        let mut resolved = self.resolve_text(path, text, choices)?;

        let mut problems = HashMap::new();
        for used in resolved.models.iter().filter(|used| used.spec.provider == Provider::Local) {
            let name = locate(&used.spec.name, files::folder_of(path));
            if !problems.contains_key(&name) {
                let problem = match self.worker()?.describe(&name).await {
                    Err(error) if error.kind == ModelErrorKind::Rejected => Some(error.message),
                    described => described.map(|_| None)?,
                };
                problems.insert(name.clone(), problem);
            }
            if let Some(message) = problems[&name].clone() {
                let (line, column, path) = (used.line, used.column, used.path.clone());
                let severity = Severity::Error;
                resolved.diagnostics.push(Diagnostic { severity, line, column, path, message });
                resolved.plan = None;
            }
        }
        resolved.diagnostics.sort_by_key(|diagnostic| (diagnostic.line, diagnostic.column));
        Ok(resolved)
    }

    /// Resolves a suite with the rows of its data files, and asks nothing of any model.
    pub(crate) fn resolve_text(
        &self,
        path: &Path,
        text: &str,
        choices: &Choices,
    ) -> Result<Resolved> {
        let data = crate::case_data::of_suite(path, text);
        Ok(rehearsal_suite::resolve_with_data(text, choices, &self.defaults(path)?, &data))
    }

    pub(crate) fn defaults(&self, path: &Path) -> Result<Defaults> {
        let DefaultModels { simulator, judge } = self.default_models()?;
        Ok(Defaults { name: stem(path), simulator, judge, seed: u64::from(fastrand::u32(..)) })
    }

    /// Writes `text` under the first free name that begins with `stem`, and opens it.
    pub(crate) fn create_suite_file(
        &self,
        stem: &str,
        text: &str,
        reuse_twin: bool,
    ) -> Result<SuiteFile> {
        let folder = self.config().home.join("suites");
        let mut path = folder.join(format!("{stem}.yaml"));
        for number in 2.. {
            let is_twin = || fs::read(&path).is_ok_and(|bytes| bytes == text.as_bytes());
            if files::create(&path, text.as_bytes())? || (reuse_twin && is_twin()) {
                break;
            }
            path = folder.join(format!("{stem}-{number}.yaml"));
        }
        self.open_suite(&path)
    }
}

pub(crate) fn read_suite(path: &Path) -> Result<SuiteFile> {
    let bytes = files::read_up_to(path, MAX_SUITE_BYTES)?;
    let text = rehearsal_suite::decode(&bytes)
        .map_err(|problem| Error::invalid_suite(path, vec![problem]))?;
    Ok(SuiteFile { path: path.to_owned(), text, revision: files::revision(&bytes) })
}

/// A suite's text with one case that adds nothing, which so resolves to what all cases share.
pub(crate) fn with_only_a_blank_case(text: &str) -> Result<String> {
    let value = serde_json::json!([{ "name": "any case", "input": "Hello" }]);
    let files = Edit::Remove { path: keys(&["cases_from"]) };
    apply(text, &[files, Edit::Set { path: keys(&["cases"]), value }])
}

pub(crate) fn keys(path: &[&str]) -> Vec<Step> {
    path.iter().map(|key| Step::Key((*key).to_owned())).collect()
}

/// A list of one may be written without its dash.
pub(crate) fn items(list: &Value) -> &[Value] {
    match list {
        Value::Array(items) => items,
        Value::Null => &[],
        lone => std::slice::from_ref(lone),
    }
}

pub(crate) fn apply(text: &str, edits: &[Edit]) -> Result<String> {
    // Prose is one long value to YAML, which the first key would replace.
    if !edits.is_empty() && rehearsal_suite::document(text).is_some_and(|it| !it.is_object()) {
        return Err(Error::input("the file is not a suite, as it has no keys; choose another"));
    }
    edits.iter().try_fold(text.to_owned(), |text, edit| {
        rehearsal_suite::apply(&text, edit).map_err(|problem| Error::input(problem.to_string()))
    })
}

/// A template that gives exactly this text.
pub(crate) fn as_template(text: &str) -> String {
    if !["{{", "{%", "{#"].iter().any(|opening| text.contains(opening)) {
        return text.to_owned();
    }
    // The text's own `endraw` is split between two blocks, so that it ends neither.
    let inside = text.replace("endraw", "end{% endraw %}{% raw %}raw");
    ["{% raw %}", &inside, "{% endraw %}"].concat()
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A file name that is safe everywhere and still recalls `name`.
pub(crate) fn slug(name: &str) -> String {
    let lower = name.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let slug: String = words.collect::<Vec<_>>().join("-").chars().take(48).collect();
    if slug.is_empty() { "suite".to_owned() } else { slug }
}
