//! From a file's bytes to its text, in the encodings that editors and shells save.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Where a file stops being text, counting from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Undecodable {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

/// Reads UTF-8, UTF-16 or Windows-1252, and drops a byte order mark.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, Undecodable> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    let unreadable = if damaged { char::REPLACEMENT_CHARACTER } else { '\0' };
    let Some(offset) = text.find(['\0', unreadable]) else { return Ok(text) };
    let before = &text[..offset];
    Err(Undecodable {
        line: before.matches('\n').count() + 1,
        column: before.chars().rev().take_while(|&c| c != '\n').count() + 1,
        message: format!("this is not valid {} text; save the file as UTF-8", encoding.name()),
    })
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        // Our files open with an ASCII character, which UTF-16 pairs with a zero.
        [1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, ..] => UTF_16BE,
        _ if is_mostly_utf8(bytes) => UTF_8,
        _ => WINDOWS_1252,
    }
}

/// Reading a UTF-8 file with one stray byte as Windows-1252 would garble every other accent in it.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut sound, mut stray) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        stray += usize::from(!chunk.invalid().is_empty());
    }
    sound >= stray
}
