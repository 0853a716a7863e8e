//! Room on the disk, and facts about files.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use sysinfo::{DiskRefreshKind, Disks};

/// A disk whose free space is unknown passes, and a write to it fails if it is full.
pub fn require_room(folder: &Path, needed: u64) -> Result<()> {
    let disks = Disks::new_with_refreshed_list_specifics(DiskRefreshKind::nothing().with_storage());
    let holders = disks.iter().filter(|it| it.total_space() > 0 && holds(it.mount_point(), folder));
    let nearest = holders.max_by_key(|disk| disk.mount_point().as_os_str().len());
    let free = nearest.map_or(u64::MAX, |disk| disk.available_space());
    ensure!(
        needed <= free,
        "it needs {:.2} GB of disk space and only {:.2} GB is free; make room, or set \
         REHEARSAL_MODELS to a folder on another disk",
        needed as f64 / 1e9,
        free as f64 / 1e9
    );
    Ok(())
}

/// Network and memory file systems are not listed, so a mount point above a folder proves nothing.
#[cfg(unix)]
fn holds(mount_point: &Path, folder: &Path) -> bool {
    let device =
        |path: &Path| path.metadata().ok().map(|it| std::os::unix::fs::MetadataExt::dev(&it));
    device(folder).is_some_and(|own| device(mount_point) == Some(own))
}

#[cfg(not(unix))]
fn holds(mount_point: &Path, folder: &Path) -> bool {
    std::path::absolute(folder).is_ok_and(|folder| folder.starts_with(mount_point))
}

/// A file's size and SHA-256.
pub fn measure(path: &Path, mut report: impl FnMut(u64) -> Result<()>) -> Result<(u64, String)> {
    let unreadable = || format!("cannot read {}", path.display());
    let mut file = File::open(path).with_context(unreadable)?;
    let (mut hash, mut buffer, mut bytes) = (Sha256::new(), vec![0; 1 << 20], 0);
    loop {
        match file.read(&mut buffer).with_context(unreadable)? {
            0 => return Ok((bytes, hex(&hash.finalize()))),
            read => {
                hash.update(&buffer[..read]);
                bytes += read as u64;
                report(bytes)?;
            }
        }
    }
}

/// Zero for a file that is not there.
pub fn length(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The names in a folder that have this ending, sorted and without it.
pub fn names_in(folder: &Path, ending: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries
        .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(ending)?.to_owned()))
        .collect();
    names.sort();
    names
}

/// The files in a folder and in those up to `depth` levels below it, sorted.
pub fn files_under(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let paths = names_in(folder, "").into_iter().map(|name| folder.join(name));
    let files = paths.flat_map(|path| match (path.is_dir(), depth) {
        (false, _) => vec![path],
        (true, 0) => Vec::new(),
        (true, _) => files_under(&path, depth - 1),
    });
    files.collect()
}
