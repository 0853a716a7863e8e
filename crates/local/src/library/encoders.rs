//! The encoders of models/encoders.json, which are kept as published in `encoders/NAME`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use rehearsal_core::worker::{LocalModel, ModelOrigin};
use serde::Deserialize;

use super::Library;
use super::disk::{length, require_room};
use super::progress::Progress;
use super::snapshot::Snapshot;
use super::source::{Source, Variant, expand_home};
use super::store::delete_folder;
use crate::encoder::{CONFIG, WEIGHTS};
use crate::machine;
use crate::responder::Responder;

#[derive(Deserialize)]
pub struct Listing {
    name: String,
    description: String,
    licence: String,
    #[serde(flatten)]
    snapshot: Snapshot,
}

static ENCODERS: LazyLock<Vec<Listing>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../../models/encoders.json"))
        .expect("the encoders are compiled in, and tests read them")
});

/// Finds an encoder by its name or its repository, in any letter case.
pub fn find(name: &str) -> Option<&'static Listing> {
    ENCODERS.iter().find(|listing| {
        listing.name.eq_ignore_ascii_case(name)
            || listing.snapshot.repository.eq_ignore_ascii_case(name)
    })
}

impl Listing {
    /// Names its lock and its unfinished download.
    fn variant(&self) -> Variant {
        Source::Catalog(self.name.clone()).into()
    }
}

impl Library {
    pub(super) fn encoders(&self) -> Vec<LocalModel> {
        ENCODERS.iter().map(|listing| self.encoder_view(listing)).collect()
    }

    pub fn describe_encoder(&self, name: &str) -> Result<LocalModel> {
        match find(name) {
            Some(listing) => Ok(self.encoder_view(listing)),
            None => Ok(folder_view(&own_folder(name)?)),
        }
    }

    /// The folder to load. A catalog's encoder is checked again, since damaged weights would
    /// still give answers.
    pub fn encoder_folder(&self, name: &str) -> Result<PathBuf> {
        let Some(listing) = find(name) else { return own_folder(name) };
        let (name, folder) = (&listing.name, self.store.encoder(&listing.name));
        ensure!(
            listing.snapshot.is_in(&folder),
            "{name} is not ready; download it on the Models screen \
             (command line: `rehearsal models pull {name}`)"
        );
        ensure!(
            listing.snapshot.is_intact_in(&folder)?,
            "{name} is damaged; remove it on the Models screen \
             (command line: `rehearsal models remove {name}`), and download it again"
        );
        Ok(folder)
    }

    pub(super) fn pull_encoder(&self, listing: &Listing, to: &Responder) -> Result<LocalModel> {
        let (snapshot, folder) = (&listing.snapshot, self.store.encoder(&listing.name));
        if !snapshot.is_in(&folder) {
            let (variant, mut progress) = (listing.variant(), Progress::new(&listing.name, to));
            let claim = self.store.claim(&variant, &progress)?;
            // Another process may have prepared it while we waited.
            if !snapshot.is_in(&folder) {
                let download = claim.open_download()?;
                let mut gather = || {
                    let kept = self.store.downloaded_bytes(&variant.source);
                    require_room(&claim.scratch, snapshot.bytes().saturating_sub(kept))?;
                    for (name, path) in snapshot.fetch(&download, &mut progress)? {
                        let copy = claim.scratch.join(name);
                        // A file of the Hugging Face cache is a link, and must stay as it is.
                        match path.starts_with(&download) {
                            true => fs::rename(path, copy)?,
                            false => _ = fs::copy(path, copy)?,
                        }
                    }
                    delete_folder(&folder)?;
                    fs::create_dir_all(folder.parent().unwrap_or(&folder))?;
                    anyhow::Ok(fs::rename(&claim.scratch, &folder)?)
                };
                gather().with_context(|| format!("cannot prepare {}", listing.name))?;
            }
        }
        Ok(self.encoder_view(listing))
    }

    pub(super) fn remove_encoder(&self, listing: &Listing, to: &Responder) -> Result<LocalModel> {
        let (variant, folder) = (listing.variant(), self.store.encoder(&listing.name));
        let claim = self.store.claim(&variant, &Progress::new(&listing.name, to))?;
        let before = self.encoder_view(listing);
        ensure!(
            folder.exists() || before.partial_bytes > 0,
            "{} has not been downloaded, so there is nothing to remove",
            listing.name
        );
        delete_folder(&folder)?;
        claim.discard_download()?;
        Ok(before)
    }

    fn encoder_view(&self, listing: &Listing) -> LocalModel {
        let (snapshot, source) = (&listing.snapshot, listing.variant().source);
        let ready = snapshot.is_in(&self.store.encoder(&listing.name));
        let missing = if ready { 0 } else { snapshot.missing_bytes(&self.store.download(&source)) };
        LocalModel {
            name: listing.name.clone(),
            description: listing.description.clone(),
            origin: ModelOrigin::Catalog,
            source: snapshot.repository.clone(),
            licence: Some(listing.licence.clone()),
            ready,
            download_bytes: Some(missing),
            partial_bytes: self.store.downloaded_bytes(&source),
            untested: false,
            ..of_size(snapshot.bytes())
        }
    }
}

fn own_folder(name: &str) -> Result<PathBuf> {
    let folder = expand_home(Path::new(name));
    let listed = Vec::from_iter(ENCODERS.iter().map(|listing| &*listing.name)).join(", ");
    ensure!(
        [CONFIG, WEIGHTS].iter().all(|file| folder.join(file).is_file()),
        "no encoder \"{name}\"; use one of {listed}, or a BERT model's folder with {CONFIG}, \
         {WEIGHTS} and vocab.txt"
    );
    Ok(std::path::absolute(folder)?)
}

fn folder_view(folder: &Path) -> LocalModel {
    let name = folder.display().to_string();
    LocalModel { source: name.clone(), name, ..of_size(length(&folder.join(WEIGHTS))) }
}

/// A nameless encoder in a folder.
fn of_size(bytes: u64) -> LocalModel {
    // While it loads, the file and the weights made from it are both in memory.
    let memory = bytes * 2;
    LocalModel {
        name: String::new(),
        description: "From a folder on this computer".to_owned(),
        origin: ModelOrigin::Folder,
        source: String::new(),
        licence: None,
        ready: true,
        download_bytes: Some(0),
        disk_bytes: Some(bytes),
        memory_bytes: Some(memory),
        default: false,
        weak_judge: false,
        fingerprint: None,
        partial_bytes: 0,
        exceeds_memory: memory > machine::memory().total,
        untested: true,
        gated: false,
    }
}
