use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use sysinfo::{DiskRefreshKind, Disks};
use ts_rs::TS;

/// With less room than this, a long run may fill the disk.
const LITTLE_ROOM: u64 = 100_000_000;

#[derive(Debug, Clone, Serialize, TS)]
pub struct FolderCheck {
    pub path: PathBuf,
    /// The size of all the files under it.
    pub bytes: u64,
    /// The room on its disk, which network and memory file systems do not tell.
    pub free_bytes: Option<u64>,
}

impl FolderCheck {
    fn of(path: &Path) -> Self {
        Self { path: path.to_owned(), bytes: size(path), free_bytes: room(existing(path)) }
    }

    /// It need not be writable, since several people may share one that is filled for them.
    pub(super) fn of_models(path: &Path, problems: &mut Vec<String>) -> Self {
        if let Err(error) = fs::read_dir(existing(path)) {
            let (shown, why) = (path.display(), error.kind());
            problems.push(format!(
                "cannot read the models in {shown} ({why}); make it a folder that you may read, \
                 or set REHEARSAL_MODELS to another"
            ));
        }
        Self::of(path)
    }

    /// Also finds out whether a run could be stored there.
    pub(super) fn of_data(path: &Path, problems: &mut Vec<String>) -> Self {
        let (check, shown) = (Self::of(path), path.display());
        let elsewhere = "set REHEARSAL_HOME to another folder";
        // The file has no name, so it leaves nothing behind.
        if let Err(error) = tempfile::tempfile_in(existing(path)) {
            let why = error.kind();
            problems.push(format!(
                "cannot write in {shown} ({why}); make it a folder that you may write in, or \
                 {elsewhere}"
            ));
        }
        if check.free_bytes.is_some_and(|free| free < LITTLE_ROOM) {
            problems.push(format!("the disk of {shown} is nearly full; make room, or {elsewhere}"));
        }
        check
    }
}

/// The folder, or else the nearest one above it, in which it would be made.
fn existing(folder: &Path) -> &Path {
    folder.ancestors().find(|it| it.exists()).unwrap_or(folder)
}

/// Links are not followed, and what cannot be read counts as nothing.
fn size(folder: &Path) -> u64 {
    let size_of = |entry: fs::DirEntry| match entry.metadata() {
        Ok(found) if found.is_dir() => size(&entry.path()),
        found => found.map_or(0, |file| file.len()),
    };
    fs::read_dir(folder).into_iter().flatten().flatten().map(size_of).sum()
}

fn room(folder: &Path) -> Option<u64> {
    let disks = Disks::new_with_refreshed_list_specifics(DiskRefreshKind::nothing().with_storage());
    let own = volume(folder)?;
    let mut real = disks.iter().filter(|disk| disk.total_space() > 0);
    real.find(|disk| volume(disk.mount_point()).as_ref() == Some(&own))
        .map(|disk| disk.available_space())
}

#[cfg(unix)]
fn volume(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|it| std::os::unix::fs::MetadataExt::dev(&it))
}

#[cfg(not(unix))]
fn volume(path: &Path) -> Option<PathBuf> {
    Some(path.canonicalize().ok()?.ancestors().last()?.to_owned())
}
