//! Tensors that stay in their files until rows of them are wanted.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use candle_core::quantized::GgmlDType;

use super::family::Slot;
use super::quantisation::stored_bytes;
use crate::decoder::Stored;

#[derive(Clone)]
pub struct Tensor {
    file: Arc<File>,
    start: u64,
    pub kind: GgmlDType,
    pub shape: Vec<usize>,
    /// The rows of a head, if its two halves are to be interleaved as they are read.
    pub interleaved: Option<usize>,
    /// What is added to a vector's values as they are read.
    pub shift: f32,
}

impl Tensor {
    pub fn new(file: &Arc<File>, start: u64, kind: GgmlDType, shape: Vec<usize>) -> Self {
        Self { file: file.clone(), start, kind, shape, interleaved: None, shift: 0.0 }
    }

    /// A vector is one row.
    pub fn rows(&self) -> Stored<'_> {
        let rows = self.shape.iter().rev().skip(1).product();
        let fetch = Box::new(|rows, bytes: &mut [u8]| self.read(rows, bytes));
        Stored { kind: self.kind, rows, columns: self.columns(), fetch }
    }

    pub fn floats(&self, rows: Range<usize>) -> io::Result<Vec<f32>> {
        let mut values = self.rows().floats(rows)?;
        if self.shift != 0.0 {
            values.iter_mut().for_each(|value| *value += self.shift);
        }
        Ok(values)
    }

    fn columns(&self) -> usize {
        self.shape.last().copied().unwrap_or(1)
    }

    fn row_bytes(&self) -> u64 {
        stored_bytes(self.kind, &[self.columns()])
    }

    fn read(&self, rows: Range<usize>, bytes: &mut [u8]) -> io::Result<()> {
        let place = |row: usize| self.start + row as u64 * self.row_bytes();
        let Some(head) = self.interleaved else {
            return read_at(&self.file, place(rows.start), bytes);
        };
        rows.zip(bytes.chunks_mut(self.row_bytes() as usize)).try_for_each(|(row, bytes)| {
            let original = row / head * head + row % head / 2 + row % 2 * (head / 2);
            read_at(&self.file, place(original), bytes)
        })
    }
}

/// The decoder's tensors, by name.
#[derive(Default)]
pub struct Tensors(HashMap<String, Tensor>);

impl Tensors {
    /// `whole` must have the slot's shape.
    pub fn fill(&mut self, slot: &Slot, whole: &Tensor) {
        let mut start = whole.start;
        for (name, rows) in &slot.parts {
            let mut part = Tensor { start, ..whole.clone() };
            part.shape[0] = *rows;
            start += stored_bytes(part.kind, &part.shape);
            self.0.insert(name.clone(), part);
        }
    }

    pub fn get(&self, name: &str) -> Result<&Tensor> {
        self.0.get(name).with_context(|| format!("the weights have no {name}"))
    }
}

/// Several threads may read one file like this at once.
#[cfg(unix)]
fn read_at(file: &File, at: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, at)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, at: u64, bytes: &mut [u8]) -> io::Result<()> {
    use std::io::{Read, Seek, SeekFrom};
    static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    file.seek(SeekFrom::Start(at))?;
    file.read_exact(bytes)
}
