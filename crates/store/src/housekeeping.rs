//! The turn that a deletion, a backup or a restore takes, and the copies that they leave.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::{LOCKS, Result, StoreError, repair};

/// It is not empty from the moment that something is deleted until its traces are gone.
const LOCK: &str = "housekeeping.lock";
const SCRATCH: &str = "rehearsal.scratch";
const DAMAGED: &str = ".damaged-";
const BEFORE_RESTORE: &str = "rehearsal.before-restore-";

/// While it is held, no other process deletes from, backs up or restores a data folder. It needs no
/// database, so it serves for a damaged one too.
pub struct Housekeeping {
    pub(crate) folder: PathBuf,
    lock: File,
}

impl Housekeeping {
    /// Waits for its turn.
    pub fn begin(folder: &Path) -> Result<Self> {
        let locks = folder.join(LOCKS);
        fs::create_dir_all(&locks).map_err(StoreError::file(folder))?;
        let path = locks.join(LOCK);
        let lock = File::options().write(true).create(true).truncate(false).open(&path);
        let lock = lock.and_then(|lock| lock.lock().map(|()| lock));
        let turn = Self { folder: folder.to_owned(), lock: lock.map_err(StoreError::file(&path))? };
        // A backup or a restore that was killed leaves it behind.
        turn.remove_scratch()?;
        repair::resume(folder)?;
        Ok(turn)
    }

    pub(crate) fn of_unfinished_erasure(folder: &Path) -> Option<Self> {
        let lock = File::options().write(true).open(folder.join(LOCKS).join(LOCK)).ok()?;
        let is_ours = lock.metadata().ok()?.len() > 0 && lock.try_lock().is_ok();
        is_ours.then(|| Self { folder: folder.to_owned(), lock })
    }

    /// An empty folder, which goes when the turn ends.
    pub fn scratch(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(SCRATCH).join(name);
        fs::create_dir_all(&path).map_err(StoreError::file(&path))?;
        Ok(path)
    }

    /// A new name for the backup of what a restore replaces.
    pub fn before_restore(&self) -> PathBuf {
        let path = |number: u64| self.folder.join(format!("{BEFORE_RESTORE}{number}.zip"));
        let mut number = 1;
        while path(number).exists() {
            number += 1;
        }
        path(number)
    }

    /// The copies of the database that migrations and restores have left in `folder`. They hold
    /// what it held, so a deletion removes them.
    pub fn automatic_copies(folder: &Path) -> Result<Vec<PathBuf>> {
        let migrations = [".backup", ".backup-wal", ".backup-shm", ".backup-journal"];
        numbered_files(folder, &[("rehearsal.v", &migrations), (BEFORE_RESTORE, &[".zip"])])
    }

    /// A new name for a damaged file, such as `rehearsal.damaged-1.db`.
    pub fn name_for_damaged(file: &Path) -> PathBuf {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let extension = file.extension().unwrap_or_default().to_string_lossy();
        let path = |number: u64, ending: &str| {
            file.with_file_name(format!("{stem}{DAMAGED}{number}.{extension}{ending}"))
        };
        let mut number = 1;
        while ["", "-wal"].iter().any(|ending| path(number, ending).symlink_metadata().is_ok()) {
            number += 1;
        }
        path(number, "")
    }

    /// The damaged databases that were set aside in `folder`. Only the user removes them.
    pub fn damaged_copies(folder: &Path) -> Result<Vec<PathBuf>> {
        numbered_files(folder, &[(&format!("rehearsal{DAMAGED}"), &[".db", ".db-wal", ".db-shm"])])
    }

    /// Returns what they were.
    pub fn remove_damaged_copies(&self) -> Result<Vec<PathBuf>> {
        let copies = Self::damaged_copies(&self.folder)?;
        remove_each(&copies).map(|()| copies)
    }

    pub(crate) fn remove_copies(&self) -> Result<()> {
        remove_each(&Self::automatic_copies(&self.folder)?)
    }

    pub(crate) fn note_erasing(&self, is_erasing: bool) -> Result<()> {
        self.lock.set_len(is_erasing.into()).map_err(StoreError::file(&self.folder.join(LOCKS)))
    }

    fn remove_scratch(&self) -> Result<()> {
        let path = self.folder.join(SCRATCH);
        if path.exists() {
            fs::remove_dir_all(&path).map_err(StoreError::file(&path))?;
        }
        Ok(())
    }
}

impl Drop for Housekeeping {
    fn drop(&mut self) {
        // The next turn tries again, and says why if it cannot.
        let _ = self.remove_scratch();
    }
}

/// The files whose names are one of the starts, a number, and one of that start's endings.
fn numbered_files(folder: &Path, kinds: &[(&str, &[&str])]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(StoreError::file(folder))? {
        let path = entry.map_err(StoreError::file(folder))?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let fits = |(start, endings): &(&str, &[&str])| {
            let Some(rest) = name.strip_prefix(start) else { return false };
            let ending = rest.trim_start_matches(|it: char| it.is_ascii_digit());
            ending.len() < rest.len() && endings.contains(&ending)
        };
        if kinds.iter().any(fits) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

fn remove_each(files: &[PathBuf]) -> Result<()> {
    files.iter().try_for_each(|path| fs::remove_file(path).map_err(StoreError::file(path)))
}
