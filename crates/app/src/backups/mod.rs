//! Backs up the data folder to one file, and puts such a file back.

mod archive;

use std::fs;
use std::path::{Path, PathBuf};

use archive::{JUDGES, SETTINGS, SUITES};
use rehearsal_store::{Health, Housekeeping, Repair, Snapshot, Store, StoreError};
use serde::Serialize;
use ts_rs::TS;

use crate::settings::Settings;
use crate::{App, Config, Error, ErrorCode, Event, Result, files};

#[derive(Debug, Clone, Serialize, TS)]
pub struct Backup {
    pub path: PathBuf,
    pub runs: u64,
    /// Those in the data folder, with the files beside them.
    pub suite_files: u64,
    pub taught_judges: u64,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Restoration {
    #[serde(flatten)]
    pub backup: Backup,
    /// A backup of all that was there before.
    pub replaced: PathBuf,
    /// What could not be put back, although the runs were, and what was set aside as damaged.
    pub warnings: Vec<String>,
}

impl App {
    /// Runs may go on meanwhile. A folder gets a file that is named after the time.
    pub fn back_up(&self, to: &Path) -> Result<Backup> {
        let home = &self.config().home;
        let dated = || format!("rehearsal-{}.zip", crate::runs::now().replace(':', ""));
        let path = if to.is_dir() { to.join(dated()) } else { to.to_owned() };
        if !is_zip(&path) && (path.exists() || is_within(&path, home)) {
            return Err(Error::input(format!(
                "a backup at {} could take the place of another file; end its name with .zip",
                path.display()
            )));
        }
        let turn = Housekeeping::begin(home)?;
        let copy = turn.scratch("copy")?;
        let runs = self.store().copy_into(&copy)?;
        let own = archive::own_files(home)?;
        archive::write(&path, &copy, home, &own)?;
        Ok(Backup::new(path, runs, &own))
    }

    /// Checks a backup as a restore would, and says what it holds.
    pub fn check_backup(config: &Config, path: &Path) -> Result<Backup> {
        Ok(Unpacked::new(config, path)?.backup)
    }

    /// Puts a backup's runs in the place of the present ones, of which a backup is made first.
    pub fn restore(&self, path: &Path) -> Result<Restoration> {
        let restored = self.changing_runs(|store| restore(self.config(), Some(store), path));
        self.emit(Event::ModelsChanged);
        restored
    }

    /// As [`App::restore`], but also where the present database is too damaged to be opened.
    pub fn restore_into(config: &Config, path: &Path) -> Result<Restoration> {
        match Store::open(&config.home) {
            Ok(store) => restore(config, Some(&store), path),
            Err(StoreError::File { path, source }) => Err(Error::file("use", &path)(source)),
            Err(_) => restore(config, None, path),
        }
    }
}

/// A backup that has passed every check.
pub(crate) struct Unpacked {
    backup: Backup,
    pub snapshot: Snapshot,
    pub folder: PathBuf,
    files: Vec<PathBuf>,
    /// It comes last, because it removes the folder as it is dropped.
    pub turn: Housekeeping,
}

impl Unpacked {
    pub fn new(config: &Config, path: &Path) -> Result<Self> {
        let is_in_use = |own: &PathBuf| {
            fs::canonicalize(own).is_ok_and(|own| fs::canonicalize(path).is_ok_and(|it| it == own))
        };
        if Store::files(&config.home).iter().any(is_in_use) {
            let path = path.display();
            return Err(Error::input(format!("{path} is the database in use; name a backup")));
        }
        let turn = Housekeeping::begin(&config.home)?;
        let folder = turn.scratch("unpacked")?;
        archive::unpack(path, &folder)?;
        let snapshot = Snapshot::open(&folder, path).map_err(Error::from).map_err(as_bad_input)?;
        let files = archive::own_files(&folder)?;
        let backup = Backup::new(path.to_owned(), snapshot.runs()?, &files);
        Ok(Self { backup, snapshot, folder, files, turn })
    }
}

fn restore(config: &Config, present: Option<&Store>, path: &Path) -> Result<Restoration> {
    let home = &config.home;
    let Unpacked { turn, backup, snapshot, folder, files } = Unpacked::new(config, path)?;
    let replaced = turn.before_restore();
    let sound = present.filter(|_| !matches!(Store::examine(home), Ok(Health::Damaged(_))));
    let keep = || -> Result<()> {
        let copy = turn.scratch("copy")?;
        let is_copied = sound.is_some_and(|store| store.copy_into(&copy).is_ok());
        // A damaged database is kept as it is, since much of it can often be recovered.
        let database = if is_copied { &copy } else { home };
        let draft = copy.join("draft.zip");
        archive::write(&draft, database, home, &archive::own_files(home)?)?;
        fs::rename(draft, &replaced).map_err(Error::file("write", &replaced))
    };
    let mut warnings = Vec::new();
    match sound {
        Some(store) => snapshot.replace(store, keep)?,
        None => {
            let repair = Repair::begin(&turn, present)?;
            keep()?;
            let aside = repair.replace_with(snapshot)?;
            warnings.push(format!("The unusable database is kept as {}.", aside.display()));
        }
    }
    for name in &files {
        warnings.extend(put_back(&folder, home, name).unwrap_or_else(|it| Some(it.message)));
    }
    Ok(Restoration { backup, replaced, warnings })
}

/// Returns anything that the user should be told.
fn put_back(unpacked: &Path, home: &Path, name: &Path) -> Result<Option<String>> {
    let (from, to) = (unpacked.join(name), home.join(name));
    if name == Path::new(SETTINGS) {
        return Ok(Settings::restore(&from, &to)?.map(|aside| {
            let aside = aside.display();
            format!("The damaged settings are kept as {aside}. {}", Settings::OFFLINE_NOTE)
        }));
    }
    let bytes = fs::read(&from).map_err(Error::file("read", &from))?;
    if !files::create(&to, &bytes)? {
        files::replace(&to, &bytes)?;
    }
    Ok(None)
}

impl Backup {
    fn new(path: PathBuf, runs: u64, files: &[PathBuf]) -> Self {
        let count = |folder: &str| files.iter().filter(|it| it.starts_with(folder)).count() as u64;
        Self { path, runs, suite_files: count(SUITES), taught_judges: count(JUDGES) }
    }
}

/// The trouble lies with the file that the user named, and not with their disk.
fn as_bad_input(error: Error) -> Error {
    Error { code: ErrorCode::BadInput, damaged: None, ..error }
}

fn is_within(path: &Path, folder: &Path) -> bool {
    match (fs::canonicalize(files::folder_of(path)), fs::canonicalize(folder)) {
        (Ok(own), Ok(folder)) => own.starts_with(folder),
        _ => false,
    }
}

fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}
