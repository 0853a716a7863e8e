//! The start of a GGUF file: its metadata and its list of tensors.
//!
//! candle's reader stops at the first type of tensor that it does not know, and its writer wants
//! every tensor in memory. The format: <https://github.com/ggml-org/ggml/blob/master/docs/gguf.md>.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};

use anyhow::{Context, Result, bail, ensure};
use candle_core::quantized::GgmlDType;
use candle_core::quantized::gguf_file::{DEFAULT_ALIGNMENT, Value};

use super::metadata::whole;
use super::quantisation::stored_bytes;

const MAGIC: [u8; 4] = *b"GGUF";
pub const ALIGNMENT: usize = DEFAULT_ALIGNMENT as usize;
/// These limits are several times what the largest real vocabulary needs.
const MOST_BYTES: u64 = 256 << 20;
const MOST_VALUES: u64 = 1 << 22;
const MOST_ENTRIES: u64 = 1 << 16;

const KINDS: [(u32, GgmlDType); 13] = [
    (0, GgmlDType::F32),
    (1, GgmlDType::F16),
    (2, GgmlDType::Q4_0),
    (3, GgmlDType::Q4_1),
    (6, GgmlDType::Q5_0),
    (7, GgmlDType::Q5_1),
    (8, GgmlDType::Q8_0),
    (10, GgmlDType::Q2K),
    (11, GgmlDType::Q3K),
    (12, GgmlDType::Q4K),
    (13, GgmlDType::Q5K),
    (14, GgmlDType::Q6K),
    (30, GgmlDType::BF16),
];

pub struct Header {
    pub metadata: HashMap<String, Value>,
    pub tensors: HashMap<String, Listed>,
}

pub struct Listed {
    /// Rows first, unlike the file.
    pub shape: Vec<usize>,
    /// From the start of the file.
    pub start: u64,
    code: u32,
}

impl Listed {
    pub fn kind(&self) -> Result<GgmlDType> {
        if let Some(&(_, kind)) = KINDS.iter().find(|(code, _)| *code == self.code) {
            return Ok(kind);
        }
        let name = match self.code {
            16 => "IQ2_XXS",
            17 => "IQ2_XS",
            18 => "IQ3_XXS",
            19 => "IQ1_S",
            20 => "IQ4_NL",
            21 => "IQ3_S",
            22 => "IQ2_S",
            23 => "IQ4_XS",
            29 => "IQ1_M",
            34 => "TQ1_0",
            35 => "TQ2_0",
            39 => "MXFP4",
            other => &format!("number {other}"),
        };
        bail!(
            "the quantisation {name} is not supported; use the model's Q8_0, Q6_K, Q5_K_M, Q4_K_M \
             or Q4_0 file"
        )
    }
}

impl Header {
    pub fn read(file: &File) -> Result<Self> {
        let size = file.metadata()?.len().min(MOST_BYTES);
        let input = BufReader::with_capacity(1 << 16, file);
        let mut reader = Reader { input, bytes_left: size, values_left: MOST_VALUES };
        ensure!(reader.bytes().ok() == Some(MAGIC), "it is not a GGUF file");
        let version = reader.code().context(DAMAGED)?;
        ensure!(
            matches!(version, 2 | 3),
            "it is in version {version} of GGUF; use a little-endian file of version 2 or 3"
        );
        reader.header(size).context(DAMAGED)
    }
}

pub const DAMAGED: &str = "the file is cut short or corrupt; fetch it again";

struct Reader<'a> {
    input: BufReader<&'a File>,
    bytes_left: u64,
    values_left: u64,
}

impl Reader<'_> {
    fn header(mut self, size: u64) -> Result<Header> {
        let (tensor_count, entry_count) = (self.size()?, self.size()?);
        ensure!(tensor_count.max(entry_count) <= MOST_ENTRIES, "it lists too many entries");
        let mut metadata = HashMap::new();
        for _ in 0..entry_count {
            let (key, code) = (self.text()?, self.code()?);
            // The merges are most of the header, and the original tokenizer has them too.
            let is_needless = key == "tokenizer.ggml.merges"
                && metadata.contains_key("tokenizer.huggingface.json");
            let value = if code == 9 { self.array(!is_needless) } else { self.scalar(code) };
            let value = value.with_context(|| format!("cannot read {key:.80}"))?;
            metadata.insert(key, value);
        }
        let tensors = (0..tensor_count).map(|_| self.tensor());
        let mut tensors: HashMap<_, _> = tensors.collect::<Result<_>>()?;
        let alignment = metadata.get("general.alignment").map_or(Some(ALIGNMENT), whole);
        let data =
            alignment.and_then(|it| (size - self.bytes_left).checked_next_multiple_of(it as u64));
        let data = data.context("its alignment makes no sense")?;
        tensors.values_mut().for_each(|tensor| tensor.start = tensor.start.saturating_add(data));
        Ok(Header { metadata, tensors })
    }

    fn tensor(&mut self) -> Result<(String, Listed)> {
        let (name, dimensions) = (self.text()?, self.code()?);
        ensure!(dimensions <= 4, "a tensor has {dimensions} dimensions");
        let sizes = (0..dimensions).map(|_| Ok(self.size()?.try_into()?));
        let mut shape: Vec<usize> = sizes.collect::<Result<_>>()?;
        shape.reverse();
        Ok((name, Listed { shape, code: self.code()?, start: self.size()? }))
    }

    fn array(&mut self, keep: bool) -> Result<Value> {
        let (code, count) = (self.code()?, self.size()?);
        ensure!(count <= self.values_left.min(self.bytes_left), "a list has {count} items");
        self.values_left -= count;
        let mut items = Vec::new();
        for _ in 0..count {
            items.extend(Some(self.scalar(code)?).filter(|_| keep));
        }
        Ok(Value::Array(items))
    }

    fn scalar(&mut self, code: u32) -> Result<Value> {
        Ok(match code {
            0 => Value::U8(u8::from_le_bytes(self.bytes()?)),
            1 => Value::I8(i8::from_le_bytes(self.bytes()?)),
            2 => Value::U16(u16::from_le_bytes(self.bytes()?)),
            3 => Value::I16(i16::from_le_bytes(self.bytes()?)),
            4 => Value::U32(self.code()?),
            5 => Value::I32(i32::from_le_bytes(self.bytes()?)),
            6 => Value::F32(f32::from_le_bytes(self.bytes()?)),
            7 => Value::Bool(self.bytes()? != [0]),
            8 => Value::String(self.text()?),
            10 => Value::U64(self.size()?),
            11 => Value::I64(i64::from_le_bytes(self.bytes()?)),
            12 => Value::F64(f64::from_le_bytes(self.bytes()?)),
            other => bail!("a value has the type {other}"),
        })
    }

    fn text(&mut self) -> Result<String> {
        let length = self.size()?;
        self.spend(length)?;
        let mut bytes = vec![0; length as usize];
        self.input.read_exact(&mut bytes)?;
        let text = String::from_utf8(bytes);
        Ok(text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    fn code(&mut self) -> Result<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn size(&mut self) -> Result<u64> {
        self.bytes().map(u64::from_le_bytes)
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.spend(N as u64)?;
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).context("its header has no end")?;
        Ok(())
    }
}

/// The header of a file whose tensors follow in this order, each at a multiple of [`ALIGNMENT`].
pub fn encode(
    metadata: &[(&str, Value)],
    tensors: &[(&str, GgmlDType, Vec<usize>)],
) -> Result<Vec<u8>> {
    const VERSION: u32 = 3;
    let mut bytes = MAGIC.to_vec();
    bytes.extend(VERSION.to_le_bytes());
    put_size(&mut bytes, tensors.len());
    put_size(&mut bytes, metadata.len());
    for (key, value) in metadata {
        put_text(&mut bytes, key);
        bytes.extend(type_code(value)?.to_le_bytes());
        put_value(&mut bytes, value)?;
    }
    let mut offset = 0;
    for (name, kind, shape) in tensors {
        put_text(&mut bytes, name);
        bytes.extend((shape.len() as u32).to_le_bytes());
        shape.iter().rev().for_each(|&size| put_size(&mut bytes, size));
        let known = KINDS.iter().find(|(_, known)| known == kind);
        bytes.extend(known.with_context(|| format!("cannot write {kind:?}"))?.0.to_le_bytes());
        bytes.extend(u64::to_le_bytes(offset));
        offset += stored_bytes(*kind, shape).next_multiple_of(ALIGNMENT as u64);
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
