//! Models that other programs have downloaded: those in the Hugging Face cache and Ollama's store.

use std::path::{Path, PathBuf};
use std::{env, fs};

use rehearsal_core::worker::{FoundModel, ModelStore};
use rehearsal_kernels::threads;
use serde::Deserialize;

use super::catalog;
use super::disk::{files_under, length, names_in};
use super::snapshot::{cache_of, main_snapshot};
use super::source::slug;
use crate::chat::Chat;
use crate::weights::{Checkpoint, Gguf};

/// Where Ollama's Linux service keeps its models.
const OLLAMA_SERVICE: &str = "/usr/share/ollama/.ollama/models";
const OLLAMA_WEIGHTS: &str = "application/vnd.ollama.image.model";

#[derive(Deserialize)]
struct Manifest {
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layer {
    media_type: String,
    digest: String,
}

/// Those that can be used come first.
pub fn found_models() -> Vec<FoundModel> {
    let mut models = unopened();
    threads::for_each(models.iter_mut(), |FoundModel { path, problem, .. }| {
        let chat = match path.is_dir() {
            true => Checkpoint::open(&|name| path.join(name)).map(|it| it.chat),
            false => Gguf::open(path).map(|it| it.chat),
        };
        let error = chat.and_then(|setup| Chat::new(&setup)).err();
        *problem = error.map(|error| format!("{error:#}"));
    });
    models.sort_by_key(|model| model.problem.is_some());
    models
}

/// The path and the name of the found model that is at `typed`, or else is called that.
pub fn find(typed: &Path) -> Option<(PathBuf, String)> {
    let name = (!typed.exists() && typed.is_relative()).then(|| slug(&typed.to_string_lossy()));
    let is_meant = |model: &FoundModel| model.path == typed || name.as_ref() == Some(&model.name);
    unopened().into_iter().find(is_meant).map(|model| (model.path, model.name))
}

fn unopened() -> Vec<FoundModel> {
    let folders = names_in(&hf_hub::resolve_cache_dir(), "");
    let repositories = folders.iter().filter_map(|name| name.strip_prefix("models--"));
    let cached = repositories.flat_map(|name| in_cache(&name.replace("--", "/")));
    let stores = match env::var_os("OLLAMA_MODELS").filter(|folder| !folder.is_empty()) {
        Some(folder) => vec![folder.into()],
        None => (env::home_dir().map(|home| home.join(".ollama").join("models")).into_iter())
            .chain([OLLAMA_SERVICE.into()])
            .collect(),
    };
    cached.chain(stores.iter().flat_map(|store| in_ollama(store))).collect()
}

fn in_cache(repository: &str) -> Vec<FoundModel> {
    let snapshots = cache_of(repository).join("snapshots");
    let newest = || {
        let folders = names_in(&snapshots, "").into_iter().map(|name| snapshots.join(name));
        folders.max_by_key(|folder| folder.metadata().and_then(|it| it.modified()).ok())
    };
    let Some(folder) = main_snapshot(repository).or_else(newest) else { return Vec::new() };
    let found = |name: &str, path, bytes| FoundModel {
        name: slug(name),
        store: ModelStore::HuggingFace,
        path,
        bytes,
        problem: None,
    };
    let files = names_in(&folder, ".gguf").into_iter().map(|stem| {
        let path = folder.join(format!("{stem}.gguf"));
        found(&stem, path.clone(), length(&path))
    });
    let mut models: Vec<FoundModel> = files.collect();
    let shards = names_in(&folder, ".safetensors").into_iter();
    let bytes = shards.map(|stem| length(&folder.join(stem + ".safetensors"))).sum();
    let is_listed = catalog::find(repository).is_some_and(|listing| listing.snapshot.is_cached());
    if bytes > 0 && !is_listed {
        models.push(found(repository, folder, bytes));
    }
    models
}

/// A manifest is at `manifests/HOST/OWNER/MODEL/TAG`, and names its weights by their hash.
fn in_ollama(store: &Path) -> Vec<FoundModel> {
    let read = |file: PathBuf| {
        let manifest: Manifest = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
        let weights = manifest.layers.iter().find(|layer| layer.media_type == OLLAMA_WEIGHTS)?;
        let hash = weights.digest.strip_prefix("sha256:");
        let hash = hash.filter(|hash| hash.chars().all(|c| c.is_ascii_hexdigit()))?;
        let path = store.join("blobs").join(format!("sha256-{hash}"));
        let mut parts = file.iter().rev().map(|part| part.to_string_lossy());
        let (tag, model, owner) = (parts.next()?, parts.next()?, parts.next()?);
        let owner = if owner == "library" { "" } else { &owner };
        let (name, bytes) = (slug(&format!("{owner}/{model}:{tag}")), length(&path));
        Some(FoundModel { name, store: ModelStore::Ollama, path, bytes, problem: None })
    };
    files_under(&store.join("manifests"), 3).into_iter().filter_map(read).collect()
}
