//! Writes a checkpoint as a Q8_0 GGUF file.
//!
//! candle's writer wants every tensor in memory at once; this one holds a tensor at a time.
//! The format: <https://github.com/ggml-org/ggml/blob/master/docs/gguf.md>.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail, ensure};
use candle_core::quantized::gguf_file::{DEFAULT_ALIGNMENT, Value};
use sha2::{Digest, Sha256};

use super::checkpoint::{Checkpoint, Rows};
use super::metadata;
use crate::decoder::Weights;
use crate::kernels::{q8, threads};

const ALIGNMENT: usize = DEFAULT_ALIGNMENT as usize;

/// Returns the hash of what it wrote. `progress` hears the bytes done and their total, and stops
/// the work by failing.
pub fn write_gguf(
    checkpoint: &Checkpoint,
    output: &mut impl Write,
    mut progress: impl FnMut(u64, u64) -> Result<()>,
) -> Result<[u8; 32]> {
    let tensors = checkpoint.config().tensors();
    let total = tensors.iter().map(|(_, shape)| stored_bytes(shape) as u64).sum();
    progress(0, total)?;
    let mut hash = Sha256::new();
    let mut write = |mut bytes: Vec<u8>| {
        bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
        hash.update(&bytes);
        output.write_all(&bytes).context("cannot write the quantised model; is the disk full?")
    };
    write(header(&metadata::describe(checkpoint.config(), &checkpoint.chat)?, &tensors)?)?;
    let mut done = 0;
    for (name, shape) in &tensors {
        let rows = checkpoint.rows(name)?;
        let (bytes, finite) = if is_quantised(shape) { quantise(&rows) } else { floats(&rows) };
        ensure!(finite, "the weights are corrupt: {name} holds values that are not numbers");
        write(bytes)?;
        done += stored_bytes(shape) as u64;
        progress(done, total)?;
    }
    Ok(hash.finalize().into())
}

/// Matrices are quantised and vectors are not.
pub fn is_quantised(shape: &[usize]) -> bool {
    shape.len() == 2
}

pub fn stored_bytes(shape: &[usize]) -> usize {
    let values: usize = shape.iter().product();
    if is_quantised(shape) { values / q8::BLOCK * q8::BLOCK_BYTES } else { values * 4 }
}

fn quantise(rows: &Rows) -> (Vec<u8>, bool) {
    const ROWS_PER_TASK: usize = 64;
    let row_bytes = stored_bytes(&[1, rows.width]);
    let mut bytes = vec![0; rows.count * row_bytes];
    let finite = AtomicBool::new(true);
    threads::for_each(bytes.chunks_mut(ROWS_PER_TASK * row_bytes).enumerate(), |(task, bytes)| {
        for (row, bytes) in bytes.chunks_mut(row_bytes).enumerate() {
            if !q8::quantise(&rows.row(task * ROWS_PER_TASK + row), bytes) {
                finite.store(false, Ordering::Relaxed);
            }
        }
    });
    (bytes, finite.into_inner())
}

fn floats(rows: &Rows) -> (Vec<u8>, bool) {
    let values = rows.row(0);
    let finite = values.iter().all(|value| value.is_finite());
    (values.into_iter().flat_map(f32::to_le_bytes).collect(), finite)
}

fn header(metadata: &[(String, Value)], tensors: &[(String, Vec<usize>)]) -> Result<Vec<u8>> {
    const VERSION: u32 = 3;
    const F32: u32 = 0;
    const Q8_0: u32 = 8;
    let mut bytes = b"GGUF".to_vec();
    bytes.extend(VERSION.to_le_bytes());
    put_size(&mut bytes, tensors.len());
    put_size(&mut bytes, metadata.len());
    for (key, value) in metadata {
        put_text(&mut bytes, key);
        bytes.extend(type_code(value)?.to_le_bytes());
        put_value(&mut bytes, value)?;
    }
    let mut offset = 0;
    for (name, shape) in tensors {
        put_text(&mut bytes, name);
        bytes.extend((shape.len() as u32).to_le_bytes());
        shape.iter().rev().for_each(|&size| put_size(&mut bytes, size));
        bytes.extend(if is_quantised(shape) { Q8_0 } else { F32 }.to_le_bytes());
        put_size(&mut bytes, offset);
        offset += stored_bytes(shape).next_multiple_of(ALIGNMENT);
    }
    Ok(bytes)
}

fn type_code(value: &Value) -> Result<u32> {
    Ok(match value {
        Value::U32(_) => 4,
        Value::I32(_) => 5,
        Value::F32(_) => 6,
        Value::Bool(_) => 7,
        Value::String(_) => 8,
        Value::Array(_) => 9,
        other => bail!("cannot write {other:?} as metadata"),
    })
}

fn put_value(bytes: &mut Vec<u8>, value: &Value) -> Result<()> {
    match value {
        Value::U32(number) => bytes.extend(number.to_le_bytes()),
        Value::I32(number) => bytes.extend(number.to_le_bytes()),
        Value::F32(number) => bytes.extend(number.to_le_bytes()),
        Value::Bool(flag) => bytes.push(u8::from(*flag)),
        Value::String(text) => put_text(bytes, text),
        Value::Array(items) => {
            bytes.extend(type_code(items.first().unwrap_or(&Value::U32(0)))?.to_le_bytes());
            put_size(bytes, items.len());
            items.iter().try_for_each(|item| put_value(bytes, item))?;
        }
        other => bail!("cannot write {other:?} as metadata"),
    }
    Ok(())
}

fn put_text(bytes: &mut Vec<u8>, text: &str) {
    put_size(bytes, text.len());
    bytes.extend(text.as_bytes());
}

fn put_size(bytes: &mut Vec<u8>, size: usize) {
    bytes.extend((size as u64).to_le_bytes());
}
