//! What users are told of each model, and of what this machine can run.

use std::fs;
use std::path::Path;

use rehearsal_core::worker::{LocalModel, Machine, ModelOrigin};

use super::Library;
use super::catalog::{self, CATALOG, SUGGESTED};
use super::snapshot::cached_checkpoint;
use super::source::{Source, Variant};
use super::store::Record;
use crate::engine::memory_needed;
use crate::weights::{Checkpoint, Quantisation};
use crate::{device, machine};

impl Library {
    pub fn list(&self) -> Vec<LocalModel> {
        // Cancelling a preparation kills its worker, and the window then asks for this list.
        self.store.sweep();
        let listed = CATALOG.iter().map(|listing| Source::Catalog(listing.name.clone()).into());
        let recommended = recommended(machine::memory().total);
        let mut variants: Vec<Variant> = listed.collect();
        for variant in recommended.into_iter().chain(self.store.variants()) {
            if !variants.contains(&variant) {
                variants.push(variant);
            }
        }
        variants.iter().map(|variant| self.view(variant)).collect()
    }

    pub fn machine(&self) -> Machine {
        let (memory, known) = (machine::memory(), self.store.variants());
        let suggested = SUGGESTED.iter().map(|it| Source::Repository(it.repository.clone()).into());
        let suggested = suggested.filter(|variant| !known.contains(variant));
        Machine {
            processor: device::in_use(),
            memory_bytes: memory.total,
            available_memory_bytes: memory.available,
            recommended: recommended(memory.total).map(|variant| variant.name()),
            suggested: suggested.map(|variant| self.view(&variant)).collect(),
            quantisations: Quantisation::ALL.map(|it| it.to_string()).into(),
            encoders: self.encoders(),
        }
    }

    pub(super) fn view(&self, variant: &Variant) -> LocalModel {
        let (record, quantisation) = (self.ready(variant), variant.quantisation);
        let loaded_bytes = record.as_ref().map(Record::loaded_bytes);
        let mut model = LocalModel {
            name: variant.name(),
            description: "From a folder on this computer".to_owned(),
            origin: ModelOrigin::Folder,
            source: variant.source.name(),
            licence: None,
            ready: record.is_some(),
            download_bytes: Some(0),
            disk_bytes: record.as_ref().map(|record| record.bytes),
            memory_bytes: None,
            default: false,
            weak_judge: false,
            fingerprint: record.map(|record| record.fingerprint),
            partial_bytes: self.store.downloaded_bytes(&variant.source),
            exceeds_memory: false,
            untested: true,
            gated: false,
        };
        match &variant.source {
            Source::Folder(folder) | Source::Added { folder, .. } => {
                model.source = folder.display().to_string();
                model.disk_bytes = model.disk_bytes.or_else(|| planned_bytes(folder, quantisation));
            }
            Source::File(file) | Source::AddedFile { file, .. } => {
                model.description = "From a GGUF file on this computer".to_owned();
                (model.origin, model.source) = (ModelOrigin::File, file.display().to_string());
                model.disk_bytes = model.disk_bytes.or(file.metadata().ok().map(|it| it.len()));
            }
            Source::Repository(repository) => {
                model.description = "From Hugging Face".to_owned();
                model.origin = ModelOrigin::Repository;
                let here = model.ready || cached_checkpoint(repository).is_some();
                model.download_bytes = here.then_some(0);
                if let Some(suggestion) = catalog::suggestion(repository) {
                    model.description = suggestion.description.clone();
                    model.licence = Some(suggestion.licence.clone());
                    model.gated = suggestion.gated;
                    model.disk_bytes.get_or_insert(suggestion.disk_bytes(quantisation));
                }
            }
            Source::Catalog(name) => {
                let Some(listing) = catalog::find(name) else { return model };
                model.description = listing.description.clone();
                model.origin = ModelOrigin::Catalog;
                model.source = listing.snapshot.repository.clone();
                model.licence = Some(listing.licence.clone());
                model.disk_bytes.get_or_insert(listing.disk_bytes(quantisation));
                model.default = listing.default && quantisation == Quantisation::default();
                (model.weak_judge, model.untested) = (listing.weak_judge, false);
                if !model.ready {
                    let download = self.store.download(&variant.source);
                    model.download_bytes = Some(listing.snapshot.missing_bytes(&download));
                }
            }
        }
        model.memory_bytes = loaded_bytes.or(model.disk_bytes).map(memory_needed);
        model.exceeds_memory = model.memory_bytes.is_some_and(|it| it > machine::memory().total);
        model
    }
}

fn planned_bytes(folder: &Path, quantisation: Quantisation) -> Option<u64> {
    let settings = serde_json::from_slice(&fs::read(folder.join("config.json")).ok()?).ok()?;
    Some(quantisation.file_bytes(&Checkpoint::config_in(&settings).ok()?))
}

/// The best of the catalog that leaves a quarter of the memory to other programs. A fit judge in
/// four bits comes before any weak one.
fn recommended(memory: u64) -> Option<Variant> {
    let mut candidates = CATALOG.iter().rev().flat_map(|listing| {
        let smaller = (!listing.weak_judge).then_some(Quantisation::Q4_K);
        [Quantisation::default()].into_iter().chain(smaller).map(move |it| (listing, it))
    });
    let (listing, quantisation) = candidates
        .find(|(listing, it)| memory_needed(listing.disk_bytes(*it)) <= memory / 4 * 3)?;
    Some(Variant { source: Source::Catalog(listing.name.clone()), quantisation })
}
