//! Reading and writing the user's files without ever leaving one half written.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use rehearsal_store::Store;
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
    swap_in(path, &tempfile::Builder::new(), |file| file.write_all(bytes))
        .map_err(Error::file("save", path))
}

fn swap_in<T>(
    path: &Path,
    drafts: &tempfile::Builder,
    fill: impl FnOnce(&mut File) -> io::Result<T>,
) -> io::Result<T> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut draft = drafts.tempfile_in(folder_of(&path))?;
    if let Ok(existing) = fs::metadata(&path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    let value = fill(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(|_| value).map_err(|failure| failure.error)
}

/// Creates or replaces a file. A pipe or a device is written to, and not replaced.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// As [`write`], for contents that come bit by bit. The file appears only once it is whole.
pub(crate) fn write_with<T>(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<T>,
) -> Result<T> {
    if fs::canonicalize(path).is_ok_and(|real| Store::files(folder_of(&real)).contains(&real)) {
        let path = path.display();
        return Err(Error::input(format!("{path} holds Rehearsal's runs; name another file")));
    }
    let written = if path.is_file() || path.symlink_metadata().is_err() {
        let drafts = &mut tempfile::Builder::new();
        // As any new file, it is limited by the umask alone.
        #[cfg(unix)]
        drafts.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        swap_in(path, drafts, fill)
    } else {
        File::create(path).and_then(|mut file| fill(&mut file))
    };
    written.map_err(Error::file("write", path))
}

/// Creates a file and its folder. Returns false, touching nothing, if the file is already there.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<bool> {
    fs::create_dir_all(folder_of(path)).map_err(Error::file("create", folder_of(path)))?;
    match File::create_new(path).and_then(|mut file| file.write_all(bytes)) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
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
