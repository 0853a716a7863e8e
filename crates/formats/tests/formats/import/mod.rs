//! The readers of JSON formats, through `import::read`.

mod formats;
mod manifest;
pub mod samples;
mod saved;
mod streaming;

use std::io::{Cursor, Write};
use std::ops::ControlFlow;

use rehearsal_formats::import::{self, Entry, Format, ReadOptions};
use rehearsal_formats::{Problem, Recording};
use zip::write::SimpleFileOptions;

pub fn entries(bytes: &[u8], name: &str) -> Result<(Format, Vec<Entry>), Problem> {
    let mut entries = Vec::new();
    let found = import::read(&mut Cursor::new(bytes), name, &ReadOptions::default(), &mut |it| {
        entries.push(it);
        ControlFlow::Continue(())
    })?;
    Ok((found.format, entries))
}

/// The conversations of a file that has nothing else, without their lines.
fn read(bytes: impl AsRef<[u8]>) -> (Format, Vec<Recording>) {
    let (format, entries) = entries(bytes.as_ref(), "log").unwrap();
    let recording = |entry: Entry| match entry {
        Entry::Conversation(recording) => Recording { line: 0, ..*recording },
        other => panic!("{other:?} in {format}"),
    };
    (format, entries.into_iter().map(recording).collect())
}

pub fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
