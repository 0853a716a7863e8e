//! A file's text, whole or as a stream.

use std::borrow::Cow;
use std::io::{self, BufRead, Read, Seek};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use rehearsal_core::{Undecodable, decode_text};

use crate::Problem;

/// The largest file, or entry of a file, that is held whole. The docs give the same figure.
pub const MAX_FILE_BYTES: usize = 128 << 20;

const CHUNK_BYTES: usize = 64 << 10;

pub(crate) fn check_size(bytes: &[u8]) -> Result<(), Problem> {
    if bytes.len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(Problem::of_file(format!("the file is over {limit} MiB; split it")));
    }
    Ok(())
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    check_size(bytes)?;
    decode_text(bytes)
        .map_err(|Undecodable { line, message, .. }| Problem { line: Some(line), message })
}

/// The text that [`decode`] gives, from the file's start and in constant memory. What is not text
/// is an `InvalidData` error once the reader gets there, which [`problem`] places.
pub fn decoding(file: &mut (impl Read + Seek)) -> Result<impl BufRead, Problem> {
    let encoding = encoding(file).map_err(problem)?;
    file.rewind().map_err(problem)?;
    let decoder = encoding.new_decoder_with_bom_removal();
    let (bytes, text) = (Vec::new(), String::new());
    Ok(Decoding { file, decoder, bytes, text, taken: 0, line: 1, state: State::Reading })
}

/// What to tell the user of a failed read.
pub(crate) fn problem(error: io::Error) -> Problem {
    match error.get_ref().and_then(|inner| inner.downcast_ref::<NotText>()) {
        Some(inner) => Problem::at(inner.line, inner.to_string()),
        None if error.kind() == io::ErrorKind::FileTooLarge => Problem::of_file(error.to_string()),
        None => Problem::of_file(format!("the file cannot be read: {error}")),
    }
}

/// Chooses as [`decode_text`] does, which takes a pass over the file unless its start tells.
fn encoding(file: &mut (impl Read + Seek)) -> io::Result<&'static Encoding> {
    file.rewind()?;
    let mut bytes = Vec::new();
    let mut has_more = read_chunk(file, &mut bytes)?;
    match (Encoding::for_bom(&bytes), &bytes[..]) {
        (Some((encoding, _)), _) => return Ok(encoding),
        (_, [1..=127, 0, ..]) => return Ok(UTF_16LE),
        (_, [0, 1..=127, ..]) => return Ok(UTF_16BE),
        _ => {}
    }
    let (mut sound, mut stray) = (0_usize, 0_usize);
    // A lead of this many characters is not going to be lost.
    while sound.abs_diff(stray) < 100_000 {
        // A character may straddle two chunks, so the last one waits for the next.
        let last = bytes.iter().rev().take(3).position(|&byte| byte >= 0xc0);
        let whole = bytes.len() - last.filter(|_| has_more).map_or(0, |back| back + 1);
        if !bytes.is_ascii() {
            for chunk in bytes[..whole].utf8_chunks() {
                sound += chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
                stray += usize::from(!chunk.invalid().is_empty());
            }
        }
        if !has_more {
            break;
        }
        bytes.drain(..whole);
        has_more = read_chunk(file, &mut bytes)?;
    }
    Ok(if sound >= stray { UTF_8 } else { WINDOWS_1252 })
}

/// Appends some bytes, and says whether more may follow.
fn read_chunk(file: &mut impl Read, bytes: &mut Vec<u8>) -> io::Result<bool> {
    Ok(file.take(CHUNK_BYTES as u64).read_to_end(bytes)? == CHUNK_BYTES)
}

struct Decoding<R> {
    file: R,
    decoder: Decoder,
    bytes: Vec<u8>,
    text: String,
    taken: usize,
    /// Where `text` ends.
    line: usize,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Reading,
    Ended,
    Damaged,
}

impl<R: Read> Decoding<R> {
    fn decode_chunk(&mut self) -> io::Result<()> {
        self.bytes.clear();
        let is_last = !read_chunk(&mut self.file, &mut self.bytes)?;
        self.text.clear();
        self.taken = 0;
        // No byte gives more than three, and a few may be left from the chunk before.
        self.text.reserve(3 * self.bytes.len() + 16);
        let (result, _) =
            self.decoder.decode_to_string_without_replacement(&self.bytes, &mut self.text, is_last);
        let zero = self.text.find('\0');
        self.text.truncate(zero.unwrap_or(self.text.len()));
        self.line += self.text.matches('\n').count();
        if zero.is_some() || result != DecoderResult::InputEmpty {
            self.state = State::Damaged;
        } else if is_last {
            self.state = State::Ended;
        }
        Ok(())
    }
}

impl<R: Read> BufRead for Decoding<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.taken == self.text.len() && self.state == State::Reading {
            self.decode_chunk()?;
        }
        if self.taken == self.text.len() && self.state == State::Damaged {
            let error = NotText { line: self.line, encoding: self.decoder.encoding() };
            return Err(io::Error::new(io::ErrorKind::InvalidData, error));
        }
        Ok(&self.text.as_bytes()[self.taken..])
    }

    fn consume(&mut self, amount: usize) {
        self.taken = self.text.len().min(self.taken + amount);
    }
}

impl<R: Read> Read for Decoding<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}

#[derive(Debug)]
struct NotText {
    line: usize,
    encoding: &'static Encoding,
}

impl std::fmt::Display for NotText {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "this is not valid {} text; save the file as UTF-8", self.encoding.name())
    }
}

impl std::error::Error for NotText {}
