//! From a file's bytes to its text, in the encodings that editors and shells save.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::Problem;

/// The largest file that is read. `docs/command-line.md` gives the same figure.
pub const MAX_FILE_BYTES: usize = 128 << 20;

pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    if bytes.len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(Problem::of_file(format!("the file is over {limit} MiB; split it")));
    }
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    let unreadable = if damaged { char::REPLACEMENT_CHARACTER } else { '\0' };
    match text.find(['\0', unreadable]) {
        None => Ok(text),
        Some(offset) => Err(Problem {
            line: Some(text[..offset].matches('\n').count() + 1),
            message: format!("this is not valid {} text; save the file as UTF-8", encoding.name()),
        }),
    }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // One sound accent shows that stray bytes are damage, and not another encoding.
    let has_utf8 = || bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    match bytes {
        [1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() || has_utf8() => UTF_8,
        _ => WINDOWS_1252,
    }
}
