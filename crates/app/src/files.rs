//! Reading and writing the user's files without ever leaving one half written.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// Reads at most one byte more than `limit`, which is enough to tell that a file is too large.
pub(crate) fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(Error::file("read", path))?;
    Ok(bytes)
}

/// Replaces a file in one step, through any symbolic link, keeping its permissions.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut draft = tempfile::NamedTempFile::new_in(folder_of(&path))?;
        draft.write_all(bytes)?;
        if let Ok(existing) = fs::metadata(&path) {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(Error::file("save", path))
}

/// Creates or replaces a file. A pipe or a device is written to, and not replaced.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.is_file() {
        return replace(path, bytes);
    }
    fs::write(path, bytes).map_err(Error::file("write", path))
}

/// Creates a file and its folder. Returns false, touching nothing, if the file is already there.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<bool> {
    fs::create_dir_all(folder_of(path)).map_err(Error::file("create", folder_of(path)))?;
    match File::create_new(path).and_then(|mut file| file.write_all(bytes)) {
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => Ok(false),
        written => written.map(|()| true).map_err(Error::file("create", path)),
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// How a run names the file that it came from.
pub(crate) fn absolute_name(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path).map_err(Error::file("find", path))?;
    Ok(absolute.to_string_lossy().into_owned())
}

/// A short hash that changes whenever the bytes do.
pub(crate) fn revision(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}
