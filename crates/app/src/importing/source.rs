//! A file that can be read more than once, and whose reading can be called off.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use rehearsal_formats::MAX_FILE_BYTES;
use tokio_util::sync::CancellationToken;

use crate::{Error, Result, files};

trait Rewindable: Read + Seek {}

impl<T: Read + Seek> Rewindable for T {}

pub(crate) struct Source {
    bytes: Box<dyn Rewindable>,
    stop: CancellationToken,
}

impl Source {
    /// A pipe cannot be rewound, so it is held in memory.
    pub fn open(path: &Path, stop: &CancellationToken) -> Result<Self> {
        let bytes: Box<dyn Rewindable> = if path.is_file() {
            Box::new(File::open(path).map_err(Error::file("read", path))?)
        } else {
            let bytes = files::read_up_to(path, MAX_FILE_BYTES)?;
            if bytes.len() > MAX_FILE_BYTES {
                let (path, limit) = (path.display(), MAX_FILE_BYTES >> 20);
                let cure = "save it as a file, which may be of any size";
                return Err(Error::input(format!("{path} gives over {limit} MiB; {cure}")));
            }
            Box::new(Cursor::new(bytes))
        };
        Ok(Self { bytes, stop: stop.clone() })
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.stop.is_cancelled() {
            return Err(io::Error::other("stopped"));
        }
        self.bytes.read(buffer)
    }
}

impl Seek for Source {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(position)
    }
}
