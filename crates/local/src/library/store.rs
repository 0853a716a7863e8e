//! The models folder.
//!
//! A model is `KEY.FORM.gguf` and its record, `KEY.FORM.json`. The record is written first and
//! deleted last, so weights without one are the user's own. Work in progress is in `.preparing`: `KEY.files`
//! lasts as long as a claim, and `KEY.download` until its model is ready or removed. An encoder is
//! the folder `encoders/KEY`.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::disk::{files_under, length, names_in};
use super::encoders;
use super::progress::Progress;
use super::source::{Source, Variant, is_record};

const PREPARING: &str = ".preparing";
const SCRATCH: &str = ".files";
const DOWNLOAD: &str = ".download";
/// Says what a download is for, so that an unfinished one can be listed and removed.
const LABEL: &str = ".variant.json";

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub variant: Variant,
    pub fingerprint: String,
    pub bytes: u64,
    /// What the weights take in memory, where that is not the size of their file.
    pub loaded_bytes: Option<u64>,
    /// Tells whether files that others can change have changed since.
    pub stamp: Option<String>,
}

/// The sole right, among all processes, to change one model in any of its quantisations.
pub struct Claim<'a> {
    store: &'a Store,
    pub variant: &'a Variant,
    /// Deleted when the claim is dropped.
    pub scratch: PathBuf,
    _lock: File,
}

impl Record {
    pub fn loaded_bytes(&self) -> u64 {
        self.loaded_bytes.unwrap_or(self.bytes)
    }
}

impl Store {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    /// The file to load, which may be the user's own.
    pub fn weights(&self, variant: &Variant) -> PathBuf {
        match &variant.source {
            Source::File(file) => file.clone(),
            _ => self.path(variant, "gguf"),
        }
    }

    pub fn record(&self, variant: &Variant) -> Option<Record> {
        read(&self.path(variant, "json"))
    }

    pub fn encoder(&self, name: &str) -> PathBuf {
        self.folder.join("encoders").join(name)
    }

    /// Those that were prepared, then those whose download is unfinished. None is an encoder.
    pub fn variants(&self) -> Vec<Variant> {
        let records = names_in(&self.folder, "").into_iter().filter(|name| is_record(name));
        let downloads = names_in(&self.folder.join(PREPARING), DOWNLOAD).into_iter();
        let downloads = downloads.filter(|key| encoders::find(key).is_none());
        let labels = downloads.map(|key| self.preparing(&key, DOWNLOAD).join(LABEL));
        let paths = records.map(|name| self.folder.join(name)).chain(labels);
        paths.filter_map(|path| read(&path)).collect()
    }

    pub fn download(&self, source: &Source) -> PathBuf {
        self.preparing(&source.key(), DOWNLOAD)
    }

    pub fn downloaded_bytes(&self, source: &Source) -> u64 {
        let files = files_under(&self.download(source), 1).into_iter();
        files.filter(|path| !path.ends_with(LABEL)).map(|path| length(&path)).sum()
    }

    /// Clears away what killed processes left behind, which taking their locks does.
    pub fn sweep(&self) {
        for key in names_in(&self.folder.join(PREPARING), SCRATCH) {
            drop(self.try_lock(&key));
        }
    }

    /// Waits for whoever else is changing the model.
    pub fn claim<'a>(&'a self, variant: &'a Variant, progress: &Progress<'_>) -> Result<Claim<'a>> {
        self.sweep();
        let key = variant.source.key();
        let unwritable = || format!("cannot write to the models folder {}", self.folder.display());
        loop {
            if let Some(lock) = self.try_lock(&key).with_context(unwritable)? {
                let scratch = self.preparing(&key, SCRATCH);
                fs::create_dir(&scratch).with_context(unwritable)?;
                return Ok(Claim { store: self, variant, scratch, _lock: lock });
            }
            progress.go_on()?;
            std::thread::sleep(Progress::INTERVAL);
        }
    }

    fn try_lock(&self, key: &str) -> Result<Option<File>> {
        fs::create_dir_all(self.folder.join(PREPARING))?;
        let lock = File::create(self.preparing(key, ".lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        delete_folder(&self.preparing(key, SCRATCH))?;
        Ok(Some(lock))
    }

    fn path(&self, variant: &Variant, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{}.{extension}", variant.source.key(), variant.form()))
    }

    fn preparing(&self, key: &str, ending: &str) -> PathBuf {
        self.folder.join(PREPARING).join(format!("{key}{ending}"))
    }
}

impl Claim<'_> {
    pub fn has_record(&self) -> bool {
        self.store.path(self.variant, "json").exists()
    }

    /// The models folder may be one where the user keeps GGUF files under names like ours.
    pub fn require_vacancy(&self) -> Result<()> {
        let path = self.store.path(self.variant, "gguf");
        ensure!(
            self.has_record() || !path.exists(),
            "{} is in the way, and Rehearsal did not make it; move it, or name it by its path to use it",
            path.display()
        );
        Ok(())
    }

    /// Where the model's weights are, if it has been prepared before.
    pub fn weights(&self) -> PathBuf {
        self.store.weights(self.variant)
    }

    /// Moves finished weights into place. A file that is used where it lies has none to move.
    pub fn commit(&self, weights: Option<&Path>, record: &Record) -> Result<()> {
        let draft = self.scratch.join("record");
        fs::write(&draft, serde_json::to_vec_pretty(record)?)?;
        self.require_vacancy()?;
        self.remove()?;
        fs::rename(draft, self.store.path(self.variant, "json"))?;
        if let Some(weights) = weights {
            fs::rename(weights, self.store.path(self.variant, "gguf"))?;
        }
        Ok(())
    }

    pub fn remove(&self) -> Result<()> {
        let paths = ["gguf", "json"].map(|extension| self.store.path(self.variant, extension));
        paths.iter().filter(|path| self.has_record() && path.exists()).try_for_each(|path| {
            fs::remove_file(path).with_context(|| format!("cannot delete {}", path.display()))
        })
    }

    /// The folder to download into, with whatever an earlier attempt left in it.
    pub fn open_download(&self) -> Result<PathBuf> {
        let folder = self.store.download(&self.variant.source);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(LABEL), serde_json::to_vec(self.variant)?)?;
        Ok(folder)
    }

    pub fn discard_download(&self) -> Result<()> {
        delete_folder(&self.store.download(&self.variant.source))
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        // If either fails, the next claim tries again.
        let _ = delete_folder(&self.scratch);
        if self.store.downloaded_bytes(&self.variant.source) == 0 {
            let _ = self.discard_download();
        }
    }
}

pub fn delete_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)
            .with_context(|| format!("cannot delete {}", folder.display()))?;
    }
    Ok(())
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
