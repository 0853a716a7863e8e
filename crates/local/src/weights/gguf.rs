//! Reads a prepared model.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use candle_core::quantized::GgmlDType;
use candle_core::quantized::gguf_file::Content;

use super::convert::{is_quantised, stored_bytes};
use super::metadata;
use super::safetensors::Float;
use crate::chat::ChatSetup;
use crate::decoder::{Config, Matrix, Weights};
use crate::kernels::Isa;
use crate::kernels::q8::Q8Matrix;

pub struct Gguf {
    pub chat: ChatSetup,
    config: Config,
    file: File,
    /// Each tensor's place in the file, and its shape.
    tensors: HashMap<String, (u64, Vec<usize>)>,
}

impl Gguf {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let content = Content::read(&mut Positioned { reader: BufReader::new(&file), at: 0 })?;
        let tied = !content.tensor_infos.contains_key("output.weight");
        let config = metadata::config(&content.metadata, tied)?;
        let size = file.metadata()?.len();
        let mut tensors = HashMap::new();
        for (name, shape) in config.tensors() {
            let info =
                content.tensor_infos.get(&name).with_context(|| format!("it has no {name}"))?;
            let kind = if is_quantised(&shape) { GgmlDType::Q8_0 } else { GgmlDType::F32 };
            ensure!(
                info.shape.dims() == shape && info.ggml_dtype == kind,
                "{name} has the wrong shape or type"
            );
            let start = content.tensor_data_offset.saturating_add(info.offset);
            ensure!(start.saturating_add(stored_bytes(&shape) as u64) <= size, "it is cut short");
            tensors.insert(name, (start, shape));
        }
        Ok(Self { chat: metadata::chat(&content.metadata)?, config, file, tensors })
    }

    fn tensor(&self, name: &str) -> Result<(Section<'_>, &[usize])> {
        let (start, shape) = self.tensors.get(name).with_context(|| format!("it has no {name}"))?;
        let section = Section { file: &self.file, at: *start, left: stored_bytes(shape) };
        Ok((section, shape))
    }
}

impl Weights for Gguf {
    fn config(&self) -> &Config {
        &self.config
    }

    fn vector(&self, name: &str) -> Result<Vec<f32>> {
        let mut bytes = Vec::new();
        self.tensor(name)?.0.read_to_end(&mut bytes)?;
        Ok(Float::Single.decode(&bytes))
    }

    fn matrix(&self, names: &[String]) -> Result<Matrix> {
        let mut source: Box<dyn Read + Send> = Box::new(io::empty());
        let (mut rows, mut columns) = (0, 0);
        for name in names {
            let (section, shape) = self.tensor(name)?;
            source = Box::new(source.chain(section));
            (rows, columns) = (rows + shape[0], shape[1]);
        }
        Ok(Matrix::Q8(Q8Matrix::read(source, rows, columns, Isa::best())?))
    }
}

/// One tensor's bytes. Sections of a file must be read one after another.
struct Section<'a> {
    file: &'a File,
    at: u64,
    left: usize,
}

impl Read for Section<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = buffer.len().min(self.left);
        self.file.seek(SeekFrom::Start(self.at))?;
        let read = self.file.read(&mut buffer[..wanted])?;
        self.at += read as u64;
        self.left -= read;
        Ok(read)
    }
}

/// candle asks for the position before each of a tokenizer's many strings; this answers without
/// a system call.
struct Positioned<R> {
    reader: R,
    at: u64,
}

impl<R: Read> Read for Positioned<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).inspect(|&read| self.at += read as u64)
    }
}

impl<R: Seek> Seek for Positioned<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to).inspect(|&at| self.at = at)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        Ok(self.at)
    }
}
