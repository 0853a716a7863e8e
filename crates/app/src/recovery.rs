//! The way back from a damaged database or settings file, which is set aside and never overwritten.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use rehearsal_core::{Case, Conversation, Plan, SuiteSetup};
use rehearsal_store::{Health, Housekeeping, Repair, Salvage, Snapshot, Store, StoreError};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::backups::Unpacked;
use crate::recorded::{bare_plan, statement};
use crate::settings::Settings;
use crate::{App, Config, Error, ErrorCode, Result, counted};

/// The files that the app cannot do without.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DataFile {
    Database,
    Settings,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Diagnosis {
    pub faults: Vec<FileFault>,
    /// Those that upgrades and restores have left in the data folder, the latest first.
    pub backups: Vec<AutomaticBackup>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct FileFault {
    pub file: DataFile,
    pub kind: FileFaultKind,
    /// It names the file and, unless the file is damaged, the cure.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FileFaultKind {
    /// The only kind that a [`Remedy`] is for.
    Damaged,
    /// A later release wrote it.
    Newer,
    /// It is out of reach or busy, and may well be sound.
    Unreadable,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct AutomaticBackup {
    pub path: PathBuf,
    pub bytes: u64,
    pub made_at: String,
    /// The copy from before an upgrade is the database alone.
    pub has_settings: bool,
}

#[derive(Debug, Clone, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Remedy {
    /// Keeps what can still be read.
    Salvage,
    /// Takes the damaged file's counterpart from a backup, and nothing else.
    Restore {
        backup: PathBuf,
    },
    Afresh,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Recovery {
    pub file: DataFile,
    /// Where the damaged file now lies, unchanged.
    pub set_aside: PathBuf,
    /// What was kept and what was lost, in words.
    pub summary: String,
    /// Only for a database that was salvaged.
    pub salvage: Option<Salvage>,
}

impl App {
    /// Reads the whole database and the settings, and changes neither.
    pub fn diagnose(config: &Config) -> Diagnosis {
        let copies = Housekeeping::automatic_copies(&config.home).unwrap_or_default();
        let mut backups: Vec<_> = copies.into_iter().filter_map(AutomaticBackup::at).collect();
        backups.sort_by_key(|backup| Reverse(backup.made_at.clone()));
        Diagnosis { faults: faults(&config.home, None), backups }
    }

    /// Recovers whichever files are damaged, or `only` one of them. The app stays open throughout.
    pub fn recover(&self, only: Option<DataFile>, remedy: &Remedy) -> Result<Vec<Recovery>> {
        self.changing_runs(|store| recover(self.config(), Some(store), only, remedy))
    }

    /// As [`App::recover`], for a process that has not opened the data folder.
    pub fn recover_unopened(
        config: &Config,
        only: Option<DataFile>,
        remedy: &Remedy,
    ) -> Result<Vec<Recovery>> {
        recover(config, None, only, remedy)
    }
}

fn recover(
    config: &Config,
    present: Option<&Store>,
    only: Option<DataFile>,
    remedy: &Remedy,
) -> Result<Vec<Recovery>> {
    let home = &config.home;
    let (turn, snapshot, saved_settings) = match remedy {
        Remedy::Restore { backup } => {
            let Unpacked { turn, snapshot, folder, .. } = Unpacked::new(config, backup)?;
            (turn, Some(snapshot), Some((backup, Settings::path(&folder))))
        }
        Remedy::Salvage | Remedy::Afresh => (Housekeeping::begin(home)?, None, None),
    };
    // Only now that it is our turn, since another process may just have recovered them.
    let damaged = damaged_files(home, only)?;
    // The settings are worked out first, so that a backup which lacks them changes nothing.
    let settings = match (damaged.contains(&DataFile::Settings), saved_settings, remedy) {
        (false, ..) => None,
        (true, Some((backup, saved)), _) => Some(settings_of(backup, &saved)?),
        (true, None, Remedy::Salvage) => Some(salvaged_settings(home)?),
        (true, None, _) => Some((Settings::default(), "The settings start afresh.".to_owned())),
    };

    let mut recoveries = Vec::new();
    if damaged.contains(&DataFile::Database) {
        recoveries.push(recover_database(Repair::begin(&turn, present)?, snapshot, remedy)?);
    }
    if let Some((settings, summary)) = settings {
        recoveries.push(Recovery {
            file: DataFile::Settings,
            set_aside: settings.replace_damaged(&Settings::path(home))?,
            summary: format!("{summary} {}", Settings::OFFLINE_NOTE),
            salvage: None,
        });
    }
    Ok(recoveries)
}

fn recover_database(repair: Repair, backup: Option<Snapshot>, remedy: &Remedy) -> Result<Recovery> {
    let (summary, snapshot, salvage) = match (backup, remedy) {
        (Some(backup), _) => {
            (format!("Restored {}.", counted(backup.runs()?, "run")), backup, None)
        }
        (None, Remedy::Salvage) => {
            let (snapshot, salvage) = repair.salvage(stand_in_plan)?;
            (describe(&salvage)?, snapshot, Some(salvage))
        }
        (None, _) => {
            ("The database starts afresh, with no runs.".to_owned(), repair.blank()?, None)
        }
    };
    let set_aside = repair.replace_with(snapshot)?;
    Ok(Recovery { file: DataFile::Database, set_aside, summary, salvage })
}

/// The run is then like one that was imported.
fn stand_in_plan(suite: &SuiteSetup, played: &mut dyn Iterator<Item = Conversation>) -> Plan {
    let mut cases: Vec<Case> = Vec::new();
    for Conversation { trial, judgments, .. } in played {
        let place = trial.case_index as usize;
        if place == cases.len() {
            cases.push(Case { name: trial.case, lineage: trial.lineage, ..Case::default() });
        }
        for check in judgments.iter().filter_map(statement) {
            if !cases[place].checks.contains(&check) {
                cases[place].checks.push(check);
            }
        }
    }
    Plan { cases, trials: suite.trials, ..bare_plan(suite.name.clone()) }
}

/// A salvage that keeps nothing is refused, so that it cannot pass for a cure.
fn describe(salvage: &Salvage) -> Result<String> {
    let Salvage { runs, conversations, hunts, lost_conversations, unjudged, has_losses } = *salvage;
    if runs + hunts == 0 {
        let message = "no run can be read from the database, so nothing was changed; restore a \
                       backup, or start afresh";
        return Err(Error::new(ErrorCode::Storage, message));
    }
    let mut summary = format!(
        "Salvaged {} with {}, and {}.",
        counted(runs, "run"),
        counted(conversations, "conversation"),
        counted(hunts, "hunt")
    );
    summary += &match (has_losses, lost_conversations) {
        (false, _) => " No record was found to be missing.".to_owned(),
        (true, 0) => " Some records could not be read.".to_owned(),
        (true, lost) => format!(" At least {} could not be read.", counted(lost, "conversation")),
    };
    if unjudged > 0 {
        let unjudged = counted(unjudged, "conversation");
        summary += &format!(" The verdicts of {unjudged} are lost, and no rate counts those.");
    }
    Ok(summary)
}

fn settings_of(backup: &Path, saved: &Path) -> Result<(Settings, String)> {
    match Settings::read(saved) {
        Ok(mut settings) if saved.exists() => {
            // What was agreed to on another computer does not hold on this one.
            settings.consents.clear();
            Ok((settings, "Restored the settings.".to_owned()))
        }
        _ => Err(Error::input(format!(
            "{} holds no usable settings, so nothing was changed; first recover them in another \
             way (command line: `rehearsal recover --salvage --only settings`)",
            backup.display()
        ))),
    }
}

fn salvaged_settings(home: &Path) -> Result<(Settings, String)> {
    let (settings, kept) = Settings::salvage(&Settings::path(home))?;
    let summary = match kept.is_empty() {
        true => "No setting could be read, so all start afresh.".to_owned(),
        false => format!("Salvaged these settings: {}.", kept.join(", ").replace('_', " ")),
    };
    Ok((settings, summary))
}

/// A file that is sound, newer or merely out of reach is never set aside.
fn damaged_files(home: &Path, only: Option<DataFile>) -> Result<Vec<DataFile>> {
    let faults = faults(home, only);
    let damaged = faults.iter().filter(|fault| fault.kind == FileFaultKind::Damaged);
    let damaged: Vec<_> = damaged.map(|fault| fault.file).collect();
    match faults.first() {
        None => Err(Error::input("nothing is damaged, so nothing was changed")),
        Some(fault) if damaged.is_empty() => Err(Error::new(ErrorCode::Storage, &fault.message)),
        Some(_) => Ok(damaged),
    }
}

fn faults(home: &Path, only: Option<DataFile>) -> Vec<FileFault> {
    let fault = |file| match file {
        DataFile::Database => FileFault::of_database(home, &Store::examine(home)),
        DataFile::Settings => FileFault::of_settings(home),
    };
    let files = [DataFile::Database, DataFile::Settings].into_iter();
    files.filter(|file| only.is_none_or(|only| only == *file)).filter_map(fault).collect()
}

impl FileFault {
    pub(crate) fn of_database(home: &Path, health: &Result<Health, StoreError>) -> Option<Self> {
        let [path, _log] = Store::files(home);
        let (kind, error) = match health {
            Ok(Health::Absent | Health::Sound { .. }) => return None,
            Ok(Health::Damaged(problem)) => {
                (FileFaultKind::Damaged, StoreError::Damaged { path, problem: problem.clone() })
            }
            Err(StoreError::NewerSchema(_)) => {
                (FileFaultKind::Newer, StoreError::NewerSchema(path))
            }
            Err(error) => {
                let problem = error.to_string();
                (FileFaultKind::Unreadable, StoreError::Unopenable { path, problem })
            }
        };
        Some(Self { file: DataFile::Database, kind, message: error.to_string() })
    }

    fn of_settings(home: &Path) -> Option<Self> {
        let (kind, message) = match Settings::try_read(&Settings::path(home)) {
            Ok(Ok(_)) => return None,
            Ok(Err(damage)) => (FileFaultKind::Damaged, damage),
            Err(error) => (FileFaultKind::Unreadable, error.message),
        };
        Some(Self { file: DataFile::Settings, kind, message })
    }
}

impl AutomaticBackup {
    /// Nothing for the files that SQLite keeps beside a copy.
    fn at(path: PathBuf) -> Option<Self> {
        let has_settings = match path.extension()?.to_str()? {
            "zip" => true,
            "backup" => false,
            _ => return None,
        };
        let file = path.metadata().ok()?;
        let made_at = format!("{:.0}", jiff::Timestamp::try_from(file.modified().ok()?).ok()?);
        Some(Self { path, bytes: file.len(), made_at, has_settings })
    }
}
