//! Holds what has been read until all of it is known to be sound, in a file that has no name and so
//! goes however the process ends. Text is redacted before it gets here.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::marker::PhantomData;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, ErrorCode, Result};

pub(super) struct Spool<T> {
    /// A preview has none.
    file: Option<BufWriter<File>>,
    items: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Spool<T> {
    /// With no folder it keeps nothing. The system's temporary folder may be in memory.
    pub fn new(folder: Option<&Path>) -> Result<Self> {
        let file = folder.map(tempfile::tempfile_in).transpose().map_err(failed)?;
        Ok(Self {
            file: file.map(|file| BufWriter::with_capacity(1 << 16, file)),
            items: PhantomData,
        })
    }

    pub fn push(&mut self, item: &T) -> Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        serde_json::to_writer(&mut *file, item).map_err(|problem| failed(problem.into()))?;
        file.write_all(b"\n").map_err(failed)
    }

    /// The items in order, each with its size in bytes.
    pub fn replay(self) -> Result<impl Iterator<Item = Result<(T, usize)>>> {
        let rewound = |file: BufWriter<File>| {
            let mut file = file.into_inner()?;
            file.rewind().map(|()| BufReader::with_capacity(1 << 16, file).lines())
        };
        let lines = self.file.map(rewound).transpose().map_err(failed)?.into_iter().flatten();
        let parse = |line: String| io::Result::Ok((serde_json::from_str(&line)?, line.len()));
        Ok(lines.map(move |line| line.and_then(parse).map_err(failed)))
    }
}

fn failed(problem: io::Error) -> Error {
    let message = format!("cannot keep what was read: {problem}; see that the disk has room");
    Error::new(ErrorCode::Storage, message)
}
