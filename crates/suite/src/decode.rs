use std::borrow::Cow;

use rehearsal_core::{Undecodable, decode_text};

use crate::diagnostic::Diagnostic;
use crate::limits::{MAX_SUITE_BYTES, too_large};

/// Reads a suite file's bytes as UTF-8, UTF-16 or Windows-1252, and drops a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String, Diagnostic> {
    if bytes.len() > MAX_SUITE_BYTES {
        return Err(Diagnostic::of_file(too_large()));
    }
    decode_text(bytes).map(Cow::into_owned).map_err(|Undecodable { line, column, message }| {
        Diagnostic { line: line as u32, column: column as u32, ..Diagnostic::of_file(message) }
    })
}
