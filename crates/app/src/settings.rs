use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rehearsal_core::ModelSpec;
use rehearsal_store::Housekeeping;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::prices::Rate;
use crate::{App, Connection, DataFile, Error, Result, files};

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
    unknown: Map<String, Value>,
}

impl Settings {
    pub fn simulator(&self) -> Result<Option<ModelSpec>> {
        parse_model("simulator", self.simulator.as_deref())
    }

    pub fn judge(&self) -> Result<Option<ModelSpec>> {
        parse_model("judge", self.judge.as_deref())
    }

    pub fn make_default(&mut self, model: &ModelSpec) {
        (self.simulator, self.judge) = (Some(model.to_string()), Some(model.to_string()));
    }

    /// Gives the roles that `model` has back to the catalog's default.
    pub fn forget_default(&mut self, model: &ModelSpec) {
        for role in [&mut self.simulator, &mut self.judge] {
            role.take_if(|chosen| *chosen == model.to_string());
        }
    }
}

fn parse_model(key: &str, text: Option<&str>) -> Result<Option<ModelSpec>> {
    let problem = |problem| Error::input(format!("\"{key}\" in settings.json: {problem}"));
    text.map(|text| text.parse().map_err(problem)).transpose()
}

impl Settings {
    /// Damaged settings cannot be trusted to say that offline mode was off.
    pub const OFFLINE_NOTE: &str = "Offline mode is on, in case it was before; switch it off in \
        Settings (command line: `rehearsal offline off`).";

    /// Puts a backup's settings in the place of those at `path`. What the user has agreed to on this
    /// computer stays as it is, and offline mode is never switched off. Returns where the present
    /// settings were set aside, if they are damaged.
    pub fn restore(backup: &Path, path: &Path) -> Result<Option<PathBuf>> {
        let unusable = |_| Error::input("the backup's settings are damaged, so they were left out");
        let saved = Self::try_read(backup)?.map_err(unusable)?;
        let turn = Self::take_turn(path)?;
        let Ok(present) = Self::try_read(path)? else {
            drop(turn);
            return Self { consents: BTreeSet::new(), ..saved }.replace_damaged(path).map(Some);
        };
        let offline = saved.offline || present.offline;
        Self { offline, consents: present.consents, ..saved }.save(path).map(|()| None)
    }

    /// Saves these settings with offline mode on, and returns where the damaged ones were set aside.
    pub fn replace_damaged(self, path: &Path) -> Result<PathBuf> {
        let _turn = Self::take_turn(path)?;
        let aside = Housekeeping::name_for_damaged(path);
        // Renaming would leave a moment with no settings, and so with offline mode off.
        fs::copy(path, &aside).map_err(Error::file("write", &aside))?;
        Self { offline: true, ..self }.save(path)?;
        Ok(aside)
    }

    /// The settings whose values are still whole in a damaged file, and their keys.
    pub fn salvage(path: &Path) -> Result<(Self, Vec<String>)> {
        let bytes = fs::read(path).map_err(Error::file("read", path))?;
        let text = rehearsal_suite::decode(&bytes)
            .unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
        let value_of = |key: &str| {
            text.split(&format!("\"{key}\"")).skip(1).find_map(|rest| {
                let values =
                    serde_json::Deserializer::from_str(rest.trim_start().strip_prefix(':')?);
                let value = values.into_iter::<Value>().next()?.ok()?;
                let fits = serde_json::from_value::<Self>(json!({ key: value })).is_ok();
                (fits && !value.to_string().contains(char::REPLACEMENT_CHARACTER)).then_some(value)
            })
        };
        let defaults = json!(Self::default());
        let kept = defaults.as_object().into_iter().flatten().filter_map(|(key, default)| {
            let value = value_of(key).filter(|value| value != default && key != "offline")?;
            Some((key.clone(), value))
        });
        let kept: Map<_, _> = kept.collect();
        let keys = kept.keys().cloned().collect();
        Ok((serde_json::from_value(kept.into()).unwrap_or_default(), keys))
    }

    pub fn path(home: &Path) -> PathBuf {
        home.join("settings.json")
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::try_read(path)?.map_err(|problem| Error::damage(DataFile::Settings, &problem))
    }

    /// The inner error says how the file is damaged, and the outer why it cannot be read.
    pub fn try_read(path: &Path) -> Result<Result<Self, String>> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Ok(Self::default())),
            read => read.map_err(Error::file("read", path))?,
        };
        let text = rehearsal_suite::decode(&bytes).map_err(|problem| problem.message);
        let read = text.and_then(|text| serde_json::from_str(&text).map_err(|it| it.to_string()));
        Ok(read.map_err(|problem| format!("{} is damaged ({problem})", path.display())))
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
