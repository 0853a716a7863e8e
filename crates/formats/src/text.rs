//! A file's text, within the limit on its size.

use std::borrow::Cow;

use rehearsal_core::{Undecodable, decode_text};

use crate::Problem;

/// The largest file that is read. `docs/command-line.md` gives the same figure.
pub const MAX_FILE_BYTES: usize = 128 << 20;

pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    if bytes.len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(Problem::of_file(format!("the file is over {limit} MiB; split it")));
    }
    decode_text(bytes)
        .map_err(|Undecodable { line, message, .. }| Problem { line: Some(line), message })
}
