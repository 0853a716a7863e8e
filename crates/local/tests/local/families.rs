//! Each family's tiny model against transformers (see fixtures/make_families.py), by every road
//! that its weights can take.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use candle_core::Device;
use rehearsal_local::decoder::{Cache, Decoder, Step, Weights};
use rehearsal_local::weights::{Checkpoint, Gguf, Quantisation};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fixtures::{TINY, all_logits, assert_close, fixture, written};
use crate::weights::wide_checkpoint;

const FAMILIES: [&str; 8] =
    ["llama3", "mistral", "qwen2", "qwen3", "gemma3", "gemma3-multimodal", "phi4-mini", "smollm3"];
const IN_FULL_PRECISION: f32 = 1e-4;
const IN_HALF_PRECISION: f32 = 0.02;

#[derive(Deserialize)]
struct Recorded {
    tokens: Vec<u32>,
    /// The tokens whose logits were recorded, at every position.
    probes: Vec<usize>,
    logits: Vec<Vec<f32>>,
}

impl Recorded {
    fn of(family: &str) -> Self {
        serde_json::from_slice(&fs::read(file_of(family, "logits.json")).unwrap()).unwrap()
    }

    /// The largest difference in a logit, over as many positions as were found.
    fn distance(&self, found: &[Vec<f32>]) -> f32 {
        let differences = found.iter().zip(&self.logits).flat_map(|(found, expected)| {
            self.probes.iter().zip(expected).map(|(&token, logit)| (found[token] - logit).abs())
        });
        differences.max_by(f32::total_cmp).unwrap()
    }
}

pub fn file_of(family: &str, name: &str) -> PathBuf {
    let is_shared = name.starts_with("tokenizer") || name.starts_with("chat_template");
    if is_shared { fixture(TINY) } else { fixture("families").join(family) }.join(name)
}

pub fn open_with(family: &str, config: &Path) -> anyhow::Result<Checkpoint> {
    Checkpoint::open(&|name| match name {
        "config.json" => config.to_owned(),
        _ => file_of(family, name),
    })
}

fn open(family: &str) -> Checkpoint {
    open_with(family, &file_of(family, "config.json")).unwrap()
}

pub fn settings(family: &str) -> Value {
    serde_json::from_slice(&fs::read(file_of(family, "older-config.json")).unwrap()).unwrap()
}

fn in_full_precision(weights: &impl Weights, tokens: &[u32]) -> Vec<Vec<f32>> {
    all_logits(&Decoder::load_onto(&Device::Cpu, weights).unwrap(), tokens)
}

#[track_caller]
fn assert_within(family: &str, distance: f32, tolerance: f32) {
    println!("{family}: the largest difference in a logit is {distance:.1e}");
    assert!(distance < tolerance, "{family} is off by {distance}");
}

#[test]
fn every_checkpoint_matches_transformers_in_either_spelling() {
    for family in FAMILIES {
        let (recorded, checkpoint) = (Recorded::of(family), open(family));
        let found = in_full_precision(&checkpoint, &recorded.tokens);
        assert_within(family, recorded.distance(&found), IN_FULL_PRECISION);
        let older = open_with(family, &file_of(family, "older-config.json")).unwrap();
        assert_eq!(older.config(), checkpoint.config());
    }
}

#[test]
fn our_files_match_transformers_in_our_kernels_and_token_by_token() {
    for family in FAMILIES {
        let (recorded, checkpoint) = (Recorded::of(family), open(family));
        let file = written(&checkpoint, Quantisation::F16);
        let gguf = Gguf::open(file.path()).unwrap();
        assert_eq!(gguf.config(), checkpoint.config());
        for decoder in [Decoder::load(&gguf), Decoder::load_onto(&Device::Cpu, &gguf)] {
            let (decoder, mut cache) = (decoder.unwrap(), Cache::default());
            let together = all_logits(&decoder, &recorded.tokens);
            assert_within(family, recorded.distance(&together), IN_HALF_PRECISION);
            for (tokens, expected) in recorded.tokens.chunks(1).zip(together) {
                let step = Step { cache: &mut cache, tokens, rows: 0..1 };
                assert_close(&decoder.logits(&mut [step]).unwrap()[0], &expected, 1e-4);
            }
        }
    }
}

#[test]
fn the_files_of_llama_cpps_converter_match_transformers() {
    for family in FAMILIES.into_iter().filter(|&family| family != "gemma3-multimodal") {
        let recorded = Recorded::of(family);
        let gguf = Gguf::open(&file_of(family, "converted.gguf")).unwrap();
        // The converter does not record Mistral's window, so only what fits in it can agree.
        let tokens = if family == "mistral" { &recorded.tokens[..24] } else { &recorded.tokens };
        let found = in_full_precision(&gguf, tokens);
        assert_within(family, recorded.distance(&found), IN_FULL_PRECISION);
        let found = all_logits(&Decoder::load(&gguf).unwrap(), tokens);
        assert!(recorded.distance(&found) < IN_HALF_PRECISION, "{family}");
    }
}

#[test]
fn the_tiny_models_show_a_setting_that_is_ignored() {
    let folder = TempDir::new().unwrap();
    for (family, key, value) in [
        ("llama3", "rope_scaling", Value::Null),
        ("mistral", "sliding_window", json!(25)),
        ("qwen2", "use_sliding_window", json!(true)),
        ("qwen3", "rope_scaling", Value::Null),
        ("gemma3", "rope_scaling", Value::Null),
        ("gemma3", "rope_local_base_freq", json!(5000)),
        ("gemma3", "sliding_window_pattern", json!(7)),
        ("gemma3", "query_pre_attn_scalar", json!(16)),
        ("phi4-mini", "max_position_embeddings", json!(64)),
        ("phi4-mini", "sliding_window", Value::Null),
        ("smollm3", "no_rope_layer_interval", json!(5)),
    ] {
        let (mut changed, path) = (settings(family), folder.path().join("config.json"));
        changed[key] = value;
        fs::write(&path, changed.to_string()).unwrap();
        let recorded = Recorded::of(family);
        let found = in_full_precision(&open_with(family, &path).unwrap(), &recorded.tokens);
        assert!(recorded.distance(&found) > IN_HALF_PRECISION, "{family}: {key}");
    }
}

#[test]
fn a_model_with_long_and_short_factors_keeps_to_its_original_length() {
    assert_eq!(open("phi4-mini").config().window, 64);
    assert_eq!(Gguf::open(&file_of("phi4-mini", "converted.gguf")).unwrap().config().window, 64);
}

#[test]
fn settings_that_we_would_get_wrong_are_refused_by_name() {
    for (family, key, value, message) in [
        ("llama3", "model_type", json!("mixtral"), "\"mixtral\" is not supported"),
        ("llama3", "attention_bias", json!(true), "attention_bias"),
        ("llama3", "rope_scaling", json!({ "type": "dynamic", "factor": 2 }), "\"dynamic\""),
        ("llama3", "rope_theta", json!(0), "rotary settings"),
        ("llama3", "hidden_size", json!("wide"), "bad hidden_size"),
        ("llama3", "head_dim", json!(4_000_000_000u32), "head size"),
        ("llama3", "num_hidden_layers", json!(1u64 << 40), "num_hidden_layers"),
        ("mistral", "hidden_act", json!("relu"), "hidden_act"),
        ("qwen2", "quantization_config", json!({ "bits": 4 }), "quantization_config"),
        ("qwen3", "rope_scaling", json!({ "type": "yarn", "factor": 2, "mscale": 1 }), "mscale"),
        ("gemma3", "final_logit_softcapping", json!(30), "final_logit_softcapping"),
        ("phi4-mini", "partial_rotary_factor", json!(0.5), "rotary settings"),
    ] {
        let mut changed = settings(family);
        changed[key] = value;
        let error = format!("{:#}", Checkpoint::config_in(&changed).unwrap_err());
        assert!(error.contains(message), "{error}");
    }
}

/// Perplexity is the only number that llama.cpp's tools print for a whole text.
#[test]
#[ignore = "set LLAMA_CPP_BIN to the folder that holds llama-perplexity"]
fn llama_cpp_finds_our_files_as_good_as_its_own() {
    let program =
        PathBuf::from(std::env::var_os("LLAMA_CPP_BIN").unwrap()).join("llama-perplexity");
    let text = "the quick brown fox jumps over the lazy dog and runs far away ".repeat(4);
    let perplexity = |model: &Path| -> f32 {
        let mut command = Command::new(&program);
        command.args(["-c", "64", "-b", "64", "-t", "1", "--chunks", "1", "-p", &text, "-m"]);
        // Both files must give it the same tokens, and only ours asks for a leading one.
        command.arg(model).args(["--override-kv", "tokenizer.ggml.add_bos_token=bool:false"]);
        // It sometimes exits before its logging thread has printed the result.
        let printed = (0..20).find_map(|_| {
            let output = command.output().unwrap();
            let log = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{log}");
            log.split_once("PPL = ")?.1.split(' ').next()?.parse().ok()
        });
        printed.expect("llama.cpp printed no perplexity")
    };
    for family in FAMILIES.into_iter().filter(|&family| family != "gemma3-multimodal") {
        let theirs = perplexity(&file_of(family, "converted.gguf"));
        let ours = perplexity(written(&open(family), Quantisation::F16).path());
        println!("{family}: {ours} from our file, {theirs} from its own");
        assert_close(&[ours / theirs], &[1.0], 0.005);
    }
    let folder = TempDir::new().unwrap();
    let wide = wide_checkpoint(folder.path());
    let whole = perplexity(written(&wide, Quantisation::F16).path());
    for quantisation in Quantisation::ALL {
        assert_close(&[perplexity(written(&wide, quantisation).path()) / whole], &[1.0], 0.1);
    }
}
