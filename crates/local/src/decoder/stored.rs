//! Weights as a file holds them.

use std::io;
use std::ops::Range;

use anyhow::Result;
use candle_core::quantized::GgmlDType;

use super::Config;

/// A source of tensors by their GGUF names, in the shapes of [`Config::tensors`].
pub trait Weights {
    fn config(&self) -> &Config;
    fn vector(&self, name: &str) -> Result<Vec<f32>>;
    fn matrix(&self, name: &str) -> Result<Stored<'_>>;
}

/// A matrix that is read some rows at a time, so that loading holds no second copy of it.
pub struct Stored<'a> {
    pub kind: GgmlDType,
    pub rows: usize,
    /// A multiple of the kind's block size.
    pub columns: usize,
    /// Fills its buffer with rows as GGUF lays them out. Several threads call it at once.
    pub fetch: Box<Fetch<'a>>,
}

pub type Fetch<'a> = dyn Fn(Range<usize>, &mut [u8]) -> io::Result<()> + Sync + 'a;

impl Stored<'_> {
    pub fn bytes(&self, rows: Range<usize>) -> io::Result<Vec<u8>> {
        let row_bytes = self.columns / self.kind.block_size() * self.kind.type_size();
        let mut bytes = vec![0; rows.len() * row_bytes];
        (self.fetch)(rows, &mut bytes).map(|()| bytes)
    }

    pub fn floats(&self, rows: Range<usize>) -> io::Result<Vec<f32>> {
        let count = rows.len() * self.columns;
        let values = self.kind.from_data(self.bytes(rows)?.into()).dequantize(count);
        values.and_then(|values| Ok(values.as_slice()?.to_vec())).map_err(io::Error::other)
    }
}
