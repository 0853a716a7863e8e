//! Quantised formats, and GGUF files that are damaged or of kinds that we cannot run.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::Path;

use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{Device, Tensor};
use proptest::prelude::*;
use rehearsal_kernels::{Isa, Matrix, Multiplier};
use rehearsal_local::decoder::{Config, Decoder, Stored, Weights, format_for};
use rehearsal_local::weights::{Checkpoint, Gguf, Quantisation};
use tempfile::{NamedTempFile, TempDir};

use crate::families::{file_of, settings};
use crate::fixtures::{all_logits, assert_close, seeded, written};

const TOKENS: [u32; 8] = [5, 300, 17, 99, 17, 240, 8, 61];

fn random(rng: &mut fastrand::Rng, shape: &[usize], size: f32) -> Tensor {
    let values = (0..shape.iter().product()).map(|_| (rng.f32() * 2.0 - 1.0) * size);
    Tensor::from_vec(values.collect(), shape, &Device::Cpu).unwrap()
}

/// A Phi whose rows suit the K formats, except those that follow its feed-forward block.
pub fn wide_checkpoint(folder: &Path) -> Checkpoint {
    let mut config = settings("phi4-mini");
    config["hidden_size"] = 256.into();
    config["num_attention_heads"] = 8.into();
    config["num_hidden_layers"] = 1.into();
    fs::write(folder.join("config.json"), config.to_string()).unwrap();
    let rng = &mut fastrand::Rng::with_seed(1);
    let ones = || Tensor::from_vec(vec![1f32; 256], 256, &Device::Cpu).unwrap();
    // Real tables have rows of zeros, for the tokens that pad the vocabulary.
    let table = [random(rng, &[333, 256], 0.1), random(rng, &[1, 256], 0.0)];
    let tensors = HashMap::from([
        ("model.embed_tokens.weight", Tensor::cat(&table, 0).unwrap()),
        ("model.layers.0.input_layernorm.weight", ones()),
        ("model.layers.0.self_attn.qkv_proj.weight", random(rng, &[320, 256], 0.1)),
        ("model.layers.0.self_attn.o_proj.weight", random(rng, &[256, 256], 0.1)),
        ("model.layers.0.post_attention_layernorm.weight", ones()),
        ("model.layers.0.mlp.gate_up_proj.weight", random(rng, &[64, 256], 0.1)),
        ("model.layers.0.mlp.down_proj.weight", random(rng, &[256, 32], 0.3)),
        ("model.norm.weight", ones()),
    ]);
    candle_core::safetensors::save(&tensors, folder.join("model.safetensors")).unwrap();
    let own = |name: &str| Some(folder.join(name)).filter(|path| path.exists());
    Checkpoint::open(&|name| own(name).unwrap_or_else(|| file_of("phi4-mini", name))).unwrap()
}

/// The length of the difference between two decoders' logits, as a share of the logits' own.
fn relative_error(found: &Decoder, expected: &Decoder) -> f32 {
    let [found, expected] = [found, expected].map(|it| all_logits(it, &TOKENS).concat());
    let squares: f32 = found.iter().zip(&expected).map(|(a, b)| (a - b).powi(2)).sum();
    (squares / expected.iter().map(|it| it * it).sum::<f32>()).sqrt()
}

#[test]
fn each_quantisation_writes_its_formats_within_its_estimate_and_stays_close() {
    use GgmlDType::{F16, Q4_0, Q4K, Q6K, Q8_0};
    let folder = TempDir::new().unwrap();
    let checkpoint = wide_checkpoint(folder.path());
    let exact = Decoder::load_onto(&Device::Cpu, &checkpoint).unwrap();
    for (quantisation, kinds, tolerance) in [
        (Quantisation::F16, [F16, F16, F16], 0.003),
        (Quantisation::Q8_0, [Q8_0, Q8_0, Q8_0], 0.03),
        (Quantisation::Q6_K, [Q6K, Q6K, Q8_0], 0.07),
        (Quantisation::Q4_K, [Q6K, Q4K, Q8_0], 0.25),
        (Quantisation::Q4_0, [Q6K, Q4_0, Q4_0], 0.25),
    ] {
        let file = written(&checkpoint, quantisation);
        let gguf = Gguf::open(file.path()).unwrap();
        let names = ["token_embd.weight", "blk.0.attn_v.weight", "blk.0.ffn_down.weight"];
        assert_eq!(names.map(|name| gguf.matrix(name).unwrap().kind), kinds);
        let size = file.as_file().metadata().unwrap().len();
        assert!((size..size + 150_000).contains(&quantisation.file_bytes(gguf.config())));
        let error = relative_error(&Decoder::load(&gguf).unwrap(), &exact);
        assert!(error < tolerance, "{quantisation}: {error}");
    }
}

#[test]
fn quantisations_are_named_alike_everywhere() {
    for (quantisation, name) in
        Quantisation::ALL.into_iter().zip(["q8_0", "q6_k", "q4_k", "q4_0", "f16"])
    {
        assert_eq!(quantisation.to_string(), name);
        assert_eq!(serde_json::to_value(quantisation).unwrap(), name);
        assert_eq!(name.to_uppercase().parse::<Quantisation>().unwrap(), quantisation);
    }
    assert!("q3".parse::<Quantisation>().unwrap_err().to_string().contains("q8_0, q6_k"));
}

fn from_memory(bytes: Vec<u8>, kind: GgmlDType, rows: usize, columns: usize) -> Stored<'static> {
    let fetch = move |wanted: Range<usize>, into: &mut [u8]| {
        into.copy_from_slice(&bytes[wanted.start * bytes.len() / rows..][..into.len()]);
        Ok(())
    };
    Stored { kind, rows, columns, fetch: Box::new(fetch) }
}

#[test]
fn our_kernels_read_each_format_as_candle_does() {
    use GgmlDType::{F16, Q4_0, Q4K, Q5K, Q6K, Q8_0};
    let (rows, columns, rng) = (37, 512, &mut fastrand::Rng::with_seed(1));
    // Inputs that bytes hold exactly leave only the weights' reading to differ.
    let step = |at| if at % 32 == 0 { 127 } else { rng.i8(-127..) };
    let input = Vec::from_iter((0..columns).map(step).map(|step| f32::from(step) / 127.0));
    for kind in [F16, Q8_0, Q6K, Q5K, Q4K, Q4_0] {
        let sizes = random(rng, &[rows * columns / 16, 1], 1.0);
        let values = random(rng, &[rows * columns / 16, 16], 1.0).broadcast_mul(&sizes).unwrap();
        let theirs = QTensor::quantize(&values.reshape((rows, columns)).unwrap(), kind).unwrap();
        let expected: Vec<Vec<f32>> = theirs.dequantize(&Device::Cpu).unwrap().to_vec2().unwrap();
        let stored = from_memory(theirs.data().unwrap().into(), kind, rows, columns);
        let ours = [Matrix::read(format_for(kind).0, rows, columns, &stored.fetch).unwrap()];
        let mut found = vec![0.0; columns];
        for (row, expected) in expected.iter().enumerate() {
            ours[0].row(row, &mut found);
            assert_close(&found, expected, 1e-6);
        }
        let dot = |row: &Vec<f32>| row.iter().zip(&input).map(|(a, b)| a * b).sum::<f32>();
        for isa in Isa::available() {
            Multiplier::new(isa).multiply(&input, &ours, &mut found);
            assert_close(&found, &Vec::from_iter(expected.iter().map(dot)), 2e-4);
        }
    }
}

/// A checkpoint's matrices in one format where they fit it, as stored or as the floats they mean.
struct Rounded<'a> {
    checkpoint: &'a Checkpoint,
    kind: GgmlDType,
    as_floats: bool,
}

impl Weights for Rounded<'_> {
    fn config(&self) -> &Config {
        self.checkpoint.config()
    }

    fn vector(&self, name: &str) -> anyhow::Result<Vec<f32>> {
        self.checkpoint.vector(name)
    }

    fn matrix(&self, name: &str) -> anyhow::Result<Stored<'_>> {
        let stored = self.checkpoint.matrix(name)?;
        let (rows, columns) = (stored.rows, stored.columns);
        let values = Tensor::from_vec(stored.floats(0..rows)?, (rows, columns), &Device::Cpu)?;
        let Ok(mut rounded) = QTensor::quantize(&values, self.kind) else { return Ok(stored) };
        if self.as_floats {
            rounded = QTensor::quantize(&rounded.dequantize(&Device::Cpu)?, GgmlDType::F32)?;
        }
        Ok(from_memory(rounded.data()?.into(), rounded.dtype(), rows, columns))
    }
}

#[test]
fn the_formats_without_a_kernel_are_recoded_faithfully() {
    use GgmlDType::{BF16, Q2K, Q3K, Q4_1, Q5_0, Q5_1};
    let folder = TempDir::new().unwrap();
    let checkpoint = &wide_checkpoint(folder.path());
    for kind in [BF16, Q2K, Q3K, Q4_1, Q5_0, Q5_1] {
        let found = Decoder::load(&Rounded { checkpoint, kind, as_floats: false }).unwrap();
        let floats = Rounded { checkpoint, kind, as_floats: true };
        let error = relative_error(&found, &Decoder::load_onto(&Device::Cpu, &floats).unwrap());
        assert!(error < 0.03, "{kind:?}: {error}");
    }
}

fn sound_file() -> Vec<u8> {
    fs::read(file_of("qwen3", "converted.gguf")).unwrap()
}

fn open(bytes: &[u8]) -> anyhow::Result<(Gguf, NamedTempFile)> {
    let file = NamedTempFile::new().unwrap();
    fs::write(file.path(), bytes).unwrap();
    Ok((Gguf::open(file.path())?, file))
}

/// The sound file with `new` written over it, `gap` bytes after the start of `landmark`.
fn patched(landmark: &str, gap: usize, new: &[u8]) -> Vec<u8> {
    let mut bytes = sound_file();
    let at = bytes.windows(landmark.len()).position(|it| it == landmark.as_bytes()).unwrap();
    bytes[at + gap..][..new.len()].copy_from_slice(new);
    bytes
}

#[test]
fn memory_is_reckoned_in_the_formats_that_are_run() {
    const TABLE: &str = "token_embd.weight";
    let (floats, _file) = open(&sound_file()).unwrap();
    let config = floats.config();
    let matrices = config.tensors().into_iter().filter(|(_, shape)| shape.len() == 2);
    let weights: usize = matrices.map(|(_, shape)| shape[0] * shape[1]).sum();
    assert_eq!(floats.loaded_bytes().unwrap(), 2 * weights as u64);

    // Q5_0 has 22 bytes for a block, and is run as Q8_0's 34.
    let (mixed, _file) = open(&patched(TABLE, TABLE.len() + 20, &[6])).unwrap();
    let table = config.vocabulary * config.width;
    assert_eq!(mixed.loaded_bytes().unwrap(), (2 * (weights - table) + table / 32 * 34) as u64);
}

#[test]
fn a_file_that_cannot_be_run_is_explained() {
    let after =
        |landmark: &str, gap: usize, new: &[u8]| patched(landmark, landmark.len() + gap, new);
    let of_kind = |code: u8| after("token_embd.weight", 4 + 16, &[code]);
    let mut part =
        [&b"GGUF\x03\0\0\0"[..], &[0; 8], &1u64.to_le_bytes(), &11u64.to_le_bytes()].concat();
    part.extend(b"split.count\x02\0\0\0\x03\0");
    let (sound, huge) = (sound_file(), (1u64 << 60).to_le_bytes());
    for (bytes, message) in [
        (Vec::new(), "not a GGUF file"),
        (b"<!doctype html><title>Sign in</title>".to_vec(), "not a GGUF file"),
        (after("GGUF", 0, &[1]), "version 1 of GGUF"),
        (sound[..500].to_vec(), "cut short or corrupt"),
        (sound[..sound.len() - 40].to_vec(), "cut short or corrupt"),
        (after("GGUF", 4, &huge), "cut short or corrupt"),
        (after("GGUF", 12, &huge), "cut short or corrupt"),
        (after("GGUF", 20, &huge), "cut short or corrupt"),
        (after("tokenizer.ggml.tokens", 8, &huge), "cut short or corrupt"),
        (after("token_embd.weight", 4 + 16 + 4, &[0xff; 8]), "cut short or corrupt"),
        (after("qwen3.block_count", 4, &[0xff; 4]), "number of layers cannot be"),
        (after("qwen3.block_count", 4, &[3]), "it has no blk.2."),
        (after("qwen3.block_count", 4, &[1]), "variant that is not supported"),
        (after("qwen3.feed_forward_length", 4, &[64]), "the metadata calls for"),
        (patched("qwen3", 0, b"mamba"), "\"mamba\" is not supported; choose"),
        (of_kind(23), "IQ4_XS is not supported; use"),
        (of_kind(39), "MXFP4 is not supported; use"),
        (of_kind(200), "number 200 is not supported"),
        (part, "one of 3 parts; join them"),
    ] {
        let error = format!("{:#}", open(&bytes).err().expect(message));
        assert!(error.contains(message), "{error} lacks {message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, ..seeded() })]

    #[test]
    fn a_damaged_header_is_refused_or_still_loads(at in 0..8000usize, byte: u8) {
        let mut bytes = sound_file();
        bytes[at] = byte;
        let loaded = open(&bytes).and_then(|(gguf, _file)| Decoder::load(&gguf));
        match loaded {
            Ok(decoder) => prop_assert_eq!(all_logits(&decoder, &TOKENS).len(), TOKENS.len()),
            Err(error) => prop_assert!(error.chain().count() > 1, "{error} names no cause"),
        }
    }
}
