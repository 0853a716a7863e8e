//! Writes a checkpoint as a quantised GGUF file, holding some of one tensor's rows at a time.

use std::io::Write;
use std::ops::Range;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use candle_core::Device;
use candle_core::quantized::gguf_file::Value;
use candle_core::quantized::{GgmlDType, QTensor};
use half::f16;
use rehearsal_kernels::{quantise_q8_0, threads};
use sha2::{Digest, Sha256};

use super::chat_metadata;
use super::checkpoint::Checkpoint;
use super::header::{self, ALIGNMENT};
use super::quantisation::{Quantisation, stored_bytes};
use super::tensor::Tensor;
use crate::decoder::Weights;

const ROWS_PER_TASK: usize = 32;
/// A multiple of the alignment, so that only a tensor's last write is padded.
const ROWS_PER_WRITE: usize = 128 * ALIGNMENT;

/// Returns the hash of what it wrote. `progress` hears the bytes done and their total, and stops
/// the work by failing.
pub fn write_gguf(
    checkpoint: &Checkpoint,
    quantisation: Quantisation,
    output: &mut impl Write,
    mut progress: impl FnMut(u64, u64) -> Result<()>,
) -> Result<[u8; 32]> {
    let factors = &checkpoint.metadata.factors;
    let weights = checkpoint.stored.iter().map(|(name, tensor)| {
        (name.as_str(), quantisation.kind_for(name, &tensor.shape), tensor.shape.clone())
    });
    let total = weights.clone().map(|(_, kind, shape)| stored_bytes(kind, &shape)).sum();
    progress(0, total)?;

    let mut hash = Sha256::new();
    let mut write = |mut bytes: Vec<u8>| {
        bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
        hash.update(&bytes);
        output.write_all(&bytes).context("cannot write the quantised model; is the disk full?")
    };
    let listed = factors.iter().map(|(&name, values)| (name, GgmlDType::F32, vec![values.len()]));
    let listed = Vec::from_iter(listed.chain(weights));
    write(header::encode(&metadata(checkpoint, quantisation)?, &listed)?)?;
    for values in factors.values() {
        write(values.iter().flat_map(|value| value.to_le_bytes()).collect())?;
    }
    let mut done = 0;
    for (name, tensor) in &checkpoint.stored {
        let (kind, rows) = (quantisation.kind_for(name, &tensor.shape), tensor.rows().rows);
        for first in (0..rows).step_by(ROWS_PER_WRITE) {
            let bytes = quantise(tensor, first..rows.min(first + ROWS_PER_WRITE), kind);
            let bytes = bytes.with_context(|| format!("cannot convert {name}"))?;
            done += bytes.len() as u64;
            write(bytes)?;
            progress(done, total)?;
        }
    }
    Ok(hash.finalize().into())
}

fn metadata(checkpoint: &Checkpoint, quantisation: Quantisation) -> Result<Vec<(&str, Value)>> {
    let shape =
        checkpoint.metadata.entries.iter().map(|(key, value)| (key.as_str(), value.clone()));
    let mut entries = Vec::from_iter(shape);
    entries.push(("general.file_type", Value::U32(quantisation.file_type())));
    entries.push(("general.quantization_version", Value::U32(2)));
    entries.extend(chat_metadata::describe(&checkpoint.chat, checkpoint.config().vocabulary)?);
    Ok(entries)
}

fn quantise(tensor: &Tensor, rows: Range<usize>, kind: GgmlDType) -> Result<Vec<u8>> {
    let row_bytes = stored_bytes(kind, &[tensor.rows().columns]) as usize;
    let (mut bytes, failure) = (vec![0; rows.len() * row_bytes], OnceLock::new());
    let tasks = bytes.chunks_mut(ROWS_PER_TASK * row_bytes).zip(rows.step_by(ROWS_PER_TASK));
    threads::for_each(tasks, |(bytes, first)| {
        let values = tensor.floats(first..first + bytes.len() / row_bytes);
        if let Err(error) = values.map_err(Into::into).and_then(|it| encode(it, kind, bytes)) {
            failure.get_or_init(|| error);
        }
    });
    failure.into_inner().map_or(Ok(bytes), Err)
}

fn encode(values: Vec<f32>, kind: GgmlDType, bytes: &mut [u8]) -> Result<()> {
    const CORRUPT: &str = "the weights are corrupt: some are not numbers, or are far too large";
    ensure!(values.iter().all(|value| value.abs() <= f16::MAX.to_f32()), CORRUPT);
    if kind == GgmlDType::Q8_0 {
        ensure!(quantise_q8_0(&values, bytes), CORRUPT);
    } else {
        let values = candle_core::Tensor::new(values, &Device::Cpu)?;
        bytes.copy_from_slice(&QTensor::quantize(&values, kind)?.data()?);
    }
    Ok(())
}
