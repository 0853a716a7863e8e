//! Reads safetensors files a tensor at a time, without mapping or loading the whole.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use half::f16;
use serde::Deserialize;
use serde_json::Value;

/// The format's own limit.
const LARGEST_HEADER: u64 = 100_000_000;

pub struct Entry {
    pub path: PathBuf,
    pub shape: Vec<usize>,
    kind: String,
    start: u64,
    bytes: u64,
}

#[derive(Clone, Copy)]
pub enum Float {
    Brain,
    Half,
    Single,
}

/// The tensors of a file, by name.
pub fn entries(path: &Path) -> Result<HashMap<String, Entry>> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    read_header(file, path)
        .with_context(|| format!("{} is cut short or corrupt; fetch it again", path.display()))
}

fn read_header(mut file: File, path: &Path) -> Result<HashMap<String, Entry>> {
    #[derive(Deserialize)]
    struct Described {
        dtype: String,
        shape: Vec<usize>,
        data_offsets: (u64, u64),
    }
    let size = file.metadata()?.len();
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    ensure!(length <= LARGEST_HEADER && 8 + length <= size, "it has no safetensors header");
    let mut header = vec![0; length as usize];
    file.read_exact(&mut header)?;
    let mut header: HashMap<String, Value> = serde_json::from_slice(&header)?;
    header.remove("__metadata__");
    let entries = header.into_iter().map(|(name, value)| {
        let Described { dtype, shape, data_offsets: (start, end) } = serde_json::from_value(value)?;
        ensure!(start <= end && end <= size - 8 - length, "a tensor lies past its end");
        let (start, bytes) = (8 + length + start, end - start);
        Ok((name, Entry { path: path.to_owned(), shape, kind: dtype, start, bytes }))
    });
    entries.collect()
}

impl Entry {
    pub fn float(&self) -> Result<Float> {
        let float = match self.kind.as_str() {
            "BF16" => Float::Brain,
            "F16" => Float::Half,
            "F32" => Float::Single,
            other => bail!(
                "{} holds {other} weights; use the model's unquantised version (BF16, F16 or F32)",
                self.path.display()
            ),
        };
        let bytes = self.shape.iter().try_fold(float.bytes(), |bytes, &n| bytes.checked_mul(n));
        ensure!(
            bytes.is_some_and(|bytes| bytes as u64 == self.bytes),
            "{} is corrupt: a tensor's size does not fit its shape",
            self.path.display()
        );
        Ok(float)
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.bytes as usize];
        File::open(&self.path)
            .and_then(|mut file| {
                file.seek(SeekFrom::Start(self.start))?;
                file.read_exact(&mut bytes)
            })
            .with_context(|| format!("cannot read {}", self.path.display()))?;
        Ok(bytes)
    }
}

impl Float {
    pub fn bytes(self) -> usize {
        match self {
            Self::Brain | Self::Half => 2,
            Self::Single => 4,
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Vec<f32> {
        let halves = bytes.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes));
        match self {
            Self::Brain => halves.map(|bits| f32::from_bits(u32::from(bits) << 16)).collect(),
            Self::Half => halves.map(|bits| f16::from_bits(bits).to_f32()).collect(),
            Self::Single => bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        }
    }
}
