//! Makes a model ready, or leaves none of it in the models folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rehearsal_core::worker::PreparationStage::{Copying, Quantising, Verifying};

use super::catalog;
use super::disk::{hex, length, measure, require_room};
use super::progress::Progress;
use super::snapshot::{Files, Snapshot, cached_checkpoint};
use super::source::Source;
use super::store::{Claim, Record};
use crate::chat::Chat;
use crate::decoder::Weights;
use crate::engine::least_memory;
use crate::machine::require_memory;
use crate::weights::{Checkpoint, Gguf, write_gguf};

pub fn prepare(claim: &Claim<'_>, progress: &mut Progress<'_>) -> Result<()> {
    let prepared = claim.require_vacancy().and_then(|()| match &claim.variant.source {
        Source::Folder(folder) | Source::Added { folder, .. } => {
            quantise(&|name| folder.join(name), claim, progress)
        }
        // Copying the models folder to another computer changes its files' times.
        Source::AddedFile { file, .. } if !file.exists() && claim.weights().exists() => {
            adopt(&claim.weights(), claim, progress)
        }
        Source::File(file) | Source::AddedFile { file, .. } => adopt(file, claim, progress),
        Source::Repository(repository) => from_repository(repository, claim, progress),
        Source::Catalog(name) => from_catalog(name, claim, progress),
    });
    prepared.with_context(|| format!("cannot prepare {}", claim.variant.name()))
}

fn from_catalog(name: &str, claim: &Claim<'_>, progress: &mut Progress<'_>) -> Result<()> {
    let listing = catalog::find(name).context("it is no longer in the catalog")?;
    download(&listing.snapshot, listing.disk_bytes(claim.variant.quantisation), claim, progress)
}

fn from_repository(repository: &str, claim: &Claim<'_>, progress: &mut Progress<'_>) -> Result<()> {
    if let Some(folder) = cached_checkpoint(repository) {
        quantise(&|name| folder.join(name), claim, progress)?;
        return claim.discard_download();
    }
    let (snapshot, config) = Snapshot::latest(repository, progress)?;
    download(&snapshot, claim.variant.quantisation.file_bytes(&config), claim, progress)
}

/// `bytes` is the size that the prepared file will have.
fn download(
    snapshot: &Snapshot,
    bytes: u64,
    claim: &Claim<'_>,
    progress: &mut Progress<'_>,
) -> Result<()> {
    let folder = claim.open_download()?;
    require_resources(claim, bytes, snapshot.missing_bytes(&folder))?;
    let files = snapshot.fetch(&folder, progress)?;
    let locate = |name: &str| files.get(name).cloned().unwrap_or_else(|| claim.scratch.join(name));
    let outcome = quantise(&locate, claim, progress);
    // Only files that have served, or that never could, are not worth keeping for another try.
    if outcome.is_ok() || open(&locate).is_err() {
        claim.discard_download()?;
    }
    outcome
}

fn open(files: Files<'_>) -> Result<Checkpoint> {
    let checkpoint = Checkpoint::open(files)?;
    // A tokenizer or template that cannot be used should fail now, not in the middle of a run.
    Chat::new(&checkpoint.chat)?;
    Ok(checkpoint)
}

fn quantise(files: Files<'_>, claim: &Claim<'_>, progress: &mut Progress<'_>) -> Result<()> {
    let (variant, path) = (claim.variant.clone(), claim.scratch.join("weights"));
    let (stamp, quantisation) = (variant.source.stamp(&path), variant.quantisation);
    let checkpoint = open(files)?;
    require_resources(claim, quantisation.file_bytes(checkpoint.config()), 0)?;
    let mut file = File::create(&path)?;
    let hash = write_gguf(&checkpoint, quantisation, &mut file, |done, total| {
        progress.report(Quantising, done, total)
    })?;
    file.sync_all()?;
    let fingerprint = format!("{quantisation}-{}", hex(&hash[..8]));
    let record = Record { variant, fingerprint, bytes: length(&path), loaded_bytes: None, stamp };
    claim.commit(Some(&path), &record)
}

/// Checks a GGUF file, which is only ever read.
fn adopt(file: &Path, claim: &Claim<'_>, progress: &mut Progress<'_>) -> Result<()> {
    let (variant, total) = (claim.variant.clone(), length(file));
    let gguf = Gguf::open(file)?;
    Chat::new(&gguf.chat).with_context(|| format!("cannot use {}", file.display()))?;
    let loaded = gguf.loaded_bytes()?;
    require_memory("it", least_memory(loaded))?;

    let own = matches!(variant.source, Source::AddedFile { .. });
    let own = own.then(|| claim.scratch.join("weights"));
    if let Some(own) = &own
        && fs::hard_link(file, own).is_err()
    {
        require_room(&claim.scratch, total)?;
        copy(file, own, progress).with_context(|| format!("cannot copy {}", file.display()))?;
    }
    let weights = own.as_deref().unwrap_or(file);
    let stamp = variant.source.stamp(weights);
    let (bytes, hash) = measure(weights, |done| progress.report(Verifying, done, total))?;
    let published = file.file_name().and_then(|name| name.to_str()?.strip_prefix("sha256-"));
    ensure!(
        published.is_none_or(|published| published.len() != hash.len() || published == hash),
        "{} does not match the hash in its name; pull it again with Ollama",
        file.display()
    );
    let fingerprint = format!("gguf-{}", &hash[..16]);
    claim.commit(
        own.as_deref(),
        &Record { variant, fingerprint, bytes, loaded_bytes: Some(loaded), stamp },
    )
}

fn copy(from: &Path, to: &Path, progress: &mut Progress<'_>) -> Result<()> {
    const PIECE: u64 = 16 << 20;
    let (input, mut output) = (File::open(from)?, File::create_new(to)?);
    let (mut done, total) = (0, length(from));
    while let copied @ 1.. = io::copy(&mut (&input).take(PIECE), &mut output)? {
        done += copied;
        progress.report(Copying, done, total)?;
    }
    Ok(output.sync_all()?)
}

fn require_resources(claim: &Claim<'_>, prepared: u64, download: u64) -> Result<()> {
    require_memory("it", least_memory(prepared))?;
    require_room(&claim.scratch, prepared.saturating_add(download))
}
