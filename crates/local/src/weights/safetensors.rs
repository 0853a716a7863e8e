//! Reads safetensors files a tensor at a time, without mapping or loading the whole.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use candle_core::quantized::GgmlDType;
use serde::Deserialize;
use serde_json::Value;

use super::quantisation::stored_bytes;
use super::tensor::Tensor;

/// The format's own limit.
const LARGEST_HEADER: u64 = 100_000_000;
/// How the stand-in begins that git leaves when it clones a model without its large files.
const LFS_POINTER: &[u8; 23] = b"version https://git-lfs";

pub struct Entry {
    file: Arc<File>,
    path: PathBuf,
    shape: Vec<usize>,
    kind: String,
    start: u64,
    bytes: u64,
}

/// The tensors of a file, by name.
pub fn entries(path: &Path) -> Result<HashMap<String, Entry>> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    let mut start = [0; LFS_POINTER.len()];
    ensure!(
        File::open(path)?.read_exact(&mut start).is_err() || start != *LFS_POINTER,
        "{} is a Git LFS pointer, not the weights; run `git lfs pull` in its folder",
        path.display()
    );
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
    let file = Arc::new(file);
    let entries = header.into_iter().map(|(name, value)| {
        let Described { dtype, shape, data_offsets: (start, end) } = serde_json::from_value(value)?;
        ensure!(start <= end && end <= size - 8 - length, "a tensor lies past its end");
        let (start, bytes) = (8 + length + start, end - start);
        let (file, path) = (file.clone(), path.to_owned());
        Ok((name, Entry { file, path, shape, kind: dtype, start, bytes }))
    });
    entries.collect()
}

impl Entry {
    pub fn tensor(&self) -> Result<Tensor> {
        let kind = match self.kind.as_str() {
            "BF16" => GgmlDType::BF16,
            "F16" => GgmlDType::F16,
            "F32" => GgmlDType::F32,
            other => bail!(
                "{} holds {other} weights; use the model's unquantised version (BF16, F16 or F32)",
                self.path.display()
            ),
        };
        ensure!(
            stored_bytes(kind, &self.shape) == self.bytes,
            "{} is corrupt: a tensor's size does not fit its shape",
            self.path.display()
        );
        Ok(Tensor::new(&self.file, self.start, kind, self.shape.clone()))
    }
}
