use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::diagnostic::{Diagnostic, Locator};
use crate::limits::{MAX_SUITE_BYTES, too_large};

/// Reads a suite file's bytes as UTF-8, UTF-16 or Windows-1252, and drops a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String, Diagnostic> {
    if bytes.len() > MAX_SUITE_BYTES {
        return Err(Diagnostic::of_file(too_large()));
    }
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    let unreadable = if damaged { char::REPLACEMENT_CHARACTER } else { '\0' };
    let Some(offset) = text.find(['\0', unreadable]) else {
        return Ok(text.into_owned());
    };
    let (line, column) = Locator::new(&text).locate(offset);
    let message = format!("this is not valid {} text; save the file as UTF-8", encoding.name());
    Err(Diagnostic { line, column, ..Diagnostic::of_file(message) })
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        // A suite opens with an ASCII character, which UTF-16 pairs with a zero.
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
