//! A backup is a ZIP file, so each file in it has a checksum and any computer can look inside.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use rehearsal_store::{Store, StoreError};
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::{Error, Result, files};

const MANIFEST: &str = "rehearsal-backup.json";
const FORMAT: u32 = 1;
const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";

pub(super) const SETTINGS: &str = "settings.json";
pub(super) const SUITES: &str = "suites";
pub(super) const JUDGES: &str = "judges";

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
}

/// Writes the database that lies in `database`, and these files of `home`, whole or not at all.
pub(super) fn write(to: &Path, database: &Path, home: &Path, own: &[PathBuf]) -> Result<()> {
    let mut draft =
        tempfile::NamedTempFile::new_in(files::folder_of(to)).map_err(Error::file("write", to))?;
    let database = Store::files(database).into_iter().filter(|path| path.exists());
    let database = database.map(|path| (PathBuf::from(path.file_name().unwrap_or_default()), path));
    let members = database.chain(own.iter().map(|name| (name.clone(), home.join(name))));

    let failed = |error: io::Error| Error::file("write", to)(error);
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .compression_level(Some(2))
        .large_file(true);
    let mut zip = ZipWriter::new(BufWriter::new(draft.as_file_mut()));
    zip.start_file(MANIFEST, options).map_err(|it| failed(it.into()))?;
    serde_json::to_writer(&mut zip, &Manifest { format: FORMAT })
        .map_err(|it| failed(it.into()))?;
    for (name, path) in members {
        let mut file = File::open(&path).map_err(Error::file("read", &path))?;
        let parts: Vec<_> = name.iter().map(|part| part.to_string_lossy()).collect();
        zip.start_file(parts.join("/"), options).map_err(|it| failed(it.into()))?;
        io::copy(&mut file, &mut zip).map_err(failed)?;
    }
    zip.finish().map_err(|it| failed(it.into()))?.flush().map_err(failed)?;
    draft.as_file().sync_all().map_err(failed)?;
    draft.persist(to).map(drop).map_err(|it| failed(it.error))
}

/// Unpacks a backup into an empty folder. A bare database, as an upgrade leaves one, is a backup too.
pub(super) fn unpack(path: &Path, into: &Path) -> Result<()> {
    let [database, log] = Store::files(into);
    if files::read_up_to(path, SQLITE_HEADER.len())?.starts_with(SQLITE_HEADER) {
        let mut own_log = path.as_os_str().to_owned();
        own_log.push("-wal");
        for (from, to) in [(path, &database), (Path::new(&own_log), &log)] {
            // `fs::copy` would make the copy of a read-only file read-only too.
            if from.exists() {
                File::open(from)
                    .and_then(|mut from| io::copy(&mut from, &mut File::create(to)?))
                    .map_err(Error::file("copy", from))?;
            }
        }
        return Ok(());
    }

    let file = File::open(path).map_err(Error::file("read", path))?;
    let foreign = || unusable(path, "it is not a backup of Rehearsal's, or it was cut short");
    let mut zip = ZipArchive::new(BufReader::new(file)).map_err(|_| foreign())?;
    let manifest = zip.by_name(MANIFEST).map_err(|_| foreign())?;
    let manifest: Manifest = serde_json::from_reader(manifest).map_err(|it| damaged(path, &it))?;
    if manifest.format > FORMAT {
        return Err(Error::input(StoreError::NewerSchema(path.to_owned()).to_string()));
    }
    for index in 0..zip.len() {
        let mut member = zip.by_index(index).map_err(|it| damaged(path, &it))?;
        if member.is_dir() {
            continue;
        }
        let name = member.enclosed_name().filter(|name| is_plain(name));
        let target = into.join(name.ok_or_else(|| damaged(path, &"a file has a wrong name"))?);
        let created =
            fs::create_dir_all(files::folder_of(&target)).and_then(|()| File::create(&target));
        let mut file = created.map_err(Error::file("write", &target))?;
        // A damaged backup and a full disk have different cures.
        let mut buffer = vec![0; 1 << 16];
        while let read @ 1.. = member.read(&mut buffer).map_err(|it| damaged(path, &it))? {
            file.write_all(&buffer[..read]).map_err(Error::file("write", &target))?;
        }
    }
    Ok(())
}

/// The settings, suites and taught judges in a data folder, by their paths within it. Hidden files
/// are left out, because `.env` holds keys.
pub(super) fn own_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut waiting = [SETTINGS, SUITES, JUDGES].map(PathBuf::from).to_vec();
    while let Some(name) = waiting.pop() {
        let path = folder.join(&name);
        // A link to a folder further in could lead round in a circle.
        let is_followed = !path.is_symlink() || name.iter().count() == 1;
        if path.is_file() {
            found.push(name);
        } else if path.is_dir() && is_followed {
            for entry in fs::read_dir(&path).map_err(Error::file("read", &path))? {
                let entry = entry.map_err(Error::file("read", &path))?.file_name();
                if !entry.as_encoded_bytes().starts_with(b".") {
                    waiting.push(name.join(entry));
                }
            }
        }
    }
    found.sort();
    Ok(found)
}

fn is_plain(name: &Path) -> bool {
    name.components().all(|part| matches!(part, Component::Normal(_)))
}

fn damaged(path: &Path, how: &dyn std::fmt::Display) -> Error {
    unusable(path, &format!("it is damaged ({how})"))
}

fn unusable(path: &Path, problem: &str) -> Error {
    StoreError::BadBackup { path: path.to_owned(), problem: problem.to_owned() }.into()
}
