//! The models on this machine, and how they get here.

mod catalog;
mod hub;
mod progress;
mod source;
mod store;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rehearsal_core::worker::{LocalModel, ModelOrigin, PreparationStage};

use self::catalog::CATALOG;
use self::hub::Snapshot;
use self::progress::Progress;
use self::source::Source;
use self::store::{Claim, Record, Store, hex};
use crate::chat::Chat;
use crate::engine::cache_budget;
use crate::responder::Responder;
use crate::weights::{Checkpoint, write_gguf};

#[derive(Clone)]
pub struct Library {
    store: Store,
}

/// A model that is ready to load.
pub struct Prepared {
    pub name: String,
    pub path: PathBuf,
    pub fingerprint: String,
    pub bytes: u64,
}

impl Library {
    pub fn new(folder: &Path) -> Self {
        Self { store: Store::new(folder) }
    }

    pub fn list(&self) -> Vec<LocalModel> {
        let listed = CATALOG.iter().map(|listing| Source::Catalog(listing.name.clone()));
        let others = self.store.records().into_iter().map(|record| record.source);
        let others = others.filter(|source| !matches!(source, Source::Catalog(_)));
        listed.chain(others).map(|source| self.view(&source)).collect()
    }

    pub fn describe(&self, name: &str) -> Result<LocalModel> {
        Ok(self.view(&Source::named(name, &self.store)?))
    }

    pub fn prepared(&self, name: &str) -> Result<Prepared> {
        let source = Source::named(name, &self.store)?;
        let Some(Record { fingerprint, bytes, .. }) = self.ready(&source) else {
            bail!("{name} is not ready; prepare it with `rehearsal models pull {name}`");
        };
        let path = self.store.weights(&source.key());
        Ok(Prepared { name: source.name(), path, fingerprint, bytes })
    }

    pub fn pull(&self, name: &str, responder: &Responder) -> Result<LocalModel> {
        let source = Source::named(name, &self.store)?;
        if self.ready(&source).is_none() {
            let mut progress = Progress::new(name, responder);
            let claim = self.store.claim(&source.key(), &progress)?;
            // Another process may have prepared it while we waited.
            if self.ready(&source).is_none() {
                prepare(&source, &claim, &mut progress)?;
            }
        }
        Ok(self.view(&source))
    }

    /// Adding the same folder again refreshes the copy.
    pub fn add(
        &self,
        folder: &Path,
        name: Option<String>,
        responder: &Responder,
    ) -> Result<LocalModel> {
        let source = Source::added(folder, name)?;
        let name = source.name();
        let mut progress = Progress::new(&name, responder);
        let claim = self.store.claim(&source.key(), &progress)?;
        ensure!(
            self.store.record(&source.key()).is_none_or(|record| record.source == source),
            "there is already a model named \"{name}\"; remove it or give another name"
        );
        prepare(&source, &claim, &mut progress)?;
        Ok(self.view(&source))
    }

    pub fn remove(&self, name: &str, responder: &Responder) -> Result<LocalModel> {
        let source = Source::named(name, &self.store)?;
        let claim = self.store.claim(&source.key(), &Progress::new(name, responder))?;
        let before = self.view(&source);
        claim.remove()?;
        Ok(before)
    }

    fn ready(&self, source: &Source) -> Option<Record> {
        let record = self.store.record(&source.key())?;
        let weights = fs::metadata(self.store.weights(&source.key())).ok()?;
        (weights.len() == record.bytes && record.stamp == source.stamp()).then_some(record)
    }

    fn view(&self, source: &Source) -> LocalModel {
        let record = self.ready(source);
        let disk_bytes = record.as_ref().map(|record| record.bytes);
        let mut model = LocalModel {
            name: source.name(),
            description: "From a folder on this computer".to_owned(),
            origin: ModelOrigin::Folder,
            source: source.name(),
            licence: None,
            ready: record.is_some(),
            download_bytes: Some(0),
            disk_bytes,
            memory_bytes: disk_bytes.map(|bytes| bytes + cache_budget(bytes) as u64),
            default: false,
            weak_judge: false,
            fingerprint: record.map(|record| record.fingerprint),
        };
        match source {
            Source::Folder(_) => {}
            Source::Added { folder, .. } => model.source = folder.display().to_string(),
            Source::Repository(repository) => {
                model.description = "From Hugging Face".to_owned();
                model.origin = ModelOrigin::Repository;
                let here = model.ready || hub::cached_checkpoint(repository).is_some();
                model.download_bytes = here.then_some(0);
            }
            Source::Catalog(name) => {
                let Some(listing) = catalog::find(name) else { return model };
                model.description = listing.description.clone();
                model.origin = ModelOrigin::Catalog;
                model.source = listing.snapshot.repository.clone();
                model.licence = Some(listing.licence.clone());
                model.disk_bytes.get_or_insert(listing.disk_bytes);
                model.memory_bytes = Some(listing.memory_bytes);
                (model.default, model.weak_judge) = (listing.default, listing.weak_judge);
                if !model.ready {
                    model.download_bytes = Some(listing.snapshot.download_bytes());
                }
            }
        }
        model
    }
}

fn prepare(source: &Source, claim: &Claim<'_>, progress: &mut Progress<'_>) -> Result<()> {
    let stamp = source.stamp();
    let prepared = open(source, &claim.scratch, progress).and_then(|checkpoint| {
        // A tokenizer or template that cannot be used should fail now, not in the middle of a run.
        Chat::new(&checkpoint.chat)?;
        let path = claim.scratch.join("quantised.gguf");
        let mut file = File::create(&path)?;
        let hash = write_gguf(&checkpoint, &mut file, |done, total| {
            progress.report(PreparationStage::Quantising, done, total)
        })?;
        file.sync_all()?;
        let (fingerprint, bytes) = (format!("q8_0-{}", hex(&hash[..8])), file.metadata()?.len());
        claim.commit(&path, &Record { source: source.clone(), fingerprint, bytes, stamp })
    });
    prepared.with_context(|| format!("cannot prepare {}", source.name()))
}

fn open(source: &Source, scratch: &Path, progress: &mut Progress<'_>) -> Result<Checkpoint> {
    let in_folder = |folder: &Path| Checkpoint::open(&|name| folder.join(name));
    let paths = match source {
        Source::Folder(folder) | Source::Added { folder, .. } => return in_folder(folder),
        Source::Repository(repository) => match hub::cached_checkpoint(repository) {
            Some(folder) => return in_folder(&folder),
            None => Snapshot::latest(repository, progress)?.fetch(scratch, progress)?,
        },
        Source::Catalog(name) => {
            let listing = catalog::find(name).context("it is no longer in the catalog")?;
            listing.snapshot.fetch(scratch, progress)?
        }
    };
    Checkpoint::open(&|name| paths.get(name).cloned().unwrap_or_else(|| scratch.join(name)))
}
