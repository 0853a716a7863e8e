//! Fetches a model's files from Hugging Face, or finds them in the user's cache of it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use futures::StreamExt;
use hf_hub::repository::RepoTreeEntry;
use hf_hub::{HFClient, HFError, HFRepository, HFResult, RepoTypeModel};
use rehearsal_core::worker::PreparationStage::{Downloading, Verifying};
use rehearsal_core::{ModelError, ModelErrorKind};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::runtime::Runtime;

use super::progress::Progress;
use super::store::hex;
use crate::weights::{Checkpoint, weight_files};

/// How long the network may stay silent.
const PATIENCE: Duration = Duration::from_secs(300);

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
    pub fn latest(repository: &str, progress: &Progress<'_>) -> Result<Self> {
        const CONFIG: &str = "config.json";
        const INDEX: &str = "model.safetensors.index.json";
        const TEMPLATE: &str = "chat_template.jinja";
        const SETTINGS: &str = "tokenizer_config.json";
        let hub = Hub::new(repository)?;
        let request = hub.repository.get_file_metadata().filepath(CONFIG).send();
        let revision = hub.wait(request, progress)?.commit_hash;
        let revision = if is_plain(&revision) { revision } else { "main".to_owned() };
        let json = |name: &str| -> Result<serde_json::Value> {
            let request = hub.repository.download_file_to_bytes().filename(name);
            let bytes = hub.wait(request.revision(&revision).send(), progress)?;
            serde_json::from_slice(&bytes).with_context(|| format!("its {name} is not valid JSON"))
        };
        let find = |name: &str| {
            let request = hub.repository.get_file_metadata().filepath(name).revision(&revision);
            let request = async {
                match request.send().await {
                    Err(HFError::EntryNotFound { .. }) => Ok(None),
                    found => found.map(|found| Some(found.file_size)),
                }
            };
            let file = |bytes| RemoteFile { name: name.to_owned(), bytes, sha256: None };
            anyhow::Ok(hub.wait(request, progress)?.map(file))
        };

        Checkpoint::config_in(&json(CONFIG)?)?;
        let mut files = Vec::new();
        for name in [SETTINGS, TEMPLATE, INDEX, "generation_config.json"] {
            files.extend(find(name)?);
        }
        let has = |name: &str| files.iter().any(|file| file.name == name);
        ensure!(
            has(TEMPLATE) || (has(SETTINGS) && json(SETTINGS)?.get("chat_template").is_some()),
            "the model has no chat template; choose its instruction-tuned version"
        );
        let index = has(INDEX).then(|| json(INDEX)).transpose()?;
        let weights = weight_files(index.as_ref())?;
        for name in [CONFIG, "tokenizer.json"].into_iter().chain(weights.iter().map(|name| &**name))
        {
            files.push(find(name)?.with_context(|| format!("the repository has no {name}"))?);
        }

        // Mirrors often serve files but not this listing; then only the sizes can be checked.
        let request = hub.repository.get_paths_info().paths(Vec::from_iter(weights));
        for entry in hub.wait(request.revision(&revision).send(), progress).unwrap_or_default() {
            if let RepoTreeEntry::File { path, lfs: Some(lfs), .. } = entry
                && let Some(file) = files.iter_mut().find(|file| file.name == path)
            {
                file.sha256 = lfs.sha256;
            }
        }
        Ok(Self { repository: repository.to_owned(), revision, files })
    }

    pub fn download_bytes(&self) -> u64 {
        self.files.iter().filter(|file| self.cached(file).is_none()).map(|file| file.bytes).sum()
    }

    /// Returns each file's checked copy by name, downloading into `scratch` what the cache lacks.
    pub fn fetch(
        &self,
        scratch: &Path,
        progress: &mut Progress<'_>,
    ) -> Result<HashMap<String, PathBuf>> {
        let mut paths = HashMap::new();
        let (mut done, total) = (0, self.download_bytes());
        for file in &self.files {
            let path = self.cached(file).unwrap_or_else(|| scratch.join(&file.name));
            if !path.exists() {
                self.download(file, &path, progress, |bytes| (done + bytes, total))?;
                done += file.bytes;
            }
            paths.insert(file.name.clone(), path);
        }

        let (mut done, total) = (0, self.files.iter().map(|file| file.bytes).sum());
        for file in &self.files {
            let path = &paths[&file.name];
            let (bytes, hash) =
                measure(path, |bytes| progress.report(Verifying, done + bytes, total))?;
            done += bytes;
            if bytes != file.bytes || file.sha256.as_ref().is_some_and(|sha256| *sha256 != hash) {
                ensure!(
                    path.starts_with(scratch),
                    "{} does not match its published hash; delete it and try again",
                    path.display()
                );
                let name = &file.name;
                return Err(transport(format!("{name} arrived damaged; try again")));
            }
        }
        Ok(paths)
    }

    fn cached(&self, file: &RemoteFile) -> Option<PathBuf> {
        let snapshot = cache_of(&self.repository).join("snapshots").join(&self.revision);
        let path = snapshot.join(&file.name);
        fs::metadata(&path).is_ok_and(|found| found.len() == file.bytes).then_some(path)
    }

    /// `overall` turns this file's bytes into the whole download's progress.
    fn download(
        &self,
        file: &RemoteFile,
        path: &Path,
        progress: &mut Progress<'_>,
        overall: impl Fn(u64) -> (u64, u64),
    ) -> Result<()> {
        let hub = Hub::new(&self.repository)?;
        let request = hub.repository.download_file_stream().filename(&file.name);
        let (_, mut stream) = hub.wait(request.revision(&self.revision).send(), progress)?;
        let unwritable = || format!("cannot write {}; is the disk full?", path.display());
        let mut output = File::create(path).with_context(unwritable)?;
        let mut written = 0;
        while written <= file.bytes
            && let Some(bytes) = hub.wait(async { stream.next().await.transpose() }, progress)?
        {
            output.write_all(&bytes).with_context(unwritable)?;
            written += bytes.len() as u64;
            let (done, total) = overall(written.min(file.bytes));
            progress.report(Downloading, done, total)?;
        }
        Ok(())
    }
}

/// The folder in the user's cache that holds the whole of a repository's main branch, if any does.
pub fn cached_checkpoint(repository: &str) -> Option<PathBuf> {
    let cache = cache_of(repository);
    let revision = fs::read_to_string(cache.join("refs").join("main")).ok()?;
    let folder = cache.join("snapshots").join(revision.trim());
    Checkpoint::open(&|name| folder.join(name)).is_ok().then_some(folder)
}

/// Whether a name is safe as one part of a path or an address. Hugging Face has the same rules.
pub fn is_plain(name: &str) -> bool {
    (1..=96).contains(&name.len())
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        && !name.contains("--")
        && !name.contains("..")
}

fn cache_of(repository: &str) -> PathBuf {
    hf_hub::resolve_cache_dir().join(format!("models--{}", repository.replace('/', "--")))
}

/// A file's size and SHA-256.
fn measure(path: &Path, mut report: impl FnMut(u64) -> Result<()>) -> Result<(u64, String)> {
    let unreadable = || format!("cannot read {}", path.display());
    let mut file = File::open(path).with_context(unreadable)?;
    let (mut hash, mut buffer, mut bytes) = (Sha256::new(), vec![0; 1 << 20], 0);
    loop {
        match file.read(&mut buffer).with_context(unreadable)? {
            0 => return Ok((bytes, hex(&hash.finalize()))),
            read => {
                hash.update(&buffer[..read]);
                bytes += read as u64;
                report(bytes)?;
            }
        }
    }
}

struct Hub {
    repository: HFRepository<RepoTypeModel>,
    runtime: Runtime,
}

impl Hub {
    fn new(repository: &str) -> Result<Self> {
        let (owner, name) = hf_hub::split_id(repository);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self { repository: HFClient::new()?.model(owner, name), runtime })
    }

    /// Waits for a request, unless the command is cancelled or the network stays silent.
    fn wait<T>(
        &self,
        request: impl Future<Output = HFResult<T>>,
        progress: &Progress<'_>,
    ) -> Result<T> {
        let start = Instant::now();
        self.runtime.block_on(async {
            let mut request = pin!(request);
            while start.elapsed() < PATIENCE {
                if let Ok(outcome) = tokio::time::timeout(Progress::INTERVAL, &mut request).await {
                    return outcome.map_err(explain);
                }
                progress.go_on()?;
            }
            Err(transport("Hugging Face stopped answering; check the connection and try again"))
        })
    }
}

fn explain(error: HFError) -> anyhow::Error {
    match error {
        HFError::RepoNotFound { .. }
        | HFError::RevisionNotFound { .. }
        | HFError::EntryNotFound { .. }
        | HFError::AuthRequired { .. }
        | HFError::Forbidden { .. } => anyhow!(
            "Hugging Face has no such model in safetensors form, or does not let us read it; \
             check the name, and set HF_TOKEN if the model is private or gated"
        ),
        other => {
            transport(format!("the download failed ({other}); check the connection and try again"))
        }
    }
}

fn transport(message: impl Into<String>) -> anyhow::Error {
    ModelError::new(ModelErrorKind::Transport, message).into()
}
