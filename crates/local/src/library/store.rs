//! The models folder.
//!
//! A model is `KEY.q8_0.gguf` and its record, `KEY.q8_0.json`. The record is written last and
//! deleted first, so a model is whole or absent. Work in progress is in `.preparing`.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::progress::Progress;
use super::source::Source;

const WEIGHTS: &str = ".q8_0.gguf";
const RECORD: &str = ".q8_0.json";
const PREPARING: &str = ".preparing";

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub source: Source,
    pub fingerprint: String,
    pub bytes: u64,
    /// For a folder, tells whether its files have changed since.
    pub stamp: Option<String>,
}

/// The sole right, among all processes, to change one model. Dropping it deletes its scratch folder.
pub struct Claim<'a> {
    store: &'a Store,
    key: String,
    pub scratch: PathBuf,
    _lock: File,
}

impl Store {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    pub fn weights(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{key}{WEIGHTS}"))
    }

    pub fn record(&self, key: &str) -> Option<Record> {
        serde_json::from_slice(&fs::read(self.record_path(key)).ok()?).ok()
    }

    pub fn records(&self) -> Vec<Record> {
        names_in(&self.folder, RECORD).iter().filter_map(|key| self.record(key)).collect()
    }

    /// Waits for whoever else is changing the model.
    pub fn claim(&self, key: &str, progress: &Progress<'_>) -> Result<Claim<'_>> {
        // Claiming and dropping clears away what a killed process left behind.
        for key in names_in(&self.folder.join(PREPARING), ".files") {
            drop(self.try_claim(&key));
        }
        loop {
            let claim = self.try_claim(key).with_context(|| {
                format!("cannot write to the models folder {}", self.folder.display())
            })?;
            if let Some(claim) = claim {
                return Ok(claim);
            }
            progress.go_on()?;
            std::thread::sleep(Progress::INTERVAL);
        }
    }

    fn try_claim(&self, key: &str) -> Result<Option<Claim<'_>>> {
        let preparing = self.folder.join(PREPARING);
        fs::create_dir_all(&preparing)?;
        let lock = File::create(preparing.join(format!("{key}.lock")))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        let scratch = preparing.join(format!("{key}.files"));
        if scratch.exists() {
            fs::remove_dir_all(&scratch)?;
        }
        fs::create_dir(&scratch)?;
        Ok(Some(Claim { store: self, key: key.to_owned(), scratch, _lock: lock }))
    }

    fn record_path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{key}{RECORD}"))
    }
}

impl Claim<'_> {
    /// Moves finished weights into place.
    pub fn commit(&self, weights: &Path, record: &Record) -> Result<()> {
        let draft = self.scratch.join(RECORD);
        fs::write(&draft, serde_json::to_vec_pretty(record)?)?;
        self.remove()?;
        fs::rename(weights, self.store.weights(&self.key))?;
        Ok(fs::rename(draft, self.store.record_path(&self.key))?)
    }

    pub fn remove(&self) -> Result<()> {
        let paths = [self.store.record_path(&self.key), self.store.weights(&self.key)];
        paths.iter().filter(|path| path.exists()).try_for_each(|path| {
            fs::remove_file(path).with_context(|| format!("cannot delete {}", path.display()))
        })
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        // If this fails, the next claim tries again.
        let _ = fs::remove_dir_all(&self.scratch);
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The names in a folder that have this ending, sorted and without it.
pub fn names_in(folder: &Path, ending: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries
        .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(ending)?.to_owned()))
        .collect();
    names.sort();
    names
}
