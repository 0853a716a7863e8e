use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rehearsal_core::ModelSpec;
use serde::{Deserialize, Serialize};

use crate::prices::Rate;
use crate::{App, Connection, Error, ErrorCode, Result, files};

/// The contents of `settings.json`. It holds no secret.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    /// As `PROVIDER:NAME`, for suites that name none.
    #[serde(alias = "Simulator", alias = "SIMULATOR")]
    simulator: Option<String>,
    #[serde(alias = "Judge", alias = "JUDGE")]
    judge: Option<String>,
    /// The name that this person's labels carry.
    pub reviewer: Option<String>,
    pub connections: Vec<Connection>,
    /// The latest first.
    pub recent_suites: Vec<PathBuf>,
    /// Allows connections to this computer only.
    #[serde(alias = "Offline", alias = "OFFLINE")]
    pub offline: bool,
    /// By `PROVIDER:NAME`.
    pub prices: BTreeMap<String, Rate>,
    /// A hash of each thing that the user has agreed a suite may do.
    pub consents: BTreeSet<String>,
    /// The names of the variables whose values are in the system's keychain.
    pub keychain_variables: BTreeSet<String>,
    /// Keys of later releases, which saving must not drop.
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

impl Settings {
    pub fn simulator(&self) -> Result<Option<ModelSpec>> {
        parse_model("simulator", self.simulator.as_deref())
    }

    pub fn judge(&self) -> Result<Option<ModelSpec>> {
        parse_model("judge", self.judge.as_deref())
    }
}

fn parse_model(key: &str, text: Option<&str>) -> Result<Option<ModelSpec>> {
    let problem = |problem| Error::input(format!("\"{key}\" in settings.json: {problem}"));
    text.map(|text| text.parse().map_err(problem)).transpose()
}

impl Settings {
    /// Puts a backup's settings in the place of those at `path`. What the user has agreed to on this
    /// computer stays as it is, and offline mode is never switched off.
    pub fn restore(backup: &Path, path: &Path) -> Result<()> {
        let _turn = Self::take_turn(path)?;
        // Damaged settings are one of the reasons to restore.
        let (saved, present) = (Self::read(backup)?, Self::read(path).unwrap_or_default());
        let offline = saved.offline || present.offline;
        Self { offline, consents: present.consents, ..saved }.save(path)
    }

    pub fn path(home: &Path) -> PathBuf {
        home.join("settings.json")
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            read => read.map_err(Error::file("read", path))?,
        };
        let damaged = |problem: String| {
            let cure = "correct it, or move the file away to start from the defaults";
            Error::new(ErrorCode::BadInput, format!("{}: {problem}; {cure}", path.display()))
        };
        let text = rehearsal_suite::decode(&bytes).map_err(|problem| damaged(problem.message))?;
        serde_json::from_str(&text).map_err(|problem| damaged(problem.to_string()))
    }

    fn save(&self, path: &Path) -> Result<()> {
        let json = serde_json::to_vec_pretty(self)
            .map_err(|problem| Error::input(format!("cannot save the settings: {problem}")))?;
        files::replace(path, &json)
    }

    fn take_turn(path: &Path) -> Result<File> {
        let turn = File::create(path.with_extension("lock"));
        turn.and_then(|turn| turn.lock().map(|()| turn)).map_err(Error::file("lock", path))
    }
}

impl App {
    pub(crate) fn settings(&self) -> Result<Settings> {
        Settings::read(&self.settings_path())
    }

    /// Reads, changes and saves the settings, while other processes wait their turn.
    pub(crate) fn change_settings(&self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        let path = self.settings_path();
        let _turn = Settings::take_turn(&path)?;
        let mut settings = Settings::read(&path)?;
        change(&mut settings);
        settings.save(&path)
    }

    fn settings_path(&self) -> PathBuf {
        Settings::path(&self.config().home)
    }
}
