//! What a model's name refers to.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rehearsal_core::worker::split_quantisation;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::catalog::{self, CATALOG};
use super::disk::{hex, names_in};
use super::hub::{LONGEST_NAME, is_plain};
use super::store::Store;
use super::{encoders, found};
use crate::weights::Quantisation;

/// The form of a GGUF file, which keeps whatever quantisation it came in.
const AS_GIVEN: &str = "given";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Catalog(String),
    Repository(String),
    /// A folder named by its path, which is prepared again when its files change.
    Folder(PathBuf),
    /// A copy that no longer needs the folder that it came from.
    Added {
        name: String,
        folder: PathBuf,
    },
    /// A GGUF file named by its path, which is used where it lies.
    File(PathBuf),
    /// A hard link to a GGUF file, or else a copy of it.
    AddedFile {
        name: String,
        file: PathBuf,
    },
}

/// A model in one quantisation: `NAME`, or `NAME@q4_k`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub source: Source,
    #[serde(default)]
    pub quantisation: Quantisation,
}

impl From<Source> for Variant {
    fn from(source: Source) -> Self {
        Self { source, quantisation: Quantisation::default() }
    }
}

impl Variant {
    pub fn named(name: &str, store: &Store) -> Result<Self> {
        ensure!(
            encoders::find(split_quantisation(name).0).is_none(),
            "{name} only reads text, so it cannot chat, simulate or judge; choose another model"
        );
        let known = store.variants();
        if let Some(variant) = known.iter().find(|variant| variant.name() == name) {
            return Ok(variant.clone());
        }
        let known = Vec::from_iter(known.into_iter().map(|variant| variant.source));
        let (name, quantisation) = split_unless_path(name);
        Self::new(Source::named(name, &known)?, quantisation)
    }

    /// A folder, a file or a found model, to be kept under `name` or else one made from its own.
    pub fn added(path: &Path, name: Option<&str>) -> Result<Self> {
        let typed = path.to_string_lossy();
        let (typed, of_path) = split_unless_path(&typed);
        let (name, of_name) = match name.map(split_quantisation) {
            Some(("", quantisation @ Some(_))) => (None, quantisation),
            Some((name, quantisation)) => (Some(name), quantisation),
            None => (None, None),
        };
        let path = expand_home(Path::new(typed));
        let (path, own_name) = found::find(&path).unwrap_or_else(|| {
            let whole = path.canonicalize().ok().filter(|path| path.is_dir());
            let own = whole.as_deref().map_or(path.file_stem(), Path::file_name);
            (path.clone(), slug(&own.unwrap_or_default().to_string_lossy()))
        });
        let path = lone_gguf(&path).unwrap_or(path);
        let (path, name) = (model_path(&path)?, name.map_or(own_name, str::to_owned));
        ensure!(
            is_plain(&name),
            "\"{name}\" cannot be a model's name; give one of up to {LONGEST_NAME} letters and digits, \
             with single dots, dashes or underscores between them"
        );
        ensure!(
            catalog::find(&name).is_none() && encoders::find(&name).is_none(),
            "\"{name}\" is in the catalog; give another name"
        );
        let source = match path.is_dir() {
            true => Source::Added { name, folder: path },
            false => Source::AddedFile { name, file: path },
        };
        Self::new(source, of_name.or(of_path))
    }

    fn new(source: Source, quantisation: Option<&str>) -> Result<Self> {
        let Some(quantisation) = quantisation else { return Ok(source.into()) };
        ensure!(
            source.file().is_none(),
            "{} is a GGUF file, which keeps its own quantisation; leave out @{quantisation}",
            source.name()
        );
        Ok(Self { source, quantisation: quantisation.parse()? })
    }

    pub fn name(&self) -> String {
        match self.quantisation {
            usual if usual == Quantisation::default() => self.source.name(),
            other => format!("{}@{other}", self.source.name()),
        }
    }

    /// Tells a model's files apart in the models folder.
    pub fn form(&self) -> String {
        self.source.file().map_or(self.quantisation.to_string(), |_| AS_GIVEN.to_owned())
    }
}

impl Source {
    fn named(name: &str, known: &[Self]) -> Result<Self> {
        if let Some(listing) = catalog::find(name) {
            return Ok(Self::Catalog(listing.name.clone()));
        }
        let is_named = |source: &&Self| match source {
            Self::Folder(path) | Self::File(path) => path == Path::new(name),
            other => other.name().eq_ignore_ascii_case(name),
        };
        if let Some(source) = known.iter().find(is_named) {
            return Ok(source.clone());
        }
        let path = expand_home(Path::new(name));
        if path.is_absolute() || name.starts_with('.') || name.ends_with(".gguf") || path.exists() {
            let path = model_path(&path)?;
            return Ok(if path.is_dir() { Self::Folder(path) } else { Self::File(path) });
        }
        if name.split_once('/').is_some_and(|(owner, name)| is_plain(owner) && is_plain(name)) {
            return Ok(Self::Repository(name.to_owned()));
        }

        let mut names = Vec::from_iter(CATALOG.iter().map(|listing| listing.name.clone()));
        names.extend(known.iter().filter(|it| !matches!(it, Self::Catalog(_))).map(Self::name));
        names.dedup();
        let typed: String = name.to_lowercase().chars().take(100).collect();
        let likeness = |known: &&String| strsim::jaro_winkler(&typed, &known.to_lowercase());
        match names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(close) if likeness(&close) > 0.8 => {
                bail!("no local model \"{name}\"; did you mean \"{close}\"?")
            }
            _ => bail!(
                "no local model \"{name}\"; use one of {}, a Hugging Face repository \
                 (owner/name), a folder or a GGUF file",
                names.join(", ")
            ),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Catalog(name) | Self::Repository(name) => name.clone(),
            Self::Added { name, .. } | Self::AddedFile { name, .. } => name.clone(),
            Self::Folder(path) | Self::File(path) => path.display().to_string(),
        }
    }

    /// Names its files in the models folder. Only a made-up key has a double dash.
    pub fn key(&self) -> String {
        match self {
            Self::Repository(name) => format!("hub--{}", short_hash(&name.to_lowercase())),
            Self::File(_) => format!("file--{}", short_hash(&self.name())),
            _ if is_plain(&self.name()) => self.name().to_lowercase(),
            _ => format!("folder--{}", short_hash(&self.name())),
        }
    }

    /// Changes when a file that the model is made from does. A hard link changes with its original.
    pub fn stamp(&self, weights: &Path) -> Option<String> {
        let Self::Folder(folder) = self else { return self.file().and_then(|_| facts(weights)) };
        let files = [".safetensors", ".json", ".jinja"]
            .into_iter()
            .flat_map(|ending| names_in(folder, ending).into_iter().map(move |stem| stem + ending));
        let lines = (files.filter(|name| !is_record(name)))
            .filter_map(|name| Some(format!("{name} {}\n", facts(&folder.join(&name))?)));
        Some(short_hash(&lines.collect::<String>()))
    }

    fn file(&self) -> Option<&Path> {
        match self {
            Self::File(file) | Self::AddedFile { file, .. } => Some(file),
            _ => None,
        }
    }
}

/// Whether a file in the models folder is named as a model's record is.
pub fn is_record(name: &str) -> bool {
    let form = name.strip_suffix(".json").and_then(|stem| stem.rsplit_once('.'));
    form.is_some_and(|(_, form)| form == AS_GIVEN || form.parse::<Quantisation>().is_ok())
}

/// Makes a name that an added model can have of any text with a letter or a digit in it.
pub fn slug(text: &str) -> String {
    let mut name = String::new();
    for letter in text.chars() {
        if letter.is_ascii_alphanumeric() {
            name.push(letter.to_ascii_lowercase());
        } else if name.ends_with(|last: char| last.is_ascii_alphanumeric()) {
            name.push(if "._".contains(letter) { letter } else { '-' });
        }
    }
    name.truncate(LONGEST_NAME);
    let name = name.trim_end_matches(['-', '.', '_']);
    // Ollama's `smollm2:135m` is not the catalog's `smollm2-135m`.
    if catalog::find(name).is_some() { format!("my-{name}") } else { name.to_owned() }
}

fn split_unless_path(name: &str) -> (&str, Option<&str>) {
    if expand_home(Path::new(name)).exists() { (name, None) } else { split_quantisation(name) }
}

/// The one GGUF file of a folder that holds no other model, as a download of one often is.
fn lone_gguf(folder: &Path) -> Option<PathBuf> {
    let [stem] = &names_in(folder, ".gguf")[..] else { return None };
    let has_own_weights = !names_in(folder, ".safetensors").is_empty();
    (!has_own_weights).then(|| folder.join(format!("{stem}.gguf")))
}

fn model_path(path: &Path) -> Result<PathBuf> {
    let shown = path.display();
    let path = path.canonicalize().ok();
    let path = path.with_context(|| format!("there is no folder or file {shown}"))?;
    ensure!(
        path.is_file() || path.join("config.json").is_file(),
        "{shown} is not a model's folder; choose one with config.json, tokenizer.json and \
         safetensors weights, or a GGUF file"
    );
    Ok(path)
}

pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// A file's size and time of change.
fn facts(path: &Path) -> Option<String> {
    let file = path.metadata().ok()?;
    let changed = file.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(format!("{} {}", file.len(), changed.as_nanos()))
}

fn short_hash(text: &str) -> String {
    hex(&Sha256::digest(text)[..8])
}
