//! The files of taught judges: keeping them, sharing them, and checking that one fits its use.

use std::fs;
use std::path::{Path, PathBuf};

use rehearsal_core::{Assessment, Check, JudgeSpec, Provider, TaughtJudge, decode_text, preview};
use rehearsal_eval::{QUESTIONS_VERSION, Taught};
use rehearsal_report::{counted, percent};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{App, Error, ErrorCode, Event, Result, files};

const MAX_NAME_CHARACTERS: usize = 64;
const MAX_FILE_BYTES: usize = 128 << 20;

#[derive(Debug, Clone, Serialize, TS)]
pub struct TaughtJudgeView {
    /// What follows `taught:`.
    pub name: String,
    pub path: PathBuf,
    /// What follows `local:` in the name of its model.
    pub model: String,
    pub criteria: Vec<String>,
    #[serde(flatten)]
    pub assessment: Assessment,
    /// The assessment, in plain words.
    pub summary: String,
}

#[derive(Debug, Clone, Default, Serialize, TS)]
pub struct TaughtJudges {
    pub judges: Vec<TaughtJudgeView>,
    /// Why each other file in their folder cannot be used.
    pub problems: Vec<String>,
}

impl App {
    pub fn taught_judges(&self) -> Result<TaughtJudges> {
        let (folder, mut all) = (self.taught_folder(), TaughtJudges::default());
        if !folder.exists() {
            return Ok(all);
        }
        let entries = fs::read_dir(&folder).map_err(Error::file("read", &folder))?.flatten();
        let mut paths = Vec::from_iter(entries.map(|it| it.path()).filter(|it| is_json(it)));
        paths.sort();
        for path in paths {
            match read(&path) {
                Ok(taught) => all.judges.push(TaughtJudgeView::new(path, &taught.judge)),
                Err(error) => all.problems.push(error.message),
            }
        }
        Ok(all)
    }

    /// Keeps a copy of someone's file, under `name` or else under the file's own.
    pub fn add_taught_judge(&self, file: &Path, name: Option<&str>) -> Result<TaughtJudgeView> {
        let Taught { judge, .. } = read(file)?;
        let name = name.map_or_else(|| name_of(file), str::to_owned);
        let path = self.new_taught_path(&name)?;
        if path.exists() && read(&path).ok().is_none_or(|old| old.judge != judge) {
            let message =
                format!("taught:{name} is there already; choose another name, or remove it");
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        self.save_taught_judge(&name, &judge)
    }

    pub fn export_taught_judge(&self, name: &str, to: &Path) -> Result<()> {
        files::write(to, &encode(&self.taught_judge(name)?.judge))
    }

    pub fn remove_taught_judge(&self, name: &str) -> Result<()> {
        let path = self.kept_taught_path(name)?;
        fs::remove_file(&path).map_err(Error::file("remove", &path))?;
        self.emit(Event::ModelsChanged);
        Ok(())
    }

    /// `name` is that of a kept judge, or the path of a file.
    pub(crate) fn taught_judge(&self, name: &str) -> Result<Taught> {
        match is_json(Path::new(name)) {
            true => read(Path::new(name)),
            false => read(&self.kept_taught_path(name)?),
        }
    }

    pub(crate) fn save_taught_judge(
        &self,
        name: &str,
        judge: &TaughtJudge,
    ) -> Result<TaughtJudgeView> {
        let (folder, path) = (self.taught_folder(), self.new_taught_path(name)?);
        fs::create_dir_all(&folder).map_err(Error::file("create", &folder))?;
        files::replace(&path, &encode(judge))?;
        self.emit(Event::ModelsChanged);
        Ok(TaughtJudgeView::new(path, judge))
    }

    /// Where a judge of this name is kept, if it is a name that a judge can have.
    pub(crate) fn new_taught_path(&self, name: &str) -> Result<PathBuf> {
        let name = name.strip_prefix("taught:").unwrap_or(name);
        let is_allowed = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
        if !name.starts_with(char::is_alphanumeric)
            || !name.chars().all(is_allowed)
            || name.chars().count() > MAX_NAME_CHARACTERS
            || is_json(Path::new(name))
        {
            return Err(Error::input(format!(
                "\"{}\" cannot be a judge's name; use up to {MAX_NAME_CHARACTERS} letters, digits \
                 and hyphens, such as polite-tone",
                preview(name)
            )));
        }
        Ok(self.taught_folder().join(format!("{name}.json")))
    }

    /// Refuses to begin if a taught member of `judge` would be asked what it was not taught.
    pub(crate) fn require_taught<'a>(
        &self,
        judge: &JudgeSpec,
        checks: impl Iterator<Item = &'a Check> + Clone,
    ) -> Result<()> {
        for member in judge.members().into_iter().filter(|it| it.provider == Provider::Taught) {
            let taught = self.taught_judge(&member.name)?.judge;
            for check in checks.clone().filter(|check| check.needs_judge()) {
                let refusal = |why| Error::input(format!("{member} cannot judge this: {why}"));
                taught.head_for(check).map_err(refusal)?;
            }
        }
        Ok(())
    }

    fn kept_taught_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.new_taught_path(name)?;
        if path.exists() {
            return Ok(path);
        }
        let known = Vec::from_iter(self.taught_judges()?.judges.into_iter().map(|it| it.name));
        let cure = match known.is_empty() {
            true => "teach one from labels first".to_owned(),
            false => format!("use one of {}", known.join(", ")),
        };
        Err(Error::new(ErrorCode::NotFound, format!("there is no taught judge {name}; {cure}")))
    }

    fn taught_folder(&self) -> PathBuf {
        self.config().home.join("judges")
    }
}

/// A head that reads other weights' states would give confident nonsense.
pub(crate) fn require_weights(name: &str, judge: &TaughtJudge, weights: &str) -> Result<()> {
    if judge.weights == weights {
        return Ok(());
    }
    Err(Error::input(format!(
        "taught:{name} was taught on the weights {} of {}, but this computer has {weights}; \
         teach it again here, or get the same model in the same quantisation",
        judge.weights, judge.model
    )))
}

pub(crate) fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

fn read(path: &Path) -> Result<Taught> {
    #[derive(Deserialize)]
    struct Versions {
        format: u32,
        questions: u32,
    }
    let unusable = |problem: &dyn std::fmt::Display| {
        let cure = "teach it again, or get a new copy";
        Error::input(format!("{} is not a usable taught judge: {problem}; {cure}", path.display()))
    };
    let bytes = files::read_up_to(path, MAX_FILE_BYTES)?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(unusable(&format_args!("it is over {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let text = decode_text(&bytes).map_err(|it| unusable(&it.message))?;
    let versions: Versions = serde_json::from_str(&text).map_err(|it| unusable(&it))?;
    if versions.format > TaughtJudge::FORMAT || versions.questions > QUESTIONS_VERSION {
        let path = path.display();
        return Err(Error::input(format!(
            "{path} was taught by a newer Rehearsal; upgrade this one"
        )));
    }
    let judge = serde_json::from_str(&text).map_err(|it| unusable(&it))?;
    Ok(Taught { revision: files::revision(&encode(&judge)), judge })
}

fn encode(judge: &TaughtJudge) -> Vec<u8> {
    serde_json::to_vec_pretty(judge).expect("a judge is plain data")
}

fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl TaughtJudgeView {
    fn new(path: PathBuf, judge: &TaughtJudge) -> Self {
        let name = name_of(&path);
        Self {
            summary: summary(&name, judge),
            name,
            path,
            model: judge.model.clone(),
            criteria: judge.criteria.keys().cloned().collect(),
            assessment: judge.assessment.clone(),
        }
    }
}

pub(crate) fn summary(name: &str, judge: &TaughtJudge) -> String {
    let Assessment { passes, fails, from_teacher, accuracy, interval, plain_accuracy, .. } =
        judge.assessment;
    let (model, [low, high]) = (&judge.model, interval.map(percent));
    let labels = counted(passes + fails, "label");
    let mut text = match judge.assessment.helps {
        true => format!(
            "taught:{name} agreed with {} ({low} to {high}) of its {labels} while they were held \
             out of its teaching. Untaught, {model} agreed with {}.",
            percent(accuracy),
            percent(plain_accuracy)
        ),
        false => format!(
            "Teaching did not help, so taught:{name} answers as the plain {model} does. Expect it \
             to agree with {} ({low} to {high}) of labels such as these {}.",
            percent(accuracy),
            passes + fails
        ),
    };
    if let Some(teacher) = &judge.assessment.teacher {
        text += &format!(
            " Of the labels, {from_teacher} came from {teacher} and not from people, so they \
             share its mistakes."
        );
    }
    text
}
