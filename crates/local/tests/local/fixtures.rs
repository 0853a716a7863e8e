//! Models for tests, and what transformers computed with them (see fixtures/make.py).

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;
use rehearsal_core::Message;
use rehearsal_core::worker::Command;
use rehearsal_local::decoder::{Cache, Decoder, Step};
use rehearsal_local::weights::{Checkpoint, Gguf, Quantisation, write_gguf};
use serde::Deserialize;
use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

use crate::worker::Worker;

pub const TINY: &str = "tiny-smollm3";
pub const SMALL: &str = "smollm2-135m";

#[derive(Deserialize)]
pub struct Reference {
    pub messages: Vec<Message>,
    pub tokens: Vec<u32>,
    /// A position, a token and its logit.
    pub logits: Vec<(usize, usize, f32)>,
    pub likeliest: Vec<usize>,
    pub state_after_two_layers: Vec<f32>,
}

pub fn references(model: &str) -> Vec<Reference> {
    let text = fs::read_to_string(fixture(&format!("{model}.jsonl"))).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn models_folder() -> PathBuf {
    let own = || Path::new(env!("CARGO_TARGET_TMPDIR")).join("models");
    std::env::var_os("REHEARSAL_MODELS").map_or_else(own, PathBuf::from)
}

pub fn catalog() -> Vec<Value> {
    serde_json::from_str(include_str!("../../../../models/catalog.json")).unwrap()
}

/// The original files, which a catalog model downloads to the Hugging Face cache.
pub fn checkpoint(model: &str) -> Checkpoint {
    let Some(listing) = catalog().into_iter().find(|listing| listing["name"] == model) else {
        return Checkpoint::open(&|name| fixture(model).join(name)).unwrap();
    };
    static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let (owner, name) = hf_hub::split_id(listing["repository"].as_str().unwrap());
    let repository = hf_hub::HFClient::new().unwrap().model(owner, name);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let paths = listing["files"].as_array().unwrap().iter().map(|file| {
        let request = repository.download_file().filename(text(&file["name"]));
        runtime.block_on(request.revision(text(&listing["revision"])).send()).unwrap()
    });
    let paths: Vec<PathBuf> = paths.collect();
    Checkpoint::open(&|name| paths[0].with_file_name(name)).unwrap()
}

/// The quantised file of a catalog model.
pub fn prepared(model: &str) -> PathBuf {
    Worker::start(&models_folder()).model(Command::Pull { model: model.into() });
    models_folder().join(format!("{model}.q8_0.gguf"))
}

pub fn written(checkpoint: &Checkpoint, quantisation: Quantisation) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    write_gguf(checkpoint, quantisation, &mut file, |_, _| Ok(())).unwrap();
    file
}

pub fn quantised_tiny() -> Decoder {
    let file = written(&checkpoint(TINY), Quantisation::Q8_0);
    Decoder::load(&Gguf::open(file.path()).unwrap()).unwrap()
}

/// A copy of the tiny model's folder, for a test to change.
pub fn tiny_copy() -> TempDir {
    let copy = TempDir::new().unwrap();
    for file in fs::read_dir(fixture(TINY)).unwrap().flatten() {
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

/// The logits at every position, from one pass over a fresh cache.
pub fn all_logits(decoder: &Decoder, tokens: &[u32]) -> Vec<Vec<f32>> {
    let step = Step { cache: &mut Cache::default(), tokens, rows: 0..tokens.len() };
    decoder.logits(&mut [step]).unwrap()
}

pub fn likeliest(logits: &[f32]) -> usize {
    (0..logits.len()).max_by(|&a, &b| logits[a].total_cmp(&logits[b])).unwrap()
}

/// At how many positions the decoder's likeliest token is that of transformers, out of how many.
pub fn agreement(decoder: &Decoder, model: &str) -> (usize, usize) {
    let (mut agreed, mut positions) = (0, 0);
    for reference in references(model) {
        let logits = all_logits(decoder, &reference.tokens);
        let pairs = logits.iter().zip(reference.likeliest);
        agreed += pairs.filter(|(logits, expected)| likeliest(logits) == *expected).count();
        positions += logits.len();
    }
    (agreed, positions)
}

pub fn seeded() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 48, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
    }
}
