//! What a model's name refers to.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::catalog::{self, CATALOG};
use super::hub::is_plain;
use super::store::{Store, hex, names_in};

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
}

impl Source {
    pub fn named(name: &str, store: &Store) -> Result<Self> {
        if let Some(listing) = catalog::find(name) {
            return Ok(Self::Catalog(listing.name.clone()));
        }
        let known: Vec<Self> = store.records().into_iter().map(|record| record.source).collect();
        let is_named = |source: &&Self| match source {
            Self::Folder(folder) => folder == Path::new(name),
            other => other.name().eq_ignore_ascii_case(name),
        };
        if let Some(source) = known.iter().find(is_named) {
            return Ok(source.clone());
        }
        let path = expand_home(Path::new(name));
        if path.is_absolute() || name.starts_with('.') || path.exists() {
            return model_folder(&path).map(Self::Folder);
        }
        if name.split_once('/').is_some_and(|(owner, name)| is_plain(owner) && is_plain(name)) {
            return Ok(Self::Repository(name.to_owned()));
        }

        let listed = CATALOG.iter().map(|listing| listing.name.clone());
        let added = known.iter().filter(|source| !matches!(source, Self::Catalog(_)));
        let names: Vec<String> = listed.chain(added.map(Self::name)).collect();
        let typed: String = name.to_lowercase().chars().take(100).collect();
        let likeness = |known: &&String| strsim::jaro_winkler(&typed, &known.to_lowercase());
        match names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(close) if likeness(&close) > 0.8 => {
                bail!("no local model \"{name}\"; did you mean \"{close}\"?")
            }
            _ => bail!(
                "no local model \"{name}\"; use one of {}, a Hugging Face repository \
                 (owner/name) or a folder",
                names.join(", ")
            ),
        }
    }

    /// A folder that is to be kept under `name`, or else under one made from the folder's own.
    pub fn added(folder: &Path, name: Option<String>) -> Result<Self> {
        let folder = model_folder(&expand_home(folder))?;
        let name = name.unwrap_or_else(|| {
            let own = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let words = own.split(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c));
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
        });
        ensure!(
            is_plain(&name),
            "\"{name}\" cannot be a model's name; give one of up to 96 letters and digits, \
             with single dots, dashes or underscores between them"
        );
        ensure!(catalog::find(&name).is_none(), "\"{name}\" is in the catalog; give another name");
        Ok(Self::Added { name, folder })
    }

    pub fn name(&self) -> String {
        match self {
            Self::Catalog(name) | Self::Repository(name) | Self::Added { name, .. } => name.clone(),
            Self::Folder(folder) => folder.display().to_string(),
        }
    }

    /// Names its files in the models folder. Only a made-up key has a double dash.
    pub fn key(&self) -> String {
        match self {
            Self::Catalog(name) | Self::Added { name, .. } if is_plain(name) => name.to_lowercase(),
            Self::Repository(name) => format!("hub--{}", short_hash(&name.to_lowercase())),
            _ => format!("folder--{}", short_hash(&self.name())),
        }
    }

    /// Changes when a file that the model is made from does.
    pub fn stamp(&self) -> Option<String> {
        let Self::Folder(folder) = self else { return None };
        let files = [".safetensors", ".json", ".jinja"]
            .into_iter()
            .flat_map(|ending| names_in(folder, ending).into_iter().map(move |stem| stem + ending));
        let facts = files.filter(|name| !name.contains(".q8_0.")).filter_map(|name| {
            let file = folder.join(&name).metadata().ok()?;
            let changed = file.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
            Some(format!("{name} {} {}\n", file.len(), changed.as_nanos()))
        });
        Some(short_hash(&facts.collect::<String>()))
    }
}

fn model_folder(path: &Path) -> Result<PathBuf> {
    let shown = path.display();
    let folder = path.canonicalize().ok().with_context(|| format!("there is no folder {shown}"))?;
    ensure!(
        folder.join("config.json").is_file(),
        "{shown} is not a model's folder; choose one with config.json, tokenizer.json and \
         safetensors weights"
    );
    Ok(folder)
}

fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

fn short_hash(text: &str) -> String {
    hex(&Sha256::digest(text)[..8])
}
