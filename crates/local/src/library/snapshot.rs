//! Fetches a model's files from Hugging Face, or finds them in the user's cache of it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use futures::StreamExt;
use rehearsal_core::worker::PreparationStage::{Downloading, Verifying};
use reqwest::StatusCode;
use serde::Deserialize;

use super::disk::{length, measure, names_in};
use super::hub::{Facts, Hub, is_plain, is_transport, refusal, transport};
use super::progress::Progress;
use super::store::delete_folder;
use crate::decoder::Config;
use crate::weights::{Checkpoint, weight_files};

const MAIN: &str = "main";

/// Finds a model's files by name.
pub type Files<'a> = &'a dyn Fn(&str) -> PathBuf;

/// A repository's files at one revision.
#[derive(Deserialize)]
pub struct Snapshot {
    pub repository: String,
    revision: String,
    files: Vec<RemoteFile>,
}

#[derive(Deserialize)]
struct RemoteFile {
    name: String,
    bytes: u64,
    sha256: Option<String>,
}

impl Snapshot {
    /// Asks which files the repository has now, and refuses a model that could not be run before
    /// its weights are downloaded.
    pub fn latest(repository: &str, progress: &Progress<'_>) -> Result<(Self, Config)> {
        const CONFIG: &str = "config.json";
        const INDEX: &str = "model.safetensors.index.json";
        const TEMPLATE: &str = "chat_template.jinja";
        const SETTINGS: &str = "tokenizer_config.json";
        const PROCESSOR: &str = "chat_template.json";
        const OTHERS: [&str; 2] = ["generation_config.json", "special_tokens_map.json"];
        let hub = Hub::new(repository)?;
        let facts = hub.facts(MAIN, CONFIG, progress)?;
        let commit = facts.ok_or_else(|| refusal(repository, StatusCode::NOT_FOUND))?.commit;
        let revision = commit.filter(|it| is_plain(it)).unwrap_or_else(|| MAIN.to_owned());
        let json = |name: &str| -> Result<serde_json::Value> {
            let request = hub.repository.download_file_to_bytes().filename(name);
            let bytes = hub.wait(request.revision(&revision).send(), progress)?;
            serde_json::from_slice(&bytes).with_context(|| format!("its {name} is not valid JSON"))
        };
        let find = |name: &str| {
            let file =
                |Facts { bytes, sha256, .. }| RemoteFile { name: name.into(), bytes, sha256 };
            anyhow::Ok(hub.facts(&revision, name, progress)?.map(file))
        };

        let config = Checkpoint::config_in(&json(CONFIG)?)?;
        let mut files = Vec::new();
        for name in [SETTINGS, TEMPLATE, PROCESSOR, INDEX].into_iter().chain(OTHERS) {
            files.extend(find(name)?);
        }
        let has = |name: &str| files.iter().any(|file| file.name == name);
        ensure!(
            has(TEMPLATE)
                || has(PROCESSOR)
                || (has(SETTINGS) && json(SETTINGS)?.get("chat_template").is_some()),
            "the model has no chat template; choose its instruction-tuned version"
        );
        let index = has(INDEX).then(|| json(INDEX)).transpose()?;
        let weights = weight_files(index.as_ref())?;
        for name in [CONFIG, "tokenizer.json"].into_iter().chain(weights.iter().map(|name| &**name))
        {
            files.push(find(name)?.with_context(|| format!("the repository has no {name}"))?);
        }
        Ok((Self { repository: repository.to_owned(), revision, files }, config))
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    /// Whether a folder has each file, by its size.
    pub fn is_in(&self, folder: &Path) -> bool {
        self.files.iter().all(|file| length(&folder.join(&file.name)) == file.bytes)
    }

    /// Whether a folder has each file, by its hash.
    pub fn is_intact_in(&self, folder: &Path) -> Result<bool> {
        for file in &self.files {
            let (_, hash) = measure(&folder.join(&file.name), |_| Ok(()))?;
            if file.sha256.as_ref().is_some_and(|sha256| *sha256 != hash) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn is_cached(&self) -> bool {
        self.uncached().next().is_none()
    }

    /// What is neither in the cache nor left in `folder` by an earlier attempt.
    pub fn missing_bytes(&self, folder: &Path) -> u64 {
        let missing = self.uncached().map(|file| file.bytes - self.kept_bytes(file, folder));
        missing.fold(0, u64::saturating_add)
    }

    /// Returns each file's checked copy by name, downloading into `folder` what is missing.
    pub fn fetch(
        &self,
        folder: &Path,
        progress: &mut Progress<'_>,
    ) -> Result<HashMap<String, PathBuf>> {
        for other in names_in(folder, "").iter().filter(|name| **name != self.revision) {
            if folder.join(other).is_dir() {
                delete_folder(&folder.join(other))?;
            }
        }
        fs::create_dir_all(folder.join(&self.revision))?;
        let (mut done, total) = (0, self.uncached().map(|file| file.bytes).sum());
        for file in self.uncached() {
            let mut written = self.kept_bytes(file, folder);
            // A connection that breaks is made again for as long as each one gets further.
            loop {
                let before = written;
                match self.download(file, folder, &mut written, (done, total), progress) {
                    Err(error) if written > before && is_transport(&error) => {}
                    outcome => break outcome?,
                }
            }
            done += file.bytes;
        }
        self.verify(folder, progress)
    }

    /// Carries on from `written` bytes. `done` and `total` are those of the whole download.
    fn download(
        &self,
        file: &RemoteFile,
        folder: &Path,
        written: &mut u64,
        (done, total): (u64, u64),
        progress: &mut Progress<'_>,
    ) -> Result<()> {
        let path = self.downloaded(file, folder);
        let unwritable = || format!("cannot write {}; is the disk full?", path.display());
        let mut output = File::options().create(true).append(true).open(&path);
        if *written == file.bytes {
            return output.map(drop).with_context(unwritable);
        }
        let hub = Hub::new(&self.repository)?;
        let request = |from: u64| {
            let request = hub.repository.download_file_stream().filename(&file.name);
            let range = (from > 0).then_some(from..file.bytes);
            request.revision(&self.revision).maybe_range(range).send()
        };
        let (offered, mut stream) = hub.wait(request(*written), progress)?;
        if *written > 0 && offered != Some(file.bytes - *written) {
            // The server does not serve ranges, or does not say that it did.
            (*written, stream) = (0, hub.wait(request(0), progress)?.1);
        }
        if *written == 0 {
            output = File::create(&path);
        }
        let mut output = output.with_context(unwritable)?;
        while *written <= file.bytes
            && let Some(bytes) = hub.wait(async { stream.next().await.transpose() }, progress)?
        {
            output.write_all(&bytes).with_context(unwritable)?;
            *written += bytes.len() as u64;
            progress.report(Downloading, done + file.bytes.min(*written), total)?;
        }
        Ok(())
    }

    /// Deletes the downloaded files that are damaged, and keeps the rest for another try.
    fn verify(
        &self,
        folder: &Path,
        progress: &mut Progress<'_>,
    ) -> Result<HashMap<String, PathBuf>> {
        let (mut paths, mut damaged) = (HashMap::new(), Vec::new());
        let (mut done, total) = (0, self.bytes());
        for file in &self.files {
            let path = self.cached(file).unwrap_or_else(|| self.downloaded(file, folder));
            let report = |bytes| progress.report(Verifying, done + file.bytes.min(bytes), total);
            let (bytes, hash) = measure(&path, report)?;
            done += file.bytes;
            if bytes != file.bytes || file.sha256.as_ref().is_some_and(|sha256| *sha256 != hash) {
                ensure!(
                    path.starts_with(folder),
                    "{} does not match its published hash; delete it and try again",
                    path.display()
                );
                fs::remove_file(&path)?;
                damaged.push(file.name.as_str());
            }
            paths.insert(file.name.clone(), path);
        }
        match damaged.is_empty() {
            true => Ok(paths),
            false => Err(transport(format!("{} arrived damaged; try again", damaged.join(", ")))),
        }
    }

    /// With neither a commit nor a hash, an earlier attempt may have been at another version.
    fn kept_bytes(&self, file: &RemoteFile, folder: &Path) -> u64 {
        let bytes = length(&self.downloaded(file, folder));
        let is_pinned = self.revision != MAIN || file.sha256.is_some();
        if is_pinned && bytes <= file.bytes { bytes } else { 0 }
    }

    fn downloaded(&self, file: &RemoteFile, folder: &Path) -> PathBuf {
        folder.join(&self.revision).join(&file.name)
    }

    fn uncached(&self) -> impl Iterator<Item = &RemoteFile> {
        self.files.iter().filter(|file| self.cached(file).is_none())
    }

    fn cached(&self, file: &RemoteFile) -> Option<PathBuf> {
        let snapshot = cache_of(&self.repository).join("snapshots").join(&self.revision);
        let path = snapshot.join(&file.name);
        fs::metadata(&path).is_ok_and(|found| found.len() == file.bytes).then_some(path)
    }
}

/// The folder in the user's cache that holds the whole of a repository's main branch, if any does.
pub fn cached_checkpoint(repository: &str) -> Option<PathBuf> {
    main_snapshot(repository).filter(|folder| Checkpoint::open(&|name| folder.join(name)).is_ok())
}

pub fn main_snapshot(repository: &str) -> Option<PathBuf> {
    let cache = cache_of(repository);
    let revision = fs::read_to_string(cache.join("refs").join(MAIN)).ok()?;
    Some(cache.join("snapshots").join(revision.trim()))
}

pub fn cache_of(repository: &str) -> PathBuf {
    hf_hub::resolve_cache_dir().join(format!("models--{}", repository.replace('/', "--")))
}
