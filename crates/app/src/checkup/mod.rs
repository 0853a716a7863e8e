//! The state of this installation, found without opening the data folder, which may be damaged.

mod connections;
mod folder;

use std::path::{Path, PathBuf};

use rehearsal_connect::Worker;
use rehearsal_core::worker::{LocalModel, Machine};
use rehearsal_store::{Health, Store};
use serde::Serialize;
use ts_rs::TS;

pub use connections::{ConnectionCheck, KeyState};
pub use folder::FolderCheck;

use crate::settings::Settings;
use crate::{App, Config, Error, FileFault, FileFaultKind, Result};

#[derive(Debug, Clone, Serialize, TS)]
pub struct Checkup {
    pub version: String,
    /// The operating system and the processor's architecture.
    pub system: String,
    /// Nothing if the engine did not answer.
    pub machine: Option<Machine>,
    /// Those that are ready to run.
    pub models: Vec<LocalModel>,
    pub models_folder: FolderCheck,
    pub data_folder: FolderCheck,
    pub database: FileCheck,
    /// Nothing unless the database is sound and up to date.
    pub runs: Option<u64>,
    pub settings: FileCheck,
    pub offline: bool,
    pub connections: Vec<ConnectionCheck>,
    /// All that is wrong, each with its cure.
    pub problems: Vec<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct FileCheck {
    pub path: PathBuf,
    pub state: FileState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FileState {
    Sound,
    /// It is made when it is first needed.
    Absent,
    Unusable,
}

impl App {
    /// Changes nothing, and uses the network only to `connect` to the connections that are set up.
    pub async fn check_up(config: &Config, connect: bool) -> Checkup {
        let mut problems = Vec::new();
        let (machine, models) = match engine(config).await {
            Ok((machine, models)) => (Some(machine), models),
            Err(error) => {
                problems.push(error.message);
                (None, Vec::new())
            }
        };
        // Reading a large database or folder takes a while.
        let (models_folder, data_folder, (database, runs)) = tokio::task::block_in_place(|| {
            (
                FolderCheck::of_models(&config.models, &mut problems),
                FolderCheck::of_data(&config.home, &mut problems),
                database(&config.home, &mut problems),
            )
        });
        let (settings, saved) = settings(&config.home, &mut problems);
        let offline = config.offline || saved.offline;
        let connections =
            connections::check(&saved, &config.home, offline, connect, &mut problems).await;
        Checkup {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            machine,
            models,
            models_folder,
            data_folder,
            database,
            runs,
            settings,
            offline,
            connections,
            problems,
        }
    }
}

async fn engine(config: &Config) -> Result<(Machine, Vec<LocalModel>)> {
    let worker = Worker::start(&config.worker_program, &config.models)?;
    let machine = worker.machine().await?;
    let mut models = worker.list().await?;
    models.extend(machine.encoders.iter().cloned());
    models.retain(|model| model.ready);
    Ok((machine, models))
}

fn database(home: &Path, problems: &mut Vec<String>) -> (FileCheck, Option<u64>) {
    let [path, _log] = Store::files(home);
    let health = Store::examine(home);
    problems.extend(FileFault::of_database(home, &health).map(|fault| match fault.kind {
        FileFaultKind::Damaged => Error::damage(fault.file, &fault.message).message,
        FileFaultKind::Newer | FileFaultKind::Unreadable => fault.message,
    }));
    let (state, runs) = match health {
        Ok(Health::Absent) => (FileState::Absent, None),
        Ok(Health::Sound { runs }) => (FileState::Sound, runs),
        Ok(Health::Damaged(_)) | Err(_) => (FileState::Unusable, None),
    };
    (FileCheck { path, state }, runs)
}

/// The rest of the checkup goes on from the defaults, offline, if the settings cannot be read.
fn settings(home: &Path, problems: &mut Vec<String>) -> (FileCheck, Settings) {
    let path = Settings::path(home);
    let (settings, faults): (_, Vec<_>) = match Settings::read(&path) {
        Ok(settings) => {
            let models = [settings.simulator(), settings.judge()];
            (settings, models.into_iter().filter_map(Result::err).collect())
        }
        Err(error) => {
            let mut defaults = Settings::default();
            defaults.offline = true;
            (defaults, vec![error])
        }
    };
    let state = match faults.is_empty() {
        false => FileState::Unusable,
        true if path.exists() => FileState::Sound,
        true => FileState::Absent,
    };
    problems.extend(faults.into_iter().map(|fault| fault.message));
    (FileCheck { path, state }, settings)
}
