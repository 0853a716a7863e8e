//! The models on this machine, and how they get here.

mod catalog;
mod disk;
mod encoders;
mod found;
mod hub;
mod listing;
mod prepare;
mod progress;
mod snapshot;
mod source;
mod store;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rehearsal_core::worker::LocalModel;

pub use self::found::found_models;
use self::prepare::prepare;
use self::progress::Progress;
use self::source::Variant;
use self::store::{Record, Store};
use crate::responder::Responder;

#[derive(Clone)]
pub struct Library {
    store: Store,
}

/// A model that is ready to load.
pub struct Prepared {
    pub name: String,
    pub path: PathBuf,
    pub fingerprint: String,
    /// What its weights take in memory.
    pub bytes: u64,
}

impl Library {
    pub fn new(folder: &Path) -> Self {
        Self { store: Store::new(folder) }
    }

    pub fn describe(&self, name: &str) -> Result<LocalModel> {
        Ok(self.view(&Variant::named(name, &self.store)?))
    }

    pub fn prepared(&self, name: &str) -> Result<Prepared> {
        let variant = Variant::named(name, &self.store)?;
        let Some(record) = self.ready(&variant) else {
            bail!(
                "{name} is not ready; prepare it on the Models screen \
                 (command line: `rehearsal models pull {name}`)"
            );
        };
        let (path, bytes) = (self.store.weights(&variant), record.loaded_bytes());
        Ok(Prepared { name: variant.name(), path, fingerprint: record.fingerprint, bytes })
    }

    pub fn pull(&self, name: &str, responder: &Responder) -> Result<LocalModel> {
        if let Some(listing) = encoders::find(name) {
            return self.pull_encoder(listing, responder);
        }
        let variant = Variant::named(name, &self.store)?;
        if self.ready(&variant).is_none() {
            let mut progress = Progress::new(name, responder);
            let claim = self.store.claim(&variant, &progress)?;
            // Another process may have prepared it while we waited.
            if self.ready(&variant).is_none() {
                prepare(&claim, &mut progress)?;
            }
        }
        Ok(self.view(&variant))
    }

    /// Adding the same folder or file again refreshes the copy.
    pub fn add(
        &self,
        path: &Path,
        name: Option<String>,
        responder: &Responder,
    ) -> Result<LocalModel> {
        let variant = Variant::added(path, name.as_deref())?;
        let (name, source) = (variant.name(), &variant.source);
        let mut progress = Progress::new(&name, responder);
        let claim = self.store.claim(&variant, &progress)?;
        let mut others = self.store.variants().into_iter().map(|other| other.source);
        ensure!(
            others.all(|other| other.key() != source.key() || other == *source),
            "there is already a model named \"{}\"; remove it or give another name",
            source.name()
        );
        prepare(&claim, &mut progress)?;
        Ok(self.view(&variant))
    }

    pub fn remove(&self, name: &str, responder: &Responder) -> Result<LocalModel> {
        if let Some(listing) = encoders::find(name) {
            return self.remove_encoder(listing, responder);
        }
        let variant = Variant::named(name, &self.store)?;
        let claim = self.store.claim(&variant, &Progress::new(name, responder))?;
        let before = self.view(&variant);
        ensure!(
            claim.has_record() || self.store.download(&variant.source).exists(),
            "{} has not been prepared, so there is nothing to remove; choose a model that has \
             (command line: `rehearsal models list`)",
            before.name
        );
        claim.remove()?;
        // A model that was ready has no download, so any that is there is another quantisation's.
        if !before.ready {
            claim.discard_download()?;
        }
        Ok(before)
    }

    fn ready(&self, variant: &Variant) -> Option<Record> {
        let (record, weights) = (self.store.record(variant)?, self.store.weights(variant));
        let is_whole = fs::metadata(&weights).ok()?.len() == record.bytes;
        (is_whole && record.stamp == variant.source.stamp(&weights)).then_some(record)
    }
}
